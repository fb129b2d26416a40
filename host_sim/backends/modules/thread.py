"""The `_thread` module, which runs one additional thread on the second core."""

import sys
from collections.abc import Callable
from typing import Any

from host_sim.backends.runtime.processor import HOST_EXCEPTIONS, Processor


def create_module(processor: Processor, write: Callable[[str], None]) -> dict[str, Any]:
    def start_new_thread(function: Callable[..., object], arguments: Any, kwargs: Any = ()) -> None:
        def run_thread() -> None:
            try:
                function(*arguments, **dict(kwargs))
            except HOST_EXCEPTIONS:
                raise
            except SystemExit:
                pass
            except BaseException as error:
                write("Unhandled exception in thread\n")
                processor.on_callback_error(error)

        if not processor.start_second_core(run_thread):
            raise OSError("core1 in use")

    class LockType:
        def __init__(self) -> None:
            self._tickets: list[object] = []  # the owner's, then the waiters' in FIFO order

        def acquire(self, wait: object = True, timeout: float = -1) -> bool:  # noqa: FBT002
            if self._tickets and not wait:
                return False
            self._tickets.append(ticket := object())
            while self._tickets[0] is not ticket:
                processor.advance_clock(1000, until=lambda: self._tickets[0] is ticket)
            return True

        def release(self, *_: object) -> None:
            if not self._tickets:
                raise RuntimeError
            del self._tickets[0]

        def locked(self) -> bool:
            return bool(self._tickets)

        __enter__, __exit__ = acquire, release

    return {
        "LockType": LockType,
        "allocate_lock": LockType,
        "exit": sys.exit,
        "get_ident": lambda: 1 + processor.is_on_second_core,
        "stack_size": lambda size=0: 0,
        "start_new_thread": start_new_thread,
    }
