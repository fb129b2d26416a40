"""Plans an update of a Pico's filesystem that loses none of the user's files.

It is a three-way comparison of the target files, a snapshot of the filesystem, and the manifest of
the previous update. A file is managed only if that manifest lists its path with its current
SHA-256, so an installed file that the user has edited is unmanaged.

This module does no I/O. `flash` applies the plan to a Pico, and `build` to a directory.
"""

import itertools
import posixpath
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from host_sim.common.errors import UserError
from host_sim.common.files import FileTree
from host_sim.payload.manifest import (
    MANIFEST_PATH,
    ManifestEntry,
    compute_digest,
    decode_manifest,
    encode_manifest,
    is_directory_entry,
    is_valid_manifest_path,
)
from host_sim.payload.program_files import CODE_SUFFIXES

_GAME_PATH_PREFIXES = ("main.py", "lib/ledlife/")


@dataclass(frozen=True)
class FilesystemSnapshot:
    """The current state of the inspected paths. The root directory is "."."""

    files: dict[str, str]  # path -> SHA-256
    directories: dict[str, list[str]]  # path -> names of its entries

    def has_path(self, path: str) -> bool:
        return path in self.files or path in self.directories


@dataclass(frozen=True)
class SyncPlan:
    """The steps of an update, in the order in which they must be applied."""

    kept_paths: list[str]  # data files to keep, such as a high score written on the Pico
    backups: dict[str, str]  # conflicting file or directory -> its new path
    new_directories: list[str]
    writes: list[tuple[str, bytes]]  # (path, content)
    stale_files: list[str]  # managed files to delete, because the target no longer has them
    emptied_directories: list[str]  # to delete, since each would shadow a module of the same name
    final_manifest: bytes | None  # to write last; None if it is already up to date


def list_paths_to_inspect(target_files: FileTree, old_manifest: bytes) -> list[str]:
    """Return the files and directories that the snapshot for `create_sync_plan` must cover."""
    paths = list(target_files) + [entry.path for entry in decode_manifest(old_manifest)]
    return sorted(_add_ancestors(paths))


def create_sync_plan(
    target_files: FileTree, old_manifest: bytes, snapshot: FilesystemSnapshot
) -> SyncPlan:
    """Return the backups, writes and deletions that turn `snapshot` into `target_files`."""
    _validate_paths(target_files)
    old_entries = decode_manifest(old_manifest)
    managed_paths = {
        entry.path for entry in old_entries if snapshot.files.get(entry.path) == entry.digest
    }

    # 1. Find what is missing or out of date.
    kept_paths, write_paths = _partition_differing_paths(
        target_files, old_entries, managed_paths, snapshot
    )
    new_directories = [
        path for path in _list_ancestors(target_files) if path not in snapshot.directories
    ]

    # 2. Back up conflicting paths. Even a managed file conflicts with a new directory.
    claimed_paths = [path for path in write_paths if path not in managed_paths] + new_directories
    if not old_entries:
        claimed_paths.append(MANIFEST_PATH)  # any file at that path is not a valid manifest
    backups = {
        path: find_backup_name(path, snapshot, target_files)
        for path in claimed_paths
        if snapshot.has_path(path)
    }

    # 3. Delete what the previous update installed and the target does not have.
    stale_files = [
        path
        for path in sorted(managed_paths)
        if path not in target_files and not _is_backed_up(path, backups)
    ]
    stale_directories = _find_stale_directories(target_files, old_entries, backups)
    emptied_directories = _find_emptied_directories(stale_directories, stale_files, snapshot)

    # 4. Write a manifest before the files and after them, unless it would change nothing.
    # Modified data stays listed while another program runs, so that it is recognised later.
    unmanaged_paths = snapshot.files.keys() - managed_paths - target_files.keys()
    retained_entries = [
        entry
        for entry in old_entries
        if entry.path in unmanaged_paths
        and _is_program_data(entry.path)
        and not _is_backed_up(entry.path, backups)
    ]
    new_entries = _list_managed_entries(target_files, old_entries, write_paths) + retained_entries
    interim_manifest, final_manifest = _encode_manifests(old_entries, new_entries, snapshot)
    writes = [(path, target_files[path]) for path in write_paths]
    if interim_manifest != old_manifest:
        writes.insert(0, (MANIFEST_PATH, interim_manifest))

    return SyncPlan(
        kept_paths=kept_paths,
        backups=backups,
        new_directories=new_directories,
        writes=writes,
        stale_files=stale_files,
        emptied_directories=emptied_directories,
        final_manifest=final_manifest if final_manifest != interim_manifest else None,
    )


def find_backup_name(path: str, snapshot: FilesystemSnapshot, target_paths: Collection[str]) -> str:
    """Return the first backup path, such as main_backup1.py for main.py, that is unused.

    A path is used if it is in `snapshot`, or if `target_paths` will create it.
    """
    original = PurePosixPath(path)
    sibling_names = snapshot.directories.get(str(original.parent), [])
    reserved_paths = _add_ancestors(target_paths)
    backups = (
        original.with_stem(f"{original.stem}_backup{number}") for number in itertools.count(1)
    )
    return next(
        str(backup)
        for backup in backups
        if backup.name not in sibling_names and str(backup) not in reserved_paths
    )


