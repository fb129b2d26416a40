import itertools
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from support import ROOT, reference_life


def run_json(cli, *args, input=None):
    return json.loads(cli("run", *args, "--format", "json", input=input))


def test_run_by_default_prints_generation_1_as_picture(cli):
    caption = "generation 1, population 3, rule B3/S23"
    assert cli("run", "Blinker") == f"{caption}, top left -1,1\n#\n#\n#\n"
    assert cli("run", "blinker", "--size", "5x3") == f"{caption}:T5,3\n..#..\n..#..\n..#..\n"


def test_run_json_has_rule_grid_and_cells(cli):
    assert run_json(cli, "-", "--rule", "/2/3", input="2o!") == {
        "rule": "B2/S/C3",
        "edges": "infinite",
        "width": None,
        "height": None,
        "generation": 1,
        "population": 6,
        "cells": [[-1, 0, 1], [-1, 1, 1], [0, 0, 2], [0, 1, 2], [1, 0, 1], [1, 1, 1]],
    }


def test_run_until_settled_stops_at_first_repeat_or_limit(cli):
    output = cli("run", "-", "--every", "--until-settled", "--format", "json", input="2o$o!")
    lines = [json.loads(line) for line in output.splitlines()]
    assert [(line["generation"], line["population"]) for line in lines] == [(0, 3), (1, 4), (2, 4)]
    assert (lines[-1]["settled_at"], lines[-1]["period"]) == (1, 1)
    assert "settled at generation 34 with period 1" in cli(
        "run", "r-pentomino", "--board", "pico", "--until-settled"
    )
    limited = run_json(cli, "acorn", "--until-settled", "-g", 9)
    assert (limited["generation"], limited["settled_at"], limited["period"]) == (9, None, None)


TORUS = "#CXRLE Pos=-3,-1\nx = 1, y = 1, rule = B36/S23:T6,4\no!"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (TORUS, "", ("B36/S23", "wrap", 6, 4, [1, 0])),
        (TORUS, "--edges dead", ("B36/S23", "dead", 6, 4, [1, 0])),
        (TORUS, "--edges INFINITE", ("B36/S23", "infinite", None, None, [-1, -3])),
        (TORUS, "--rule life", ("B3/S23", "wrap", 6, 4, [1, 0])),
        (TORUS, "--rule life:P9,7", ("B3/S23", "dead", 9, 7, [3, 4])),
        (TORUS, "--size 9X7", ("B36/S23", "wrap", 9, 7, [3, 4])),
        (TORUS, "--at 3,5", ("B36/S23", "wrap", 6, 4, [3, 5])),
        (TORUS, "--board strip", ("B36/S23", "wrap", 32, 8, [3, 15])),
        ("x = 1, y = 1, rule = Life:P6,4\no!", "--size 6x4", ("B3/S23", "dead", 6, 4, [2, 3])),
        ("x = 1, y = 1, rule = Life:P6,4\no!", "--size 9x7", ("B3/S23", "dead", 9, 7, [3, 4])),
        ("x = 1, y = 1, rule = Life:P8,8\no!", "--board pico", ("B3/S23", "dead", 8, 8, [4, 4])),
        ("x = 1, y = 1, rule = Life:P6,4\no!", "--board pico", ("B3/S23", "wrap", 8, 8, [3, 3])),
        (
            "#CXRLE Pos=900,9\nx = 1, rule = B2a:K4\no!",
            "--rule B2 --size 3x3 --edges wrap",
            ("B2/S", "wrap", 3, 3, [1, 1]),
        ),
        ("x = 1, y = 1, rule = Life:P6,4\n4bo!", "", ("B3/S23", "dead", 6, 4, [1, 2])),
        (
            "x = 3, y = 3, rule = Life:P6,4\no!",
            "--edges infinite",
            ("B3/S23", "infinite", None, None, [0, 0]),
        ),
        ("9 1", "--size 9x9 --one-based", ("B3/S23", "wrap", 9, 9, [8, 0])),
        ("7 1", "--size 9x9", ("B3/S23", "wrap", 9, 9, [7, 1])),
        ("7 1", "--at -2,-4", ("B3/S23", "infinite", None, None, [-2, -4])),
        ("#Life 1.06\n7 1", "--size 9x9", ("B3/S23", "wrap", 9, 9, [4, 4])),
    ],
)
def test_run_resolves_rule_grid_and_position_from_options_and_file(cli, text, options, expected):
    result = run_json(cli, "-", "-g", 0, *options.split(), input=text)
    assert (
        result["rule"],
        result["edges"],
        result["width"],
        result["height"],
        result["cells"][0][:2],
    ) == expected


