"""Compares each engine with the reference implementation."""

import itertools
import random
from functools import partial

import pytest

from host_sim.formats.loader import load_pattern_file, parse_pattern_file
from host_sim.life import finite_grid, hashlife
from host_sim.life.bounds import Bounds
from host_sim.life.cycle_detection import find_cycle
from host_sim.life.evolution import create_first_generation, iterate_generations, select_generations
from host_sim.life.generation import SizeLimitError
from host_sim.life.hashlife import create_hashlife_generation
from host_sim.life.rules import Rule, parse_rule
from ledlife.life import Life
from support import reference_life
from support.random_scenarios import (
    create_random_scenario,
    list_seeds,
    to_field,
    to_reference_parameters,
)

GLIDER = load_pattern_file("glider").pattern


def get_nth(generations, number):
    return next(itertools.islice(generations, number, None))


def parse_pattern(text):
    return parse_pattern_file(text.encode(), "in").pattern


def assert_matches_reference(generations, start, rule, bounds):
    """Assert every property of each of `generations`, which must be in ascending order."""
    expected, number = to_field(start), 0
    for generation in generations:
        for _ in range(generation.number - number):
            expected = reference_life.step_field(expected, **to_reference_parameters(rule, bounds))
        number = generation.number
        assert to_field(generation.pattern) == expected
        assert generation.cells == {(*position, state) for position, state in expected.items()}
        assert generation.population == len(expected)
        assert generation.get_bounding_box() == generation.pattern.bounding_box


@pytest.mark.parametrize("seed", list_seeds(30, quick_count=2))
def test_sparse_engine_with_random_rule_matches_reference(seed):
    scenario = create_random_scenario(random.Random(seed), is_finite=False)
    assert_matches_reference(itertools.islice(iterate_generations(*scenario), 36), *scenario)


@pytest.mark.parametrize("seed", list_seeds(40, quick_count=3))
@pytest.mark.parametrize("engine", ["hashlife", "folded grid"])
def test_plane_engine_with_random_jumps_matches_reference(seed, engine):
    rng = random.Random(seed)
    start, rule, _ = create_random_scenario(rng, is_finite=False)
    start = start.move_to(rng.randint(-99, 99), rng.randint(-99, 99))
    if engine == "hashlife":
        generations = [create_hashlife_generation(start, rule)]
    else:
        generations = [create_first_generation(start, rule, None)]
    for count in rng.sample([0, 1, 3, rng.randrange(38)], 4):
        generations.append(generations[-1].advance(count))
    assert generations[-1].number >= 4
    assert_matches_reference(generations, start, rule, None)


@pytest.mark.parametrize("cells_per_squared_word_count", [1, 7, 500])
@pytest.mark.parametrize("seed", list_seeds(10, quick_count=1))
def test_folded_grid_of_every_small_size_matches_reference(
    monkeypatch, seed, cells_per_squared_word_count
):
    monkeypatch.setattr(finite_grid, "_CELLS_PER_SQUARED_WORD_COUNT", cells_per_squared_word_count)
    rng = random.Random(seed)
    for size in [*itertools.product(range(1, 8), repeat=2), (3, 23), (33, 11)]:
        scenario = create_random_scenario(rng, is_finite=True, size=size, allows_b0=True)
        assert_matches_reference(itertools.islice(iterate_generations(*scenario), 4), *scenario)


@pytest.mark.parametrize("min_gmp_cell_count", [0, 10**6])
@pytest.mark.parametrize("seed", list_seeds(60, quick_count=8))
def test_folded_grid_with_wide_guards_matches_reference(monkeypatch, seed, min_gmp_cell_count):
    rng = random.Random(seed)
    monkeypatch.setattr(finite_grid, "_CELLS_PER_SQUARED_WORD_COUNT", rng.choice([3, 12, 500]))
    monkeypatch.setattr(finite_grid, "_COLUMNS_PER_SQUARED_GUARD_WIDTH", 1)
    monkeypatch.setattr(finite_grid, "_MIN_GMP_CELL_COUNT", min_gmp_cell_count)
    size = rng.randint(4, 26), rng.randint(4, 26)
    start, rule, _ = create_random_scenario(rng, is_finite=True, size=size, allows_b0=True)
    bounds = Bounds(*size, wrap=seed % 4 != 0)
    generations = [create_first_generation(start, rule, bounds)]
    for count in 2, 5, 11:
        generations.append(generations[-1].advance(count))
    assert_matches_reference(generations, start, rule, bounds)


@pytest.mark.parametrize("seed", list_seeds(40, quick_count=6))
def test_finite_grid_skips_whole_periods_to_distant_generation(seed):
    rng = random.Random(seed)
    start, rule, bounds = create_random_scenario(rng, is_finite=True, size=(3, 3), allows_b0=True)
    parameters = to_reference_parameters(rule, bounds)
    cycle_start, period = reference_life.find_first_repeat(to_field(start), **parameters)
    number = 10**12 - rng.randrange(100)
    expected = to_field(start)
    for _ in range(cycle_start + (number - cycle_start) % period):
        expected = reference_life.step_field(expected, **parameters)
    generation = create_first_generation(start, rule, bounds).advance(number)
    assert generation.number == number
    assert to_field(generation.pattern) == expected


