"""Directory updates by `build`, and atomic file writes."""

import itertools
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from host_sim.common.errors import UserError
from host_sim.deploy.directory_target import write_directory
from support.fake_host import add_expected_manifest

NEW_TREE = add_expected_manifest({"main.py": b"new", "lib/ledlife/fonts.py": b"new"})
CONCURRENT_TREE = add_expected_manifest({"main.py": b"other", "lib/ledlife/fonts.py": b"new"})


def read_files(directory):
    paths = filter(Path.is_file, directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def test_build_removes_stale_files(cli):
    old_paths = ["main.py", "lib/ledlife/retired.py", "lib/ledlife/fonts/big/5x7 bold.bin"]
    write_directory(add_expected_manifest(dict.fromkeys(old_paths, b"old")), Path("out"))
    cli("build", "--out", "out")
    cli("build", "--out", "fresh")
    assert read_files(Path("out")) == read_files(Path("fresh"))
    assert not Path("out/lib/ledlife/fonts").exists()


def test_write_directory_rejects_name_with_newline(tmp_path):
    with pytest.raises(UserError, match="cannot be the name"):
        write_directory(add_expected_manifest({"lib/ledlife/two\nlines": b""}), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_write_directory_tolerates_concurrent_build_at_any_call(tmp_path, monkeypatch):
    def inject_concurrent_build(function):
        def wrapper(*arguments, **options):
            if next(call_counter) == trigger_index:
                write_directory(CONCURRENT_TREE, output_directory)
            return function(*arguments, **options)

        return wrapper

    trigger_index, call_counter = -1, itertools.count()
    for name in ("stat", "mkdir", "unlink", "rmdir", "listdir", "scandir"):
        monkeypatch.setattr(os, name, inject_concurrent_build(getattr(os, name)))
    monkeypatch.setattr(os, "getpid", itertools.count().__next__)  # simulate separate processes
    for call_index in itertools.count():
        output_directory = tmp_path / str(call_index) / "out"
        trigger_index, call_counter = call_index, itertools.count()
        with suppress(UserError):  # it can conflict with a file of the concurrent build
            write_directory(NEW_TREE, output_directory)
        trigger_index = -1
        call_count = next(call_counter)
        assert read_files(output_directory) in (NEW_TREE, CONCURRENT_TREE)
        if call_count <= call_index:
            break
    assert call_index > 10


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs RLIMIT_FSIZE")
def test_write_atomically_keeps_old_file_after_partial_write(tmp_path):
    code = """
import pathlib, resource
from host_sim.common.files import write_atomically
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
write_atomically(pathlib.Path("existing"), bytes(5000))
"""
    (tmp_path / "existing").write_bytes(b"old")
    result = subprocess.run([sys.executable, "-Bc", code], cwd=tmp_path, capture_output=True)
    assert b"Cannot write existing: File too large" in result.stderr
    assert read_files(tmp_path) == {"existing": b"old"}