def test_run_b0_rule_fills_finite_grid(cli):
    assert run_json(cli, "-", "--rule", "B0/S", "--size", "4x3", input="b!")["population"] == 12


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("glidr", "Did you mean glider?"),
        (".", "no pattern file"),
        ("glider -g -1", "-1"),
        ("glider --size 0x4", "WxH"),
        ("glider --size 2x9", "is 3x3 and does not fit the 2x9 grid"),
        ("glider --size 9x9 --at 7,0", "at row 7, column 0"),
        ("glider --size 4097x4096", "limit of 16,777,216"),
        ("glider --edges wrap", "needs a --size"),
        ("glider --edges infinite --size 9x9", "no --size"),
        ("glider --rule B03/S23", "B0"),
        ("glider --rule /2/3 --format cells", "cannot hold"),
        ("glider --rule B03/S23 --html out.gif", "B0"),
        ("glider -g 2000 --gif out.gif", "limit of 2,000 frames. Use --step 4."),
        ("glider -g 1999 --size 300x300 --gif out.gif", "300x300 cells. Use --step 2."),
        ("glider -g 100001 --html out.html", "limit of 100,000 generations. Use a smaller -g."),
        ("glider -g 2000 --size 8x8 --html new.html --gif out.gif", "limit of 2,000 frames"),
        ("glider --html out.gif --gif ./out.gif", "same file"),
        ("glider --gif missing/out.gif", "Cannot write"),
        ("glider --html ok.html --gif no/such.gif", "Cannot write no"),
        ("glider --html ok.html --gif out.gif/under.gif", "Cannot write"),
        (f"glider --html ok.html --gif {'long' * 99}", "Cannot write"),
        ("glider -g 999999999 --until-settled --html no/such.html", "Cannot write"),
        ("blinker --rule B2/S34H --size 3x600 -g 1999 --gif out.gif", "limit of 134,217,728"),
        ("glider --step 2", "--step 2 applies only to --every and --gif"),
        ("glider --fps 9", "--fps 9 applies only to a GIF"),
        ("gosper-gun -g 99999 --gif out.gif", "Use a smaller -g or --size."),
        ("random", "needs a grid"),
        ("random --size 9x9 --at 1,1", "--at cannot move it"),
    ],
)
def test_run_invalid_options_fail_without_writing_files(cli, options, expected_message):
    Path("out.gif").write_text("earlier")
    assert expected_message in cli.assert_fails("run", *options.split())
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out.gif": "earlier"}


def test_run_file_over_16_mib_fails(cli):
    assert "limit of 16 MiB" in cli.assert_fails("run", "-", input=b" " * 2**24 + b"o")


def test_run_error_escapes_terminal_control_codes(cli):
    message = cli.assert_fails("run", "\x1b[2J") + cli.assert_fails(
        "run", "-", input="1 2\n\x1b[2J"
    )
    assert message.count("\\x1b[2J") == 2


def test_run_prefers_file_to_builtin_of_same_name(cli):
    Path("glider").write_text("o!")
    assert run_json(cli, "glider", "-g", 0)["population"] == 1


def test_run_random_follows_seed_and_board_density(cli):
    args = "run", "random", "--size", "30x20", "-g", 0
    first = cli.invoke(*args)
    seed = int(first.stderr.split()[2])
    assert cli(*args, "--seed", seed) == first.stdout != cli(*args, "--seed", seed + 1)
    assert "random field 7" in cli("identify", "random", "--board", "pico", "--seed", 7)
    Path("b.toml").write_text("[game]\ndensity = 0.8")
    for options, density in ([], 0.35), (["--board", "b.toml"], 0.8):
        result = run_json(cli, "random", "--size", "100x100", "-g", 0, "--seed", 1, *options)
        assert result["population"] / 100**2 == pytest.approx(density, abs=0.02)
    Path("random").write_text("o!")
    result = cli.invoke(*args, "--seed", 1)
    assert "population 1," in result.stdout
    assert "--seed is ignored" in result.stderr


