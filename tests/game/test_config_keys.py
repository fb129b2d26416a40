"""The effect of each board-file key on the display. Layouts and pins are in test_display.py."""

import itertools

import pytest

from support import mark_slow_after_first, reference_life
from support.picos import boot_virtual_pico, run_script


def get_live_cells(field):
    return {cell for cell, state in field.items() if state == 1}


@pytest.mark.parametrize("edges", ["wrap", "dead"])
@pytest.mark.parametrize(
    ("rule", "parameters"),
    mark_slow_after_first(
        ("Life", {}),
        ("B36/S125", {"birth": (3, 6), "survival": (1, 2, 5)}),
        ("B2/S34H", {"birth": (2,), "survival": (3, 4), "neighbours": "H"}),
        ("B13/S02V", {"birth": (1, 3), "survival": (0, 2), "neighbours": "V"}),
        ("B08/S", {"birth": (0, 8), "survival": ()}),
        ("345/2/4", {"birth": (2,), "survival": (3, 4, 5), "states": 4}),
        ("B2/S1/C12H", {"birth": (2,), "survival": (1,), "states": 12, "neighbours": "H"}),
    ),
)
def test_rule_and_edges_keys_match_reference(rule, parameters, edges, create_pico):
    pico = create_pico(display={"across": 5}, game={"rule": rule, "edges": edges, "step_ms": 200})
    field = reference_life.parse_field(pico.picture)
    pico.press("start")
    for _ in range(15):
        pico.wait(0.2)
        field = reference_life.step_field(field, (40, 8), edges == "wrap", **parameters)
        assert set(reference_life.parse_field(pico.picture)) == get_live_cells(field)


@pytest.mark.parametrize("density", mark_slow_after_first(0.9, 0.05, 0.35))
def test_density_key_sets_live_fraction(density, create_pico):
    pico = create_pico(display={"across": 8, "down": 4}, game={"density": density})
    assert "".join(pico.picture).count("#") / 2048 == pytest.approx(density, abs=0.03)


@pytest.mark.parametrize(
    ("pins", "requested_hz", "expected_hz"),
    mark_slow_after_first(
        ({}, 100_000, 100_000),
        ({}, 2_000_000, 2_000_000),
        ({"clk": 11, "din": 12}, 100_000, 92_000),
        ({"clk": 11, "din": 12}, 2_000_000, 350_000),
    ),
)
def test_spi_hz_key_sets_clock_frequency(pins, requested_hz, expected_hz):
    pico = boot_virtual_pico(pins=pins, display={"across": 8, "spi_hz": requested_hz})
    times_ms, shift = [], pico.display.chain.shift
    pico.display.chain.shift = lambda *word: (times_ms.append(pico.now_ms), shift(*word))
    run_script(pico, "press randomize")
    loop_iteration_ms = 0.005
    word_ms = min(end - start for start, end in itertools.pairwise(times_ms)) - loop_iteration_ms
    assert 16_000 / word_ms == pytest.approx(expected_hz, rel=0.02)


@pytest.mark.parametrize("level", [0, 9, 15])
def test_brightness_key_sets_display_intensity(level, create_pico):
    assert create_pico(display={"brightness": level}).brightness == level


def test_pattern_key_preserves_dying_cells(tmp_path, create_pico):
    (tmp_path / "a.rle").write_text("x = 3, y = 2, rule = /2/4\n2A$CB.A!")
    pico = create_pico(game={"rule": "/2/4", "pattern": str(tmp_path / "a.rle")})
    field = {(3, 2): 1, (3, 3): 1, (4, 2): 3, (4, 3): 2, (4, 5): 1}
    pico.press("start")
    for _ in range(4):
        assert set(reference_life.parse_field(pico.picture)) == get_live_cells(field)
        field = reference_life.step_field(field, (8, 8), birth=(2,), survival=(), states=4)
        pico.wait(1)
