"""--pattern, --rule and --edges, which sim, build, flash and uf2 share."""

from pathlib import Path

import pytest

from host_sim.testing import Pico
from support import reference_life

CORNER_RLE = "#CXRLE Pos=-4,-4\nx = 3, y = 2, rule = B3/S23:P8,8\n3o$o!"


@pytest.mark.slow
def test_build_pattern_with_matching_grid_keeps_position_and_applies_options(cli):
    Path("a.rle").write_text(CORNER_RLE)
    cli("build", "--out", "out", "--pattern", "a.rle", "--rule", "B36/S13", "--edges", "DEAD")
    with Pico("pico", program="out") as pico:
        pico.wait(0.2)
        first_frame = pico.picture
        assert set(reference_life.parse_field(first_frame)) == {(0, 0), (0, 1), (0, 2), (1, 0)}
        pico.press("start")
        pico.wait(1.2)
        rule_options = {"wrap": False, "birth": (3, 6), "survival": (1, 3)}
        assert pico.picture == reference_life.step_picture(first_frame, **rule_options)


def test_sim_pattern_with_matching_grid_keeps_position_and_applies_options(cli):
    Path("a.rle").write_text(CORNER_RLE)
    options = "--pattern", "a.rle", "--rule", "B36/S13", "--edges", "dead"
    stdout = cli("sim", *options, "--script", "press start; wait 1")
    first_frame, second_frame = (tuple(frame.split()[1:]) for frame in stdout.strip().split("\n\n"))
    assert set(reference_life.parse_field(first_frame)) == {(0, 0), (0, 1), (0, 2), (1, 0)}
    assert second_frame == reference_life.step_picture(
        first_frame, wrap=False, birth=(3, 6), survival=(1, 3)
    )


@pytest.mark.parametrize(
    ("options", "rule", "edges"),
    [
        ("--pattern a.rle", "B36/S23", "dead"),
        ("--pattern a.rle --board strip", "B36/S23", "wrap"),
        ("--pattern a.rle --rule B2/S --edges wrap", "B2/S", "wrap"),
        ("--pattern glider --board seeds.toml", "B2/S", "wrap"),
        ("--pattern a.rle --board seeds.toml", "B36/S23", "dead"),
        ("--board implicit.toml", "B36/S23", "dead"),
        ("--board explicit.toml", "B3/S23", "wrap"),
    ],
)
def test_pattern_file_rule_and_edges_apply_unless_overridden(cli, options, rule, edges):
    Path("a.rle").write_text(CORNER_RLE.replace("B3/", "B36/"))
    Path("seeds.toml").write_text('[game]\nrule = "B2/S"')
    Path("implicit.toml").write_text('[game]\npattern = "a.rle"')
    Path("explicit.toml").write_text('[game]\npattern = "a.rle"\nrule = "Life"\nedges = "wrap"')
    cli("build", "--out", "out", *options.split())
    exec(Path("out/lib/ledlife/config.py").read_text(), {}, config := {})
    assert (config["rule"], config["edges"]) == (rule, edges)


@pytest.mark.parametrize("command", ["run", "identify", "build --out out --pattern", "report"])
@pytest.mark.parametrize("header", ["", "i,j\n", "row,col\n", "x,y\n"])
def test_coordinates_without_known_header_warn_about_order_except_in_report(cli, command, header):
    Path("a.txt").write_text(f"{header}4 5\n5 5\n6 5")
    stderr = cli.invoke(*command.split(), "a.txt").stderr
    has_warning = (
        "read as row, then column. If the column comes first, write the heading x,y" in stderr
    )
    assert has_warning == (header in ("", "i,j\n") and command != "report")


def test_build_pattern_with_different_grid_is_centred(cli):
    Path("a.rle").write_text(CORNER_RLE)
    cli("build", "--out", "out", "--pattern", "a.rle", "--board", "strip")
    assert '["own-1"] = (-1, -2, 3, ' in Path("out/lib/ledlife/patterns.py").read_text()


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("flash --pattern pulsar", "pulsar is 13x13 and does not fit the 8x8 grid"),
        ("uf2 --rule Life:T9,9", "not the display's size"),
        ("uf2 --rule B9", "Error: The rule 'B9' counts more"),
        ("build --out out game.py --edges dead", "--edges is for the game"),
        ("sim game.py --rule Life", "--rule is for the game"),
        ("sim --uf2 a.uf2 --edges dead", "A UF2 contains its own edges."),
    ],
)
def test_invalid_scenario_option_is_rejected(cli, command_line, message):
    assert message in cli.assert_fails(*command_line.split())


def test_run_size_option_keeps_dead_edges_of_file(cli):
    Path("a.rle").write_text("x = 3, y = 3, rule = B3/S23:P8,8\nbo$2bo$3o!")
    assert "population 4," in cli("run", "a.rle", "--size", "8x8", "-g", 32)  # as in Golly


@pytest.mark.parametrize(
    ("name", "hint"), [("HexLife", None), ("DryLife", None), ("HighLfe", "HighLife")]
)
def test_unknown_rule_gets_suggestion_only_for_misspelling(cli, name, hint):
    message = cli.assert_fails("run", "glider", "--rule", name)
    assert (f"Did you mean {hint}?" in message) if hint else ("Did you mean" not in message)


@pytest.mark.parametrize("output_format", ["picture", "cells", "rle", "coords --until-settled"])
def test_run_truncated_output_is_rejected_as_input(cli, output_format):
    text = cli("run", "block", "--size", "4x4", "--format", *output_format.split())
    truncated = text[: max(map(text.rfind, ("##", "OO", "2o!", "2 2")))]
    assert "cut off" in cli.assert_fails("run", "-", input=truncated)
