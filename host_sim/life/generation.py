"""The interface that each engine's form of a generation has."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property

from host_sim.common.errors import UserError
from host_sim.life.pattern import (
    MAX_CELLS,
    SIZE_LIMIT_TEXT,
    BoundingBox,
    Cell,
    Pattern,
    PatternBuilder,
)

NON_DEAD_STATE = re.compile(b"[^\0]")

type ProgressCallback = Callable[[int], object]  # takes the number of the latest generation


class SizeLimitError(UserError):
    """A generation is too large for the form in which it is needed."""


def ignore_progress(_: int) -> None:
    """Do nothing. It is the default ProgressCallback."""


class Generation(ABC):
    number: int

    @property
    @abstractmethod
    def population(self) -> int:
        """The number of cells that are alive or dying."""

    @abstractmethod
    def iterate_runs(self) -> Iterator[tuple[int, int, bytes]]:
        """Yield the row, first column and states of horizontal runs that cover every cell."""

    @abstractmethod
    def get_bounding_box(self) -> BoundingBox: ...

    @cached_property
    def pattern(self) -> Pattern:
        """Raises SizeLimitError if the bounding box has more than MAX_CELLS cells."""
        _, _, width, height = self.get_bounding_box()
        if width * height > MAX_CELLS:
            raise SizeLimitError(
                f"At generation {self.number} the pattern has spread to {width}x{height}, past "
                f"{SIZE_LIMIT_TEXT}. Use --format summary, a smaller -g, or a grid with --size."
            )
        return self._build_pattern()

    def _build_pattern(self) -> Pattern:
        builder = PatternBuilder()
        for run in self.iterate_runs():
            builder.add_run(*run)
        return builder.build()

    @cached_property
    def cells(self) -> frozenset[Cell]:
        """The cells that are not dead. Unlike `pattern`, it has no limit on their distance."""
        return frozenset(
            (row, left + match.start(), match[0][0])
            for row, left, states in self.iterate_runs()
            for match in NON_DEAD_STATE.finditer(states)
        )

    def has_same_cells(self, other: Generation) -> bool:
        return (
            self.population == other.population
            and self.get_bounding_box() == other.get_bounding_box()
            and self.cells == other.cells
        )


class SeekableGeneration(Generation):
    @abstractmethod
    def advance(
        self, count: int, on_progress: ProgressCallback = ignore_progress
    ) -> SeekableGeneration:
        """Return the generation that comes `count` after this one."""
