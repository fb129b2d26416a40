"""The `asyncio` module of MicroPython 1.29, on virtual time."""

import contextlib
from collections.abc import Callable
from typing import Any, ClassVar, override

from host_sim.backends.modules.asyncio.scheduler import (
    AwaitGenerator,
    CancelledError,
    Scheduler,
    Task,
    WaitQueue,
)
from host_sim.backends.modules.time import validate_interval
from host_sim.backends.runtime.conversions import seconds_to_ms
from host_sim.backends.runtime.processor import Processor
from host_sim.backends.runtime.unsupported import create_unsupported_stubs

_UNSUPPORTED_NAMES = "StreamReader StreamWriter core open_connection start_server"

type TextWriter = Callable[[str], None]


class TimeoutError(Exception):
    pass


class Loop:
    def __init__(self, processor: Processor, write: TextWriter) -> None:
        self._processor, self._write = processor, write
        self.scheduler = Scheduler(processor, self._report_exception)
        self._exception_handler: Any = None
        self._stop_task: Task | None = None  # stop() wakes it to end run_forever()

    def create_task(self, coro: Any) -> Task:
        return self.scheduler.create_task(coro)

    def run_until_complete(self, aw: Any = None) -> Any:
        main_task = None if aw is None else _ensure_task(self.scheduler, aw)
        self.scheduler.run(main_task)
        return main_task.get_result() if main_task else None

    def run_forever(self) -> None:
        async def do_nothing() -> None:
            pass

        self._stop_task = Task(self.scheduler, do_nothing())
        self.scheduler.run(self._stop_task)

    def stop(self) -> None:
        if self._stop_task:
            self.scheduler.wake(self._stop_task)
            self._stop_task = None

    def close(self) -> None:
        """Do nothing, since the loop holds no resources."""

    def set_exception_handler(self, handler: Any) -> None:
        self._exception_handler = handler

    def get_exception_handler(self) -> Any:
        return self._exception_handler

    def default_exception_handler(self, loop: Loop, context: dict[str, Any]) -> None:
        self._write(context["message"] + "\n")
        self._processor.on_callback_error(context["exception"])

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        handler = self._exception_handler or self.default_exception_handler
        handler(self, context)

    def _report_exception(self, task: Task) -> None:
        message = "Task exception wasn't retrieved"
        self.call_exception_handler({"message": message, "exception": task.error, "future": task})


class _Flag:
    scheduler: ClassVar[Scheduler]
    state = False

    def set(self) -> None:
        self.state = True

    def clear(self) -> None:
        self.state = False


class Event(_Flag):
    def __init__(self) -> None:
        self._wait_queue: WaitQueue = []

    def is_set(self) -> bool:
        return self.state

    @override
    def set(self) -> None:
        super().set()
        self.scheduler.wake_all(self._wait_queue)

    async def wait(self) -> bool:
        if not self.state:
            await self.scheduler.wait_in_queue(self._wait_queue)
        return True


class ThreadSafeFlag(_Flag):
    """A flag that, unlike an Event, wakes its waiter immediately when an interrupt sets it."""

    async def wait(self) -> None:
        if not self.state:
            await self.scheduler.wait_until(lambda: self.state)
        self.state = False


class Lock:
    scheduler: ClassVar[Scheduler]

    def __init__(self) -> None:
        self._is_locked = False
        self._wait_queue: WaitQueue = []
        self._next_owner: Task | None = None  # woken, but not yet resumed

    def locked(self) -> bool:
        return self._is_locked

    async def acquire(self) -> bool:
        if self._is_locked or self._next_owner:
            try:
                await self.scheduler.wait_in_queue(self._wait_queue)
            except CancelledError:
                if self._next_owner is self.scheduler.current_task:
                    self._wake_next_waiter()
                raise
        self._is_locked, self._next_owner = True, None
        return True

    def release(self) -> None:
        if not self._is_locked:
            raise RuntimeError("Lock not acquired")
        self._is_locked = False
        self._wake_next_waiter()

    def _wake_next_waiter(self) -> None:
        self._next_owner = self._wait_queue[0] if self._wait_queue else None
        if self._next_owner:
            self.scheduler.wake(self._next_owner)

    __aenter__ = acquire

    async def __aexit__(self, *_: object) -> None:
        self.release()


