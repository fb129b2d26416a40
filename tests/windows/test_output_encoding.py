"""Tests of redirected output, which Windows encodes as cp1252. That lacks Ł and 日."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from host_sim.cli import main
from support.fake_boot_rom import IMAGE_PARAMETERS, create_fake_image
from support.picos import PROGRAM_PREAMBLE

UNICODE_NAME, ESCAPED_NAME = "Zoë Łuk 日", "Zoë \\u0141uk \\u65e5"
LED_LIFE_COMMAND = [sys.executable, "-m", "host_sim"]


def run_with_cp1252(*args):
    result = CliRunner(charset="cp1252").invoke(main, args, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.fixture(autouse=True)
def write_input_files(cli):
    Path(f"{UNICODE_NAME}.rle").write_text(
        f"#N {UNICODE_NAME}\nx = 3, y = 1\n3o!", encoding="utf-8"
    )
    Path("mine.py").write_text(PROGRAM_PREAMBLE + f"open('{UNICODE_NAME}.rle')", encoding="utf-8")


@pytest.mark.parametrize(
    "args",
    [
        ["identify", f"{UNICODE_NAME}.rle"],
        ["build", "mine.py", "--out", "out"],
        ["build", "mine.py", "--out", UNICODE_NAME],
    ],
)
def test_unencodable_character_is_escaped(args):
    assert ESCAPED_NAME in run_with_cp1252(*args)


def test_uf2_escapes_unencodable_file_name():
    pytest.importorskip("littlefs")
    Path("base.uf2").write_bytes(create_fake_image(*IMAGE_PARAMETERS["Pico"]))
    stdout = run_with_cp1252(
        "uf2", "mine.py", "--micropython", "base.uf2", "--out", f"{UNICODE_NAME}.uf2"
    )
    assert f"Wrote {ESCAPED_NAME}.uf2" in stdout
    assert Path(f"{UNICODE_NAME}.uf2").is_file()


@pytest.mark.parametrize("output_format", ["picture", "rle", "cells", "coords", "json"])
def test_run_output_is_independent_of_encoding(cli, output_format):
    args = ["run", f"{UNICODE_NAME}.rle", "--format", output_format]
    assert run_with_cp1252(*args) == cli(*args)


def test_identify_json_is_independent_of_encoding(cli):
    args = ["identify", f"{UNICODE_NAME}.rle", "--format", "json"]
    assert json.loads(run_with_cp1252(*args)) == json.loads(cli(*args))


@pytest.mark.slow
def test_identify_writes_to_cp1252_pipe():
    environment = os.environ if os.name == "nt" else os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = [*LED_LIFE_COMMAND, "identify", f"{UNICODE_NAME}.rle"]
    result = subprocess.run(command, env=environment, capture_output=True)
    assert result.returncode == 0
    assert result.stderr == b""
    assert b"uk " in result.stdout
    assert b"period 2" in result.stdout


@pytest.mark.slow
def test_closed_pipe_exits_silently_with_141():
    command = [*LED_LIFE_COMMAND, "run", "blinker", "--every", "-g", "1000000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"generation 0")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
