"""The saved RLE file, and the command that flashes it to a Pico."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from host_sim.testing import Pico
from support import reference_life
from support.page_object import Screenshot

pytestmark = pytest.mark.slow


def run_and_get_cells(cli, *args):
    record = json.loads(cli("run", *args, "--format", "json"))
    return {(row, col): state for row, col, state in record["cells"]}


@pytest.mark.parametrize(
    "args",
    [
        "acorn --at -3,-9",
        "random --seed 1 --size 21x14 --edges dead --rule B2/S34H",
        "random --seed 2 --size 20x15 --rule B2/S345/C30",
    ],
)
def test_saved_file_in_golly_evolves_as_in_run_command(open_page, cli, find_tool, args):
    page = open_page("run", *args.split(), fragment="#generation=26")
    rle_path = page.save_pattern()
    assert max(map(len, rle_path.read_text().splitlines())) <= 70
    expected = run_and_get_cells(cli, *args.split(), "-g", 29)
    assert expected

    if size_match := re.search(r"(\d+)x(\d+)", args):
        width, height = map(int, size_match.groups())
        origin_row, origin_col = height // 2, width // 2
        cells = [(row, col) for row in range(height) for col in range(width)]
    else:
        origin_row, origin_col = 0, 0
        cells = [(row, col) for row in range(-25, 25) for col in range(-25, 25)]
    get_commands = "".join(f"get {col - origin_col} {row - origin_row}\n" for row, col in cells)
    Path("script").write_text("step 1\n" * 3 + get_commands + "quit\n")
    algorithm = "Generations" if "/C" in args else "QuickLife"
    command = [find_tool("bgolly"), "-a", algorithm, "--exec", "script", rle_path.name]
    stdout_text = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    states = map(int, re.findall(r"At -?\d+,-?\d+ -> (\d+)", stdout_text))
    assert {cell: state for cell, state in zip(cells, states, strict=True) if state} == expected


def test_saved_file_at_large_coordinates_keeps_exact_position(open_page, cli):
    args = "glider", "--at", f"{10**16 + 1},-5", "--one-based"
    rle_path = open_page("run", *args).save_pattern()
    assert run_and_get_cells(cli, rle_path, "-g", 0) == run_and_get_cells(cli, *args, "-g", 0)


def get_command_args(page):
    """Return the arguments of the command on `page`, which must be the same on each system."""
    posix, windows = page.evaluate_all(".command", "e.innerText")
    expected = posix.replace(".venv/bin/led-life ", ".venv\\Scripts\\led-life ")
    assert windows == expected.replace("'", '"')
    return shlex.split(posix)[1:]


@pytest.mark.parametrize(
    ("args", "board", "rule_parameters"),
    [
        ("--board pico", "pico", {}),
        ("--size 8x8 --edges dead --rule HighLife", "pico", {"wrap": False, "birth": (3, 6)}),
        ("--size 32x8 --rule B2/S23V", "strip", {"birth": (2,), "neighbours": "V"}),
        ("--board 'my own (1).toml'", "my own (1).toml", {"wrap": False}),
    ],
)
def test_flash_command_for_edited_pattern_reproduces_page_on_pico(
    open_page, cli, args, board, rule_parameters
):
    Path("my own (1).toml").write_text('[display]\nacross = 2\n[game]\nedges = "dead"')
    page = open_page("run", "r-pentomino", "--at", "0,0", *shlex.split(args))
    page.click_element("#toggle-draw")
    # This makes a row of three on the edge, which causes a birth across it if the grid wraps.
    page.press_mouse(Screenshot(page).get_window_point(0, 0))
    edited_field = Screenshot(page).find_cells()
    assert len(edited_field) == 6
    page.save_pattern()

    subcommand, *options = get_command_args(page)
    assert subcommand == "flash"
    result = cli.invoke("build", "--out", "out", *options)  # the files that flash would send
    assert result.exit_code == 0
    assert result.stderr == ""
    with Pico(board, program="out") as pico:
        pico.wait(0.2)
        first_frame = pico.picture
        assert reference_life.parse_field(first_frame) == edited_field
        pico.press("start")
        while pico.picture == first_frame:
            pico.wait(0.1)
        assert pico.picture == reference_life.step_picture(first_frame, **rule_parameters)


@pytest.mark.parametrize(
    ("pattern", "expected_message", "expected_options"),
    [
        ("glider", "3x3 cells. It fits the 8x8 display of the board pico.", []),
        ("pulsar", "13x13 cells. It fits the 16x16 display", ["--board", "square"]),
        ("queen-bee", "22x7 cells. It fits the 32x8 display", ["--board", "strip"]),
    ],
)
def test_save_dialog_offers_smallest_board_that_fits(
    open_page, cli, pattern, expected_message, expected_options
):
    page = open_page("run", pattern)
    rle_path = page.save_pattern()
    assert expected_message in page.get_text("#size-message")
    assert get_command_args(page) == ["flash", "--pattern", rle_path.name, *expected_options]
    cli("build", "--out", "out", *get_command_args(page)[1:])


@pytest.mark.parametrize(
    ("fragment", "expected_message"),
    [
        ("", "36x9 cells, which is too large for the built-in boards."),
        ("#on=0.5000_5000", "5001x5001 cells, which is more than led-life reads."),
    ],
)
def test_save_dialog_for_oversized_pattern_shows_no_command(open_page, fragment, expected_message):
    page = open_page("run", "gosper-gun", fragment=fragment)
    page.save_pattern()
    assert expected_message in page.get_text("#size-message")
    assert "make it 32x32 or smaller and save again" in page.get_text("#size-message")
    assert "flash" not in page.get_text("dialog")


def test_save_dialog_blocks_keys_and_names_each_pattern_differently(open_page):
    page = open_page("run", "glider")
    first_path = page.save_pattern()
    page.press_keys("Right")
    assert page.generation == 0
    page.click_element("#close-dialog")
    page.press_keys("Right")
    assert page.generation == 1
    assert page.save_pattern().name != first_path.name


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file names")
@pytest.mark.parametrize(
    ("name", "windows_argument"),
    [("$(x)<!--.toml", '"`$(x)<!--.toml"'), ("Al's & Bo's.toml", "\"Al's & Bo's.toml\"")],
)
def test_flash_command_quotes_board_name_and_omits_its_directory(open_page, name, windows_argument):
    Path("teacher").mkdir()
    (board := Path("teacher", name).resolve()).write_text("")
    page = open_page("run", "glider", "--board", board)
    page.save_pattern()
    posix, windows = page.evaluate_all(".command", "e.innerText")
    result = subprocess.run(["sh", "-c", f"printf '%s\\n' {posix}"], capture_output=True, text=True)
    assert result.stdout.splitlines()[-2:] == ["--board", name]
    assert windows.endswith(f" --board {windows_argument}")
    assert "teacher" not in Path("page.html").read_text()


def test_flash_command_on_phone_wraps_only_between_arguments(open_page):
    page = open_page(
        "run", "pulsar", "--rule", "HighLife", "--size", "16x16", window_size=(320, 568)
    )
    page.save_pattern()
    heights = page.evaluate_all(".command span", "e.getBoundingClientRect().height")
    assert max(heights) < 1.5 * min(heights) < page.get_rect(".command")["height"]
    assert page.evaluate_all("dialog", "e.scrollWidth <= e.clientWidth") == [True]
