"""Commands protect existing files, and handle unusual standard streams without a traceback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from host_sim.board.loader import load_board
from host_sim.cli import main
from host_sim.deploy import directory_target
from host_sim.payload.firmware_files import build_firmware_files
from support.fake_boot_rom import IMAGE_PARAMETERS, create_fake_image
from support.files import read_tree, write_files

posix_only = pytest.mark.skipif(os.name == "nt", reason="links, modes and a POSIX shell")
INPUT_FILES = {"a.rle": "3o!", "b.toml": '[game]\npattern = "a.rle"'}


def run_in_shell(command_line):
    command = ["sh", "-c", f'"$0" -m host_sim {command_line}', sys.executable]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.fixture
def input_files(cli):
    write_files(INPUT_FILES)


@posix_only
@pytest.mark.parametrize(
    "command_line",
    [
        "run a.rle --gif a.rle",
        "run a.rle --gif sub/../a.rle",
        "run a.rle --gif soft",
        "run a.rle --html a.rle",
        "report a.rle --html a.rle",
        "run soft --gif a.rle",
        "run a.rle --gif hard",
        "run glider --board b.toml --gif b.toml",
        "sim --pattern a.rle --gif a.rle",
        "wiring --board b.toml --svg b.toml",
        "wiring --board b.toml --svg a.rle",
    ],
)
def test_output_path_equal_to_input_is_rejected(cli, input_files, command_line):
    os.mkdir("sub")
    os.symlink("a.rle", "soft")
    os.link("a.rle", "hard")
    original_files = read_tree(".")
    assert "would overwrite this command's input" in cli.assert_fails(*command_line.split())
    assert read_tree(".") == original_files


@posix_only
@pytest.mark.slow
def test_output_path_equal_to_redirected_stdin_is_rejected(input_files):
    assert "would overwrite" in run_in_shell("run - --gif a.rle < a.rle").stderr
    assert Path("a.rle").read_text() == INPUT_FILES["a.rle"]


@pytest.mark.parametrize(
    "command_line",
    ["sim --gif", "run glider --gif", "run glider --html", "report glider --html", "wiring --svg"],
)
def test_output_over_other_file_type_is_rejected(cli, command_line):
    Path("dot.py").write_text("mine")
    assert "dot.py exists and is not a ." in cli.assert_fails(*command_line.split(), "dot.py")
    assert read_tree(".") == {"dot.py": b"mine"}


def test_uf2_output_over_other_file_type_is_rejected(cli):
    pytest.importorskip("littlefs")
    Path("dot.py").write_text("mine")
    Path("base.uf2").write_bytes(create_fake_image(*IMAGE_PARAMETERS["Pico"]))
    assert "is not a .uf2 file" in cli.assert_fails(
        "uf2", "--micropython", "base.uf2", "--out", "dot.py"
    )
    assert Path("dot.py").read_text() == "mine"


@posix_only
def test_output_symlink_to_other_file_type_is_rejected(cli, input_files):
    os.symlink("a.rle", "soft.gif")
    assert "is not a .gif file" in cli.assert_fails("run", "glider", "--gif", "soft.gif")


def test_output_to_new_path_or_same_file_type_is_written(cli):
    Path("A.GIF").write_text("3o!")
    cli("run", "A.GIF")  # one command's input may be the next one's output
    for name in "A.GIF", "picture":
        cli("run", "glider", "--gif", name)
        assert Path(name).read_bytes().startswith(b"GIF")


def test_output_over_read_only_file_is_rejected(cli):
    Path("a.svg").write_text("mine")
    Path("a.svg").chmod(0o444)
    assert "a.svg is write-protected" in cli.assert_fails("wiring", "--svg", "a.svg")
    assert Path("a.svg").read_text() == "mine"


@posix_only
def test_output_overwrite_preserves_mode_and_symlink(cli):
    Path("a.gif").touch()
    Path("a.gif").chmod(0o741)
    os.symlink("a.gif", "soft")
    cli("run", "glider", "--gif", "soft")
    assert Path("a.gif").read_bytes().startswith(b"GIF")
    assert Path("a.gif").stat().st_mode & 0o777 == 0o741


@posix_only
@pytest.mark.parametrize("gif_path", ["locked/a.gif", "dangling", "loop", "twin"])
def test_invalid_output_path_prevents_all_outputs(cli, gif_path):
    os.mkdir("locked", 0o555)
    if os.access("locked", os.W_OK):  # root ignores the mode, but cannot write to /proc
        os.rmdir("locked")
        os.symlink("/proc", "locked")
    for link, target in ("dangling", "no/such.gif"), ("loop", "loop"), ("twin", "ok.html"):
        os.symlink(target, link)
    cli.assert_fails("run", "glider", "--html", "ok.html", "--gif", gif_path)
    assert sorted(os.listdir()) == ["dangling", "locked", "loop", "twin"]


@posix_only
@pytest.mark.slow
def test_html_output_to_pipe_is_written():
    assert run_in_shell("run glider --html /dev/stdout").stdout.startswith("<!doctype")


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("command_line", "exit_code", "expected_error"),
    [
        ("run - <&-", 1, "Error: Standard input is closed"),
        ("run glider >&-", 1, "Error: Standard output is closed"),
        ("run glider <&- 2>&-", 0, ""),
        ("run glidr 2>&-", 1, ""),
    ],
)
def test_closed_standard_stream_exits_without_traceback(command_line, exit_code, expected_error):
    result = run_in_shell(command_line)
    assert result.returncode == exit_code
    assert result.stderr.partition(",")[0] == expected_error
    assert bool(result.stdout) == (exit_code == 0)


@posix_only
@pytest.mark.parametrize(
    "command_line", ["build --out", "run glider", "run glider --size", "run -", ""]
)
def test_escape_sequence_in_argument_is_escaped_in_output(cli, command_line):
    result = cli.invoke(*command_line.split(), "a\x1b]0;b\x07")
    assert "a\\x1b]0;b" in result.output
    assert "\x1b" not in result.output


def test_build_racing_with_another_build_writes_consistent_tree(cli, monkeypatch):
    create_sync_plan = directory_target.create_sync_plan

    def plan_after_other_build(*arguments):
        monkeypatch.setattr(directory_target, "create_sync_plan", create_sync_plan)
        directory_target.write_directory(build_firmware_files(load_board("wall")), Path("out"))
        return create_sync_plan(*arguments)

    monkeypatch.setattr(directory_target, "create_sync_plan", plan_after_other_build)
    cli("build", "--out", "out")
    assert os.listdir() == ["out"]
    assert read_tree("out") == build_firmware_files(load_board("pico"))


def test_flash_escapes_character_that_stdout_cannot_encode(cli, fake_host):
    Path("Łuk.py").write_text("import time\ntime.sleep(1)")
    fake_host.plug_in()
    result = CliRunner(charset="cp1252").invoke(main, ["flash", "Łuk.py"], catch_exceptions=False)
    assert result.exit_code == 0
    assert result.stderr == ""
    assert "Installed \\u0141uk.py" in result.stdout
