"""Formats the tables of a board file, and updates an existing file in place."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
import webencodings

from host_sim.board import firmware_config, toml_parser
from host_sim.board.loader import BUILTIN_BOARDS_DIRECTORY, is_builtin_board, parse_board
from host_sim.board.schema import DisplaySettings
from host_sim.common import files
from host_sim.common.errors import UserError

_GEOMETRY_KEYS = ("across", "down", "module", "rotate", "input", "snake")
_OPTIONAL_GEOMETRY_KEYS = ("chain", "snake_turned")  # not added while they have their defaults
_CODEC_ERROR_HANDLER = "surrogateescape"
_DEFAULT_BOARD_PATH = BUILTIN_BOARDS_DIRECTORY / "pico.toml"


def save_geometry(path: Path, display: DisplaySettings) -> Path:
    defaults = {key: getattr(DisplaySettings, key) for key in _OPTIONAL_GEOMETRY_KEYS}
    changed_keys = [key for key, default in defaults.items() if getattr(display, key) != default]
    geometry = {key: getattr(display, key) for key in (*_GEOMETRY_KEYS, *changed_keys)}
    return _save_table(path, "display", geometry, values_if_present=defaults)


def save_pins(path: Path, pins: dict[str, Any]) -> Path:
    return _save_table(path, "pins", pins, values_if_present={})


def _save_table(
    path: Path, table_name: str, values: dict[str, Any], values_if_present: dict[str, Any]
) -> Path:
    """Write `values` to the table `table_name` in `path`, and return the path written.

    Comments, other keys, line endings and the encoding are preserved. A built-in board is saved as
    a copy. A key of `values_if_present` is written only if the file already has it.
    """
    try:
        if path == firmware_config.get_config_path():
            path, original = _DEFAULT_BOARD_PATH, _render_default_board()
        else:
            original = files.read_bytes(path)
        data = _update_table(original, table_name, values, values_if_present)
        parse_board(files.decode_text(data), path)
        if is_builtin_board(path):
            path = files.find_unused_path(f"my-{path.stem}", ".toml", try_unnumbered=True)
        files.write_atomically(path, data)
    except (UserError, ValueError) as error:
        assignments = ", ".join(format_table(table_name, values)[1:])
        raise UserError(
            f"Your board needs [{table_name}] {assignments}. That was not saved: {error}"
        ) from None
    return path


def _render_default_board() -> bytes:
    """Return the contents of pico.toml, updated with the edited values in config.py."""
    data = files.read_bytes(_DEFAULT_BOARD_PATH)
    for table_name, values in firmware_config.get_edited_tables().items():
        data = _update_table(data, table_name, values, values_if_present={})
    return data


def format_table(name: str, values: Mapping[str, object]) -> list[str]:
    """Return the lines of the table `name`, or [] if `values` is empty."""
    lines = [f"{key} = {format_value(value)}" for key, value in values.items()]
    return [f"[{name}]", *lines] if lines else []


def format_value(value: object) -> str:
    """Return `value` as single-line TOML, with spaces inside an inline table's braces."""
    if isinstance(value, dict):
        return f"{{ {', '.join(format_table('', value)[1:])} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(format_value, value))}]"
    return str(tomlkit.item(value).as_string())


def _update_table(
    original: bytes, table_name: str, values: dict[str, Any], values_if_present: dict[str, Any]
) -> bytes:
    old_text, encoding = webencodings.decode(original, "utf-8", _CODEC_ERROR_HANDLER)
    document = tomlkit.parse(toml_parser.normalise_booleans(files.normalise_line_endings(old_text)))
    table = document.setdefault(table_name, tomlkit.table())
    for key, value in values_if_present.items():
        if key in table:
            table[key] = value
    table.update(values)
    line_ending = "\r\n" if "\r" in old_text else "\n"
    new_text = tomlkit.dumps(document).replace("\n", line_ending)
    # The prefix that decoding removed is the byte order mark, if any.
    byte_order_mark = original.removesuffix(
        webencodings.encode(old_text, encoding, _CODEC_ERROR_HANDLER)
    )
    return byte_order_mark + webencodings.encode(new_text, encoding, _CODEC_ERROR_HANDLER)
