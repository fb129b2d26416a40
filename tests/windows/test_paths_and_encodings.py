"""Tests of Windows paths, file encodings, file locks and quoting. Most run on any system."""

import codecs
import os
import subprocess
import sys
from pathlib import Path

import pytest

from host_sim.board.loader import format_command
from host_sim.common.shell_quoting import quote_for_windows
from support.picos import PROGRAM_PREAMBLE

windows_only = pytest.mark.skipif(os.name != "nt", reason="needs Windows")
BAR_PROGRAM = PROGRAM_PREAMBLE + "import width\ndisplay.hline(0, 0, width.N, 1)\ndisplay.show()\n"


def write_with_bom_and_crlf(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())


def assert_commands_work_in_directory(directory, cli):
    write_with_bom_and_crlf(directory / "mój program.py", "# Żółw\n" + BAR_PROGRAM)
    write_with_bom_and_crlf(directory / "width.py", "N = 3\n")
    write_with_bom_and_crlf(directory / "wzory/żaba.rle", "x = 5, y = 1\n5o!\n")
    write_with_bom_and_crlf(
        directory / "płyta.toml", f"[game]\npattern = '{Path('wzory/żaba.rle')}'\n"
    )

    assert "###....." in cli("sim", directory / "mój program.py", "--script", "wait 0.1")
    assert "#####" in cli("sim", "--board", directory / "płyta.toml", "--script", "wait 0.1")
    cli("run", directory / "wzory/żaba.rle", "--gif", directory / "żaba.gif")
    assert (directory / "żaba.gif").read_bytes().startswith(b"GIF")
    cli("build", directory / "mój program.py", "--out", directory / "na Pico")
    assert (directory / "na Pico/width.py").read_bytes().strip() == b"N = 3"


@pytest.mark.slow
def test_commands_accept_notepad_files_in_non_ascii_directory(cli, tmp_path):
    assert_commands_work_in_directory(tmp_path / "Zoë Łuk (2)", cli)


@pytest.mark.slow
def test_commands_accept_files_on_other_drive(cli, other_drive):
    assert_commands_work_in_directory(other_drive, cli)


def test_import_with_different_case_fails_as_on_pico(cli):
    Path("mine.py").write_text(BAR_PROGRAM)
    Path("Width.py").write_text("N = 3")
    stderr = cli.invoke("sim", "mine.py", "--script", "wait 0.1").stderr
    assert "ImportError" in stderr
    assert "asks for width.py, but the file is called Width.py" in stderr


def test_missing_file_error_quotes_path_verbatim(cli):
    assert r"no pattern file 'wzory\nie ma.rle'" in cli.assert_fails("run", r"wzory\nie ma.rle")


@windows_only
def test_open_file_is_readable_but_not_replaceable(cli):
    Path("a.svg").write_text("3o!")
    with open("a.svg", "r+"):
        assert "population 3" in cli("run", "a.svg")
        assert "another program has it open" in cli.assert_fails("wiring", "--svg", "a.svg")
    assert Path("a.svg").read_text() == "3o!"
    assert os.listdir() == ["a.svg"]


@windows_only
def test_locked_file_error_names_cause(cli):
    import _winapi as windows

    Path("a.rle").write_text("3o!")
    exclusive_share_mode = 0
    handle = windows.CreateFile(
        "a.rle", windows.GENERIC_WRITE, exclusive_share_mode, 0, windows.OPEN_EXISTING, 0, 0
    )
    try:
        assert "another program has it open" in cli.assert_fails("run", "a.rle")
    finally:
        windows.CloseHandle(handle)


@windows_only
def test_output_differing_from_input_only_by_case_is_rejected(cli):
    Path("a.rle").write_text("3o!")
    assert "would overwrite" in cli.assert_fails("run", "a.rle", "--gif", "A.RLE")


@windows_only
@pytest.mark.parametrize("name", ["what?.gif", "a|b.gif", r"Q:\a.gif"])
def test_invalid_output_name_fails_without_writing(cli, name):
    assert f"Cannot write {name}" in cli.assert_fails(
        "run", "glider", "--html", "a.html", "--gif", name
    )
    assert os.listdir() == []


@windows_only
@pytest.mark.slow
@pytest.mark.parametrize("path_argument", ["a[1].rle", "%OS%.rle", r"~\home\b.rle"])
def test_path_argument_expands_only_home_directory(cli, tmp_path, path_argument):
    for name in "a[1].rle", "%OS%.rle", "home/b.rle":
        write_with_bom_and_crlf(Path(name), "3o!")
    Path("a1.rle").write_text("o!")
    command = [sys.executable, "-m", "host_sim", "run", path_argument]
    environment = os.environ | {"USERPROFILE": str(tmp_path)}
    assert b"population 3" in subprocess.check_output(command, env=environment)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (r"C:\boards\płyta-2.toml", r"C:\boards\płyta-2.toml"),
        ("my board.toml", '"my board.toml"'),
        ("Tom's,a&b(2).toml", '"Tom\'s,a&b(2).toml"'),
        ("$(exit)`\u201d.toml", '"`$(exit)```\u201d.toml"'),
    ],
)
def test_quote_for_windows_escapes_special_characters(name, expected):
    assert quote_for_windows(name) == expected


@pytest.mark.slow
def test_suggested_command_runs_in_shell(cli):
    board = Path("Zoë Łuk", "Tom's a&b (2).toml")
    write_with_bom_and_crlf(board, "[pins]\nstart_stop = 15\n")
    suggested_command = format_command("wiring", board).split("`")[1]
    command_line = suggested_command.replace("led-life", f'"{sys.executable}" -m host_sim', 1)
    assert b"GP15" in subprocess.check_output(command_line, shell=True)
