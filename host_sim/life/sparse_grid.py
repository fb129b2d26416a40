"""Steps the infinite plane one generation at a time, with the empty rows and columns removed.

Nothing moves faster than one cell per generation, so clusters with a margin of n cells each cannot
interact for n generations. Rows are expensive and columns are cheap: rows get a margin of one,
which is renewed when a cell enters it, and columns a wide margin, renewed at fixed intervals.
"""

import itertools
import operator
import re
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import NamedTuple, override

from host_sim.life.bit_planes import merge_planes, pack_field, unpack_field
from host_sim.life.generation import Generation, SizeLimitError
from host_sim.life.pattern import MAX_CELLS, SIZE_LIMIT_TEXT, BoundingBox, Pattern
from host_sim.life.rules import Rule
from ledlife.life import Life

_COLUMN_MARGIN = 32
# Occupied columns with at most two margins between them, such as 1101 or 10001.
_COLUMN_CLUSTER = re.compile(rf"1(?:0{{0,{2 * _COLUMN_MARGIN}}}+1)*+")


class _ColumnRange(NamedTuple):
    """The bits from `start` to `end` of each word are the plane's columns from `left` on."""

    start: int
    end: int
    left: int

    @property
    def right(self) -> int:
        return self.left + self.end - self.start


class SparseGeneration(Generation):
    def __init__(
        self, number: int, field: list[int], rows: list[int], ranges: list[_ColumnRange]
    ) -> None:
        """Wrap `field`, whose rows and columns lie on the plane at `rows` and `ranges`."""
        self.number, self._field, self._rows, self._ranges = number, field, rows, ranges

    @cached_property
    @override
    def population(self) -> int:
        return sum(map(int.bit_count, merge_planes(self._field, len(self._rows))))

    @override
    def iterate_runs(self) -> Iterator[tuple[int, int, bytes]]:
        width = self._ranges[-1].end
        states = unpack_field(self._field, width, len(self._field) // len(self._rows))
        for row, row_start in zip(self._rows, itertools.count(0, width), strict=False):
            for start, end, left in self._ranges:
                yield row, left, states[row_start + start : row_start + end]

    @override
    def get_bounding_box(self) -> BoundingBox:
        words = merge_planes(self._field, len(self._rows))
        rows = list(itertools.compress(self._rows, words))
        if not rows:
            return BoundingBox()
        columns = reduce(operator.or_, words)
        left = self._get_column((columns & -columns).bit_length() - 1)
        right = self._get_column(columns.bit_length() - 1)
        return BoundingBox(rows[0], left, right - left + 1, rows[-1] - rows[0] + 1)

    def _get_column(self, bit_index: int) -> int:
        return next(
            left + bit_index - start for start, end, left in self._ranges if bit_index < end
        )


def iterate_sparse_generations(start: Pattern, rule: Rule) -> Iterator[Generation]:
    """Yield `start` as generation 0, and then each generation after it."""
    field = pack_field(start.states, start.width or 1, rule.plane_count)
    rows = list(range(start.top, start.top + start.height))
    ranges = [_ColumnRange(0, start.width, start.left)]
    for first_number in itertools.count(0, _COLUMN_MARGIN):
        rows, field, margin_indices = _compact_rows(rows, field, rule.plane_count)
        ranges, field = _compact_columns(ranges, field)
        if (ranges[-1].end - 2 * _COLUMN_MARGIN) * (len(rows) - 2) > MAX_CELLS:
            raise SizeLimitError(
                f"By generation {first_number} the pattern has spread past {SIZE_LIMIT_TEXT}. "
                "Use a smaller -g, or a grid with --size."
            )
        life = Life(ranges[-1].end, len(rows), wrap=False, rule=str(rule))
        for offset in range(_COLUMN_MARGIN):
            yield SparseGeneration(first_number + offset, field, rows, ranges)
            if any(field[index] for index in margin_indices):
                rows, field, margin_indices = _compact_rows(rows, field, rule.plane_count)
            field = life.step(field, len(rows))


def _compact_rows(
    old_rows: list[int], field: list[int], plane_count: int
) -> tuple[list[int], list[int], list[int]]:
    """Return the rows to keep, their field, and the indices of the rows that are next to a gap."""
    row_count = len(old_rows)
    planes = [dict(zip(old_rows, field[n * row_count :], strict=False)) for n in range(plane_count)]
    # The rule core needs at least one row.
    occupied = set(itertools.compress(old_rows, merge_planes(field, row_count))) or {0}
    kept = occupied.union([row - 1 for row in occupied], [row + 1 for row in occupied])
    rows = sorted(kept)
    margin_indices = [n for n, row in enumerate(rows) if row - 1 not in kept or row + 1 not in kept]
    return rows, [plane.get(row, 0) for plane in planes for row in rows], margin_indices


def _compact_columns(
    old_ranges: list[_ColumnRange], field: list[int]
) -> tuple[list[_ColumnRange], list[int]]:
    """Return ranges that give each cluster of columns a full margin, and `field` moved to them."""
    ranges: list[_ColumnRange] = []
    new_field = [0] * len(field)
    for cluster in _find_column_clusters(old_ranges, field):
        if ranges and cluster.left - _COLUMN_MARGIN <= ranges[-1].right:
            start, _, left = ranges.pop()  # it is near enough to share the previous range
        else:
            start = ranges[-1].end if ranges else 0
            left = cluster.left - _COLUMN_MARGIN
        new_start, width = start + cluster.left - left, cluster.end - cluster.start
        ranges.append(_ColumnRange(start, new_start + width + _COLUMN_MARGIN, left))

        mask = (1 << width) - 1
        for index, word in enumerate(field):
            new_field[index] |= ((word >> cluster.start) & mask) << new_start
    return ranges or [_ColumnRange(0, 2 * _COLUMN_MARGIN, 0)], new_field


def _find_column_clusters(ranges: list[_ColumnRange], field: list[int]) -> Iterator[_ColumnRange]:
    occupied = f"{reduce(operator.or_, field):b}"[::-1]  # a digit for each bit, the lowest first
    for start, end, left in ranges:
        for match in _COLUMN_CLUSTER.finditer(occupied, start, end):
            yield _ColumnRange(*match.span(), left + match.start() - start)
