"""Applies a sync plan to a Pico or a directory, in an order that is safe to interrupt."""

from typing import Protocol

from host_sim.common.reporter import Reporter
from host_sim.payload.manifest import MANIFEST_PATH
from host_sim.payload.sync_plan import SyncPlan


class SyncTarget(Protocol):
    """A filesystem. Each path is relative to its root, and each write is atomic."""

    def rename(self, path: str, new_path: str) -> None: ...
    def create_directory(self, path: str) -> None: ...
    def write_file(self, path: str, data: bytes) -> None: ...
    def remove_file(self, path: str) -> None: ...
    def remove_directory(self, path: str) -> None: ...


def apply_plan(plan: SyncPlan, target: SyncTarget, reporter: Reporter) -> None:
    for path in plan.kept_paths:
        reporter.info(
            f"Keeping {path}, which has changed on the Pico. Delete it there to reset it."
        )
    apply_backups(plan.backups, target, reporter)
    for path in plan.new_directories:
        target.create_directory(path)
    for file_number, (path, data) in enumerate(plan.writes, 1):
        reporter.info(f"[{file_number}/{len(plan.writes)}] {path}")
        target.write_file(path, data)
    for path in plan.stale_files:
        reporter.info(f"Removing {path}, which is no longer needed.")
        target.remove_file(path)
    for path in plan.emptied_directories:
        target.remove_directory(path)
    if plan.final_manifest:
        target.write_file(MANIFEST_PATH, plan.final_manifest)


def apply_backups(backups: dict[str, str], target: SyncTarget, reporter: Reporter) -> None:
    """Rename each key of `backups` to its value."""
    for path, backup_path in backups.items():
        reporter.info(f"Keeping the board's own {path} as {backup_path}.")
        target.rename(path, backup_path)
