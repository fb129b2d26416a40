"""Separates a set of cells into still lifes, oscillators and spaceships, and names them."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from host_sim.life.pattern import Cell, Pattern, PatternBuilder
from host_sim.life.rules import Rule
from host_sim.life.sparse_grid import iterate_sparse_generations

INTERACTION_DISTANCE = 2  # cells that are farther apart share no neighbour
# The common objects of B3/S23. A slash separates the rows.
_PICTURES_BY_NAME = {
    "block": "##/##",
    "beehive": ".##./#..#/.##.",
    "loaf": ".##./#..#/.#.#/..#.",
    "boat": "##./#.#/.#.",
    "ship": "##./#.#/.##",
    "tub": ".#./#.#/.#.",
    "pond": ".##./#..#/#..#/.##.",
    "barge": ".#../#.#./.#.#/..#.",
    "long boat": "##../#.#./.#.#/..#.",
    "mango": ".##../#..#./.#..#/..##.",
    "blinker": "###",
    "toad": ".###/###.",
    "beacon": "##../##../..##/..##",
    "pulsar": "..###...###//"
    + "#....#.#....#/" * 3
    + "..###...###//..###...###/"
    + "#....#.#....#/" * 3
    + "/..###...###",
    "pentadecathlon": "..#....#/##.####.##/..#....#",
    "glider": ".#./..#/###",
    "lwss": ".#..#/#/#...#/####",
    "mwss": "...#/.#...#/#/#....#/#####",
    "hwss": "...##/.#....#/#/#.....#/######",
}

type Cells = frozenset[Cell]


class PeriodicObject(NamedTuple):
    phases: tuple[Cells, ...]  # for each generation of one period
    displacement: tuple[int, int]  # rows and columns in one period

    @property
    def velocity(self) -> tuple[float, float]:
        return self.displacement[0] / len(self.phases), self.displacement[1] / len(self.phases)

    def get_cells(self, offset: int) -> Cells:
        """Return the cells `offset` generations after the first phase. `offset` may be negative."""
        period_count, phase = divmod(offset, len(self.phases))
        return _translate_cells(self.phases[phase], *(period_count * n for n in self.displacement))

    def get_moving_frame_extents(self, origin: tuple[int, int]) -> list[tuple[float, float]]:
        """Return the minimum and maximum row, and column, in a frame that moves with the object.

        They are relative to `origin`, which must be nearby, since a large float is not exact.
        """
        extents = []
        for axis, speed in enumerate(self.velocity):
            phases = enumerate(self.phases)
            positions = [
                cell[axis] - origin[axis] - speed * phase
                for phase, cells in phases
                for cell in cells
            ]
            extents.append((min(positions), max(positions)))
        return extents


def can_collide(first: list[PeriodicObject], second: list[PeriodicObject]) -> bool:
    """Return whether the box of any of `first` ever comes near the box of any of `second`.

    The objects of each list must share one velocity.
    """
    speeds = [a - b for a, b in zip(first[0].velocity, second[0].velocity, strict=True)]
    reach = INTERACTION_DISTANCE + 0.01  # the excess covers rounding errors
    origin = _get_corner(first[0].phases[0])
    extents = [
        [member.get_moving_frame_extents(origin) for member in group] for group in (first, second)
    ]
    for first_extents, second_extents in itertools.product(*extents):
        start, end = 0.0, math.inf  # the times at which the boxes are near on every axis
        for (low, high), (other_low, other_high), speed in zip(
            first_extents, second_extents, speeds, strict=True
        ):
            gaps = other_low - high - reach, other_high - low + reach
            if speed:
                entry, leaving = sorted((gaps[0] / speed, gaps[1] / speed))
                start, end = max(start, entry), min(end, leaving)
            elif not gaps[0] <= 0 <= gaps[1]:
                end = -1
        if start <= end:
            return True
    return False


def find_clusters(cells: Iterable[Cell], distance: int) -> Iterator[Cells]:
    """Yield the connected components of `cells`, where those within `distance` are connected."""
    unvisited = {cell[:2]: cell for cell in cells}
    offsets = list(itertools.product(range(-distance, distance + 1), repeat=2))
    while unvisited:
        cluster = [unvisited.popitem()[1]]
        for row, col, _ in cluster:  # the list grows meanwhile
            for row_offset, col_offset in offsets:
                if neighbour := unvisited.pop((row + row_offset, col + col_offset), None):
                    cluster.append(neighbour)
        yield frozenset(cluster)


def find_periodic_object(cells: Cells, rule: Rule, max_period: int) -> PeriodicObject | None:
    """Return the object that `cells` form in isolation, or None if their shape does not recur."""
    top, left = _get_corner(cells)
    if not (
        periodic_object := _find_period_at_origin(
            _translate_cells(cells, -top, -left), rule, max_period
        )
    ):
        return None
    return periodic_object._replace(
        phases=tuple(_translate_cells(phase, top, left) for phase in periodic_object.phases)
    )


@lru_cache(4096)
def _find_period_at_origin(shape: Cells, rule: Rule, max_period: int) -> PeriodicObject | None:
    generations = iterate_sparse_generations(build_pattern(shape), rule)
    history = [next(generations)]
    for generation in itertools.islice(generations, max_period):
        if generation.population == len(shape) and _move_cells_to_origin(generation.cells) == shape:
            phases = tuple(earlier.cells for earlier in history)
            return PeriodicObject(phases, _get_corner(generation.cells))
        history.append(generation)
    return None


def separate_stationary_objects(
    cells: Cells, envelope: Cells, rule: Rule, period: int
) -> Iterator[PeriodicObject]:
    """Yield the independent objects of `cells`, which repeat after `period` generations.

    `envelope` has each position that is occupied in any phase.
    """
    cells_by_position = {cell[:2]: cell for cell in cells}

    def find_object_in_region(region: Cells) -> PeriodicObject | None:
        positions = {cell[:2] for cell in region}
        region_cells = frozenset(filter(None, map(cells_by_position.get, positions)))
        periodic_object = find_periodic_object(region_cells, rule, period) if region_cells else None
        if (
            periodic_object
            and {cell[:2] for phase in periodic_object.phases for cell in phase} == positions
        ):
            return periodic_object
        return None

    for cluster in find_clusters(envelope, INTERACTION_DISTANCE):
        islands = {island: find_object_in_region(island) for island in find_clusters(cluster, 1)}
        dependent_cells = [
            cell
            for island, periodic_object in islands.items()
            if not periodic_object
            for cell in island
        ]
        others = list(
            map(find_object_in_region, find_clusters(dependent_cells, INTERACTION_DISTANCE))
        )
        objects = [*islands.values(), *others] if all(others) else [find_object_in_region(cluster)]
        yield from filter(None, objects)


def get_object_name(periodic_object: PeriodicObject, rule: Rule) -> str:
    """Return the name of `periodic_object`, or a description such as "still life of 14 cells"."""
    phases = periodic_object.phases
    if rule == Rule() and (name := _index_names().get(_move_cells_to_origin(phases[0]))):
        return name
    population = min(map(len, phases))
    size = "1 cell" if population == 1 else f"{population} cells"
    if any(periodic_object.displacement):
        return f"period-{len(phases)} spaceship of {size}"
    return f"period-{len(phases)} oscillator of {size}" if phases[1:] else f"still life of {size}"


@cache
def _index_names() -> dict[Cells, str]:
    """Return the name of each phase, rotation and reflection of the common objects."""
    names = {}
    for name, picture in _PICTURES_BY_NAME.items():
        rows = enumerate(picture.split("/"))
        cells = [(row, col, 1) for row, text in rows for col, c in enumerate(text) if c == "#"]
        periodic_object = find_periodic_object(frozenset(cells), Rule(), max_period=15)
        assert periodic_object
        for phase in periodic_object.phases:
            for row_sign, col_sign in itertools.product((1, -1), repeat=2):
                reflected = [(row * row_sign, col * col_sign, 1) for row, col, _ in phase]
                transposed = [(col, row, 1) for row, col, _ in reflected]
                for orientation in reflected, transposed:
                    names[_move_cells_to_origin(orientation)] = name
    return names


def build_pattern(cells: Iterable[Cell]) -> Pattern:
    builder = PatternBuilder()
    for row, col, state in cells:
        builder.add_run(row, col, bytes([state]))
    return builder.build()


def _get_corner(cells: Iterable[Cell]) -> tuple[int, int]:
    rows, cols, _ = zip(*cells, strict=True)
    return min(rows), min(cols)


def _translate_cells(cells: Iterable[Cell], row_offset: int, col_offset: int) -> Cells:
    return frozenset((row + row_offset, col + col_offset, state) for row, col, state in cells)


def _move_cells_to_origin(cells: Iterable[Cell]) -> Cells:
    top, left = _get_corner(cells)
    return _translate_cells(cells, -top, -left)