@pytest.mark.parametrize("bounds", [None, Bounds(7, 9, wrap=True)])
@pytest.mark.parametrize(
    ("numbers", "expected_numbers"),
    [
        (range(0), [0]),
        (range(0, 7, 3), [0, 3, 6, 7]),
        (range(0, 80, 40), [0, 40, 80]),
        (range(9, 9), [9]),
    ],
)
def test_select_generations_yields_each_step_and_the_last(bounds, numbers, expected_numbers):
    generations = list(select_generations(GLIDER, Rule(), bounds, numbers))
    assert [generation.number for generation in generations] == expected_numbers
    assert_matches_reference(generations, GLIDER, Rule(), bounds)


def test_hashlife_past_node_limit_raises_size_limit_error(monkeypatch):
    monkeypatch.setattr(hashlife, "MAX_NODE_COUNT", 500)
    first = create_hashlife_generation(parse_pattern("2o$bo!"), parse_rule("Seeds"))
    with pytest.raises(SizeLimitError, match="cache of 500 nodes"):
        first.advance(10**6)


@pytest.mark.slow
def test_sparse_engine_r_pentomino_reaches_published_size():
    generations = iterate_generations(load_pattern_file("r-pentomino").pattern, Rule(), None)
    assert get_nth(generations, 1102).pattern.population == 118
    last = next(generations).pattern
    assert last.population == 116
    assert (last.width, last.height) == (501, 525)


@pytest.mark.slow
def test_sparse_engine_does_not_step_space_between_clusters(monkeypatch):
    field_areas, step = [], Life.step

    def record_step(life, field, row_count):
        field_areas.append(life._width * len(field))
        return step(life, field, row_count)

    monkeypatch.setattr(Life, "step", record_step)
    glider = get_nth(iterate_generations(GLIDER, Rule(), None), 4000).pattern
    assert (glider.top, glider.left) == (1000, 1000)
    assert max(field_areas) == 5 * 67
    corners = parse_pattern("3o3000b3o3000$3o3000b3o!")
    assert get_nth(iterate_generations(corners, Rule(), None), 100).pattern == corners
    assert max(field_areas) == 10 * 2 * 67


@pytest.mark.parametrize("seed", list_seeds(12, quick_count=4))
def test_sparse_engine_with_distant_clusters_that_meet_matches_reference(seed):
    rng = random.Random(seed)
    # Under Seeds these four cells move east by one cell per generation, and their reflection west.
    rule = Rule((2,), (), rng.choice([2, 3]))
    distance, row_offset = rng.randrange(60, 140), rng.randrange(-3, 4)
    spaceship = [(0, 0), (1, 1), (2, 1), (3, 0)]
    cells = {*spaceship, *((row + row_offset, distance - col) for row, col in spaceship)}
    cells = {(col, row) for row, col in cells} if seed % 3 == 0 else cells
    start = parse_pattern("#Life 1.06\n" + "".join(f"{col} {row}\n" for row, col in cells))
    generations = itertools.islice(iterate_generations(start, rule, None), 80)
    assert_matches_reference(generations, start, rule, None)


@pytest.mark.slow
def test_generation_pattern_past_cell_limit_raises_size_limit_error():
    blinker_and_block = parse_pattern("4093b3o4094$2o$2o!")
    generations = iterate_generations(blinker_and_block.move_to(0, 0), Rule(), None)
    assert len(next(generations).pattern.states) == 2**24
    assert next(generations).pattern.height == 4097  # but one column narrower
    two_blocks = parse_pattern("2000b3o2091b2o$4094b2o4093$2o$2o!")
    with pytest.raises(SizeLimitError, match=r"generation 1 .* limit of 16,777,216"):
        _ = get_nth(iterate_generations(two_blocks, Rule(), None), 1).pattern


@pytest.mark.parametrize("trial_count", [15, pytest.param(150, marks=pytest.mark.slow)])
def test_find_cycle_with_any_limit_matches_reference(trial_count):
    rng, settled_count = random.Random(1), 0
    for trial in range(trial_count):
        start, rule, bounds = create_random_scenario(rng, is_finite=trial % 3)
        limit = rng.randrange(25)
        parameters = to_reference_parameters(rule, bounds)
        expected = reference_life.find_first_repeat(to_field(start), limit, **parameters)
        cycle = find_cycle(partial(iterate_generations, start, rule, bounds), limit)
        assert (cycle.settled_at, cycle.period) == expected
        assert cycle.last_generation.number == (sum(expected) if expected[1] else limit)
        settled_count += bool(cycle.period)
    assert 0.2 * trial_count < settled_count < 0.8 * trial_count


@pytest.mark.parametrize(
    ("name", "bounds", "limit", "expected"),
    [
        ("loop-132", Bounds(8, 8, wrap=True), 132, (0, 132)),
        ("loop-132", Bounds(8, 8, wrap=True), 131, (None, None)),
        ("queen-bee", None, 100, (0, 30)),
        ("glider", None, 200, (None, None)),
    ],
)
def test_find_cycle_finds_long_period_only_within_limit(name, bounds, limit, expected):
    replay = partial(iterate_generations, load_pattern_file(name).pattern, Rule(), bounds)
    assert find_cycle(replay, limit)[1:] == expected
