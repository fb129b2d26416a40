"""Finds and reads a board file, and validates the constraints between its settings."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any

from host_sim.board import firmware_config, toml_parser, validation
from host_sim.board.gallery import load_entry_file, load_gallery, place_entry
from host_sim.board.schema import PIN_KEYS, Board, DisplaySettings, GameSettings, Pins
from host_sim.common import files
from host_sim.common.errors import UserError, prefix_errors, quote_value
from host_sim.common.reporter import CollectingReporter
from host_sim.common.shell_quoting import quote_for_shell
from host_sim.formats.precedence import Overrides, resolve_bounds, resolve_rule
from host_sim.hardware.matrix_layout import MAX_MODULES
from host_sim.hardware.parts import Part
from host_sim.life.bounds import Boundary, Bounds
from host_sim.life.rules import parse_rule

BUILTIN_BOARDS_DIRECTORY = files.BUNDLED_DIRECTORY / "boards"


def is_builtin_board(path: Path) -> bool:
    """Return whether `path` is a bundled board file or the firmware's config.py."""
    return (
        path.resolve().parent == BUILTIN_BOARDS_DIRECTORY
        or path == firmware_config.get_config_path()
    )


def load_board(name: str | None) -> Board:
    """Load `name`, a board file's path or a built-in board. None selects config.py."""
    return place_patterns(read_board(name))


def parse_board(text: str, path: Path) -> Board:
    return place_patterns(_create_board(toml_parser.parse_tables(text, path), path))


def read_board(name: str | None) -> Board:
    """Return the board `name` without its pattern and gallery, which depend on the rule."""
    if name is None:
        return _create_board(firmware_config.get_edited_tables(), firmware_config.get_config_path())
    builtin_names = sorted(file.stem for file in BUILTIN_BOARDS_DIRECTORY.glob("*.toml"))
    builtin_name = files.resolve_builtin_name(name, name, "board", builtin_names)
    path = BUILTIN_BOARDS_DIRECTORY / f"{builtin_name}.toml" if builtin_name else Path(name)
    return _create_board(
        toml_parser.parse_tables(files.decode_text(files.read_bytes(path)), path), path
    )


def place_patterns(board: Board) -> Board:
    """Return `board` with its start pattern and gallery positioned for its rule and grid."""
    game, start_pattern, reporter = board.game, None, CollectingReporter()
    if game.pattern and board.pattern_file:
        with prefix_errors(f"{board.path}: [game] pattern:"):
            start_pattern = place_entry(
                game.pattern, board.pattern_file, board.rule, board.bounds, reporter
            ).pattern
    with prefix_errors(f"{board.path}: [game] gallery:"):
        gallery = load_gallery(game.gallery, board.path.parent, board.rule, board.bounds, reporter)
        if not gallery and game.ambient_plays != "random":
            raise UserError(f'It is empty, so ambient_plays cannot be "{game.ambient_plays}".')
    return replace(board, pattern=start_pattern, gallery=gallery, warnings=tuple(reporter.warnings))


def _create_board(tables: dict[str, Any], path: Path) -> Board:
    with prefix_errors(f"{path}:"):
        return _resolve_board(validation.validate_tables(tables), path)


def _validate_unique_pins(pins: Pins, parts: dict[str, Part]) -> None:
    assignments = [("[pins]", key, getattr(pins, key)) for key in PIN_KEYS]
    assignments += [("[parts]", quote_value(name), part.pin) for name, part in parts.items()]
    for first, second in itertools.combinations(assignments, 2):
        (table, key, pin), (other_table, other_key, other_pin) = first, second
        if pin == other_pin:
            other_label = other_key if table == other_table else f"{other_table} {other_key}"
            raise UserError(f"{table} {key} and {other_label} are both GP{pin}. Change one.")


def _resolve_board(tables: dict[str, dict[str, Any]], path: Path) -> Board:
    pins, display = Pins(**tables["pins"]), DisplaySettings(**tables["display"])
    game = GameSettings(**tables["game"])
    parts, i2c_addresses = validation.parse_parts(tables["parts"], pins.pressed)
    _validate_unique_pins(pins, parts)
    if display.module_count > MAX_MODULES:
        raise UserError(
            f"[display] across x down is {display.module_count} modules; "
            f"the maximum is {MAX_MODULES}."
        )

    with prefix_errors("[game] rule:"):
        rule = parse_rule(game.rule)
    bounds = Bounds(8 * display.across, 8 * display.down, game.edges == Boundary.WRAP)
    with prefix_errors("[game] pattern:"):
        pattern_file = load_entry_file(game.pattern, path.parent) if game.pattern else None
        # An explicit `rule` or `edges` key overrides the pattern file, as --rule and --edges do.
        overrides = Overrides(tables["game"].get("rule"), edges=tables["game"].get("edges"))
        rule = resolve_rule(overrides, pattern_file, rule)
        bounds = resolve_bounds(overrides, pattern_file, bounds) or bounds
    return Board(
        path, pins, display, game, parts, rule, bounds, None, [], i2c_addresses, pattern_file
    )


def format_command(command: str, board_path: Path) -> str:
    """Return the `led-life` and `make` command lines that run `command` on `board_path`."""
    if board_path == firmware_config.get_config_path():
        return f"`led-life {command}` (or `make {command}`)"
    argument = quote_for_shell(
        board_path.stem if is_builtin_board(board_path) else board_path.as_posix()
    )
    return f"`led-life {command} --board {argument}` (or `make {command} BOARD={argument}`)"
