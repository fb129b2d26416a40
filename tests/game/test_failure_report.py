"""The report that a failed firmware test prints."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from failure_report import CORE_HINT, GAME_HINT, format_hint, format_picture_diff

from support import ROOT
from support.firmware_patches import patch_initial_mode
from support.picos import boot_virtual_pico, run_script


def test_picture_diff_marks_differing_rows():
    frames = [(0, ("#.", "..")), (5, ("#.", ".#"))]
    assert format_picture_diff(frames, [frames[0], (5, ("#.", "##"))]) == [
        "in item 1, in item 1, the pictures differ",
        "actual     expected",
        "#.         #.",
        ".#         ##   <",
    ]
    assert format_picture_diff(("stopped", 1), ("running", 1)) is None


def test_hint_for_repeated_firmware_exception_shows_one_traceback():
    pico = boot_virtual_pico(files=patch_initial_mode("Mode", "def poll(self): undefined_name"))
    run_script(pico, "wait 7")
    assert format_hint(Path("test_x.py"), [3, pico]).count("NameError") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("directory", "expected_hint"), [(".", GAME_HINT), ("core", CORE_HINT)], ids=["game", "core"]
)
def test_pytest_report_includes_picture_diff_and_hint(
    directory, expected_hint, tmp_path, monkeypatch
):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    for name in ("conftest.py", "failure_report.py"):
        shutil.copy(Path(__file__).with_name(name), tmp_path)
    (tmp_path / directory).mkdir(exist_ok=True)
    (tmp_path / directory / "test_example.py").write_text(
        "def test_example(): assert ('#.',) == ('.#',)"
    )
    shutil.copytree(ROOT / "tests/support", tmp_path / "support")
    result = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert "#.         .#   <" in result.stdout.decode()
    assert expected_hint in result.stdout.decode()
