"""Runs a program on virtual time.

The program runs in a greenlet, which the host resumes with run_until(). The clock then advances
only when the program calls advance_clock(), as every sleep and every loop iteration does
(instrumentation.py inserts the calls in loops).

advance_clock() therefore dispatches all events. When the clock reaches an alarm, a pending callback
or the deadline of the run, it handles that event before it returns to the program.

A greenlet's switch() resumes another greenlet, and blocks until one switches back:

    host  -- run_until() -->  first core  -- alarm -->  second core
          <-- _suspend() --               <-- end of time slice --
"""

import sys
from collections.abc import Callable, Hashable, Iterator
from types import FrameType
from typing import NamedTuple, NoReturn

from greenlet import GreenletExit, getcurrent, greenlet

from host_sim.backends.runtime.heap import MemoryGrowthMonitor
from host_sim.backends.runtime.interrupt_queue import Callback, InterruptQueue

PROGRAM_PATH_PREFIX = "pico:"  # prefixes co_filename in all code from the Pico's filesystem
# Charged for each loop iteration, so that time passes for a program that never sleeps.
LOOP_ITERATION_US = 5
FOREVER_US = 1e15
HOST_EXCEPTIONS = KeyboardInterrupt, GreenletExit  # the host's Ctrl-C, and power-off
# The program's KeyboardInterrupt. It may catch this one, but not the host's.
ProgramKeyboardInterrupt: type[BaseException] = type("KeyboardInterrupt", (BaseException,), {})

_IMMEDIATE_US = 0  # a deadline that has always passed
_CALLBACK_US = 20
_UNWINDING_US = 200  # the cost of a stack overflow
_CPU_BUDGET_US = 50_000  # for calls and drawing; reset by each sleep
_TIME_SLICE_US = 200  # of the second core
_MEMORY_CHECK_INTERVAL = 512  # calls of advance_clock()
_MAX_STACK_DEPTH = 400  # far below CPython's limit, so simulator code never reaches that


class _Alarm(NamedTuple):
    deadline_us: float
    callback: Callback


