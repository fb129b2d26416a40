"""Finite grids, and the suffix such as `:T20,20` that names one."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import override

from host_sim.common.errors import UserError, quote_value
from host_sim.life.pattern import validate_size

_SIDE_REGEX = r"[1-9][0-9]{0,17}"
# T30,20
_GRID_SUFFIX = re.compile(rf"(?P<kind>[TP])(?P<width>{_SIDE_REGEX})(?:,(?P<height>{_SIDE_REGEX}))?")


class Boundary(StrEnum):
    WRAP = auto()
    DEAD = auto()
    INFINITE = auto()


@dataclass(frozen=True)
class Bounds:
    """The size and the boundary condition of a finite grid. None stands for the plane."""

    width: int
    height: int
    wrap: bool

    def __post_init__(self) -> None:
        validate_size(self.width, self.height)

    @property
    def boundary(self) -> Boundary:
        return Boundary.WRAP if self.wrap else Boundary.DEAD

    def has_same_size(self, other: Bounds | None) -> bool:
        return other is not None and (other.width, other.height) == (self.width, self.height)

    @override
    def __str__(self) -> str:
        return f":{'T' if self.wrap else 'P'}{self.width},{self.height}"


def parse_bounds(text: str) -> Bounds | None:
    """Return the grid after the colon of the rule string `text`, or None if it has no colon."""
    _, colon, suffix = text.partition(":")
    if not colon:
        return None
    grid = _GRID_SUFFIX.fullmatch("".join(suffix.upper().split()))
    if not grid:
        raise UserError(
            f"The grid {quote_value(':' + suffix.strip())} is not supported. Use a plain torus "
            "such as :T20,20 or dead edges such as :P20,20."
        )
    width = int(grid["width"])
    return Bounds(width, int(grid["height"] or width), wrap=grid["kind"] == "T")
