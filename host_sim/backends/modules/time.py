"""The `time` module."""

import calendar
import time
from collections.abc import Sequence
from typing import Any

from host_sim.backends.runtime.conversions import seconds_to_ms, to_int
from host_sim.backends.runtime.processor import Processor

TICKS_PERIOD = 2**30
_HALF_PERIOD = TICKS_PERIOD // 2


def validate_interval(ticks: int) -> int:
    """Return `ticks`, or raise OverflowError if wraparound would make its sign ambiguous."""
    if not -_HALF_PERIOD < to_int(ticks) < _HALF_PERIOD:
        raise OverflowError("ticks interval overflow")
    return ticks


def _mktime(date: Sequence[int], /) -> int:
    if len(date) not in (8, 9):
        raise TypeError("mktime needs a tuple of length 8 or 9")
    extra_years, month = divmod(date[1] - 1, 12)  # month 13 is next January
    return calendar.timegm((date[0] + extra_years, month + 1, *date[2:]))


def create_module(processor: Processor) -> dict[str, Any]:

    def localtime(seconds: int | None = None, /) -> tuple[int, ...]:
        return tuple(
            time.gmtime(processor.read_time_s() if seconds is None else to_int(seconds))[:8]
        )

    return {
        "gmtime": localtime,
        "localtime": localtime,
        "mktime": _mktime,
        "sleep": lambda seconds, /: processor.sleep(1000 * seconds_to_ms(seconds)),
        "sleep_ms": lambda ms: processor.sleep(1000 * to_int(ms)),
        "sleep_us": lambda us: processor.sleep(to_int(us)),
        "ticks_add": lambda ticks, delta: (ticks + validate_interval(delta)) % TICKS_PERIOD,
        "ticks_cpu": lambda: processor.read_uptime_us() % TICKS_PERIOD,
        "ticks_diff": lambda end, start: (end - start + _HALF_PERIOD) % TICKS_PERIOD - _HALF_PERIOD,
        "ticks_ms": lambda: processor.read_uptime_us() // 1000 % TICKS_PERIOD,
        "ticks_us": lambda: processor.read_uptime_us() % TICKS_PERIOD,
        "time": processor.read_time_s,
        "time_ns": lambda: processor.boot_epoch_s * 10**9 + processor.read_uptime_us() * 1000,
    }
