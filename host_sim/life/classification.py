"""Determines what a pattern is or becomes, for `identify` and `run --until-settled`."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

from host_sim.life.bounds import Bounds
from host_sim.life.census import Census, take_census
from host_sim.life.cycle_detection import CycleResult, find_cycle
from host_sim.life.evolution import create_first_generation, iterate_generations
from host_sim.life.generation import (
    Generation,
    ProgressCallback,
    SizeLimitError,
    ignore_progress,
)
from host_sim.life.pattern import Pattern
from host_sim.life.population_trend import PopulationTrend, find_trend, fit_trend_of_period
from host_sim.life.rules import Rule

DEFAULT_MAX_GENERATION = 10_000
# A search that needs every generation is slower than a census, so by default it stops sooner.
_SHORT_SEARCH_LIMIT, _LONG_SEARCH_LIMIT = 2000, 6000
_MAX_LONG_SEARCH_POPULATION = 1000


class Classification(StrEnum):
    STILL_LIFE = "still life"
    OSCILLATOR = "oscillator"
    SPACESHIP = "spaceship"
    STABLE = "stable"  # objects that move apart
    GUN = "gun"
    DIES = "dies"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class ClassificationResult:
    kind: Classification
    settled_at: int | None = None
    period: int | None = None
    moves: tuple[int, int] | None = None  # the displacement in one period, in rows and columns
    object_counts: dict[str, int] | None = None  # for a gun, what it emits in one period
    trend: PopulationTrend | None = None
    # Only if it is unknown:
    populations: Sequence[int] = ()  # of every generation that was computed
    is_too_large: bool = False


def find_settled_generation(
    start: Pattern,
    rule: Rule,
    bounds: Bounds | None,
    max_generation: int,
    on_progress: ProgressCallback,
) -> CycleResult:
    """Return the first repeat of `start`, or the generation after which nothing collides."""
    census = None if bounds else take_census(start, rule, max_generation, on_progress)
    if not census or census.velocities <= {(0, 0)}:
        replay = partial(iterate_generations, start, rule, bounds, on_progress)
        cycle = find_cycle(replay, max_generation)
        if census and not cycle.period:  # it has settled, but the repeat lies past the limit
            return cycle._replace(settled_at=census.first_generation.number, period=census.period)
        return cycle
    settled = census.first_generation
    if census.is_gun:
        return CycleResult(
            settled.advance(max_generation - settled.number, on_progress), None, None
        )
    return CycleResult(settled, settled.number, census.period)


def classify_pattern(
    start: Pattern,
    rule: Rule,
    bounds: Bounds | None,
    max_generation: int | None,
    on_progress: ProgressCallback = ignore_progress,
) -> ClassificationResult:
    """Classify `start` by its generations up to `max_generation`, or with None a default limit."""
    census_limit = DEFAULT_MAX_GENERATION if max_generation is None else max_generation
    census = None if bounds else take_census(start, rule, census_limit, on_progress)
    if census and (census.is_gun or len(census.velocities) > 1):
        return _classify_census(census)
    if census and max_generation is None:
        max_generation = census.first_generation.number + census.period

    search = partial(search_for_cycle, start, rule, bounds, on_progress=on_progress)
    result = search(_SHORT_SEARCH_LIMIT if max_generation is None else max_generation)
    if result.kind is not Classification.UNKNOWN:
        return replace(result, object_counts=census.object_counts if census else None)
    can_continue = max_generation is None and not (result.trend or result.is_too_large or bounds)
    if can_continue and result.populations[-1] < _MAX_LONG_SEARCH_POPULATION:
        return search(_LONG_SEARCH_LIMIT)
    return result


def _classify_census(census: Census) -> ClassificationResult:
    generation = census.first_generation
    settled_at, populations = generation.number, []
    for _ in range(2 * census.period + 1):
        populations.append(generation.population)
        generation = generation.advance(1)
    trends = (fit_trend_of_period(populations, period) for period in range(1, census.period + 1))
    trend = min(trends, key=lambda trend: trend.since)
    return ClassificationResult(
        Classification.GUN if census.is_gun else Classification.STABLE,
        settled_at,
        census.period,
        object_counts=census.object_counts,
        trend=replace(trend, since=settled_at + trend.since),
    )


def search_for_cycle(
    start: Pattern,
    rule: Rule,
    bounds: Bounds | None,
    limit: int,
    on_progress: ProgressCallback = ignore_progress,
) -> ClassificationResult:
    """Classify `start` by whether it repeats as a whole, within `limit` generations."""
    populations = array("I")

    def replay_generations() -> Iterator[Generation]:
        for generation in iterate_generations(start, rule, bounds, on_progress):
            if generation.number == len(populations):
                populations.append(generation.population)
            yield generation

    unknown = ClassificationResult(Classification.UNKNOWN, populations=populations)
    try:
        # On a finite grid, the same shape nearer an edge may have another future.
        cycle = (
            find_cycle(replay_generations, limit)
            if bounds
            else find_cycle(replay_generations, limit, _has_same_shape)
        )
    except SizeLimitError:
        return replace(unknown, trend=find_trend(populations), is_too_large=True)
    last, settled_at, period = cycle
    if not last.population and 0 not in rule.birth:
        return ClassificationResult(Classification.DIES, settled_at if period else limit)
    if not period:
        return replace(unknown, trend=find_trend(populations))
    before = last.pattern
    after = create_first_generation(before, rule, bounds).advance(period).get_bounding_box()
    displacement = after.top - before.top, after.left - before.left
    if any(displacement):
        return ClassificationResult(Classification.SPACESHIP, settled_at, period, displacement)
    kind = Classification.STILL_LIFE if period == 1 else Classification.OSCILLATOR
    return ClassificationResult(kind, settled_at, period)


def _has_same_shape(first: Generation, second: Generation) -> bool:
    return (
        first.population == second.population
        and first.get_bounding_box()[2:] == second.get_bounding_box()[2:]
        and first.pattern.states == second.pattern.states
    )
