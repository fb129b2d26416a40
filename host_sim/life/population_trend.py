"""Describes the population of a pattern that never repeats as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

# A steady population can be temporary, while a glider crosses the debris. So a trend must have
# lasted this many generations, this many of its periods, and a tenth of the time before it.
_MIN_GENERATION_COUNT = 300
_MIN_PERIOD_COUNT = 5
_MAX_PERIOD = 1000


@dataclass(frozen=True)
class PopulationTrend:
    """Its field names are keys of `identify --format json`."""

    since: int  # the start generation
    period: int
    gain: int  # the growth in one period
    least: int  # the minimum population in the first period
    most: int  # and the maximum

    @override
    def __str__(self) -> str:
        interval = f"every {self.period:,} generations" if self.period > 1 else "every generation"
        if self.gain:
            growth = "1 cell" if self.gain == 1 else f"{self.gain:,} cells"
            behaviour = f"gains {growth} {interval}"
        elif self.period > 1:
            behaviour = f"stays between {self.least:,} and {self.most:,}, repeating {interval},"
        else:
            behaviour = f"is steady at {self.least:,}"
        return f"{behaviour} from generation {self.since:,}"


def find_trend(populations: Sequence[int]) -> PopulationTrend | None:
    """Return the longest trend that ends with `populations`, or None if that is too short."""
    last = len(populations) - 1
    best = None
    for period in range(1, min(last // _MIN_PERIOD_COUNT, _MAX_PERIOD) + 1):
        if best and period % best.period == 0 and last - best.since > 2 * period:
            continue  # it would find the same trend
        trend = fit_trend_of_period(populations, period)
        min_duration = max(_MIN_GENERATION_COUNT, _MIN_PERIOD_COUNT * period, trend.since // 10)
        if trend.gain < 0 or last - trend.since < min_duration:
            continue
        if not best or trend.since < best.since:
            best = trend
    return best


def fit_trend_of_period(populations: Sequence[int], period: int) -> PopulationTrend:
    """Return the trend of the last `period` of `populations`, extended as far back as it holds."""

    def get_growth(generation: int) -> int:
        return populations[generation + period] - populations[generation]

    start = len(populations) - 1 - period
    growth = get_growth(start)
    while start > 0 and get_growth(start - 1) == growth:
        start -= 1
    first_period = populations[start : start + period]
    return PopulationTrend(start, period, growth, min(first_period), max(first_period))
