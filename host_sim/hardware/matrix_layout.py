"""MAX7219 module types, and the physical layouts of a chain of modules.

This is the reference that the firmware's layout.py is tested against, so they must share no code.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

MAX_MODULES = 32
ROTATIONS = (0, 90, 180, 270)
INPUT_CORNERS = ("top-left", "top-right", "bottom-left", "bottom-right")
# For each module type, maps LED (x, y) of an unrotated module to its digit and bit indices.
LED_MAPPINGS: dict[str, Callable[[int, int], tuple[int, int]]] = {
    "fc16": lambda x, y: (y, 7 - x),
    "parola": lambda x, y: (y, x),
    "icstation": lambda x, y: (7 - y, x),
    "generic": lambda x, y: (7 - x, 7 - y),
}
MODULE_TYPES = tuple(LED_MAPPINGS)


@dataclass(frozen=True)
class MatrixLayout:
    """The layout of a module chain. The field names are board-file keys."""

    across: int = 1  # module column count
    down: int = 1  # module row count
    module: str = "fc16"  # module type
    rotate: int = 0  # each module's clockwise rotation, in degrees
    input: str = "top-right"  # input corner: the position of the chain's first module
    snake: bool = False  # serpentine layout: alternate rows or columns run in reverse
    chain: str = "rows"  # chain direction: "rows" or "columns"
    snake_turned: bool = True  # the reversed rows or columns are also rotated by 180 degrees

    @property
    def module_count(self) -> int:
        return self.across * self.down


class ModulePlacement(NamedTuple):
    chip_index: int  # index in the chain; 0 is nearest the Pico
    quarter_turns: int  # clockwise


def compute_module_placements(layout: MatrixLayout) -> list[list[ModulePlacement]]:
    """Return the rows of modules in `layout`, viewed from the front, from the top left."""
    is_row_major = layout.chain == "rows"
    segment_length = layout.across if is_row_major else layout.down
    segments = []  # the rows, or the columns, in chain order
    for segment_index, first_chip in enumerate(range(0, layout.module_count, segment_length)):
        is_reversed = layout.snake and segment_index % 2 == 1
        quarter_turns = layout.rotate // 90
        if is_reversed and layout.snake_turned:
            quarter_turns += 2
        segment = [
            ModulePlacement(chip, quarter_turns % 4)
            for chip in range(first_chip, first_chip + segment_length)
        ]
        segments.append(segment[::-1] if is_reversed else segment)

    rows = segments if is_row_major else [list(row) for row in zip(*segments, strict=True)]
    if "right" in layout.input:
        rows = [row[::-1] for row in rows]
    if "bottom" in layout.input:
        rows.reverse()
    return rows
