"""The text formats that `run` writes."""

import json
import random
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_sim.common.reporter import Reporter
from host_sim.export.text import OutputFormat, format_generation
from host_sim.formats import rle
from host_sim.formats.loader import parse_pattern_file
from host_sim.formats.placement import place_pattern
from host_sim.life.evolution import create_first_generation
from host_sim.life.pattern import crop_pattern
from host_sim.life.rules import Rule
from host_sim.scenario import Scenario
from support.random_scenarios import create_random_scenario, list_seeds


@pytest.mark.parametrize("seed", list_seeds(100, quick_count=10))
def test_format_generation_output_parses_to_same_scenario(seed):
    rng = random.Random(seed)
    start, rule, bounds = create_random_scenario(rng, is_finite=seed % 2)
    generation = create_first_generation(start, rule, bounds).advance(rng.randrange(4))
    for name in ["rle", "json"] + ["cells", "picture", "coords"] * (rule.states == 2):
        chunks = format_generation(
            OutputFormat(name), generation, Scenario("", start, rule, bounds)
        )
        pattern_file = parse_pattern_file("".join(chunks).encode(), name)
        assert place_pattern(pattern_file, rule, bounds, Reporter()) == generation.pattern, name
        if name != "coords":
            assert pattern_file.parse_rule() == rule
            assert pattern_file.parse_bounds() == bounds


@pytest.mark.slow
@given(st.integers(1, 200), st.binary(max_size=600))
def test_format_rle_keeps_every_state_in_lines_of_70(width, states):
    pattern = crop_pattern(-3, 4, width, states)
    text = rle.format_rle(pattern, Rule(states=256), None, "any")
    assert parse_pattern_file(text.encode(), "in").pattern == pattern
    assert max(map(len, text.splitlines())) <= 70


@pytest.mark.slow
@pytest.mark.parametrize("output_format", [OutputFormat.JSON, OutputFormat.COORDS])
def test_format_generation_streams_long_cell_list(cli, output_format):
    square = "400o$" * 400
    start = parse_pattern_file(square.encode(), "in").pattern
    generation = create_first_generation(start, Rule(), None)
    tracemalloc.start()
    try:
        chunks = format_generation(output_format, generation, Scenario("", start, Rule(), None))
        output_length = sum(map(len, chunks))
        assert tracemalloc.get_traced_memory()[1] < output_length
    finally:
        tracemalloc.stop()
    text = cli("run", "-", "-g", 0, "--format", output_format, input=square)
    cells = json.loads(text)["cells"] if output_format == "json" else text.splitlines()
    assert len(cells) == 160_000
