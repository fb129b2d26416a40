"""The host's form of a pattern: one byte per cell, cropped to the cells that are not dead."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from host_sim.common.errors import UserError

MAX_CELLS = 2**24
SIZE_LIMIT_TEXT = f"the limit of {MAX_CELLS:,} cells (4096x4096)"

type Cell = tuple[int, int, int]  # row, column and state


def validate_size(width: int, height: int) -> None:
    if width * height > MAX_CELLS:
        raise UserError(f"An area of {width}x{height} is past {SIZE_LIMIT_TEXT}.")


class BoundingBox(NamedTuple):
    top: int = 0
    left: int = 0
    width: int = 0
    height: int = 0

    def translate(self, rows: int, cols: int) -> BoundingBox:
        return self._replace(top=self.top + rows, left=self.left + cols)

    def expand(self, margin: int) -> BoundingBox:
        top, left, width, height = self
        return BoundingBox(top - margin, left - margin, width + 2 * margin, height + 2 * margin)


def merge_boxes(boxes: Iterable[BoundingBox]) -> BoundingBox:
    """Return the smallest box that contains all of `boxes`, of which empty ones are ignored."""
    edges = [(top, left, top + height, left + width) for top, left, width, height in boxes if width]
    if not edges:
        return BoundingBox()
    tops, lefts, bottoms, rights = zip(*edges, strict=True)
    return BoundingBox(min(tops), min(lefts), max(rights) - min(lefts), max(bottoms) - min(tops))


@dataclass(frozen=True)
class Pattern:
    top: int = 0
    left: int = 0
    width: int = 0
    height: int = 0
    states: bytes = b""  # row by row

    @property
    def population(self) -> int:
        """The number of cells that are alive or dying."""
        return len(self.states) - self.states.count(0)

    @property
    def bounding_box(self) -> BoundingBox:
        return BoundingBox(self.top, self.left, self.width, self.height)

    def iterate_rows(self) -> Iterator[bytes]:
        return split_rows(self.states, self.width)

    def iterate_cells(self) -> Iterator[Cell]:
        """Yield each cell that is not dead, in row-major order."""
        for row, states in enumerate(self.iterate_rows(), self.top):
            for col, state in enumerate(states, self.left):
                if state:
                    yield row, col, state

    def move_to(self, top: int, left: int) -> Pattern:
        return replace(self, top=top, left=left) if self.states else self

    def centre_in(self, width: int, height: int) -> Pattern:
        return self.move_to((height - self.height) // 2, (width - self.width) // 2)

    def get_states_in_rectangle(self, top: int, left: int, width: int, height: int) -> bytes:
        """Return the states of the given rectangle, which must contain the whole pattern."""
        window = bytearray(width * height)
        for row, states in enumerate(self.iterate_rows(), self.top - top):
            start = row * width + self.left - left
            window[start : start + self.width] = states
        return bytes(window)


def split_rows(states: bytes, width: int) -> Iterator[bytes]:
    return (states[start : start + width] for start in range(0, len(states), width or 1))


def crop_pattern(top: int, left: int, width: int, states: bytes) -> Pattern:
    """Return the pattern in a rectangle of `states`."""
    builder, empty_row = PatternBuilder(), bytes(width)
    for row, row_states in enumerate(split_rows(states, width), top):
        if row_states != empty_row:
            builder.add_run(row, left, row_states)
    return builder.build()


class PatternBuilder:
    """Collects cells in any order, and rejects a pattern past MAX_CELLS before allocating it."""

    def __init__(self) -> None:
        # The top, left, bottom and right of all cells so far. The last two are exclusive.
        self._edges: tuple[int, int, int, int] | None = None
        # Each run's row, column and length, which as tuples would take ten times the memory.
        # A coordinate may overflow an array, so it is stored modulo MAX_CELLS. That loses
        # nothing, because no two coordinates in the box differ by as much.
        self._rows = array("i")
        self._cols = array("i")
        self._lengths = array("i")
        self._states = bytearray()  # of all runs, concatenated

    def add_run(self, row: int, col: int, states: bytes) -> None:
        """Add `states`, a horizontal run of cells that starts at `row` and `col`."""
        run = states.strip(b"\0")
        if not run:
            return
        start = col + states.index(run[0])
        end = start + len(run)
        top, left, bottom, right = self._edges or (row, start, row, start)
        if start < left or end > right or not top <= row < bottom:
            top, bottom = min(top, row), max(bottom, row + 1)
            left, right = min(left, start), max(right, end)
            validate_size(right - left, bottom - top)
            self._edges = top, left, bottom, right
        self._rows.append(row % MAX_CELLS)
        self._cols.append(start % MAX_CELLS)
        self._lengths.append(len(run))
        self._states += run

    def build(self) -> Pattern:
        top, left, bottom, right = self._edges or (0, 0, 0, 0)
        width, height = right - left, bottom - top
        states = bytearray(width * height)
        offset = 0
        for row, col, length in zip(self._rows, self._cols, self._lengths, strict=True):
            start = (row - top) % MAX_CELLS * width + (col - left) % MAX_CELLS
            states[start : start + length] = self._states[offset : offset + length]
            offset += length
        return Pattern(top, left, width, height, bytes(states))
