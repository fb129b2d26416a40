"""Static checks for errors that are certain on a Pico: invalid syntax and missing modules."""

import re
from collections.abc import Collection, Iterator

from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.hardware.pico_models import PICO, PICO_W, Chip, PicoModel
from host_sim.payload import manifest
from host_sim.payload.builder import Payload
from host_sim.payload.program_files import ProgramFiles, has_module
from host_sim.toolchain import compiler, syntax

ALL_BUILTIN_MODULES = PICO_W.modules
_FIRST_VERSION_WITH_LONG_JUMPS = 1, 26
_NATIVE_DECORATOR = re.compile(rb"(?m)^\s*@\s*micropython\s*\.\s*(?:viper|native)\b")


def validate_for_model(payload: Payload, model: PicoModel | None, reporter: Reporter) -> None:
    """Validate `payload` for `model`, or for the stricter chip (RP2040) if `model` is None."""
    validate_payload(
        payload, (model or PICO).chip, model.modules if model else ALL_BUILTIN_MODULES, reporter
    )


def validate_payload(
    payload: Payload, chip: Chip, builtin_modules: Collection[str], reporter: Reporter
) -> None:
    """Raise UserError for a syntax error in `payload`, and send its warnings to `reporter`.

    A missing module is only a warning, because it may already be installed on the Pico.
    """
    _validate_syntax(payload, chip)
    reporter.warning(*payload.warnings)
    for _, message in _find_missing_modules(payload, builtin_modules):
        reporter.warning(f"{message} The program will stop there, unless the Pico has it already.")
    if not compiler.is_installed():
        reporter.warning(
            "mpy-cross is not installed, so the code was checked only as ordinary Python."
        )


def validate_for_uf2(payload: Payload, model: PicoModel, reporter: Reporter) -> None:
    """Validate `payload`, and reject a missing module, since a UF2 replaces the filesystem."""
    for module, message in _find_missing_modules(payload, model.modules):
        hint = f"Put {module}.py beside it."
        if module.split("/")[0] in ALL_BUILTIN_MODULES:
            hint = f"A {model.name} has no radio. For one that has, give --model {model.key}-w."
        raise UserError(
            "\n".join([f"{message} {hint}", *(f"Note: {warning}" for warning in payload.warnings)])
        )
    validate_for_model(payload, model, reporter)


def validate_native_code(payload: Payload, chip: Chip, version: tuple[int, int] | None) -> None:
    """Reject viper and native functions for an image that may be unable to compile them.

    Before 1.26, an RP2040 rejects a function that jumps over 2 KB. The current mpy-cross emits
    shorter code and cannot predict that. The game's own files are tested on 1.25, so they pass
    while they match files.txt.
    """
    if chip != Chip.RP2040 or not version or version >= _FIRST_VERSION_WITH_LONG_JUMPS:
        return
    tested_entries = manifest.decode_manifest(
        files.read_bytes(files.find_firmware_directory() / "files.txt")
    )
    for path, source in sorted(payload.sources.items()):
        data = payload.files[path]
        is_native = path.endswith(".py") and _NATIVE_DECORATOR.search(data)
        if is_native and (manifest.compute_digest(data), path) not in tested_entries:
            raise UserError(
                f"{source} has a viper or native function, which MicroPython "
                f"{version[0]}.{version[1]} may reject on an RP2040 as too big. Omit "
                "--micropython, or give it an image of 1.26 or later."
            )


def _validate_syntax(payload: Payload, chip: Chip) -> None:
    """Validate each .py file of `payload`, except one that is never imported, such as a tool."""
    program = payload.program_files
    unreachable_paths = program.files.keys() - program.reachable_paths if program else set()
    for path, source in sorted(payload.sources.items()):
        if path.endswith(".py") and path not in unreachable_paths:
            syntax.validate_source(syntax.read_upload_file(source), source, chip)


def _find_missing_modules(
    payload: Payload, builtin_modules: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yield (module, message) for each unguarded import not in `payload` or `builtin_modules`."""
    program = payload.program_files
    if not program:
        return
    for path in _list_always_executed_paths(program):
        for module, line_number, is_guarded in sorted(program.dependencies[path].imports):
            is_builtin = not module or module.split("/")[0] in builtin_modules
            if not (
                is_guarded
                or is_builtin
                or has_module(program.list_candidate_paths(module), payload.files)
            ):
                message = (
                    f"{program.sources[path].name}, line {line_number}, imports "
                    f"{module.replace('/', '.')}, which is neither beside the program nor in "
                    "MicroPython."
                )
                yield module, message


def _list_always_executed_paths(program: ProgramFiles) -> list[str]:
    """Return boot.py, main.py and the files that they reach through unguarded imports."""
    paths: list[str] = [path for path in ("boot.py", "main.py") if path in program.dependencies]
    for path in paths:  # breadth-first search: the loop appends to `paths`
        for module, _, is_guarded in program.dependencies[path].imports:
            candidates = [] if is_guarded else program.list_candidate_paths(module)
            paths += [
                each for each in candidates if each in program.dependencies and each not in paths
            ]
    return paths
