"""The manifest lists the files installed on a Pico, so that an update preserves all others.

Each line is a file's SHA-256, a space, and its path.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from host_sim.common.files import FileTree

MANIFEST_PATH = "lib/ledlife/files.txt"
PARTIAL_UPLOAD_PATH = "lib/ledlife/upload.part"  # the temporary file of an upload in progress

_ENTRY_PATTERN = re.compile(r"([0-9a-f]{64}) (.+)")  # e3b0c442...b855 lib/ledlife/life.py


class ManifestEntry(NamedTuple):
    digest: str
    path: str


def is_directory_entry(path: str) -> bool:
    """Return whether `path`, a key of a file tree, is an empty directory such as "logs/"."""
    return path.endswith("/")


def compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def add_manifest(tree: FileTree) -> FileTree:
    """Return `tree` with its manifest.

    main.py follows the other program files, so that it never runs a partly copied program.
    """
    paths = [path for path in tree if path not in ("main.py", MANIFEST_PATH)] + ["main.py"]
    file_paths = [path for path in paths if not is_directory_entry(path)]
    manifest = encode_manifest(
        ManifestEntry(compute_digest(tree[path]), path) for path in file_paths
    )
    return {path: tree[path] for path in paths} | {MANIFEST_PATH: manifest}


def encode_manifest(entries: Iterable[ManifestEntry]) -> bytes:
    return "".join(f"{entry.digest} {entry.path}\n" for entry in entries).encode()


def decode_manifest(manifest: bytes) -> list[ManifestEntry]:
    """Return the entries of `manifest`, or an empty list if any line is invalid."""
    entries = []
    for line in manifest.splitlines():
        match = _ENTRY_PATTERN.fullmatch(line.decode(errors="replace"))
        if not match or not is_valid_manifest_path(match[2]):
            return []
        entries.append(ManifestEntry(match[1], match[2]))
    return entries


def is_valid_manifest_path(path: str) -> bool:
    """Return whether `path` fits on one line and stays inside the tree, on Windows too."""
    if any(character in path for character in "\0\r\n"):
        return False
    parts = path.split("/")
    if "" in parts or ":" in parts[0] or "\\" in parts[0]:  # /etc, C:a.py or \a.py
        return False
    # Windows treats a backslash as a slash, and ".. " as "..".
    return not any(part and not part.strip(". ") for part in re.split(r"[/\\]", path))
