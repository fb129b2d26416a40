"""The soup search, which gives Randomize a long-lived field."""

import random
import statistics

import pytest

from ledlife.life import Life
from ledlife.soup_generator import SoupGenerator
from ledlife.soup_search import SoupSearch
from support import reference_life
from support.picos import boot_virtual_pico, run_script


def measure_lifetime(picture, **rule):
    """Return the number of distinct states that `picture` reaches, by the reference."""
    return sum(
        reference_life.find_first_repeat(reference_life.parse_field(picture), size=(8, 8), **rule)
    )


def render_rows(field):
    return tuple("".join(".#"[word >> col & 1] for col in range(8)) for word in field)


def create_generator():
    return SoupGenerator(8, 8, random.Random(2).getrandbits)


@pytest.mark.parametrize("press_count", [5, pytest.param(60, marks=pytest.mark.slow)])
def test_randomize_after_three_idle_seconds_has_median_lifetime_of_ninety(press_count):
    pico = boot_virtual_pico()
    fields = []
    for _ in range(press_count):
        run_script(pico, "wait 3; press randomize")
        fields.append(pico.picture)
    assert statistics.median(map(measure_lifetime, fields)) >= 90
    assert len(set(fields)) == press_count


def test_randomize_without_idle_time_shows_new_field_at_once():
    pico = boot_virtual_pico()
    for _ in range(5):
        previous_frame, pressed_ms = pico.picture, pico.now_ms
        run_script(pico, "hold randomize 0.01")
        assert pico.picture != previous_frame
        assert pico.frames[-1][0] - pressed_ms < 12


def test_soup_search_without_long_lived_soup_returns_best_of_32():
    life = Life(8, 8, True, "B/S23")  # nothing is born, so every lifetime is short
    same_seed_generator = create_generator()
    soups = SoupSearch(create_generator(), 0.35, lambda: life)
    while soups.advance_search():
        pass
    candidates = [render_rows(same_seed_generator.generate_soup(0.35)) for _ in range(32)]
    best = max(candidates, key=lambda picture: measure_lifetime(picture, birth=(), survival=(2, 3)))
    assert render_rows(soups.take()) == best != candidates[0]


def test_soup_search_steps_once_per_call_and_stops_at_first_long_lived_soup():
    class StepCountingLife(Life):
        def step(self, field):
            step_counts[-1] += 1
            return super().step(field)

    life, same_seed_generator, step_counts = StepCountingLife(8, 8, True), create_generator(), [0]
    soups = SoupSearch(create_generator(), 0.35, lambda: life)
    while soups.advance_search():
        step_counts.append(0)
    candidates = (render_rows(same_seed_generator.generate_soup(0.35)) for _ in range(32))
    expected = next(picture for picture in candidates if measure_lifetime(picture) >= 100)
    assert render_rows(soups.take()) == expected
    assert max(step_counts) == 1


@pytest.mark.parametrize(("name", "value"), [("rule", "B36/S23"), ("wrap", False)])
def test_soup_search_after_parameter_change_discards_best_soup(name, value):
    life = Life(8, 8, True)
    changed, unchanged = (SoupSearch(create_generator(), 0.35, lambda: life) for _ in range(2))
    while changed.advance_search() | unchanged.advance_search():
        pass
    best_soup = unchanged.take()
    setattr(life, name, value)
    assert changed.take() != best_soup
