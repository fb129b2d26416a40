"""`led-life build`: writes the Pico's files to a directory on the host."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from host_sim.common.errors import UserError
from host_sim.common.files import FileTree, read_bytes, write_atomically
from host_sim.common.reporter import CollectingReporter
from host_sim.deploy.sync import apply_plan
from host_sim.payload.manifest import MANIFEST_PATH, compute_digest
from host_sim.payload.sync_plan import FilesystemSnapshot, create_sync_plan, list_paths_to_inspect


def write_directory(tree: FileTree, output_directory: Path) -> None:
    """Create or update `output_directory` so that it contains `tree`."""
    if output_directory.exists() and not output_directory.is_dir():
        raise UserError(f"{output_directory} is a file. Pass a directory to --out.")
    if not output_directory.exists():
        # Create the directory atomically, so that a concurrent build never sees it incomplete.
        parent = output_directory.parent
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".led-life-", dir=parent) as temporary_directory:
            staging_directory = Path(temporary_directory, "new")
            _sync_directory(tree, staging_directory)
            with suppress(OSError):  # a concurrent build created it first
                staging_directory.rename(output_directory)
    _sync_directory(tree, output_directory)


def _sync_directory(tree: FileTree, root: Path) -> None:
    manifest = read_bytes(root / MANIFEST_PATH) if (root / MANIFEST_PATH).is_file() else b""
    snapshot = FilesystemSnapshot(files={}, directories={})
    for path in list_paths_to_inspect(tree, manifest):
        if (root / path).is_dir():
            snapshot.directories[path] = [child.name for child in (root / path).iterdir()]
        elif (root / path).exists():
            snapshot.files[path] = compute_digest(read_bytes(root / path))

    plan = create_sync_plan(tree, manifest, snapshot)
    # On a Pico, these paths would be backed up or kept.
    conflicting_paths = [*plan.backups, *plan.kept_paths]
    if conflicting_paths:
        raise UserError(
            f"{root / min(conflicting_paths)} is in the way: led-life did not write it, or it has "
            "been modified since. Move it, or choose another --out."
        )
    apply_plan(plan, DirectoryTarget(root), CollectingReporter())


class DirectoryTarget(NamedTuple):
    """A SyncTarget for a directory on the host."""

    root: Path

    def rename(self, path: str, new_path: str) -> None:
        (self.root / path).rename(self.root / new_path)

    def create_directory(self, path: str) -> None:
        (self.root / path).mkdir(parents=True, exist_ok=True)

    def write_file(self, path: str, data: bytes) -> None:
        write_atomically(self.root / path, data)

    def remove_file(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)

    def remove_directory(self, path: str) -> None:
        (self.root / path).rmdir()
