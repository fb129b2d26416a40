"""Code that is certain to fail on a Pico is detected on the host."""

from pathlib import Path

import pytest

from host_sim.toolchain import compiler
from support.fake_boot_rom import IMAGE_PARAMETERS, create_fake_image
from support.files import write_files

needs_mpy_cross = pytest.mark.skipif(not compiler.is_installed(), reason="needs mpy-cross")
LONG_VIPER_SOURCE = (
    "@micropython.viper\ndef f(p: ptr32, n: int):\n while n:\n" + "  p[n] += p[1] ^ n\n" * 70
)


@pytest.mark.parametrize(
    ("files", "expected_error"),
    [
        ({"mine.py": "\nimport ssd1306"}, "mine.py, line 2, imports ssd1306, which is neither"),
        ({"mine.py": "from a.b import c", "a/x.py": ""}, "Put a/b.py beside it."),
        ({"mine.py": "import a", "lib/a.py": "from typing import Any"}, "a.py, line 1, imports"),
        ({"mine.py": "", "boot.py": "import ugc"}, "boot.py, line 1, imports ugc"),
        ({"mine.py": "import ledlife.hints"}, "imports ledlife.hints"),
        ({"mine.py": "import ledlife.life, display"}, "imports display"),
        ({"mine.py": "FILES = ['b']\nimport a", "b/a.py": ""}, "imports a"),
        ({"mine.py": "if __name__ == '__main__':\n import a"}, "line 2, imports a"),
        ({"mine.py": "try:\n import a\nexcept (OSError, KeyboardInterrupt): pass"}, "imports a"),
        ({"mine.py": "import network"}, "has no radio. For one that has, give --model pico-w."),
        ({"mine.py": "import font", "Font.py": ""}, "the file is called Font.py"),
    ],
)
def test_uf2_with_missing_module_is_rejected(cli, files, expected_error):
    write_files(files)
    assert expected_error in cli.assert_fails("uf2", "mine.py")
    assert not Path("led-life.uf2").exists()


def test_build_and_flash_with_missing_module_only_warn(cli, fake_host):
    write_files({"mine.py": "import time\ntime.sleep(1)\nimport ssd1306, network"})
    fake_host.plug_in()
    for arguments in ["flash"], ["build", "--out", "out"]:
        result = cli.invoke(*arguments, "mine.py")
        assert result.exit_code == 0
        assert result.stderr.count("Note: mine.py, line 3, imports") == 1
    assert "imports network" in cli.invoke("flash", "mine.py", "--model", "pico2").stderr


def test_uf2_custom_image_with_missing_module_only_warns(cli):
    pytest.importorskip("littlefs")
    write_files(
        {
            "mine.py": "import picographics",
            "custom.uf2": create_fake_image(*IMAGE_PARAMETERS["Pico"]),
        }
    )
    result = cli.invoke("uf2", "mine.py", "--micropython", "custom.uf2")
    assert result.exit_code == 0
    assert "imports picographics" in result.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "import utime, uasyncio, asyncio.event, max7219\nfrom lib import max7219"},
        {"main.py": "try:\n import esp\nexcept ImportError:\n import pyb"},
        {"main.py": "try:\n import esp\nexcept: pass"},
        {"main.py": "try:\n import esp\nexcept (OSError, Exception): pass"},
        {"main.py": "import a", "a.py": "if __name__ == '__main__':\n import esp"},
        {"main.py": "import os\nos.chdir('src')\nimport a", "src/a.py": ""},
        {"main.py": "if False:\n import a", "a.py": "import esp"},
        {"main.py": "import a.b", "a/b.py": "from . import c\nfrom .c import d", "a/c.py": ""},
        {"main.py": "import sys\nsys.path += ['src']\nimport a", "src/a.py": ""},
        {"main.py": "def unused():\n import pyb"},
        {"main.py": "", "tool.py": "import numpy"},
    ],
)
def test_build_with_resolvable_or_guarded_import_does_not_warn(cli, files):
    write_files(files)
    result = cli.invoke("build", ".", "--out", "out", "--model", "pico")
    assert result.exit_code == 0
    assert "imports" not in result.stderr


@pytest.mark.parametrize("command", ["uf2", "build --out out", "flash --port loop://"])
def test_program_with_curly_quotes_is_rejected_with_line(cli, command):
    write_files({"mine.py": "# it\u2019s fine here\nprint(\u201cHello\u201d)"})
    stderr = cli.assert_fails(*command.split(), "mine.py")
    assert "mine.py, line 2, has a syntax error: invalid character" in stderr


@pytest.mark.parametrize(
    ("model", "version", "is_rejected"),
    [("Pico", b"v1.25.0", True), ("Pico", b"v1.26.0", False), ("Pico 2", b"v1.25.0", False)],
)
def test_uf2_long_viper_function_rejected_only_for_old_rp2040(cli, model, version, is_rejected):
    pytest.importorskip("littlefs")
    write_files(
        {
            "mine.py": LONG_VIPER_SOURCE,
            "old.uf2": create_fake_image(*IMAGE_PARAMETERS[model], version=version),
        }
    )
    result = cli.invoke("uf2", "mine.py", "--micropython", "old.uf2")
    assert ("MicroPython 1.25 may reject" in result.stderr) == is_rejected
    assert Path("led-life.uf2").exists() != is_rejected


def test_uf2_edited_firmware_viper_rejected_for_old_rp2040(cli, firmware_copy):
    pytest.importorskip("littlefs")
    write_files({"old.uf2": create_fake_image(*IMAGE_PARAMETERS["Pico"], version=b"v1.25.0")})
    (firmware_copy / "extra.py").write_text(LONG_VIPER_SOURCE)
    assert "extra.py has a viper" in cli.assert_fails("uf2", "--micropython", "old.uf2")


@needs_mpy_cross
def test_build_rp2350_assembler_needs_model(cli):
    write_files({"mine.py": "@micropython.asm_thumb\ndef f(r0, r1):\n udiv(r0, r0, r1)"})
    assert "an RP2040 cannot take" in cli.assert_fails("build", "mine.py", "--out", "out")
    assert "Wrote out" in cli("build", "mine.py", "--out", "out", "--model", "pico2")


@pytest.mark.parametrize("command", ["build --out out", "sim"])
def test_program_with_t_string_is_rejected_with_line(cli, command):
    write_files({"mine.py": "x = 1\nprint(t'{x}')"})
    result = cli.invoke(*command.split(), "mine.py")
    assert result.exit_code == 1
    assert "t-string" in result.stderr
    assert "line 2" in result.stderr


def test_flash_lists_files_before_upload(cli, fake_host):
    write_files({"mine.py": "open('n.txt')", "n.txt": ""})
    fake_host.plug_in()
    assert cli("flash", "mine.py").startswith("Files: main.py, n.txt.\nFound a Pico")
