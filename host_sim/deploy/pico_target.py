"""Uploads a file tree to a Pico through the raw REPL, and verifies each file."""

import posixpath
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from host_sim.common.errors import UserError
from host_sim.common.files import FileTree
from host_sim.common.reporter import Reporter
from host_sim.deploy.sync import apply_backups, apply_plan
from host_sim.payload.builder import Payload
from host_sim.payload.manifest import MANIFEST_PATH, PARTIAL_UPLOAD_PATH, compute_digest
from host_sim.payload.sync_plan import (
    FilesystemSnapshot,
    SyncPlan,
    create_sync_plan,
    find_backup_name,
    find_shadowing_paths,
    list_paths_to_inspect,
)
from host_sim.transport.raw_repl import DISK_FULL_HINT, DeviceError, PicoConnection

_TEMPORARY_PATH = "/" + PARTIAL_UPLOAD_PATH
_CHUNK_BYTES = 4096
_MAX_MANIFEST_BYTES = 60_000  # enough for two programs of 256 files each

# Device code. The first two snippets assign their result to `result`.
_PREPARE_UPLOAD_CODE = f"""
try:
    os.remove({_TEMPORARY_PATH!r})
except OSError:
    pass
stats = os.statvfs("/")
result = stats[0], stats[3]  # block size, free block count
"""
_READ_FILE_CODE = """
try:
    with open(path, "rb") as file:
        result = file.read(max_bytes)
except OSError:
    result = b""
"""
_HASH_FILE_CODE = """
from hashlib import sha256
def hash_file(path):
    hasher = sha256()
    with open(path, "rb") as file:
        while chunk := file.read(1024):
            hasher.update(chunk)
    return hasher
"""
_INSPECT_PATHS_CODE = """
def inspect_paths(names):
    hashes, listings = {}, {}
    for name in names:
        path = "/" if name == "." else "/" + name
        try:
            is_directory = os.stat(path)[0] & 0x4000
        except OSError:
            continue
        if is_directory:
            listings[name] = os.listdir(path)
        else:
            hashes[name] = hash_file(path).digest().hex()
    return hashes, listings
"""
# A file is read back before it is renamed, so the write is verified and atomic.
_COMMIT_CODE = f"""
def commit(path, checksum):
    upload.close()
    hasher = hash_file({_TEMPORARY_PATH!r})
    hasher.update(path.encode())
    assert hasher.digest().hex() == checksum, "checksum"
    os.rename({_TEMPORARY_PATH!r}, path)
"""


def upload_payload(payload: Payload, pico: PicoConnection, reporter: Reporter) -> SyncPlan:
    """Synchronise the Pico's files with `payload`, and return the plan that was applied."""
    tree = payload.files
    block_size, free_blocks = pico.eval(_PREPARE_UPLOAD_CODE)
    manifest = read_file(pico, MANIFEST_PATH, _MAX_MANIFEST_BYTES)
    snapshot = _read_snapshot(pico, list_paths_to_inspect(tree, manifest))
    plan = create_sync_plan(tree, manifest, snapshot)
    missing_blocks = _count_required_blocks(plan, snapshot, block_size) - free_blocks
    if missing_blocks > 0:
        missing_kib = missing_blocks * block_size // 1024
        raise UserError(f"The Pico's disk is too full, by {missing_kib} KiB. {DISK_FULL_HINT}")
    apply_plan(plan, PicoTarget(pico), reporter)
    # A stale font.py would shadow lib/font.py. The game's main.py handles such files itself.
    if payload.program_files:
        back_up_files(find_shadowing_paths(tree), pico, reporter, tree)
    return plan


