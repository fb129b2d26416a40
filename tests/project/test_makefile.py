"""Tests of the Makefile, in an environment whose executables print their arguments as JSON."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make")

# -S skips every .pth file, as Python does in a directory that iCloud syncs.
FAKE_EXECUTABLE = """#!/bin/sh
exec "$TEST_PYTHON" -SPc 'import host_sim, ledlife, json, sys; print(json.dumps(sys.argv[1:]))' "$@"
"""


@pytest.fixture
def make(tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("led-life", "python", "ruff", "mypy", "tsc"):
        (tmp_path / "bin" / name).write_text(FAKE_EXECUTABLE)
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/.bin").symlink_to(tmp_path / "bin")
    for stamp_suffix in ("", "-test", "-dev", "-stubs", "-npm"):
        (tmp_path / f"installed{stamp_suffix}").touch()

    def run_make(*args, **variables):
        """Run make with `args` and the environment `variables`, and return its output lines."""
        environment = {"PATH": os.environ["PATH"], "TEST_PYTHON": sys.executable, **variables}
        command = ["make", "-s", f"VENV={tmp_path}", *args]
        result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
        assert result.returncode == 0
        assert result.stderr == ""
        return result.stdout.splitlines()

    return run_make


@pytest.mark.slow
def test_targets_run_without_pth_file(make):
    targets = [line.split()[1] for line in make("help")]
    assert {"sim", "flash", "test", "lint"} < set(targets)
    for target in set(targets) - {"help"}:
        assert json.loads(make(target)[-1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("PORT", port) for port in ("/dev/ttyACM0", "COM3", r"\\.\COM12", "id:e660", "auto")),
        *(("BOARD", board) for board in ("strip", "my board.toml", "README.md")),
        ("MODEL", "pico2-w"),
    ],
)
def test_valid_environment_variable_becomes_option(make, name, value):
    assert make("flash", **{name: value}) == [json.dumps(["flash", f"--{name.lower()}", value])]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "value"),
    [("PORT", "3000"), ("PORT", "localhost:8080"), ("BOARD", "nrf52840dk"), ("MODEL", "resnet")],
)
def test_make_unrelated_value_is_ignored_unless_on_command_line(make, name, value):
    warning, args = make("flash", **{name: value})
    assert warning.startswith(f"Ignoring {name} from the environment")
    assert json.loads(args) == ["flash"]
    assert json.loads(*make("flash", f"{name}={value}")) == ["flash", f"--{name.lower()}", value]


def test_target_receives_only_supported_options(make):
    assert json.loads(*make("uf2", "MODEL=pico2", PORT="3000")) == ["uf2", "--model", "pico2"]
    assert json.loads(*make("check", "PORT=COM3", "PROGRAM=a.py")) == ["check", "--port", "COM3"]


@pytest.mark.slow
@pytest.mark.parametrize("target", ["sim", "flash", "uf2"])
def test_program_is_never_parsed_as_option(make, target):
    args = json.loads(*make(target, "PROGRAM=--yes", "BOARD=strip"))
    assert args == [target, "--board", "strip", "--", "--yes"]
    for program in ("my ticker.py", "firmware"):
        assert json.loads(*make(target, PROGRAM=program)) == [target, "--", program]
    assert make(target, PROGRAM="docs")[0].startswith("Ignoring PROGRAM from the environment")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["BOARD", "MODEL", "PORT", "PROGRAM"])
def test_value_is_not_expanded_by_make_or_shell(make, name):
    value = "pico/$(error run) `exit 1` $(exit 1) \"; a,b) 'c' #.toml d.py"
    assert json.loads(*make("flash", f"{name}={value}"))[-1] == value
    assert json.loads(*make("flash", **{name: value}))[-1] == value