def test_run_reports_each_written_file(cli):
    result = cli.invoke("run", "glider", "-g", 1, "--gif", "a.gif", "--html", "a.html")
    assert (result.stdout, result.stderr) == (cli("run", "glider"), "Wrote a.html.\nWrote a.gif.\n")
    assert cli.invoke("report", "glider", "--html", "b.html").stderr.startswith("Wrote b.html.\n")


@pytest.mark.parametrize(
    ("args", "warning"),
    [
        ("run glider --gif a.gif", "only generations 0 and 1. For more, add -g"),
        ("run block --gif a.gif --until-settled", None),
        ("run glider --every", 'cropped to its cells, and "top left" gives its row and column'),
        ("run glider --every --format cells", "add a grid, as in --size 20x20"),
        ("run glider --every --size 9x9", None),
        ("run glider --every --format json", None),
        ("report glider", "This is generation 5. -g chooses another."),
        ("report glider -g 2", "This is generation 2."),
        ("report glider --every", None),
    ],
)
def test_run_and_report_print_hints_only_to_stderr(cli, args, warning):
    result = cli.invoke(*args.split())
    assert "Note" not in result.stdout
    assert warning in result.stderr if warning else "Note" not in result.stderr


def test_run_every_captions_each_picture_with_its_position(cli):
    captions = re.findall(r"top left (.*)", cli("run", "glider", "-g", 4, "--every"))
    assert captions == ["0,0", "1,0", "1,0", "1,1", "1,1"]


@pytest.mark.slow
def test_sim_gif_past_frame_limit_suggests_shorter_script(cli, monkeypatch):
    monkeypatch.setattr("host_sim.export.gif.MAX_FRAMES", 1)
    args = "sim", "--pattern", "glider", "--script", "press start; wait 1.1", "--gif", "a.gif"
    assert "Use a shorter script." in cli.assert_fails(*args)


@pytest.mark.slow
def test_run_oversized_result_writes_no_file(cli):
    text = "2000b3o2091b2o$4094b2o4093$2o$2o!"
    assert "spread to" in cli.assert_fails("run", "-", "--html", "a.html", input=text)
    assert not Path("a.html").exists()


