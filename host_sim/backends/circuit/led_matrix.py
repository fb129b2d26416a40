"""Maps the registers of a MAX7219 chain to the display's LEDs, as seen from the front.

Tests compare this with the firmware's layout.py, so the two must share no code. This computes the
inverse mapping: it labels the LEDs of each module, then rotates and positions the modules.
"""

import itertools
from dataclasses import replace
from functools import cache

from host_sim.backends.circuit.max7219 import Max7219Chain
from host_sim.hardware.matrix_layout import (
    LED_MAPPINGS,
    MODULE_TYPES,
    ROTATIONS,
    MatrixLayout,
    compute_module_placements,
)

type LedRows = tuple[str, ...]  # rows of # and .
type _Led = tuple[int, int, int]  # chip, digit, bit


def render_frame(layout: MatrixLayout, chain: Max7219Chain) -> LedRows:
    segments = [chip.get_lit_segments() for chip in chain.chips[: layout.module_count]]
    return tuple(
        "".join(["#" if segments[chip][digit] >> bit & 1 else "." for chip, digit, bit in row])
        for row in _map_display_leds(layout)
    )


@cache
def _map_display_leds(layout: MatrixLayout) -> list[list[_Led]]:
    rows = []
    for module_row in compute_module_placements(layout):
        modules = [_map_module_leds(chip, layout.module, turns) for chip, turns in module_row]
        rows += [[led for module in modules for led in module[y]] for y in range(8)]
    return rows


def _map_module_leds(chip: int, module_type: str, quarter_turns: int) -> list[list[_Led]]:
    leds = [[(chip, *LED_MAPPINGS[module_type](x, y)) for x in range(8)] for y in range(8)]
    for _ in range(quarter_turns):
        leds = [list(column) for column in zip(*reversed(leds), strict=True)]  # clockwise
    return leds


def rotate_modules(layout: MatrixLayout) -> MatrixLayout:
    """Return `layout` with each module rotated 90 degrees clockwise."""
    return _find_matching_layout(
        _map_module_leds(0, layout.module, layout.rotate // 90 + 1), layout
    )


def mirror_modules(layout: MatrixLayout) -> MatrixLayout:
    """Return `layout` with each module mirrored horizontally."""
    leds = _map_module_leds(0, layout.module, layout.rotate // 90)
    return _find_matching_layout([row[::-1] for row in leds], layout)


def reverse_chain(layout: MatrixLayout) -> MatrixLayout:
    """Return `layout` with its input at the other end of the first row or column of modules."""
    vertical_side, horizontal_side = layout.input.split("-")
    if layout.across == 1 or (layout.chain == "columns" and layout.down > 1):
        vertical_side = "bottom" if vertical_side == "top" else "top"
    else:
        horizontal_side = "left" if horizontal_side == "right" else "right"
    return replace(layout, input=f"{vertical_side}-{horizontal_side}")


def _find_matching_layout(leds: list[list[_Led]], layout: MatrixLayout) -> MatrixLayout:
    """Return `layout` with the smallest rotation and first module type that map to `leds`."""
    rotate, module_type = next(
        (rotate, module_type)
        for rotate, module_type in itertools.product(ROTATIONS, MODULE_TYPES)
        if _map_module_leds(0, module_type, rotate // 90) == leds
    )
    return replace(layout, module=module_type, rotate=rotate)
