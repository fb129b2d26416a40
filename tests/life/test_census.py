"""What a pattern on the plane leaves behind, against published results and the reference."""

import json
import random

import pytest

from host_sim.formats.loader import load_pattern_file, parse_pattern_file
from host_sim.life.census import take_census
from host_sim.life.evolution import create_first_generation
from host_sim.life.objects import build_pattern
from host_sim.life.rules import Rule, parse_rule
from support import reference_life
from support.random_scenarios import list_seeds, to_field

GLIDER_CELLS = [(0, 1), (1, 2), (2, 0), (2, 1), (2, 2)]  # it moves down and right
BLOCK_CELLS = [(0, 0), (0, 1), (1, 0), (1, 1)]


def create_pattern(*placements):
    """Return a pattern of each (cells, top, left) of `placements`."""
    return build_pattern(
        (top + row, left + col, 1) for cells, top, left in placements for row, col in cells
    )


def take_rle_census(text, rule="B3/S23", max_generation=600):
    pattern = parse_pattern_file(text.encode(), "in").pattern
    return take_census(pattern, parse_rule(rule), max_generation)


def test_identify_r_pentomino_lists_published_objects(cli):
    assert cli("identify", "r-pentomino").startswith(
        "r-pentomino stabilises at generation 1,103, as 8 blocks, 6 gliders, 4 beehives, "
        "4 blinkers, 1 boat, 1 loaf and 1 ship."
    )


@pytest.mark.slow
def test_identify_acorn_lists_published_objects(cli):
    result = json.loads(cli("identify", "acorn", "--format", "json"))
    assert result["kind"] == "stable"
    assert result["settled_at"] == 5206
    assert result["population"] == {
        "since": 5206,
        "period": 1,
        "gain": 0,
        "least": 633,
        "most": 633,
    }
    counts = [41, 34, 30, 13, 8, 5, 3, 2, 2, 1]
    names = "blinker block beehive glider boat loaf ship barge pond mango"
    assert result["objects"] == dict(zip(names.split(), counts, strict=True))


@pytest.mark.slow
def test_census_r_pentomino_needs_limit_of_1103():
    start = load_pattern_file("r-pentomino").pattern
    assert take_census(start, Rule(), 1102) is None
    assert take_census(start, Rule(), 1103).first_generation.number == 1103


@pytest.mark.parametrize(
    ("text", "expected_counts"),
    [
        ("bo$obo$bo!", {"tub": 1}),
        ("2b2o$bobo$obo$bo!", {"long boat": 1}),
        ("bo$2o$2o$o!", {"toad": 1}),
        ("2b2o$3bo$o$2o!", {"beacon": 1}),
        ("4o$o3bo$o$bo2bo!", {"lwss": 1}),
        ("b5o$o4bo$5bo$o3bo$2bo!", {"mwss": 1}),
        ("b6o$o5bo$6bo$o4bo$2b2o!", {"hwss": 1}),
        ("10o!", {"pentadecathlon": 1}),
        ("2ob2o$2ob2o!", {"block": 2}),
        ("2o$o2bo$2b2o!", {"still life of 6 cells": 1}),  # its halves need each other
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", {"blinker": 4}),
        ("3b2o$2bo2bo$o2bobo$4bo$ob2o$bo!", {"period-4 oscillator of 12 cells": 1}),
    ],
)
def test_census_names_or_describes_each_object(text, expected_counts):
    assert take_rle_census(text).object_counts == expected_counts


def test_census_names_pulsar():
    assert take_census(load_pattern_file("pulsar").pattern, Rule(), 0).object_counts == {
        "pulsar": 1
    }


def test_census_under_other_rule_describes_objects():
    census = take_rle_census("bo$2bo$3o9$2o$2o!", "HighLife")
    assert census.object_counts == {"period-4 spaceship of 5 cells": 1, "still life of 4 cells": 1}


def test_census_glider_100_cells_from_block_in_its_path_has_not_settled():
    start = create_pattern((GLIDER_CELLS, 0, 0), (BLOCK_CELLS, 100, 100))
    assert take_census(start, Rule(), 300) is None
    assert take_census(start, Rule(), 2000).first_generation.number > 380


@pytest.mark.parametrize(("block_col", "is_settled_early"), [(100, False), (110, True)])
def test_census_far_from_origin_tells_collision_from_near_miss(block_col, is_settled_early):
    start = create_pattern((GLIDER_CELLS, 0, 0), (BLOCK_CELLS, 100, block_col))
    start = start.move_to(10**18, -(10**18))
    census = take_census(start, Rule(), 100)
    assert bool(census) == is_settled_early
    assert not census or census.first_generation.pattern == start


def test_census_gliders_on_crossing_paths_have_not_settled():
    mirrored = [(row, -col) for row, col in GLIDER_CELLS]
    assert not take_census(create_pattern((GLIDER_CELLS, 0, 0), (mirrored, 0, 200)), Rule(), 200)
    assert take_census(create_pattern((GLIDER_CELLS, 0, 0), (mirrored, 50, 200)), Rule(), 0)


def test_census_gun_with_block_in_its_path_is_not_a_gun():
    gun = list(to_field(load_pattern_file("gosper-gun").pattern))
    assert take_census(create_pattern((gun, 0, 0), (BLOCK_CELLS, -50, -50)), Rule(), 600).is_gun
    assert not take_census(create_pattern((gun, 0, 0), (BLOCK_CELLS, 300, 313)), Rule(), 600)


@pytest.mark.parametrize("seed", list_seeds(120, quick_count=3))
def test_census_of_random_soup_holds_in_reference_and_at_distant_generation(seed):
    rng = random.Random(seed)
    start = build_pattern((rng.randrange(6), rng.randrange(6), 1) for _ in range(14)).move_to(0, 0)
    census = take_census(start, Rule(), 10_000)
    settled_at = census.first_generation.number
    first = create_first_generation(start, Rule(), None)
    population = census.first_generation.population
    assert first.advance(settled_at + census.period * 10**6).population == population

    # From `settled_at`, but not before it, each cell recurs in place or at a spaceship's offset.
    def is_periodic(field):
        later = field
        for _ in range(5 * census.period):
            later = reference_life.step_field(later)
        offsets = [[round(speed * 5 * census.period) for speed in v] for v in census.velocities]
        return len(later) == len(field) and all(
            any((row + down, col + right) in later for down, right in offsets) for row, col in field
        )

    assert is_periodic(to_field(first.advance(settled_at).pattern))
    assert not settled_at or not is_periodic(to_field(first.advance(settled_at - 1).pattern))