class _Sleep:
    """An awaitable delay. It is not a coroutine, so create_task() and gather() reject it."""

    def __init__(self, scheduler: Scheduler, delay_ms: int) -> None:
        self._scheduler = scheduler
        self._deadline_ms = _compute_deadline_ms(scheduler, delay_ms)

    def __await__(self) -> AwaitGenerator:
        self._scheduler.wake_at(self._scheduler.current_task, self._deadline_ms)
        yield

    __iter__ = __await__


def _compute_deadline_ms(scheduler: Scheduler, delay_ms: int) -> int:
    return scheduler.read_time_ms() + validate_interval(max(delay_ms, 0))


def _ensure_task(scheduler: Scheduler, awaitable: Any) -> Task:
    return awaitable if isinstance(awaitable, Task) else scheduler.create_task(awaitable)


async def _wait_for(scheduler: Scheduler, awaitable: Any, timeout_ms: int | None) -> Any:
    task = _ensure_task(scheduler, awaitable)
    if timeout_ms is None:
        return await task
    wait_queue: WaitQueue = []

    async def wait_and_wake() -> None:
        with contextlib.suppress(Exception, CancelledError):
            await task
        scheduler.wake_all(wait_queue)

    watcher = scheduler.create_task(wait_and_wake())
    scheduler.wake_at(scheduler.current_task, _compute_deadline_ms(scheduler, timeout_ms))
    try:
        await scheduler.wait_in_queue(wait_queue)
    except CancelledError:
        watcher.cancel()  # this also cancels the task that it awaits
        raise
    if watcher.done():
        return task.get_result()
    watcher.cancel()
    await watcher
    raise TimeoutError


async def _gather(scheduler: Scheduler, awaitables: Any, *, return_exceptions: bool) -> list[Any]:
    tasks = [_ensure_task(scheduler, awaitable) for awaitable in awaitables]
    pending_tasks = [task for task in tasks if not task.done()]
    if any(task.is_awaited or task.on_done for task in pending_tasks):
        raise RuntimeError("can't gather")
    errors = [task.error for task in tasks if task.error is not None]
    wait_queue: WaitQueue = []

    def is_finished() -> bool:
        return not pending_tasks or (bool(errors) and not return_exceptions)

    def on_done(task: Task) -> None:
        pending_tasks.remove(task)
        if task.error is not None:
            errors.append(task.error)
        if is_finished():
            scheduler.wake_all(wait_queue)

    for task in pending_tasks:
        task.on_done = on_done
    try:
        if not is_finished():
            await scheduler.wait_in_queue(wait_queue)
    except CancelledError:
        for task in pending_tasks:
            task.cancel()
        raise
    finally:
        for task in pending_tasks:
            task.on_done = None
    if errors and not return_exceptions:
        raise errors[0]
    return [task.value if task.error is None else task.error for task in tasks]


def create_module(processor: Processor, write: TextWriter) -> dict[str, Any]:
    loop = Loop(processor, write)
    scheduler = loop.scheduler

    def current_task() -> Any:
        if scheduler.current_task is None:
            raise RuntimeError("no running event loop")
        return scheduler.current_task

    def new_event_loop() -> Loop:
        scheduler.clear_tasks()
        return loop

    classes = {
        base_class.__name__: type(base_class.__name__, (base_class,), {"scheduler": scheduler})
        for base_class in (Event, Lock, ThreadSafeFlag)
    }
    return {
        **create_unsupported_stubs("asyncio", _UNSUPPORTED_NAMES),
        **classes,
        "CancelledError": CancelledError,
        "Loop": loop,
        "Task": Task,
        "TimeoutError": TimeoutError,
        "create_task": loop.create_task,
        "current_task": current_task,
        "gather": lambda *aws, return_exceptions=False: _gather(
            scheduler, aws, return_exceptions=return_exceptions
        ),
        "get_event_loop": lambda runq_len=0, waitq_len=0: loop,
        "new_event_loop": new_event_loop,
        "run": lambda coro: loop.run_until_complete(loop.create_task(coro)),
        "run_until_complete": loop.run_until_complete,
        "sleep": lambda t: _Sleep(scheduler, seconds_to_ms(t)),
        "sleep_ms": lambda t: _Sleep(scheduler, t),
        "wait_for": lambda aw, timeout: _wait_for(
            scheduler, aw, None if timeout is None else seconds_to_ms(timeout)
        ),
        "wait_for_ms": lambda aw, timeout: _wait_for(scheduler, aw, timeout),
    }