def read_gif_frames(path, width, height):
    """Return the red value at the centre of each LED, in each frame."""
    with Image.open(path) as gif:
        pitch, frames = gif.width // width, []
        assert gif.size == (width * pitch, height * pitch)
        for index in range(gif.n_frames):
            gif.seek(index)
            image = gif.convert("RGB")
            centres = [pitch * n + pitch // 2 for n in range(max(width, height))]
            frames.append(
                [[image.getpixel((x, y))[0] for x in centres[:width]] for y in centres[:height]]
            )
        return frames


def test_gif_viewport_covers_every_generation(cli):
    cli("run", "glider", "-g", 4, "--gif", "out.gif")
    expected = {(1, 2): 1, (2, 3): 1, (3, 1): 1, (3, 2): 1, (3, 3): 1}
    frames = read_gif_frames("out.gif", 6, 6)
    assert len(frames) == 5
    for frame in frames:
        assert (
            reference_life.parse_field(["".join(".#"[red == 255] for red in row) for row in frame])
            == expected
        )
        expected = reference_life.step_field(expected)


def test_gif_hexagonal_rule_shifts_each_row_half_a_cell(cli):
    args = "--rule", "B2/S34H", "--size", "7x5", "-g", 2, "--gif", "out.gif"
    field = {tuple(cell[:2]): 1 for cell in run_json(cli, "acorn", *args[:4], "-g", 0)["cells"]}
    cli("run", "acorn", *args)
    with Image.open("out.gif") as gif:
        assert gif.size == (9 * 32, 4 * 28 + 37)
        for index in range(3):
            gif.seek(index)
            red = gif.convert("RGB").getchannel("R")
            for row, col in itertools.product(range(5), range(7)):
                x, y = 32 * col + 16 * (5 - row), 28 * row + 18
                # 15 pixels above the middle is inside a hexagon's corner, but outside a disc.
                for point in (x, y), (x, y - 15):
                    assert (red.getpixel(point) > 200) == ((row, col) in field)
            field = reference_life.step_field(
                field, (7, 5), birth=(2,), survival=(3, 4), neighbours="H"
            )


def test_gif_dying_cells_fade(cli):
    cli("run", "-", "--rule", "B/S/C5", "--size", "1x1", "-g", 4, "--gif", "out.gif", input="o!")
    reds = [frame[0][0] for frame in read_gif_frames("out.gif", 1, 1)]
    assert reds == sorted(set(reds), reverse=True)
    assert len(reds) == 5


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("termination", ["ctrl-c", "closed pipe"])
@pytest.mark.parametrize(
    "args",
    [
        ["run", "glider", "--every", "-g", "999999999"],
        ["sim", "--pattern", "glider", "--script", "press start; wait 9999999"],
    ],
)
def test_long_command_exits_silently_on_interrupt_or_closed_pipe(args, termination):
    command = [sys.executable, "-m", "host_sim", *args]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdout.readline()
        if termination == "ctrl-c":
            child.send_signal(signal.SIGINT)
            child.stdout.read()
        child.stdout.close()
        assert child.stderr.read() == b""
    assert child.returncode == {"ctrl-c": 130, "closed pipe": 141}[termination]


def test_report_prints_grid_and_counts(cli):
    Path("bacteria.txt").write_text("   0   1\r\n   1   1\r\n   2   1\r\n")
    assert cli("report", "--size", "12x3", "--row", 1, "--col", 2) == (
        "  012345678901\n 0            \n 1***         \n 2            \n\n"
        "Total alive in row 1 = 3\nTotal dead in row 1 = 9\n"
        "Total alive in col 2 = 1\nTotal dead in col 2 = 2\n"
        "Total alive = 3\nTotal dead = 33\n"
    )


def test_report_of_example_matches_reference(cli):
    example = ROOT / "examples/bacteria.txt"
    field = {tuple(map(int, line.split())): 1 for line in example.read_text().splitlines()}
    pages = cli("report", example, "--every").split("Generation ")[1:]
    assert len(pages) == 6
    for page in pages:
        assert (
            reference_life.parse_field(
                [row[2:].replace("*", "#") for row in page.splitlines()[2:22]]
            )
            == field
        )
        assert f"Total alive in col 10 = {sum(col == 10 for _, col in field)}\n" in page
        field = reference_life.step_field(field, (20, 20), wrap=False)
    assert pages[-1] == "5\n" + cli("report", example) + "\n"


def test_report_missing_file_or_out_of_bounds_cell_fails(cli):
    assert "bacteria.txt" in cli.assert_fails("report")
    assert "line 2: Row 20, column 3 is outside" in cli.assert_fails(
        "report", "-", input="1 1\n20 3"
    )


def test_report_one_based_numbers_rows_and_columns_from_1(cli):
    args = "report", "-", "--size", "12x3", "--row", 2, "--col", 3
    assert cli(*args, "--one-based", input="3\n1 2\n2 2\n3 2") == (
        "  123456789012\n 1            \n 2***         \n 3            \n\n"
        "Total alive in row 2 = 3\nTotal dead in row 2 = 9\n"
        "Total alive in col 3 = 1\nTotal dead in col 3 = 2\n"
        "Total alive = 3\nTotal dead = 33\n"
    )
    assert "must be 1 to 20" in cli.assert_fails("report", "glider", "--one-based", "--row", 0)
    assert cli("run", "-", "-g", 0, "--one-based", "--format", "coords", input="4 7") == "4 7\n"


def test_report_suggests_other_index_base_only_if_cells_fit(cli):
    assert "add --one-based" in cli.assert_fails("report", "-", input="1 1\n20 3")
    assert "leave out --one-based" in cli.assert_fails(
        "report", "-", "--one-based", input="0 1\n5 3"
    )
    assert "one-based" not in cli.assert_fails("report", "-", input="0 1\n20 3")


@pytest.mark.parametrize(
    ("text", "options", "cells", "warning"),
    [
        ("6 6\n2 1\n2 3", "", [[2, 1], [2, 3], [6, 6]], "read as a cell"),
        ("6 6\n2 1\n2 3", "--size 7x7", [[2, 1], [2, 3], [6, 6]], "read as a cell"),
        ("6 6\n2 1\n2 3", "--size 6x6", [[2, 1], [2, 3]], "read as a size"),
        ("6 6\n2 1\n2 3", "--size 6x6 --one-based", [[1, 0], [1, 2], [5, 5]], "read as a cell"),
        ("60 60\n2 1\n2 3", "--size 6x6 --at 0,0", [[0, 0], [0, 2]], "read as a size"),
        ("6 3\n2 1\n2 3", "", [[2, 1], [2, 3], [6, 3]], None),
        ("2\n6 6\n2 1", "", [[2, 1], [6, 6]], None),
    ],
)
def test_run_ambiguous_first_pair_warns_of_interpretation(cli, text, options, cells, warning):
    result = cli.invoke("run", "-", "-g", 0, "--format", "json", *options.split(), input=text)
    assert [cell[:2] for cell in json.loads(result.stdout)["cells"]] == cells
    assert (
        ("line 1" in result.stderr and warning in result.stderr)
        if warning
        else "line" not in result.stderr
    )


def test_run_until_settled_suggests_identify_only_for_unsettled_pattern(cli):
    result = cli.invoke("run", "gosper-gun", "--until-settled", "--format", "summary")
    assert result.stdout.startswith("generation 10000, population 1713,")
    assert result.stdout.endswith("not settled\n")
    assert "identify" in result.stderr
    assert not cli.invoke("run", "blinker", "--until-settled").stderr


def test_run_until_settled_stops_when_spaceships_have_escaped(cli):
    result = run_json(cli, "r-pentomino", "--until-settled")
    assert result["generation"] == result["settled_at"] == 1103
    assert result["population"] == 116


def test_run_summary_has_no_size_limit_and_other_formats_suggest_it(cli):
    assert cli("run", "gosper-gun", "-g", 10**9, "--format", "summary") == (
        "generation 1000000000, population 166666713, rule B3/S23, "
        "bounding box 250000018x250000005 at 0,0\n"
    )
    assert "--format summary" in cli.assert_fails("run", "gosper-gun", "-g", 10**9)


def test_run_step_prints_every_nth_generation_and_the_last(cli):
    output = cli("run", "glider", "-g", 10, "--every", "--step", 4, "--format", "summary")
    assert re.findall(r"generation (\d+)", output) == ["0", "4", "8", "10"]


@pytest.mark.parametrize(("options", "expected_ms"), [([], 120), (["--fps", 25], 40)])
def test_gif_step_and_fps_set_frame_count_and_duration(cli, options, expected_ms):
    cli("run", "glider", "-g", 10, "--step", 4, "--gif", "out.gif", *options)
    with Image.open("out.gif") as gif:
        assert gif.n_frames == 4
        assert gif.info["duration"] == expected_ms


@pytest.mark.parametrize("options", ["-g 400", "-g 90 --step 2", "-g 5000 --size 9x9"])
def test_gif_over_pixel_limit_suggests_valid_step(cli, monkeypatch, options):
    monkeypatch.setattr("host_sim.export.gif.MAX_PIXELS", 25_000)
    args = "run", "glider", "--gif", "out.gif", *options.split()
    step = re.search(r"Use --step (\d+)", cli.assert_fails(*args))[1]
    cli(*args, "--step", step)
    assert Path("out.gif").exists()


@pytest.mark.slow
def test_gif_of_gun_is_under_half_a_megabyte(cli):
    cli("run", "gosper-gun", "-g", 120, "--gif", "out.gif")
    assert Path("out.gif").stat().st_size <= 500_000


@pytest.mark.parametrize("output_format", ["rle", "json", "picture"])
@pytest.mark.parametrize("options", ["", "--edges dead", "--board square"])
def test_report_and_run_resolve_same_scenario(cli, output_format, options):
    soup = "run random --seed 5 -g 0 --board pico --rule B36/S23 --format"
    Path("soup").write_text(cli(*soup.split(), output_format))
    result = json.loads(cli("run", "soup", "-g", 2, "--format", "json", *options.split()))
    output = cli("report", "soup", "-g", 2, *options.split())
    dead = result["width"] * result["height"] - result["population"]
    assert output.endswith(f"Total alive = {result['population']}\nTotal dead = {dead}\n")


def test_report_small_grid_counts_middle_row(cli):
    output = cli("report", "glider", "--size", "12x8")
    assert "alive in row 4 =" in output
    assert "alive in col 10 =" in output
    assert "--row is 10, but" in cli.assert_fails("report", "glider", "--size", "8x8", "--row", 10)


def test_run_until_settled_reports_settling_just_before_limit(cli):
    result = run_json(cli, "pi-heptomino", "--until-settled", "-g", 174)
    assert result["settled_at"] == 173
    assert result["period"] == 2


def test_run_one_based_applies_to_at_and_summary(cli):
    args = "run", "block", "--one-based", "--size", "4x4", "--at", "1,1", "--format"
    assert cli(*args, "coords").startswith("1 1\n")
    assert cli(*args, "summary").endswith("2x2 at 1,1\n")