def find_shadowing_paths(target_files: FileTree) -> list[str]:
    """Return the paths that, if present, would be imported instead of modules in `target_files`.

    For `import font` MicroPython tries font/, then font.py, then font.mpy, and then those in lib.
    So lib/font.py is shadowed by lib/font/, font/, font.py or font.mpy.
    """
    shadowing_paths = set()
    for path in target_files:
        if not path.endswith(CODE_SUFFIXES) or path in ("main.py", "boot.py"):
            continue
        stem = posixpath.splitext(path)[0]
        if not stem.endswith("__init__"):  # font/ and font.py shadow font.mpy in any directory
            shadowing_paths |= {stem, f"{stem}.py"}
        if stem.startswith("lib/") and stem != "lib/__init__":  # the root is searched before lib
            module = stem.split("/")[1]
            shadowing_paths |= {module, f"{module}.py", f"{module}.mpy"}
    return sorted(shadowing_paths - _add_ancestors(target_files))


def _validate_paths(target_files: FileTree) -> None:
    for path in target_files:
        if not is_valid_manifest_path(path.removesuffix("/")):
            raise UserError(f"{path!r} cannot be the name of a file on the Pico. Rename it.")


def _partition_differing_paths(
    target_files: FileTree,
    old_entries: list[ManifestEntry],
    managed_paths: set[str],
    snapshot: FilesystemSnapshot,
) -> tuple[list[str], list[str]]:
    """Split the `target_files` that differ from `snapshot` into (paths to keep, paths to write)."""
    kept_paths, write_paths = [], []
    for path, data in target_files.items():
        target_entry = ManifestEntry(compute_digest(data), path)
        if (
            is_directory_entry(path)
            or path == MANIFEST_PATH
            or snapshot.files.get(path) == target_entry.digest
        ):
            continue
        # If the previous update installed this same version, the file was modified on the Pico.
        is_modified_on_pico = (
            target_entry in old_entries and path in snapshot.files and path not in managed_paths
        )
        if is_modified_on_pico and _is_program_data(path):
            kept_paths.append(path)
        else:
            write_paths.append(path)
    return kept_paths, write_paths


def _encode_manifests(
    old_entries: list[ManifestEntry], new_entries: list[ManifestEntry], snapshot: FilesystemSnapshot
) -> tuple[bytes, bytes]:
    """Return the interim manifest, written before the files, and the final one, written after.

    An update can be interrupted at any step. The interim manifest lists both `old_entries` and
    `new_entries`, so that the next update treats either version of a file as managed.
    """
    added_entries = [entry for entry in new_entries if entry not in old_entries]
    present_entries = {ManifestEntry(digest, path) for path, digest in snapshot.files.items()}
    present_paths = {entry.path for entry in present_entries.intersection(old_entries)}
    # An old hash is dropped once its file has another listed one, or each save would add a line.
    current_entries = [
        entry
        for entry in old_entries
        if entry in present_entries or entry in new_entries or entry.path not in present_paths
    ]
    interim_entries = current_entries + added_entries if added_entries else old_entries
    return encode_manifest(interim_entries), encode_manifest(new_entries)


def _list_managed_entries(
    target_files: FileTree, old_entries: list[ManifestEntry], write_paths: list[str]
) -> list[ManifestEntry]:
    """Return the entries of the new manifest: all of `target_files`, with one exception.

    If the user put an identical copy of a program's file on the Pico, no update ever wrote it.
    That copy stays unmanaged, so no later update deletes it.
    """
    return [
        entry
        for entry in decode_manifest(target_files[MANIFEST_PATH])
        if entry.path in write_paths
        or entry in old_entries
        or entry.path.startswith(_GAME_PATH_PREFIXES)
    ]


def _find_stale_directories(
    target_files: FileTree, old_entries: list[ManifestEntry], backups: dict[str, str]
) -> set[str]:
    """Return the directories of `old_entries` that neither `target_files` nor `backups` has."""
    old_directories = _list_ancestors(entry.path for entry in old_entries)
    return set(old_directories) - set(_list_ancestors(target_files)) - set(backups)


def _find_emptied_directories(
    directories: set[str], stale_files: list[str], snapshot: FilesystemSnapshot
) -> list[str]:
    """Return the `directories` that are empty once `stale_files` are deleted, deepest first."""
    emptied_directories: list[str] = []
    for directory in sorted(directories & snapshot.directories.keys(), reverse=True):
        child_paths = {f"{directory}/{name}" for name in snapshot.directories[directory]}
        if child_paths.issubset(stale_files + emptied_directories):
            emptied_directories.append(directory)
    return emptied_directories


def _is_backed_up(path: str, backups: dict[str, str]) -> bool:
    """Return whether `backups` renames `path` or one of its ancestors."""
    return not _add_ancestors([path]).isdisjoint(backups)


def _is_program_data(path: str) -> bool:
    return not path.endswith(CODE_SUFFIXES) and not path.startswith(_GAME_PATH_PREFIXES)


def _list_ancestors(paths: Iterable[str]) -> list[str]:
    """Return the ancestors of `paths`, parents first: ".", "lib" and "lib/a" for lib/a/b.py."""
    parents = {PurePosixPath(posixpath.dirname(path)) for path in paths}
    return sorted({str(ancestor) for parent in parents for ancestor in (parent, *parent.parents)})


def _add_ancestors(paths: Collection[str]) -> set[str]:
    """Return `paths`, without trailing slashes, together with their ancestor directories."""
    return {path.removesuffix("/") for path in paths} | set(_list_ancestors(paths))
