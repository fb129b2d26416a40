"""The `select` module, which waits for sys.stdin or a UART."""

from collections.abc import Callable, Iterator
from typing import Any

from host_sim.backends.modules.machine.uart import UART
from host_sim.backends.runtime.conversions import seconds_to_ms, to_int
from host_sim.backends.runtime.processor import FOREVER_US, Processor, halt_unsupported
from host_sim.backends.runtime.stdin import StdinBuffer

POLLIN, POLLOUT, POLLERR, POLLHUP = 1, 4, 8, 16


def create_module(processor: Processor, stdin_buffer: StdinBuffer) -> dict[str, Any]:
    def get_events(stream: object) -> int:
        if stream is stdin_buffer.stdin or stream is stdin_buffer.stdin.buffer:
            return POLLOUT | (POLLIN if stdin_buffer.pending_bytes else 0)
        if not isinstance(stream, UART):
            halt_unsupported("waiting for anything but sys.stdin or a UART")
        return POLLOUT

    def wait_until(condition: Callable[[], object], timeout_ms: float) -> None:
        """Block until `condition` is true or `timeout_ms` elapses. Negative means no timeout."""
        processor.account_cpu_time()
        end_us = processor.now_us + (FOREVER_US if timeout_ms < 0 else 1000 * timeout_ms)
        while processor.now_us < end_us and not condition():
            processor.sleep(end_us - processor.now_us, until=condition)

    class Poll:
        def __init__(self) -> None:
            # Maps id(stream) to the stream and its event mask.
            self._registrations: dict[int, tuple[object, int]] = {}

        def register(self, stream: object, events: int = POLLIN | POLLOUT, /) -> None:
            get_events(stream)  # halts for an unsupported stream type
            self._registrations[id(stream)] = stream, events

        modify = register

        def unregister(self, stream: object, /) -> None:
            self._registrations.pop(id(stream), None)

        def poll(self, timeout_ms: int | None = None, /) -> list[tuple[object, int]]:
            wait_until(self._find_ready_streams, -1 if timeout_ms is None else to_int(timeout_ms))
            return self._find_ready_streams()

        def ipoll(self, timeout_ms: int | None = None, /) -> Iterator[tuple[object, int]]:
            return iter(self.poll(timeout_ms))

        def _find_ready_streams(self) -> list[tuple[object, int]]:
            return [
                (stream, events)
                for stream, event_mask in self._registrations.values()
                if (events := get_events(stream) & event_mask)
            ]

    def select(
        read_streams: list[object],
        write_streams: list[object],
        _: object,
        timeout_s: float | None = None,
        /,
    ) -> tuple[list[object], ...]:
        def find_readable() -> list[object]:
            return [stream for stream in read_streams if get_events(stream) & POLLIN]

        writable = [stream for stream in write_streams if get_events(stream) & POLLOUT]
        wait_until(
            lambda: writable or find_readable(),
            -1 if timeout_s is None else seconds_to_ms(timeout_s),
        )
        return find_readable(), writable, []

    events = {"POLLIN": POLLIN, "POLLOUT": POLLOUT, "POLLERR": POLLERR, "POLLHUP": POLLHUP}
    return events | {"poll": Poll, "select": select}
