"""Steps a finite grid, folded so that each word of the rule core's field holds many rows.

With K words, word k holds rows k, K+k, 2K+k and so on, side by side, each with guard columns at
both ends. The rows above those of word k are then all in word k-1. Two halo words complete the
field: the last word and the first, each shifted by one row.

On a torus, the guard columns are copies of the opposite edge. The outermost has false neighbours,
but that error spreads one column per generation, so G guard columns last for G generations.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import cast, override

from host_sim.life.bit_planes import merge_planes, pack_field, unpack_field
from host_sim.life.generation import (
    Generation,
    ProgressCallback,
    SeekableGeneration,
    ignore_progress,
)
from host_sim.life.pattern import BoundingBox, Pattern, split_rows
from host_sim.life.rules import Rule
from ledlife.life import Life

# More words cost more Python operations, and fewer waste more on the halo. This balances the two.
_CELLS_PER_SQUARED_WORD_COUNT = 20_000
# Likewise, more guard columns cost more in each step, and fewer must be copied more often.
_COLUMNS_PER_SQUARED_GUARD_WIDTH = 3
_DEAD_BOUNDARY_BATCH_SIZE = 12  # generations
_MIN_GMP_CELL_COUNT = 128 * 128  # from here on, GMP's integers are faster than Python's


def _select_word_type(cell_count: int) -> Callable[[int], int]:
    if cell_count < _MIN_GMP_CELL_COUNT:
        return int
    from gmpy2 import mpz  # slow to import

    return cast("type[int]", mpz)  # it has the same operators


class FoldedGrid:
    """The layout and the rule of the grid that covers `box`."""

    def __init__(self, box: BoundingBox, rule: Rule, *, wrap: bool) -> None:
        self.box, self._wrap, self._plane_count = box, wrap, rule.plane_count
        _, _, width, height = box
        ideal_word_count = math.isqrt(width * height // _CELLS_PER_SQUARED_WORD_COUNT)
        self.word_count = word_count = min(max(ideal_word_count, 1), height)
        ideal_guard_width = math.isqrt(width // _COLUMNS_PER_SQUARED_GUARD_WIDTH) if wrap else 1
        self._guard_width = guard_width = max(ideal_guard_width, 1)
        self.batch_size = guard_width if wrap else _DEAD_BOUNDARY_BATCH_SIZE
        self._stride = stride = width + 2 * guard_width
        self._word_bits = math.ceil(height / word_count) * stride
        self._to_word = to_word = _select_word_type(width * height)
        self._life = Life(
            to_word(self._word_bits), word_count + 2, wrap=False, rule=str(rule), halo=True
        )

        # The index of the last row's word, and its offset there. Later words have one row fewer.
        last_slot, self._last_word_index = divmod(height - 1, word_count)
        self._last_row_offset = last_slot * stride
        self._row_mask = to_word(1 << stride) - 1
        self._earlier_rows_mask = to_word(1 << self._last_row_offset) - 1
        first_column = to_word(int("1".zfill(stride) * (last_slot + 1), 2)) << guard_width
        self._west_edge = (first_column << guard_width) - first_column
        self._east_edge = self._west_edge << (width - guard_width)
        full_mask = (first_column << width) - first_column
        self._masks = [  # (index in the stepped field, the cells of that word)
            (plane * (word_count + 2) + index + 1, mask)
            for plane in range(rule.plane_count)
            for index in range(word_count)
            for mask in [full_mask if index <= self._last_word_index else full_mask >> stride]
        ]

    def fold_pattern(self, pattern: Pattern) -> list[int]:
        """Return the words of `pattern`, plane by plane."""
        rows = list(split_rows(pattern.get_states_in_rectangle(*self.box), self.box.width))
        guard = bytes(self._guard_width)
        words = [
            (guard + (2 * guard).join(rows[index :: self.word_count])).ljust(self._word_bits, b"\0")
            for index in range(self.word_count)
        ]
        return list(
            map(self._to_word, pack_field(b"".join(words), self._word_bits, self._plane_count))
        )

    def unfold_rows(self, words: list[int]) -> Iterator[tuple[int, int, bytes]]:
        """Yield the row, first column and states of each row of `words`."""
        top, left, width, height = self.box
        states = unpack_field(list(map(int, words)), self._word_bits, self._plane_count)
        for row in range(height):
            slot, index = divmod(row, self.word_count)
            start = index * self._word_bits + slot * self._stride + self._guard_width
            yield top + row, left, states[start : start + width]

    def step(self, words: list[int], step_count: int) -> list[int]:
        """Return `words` after `step_count` generations, which is 1 to `batch_size`."""
        count, stride, width = self.word_count, self._stride, self.box.width
        if self._wrap:
            west, east = self._west_edge, self._east_edge
            words = [word | (word & west) << width | (word & east) >> width for word in words]
        field = []
        for start in range(0, len(words), count):
            field += [0, *words[start : start + count], 0]
        last_index, offset = self._last_word_index + 1, self._last_row_offset
        for step_number in range(1, step_count + 1):
            # Only the first plane needs a halo, as dying cells affect no neighbour.
            field[0], field[count + 1] = field[count] << stride, field[1] >> stride
            if self._wrap:  # put the last row above the first, and the first below the last
                field[0] |= field[last_index] >> offset
                first_row = (field[1] & self._row_mask) << offset
                field[last_index + 1] = field[last_index + 1] & self._earlier_rows_mask | first_row
            field = self._life.step(field)
            # Clear the guard columns. A torus needs them until the end of the batch.
            if not self._wrap or step_number == step_count:
                for index, mask in self._masks:
                    field[index] &= mask
        return [field[index] for index, _ in self._masks]


class GridGeneration(SeekableGeneration):
    def __init__(self, number: int, grid: FoldedGrid, words: list[int]) -> None:
        self.number, self.grid, self.words = number, grid, words

    @property
    @override
    def population(self) -> int:
        return sum(word.bit_count() for word in merge_planes(self.words, self.grid.word_count))

    @override
    def iterate_runs(self) -> Iterator[tuple[int, int, bytes]]:
        return self.grid.unfold_rows(self.words)

    @cached_property
    @override
    def pattern(self) -> Pattern:
        return self._build_pattern()

    @override
    def get_bounding_box(self) -> BoundingBox:
        return self.pattern.bounding_box

    @override
    def has_same_cells(self, other: Generation) -> bool:
        assert isinstance(other, GridGeneration)
        return self.words == other.words

    @override
    def advance(
        self, count: int, on_progress: ProgressCallback = ignore_progress
    ) -> GridGeneration:
        """Step `count` times, but skip whole periods once Brent's algorithm has found a cycle."""
        words = checkpoint = self.words
        step_count = checkpoint_step_count = 0
        while step_count < count:
            batch_size = min(self.grid.batch_size, count - step_count)
            words = self.grid.step(words, batch_size)
            step_count += batch_size
            if words == checkpoint:
                step_count = count - (count - step_count) % (step_count - checkpoint_step_count)
            if step_count >= 2 * checkpoint_step_count:
                checkpoint, checkpoint_step_count = words, step_count
            on_progress(self.number + step_count)
        return GridGeneration(self.number + count, self.grid, words)


def create_grid_generation(
    pattern: Pattern, rule: Rule, box: BoundingBox, *, wrap: bool = False, number: int = 0
) -> GridGeneration:
    """Return `pattern` as generation `number` on a grid that covers `box`."""
    grid = FoldedGrid(box, rule, wrap=wrap)
    return GridGeneration(number, grid, grid.fold_pattern(pattern))
