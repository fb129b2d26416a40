"""Compares the placement and the evolution of patterns with Golly's."""

import itertools
import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from host_sim.formats.loader import load_pattern_file
from host_sim.formats.rle import format_rle
from host_sim.life.evolution import create_first_generation
from host_sim.life.rules import parse_rule
from support.random_scenarios import create_random_scenario, to_field

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "text",
    [
        "x = 3, y = 2, rule = B3/S23:P8,7\nb2o$o!",
        "x = 4, y = 5, rule = B3/S23:T8,7\n$b2o$o!",
        "x = 8, y = 7, rule = B3/S23:P8,7\n3o!",
        "x = 0, y = 0, rule = B3/S23:P8,7\nb2o$o!",
        "x = 9, y = 2, rule = B3/S23:P8,7\nb2o$o!",
        "x = 3, y = 0, rule = B3/S23:P8,7\nb2o$o!",
        "#r B3/S23:P8,7\nb2o$o!",
        "x = 8, y = 2, rule = B3/S23:P8,7 and a remark\npqrstuvw$b2p!",
    ],
)
@pytest.mark.parametrize("height", [7, 6])
def test_rle_with_grid_and_no_position_is_placed_as_in_golly(cli, find_tool, text, height):
    positions = list(itertools.product(range(height), range(8)))
    Path("in.rle").write_text(text.replace("8,7", f"8,{height}") + "\n")
    Path("script").write_text("".join(f"get {c - 4} {r - 3}\n" for r, c in positions) + "quit\n")
    command = [find_tool("bgolly"), "-a", "QuickLife", "--exec", "script", "in.rle"]
    output = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    states = re.findall(r"At -?\d+,-?\d+ -> (\d+)", output)
    expected_cells = [
        [*position, 1] for position, state in zip(positions, states, strict=True) if state == "1"
    ]
    assert expected_cells
    assert json.loads(cli("run", "in.rle", "-g", 0, "--format", "json"))["cells"] == expected_cells


@pytest.mark.parametrize("seed", range(90))
def test_random_rule_evolves_exported_rle_as_in_golly(seed, find_tool, tmp_path):
    start, rule, bounds = create_random_scenario(random.Random(seed), is_finite=seed % 3)
    generation_count = 6
    (tmp_path / "in.rle").write_text(format_rle(start, rule, bounds, "a comment"))
    span = range(-generation_count, 12 + generation_count)
    axes = map(range, (bounds.height, bounds.width)) if bounds else [span] * 2
    positions = list(itertools.product(*axes))
    centre_row, centre_col = (bounds.height // 2, bounds.width // 2) if bounds else (0, 0)
    queries = "".join(f"get {col - centre_col} {row - centre_row}\n" for row, col in positions)
    (tmp_path / "script").write_text("step 1\n" * generation_count + queries + "quit\n")
    algorithm = "Generations" if rule.states > 2 else "QuickLife"
    command = [find_tool("bgolly"), "-a", algorithm, "--exec", "script", "in.rle"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    states = map(int, re.findall(r"At -?\d+,-?\d+ -> (\d+)", result.stdout))
    expected = {cell: state for cell, state in zip(positions, states, strict=True) if state}
    generation = create_first_generation(start, rule, bounds).advance(generation_count)
    assert to_field(generation.pattern) == expected, (str(rule), bounds)


@pytest.mark.parametrize(
    ("name", "rule", "generation_count"),
    [
        ("gosper-gun", "B3/S23", 10**9),
        ("r-pentomino", "B3/S23", 10**12),
        ("acorn", "B3/S23", 123_456_789),
        ("lwss", "B36/S23", 987_654_321),
        ("acorn", "B1357/S1357", 2**30 + 5),
        ("galaxy", "B2/S34H", 1_000_003),
        ("r-pentomino", "B3/S23/C5", 1_000_003),
        ("pulsar", "B3/S23", 5001),
    ],
)
def test_distant_generation_matches_golly_hashlife(
    find_tool, tmp_path, name, rule, generation_count
):
    start, rule = load_pattern_file(name).pattern, parse_rule(rule)
    generation = create_first_generation(start, rule, None).advance(generation_count)
    # The first runs of cells, if Golly's 32-bit coordinates can address them.
    expected = {
        (row, col): state
        for row, left, states in itertools.islice(generation.iterate_runs(), 64)
        for col, state in enumerate(states, left)
        if max(abs(row), abs(col)) < 2**31
    }
    # Golly is fast only for a step that is a power of two.
    steps = [f"step {1 << n}" for n in range(50) if generation_count >> n & 1]
    queries = [f"get {col} {row}" for row, col in expected]
    (tmp_path / "script").write_text("\n".join([*steps, *queries, "quit\n"]))
    (tmp_path / "in.rle").write_text(format_rle(start, rule, None, "a comment"))
    algorithm = "Generations" if rule.states > 2 else "HashLife"
    command = [find_tool("bgolly"), "-a", algorithm, "--exec", "script", "in.rle"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=20)
    output = result.stdout.replace(",", "")
    assert f"{generation_count}: {generation.population}\n" in output
    assert list(map(int, re.findall(r"-> (\d+)", output))) == list(expected.values())


@pytest.mark.parametrize("rule", ["B3/S23", "B3678/S34678", "B2/S345/C4"])
@pytest.mark.parametrize("grid", ["T211,307", "P307,211"])
def test_large_soup_on_finite_grid_matches_golly(cli, find_tool, rule, grid):
    options = "--seed", 1, "--rule", f"{rule}:{grid}", "--format", "rle"
    Path("in.rle").write_text(cli("run", "random", "-g", 0, *options))
    algorithm = "Generations" if "C" in rule else "QuickLife"
    command = [find_tool("bgolly"), "-a", algorithm, "-m", "45", "-o", "out.rle", "in.rle"]
    subprocess.run(command, capture_output=True, check=True, timeout=60)
    Path("ours.rle").write_text(cli("run", "in.rle", "-g", 45, "--format", "rle"))
    expected, actual = (load_pattern_file(name).pattern for name in ("out.rle", "ours.rle"))
    assert expected.population > 1000
    assert actual.move_to(0, 0) == expected.move_to(0, 0)
