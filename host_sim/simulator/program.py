"""The program that a simulated Pico runs, and the host files from which it came."""

from enum import Enum, auto
from functools import cache
from pathlib import Path

from host_sim.payload import exclusion_warnings, firmware_files
from host_sim.payload.builder import Payload, PayloadRequest, list_input_paths


class ProgramKind(Enum):
    GAME = auto()
    USER_PROGRAM = auto()
    UF2 = auto()  # assumed to contain the game


class LoadedProgram:
    def __init__(
        self, kind: ProgramKind, request: PayloadRequest, payload: Payload, *, is_emulated: bool
    ) -> None:
        self.kind, self.request, self.payload = kind, request, payload
        self.name = request.program.resolve().name if request.program else ""
        self.is_emulated = is_emulated
        self.is_game = kind is not ProgramKind.USER_PROGRAM
        self.explain_exclusion = cache(self._explain_exclusion)  # the TUI calls it on every frame

    def list_input_paths(self) -> set[Path]:
        return list_input_paths(self.request, self.payload)

    def restore_file_name(self, text: str) -> str:
        """Replace main.py in the tracebacks of `text` with the name of its source on the host."""
        source = self.payload.sources.get("main.py")
        return text.replace('File "main.py"', f'File "{source.name}"') if source else text

    def find_user_file(self, pico_path: str) -> Path | None:
        """Return the source of `pico_path`, or None if it is generated or a supplied library."""
        source, program = self.payload.sources.get(pico_path), self.request.program
        if not program:
            return None if pico_path == firmware_files.DRIVER_PATH else source
        directory = program if program.is_dir() else program.parent
        return source if source in (program, directory / pico_path) else None

    def _explain_exclusion(self, name: str, *, is_module: bool = False) -> str | None:
        """Return why the file or module `name`, beside the program, is not on the Pico."""
        if not (program_files := self.payload.program_files):
            return None
        if is_module:
            return exclusion_warnings.explain_excluded_module(program_files, name.replace(".", "/"))
        return exclusion_warnings.explain_excluded_file(program_files, name)
