"""Tests of virtual environment setup and optional dependencies. No test downloads a package."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from support import ROOT

# As in CPython, `-m venv` keeps an existing environment's interpreter unless --clear is given.
FAKE_PYTHON = """#!/bin/sh
case "$*" in
*sys.base_prefix*) echo {version} ;;
*sys.version_info*) [ {version} != 3.13 ] ;;
"-m venv"*)
    [ "$3" != --clear ] || rm -r .venv
    mkdir -p .venv/bin && touch .venv/pyvenv.cfg
    [ -e .venv/bin/python ] || ln -s "$0" .venv/bin/python ;;
*littlefs*) exit 1 ;;
*--editable*)
    [ -z "$OFFLINE" ] || exit 1
    printf '#!/bin/sh\\necho playing on {version}' >.venv/bin/led-life
    chmod +x .venv/bin/led-life ;;
esac
"""


@pytest.fixture
def make_sim(tmp_path):
    """Return a function that runs `make sim` and returns its last line, or None on failure."""
    if os.name == "nt" or not shutil.which("make"):
        pytest.skip("needs make")
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy2(ROOT / name, tmp_path)
    for name, version in {"python3": "3.15", "old": "3.14", "too-old": "3.13"}.items():
        (tmp_path / name).write_text(FAKE_PYTHON.format(version=version))
        (tmp_path / name).chmod(0o755)

    def run_make(*args):
        environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        result = subprocess.run(
            ["make", "sim", *args], cwd=tmp_path, env=environment, capture_output=True
        )
        assert result.returncode or not result.stderr
        return None if result.returncode else result.stdout.decode().splitlines()[-1]

    return run_make


@pytest.mark.slow
def test_python_override_recreates_venv_and_persists(make_sim):
    assert make_sim() == "playing on 3.15"
    assert make_sim("PYTHON=old") == "playing on 3.14"
    assert make_sim("OFFLINE=1") == make_sim("OFFLINE=1", "PYTHON=old") == "playing on 3.14"


@pytest.mark.slow
def test_python_override_applies_on_first_run(make_sim):
    assert make_sim("PYTHON=old") == "playing on 3.14"


@pytest.mark.slow
@pytest.mark.parametrize("python", ["too-old", "absent"])
def test_unusable_python_leaves_venv_unchanged(make_sim, python):
    make_sim()
    assert make_sim(f"PYTHON={python}") is None
    assert make_sim("OFFLINE=1") == "playing on 3.15"


@pytest.mark.slow
def test_failed_install_recreates_venv(make_sim):
    assert make_sim("OFFLINE=1", "PYTHON=old") is None
    assert make_sim() == "playing on 3.15"


@pytest.mark.slow
def test_missing_interpreter_recreates_venv(make_sim, tmp_path):
    make_sim("PYTHON=old")
    (tmp_path / "old").unlink()
    assert make_sim() == "playing on 3.15"


@pytest.mark.slow
def test_manually_created_venv_is_kept(make_sim, tmp_path):
    subprocess.run([tmp_path / "old", "-m", "venv", ".venv"], cwd=tmp_path, check=True)
    assert make_sim() == "playing on 3.14"


@pytest.mark.parametrize(("python", "is_required"), [("3.14", 1), ("3.15", 0), ("3.16", 0)])
def test_littlefs_is_required_only_where_wheels_exist(python, is_required):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = sum(project["optional-dependencies"].values(), project["dependencies"])
    (littlefs,) = (Requirement(line) for line in requirements if line.startswith("littlefs"))
    assert littlefs.marker.evaluate({"python_version": python}) == is_required


@pytest.mark.parametrize(
    ("system", "machine", "version", "is_required"),
    [
        ("darwin", "x86_64", "Darwin Kernel Version 19.6.0: Tue Jun 21 2022", False),  # macOS 10.15
        ("darwin", "x86_64", "Darwin Kernel Version 20.6.0: Thu Jul  6 2023", True),
        ("darwin", "arm64", "Darwin Kernel Version 25.1.0: Mon Oct 20 2025", True),
        ("linux", "x86_64", "#1 SMP Debian 6.1.76-1", True),
        ("win32", "AMD64", "10.0.19045", True),
        ("win32", "ARM64", "10.0.22631", False),
    ],
)
def test_mpy_cross_is_required_only_where_wheels_exist(system, machine, version, is_required):
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (compiler,) = (Requirement(line) for line in requirements if line.startswith("mpy-cross"))
    marker_environment = {
        "sys_platform": system,
        "platform_machine": machine,
        "platform_version": version,
    }
    assert compiler.marker.evaluate(marker_environment) == is_required


@pytest.mark.parametrize("args", [["uf2"], ["sim", "--emulate"]])
def test_command_without_littlefs_suggests_install(cli, monkeypatch, args):
    monkeypatch.setitem(sys.modules, "littlefs", None)
    for name in ("toolchain.littlefs_image", "backends.emulated_pico"):
        monkeypatch.delitem(sys.modules, f"host_sim.{name}", raising=False)
    assert "-m pip install littlefs-python" in cli.assert_fails(*args)


@pytest.mark.slow
def test_sim_and_watch_import_without_littlefs(tmp_path):
    code = (
        "import sys; sys.modules['littlefs'] = sys.modules['rp2040py'] = None; "
        "import host_sim.deploy.watch_session; from host_sim.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "sim", "--script", "press start"]
    assert b"#" in subprocess.run(command, capture_output=True, check=True).stdout


@pytest.mark.slow
def test_test_suite_collects_without_littlefs():
    code = (
        "import sys, pytest; sys.modules['littlefs'] = sys.modules['rp2040py'] = None; "
        "sys.exit(pytest.main(['--collect-only', '-qq', '--assert=plain']))"
    )
    environment = os.environ | {"PYTEST_ADDOPTS": ""}
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True
    )
    assert result.returncode == 0, result.stdout.decode()


@pytest.fixture
def other_checkout(tmp_path):
    for name in ("firmware", "boards"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "host_sim").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    "path",
    [
        "firmware/ledlife/config.py",
        "firmware/ledlife/blink.py",
        "firmware/main.py",
        "boards/pico.toml",
    ],
)
def test_installed_copy_in_edited_checkout_fails(cli, other_checkout, monkeypatch, path):
    assert "GP5" in cli("wiring")
    with open(other_checkout / path, "a") as file:
        file.write("cs = 17\n")
    monkeypatch.chdir(other_checkout / "boards")
    message = cli.assert_fails("wiring")
    assert f"would ignore {path}" in message
    assert "uv run led-life" in message


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("flash --board s", ["square", "strip"]),
        ("run gl", ["glider", "glider.rle"]),
        ("sim --pattern pul", ["pulsar"]),
        ("identify glider --rule da", ["Day-and-Night"]),
    ],
)
def test_shell_completion_offers_builtin_names(cli, monkeypatch, tmp_path, command_line, expected):
    (tmp_path / "glider.rle").touch()
    monkeypatch.setenv("_LED_LIFE_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"led-life {command_line}")
    monkeypatch.setenv("COMP_CWORD", str(len(command_line.split())))
    assert cli().split() == [f"plain,{name}" for name in expected]
