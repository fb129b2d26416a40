"""The result of parsing a pattern file."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum, auto

from host_sim.common.errors import prefix_errors
from host_sim.formats.source_text import Line
from host_sim.life.bounds import Bounds, parse_bounds
from host_sim.life.pattern import Pattern
from host_sim.life.rules import Rule, parse_rule

NO_RULE = 1, ""
type CoordinatePair = tuple[int, int, int]  # (line number, row, column)


class Origin(Enum):
    """The position of the file's coordinate 0,0 on a finite grid."""

    NONE = auto()  # unspecified: the pattern is centred
    FILE_GRID_CENTRE = auto()  # the centre of the grid that the file declares, as in Golly
    FILE_GRID_CENTRED_BOX = auto()  # the top left of the header's box, centred in that grid
    FILE_GRID_TOP_LEFT = auto()  # the top left of that grid
    ANY_GRID_TOP_LEFT = auto()  # the top left of any grid


@dataclass(frozen=True)
class PatternFile:
    name: str
    pattern: Pattern
    # Parsed on demand, so that --rule can override an unsupported rule.
    rule_line: Line = NO_RULE
    origin: Origin = Origin.NONE
    # Only in a `row col` list. To save memory, each `iterate_pairs` call parses the text again.
    iterate_pairs: Callable[[], Iterator[CoordinatePair]] = lambda: iter(())
    has_possible_size_pair: bool = False  # the first pair may be a grid size instead of a cell
    is_axis_order_assumed: bool = False  # no heading specifies that the row comes first
    # Only in RLE:
    header_size: tuple[int, int] = (0, 0)  # the header's width and height
    find_state_line_number: Callable[[int], int] = lambda state: 1
    warnings: tuple[str, ...] = ()  # about ambiguous lines

    def add_error_location(self, line_number: int) -> AbstractContextManager[None]:
        """Prefix any UserError raised in the block with the file name and `line_number`."""
        return prefix_errors(f"{self.name}, line {line_number}:")

    def parse_rule(self) -> Rule | None:
        with self.add_error_location(self.rule_line[0]):
            return parse_rule(self.rule_line[1]) if self.rule_line[1].strip() else None

    def parse_bounds(self) -> Bounds | None:
        with self.add_error_location(self.rule_line[0]):
            return parse_bounds(self.rule_line[1])

    def has_history_rule(self) -> bool:
        return self.rule_line[1].strip().lower().startswith("lifehistory")
