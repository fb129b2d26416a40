"""Selects which files of a user program to upload.

A directory is included whole. A single file includes the modules that it imports, boot.py, each
file that it names in full and can read, and the matches of its list FILES = ["frame*.txt", "art"].
"""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from host_sim.common.errors import UserError, quote_value
from host_sim.common.files import FileTree
from host_sim.payload.dependency_scanner import SourceDependencies
from host_sim.payload.manifest import MANIFEST_PATH, PARTIAL_UPLOAD_PATH, is_directory_entry
from host_sim.payload.source_directory import SourceDirectory, normalise_path
from host_sim.toolchain.syntax import read_upload_file

CODE_SUFFIXES = (".py", ".mpy")
# A Pico's filesystem has 1,408 KiB, which must also hold directories and the supplied libraries.
_MAX_PROGRAM_BYTES = 2**20
_BLOCK_BYTES = 4096  # the filesystem's allocation unit
_RESERVED_PATHS = ("lib", MANIFEST_PATH, PARTIAL_UPLOAD_PATH)
_MODULE_SUFFIXES = (".py", ".mpy", "/__init__.py", "/__init__.mpy")
_MAX_LISTED_MATCHES = 10  # a FILES entry with more matches is shown as a count


class ProgramFiles:
    """The files of the program at `program_path`, by Pico path. Its entry point is main.py."""

    def __init__(self, program_path: Path) -> None:
        self.is_whole_directory = program_path.is_dir()
        main_source = program_path / "main.py" if self.is_whole_directory else program_path
        self.directory = SourceDirectory(main_source.parent)
        self.files: FileTree = {}
        self.sources: dict[str, Path] = {}
        self.dependencies: dict[str, SourceDependencies] = {}  # of each .py or .mpy file
        self.matches_by_entry: dict[str, list[str]] = {}  # entry of FILES -> matching paths
        self._import_directories = {"", "lib"}
        self._allocated_bytes = 0

        self._add_file("main.py", main_source)
        self._add_paths(self.directory.find_path("boot.py"))
        while self._add_paths(self._find_imported_files()):
            pass
        self.reachable_paths = list(self.dependencies)  # main.py, boot.py and all that they import
        if self.is_whole_directory:
            self._add_paths(self.directory.walk_files())
        else:
            # Code first, since a later file's open() can change what happens to an indirect name.
            while self._add_paths([*self._find_named_files(), *self._find_imported_files()]) or (
                self._add_paths(self._find_indirect_files(is_written=False))
            ):
                pass

    def list_candidate_paths(self, module: str) -> list[str]:
        """Return each path at which an import may find `module`, such as parts/count."""
        return [
            normalise_path(f"{directory}/{module}{suffix}")
            for directory in sorted(self._import_directories)
            for suffix in _MODULE_SUFFIXES
        ]

    def list_imported_modules(self) -> set[str]:
        """Return every module that the code may import. `import a.b` runs both a and a/b."""
        modules: set[str] = set()
        for dependencies in self.dependencies.values():
            explicit_modules = {each.module for each in dependencies.imports}
            for module in explicit_modules | dependencies.possible_submodules:
                parts = module.split("/")
                modules.update("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        return modules

    def find_ambiguous_files(self) -> list[str]:
        """Return the excluded files that an open(variable) may read, and another may write."""
        return [
            path for path in self._find_indirect_files(is_written=True) if path not in self.files
        ]

    def _find_indirect_files(self, *, is_written: bool) -> list[str]:
        """Return the files that are named outside any open(), and that an open(variable) may read.

        `is_written` selects those that an open(variable) may also write, or else the others.
        """
        read_globs = {glob for each in self.dependencies.values() for glob in each.read_globs}
        write_globs = {glob for each in self.dependencies.values() for glob in each.write_globs}
        if not read_globs:
            return []
        paths = {
            path
            for dependencies in self.dependencies.values()
            for text in dependencies.other_strings
            for path in self.directory.find_path(text)
        }
        return [
            path
            for path in sorted(paths)
            if os.path.isfile(self.directory.root / path)
            and _matches_any(path, read_globs)
            and _matches_any(path, write_globs) == is_written
        ]

    def _find_imported_files(self) -> list[str]:
        return [
            path
            for module in sorted(self.list_imported_modules())
            for candidate_path in self.list_candidate_paths(module)
            for path in self.directory.find_path(candidate_path)
        ]

    def _find_named_files(self) -> Iterator[str]:
        """Yield the files that an open() reads by a literal name, and those that match FILES."""
        for path, dependencies in self.dependencies.items():
            for name in sorted(dependencies.read_names):
                yield from self.directory.find_path(name)
            for entry in dependencies.files_entries or []:
                self.matches_by_entry[entry] = self.directory.expand_glob(entry)
                if not self.matches_by_entry[entry]:
                    raise UserError(
                        f"{self.sources[path].name} has {quote_value(entry)} in FILES, but no file "
                        "in the program's directory matches it. Names are case-sensitive, as on a "
                        "Pico."
                    )
                yield from self.matches_by_entry[entry]

    def _add_paths(self, paths: Iterable[str]) -> bool:
        """Add the files and empty directories in `paths`, and return whether any was new."""
        previous_count = len(self.files)
        for path in paths:
            source = self.directory.root / path
            is_new = path not in self.files and source != self.sources["main.py"]
            if is_new and is_directory_entry(path):
                self.files[path] = b""
            elif is_new and path not in _RESERVED_PATHS and os.path.isfile(source):
                self._add_file(path, source)
        return len(self.files) > previous_count

    def _add_file(self, path: str, source: Path) -> None:
        self._allocated_bytes += (source.stat().st_size // _BLOCK_BYTES + 1) * _BLOCK_BYTES
        if self._allocated_bytes > _MAX_PROGRAM_BYTES:
            raise UserError(
                f"With {source}, the program's files exceed the limit of 1 MiB for a Pico, in "
                "which each file counts as at least 4 KiB. Move what it does not need to another "
                "directory, or make its files fewer or smaller."
            )
        self.files[path], self.sources[path] = read_upload_file(source), source
        if path.endswith(CODE_SUFFIXES):
            self.dependencies[path] = SourceDependencies(path, self.files[path])
            for name in self.dependencies[path].import_directories:
                self._import_directories.update(
                    filter(self.directory.list_names, self.directory.find_path(name))
                )


def _matches_any(path: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(path, normalise_path(glob).replace("[", "[[]")) for glob in globs)


def has_module(candidate_paths: list[str], paths: Iterable[str]) -> bool:
    """Return whether `paths` has a module at one of `candidate_paths`.

    A directory that contains code is a package, even without an __init__.py.
    """
    package_prefixes = tuple(
        path.removesuffix("__init__.py") for path in candidate_paths if "__init__.py" in path
    )
    code_paths = [path for path in paths if path.endswith(CODE_SUFFIXES)]
    return any(path in candidate_paths or path.startswith(package_prefixes) for path in code_paths)


def format_file_list(program: ProgramFiles) -> str:
    """Return a summary such as "Files: main.py, font.py, frame*.txt (100 files)."."""
    names = program.files.keys() - {"main.py"}
    entry_summaries = []
    for entry, paths in program.matches_by_entry.items():
        if len(paths) > _MAX_LISTED_MATCHES:  # files that do not match FILES are always named
            entry_summaries.append(f"{entry} ({len(paths)} files)")
            names -= set(paths)
    return f"Files: {', '.join(['main.py', *sorted([*names, *entry_summaries])])}."
