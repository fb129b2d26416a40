"""Builds the payload: the file tree for a Pico. Real and simulated Picos both get theirs here."""

import os
from pathlib import Path
from typing import NamedTuple

from host_sim.board import firmware_config
from host_sim.board.schema import Board
from host_sim.common.errors import UserError
from host_sim.common.files import FileTree
from host_sim.common.reporter import CollectingReporter
from host_sim.formats.precedence import Overrides
from host_sim.life.bounds import Boundary
from host_sim.payload import exclusion_warnings, firmware_files
from host_sim.payload.manifest import add_manifest
from host_sim.payload.program_files import ProgramFiles, has_module
from host_sim.scenario import load_game_board

PROGRAM_DRIVER_PATH = "lib/max7219.py"  # of the driver that is supplied to a user program
_OPTIONS_HINT = "A board goes after --board, and with `sim` a pattern goes after --pattern."
# The payload needs a lib directory, which MicroPython would import in preference to lib.py.
_LIB_PY_SHIM = b"""\
# Made by led-life. This directory would hide lib.py, so it runs that file.
exec(compile(open("/lib.py").read(), "lib.py", "exec"))
"""


class PayloadRequest(NamedTuple):
    """The options that select a payload: a user program, or the game if `program` is None."""

    board: str | None = None
    program: Path | None = None
    pattern: str | None = None
    rule: str | None = None
    edges: Boundary | None = None

    def list_game_options(self) -> list[str]:
        """Return the names of the game-only options that are set."""
        return [name for name in ("pattern", "rule", "edges") if getattr(self, name) is not None]


class Payload(NamedTuple):
    board: Board
    files: FileTree  # Pico path -> content
    sources: dict[str, Path]  # Pico path -> host path, for files that have a source
    warnings: list[str]
    program_files: ProgramFiles | None = None  # a user program's files, without supplied libraries


def build_payload(request: PayloadRequest) -> Payload:
    """Build the payload for `request`. Each call rereads its inputs, and starts no subprocess."""
    if request.program and (options := request.list_game_options()):
        raise UserError(f"--{options[0]} is for the game, not for a program of your own.")
    overrides, reporter = Overrides(request.rule, edges=request.edges), CollectingReporter()
    board = load_game_board(request.board, request.pattern, overrides, reporter)
    if request.program:
        payload = _build_program_payload(board, request.program)
    else:
        payload = _build_game_payload(board)
    return payload._replace(warnings=[*reporter.warnings, *board.warnings, *payload.warnings])


def list_input_paths(request: PayloadRequest, payload: Payload) -> set[Path]:
    """Return every host file from which `payload` was built for `request`."""
    pattern_paths = [Path(request.pattern)] if request.pattern else []
    return {*payload.board.input_paths, *payload.sources.values(), *pattern_paths}


def _build_game_payload(board: Board) -> Payload:
    return Payload(
        board,
        firmware_files.build_firmware_files(board),
        firmware_files.get_source_paths(),
        firmware_config.list_config_override_warnings(board),
    )


def _build_program_payload(board: Board, program_path: Path) -> Payload:
    if program_path.is_dir():
        # exists() would accept Main.py on Windows, but a Pico's filesystem is case-sensitive.
        if "main.py" not in os.listdir(program_path):
            raise UserError(f"The directory {program_path} has no main.py. Name the file to run.")
    elif not program_path.exists():
        raise UserError(f"There is no program {program_path}. {_OPTIONS_HINT}")
    elif program_path.suffix.lower() != ".py":
        raise UserError(f"{program_path} is not a .py file or a directory. {_OPTIONS_HINT}")
    program = ProgramFiles(program_path)
    exclusion_warnings.reject_ambiguous_files(program)

    files, sources, warnings = {}, {}, exclusion_warnings.list_warnings(program)
    has_game = has_module(program.list_candidate_paths("ledlife"), program.files)
    has_driver = has_module(program.list_candidate_paths("max7219"), program.files)
    needs_game = _may_import(program, "ledlife") and not has_game
    if needs_game:
        game = _build_game_payload(board)
        warnings += game.warnings
        for path in sorted(game.sources.keys() - {"main.py", firmware_files.DRIVER_PATH}):
            files[path], sources[path] = game.files[path], game.sources[path]
    if (needs_game or _may_import(program, "max7219")) and not has_driver:
        sources[PROGRAM_DRIVER_PATH] = firmware_files.find_driver_source()
        files[PROGRAM_DRIVER_PATH] = sources[PROGRAM_DRIVER_PATH].read_bytes()
    if "lib.py" in program.files:
        files["lib/__init__.py"] = _LIB_PY_SHIM
    elif "lib.mpy" in program.files:
        files["lib/__init__.mpy"] = program.files["lib.mpy"]
    return Payload(
        board, add_manifest(files | program.files), sources | program.sources, warnings, program
    )


def _may_import(program: ProgramFiles, module: str) -> bool:
    """Return whether `program` may import `module`.

    In a file that computes names at run time, any occurrence of the module's name counts.
    """
    for path, dependencies in program.dependencies.items():
        if dependencies.dynamic_name_lines and module.encode() in program.files[path]:
            return True
    return not program.list_imported_modules().isdisjoint([module, f"lib/{module}"])
