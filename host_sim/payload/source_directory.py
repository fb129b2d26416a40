"""A view of a host directory that omits the files that are never uploaded to a Pico.

Names are looked up in directory listings, so they are case-sensitive on every host, as on a Pico.
"""

import os
import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from host_sim.payload.manifest import MANIFEST_PATH

_IGNORED_NAMES = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini", "site-packages")
_IGNORED_SUFFIXES = (".pyi", ".uf2", "~")
_VENV_NAMES = ("pyvenv.cfg", "bin", "Scripts", "include", "Include", "lib64", "share")
# These identify a virtual environment, a conda environment, and the output of `led-life build`.
_IGNORED_DIRECTORY_MARKERS = ("pyvenv.cfg", "conda-meta", MANIFEST_PATH)


def normalise_path(path: str) -> str:
    """Return `path` relative to the root, which it cannot escape: /art/../a.txt gives a.txt."""
    return posixpath.normpath(f"/{path}").lstrip("/")


class SourceDirectory:
    """The files under `root`, by Pico path, with "" for the root. Listings are lazy and cached."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.list_names = cache(self._read_listing)

    def find_path(self, name: str) -> list[str]:
        """Return a list of the one file or directory called exactly `name`, or an empty list."""
        path = ""
        for part in normalise_path(name).split("/"):
            if part not in self.list_names(path):
                return []
            path = posixpath.join(path, part)
        return [path]

    def expand_glob(self, glob: str) -> list[str]:
        """Return the files that match `glob`, or are in a directory that does.

        Only * and ? are wildcards, so fnmatch's [ is escaped.
        """
        paths = [""]
        for part in normalise_path(glob).replace("[", "[[]").split("/"):
            paths = [
                posixpath.join(directory, name)
                for directory in paths
                for name in sorted(self.list_names(directory))
                if fnmatchcase(name, part)
            ]
        return [file for path in paths for file in self.walk_files(path)]

    def walk_files(self, path: str = "") -> Iterator[str]:
        """Yield the files under the directory `path` recursively, or `path` if it is a file.

        An empty directory is yielded with a trailing slash.
        """
        if os.path.isfile(self.root / path):
            yield path
        elif path and not self.list_names(path) and _is_empty_directory(self.root / path):
            yield f"{path}/"
        for name in sorted(self.list_names(path)):
            yield from self.walk_files(posixpath.join(path, name))

    def _read_listing(self, directory: str) -> set[str]:
        path = self.root / directory
        if not os.path.isdir(path) or (directory and _is_ignored_directory(path)):
            return set()
        try:
            names = os.listdir(path)
        except PermissionError:  # another user's directory
            return set()
        ignored_names = _IGNORED_NAMES + _VENV_NAMES if "pyvenv.cfg" in names else _IGNORED_NAMES
        return {name for name in names if name not in ignored_names and not _is_hidden(name)}


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.endswith(_IGNORED_SUFFIXES) or not name.isprintable()


def _is_empty_directory(path: Path) -> bool:
    """Return whether `path` is a directory that contains only dotfiles, such as .gitkeep."""
    try:
        return all(name.startswith(".") for name in os.listdir(path))
    except OSError:
        return False


def _is_ignored_directory(path: Path) -> bool:
    is_symlink_cycle = path.parent.resolve().is_relative_to(path.resolve())
    return is_symlink_cycle or any(
        os.path.exists(path / marker) for marker in _IGNORED_DIRECTORY_MARKERS
    )