def upload_changes(
    payload: Payload, previous_tree: FileTree, pico: PicoConnection, reporter: Reporter
) -> SyncPlan:
    """Upload only the files of `payload` that differ from `previous_tree`, and return the plan.

    `previous_tree` is the last uploaded tree, with the manifest that the upload left. Fall back to
    upload_payload() if the paths differ, or if a file to replace was modified on the Pico. The
    replaced hashes stay in the manifest: they are harmless, and removing them costs another write.
    """
    tree = payload.files
    if tree.keys() != previous_tree.keys():
        return upload_payload(payload, pico, reporter)
    hashes = {path: compute_digest(data) for path, data in previous_tree.items()}
    assertions = "".join(
        f"assert hash_file({'/' + path!r}).digest().hex() == {hashes[path]!r}\n"
        for path in tree
        if tree[path] != previous_tree[path]
    )
    directories = list_paths_to_inspect(tree, b"") - hashes.keys()
    snapshot = FilesystemSnapshot(hashes, {directory: [] for directory in directories})
    plan = create_sync_plan(tree, previous_tree[MANIFEST_PATH], snapshot)
    try:
        pico.exec(pico.get_unsent_definitions(_HASH_FILE_CODE) + assertions)
    except DeviceError:  # a file was also modified on the Pico
        return upload_payload(payload, pico, reporter)
    plan = replace(plan, final_manifest=None)
    apply_plan(plan, PicoTarget(pico), reporter)
    return plan


class PicoTarget(NamedTuple):
    """A SyncTarget for a Pico's filesystem."""

    pico: PicoConnection

    def rename(self, path: str, new_path: str) -> None:
        self.pico.exec(f"os.rename({'/' + path!r}, {'/' + new_path!r})")

    def create_directory(self, path: str) -> None:
        self.pico.exec(f"os.mkdir({'/' + path!r})")

    def remove_file(self, path: str) -> None:
        self.pico.exec(f"os.remove({'/' + path!r})")

    def remove_directory(self, path: str) -> None:
        self.pico.exec(f"os.rmdir({'/' + path!r})")

    def write_file(self, path: str, data: bytes) -> None:
        """Write `data` to `path` atomically, and verify it. A small file takes one round trip."""
        offsets = range(0, len(data) or 1, _CHUNK_BYTES)
        commands = [f"upload.write({data[offset : offset + _CHUNK_BYTES]!r})" for offset in offsets]
        definitions = self.pico.get_unsent_definitions(_HASH_FILE_CODE, _COMMIT_CODE)
        commands[0] = f"{definitions}upload = open({_TEMPORARY_PATH!r}, 'wb')\n{commands[0]}"
        commands[-1] += f"\ncommit({'/' + path!r}, {compute_digest(data + f'/{path}'.encode())!r})"
        try:
            for command in commands:
                self.pico.exec(command)
        except DeviceError as error:
            if not str(error).endswith("checksum"):
                raise
            raise UserError(
                f"{path} failed its checksum after upload. Try another cable and flash again."
            ) from None


def back_up_files(
    paths: list[str], pico: PicoConnection, reporter: Reporter, reserved_paths: Collection[str] = ()
) -> None:
    """Rename each of `paths` that exists to a backup name that is not in `reserved_paths`."""
    if not paths:
        return
    # The listings of the parent directories show which backup names are unused.
    directories = {posixpath.dirname(path) or "." for path in paths}
    snapshot = _read_snapshot(pico, [*paths, *directories])
    backups = {
        path: find_backup_name(path, snapshot, reserved_paths)
        for path in paths
        if snapshot.has_path(path)
    }
    apply_backups(backups, PicoTarget(pico), reporter)


def read_file(pico: PicoConnection, path: str, max_bytes: int) -> bytes:
    """Return up to `max_bytes` of the Pico's file `path`, or b"" if it cannot be read."""
    data: bytes = pico.eval(f"path, max_bytes = {'/' + path!r}, {max_bytes}{_READ_FILE_CODE}")
    return data


def _read_snapshot(pico: PicoConnection, paths: list[str]) -> FilesystemSnapshot:
    definitions = pico.get_unsent_definitions(_HASH_FILE_CODE, _INSPECT_PATHS_CODE)
    return FilesystemSnapshot(*pico.eval(f"{definitions}result = inspect_paths({paths!r})"))


def _count_required_blocks(plan: SyncPlan, snapshot: FilesystemSnapshot, block_size: int) -> int:
    """Return the number of free blocks that `plan` requires.

    A directory takes two blocks. Replacing a managed file needs extra blocks only temporarily.
    """
    permanent_blocks = 2 * len(plan.new_directories)
    temporary_blocks = 0
    for path, data in plan.writes:
        block_count = len(data) // (block_size - 8) + 1  # littlefs keeps pointers in each block
        if snapshot.has_path(path) and path not in plan.backups:
            temporary_blocks = max(temporary_blocks, block_count)
        else:
            permanent_blocks += block_count
    return permanent_blocks + temporary_blocks
