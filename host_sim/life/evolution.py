"""Chooses the engine that evolves a pattern. Each of them calls the firmware's rule core."""

import itertools
from collections.abc import Iterator
from typing import override

from host_sim.common.errors import UserError
from host_sim.life.bounds import Bounds
from host_sim.life.finite_grid import create_grid_generation
from host_sim.life.generation import (
    Generation,
    ProgressCallback,
    SeekableGeneration,
    ignore_progress,
)
from host_sim.life.hashlife import create_hashlife_generation
from host_sim.life.pattern import BoundingBox, Pattern
from host_sim.life.rules import Rule
from host_sim.life.sparse_grid import iterate_sparse_generations

_MIN_SEEK_STEP = 32  # for a smaller step on the plane, computing every generation is faster
# A folded grid steps a cell of its box about 30 times faster than HashLife steps a chaotic one.
_MIN_GRID_DENSITY = 1 / 256
_MAX_GRID_GENERATION = 4096  # by then, a soup has mostly settled
_MIN_GRID_MARGIN = 32


def iterate_generations(
    start: Pattern,
    rule: Rule,
    bounds: Bounds | None,
    on_progress: ProgressCallback = ignore_progress,
) -> Iterator[Generation]:
    """Yield generation 0, 1, 2 and so on, without end."""
    if not bounds:
        for generation in iterate_sparse_generations(start, rule):
            on_progress(generation.number)
            yield generation
    else:
        current = create_first_generation(start, rule, bounds)
        while True:
            on_progress(current.number)
            yield current
            current = current.advance(1)


def select_generations(
    start: Pattern,
    rule: Rule,
    bounds: Bounds | None,
    numbers: range,
    on_progress: ProgressCallback = ignore_progress,
) -> Iterator[Generation]:
    """Yield the generations in `numbers`, and then generation `numbers.stop`."""
    if numbers and not bounds and numbers.step < _MIN_SEEK_STEP:
        generations = iterate_generations(start, rule, bounds, on_progress)
        for generation in itertools.islice(generations, numbers.stop + 1):
            if generation.number in numbers or generation.number == numbers.stop:
                yield generation
        return
    current = create_first_generation(start, rule, bounds)
    for number in itertools.chain(numbers, [numbers.stop]):
        current = current.advance(number - current.number, on_progress)
        on_progress(number)
        yield current


def create_first_generation(
    start: Pattern, rule: Rule, bounds: Bounds | None
) -> SeekableGeneration:
    if not bounds:
        return _PlaneGeneration(0, start, rule)
    box = BoundingBox(0, 0, bounds.width, bounds.height)
    return create_grid_generation(start, rule, box, wrap=bounds.wrap)


class _PlaneGeneration(SeekableGeneration):
    """Advances on a folded grid while it is young and dense, and from then on by HashLife."""

    def __init__(self, number: int, pattern: Pattern, rule: Rule) -> None:
        self.number, self.pattern, self._rule = number, pattern, rule

    @property
    @override
    def population(self) -> int:
        return self.pattern.population

    @override
    def iterate_runs(self) -> Iterator[tuple[int, int, bytes]]:
        for row, states in enumerate(self.pattern.iterate_rows(), self.pattern.top):
            yield row, self.pattern.left, states

    @override
    def get_bounding_box(self) -> BoundingBox:
        return self.pattern.bounding_box

    @override
    def advance(
        self, count: int, on_progress: ProgressCallback = ignore_progress
    ) -> SeekableGeneration:
        pattern, number, target = self.pattern, self.number, self.number + count
        while number < target:
            # No cell can reach the grid's boundary within `margin` generations.
            margin = min(pattern.width, pattern.height) // 16
            margin = min(max(margin, _MIN_GRID_MARGIN), target - number)
            box = pattern.bounding_box.expand(margin)
            is_dense = pattern.population > _MIN_GRID_DENSITY * len(pattern.states)
            if not is_dense or number >= _MAX_GRID_GENERATION:
                break
            on_grid = create_grid_generation(pattern, self._rule, box, number=number)
            try:
                pattern = on_grid.advance(margin, on_progress).pattern
            except UserError:  # it has outgrown MAX_CELLS
                break
            number += margin
        if number == target:
            return _PlaneGeneration(number, pattern, self._rule)
        generation = create_hashlife_generation(pattern, self._rule, number)
        return generation.advance(target - number, on_progress)
