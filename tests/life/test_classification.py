import json
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from host_sim.formats.builtin_patterns import BUILTIN_PATTERNS
from host_sim.formats.loader import load_pattern_file
from host_sim.life.population_trend import PopulationTrend, find_trend
from host_sim.life.rules import parse_rule
from support import reference_life

SLOW = pytest.mark.slow


def classify_by_brute_force(field, limit, **parameters):
    """Return the expected JSON record, by storing every generation."""
    history = {}
    for generation in range(limit + 1):
        if not field:
            return {"kind": "dies", "settled_at": generation, "period": None, "moves": None}
        top, left = (0, 0) if "size" in parameters else map(min, zip(*field, strict=True))
        shape = frozenset((row - top, col - left, state) for (row, col), state in field.items())
        if shape in history:
            first, old_top, old_left = history[shape]
            period, moves = generation - first, [top - old_top, left - old_left]
            kind = "spaceship" if any(moves) else "oscillator" if period > 1 else "still life"
            moves = moves if any(moves) else None
            return {"kind": kind, "settled_at": first, "period": period, "moves": moves}
        history[shape] = generation, top, left
        field = reference_life.step_field(field, **parameters)
    return {"kind": "unknown", "settled_at": None, "period": None, "moves": None}


@pytest.mark.parametrize(
    ("trial_count", "min_kind_count"), [(20, 4), pytest.param(300, 5, marks=SLOW)]
)
def test_identify_random_pattern_matches_brute_force(cli, trial_count, min_kind_count):
    rng, kinds = random.Random(1), Counter()
    for _ in range(trial_count):
        field = {(rng.randrange(4), rng.randrange(3)): 1 for _ in range(rng.randint(2, 9))}
        name, limit = rng.choice(["Life", "Life", "HighLife", "B2/S/C3"]), rng.randrange(30)
        rule = parse_rule(name)
        parameters = {"birth": rule.birth, "survival": rule.survival, "states": rule.states}
        args = ["--rule", name, "-g", limit, "--format", "json"]
        if rng.random() < 0.3:
            parameters |= {"size": (6, 5), "wrap": rng.random() < 0.5}
            args += ["--size", "6x5", "--edges", "wrap" if parameters["wrap"] else "dead"]
        text = "row col\n" + "".join(f"{row} {col}\n" for row, col in field)
        result = json.loads(cli("identify", "-", *args, input=text))
        expected = classify_by_brute_force(field, limit, **parameters)
        if result["kind"] in ("stable", "gun"):  # test_census.py checks these
            assert expected["kind"] == "unknown"
        else:
            assert {key: result[key] for key in expected} == expected, (text, args)
        kinds[result["kind"]] += 1
    assert len(kinds) >= min_kind_count


@pytest.mark.parametrize("name", ["glider", "lwss", "copperhead", "queen-bee", "loaf"])
def test_identify_needs_limit_of_one_period(cli, name):
    expected = classify_by_brute_force(
        {cell[:2]: 1 for cell in load_pattern_file(name).pattern.iterate_cells()}, 30
    )
    args = "identify", name, "--format", "json", "-g"
    assert json.loads(cli(*args, expected["period"])).items() >= expected.items()
    assert json.loads(cli(*args, expected["period"] - 1))["kind"] == "unknown"


