"""Errors and warnings about files in a program's directory that are excluded from the payload."""

import json
import os
import re
from itertools import islice
from pathlib import Path

from host_sim.common.errors import UserError
from host_sim.payload.program_files import ProgramFiles
from host_sim.payload.source_directory import normalise_path

_MAX_LISTED_NAMES = 10  # the program may be in a large directory such as Downloads
_GENERIC_HINT = "Add a list called FILES with the names of the files that it reads, or FILES = []."


def reject_ambiguous_files(program: ProgramFiles) -> None:
    """Raise UserError if only a FILES list could determine which files `program` needs."""
    has_files_list = any(each.files_entries is not None for each in program.dependencies.values())
    if program.is_whole_directory or has_files_list:
        return
    if ambiguous_paths := program.find_ambiguous_files():
        raise UserError(
            f"{program.sources['main.py'].name} both reads and writes files through "
            f"open(variable), so it is unclear whether to send {', '.join(ambiguous_paths)}.\n"
            f"{_GENERIC_HINT}"
        )
    for path, dependencies in program.dependencies.items():
        if dependencies.dynamic_name_lines and (excluded_names := _format_excluded_names(program)):
            name, line_number = program.sources[path].name, min(dependencies.dynamic_name_lines)
            cause = f"{name}, line {line_number}, computes a file name at run time."
            if path.endswith(".mpy"):
                cause = f"{name} is compiled, so the names in it cannot be read."
            raise UserError(f"{cause} Not sent: {excluded_names}.\n{_suggest_files_list(program)}")


def list_warnings(program: ProgramFiles) -> list[str]:
    """Return a warning for each excluded file that `program` opens or imports."""
    warnings: set[str | None] = set()
    for dependencies in program.dependencies.values():
        warnings.update(explain_excluded_file(program, name) for name in dependencies.read_names)
        warnings.update(
            explain_excluded_module(program, each.module) for each in dependencies.imports
        )
    return sorted(filter(None, warnings))


def _format_excluded_names(program: ProgramFiles) -> str:
    """Join the first names in the directory of `program` that are wholly or partly excluded."""
    included_paths = {*program.files.keys() - {"main.py"}, program.sources["main.py"].name}
    excluded_names = (
        name
        for name in sorted(program.directory.list_names(""))
        if not included_paths.issuperset(program.directory.walk_files(name))
    )
    listing = ", ".join(islice(excluded_names, _MAX_LISTED_NAMES))
    return f"{listing} and more" if next(excluded_names, None) else listing


def _suggest_files_list(program: ProgramFiles) -> str:
    """Return a hint with entries from the open() calls of `program`, not from its directory."""
    globs = {
        re.sub(r"\*+", "*", normalise_path(glob))
        for dependencies in program.dependencies.values()
        for glob in dependencies.read_globs
    }
    entries = [
        glob for glob in sorted(globs) if glob.strip("*/.") and program.directory.expand_glob(glob)
    ]
    if not entries:
        return _GENERIC_HINT
    literal = json.dumps(entries, ensure_ascii=False)
    return f"List the files that it reads, as in FILES = {literal}, or write FILES = []."


def explain_excluded_file(program: ProgramFiles, name: str) -> str | None:
    """Return why the file `name` is excluded, or None if it is included or does not exist."""
    path = normalise_path(name)
    actual_path = _find_file_ignoring_case(program.directory.root, path)
    if path in program.files or not actual_path:
        return None
    if actual_path != path:
        return (
            f"The program asks for {path}, but the file is called {actual_path}. File names on a "
            "Pico are case-sensitive, so make the two the same."
        )
    if program.directory.root / path == program.sources["main.py"]:
        return f"{path} is the program itself, which is called main.py on the Pico."
    if not program.directory.find_path(path):
        return (
            f"{path} was not sent. Hidden files, backups, .uf2 files, virtual environments and "
            "output directories of `led-life build` are always excluded. Rename or move it."
        )
    return (
        f"{path} is in the program's directory, but was not sent. "
        f'List it, as in FILES = ["{path}"].'
    )


def explain_excluded_module(program: ProgramFiles, module: str) -> str | None:
    """Return why `module`, such as parts/count, is excluded, or None if included or absent."""
    candidate_paths = program.list_candidate_paths(module)
    if any(path in program.files for path in candidate_paths):
        return None
    if _find_file_ignoring_case(program.directory.root, module) == module:
        return f"{module} has no .py suffix, so it cannot be imported. Rename it {module}.py."
    main_name = program.sources["main.py"].name.lower()  # Random.py may import the built-in random
    reasons = (
        explain_excluded_file(program, path)
        for path in candidate_paths
        if path.lower() != main_name
    )
    return next(filter(None, reasons), None)


def _find_file_ignoring_case(root: Path, path: str) -> str | None:
    """Return `path`, relative to `root`, in its case on disk, or None if no file matches."""
    actual_parts: list[str] = []
    for part in path.split("/"):
        try:
            names = os.listdir(root.joinpath(*actual_parts))
        except OSError:
            return None
        matches = sorted(name for name in names if name.lower() == part.lower())
        if not matches:
            return None
        actual_parts.append(part if part in matches else matches[0])
    return "/".join(actual_parts) if os.path.isfile(root.joinpath(*actual_parts)) else None
