"""The code in docs/changing.md, and the patches in examples/changes."""

import random
import re
import runpy
import shlex
import shutil
import subprocess

import pytest

import ledlife
from ledlife.grid import Grid
from support import ROOT, mark_slow_after_first
from support.firmware_patches import read_firmware_source
from support.picos import boot_virtual_pico, run_script

TUTORIAL = (ROOT / "docs/changing.md").read_text(encoding="utf-8")
PATCHES = [ROOT / path for path in re.findall(r"\(\.\./(.*\.patch)\)", TUTORIAL)]


@pytest.mark.parametrize("size", mark_slow_after_first(1, 2, 3, 8, 13))
def test_tutorial_nested_loop_matches_grid(size):
    source = re.search(r"```python\n(def compute_next_generation.*?)```", TUTORIAL, re.DOTALL)[1]
    exec(source, namespace := {})
    rng = random.Random(size)

    def unpack_rows(bits):
        return [[bits >> row * size + col & 1 for col in range(size)] for row in range(size)]

    for bits in (rng.getrandbits(size * size) for _ in range(20)):
        expected = unpack_rows(Grid(size, size).step((bits,))[0])
        assert namespace["compute_next_generation"](unpack_rows(bits)) == expected


def test_tutorial_blink_mode_blinks_and_returns_to_game():
    mode_source, hold_source = re.findall(r"(?s)```py\n(.*?)```", TUTORIAL)[:2]
    ambient_source = read_firmware_source("lib/ledlife/ambient.py") + hold_source
    files = {
        "lib/ledlife/blink.py": mode_source.encode(),
        "lib/ledlife/ambient.py": ambient_source.encode(),
    }
    pico = boot_virtual_pico(files=files, game={"pattern": "beehive"})
    game_frame = pico.picture
    run_script(pico, "hold start 2.1")
    for expected_population in (4, 3, 4):
        run_script(pico, "wait 1")
        assert "".join(pico.picture).count("#") == expected_population
    run_script(pico, "press start")
    assert pico.picture == game_frame


@pytest.fixture
def git_apply(find_tool, tmp_path, monkeypatch, skip_if_firmware_modified):
    """Provide `git apply` for a copy of the project, and make Picos load that copy's firmware."""
    for directory in ("firmware", "examples/changes", "tests/game"):
        shutil.copytree(
            ROOT / directory, tmp_path / directory, ignore=shutil.ignore_patterns("*.pyc")
        )
    monkeypatch.setattr(ledlife.__spec__, "origin", str(tmp_path / "firmware/ledlife/__init__.py"))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))

    def run_git_apply(*arguments):
        command = [find_tool("git"), "apply", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    try:
        for patch in PATCHES:
            run_git_apply("--check", patch)
    except subprocess.CalledProcessError:
        skip_if_firmware_modified(f"{patch.name} does not apply, since the code has been changed")
    return run_git_apply


def run_patch_test(patch, directory):
    """Run the one test that `patch` adds, from the project copy in `directory`."""
    test_path = re.search(r"null\n.* b/(tests/.*)", patch.read_text())[1]
    namespace = runpy.run_path(str(directory / test_path))
    (test,) = (function for name, function in namespace.items() if name.startswith("test_"))
    test()


@pytest.mark.slow
@pytest.mark.parametrize("patch", PATCHES, ids=lambda patch: patch.stem)
def test_example_patch_is_small_and_its_test_fails_without_it(patch, git_apply, tmp_path, cli):
    numstat = git_apply("--numstat", "--include=firmware/*", patch).split()
    assert sum(int(word) for word in numstat if word.isdigit()) <= 30

    git_apply("--include=tests/*", patch)
    with pytest.raises(AssertionError):
        run_patch_test(patch, tmp_path)
    git_apply("--include=firmware/*", patch)
    run_patch_test(patch, tmp_path)

    sim_command = re.search(r"^ +led-life (sim.*)", patch.read_text(), re.MULTILINE)[1]
    assert cli(*shlex.split(sim_command), "--script", "press start; wait 1").count("t=") >= 2


@pytest.mark.slow
def test_example_patches_applied_together_pass_their_tests(git_apply, tmp_path):
    assert len(PATCHES) == 5
    for patch in reversed(PATCHES):
        git_apply(patch)
    for patch in PATCHES:
        run_patch_test(patch, tmp_path)
