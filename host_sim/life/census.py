"""Finds when a pattern on the plane settles, and what it leaves or emits.

At each of a few checkpoints, it removes the spaceships and tests whether the remainder repeats. It
accepts that only if no two objects can ever collide. A binary search then finds the first
generation that already consists of those objects.
"""

import itertools
import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from host_sim.common.errors import UserError
from host_sim.life.evolution import create_first_generation
from host_sim.life.finite_grid import GridGeneration, create_grid_generation
from host_sim.life.generation import ProgressCallback, SeekableGeneration, ignore_progress
from host_sim.life.objects import (
    INTERACTION_DISTANCE,
    Cells,
    PeriodicObject,
    build_pattern,
    can_collide,
    find_clusters,
    find_periodic_object,
    get_object_name,
    separate_stationary_objects,
)
from host_sim.life.pattern import Pattern
from host_sim.life.rules import Rule

MAX_POPULATION = 100_000
MAX_PERIOD = 128  # of a gun, or of all the stationary objects together
_MAX_SPACESHIP_PERIOD = 16
_MAX_SPACESHIP_POPULATION = 64
_FIRST_CHECKPOINT = 128
_CHECKPOINT_RATIO = 4
_VERIFIED_GUN_PERIOD_COUNT = 3


class Census(NamedTuple):
    first_generation: SeekableGeneration  # the first that has settled
    period: int
    object_counts: dict[str, int]  # by name, the most common first; for a gun, what it emits
    velocities: set[tuple[float, float]]  # of those objects
    is_gun: bool


class _SettledState(NamedTuple):
    objects: list[PeriodicObject]
    period: int
    is_gun: bool
    holds_at: Callable[[SeekableGeneration], bool]


def take_census(
    start: Pattern, rule: Rule, max_generation: int, on_progress: ProgressCallback = ignore_progress
) -> Census | None:
    """Return the census of `start`, or None if it is not known to settle by `max_generation`."""
    checkpoints = [create_first_generation(start, rule, None)]
    try:
        while checkpoints[-1].population <= MAX_POPULATION:
            current = checkpoints[-1]
            if settled_state := _find_settled_state(current, rule):
                objects, period, is_gun, holds_at = settled_state
                names = Counter(sorted(get_object_name(member, rule) for member in objects))
                velocities = {member.velocity for member in objects}
                first = _bisect_first_settled_generation(checkpoints, holds_at)
                return Census(first, period, dict(names.most_common()), velocities, is_gun)
            if current.number == max_generation:
                break
            number = max(current.number * _CHECKPOINT_RATIO, _FIRST_CHECKPOINT)
            number = number if 2 * number <= max_generation else max_generation
            checkpoints.append(current.advance(number - current.number, on_progress))
    except UserError:  # the remainder is too large to analyse
        pass
    return None


def _bisect_first_settled_generation(
    checkpoints: list[SeekableGeneration], holds_at: Callable[[SeekableGeneration], bool]
) -> SeekableGeneration:
    """Return the first generation that `holds_at`, which is true of the last of `checkpoints`."""
    *earlier, high = checkpoints
    while earlier and holds_at(earlier[-1]):
        high = earlier.pop()
    low = earlier[-1] if earlier else high
    while high.number - low.number > 1:
        # A power of two is HashLife's fastest step.
        middle = low.advance(1 << (high.number - low.number - 1).bit_length() - 1)
        low, high = (low, middle) if holds_at(middle) else (middle, high)
    return high


