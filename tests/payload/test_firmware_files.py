import importlib.util
import os
from pathlib import Path

import pytest

from support import ROOT
from support.files import read_tree


def test_build_default_board_writes_firmware_and_driver_unchanged(cli):
    cli("build", "--out", "out")
    built_files = read_tree()
    assert built_files.pop("main.py") == (ROOT / "firmware/main.py").read_bytes()
    assert (
        built_files.pop("lib/ledlife/driver/max7219.py")
        == Path(importlib.util.find_spec("max7219").origin).read_bytes()
    )
    for path in (ROOT / "firmware/ledlife").glob("*.py"):
        if path.name != "config.py":
            assert built_files.pop(f"lib/ledlife/{path.name}") == path.read_bytes()
    assert set(built_files) == {"lib/ledlife/config.py", "lib/ledlife/files.txt"}


@pytest.mark.slow
def test_rebuild_updates_managed_files_and_keeps_others(cli):
    cli("build", "--out", "out")
    Path("out/notes.txt").write_text("mine")
    cli("build", "--out", "out", "--board", "wall")
    cli("build", "--out", "fresh/deep", "--board", "wall")
    assert read_tree() == read_tree("fresh/deep") | {"notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["main.py", "lib"])
def test_build_with_conflicting_file_fails_without_overwriting(cli, name):
    os.mkdir("out")
    Path("out", name).write_text("mine")
    assert "is in the way" in cli.assert_fails("build", "--out", "out")
    assert read_tree() == {name: b"mine"}


def test_build_omits_pattern_file_name_from_generated_code(cli):
    Path("a'); evil #.rle").write_text("#N evil\no!")
    Path("evil.toml").write_text('[game]\npattern = "a\'); evil #.rle"')
    cli("build", "--out", "out", "--board", "evil.toml")
    assert b"evil" not in b"".join(read_tree().values())


@pytest.mark.parametrize("command", ["build --out out", "flash --port loop://", "uf2", "sim"])
def test_firmware_with_syntax_error_is_rejected(cli, firmware_copy, command):
    (firmware_copy / "extra.py").write_text("x = 1\nif x\n")
    assert "extra.py, line 2, has a syntax error" in cli.assert_fails(*command.split())
    assert not os.listdir()


def test_firmware_with_mpy_cross_error_is_rejected(cli, firmware_copy):
    pytest.importorskip("mpy_cross")
    (firmware_copy / "extra.py").write_text("n = 1\nN = const(n)")
    assert "extra.py, line 2, has a syntax error" in cli.assert_fails("build", "--out", "out")


def test_build_strips_byte_order_mark_from_firmware(cli, firmware_copy):
    (firmware_copy / "extra.py").write_bytes("x = 1\r\n".encode("utf-8-sig"))
    cli("build", "--out", "out")
    assert read_tree()["lib/ledlife/extra.py"] == b"x = 1\r\n"


def test_build_includes_firmware_subdirectories_and_data_files(cli, firmware_copy):
    (firmware_copy / "fonts/__pycache__").mkdir(parents=True)
    for name in ("big.py", "big.bin", "__pycache__/big.pyc", ".DS_Store"):
        (firmware_copy / "fonts" / name).write_text("x = 1")
    cli("build", "--out", "out")
    assert set(read_tree("out/lib/ledlife/fonts")) == {"big.py", "big.bin"}
