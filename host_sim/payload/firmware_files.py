"""Builds the game's file tree for a board configuration."""

import importlib.metadata
from functools import cache
from pathlib import Path

from host_sim.board import firmware_config
from host_sim.board.gallery import load_fitting_builtins
from host_sim.board.schema import Board
from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.formats.builtin_patterns import BUILTIN_PATTERNS
from host_sim.life.bit_planes import pack_field
from host_sim.life.pattern import Pattern
from host_sim.payload.manifest import (
    MANIFEST_PATH,
    PARTIAL_UPLOAD_PATH,
    add_manifest,
    is_directory_entry,
)
from host_sim.payload.source_directory import SourceDirectory
from host_sim.toolchain import syntax

READY_MESSAGE = "LED Life is ready."  # printed by the game after startup
_PACKAGE_PREFIX = "lib/ledlife/"
SETTINGS_PATH = _PACKAGE_PREFIX + "settings.json"
DRAWING_PATH = _PACKAGE_PREFIX + "drawing.json"
# This path cannot conflict with a user's max7219.py. main.py imports the driver from it.
DRIVER_PATH = _PACKAGE_PREFIX + "driver/max7219.py"


def build_firmware_files(board: Board) -> files.FileTree:
    """Return the content of each of the game's files for `board`, by Pico path."""
    tree = {}
    for path, source in get_source_paths().items():
        if path in (PARTIAL_UPLOAD_PATH, SETTINGS_PATH, DRAWING_PATH):
            raise UserError(f"{source} has a name that LED Life needs on the Pico. Rename it.")
        tree[path] = syntax.read_upload_file(source)
        if path.endswith(".py"):
            syntax.validate_python_syntax(tree[path], source)
    config, custom_patterns = render_config_and_patterns(board)
    tree[_PACKAGE_PREFIX + "config.py"] = config
    tree[_PACKAGE_PREFIX + "patterns.py"] += custom_patterns
    return add_manifest(tree)


def get_source_paths() -> dict[str, Path]:
    """Return the host path of each of the game's files, by Pico path."""
    package = SourceDirectory(files.find_firmware_directory())
    source_paths = {DRIVER_PATH: find_driver_source()}
    for name in package.walk_files():
        # The manifest in the checkout is only for an install with mpremote.
        if _PACKAGE_PREFIX + name != MANIFEST_PATH and not is_directory_entry(name):
            source_paths[_PACKAGE_PREFIX + name] = package.root / name
    return source_paths | {"main.py": files.BUNDLED_DIRECTORY / "firmware" / "main.py"}


@cache
def find_driver_source() -> Path:
    distribution = importlib.metadata.distribution("micropython-max7219")
    return Path(str(distribution.locate_file("max7219/__init__.py")))


def render_config_and_patterns(board: Board) -> tuple[bytes, bytes]:
    """Return config.py, and the lines to append to patterns.py for custom patterns of `board`."""
    patterns_by_name = dict(load_fitting_builtins(BUILTIN_PATTERNS, board.bounds))
    values = board.get_config_values() | {
        "rule": str(board.rule),
        "pattern": _register_pattern(board.pattern, patterns_by_name) if board.pattern else None,
        "gallery": [_register_pattern(pattern, patterns_by_name) for _, pattern in board.gallery],
    }
    pattern_lines = "".join(
        f'\nPATTERNS["{name}"] = {encode_pattern(pattern, board)}\n'
        for name, pattern in patterns_by_name.items()
        if name not in BUILTIN_PATTERNS
    )
    return firmware_config.render_config(values), pattern_lines.encode()


def encode_pattern(pattern: Pattern, board: Board) -> str:
    """Return `pattern` in the format of patterns.py: (top, left, width, bit planes).

    `top` and `left` are relative to the centre of the grid of `board`.
    """
    planes = pack_field(pattern.states, len(pattern.states), board.rule.plane_count)
    while not planes[-1]:
        planes.pop()
    top = pattern.top - board.bounds.height // 2
    left = pattern.left - board.bounds.width // 2
    return f"({top}, {left}, {pattern.width}, ({', '.join(map(hex, planes))},))"


def _register_pattern(pattern: Pattern, patterns_by_name: dict[str, Pattern]) -> str:
    """Return the name of `pattern` in `patterns_by_name`, adding it as own-N if it is absent."""
    for name, registered_pattern in patterns_by_name.items():
        if registered_pattern == pattern:
            return name
    custom_count = len(patterns_by_name.keys() - BUILTIN_PATTERNS.keys())
    name = f"own-{custom_count + 1}"
    patterns_by_name[name] = pattern
    return name