@pytest.mark.parametrize(
    ("args", "text", "expected_text"),
    [
        ("glider", "", "glider is a spaceship of period 4 that moves one cell down and one right."),
        ("lwss", "", "moves two cells left."),
        ("copperhead", "", "moves one cell up."),
        ("pulsar", "", "pulsar is an oscillator of period 3."),
        (
            "glider --board pico",
            "",
            "On the wrapping 8x8 grid, glider is an oscillator of period 32",
        ),
        ("-", "2o$o!", "standard input becomes, at generation 1, a still life."),
        ("-", "2o!", "dies out: generation 1 is the first with no cells."),
        ("-", "b!", "has no live cells."),
        ("- --rule B0/S --size 2x2", "b!", "is an oscillator of period 2."),
        ("acorn -g 50", "", "acorn has not repeated by generation 50."),
        (
            "- -g 300",
            "bo$2bo$3o9$2o$2o!",
            "stabilises at generation 0, as 1 block and 1 glider. Its population is steady at 9",
        ),
        ("- --rule B2/S", "bo$o$o$bo!", "moves one cell left."),
        ("gosper-gun -g 300", "", "is a gun of period 30 that emits 1 glider in each period."),
        ("pi-heptomino", "", "period 2. It is 6 blocks, 5 blinkers and 2 ponds."),
        ("diehard", "", "dies out: generation 130 is the first with no cells."),
        ("- -g 300", "bo2bo$o$o3bo$4o9$9b2o$9b2o!", "between 13 and 16, repeating every 2 gen"),
        # This glider flies for 240 generations, and then hits the block.
        ("- -g 200", "bo$2bo$3o60$62b2o$62b2o!", "by generation 200. A larger -g looks further."),
    ],
)
def test_identify_prints_expected_text(cli, args, text, expected_text):
    assert expected_text in cli("identify", *args.split(), input=text)


def test_identify_json_of_gun_has_period_objects_and_trend(cli):
    assert json.loads(cli("identify", "gosper-gun", "--format", "json")) == {
        "kind": "gun",
        "settled_at": 0,
        "period": 30,
        "moves": None,
        "objects": {"glider": 1},
        "population": {"since": 0, "period": 30, "gain": 5, "least": 36, "most": 61},
    }


def test_identify_json_on_finite_grid_has_no_objects(cli):
    assert "objects" not in json.loads(
        cli("identify", "block", "--size", "5x5", "--format", "json")
    )


@SLOW
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("r-pentomino", PopulationTrend(1103, 1, 0, 116, 116)),
        ("acorn", PopulationTrend(5206, 1, 0, 633, 633)),
        ("gosper-gun", PopulationTrend(0, 30, 5, 36, 61)),
    ],
)
def test_find_trend_in_golly_populations_finds_only_final_trend(cli, find_tool, name, expected):
    Path("in.rle").write_text(f"x = 0, y = 0\n{BUILTIN_PATTERNS[name]}\n")
    command = [find_tool("bgolly"), "-m", "6000", "-i", "1", "in.rle"]
    output = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    populations = list(map(int, re.findall(r"^\d+: (\d+)", output.replace(",", ""), re.MULTILINE)))
    assert find_trend(populations) == expected
    assert not any(find_trend(populations[:end]) for end in range(1, expected.since + 300, 50))


def test_find_trend_ignores_temporary_plateau_and_decline():
    assert find_trend(([9] + [5] * 399) * 6) == PopulationTrend(0, 400, 0, 5, 9)
    assert not find_trend(range(900, 0, -1))
    assert not find_trend([n * n for n in range(4000)] + [7] * 350)


@SLOW
def test_identify_unsettled_pattern_reports_population_trend(cli):
    # This glider reaches the block only after 16,000 generations.
    text = cli("identify", "-", input="bo$2bo$3o4000$4002b2o$4002b2o!")
    assert "by generation 2,000. So far, its population is steady at 9" in text


@SLOW
def test_identify_extends_search_only_for_small_population(cli, monkeypatch):
    monkeypatch.setattr("host_sim.life.census.MAX_POPULATION", 0)
    assert "by generation 6,000. So far" in cli("identify", "acorn")
    assert "generation 50." in cli("identify", "acorn", "-g", 50)
    blocks = "$$$".join(["2o2b" * 50 + "$" + "2o2b" * 50] * 5)  # 1,000 cells, far from the acorn
    text = cli("identify", "-", input=f"bo$3bo$2o2b3o900${blocks}!")
    assert "by generation 2,000. A larger" in text


def test_identify_b0_rule_on_plane_fails(cli):
    assert "B0" in cli.assert_fails("identify", "glider", "--rule", "B0/S")