class Processor:
    def __init__(self, now_us: float) -> None:
        self.now_us = now_us
        self.boot_us = now_us  # the origin of the Pico's tick counters
        self.boot_epoch_s = 1_609_459_200  # Unix time at boot_us; a Pico boots in 2021
        self.is_powered = False
        self.is_reset_pending = False
        self.unsupported_feature = ""  # set by halt_unsupported()
        self.interrupt_queue = InterruptQueue()
        self.on_sleep: Callback = lambda: None
        self.on_callback_error: Callable[[BaseException], None] = lambda error: None

        # Placeholders until they are started. A greenlet is truthy only while it is active.
        self._first_core = greenlet()
        self._second_core = greenlet()
        self._second_core_lead_us = 0.0  # time consumed in its current slice
        self._sleeping_cores: set[greenlet] = set()
        self._alarms: dict[Hashable, _Alarm] = {}  # by owner
        self._is_ctrl_c_pending = False
        self._run_deadline_us = now_us  # when to suspend the program
        self._next_event_us = now_us  # no event is due before this time
        self._cpu_budget_us: float = _CPU_BUDGET_US
        self._call_count = 0
        self._growth_monitor = MemoryGrowthMonitor()
        self._calls_until_memory_check = _MEMORY_CHECK_INTERVAL

    # Called by the host.

    def start(self, entry_point: Callable[[], NoReturn]) -> None:
        self.is_powered = True
        self._first_core = greenlet(entry_point)

    def run_until(self, deadline_us: float) -> None:
        self._run_deadline_us = deadline_us
        self._update_next_event_time()
        if self.is_powered and not self.unsupported_feature and not self._first_core.dead:
            self._first_core.parent = getcurrent()
            unsupported_feature = self._first_core.switch()  # None, unless _halt_core() is called
            self.unsupported_feature = unsupported_feature or ""
        else:
            self.now_us = max(self.now_us, deadline_us)

    def suspend_within(self, delay_us: float) -> None:
        """End the current run within `delay_us`, so that the host can flush pending output."""
        self._run_deadline_us = min(self._run_deadline_us, self.now_us + delay_us)
        self._next_event_us = min(self._next_event_us, self._run_deadline_us)

    def send_ctrl_c(self) -> None:
        self._is_ctrl_c_pending = True

    def stop(self) -> None:
        """Power off, by raising GreenletExit in each active core."""
        self.is_powered = False
        self._next_event_us = _IMMEDIATE_US
        for core in (self._second_core, self._first_core):
            if core:
                core.parent = getcurrent()
                core.throw()

    def iterate_frames(self) -> Iterator[FrameType]:
        """Return the suspended program's frames, innermost first."""
        return iterate_program_frames(self._first_core.gr_frame)

    @property
    def is_asleep(self) -> bool:
        cores = self._first_core, self._second_core
        return all(core in self._sleeping_cores for core in cores if core)

    # Called by the program to advance time.

    def advance_clock(
        self, duration_us: float = LOOP_ITERATION_US, until: Callable[[], object] | None = None
    ) -> None:
        """Advance the clock by `duration_us`, handling each event that becomes due.

        With the predicate `until` it may return early, so the caller must check `until` again.
        """
        self._calls_until_memory_check -= 1
        if not self._calls_until_memory_check:
            self._calls_until_memory_check = _MEMORY_CHECK_INTERVAL
            if self._growth_monitor.is_exhausted():
                raise MemoryError("memory allocation failed")
        end_us = self.now_us + duration_us
        if end_us < self._next_event_us:  # fast path
            self.now_us = end_us
        elif getcurrent() is self._first_core:
            self._advance_through_events(end_us, until)
        elif until:  # on the second core, whose caller must poll `until`
            self._advance_second_core(min(duration_us, _TIME_SLICE_US))
        else:  # on the second core
            self._advance_second_core(duration_us)

    def _advance_through_events(self, end_us: float, until: Callable[[], object] | None) -> None:
        while self._next_event_us <= end_us:
            self.now_us = max(self.now_us, self._next_event_us)
            self._handle_next_event()
            if self.now_us > end_us:  # a callback ran past end_us
                return
            if until and until():
                return
        self.now_us = end_us

    def sleep(self, duration_us: float, until: Callable[[], object] | None = None) -> None:
        """Idle for `duration_us`, which also tells the display that the frame is complete."""
        if duration_us < 1000:  # a Pico busy-waits too
            self.advance_clock(max(duration_us, 1))
            return
        core = getcurrent()
        self._sleeping_cores.add(core)
        self._cpu_budget_us = _CPU_BUDGET_US
        try:
            self.on_sleep()
            self.advance_clock(duration_us, until)
        finally:
            self._sleeping_cores.discard(core)

    def account_cpu_time(self, duration_us: float = LOOP_ITERATION_US) -> None:
        """Account for `duration_us` of CPU time. The clock advances once the budget is spent."""
        self.advance_clock(self.consume_cpu_budget(duration_us))

    def consume_cpu_budget(self, duration_us: float) -> float:
        """Subtract `duration_us` from the CPU budget, which each sleep resets.

        Return 0 while the budget lasts, and `duration_us` once it is exhausted. A program that
        sleeps regularly therefore has round timestamps.
        """
        self._cpu_budget_us -= duration_us
        return duration_us if self._cpu_budget_us < 0 else 0

    def read_uptime_us(self) -> int:
        self.account_cpu_time(1)
        return int(self.now_us - self.boot_us)

    def read_time_s(self) -> int:
        """Return the Unix time of the real-time clock."""
        return self.boot_epoch_s + self.read_uptime_us() // 10**6

    def set_time_s(self, time_s: int) -> None:
        self.boot_epoch_s = time_s - self.read_uptime_us() // 10**6

    def on_function_entry(self) -> None:
        """Account for the CPU time of a function call, and limit the recursion depth."""
        self._call_count += 1
        if self._call_count % 64 == 0 and _is_stack_too_deep():  # the depth check is slow
            self._call_count -= 1  # so that the next call repeats the check
            self.advance_clock(_UNWINDING_US)
            _raise_recursion_error()
        self.account_cpu_time(1)

    # Called by the program to schedule events.

    def set_alarm(self, owner: Hashable, delay_us: float, callback: Callback) -> None:
        """Call `callback` after `delay_us`. This replaces any pending alarm of `owner`."""
        self._alarms[owner] = _Alarm(self.now_us + delay_us, callback)
        self._update_next_event_time()

    def cancel_alarm(self, owner: Hashable) -> None:
        self._alarms.pop(owner, None)

    def raise_hard_irq(self, source: Hashable, handler: Callback) -> None:
        self.interrupt_queue.add_hard_handler(source, handler)
        self._update_next_event_time()

    def schedule(self, callback: Callback) -> bool:
        """Queue the soft `callback`. Return False if the queue is full."""
        is_queued = self.interrupt_queue.add_soft_callback(callback)
        self._update_next_event_time()
        return is_queued

    def set_interrupts_enabled(self, *, is_enabled: bool) -> bool:
        """Enable or disable interrupts, and return whether they were enabled."""
        was_enabled = self.interrupt_queue.is_enabled
        self.interrupt_queue.is_enabled = is_enabled
        self._update_next_event_time()
        return was_enabled

    def reset(self) -> None:
        """Request a reset. This never returns, because the host discards the processor."""
        self.is_reset_pending = True
        self.suspend_within(0)
        self.sleep(FOREVER_US)

    # Event dispatch.

    def _update_next_event_time(self) -> None:
        if (
            self._is_ctrl_c_pending
            or self.interrupt_queue.is_ready()
            or not self.is_powered
            or self.is_on_second_core
        ):
            self._next_event_us = _IMMEDIATE_US
        else:
            deadlines_us = [alarm.deadline_us for alarm in self._alarms.values()]
            self._next_event_us = min([self._run_deadline_us, *deadlines_us])

    def _handle_next_event(self) -> None:
        """Handle the highest-priority event that is due."""
        next_owner = min(
            self._alarms, key=lambda owner: self._alarms[owner].deadline_us, default=None
        )
        if not self.is_powered or self.now_us >= self._run_deadline_us:
            self._suspend()
        elif self._is_ctrl_c_pending:
            self._is_ctrl_c_pending = False
            raise ProgramKeyboardInterrupt
        elif next_owner is not None and self._alarms[next_owner].deadline_us <= self.now_us:
            self._alarms.pop(next_owner).callback()
        elif self.interrupt_queue.is_ready():
            self.interrupt_queue.run_next(self._run_callback)
        self._update_next_event_time()

    def _suspend(self) -> None:
        """Switch to the host until its next run_until() call."""
        if self.is_powered:
            assert self._first_core.parent is not None
            self._first_core.parent.switch()
        if not self.is_powered:  # the host may have powered off during the switch
            raise GreenletExit

    def _run_callback(self, callback: Callback) -> None:
        """Run `callback` on the first core, preempting the program even during a sleep."""
        was_asleep = self._first_core in self._sleeping_cores
        self._sleeping_cores.discard(self._first_core)
        self.now_us += _CALLBACK_US
        self._update_next_event_time()
        try:
            callback()
        except (ProgramKeyboardInterrupt, *HOST_EXCEPTIONS):  # these end the whole program
            raise
        except BaseException as error:
            self.on_callback_error(error)
        if was_asleep:
            self._sleeping_cores.add(self._first_core)
            self.on_sleep()

    # The second core. Only the first core advances the clock. The second runs ahead by one time
    # slice, then is suspended until an alarm fires when the clock has caught up.

    def start_second_core(self, callback: Callback) -> bool:
        """Run `callback` on the second core. Return False if that core is in use."""
        if self._second_core or "second core" in self._alarms:
            return False
        self._second_core = greenlet(callback)
        self.set_alarm("second core", _TIME_SLICE_US, self._run_second_core_slice)
        return True

    @property
    def is_on_second_core(self) -> bool:
        return getcurrent() is self._second_core

    def _run_second_core_slice(self) -> None:
        self._second_core.parent = self._first_core
        self._next_event_us = _IMMEDIATE_US  # disables the fast path of advance_clock()
        unsupported_feature = self._second_core.switch()
        if unsupported_feature:  # propagate its _halt_core() call to the host
            _halt_core(unsupported_feature)

    def _advance_second_core(self, duration_us: float) -> None:
        # The power is off, or the caller is neither core: CPython is finalising a generator.
        if not (self.is_powered and self.is_on_second_core):
            raise GreenletExit
        self._second_core_lead_us += duration_us
        if self._second_core_lead_us >= _TIME_SLICE_US:
            self.set_alarm("second core", self._second_core_lead_us, self._run_second_core_slice)
            self._second_core_lead_us = 0
            self._first_core.switch()


