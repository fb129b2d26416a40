"""The files in version_1/ were written by version 1.0.0. Never regenerate them."""

import json
from pathlib import Path

import pytest

from host_sim.board.loader import load_board
from support import reference_life

V1_DIRECTORY = Path(__file__).parent / "version_1"
OUTPUT_FORMATS = ["picture", "rle", "cells", "coords", "json"]
# The options that each scenario's files were written with, and the glider's (top, left).
SCENARIOS = {"grid": ("--size 9x7 --edges dead", (1, 4)), "plane": ("", (-3, 4))}


@pytest.mark.parametrize("output_format", OUTPUT_FORMATS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_run_reads_and_reproduces_v1_output(cli, scenario, output_format):
    options, (top, left) = SCENARIOS[scenario]
    path = V1_DIRECTORY / f"{scenario}.{output_format}"
    glider = {
        (row + top, col + left): 1 for row, col in reference_life.parse_field([".#.", "..#", "###"])
    }
    expected = reference_life.step_field(reference_life.step_field(glider))

    result = cli.invoke("run", path, "-g", 0, "--format", "json")
    document = json.loads(result.stdout)
    assert {(row, col): state for row, col, state in document["cells"]} == expected
    assert (
        "read as row, then column" in result.stderr
        if output_format == "coords"
        else not result.stderr
    )
    if output_format != "coords":
        expected_grid = ("dead", 9, 7) if options else ("infinite", None, None)
        assert document["rule"] == "B36/S23"
        assert (document["edges"], document["width"], document["height"]) == expected_grid

    command = f"run glider -g 2 --rule B36/S23 {options} --at {top},{left} --format {output_format}"
    assert cli(*command.split()) == path.read_text()


def test_load_board_reads_all_v1_settings():
    board = load_board(str(V1_DIRECTORY / "board.toml"))
    expected = {
        board.pins: "clk=10 din=11 cs=13 randomize=14 start_stop=15",
        board.display: "across=2 down=3 module=generic rotate=90 input=bottom-left snake=True "
        "brightness=7 spi_hz=2000000",
    }
    for table, settings in expected.items():
        assert set(settings.split()) <= {f"{key}={value}" for key, value in vars(table).items()}
    game = board.game
    assert game.step_ms == 250
    assert game.density == 0.5
    assert game.ambient is True
    assert f"{board.rule}{board.bounds}" == "B36/S23:P16,24"
    placements = [
        (pattern.top, pattern.left, pattern.population)
        for pattern in (board.pattern, *dict(board.gallery).values())
    ]
    assert placements == [(10, 6, 5), (10, 6, 5), (11, 6, 6)]
