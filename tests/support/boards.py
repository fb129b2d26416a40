"""Board files for tests."""

import itertools
from pathlib import Path

from host_sim.board.loader import parse_board
from host_sim.board.schema import DisplaySettings
from host_sim.hardware.matrix_layout import INPUT_CORNERS, MODULE_TYPES, ROTATIONS


def format_toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {item!r}" for key, item in value.items()) + "}"
    return repr(value)


def format_board_file(**tables):
    """Return the TOML text for `tables`, as in `format_board_file(game={"step_ms": 20})`."""
    return "".join(
        f"[{name}]\n"
        + "".join(f"{key} = {format_toml_value(value)}\n" for key, value in table.items())
        for name, table in tables.items()
    )


def create_board(**tables):
    return parse_board(format_board_file(**tables), Path("test.toml"))


def iterate_layouts(shapes):
    """Yield every display layout for each (column count, row count) in `shapes`."""
    for (column_count, row_count), *other_settings in itertools.product(
        shapes,
        MODULE_TYPES,
        ROTATIONS,
        INPUT_CORNERS,
        (False, True),
        ("rows", "columns"),
        (True, False),
    ):
        yield DisplaySettings(column_count, row_count, *other_settings)