def _find_settled_state(generation: SeekableGeneration, rule: Rule) -> _SettledState | None:
    spaceships, remainder = _extract_spaceships(generation.cells, rule)
    pattern = build_pattern(remainder)
    box = pattern.bounding_box.expand(MAX_PERIOD)
    first = current = create_grid_generation(pattern, rule, box)
    envelope = first.words
    for period in range(1, MAX_PERIOD + 1):
        current = current.advance(1)
        if current.words == first.words:
            break
        has_grown = all(
            old & new == old for old, new in zip(first.words, current.words, strict=True)
        )
        if has_grown and (gun := _verify_gun(generation, rule, period)):
            return gun
        envelope = list(map(operator.or_, envelope, current.words, strict=True))
    else:
        return None
    envelope_cells = GridGeneration(0, first.grid, envelope).cells
    objects = [*separate_stationary_objects(remainder, envelope_cells, rule, period), *spaceships]
    if not _are_collision_free(objects, rule):
        return None

    def holds_at(earlier: SeekableGeneration) -> bool:
        offset = earlier.number - generation.number
        cells = [cell for member in objects for cell in member.get_cells(offset)]
        return earlier.population == len(cells) and earlier.cells == set(cells)

    period = math.lcm(period, *(len(spaceship.phases) for spaceship in spaceships))
    return _SettledState(objects, period, is_gun=False, holds_at=holds_at)


def _extract_spaceships(cells: Cells, rule: Rule) -> tuple[list[PeriodicObject], Cells]:
    """Return the clusters of `cells` that are spaceships in isolation, and the other cells."""
    spaceships = []
    for cluster in find_clusters(cells, INTERACTION_DISTANCE):
        if len(cluster) <= _MAX_SPACESHIP_POPULATION:
            periodic_object = find_periodic_object(cluster, rule, _MAX_SPACESHIP_PERIOD)
            if periodic_object and any(periodic_object.displacement):
                spaceships.append(periodic_object)
    return spaceships, cells.difference(*(spaceship.phases[0] for spaceship in spaceships))


def _are_collision_free(objects: list[PeriodicObject], rule: Rule) -> bool:
    """Return whether no spaceship among `objects` will ever affect another object."""
    groups = defaultdict(list)
    for member in objects:
        groups[member.velocity].append(member)
    if any(itertools.starmap(can_collide, itertools.combinations(groups.values(), 2))):
        return False
    # Spaceships of one velocity keep their distance, so one joint period shows any interaction.
    groups.pop((0, 0), None)
    for group in groups.values():
        period = math.lcm(*(len(member.phases) for member in group))
        for cluster in _find_neighbouring_spaceships(group, period):
            cells = frozenset().union(*(member.phases[0] for member in cluster))
            joint = find_periodic_object(cells, rule, period)
            if not joint or joint.velocity != group[0].velocity:
                return False
    return True


def _find_neighbouring_spaceships(
    group: list[PeriodicObject], period: int
) -> Iterator[list[PeriodicObject]]:
    """Yield the sets of two or more of `group` that could touch within `period` generations."""
    by_cell = {min(member.phases[0]): member for member in group}
    cells = (cell for member in group for cell in member.phases[0])
    for cluster in find_clusters(cells, INTERACTION_DISTANCE + 2 * period):
        if len(members := [by_cell[cell] for cell in cluster if cell in by_cell]) > 1:
            yield members


def _verify_gun(generation: SeekableGeneration, rule: Rule, period: int) -> _SettledState | None:
    """Test whether each `period` only adds spaceships, at the front of streams that lead away."""
    current = generation.advance(period)
    spaceships, remainder = _extract_spaceships(current.cells - generation.cells, rule)
    if remainder or not spaceships or not _are_collision_free(spaceships, rule):
        return None
    top, left, width, height = generation.get_bounding_box()
    for spaceship in spaceships:
        extents = spaceship.get_moving_frame_extents((top, left))
        axes = zip(spaceship.velocity, extents, (height, width), strict=True)
        if not any(
            (speed < 0 and low < -1) or (speed > 0 and high > size)
            for speed, (low, high), size in axes
        ):
            return None  # something may lie in its path
    expected_cells = generation.cells
    for offset in range(0, _VERIFIED_GUN_PERIOD_COUNT * period, period):
        expected_cells = expected_cells.union(*(ship.get_cells(offset) for ship in spaceships))
        if current.cells != expected_cells:
            return None
        current = current.advance(period)

    def holds_at(earlier: SeekableGeneration) -> bool:
        offset = earlier.number - generation.number
        new_cells = (spaceship.get_cells(offset) for spaceship in spaceships)
        return earlier.cells.union(*new_cells) == earlier.advance(period).cells

    return _SettledState(spaceships, period, is_gun=True, holds_at=holds_at)
