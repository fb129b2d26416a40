"""The tasks and the scheduler of `asyncio`.

CPython's event loop differs from MicroPython's in task order and in cancellation rules.
"""

import inspect
import itertools
import types
import warnings
from collections.abc import Callable, Generator
from typing import Any, override

from host_sim.backends.runtime.processor import FOREVER_US, Processor

type AwaitGenerator = Generator[None, None, Any]  # the result of __await__
type WaitQueue = list["Task"]  # tasks that wait for one event, in FIFO order
_TASK_SWITCH_US = 50
_IDLE_POLL_US = 3000  # while every task waits for another
warnings.filterwarnings("ignore", "coroutine .* was never awaited")  # a Pico does not warn


class CancelledError(BaseException):
    pass


class Scheduler:
    def __init__(self, processor: Processor, report_exception: Callable[[Task], None]) -> None:
        """Create a scheduler that calls `report_exception` for each unretrieved task error."""
        self._processor, self._report_exception = processor, report_exception
        self._run_queue: dict[Task, tuple[int, int]] = {}  # (deadline in ms, sequence number)
        self._poll_conditions: dict[Task, Callable[[], bool]] = {}
        self._sequence_numbers = itertools.count()
        self.current_task: Any = None

    def read_time_ms(self) -> int:
        return self._processor.read_uptime_us() // 1000

    def create_task(self, coroutine: Any) -> Task:
        if not hasattr(coroutine, "send"):
            raise TypeError("coroutine expected")
        task = Task(self, coroutine)
        self.wake(task)
        return task

    def clear_tasks(self) -> None:
        self._run_queue.clear()
        self._poll_conditions.clear()

    def wake(self, task: Task) -> None:
        """End the wait of `task`, and queue it after the ready tasks unless it is already ready."""
        self._remove_from_wait_queue(task)
        self._poll_conditions.pop(task, None)
        now_ms = self.read_time_ms()
        if task not in self._run_queue or self._run_queue[task][0] > now_ms:
            self.wake_at(task, now_ms)

    def wake_at(self, task: Task, deadline_ms: int) -> None:
        self._run_queue[task] = deadline_ms, next(self._sequence_numbers)

    def _remove_from_wait_queue(self, task: Task) -> None:
        if task.wait_queue is not None:
            task.wait_queue.remove(task)
        task.wait_queue = task.awaited_task = None

    def wake_all(self, wait_queue: WaitQueue) -> None:
        while wait_queue:
            self.wake(wait_queue[0])

    @types.coroutine
    def wait_in_queue(self, wait_queue: WaitQueue) -> AwaitGenerator:
        """Suspend the current task in `wait_queue` until it is woken."""
        self.current_task.wait_queue = wait_queue
        wait_queue.append(self.current_task)
        yield

    @types.coroutine
    def wait_until(self, condition: Callable[[], bool]) -> AwaitGenerator:
        """Suspend the current task until `condition`, which an interrupt may change, is true.

        It is polled at every task switch.
        """
        self._poll_conditions[self.current_task] = condition
        yield

    def run(self, main_task: Task | None) -> None:
        """Run tasks until `main_task` is done or, if it is None, until none can be resumed."""
        try:
            while self._run_queue or self._poll_conditions or (main_task and not main_task.done()):
                task = self._wait_for_next_task()
                if task.done():
                    if not task.is_awaited:
                        self._report_exception(task)
                    continue
                self.current_task = task
                task.run_step()
                if task.done():
                    if task is main_task:
                        self.wake_all(task.waiters)
                        return
                    self._notify_waiters(task)
        finally:
            self.current_task = None

    def _wait_for_next_task(self) -> Task:
        while True:
            self._processor.advance_clock(_TASK_SWITCH_US)
            if self._poll_conditions:
                for task in self._find_ready_polling_tasks():
                    self.wake(task)
            wait_us = FOREVER_US if self._poll_conditions else _IDLE_POLL_US
            if self._run_queue:
                next_task = min(self._run_queue, key=self._run_queue.__getitem__)
                wait_us = 1000 * self._run_queue[next_task][0] - self._processor.read_uptime_us()
            if wait_us <= 0:
                self._remove_from_wait_queue(next_task)
                del self._run_queue[next_task]
                return next_task
            self._processor.sleep(wait_us, until=self._find_ready_polling_tasks)

    def _find_ready_polling_tasks(self) -> list[Task]:
        return [task for task, condition in self._poll_conditions.items() if condition()]

    def _notify_waiters(self, task: Task) -> None:
        task.is_awaited = bool(task.waiters or task.on_done)
        self.wake_all(task.waiters)
        if task.on_done:
            task.on_done(task)
        if isinstance(task.error, Exception) and not task.is_awaited:
            self.wake(task)  # reported when dequeued, unless it is awaited first


class Task:
    def __init__(self, scheduler: Scheduler, coroutine: Any) -> None:
        self.coro, self._scheduler = coroutine, scheduler
        self.wait_queue: WaitQueue | None = None  # the queue that holds this task
        self.awaited_task: Task | None = None
        self.waiters: WaitQueue = []  # tasks that await this one
        self.is_awaited = False
        self.on_done: Callable[[Task], None] | None = None  # set by gather()
        self.value: Any = None
        self.error: BaseException | None = None
        self._is_done = self._is_cancel_pending = False

    def done(self) -> bool:
        return self._is_done

    def get_result(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value

    def cancel(self) -> bool:
        if self._is_done:
            return False
        if self is self._scheduler.current_task:
            raise RuntimeError("can't cancel self")
        target = self
        while target.awaited_task:  # CancelledError propagates back through the waiters
            target = target.awaited_task
        target._is_cancel_pending = True
        self._scheduler.wake(target)
        return True

    def run_step(self) -> None:
        """Run the coroutine until it next yields or ends."""
        is_cancelled, self._is_cancel_pending = self._is_cancel_pending, False
        try:
            if is_cancelled:
                self.coro.throw(CancelledError())
            else:
                self.coro.send(None)
        except StopIteration as stop:
            self._is_done, self.value = True, stop.value
        except (Exception, CancelledError) as error:
            self._is_done, self.error = True, error

    def __await__(self) -> AwaitGenerator:
        if self.on_done and not self._is_done:
            raise RuntimeError("can't wait")
        self.is_awaited = True
        if not self._is_done:
            self._scheduler.current_task.awaited_task = self
            yield from self._scheduler.wait_in_queue(self.waiters)
        return self.get_result()

    __iter__ = __await__

    @override
    def __repr__(self) -> str:
        return "<Task>"

    def __del__(self) -> None:
        if inspect.iscoroutine(self.coro) and not self.coro.cr_running:
            self.coro.close()  # prevents CPython's "never awaited" warning
