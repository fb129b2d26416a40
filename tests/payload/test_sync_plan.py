"""The sync plan: an update can be interrupted anywhere, and loses no file."""

import itertools
from pathlib import PurePosixPath

import pytest

from host_sim.payload.manifest import MANIFEST_PATH, compute_digest
from host_sim.payload.sync_plan import FilesystemSnapshot, create_sync_plan, list_paths_to_inspect
from support.fake_host import add_expected_manifest


def create_release(**contents):
    target_files = {
        "main.py" if name == "main" else f"lib/ledlife/{name}.py": data
        for name, data in contents.items()
    }
    return add_expected_manifest(target_files)


OLD_RELEASE = create_release(a=b"a1", gone=b"g", edited=b"e", main=b"m1")
NEW_RELEASE = create_release(a=b"a2", b=b"b", main=b"m2")


def iterate_sync_steps(filesystem, target_files):
    """Sync the dict `filesystem` to `target_files`, yielding after each atomic step."""
    manifest, directories = filesystem.get(MANIFEST_PATH, b""), {".": []}
    for path in filesystem:
        for child in (PurePosixPath(path), *PurePosixPath(path).parents[:-1]):
            directories.setdefault(str(child.parent), []).append(child.name)
    digests = {
        path: compute_digest(filesystem[path])
        for path in list_paths_to_inspect(target_files, manifest)
        if path in filesystem
    }
    plan = create_sync_plan(target_files, manifest, FilesystemSnapshot(digests, directories))
    for path, backup in plan.backups.items():
        assert backup not in filesystem
        filesystem[backup] = filesystem.pop(path)
        yield
    for path, data in plan.writes:
        filesystem[path] = data
        yield
    for path in plan.stale_files:
        del filesystem[path]
        yield
    filesystem[MANIFEST_PATH] = plan.final_manifest or filesystem[MANIFEST_PATH]


@pytest.mark.parametrize(
    ("initial_files", "preserved_files"),
    [
        ({}, {}),
        (
            {"main.py": b"x", "main_backup1.py": b"y"},
            {"main_backup2.py": b"x", "main_backup1.py": b"y"},
        ),
        ({"lib": b"x"}, {"lib_backup1": b"x"}),
        ({MANIFEST_PATH: b"x"}, {"lib/ledlife/files_backup1.txt": b"x"}),
        (OLD_RELEASE | {"lib/ledlife/mine.py": b"x"}, {"lib/ledlife/mine.py": b"x"}),
        (OLD_RELEASE | {"main.py": b"x"}, {"main_backup1.py": b"x"}),
        (NEW_RELEASE | {"main.py": b"x"}, {"main_backup1.py": b"x"}),
        (OLD_RELEASE | {"lib/ledlife/edited.py": b"x"}, {"lib/ledlife/edited.py": b"x"}),
    ],
)
def test_sync_after_interruption_at_any_step_completes_without_loss(initial_files, preserved_files):
    for step_count, next_release in itertools.product(
        range(9), (NEW_RELEASE, create_release(c=b"c", main=b"m3"))
    ):
        filesystem = dict(initial_files)
        list(itertools.islice(iterate_sync_steps(filesystem, NEW_RELEASE), step_count))
        list(iterate_sync_steps(filesystem, next_release))
        assert filesystem == next_release | preserved_files
        assert list(iterate_sync_steps(filesystem, next_release)) == []


@pytest.mark.parametrize("conflicting_path", ["main_backup1.py", "main_backup1.py/notes.txt"])
def test_backup_name_avoids_target_paths(conflicting_path):
    target_files = add_expected_manifest({"main.py": b"new", conflicting_path: b"old"})
    filesystem = {"main.py": b"only on the Pico"}
    list(iterate_sync_steps(filesystem, target_files))
    assert filesystem == target_files | {"main_backup2.py": b"only on the Pico"}


@pytest.mark.parametrize(
    "path",
    [
        *("lib/../../secret.py", "lib/..", "lib/a/./b", "lib//etc/passwd", "lib/a\0"),
        *("/etc/passwd", "../main.py", "..", r"\a.py", "C:/lib/a.py", "C:a.py"),
        *(r"lib/..\..\secret.py", r"lib/a\..\..\..\secret.py", "lib/.. /.. /secret.py"),
    ],
)
def test_manifest_with_path_outside_tree_is_ignored(path):
    assert list_paths_to_inspect({}, f"{compute_digest(b'')} {path}\n".encode()) == []