def halt_unsupported(feature: str) -> NoReturn:
    """Halt the program for using the unsupported `feature`, and record the source location."""
    _halt_core(feature + format_source_location(iterate_program_frames(sys._getframe())))


def format_source_location(frames: Iterator[FrameType]) -> str:
    """Return a suffix such as ' (File "main.py", line 9)' for the first of `frames`, or ""."""
    frame = next(frames, None)
    if not frame:
        return ""
    path = frame.f_code.co_filename.removeprefix(PROGRAM_PATH_PREFIX)
    return f' (File "{path}", line {frame.f_lineno})'


def _halt_core(reason: str) -> NoReturn:
    """Switch to the parent greenlet permanently. The program could catch an exception."""
    parent = getcurrent().parent  # the host, or the first core if this is the second
    assert parent is not None
    while True:
        parent.switch(reason)


def iterate_program_frames(frame: FrameType | None) -> Iterator[FrameType]:
    """Yield `frame` and its callers, omitting the simulator's frames."""
    while frame:
        if frame.f_code.co_filename.startswith(PROGRAM_PATH_PREFIX):
            yield frame
        frame = frame.f_back


def _is_stack_too_deep() -> bool:
    try:
        sys._getframe(_MAX_STACK_DEPTH)
    except ValueError:
        return False
    return True


def _raise_recursion_error() -> NoReturn:
    """Raise MicroPython's recursion error with no `__context__`, since a long chain is slow."""
    try:
        raise RuntimeError("maximum recursion depth exceeded")
    except RuntimeError as error:
        error.__context__ = None
        raise
