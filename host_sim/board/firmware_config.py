"""Reads and rewrites the firmware's config.py, the default board, without executing it."""

import ast
import json
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from host_sim.board.gallery import load_fitting_builtins
from host_sim.board.schema import TABLE_BY_KEY, TABLE_CLASSES, Board
from host_sim.common import files
from host_sim.common.errors import UserError, format_suggestion, prefix_errors, quote_value
from host_sim.formats.builtin_patterns import DEFAULT_GALLERY
from host_sim.life.bounds import Bounds

_MIN_MISSPELLING_SIMILARITY = 0.8


class _Setting(NamedTuple):
    value: Any
    value_node: ast.expr  # has the value's source location


def get_config_path() -> Path:
    return files.find_firmware_directory() / "config.py"


def find_edited_values() -> dict[str, Any]:
    """Return the values in config.py that differ from the defaults, by name."""
    defaults = {key.name: key.default for table in TABLE_CLASSES.values() for key in fields(table)}
    defaults["gallery"] = [
        name for name, _ in load_fitting_builtins(DEFAULT_GALLERY, Bounds(8, 8, wrap=True))
    ]
    defaults["parts"] = {}
    # Compare the literals: 0 == False in Python, but validation must see the 0 and reject it.
    return {
        name: setting.value
        for name, setting in _parse_settings(_read_config_text()).items()
        if _format_literal(setting.value) != _format_literal(defaults[name])
    }


def get_edited_tables() -> dict[str, dict[str, Any]]:
    """Return the edited values in config.py, grouped by board-file table."""
    tables: dict[str, dict[str, Any]] = {}
    for name, value in find_edited_values().items():
        if name == "parts":
            raise UserError(
                f"{get_config_path()}: A part needs its kind as well as its pin, so name it in a "
                "board file, as in [parts] step = { button = 10 }, and pass that file to --board."
            )
        tables.setdefault(TABLE_BY_KEY[name], {})[name] = value
    return tables


def list_config_override_warnings(board: Board) -> list[str]:
    """Return one warning that lists the edits of config.py that `board` overrides, or []."""
    if board.path == get_config_path():
        return []
    board_values = board.get_config_values()
    overridden = [
        f"{name} = {quote_value(value)}"
        for name, value in find_edited_values().items()
        if value != board_values[name]
    ]
    if not overridden:
        return []
    return [f"The board {board.name} overrides config.py's {', '.join(overridden)}."]


def render_config(values: dict[str, Any]) -> bytes:
    """Return config.py with `values` substituted and every other byte unchanged."""
    text = _read_config_text()
    settings, lines = _parse_settings(text), text.encode().split(b"\n")
    # Iterate in reverse, because replacing a multi-line value shifts the lines after it.
    for name, (value, node) in reversed(settings.items()):
        if value != values[name]:
            assert node.end_lineno
            prefix = lines[node.lineno - 1][: node.col_offset]
            suffix = lines[node.end_lineno - 1][node.end_col_offset :]
            literal = _format_literal(values[name])
            lines[node.lineno - 1 : node.end_lineno] = [prefix + literal + suffix]
    for name in values:
        if name not in settings:  # the user deleted its line
            lines += [name.encode() + b" = " + _format_literal(values[name]), b""]
    return b"\n".join(lines)


def _format_literal(value: object) -> bytes:
    """Return `value` as a Python literal. Strings, such as part names, are quoted and escaped."""
    if isinstance(value, str | list | dict):
        return json.dumps(value, indent=4, ensure_ascii=False, skipkeys=True, default=repr).encode()
    return repr(value).encode()


def _read_config_text() -> str:
    return files.decode_text(files.read_bytes(get_config_path()))


def _parse_settings(text: str) -> dict[str, _Setting]:
    try:
        module = ast.parse(text)
    except SyntaxError as error:
        raise UserError(
            f"{get_config_path()}, line {error.lineno}, has a syntax error: {error.msg}."
        ) from None
    settings: dict[str, _Setting] = {}
    for statement in module.body[1:] if ast.get_docstring(module) else module.body:
        with prefix_errors(f"{get_config_path()}, line {statement.lineno}:"):
            name, setting = _parse_assignment(statement)
            if name in settings:
                raise UserError(f"{name} is given twice. Keep one.")
        if setting:
            settings[name] = setting
    return settings


def _parse_assignment(statement: ast.stmt) -> tuple[str, _Setting | None]:
    """Return the name that `statement` assigns, and its value unless it is a user's constant."""
    match statement:
        case ast.Assign([ast.Name(name)], node) | ast.AnnAssign(ast.Name(name), _, node):
            if name not in (setting_names := [*TABLE_BY_KEY, "parts"]):
                hint = format_suggestion(name.lower(), setting_names, _MIN_MISSPELLING_SIMILARITY)
                if not hint:
                    return name, None
                raise UserError(f"There is no setting {quote_value(name)}.{hint}")
        case _:
            node = None
    if node is None:
        raise UserError("A setting is written as name = value. No other statement is allowed.")
    try:
        return name, _Setting(ast.literal_eval(node), node)
    except ValueError, TypeError:
        raise UserError(
            f"{name} must be a literal: a number, a quoted string, True or False."
        ) from None
