"""The effect of each button press and hold."""

import itertools
import random

import pytest

from host_sim.testing import Pico
from support import mark_slow_after_first
from support.picos import START_PIN, boot_virtual_pico, parse_picture, press_with_bounce, run_script
from support.reference_life import step_picture

GLIDER = parse_picture("........ ........ ...#.... ....#... ..###... ........ ........ ........")
GLIDER_GENERATION_1 = parse_picture(
    "........ ........ ........ ..#.#... ...##... ...#.... ........ ........"
)
BLINKER = parse_picture("........ ........ ........ ..###... ........ ........ ........ ........")


@pytest.mark.parametrize(("seed_count", "minutes"), mark_slow_after_first((2, 0.1), (20, 10)))
def test_power_up_shows_random_field_and_stays_stopped(seed_count, minutes):
    picos = [boot_virtual_pico(seed) for seed in range(seed_count)]
    assert len({pico.picture for pico in picos}) == seed_count
    picos[0].run(60_000 * minutes)
    assert len(picos[0].frames) == 1
    assert not picos[0].led


def test_start_stop_press_steps_after_one_second_and_second_press_pauses():
    with Pico(pattern="glider") as pico:
        pico.wait(0.4)
        pico.press("start")
        pico.wait(0.89)
        assert pico.picture == GLIDER
        assert pico.led is True
        pico.wait(0.02)
        assert pico.picture == GLIDER_GENERATION_1
        pico.press("start")
        pico.wait(60)
        assert pico.picture == GLIDER_GENERATION_1
        assert pico.led is False


def test_start_stop_resume_waits_full_interval():
    with Pico(pattern="glider") as pico:
        pico.press("start")
        pico.wait(0.8)
        pico.press("start")
        pico.press("start")
        pico.wait(0.89)
        assert pico.picture == GLIDER


def test_randomize_press_stops_and_shows_new_field():
    pico = boot_virtual_pico(game={"pattern": "glider"})
    run_script(pico, "press start; wait 1; press randomize; wait 10")
    assert [frame for _, frame in pico.frames[:2]] == [GLIDER, GLIDER_GENERATION_1]
    assert len(pico.frames) == 3
    assert pico.get_status() == (0, "stopped")


@pytest.mark.parametrize("step_ms", mark_slow_after_first(2000, 20, 333, 1000, 1003, 1501, 60_000))
def test_play_generations_match_reference_at_step_interval(step_ms):
    pico = boot_virtual_pico(game={"pattern": "loop-132", "step_ms": step_ms})
    generation_count = 150 if step_ms < 2000 else 5
    run_script(pico, f"press start; wait {step_ms * generation_count / 1000}")
    assert len(pico.frames) > generation_count
    for (previous_ms, previous_frame), (current_ms, frame) in itertools.pairwise(pico.frames[1:]):
        assert current_ms - previous_ms == pytest.approx(step_ms, abs=1.5)
        assert frame == step_picture(previous_frame)


@pytest.mark.slow
def test_play_with_dead_field_stays_blank():
    pico = boot_virtual_pico(game={"pattern": "blinker", "rule": "B/S"})
    run_script(pico, "press start; wait 600")
    assert [frame for _, frame in pico.frames] == [BLINKER, ("." * 8,) * 8]
    assert pico.get_status() == (600, "running")


@pytest.mark.slow
@pytest.mark.parametrize(
    "tables",
    [
        {"display": {"across": 8, "down": 4, "module": "generic", "snake": True}},
        {"display": {"down": 32, "spi_hz": 100_000}, "pins": {"clk": 11, "din": 12}},
    ],
)
def test_start_stop_30_ms_tap_counts_on_slowest_boards(tables):
    pico = boot_virtual_pico(**tables, game={"step_ms": 20, "rule": "1234/34/48", "ambient": True})
    rng = random.Random(1)
    for phase_ms in range(0, 75, 3):
        pico.run(phase_ms)
        press_with_bounce(pico, START_PIN, rng)
        pico.run(150)
        assert pico.get_status()[1] == "stopped"
        run_script(pico, "press start; wait 0.1")
        assert pico.get_status()[1] == "running"


def test_button_held_at_power_up_is_ignored_and_reported():
    pico = boot_virtual_pico(held_pins=[START_PIN])
    pico.run(5000)
    assert "Start/Stop is down at power-up" in pico.console
    assert "miswired" in pico.console
    assert pico.get_status() == (0, "stopped")
    run_script(pico, "press randomize")
    assert len(pico.frames) == 2
    pico.set_button(START_PIN, is_pressed=False)
    run_script(pico, "wait 0.1; press start")
    assert pico.led
    run_script(pico, "hold start 1")
    assert pico.get_status()[1] == "ambient"


def test_hold_of_one_second_with_initial_bounce_counts():
    pico = boot_virtual_pico()
    for is_pressed, ms in ((True, 1), (False, 8), (True, 991), (False, 50)):
        pico.set_button(START_PIN, is_pressed=is_pressed)
        pico.run(ms)
    assert pico.get_status()[1] == "ambient"


def test_randomize_hold_cycles_gallery_and_release_keeps_frame():
    pico = boot_virtual_pico(game={"gallery": ["glider", "blinker"]})
    pressed_ms = pico.now_ms
    run_script(pico, "hold randomize 3.5; wait 5")
    assert [(round(ms - pressed_ms, -2), frame) for ms, frame in pico.frames[2:]] == [
        (1000, GLIDER),
        (2000, BLINKER),
        (3000, GLIDER),
    ]
    assert not pico.led
    run_script(pico, "hold randomize 1")
    assert pico.picture == BLINKER


def test_randomize_hold_with_empty_gallery_keeps_random_field():
    pico = boot_virtual_pico(game={"gallery": []})
    run_script(pico, "hold randomize 3")
    assert len(pico.frames) == 2


@pytest.mark.parametrize(
    ("steps", "expected_state"),
    [
        ("hold start 0.98", "running"),
        ("hold start 1", "ambient"),
        pytest.param("wait 0.003; hold start 1", "ambient", marks=pytest.mark.slow),
        ("press start; hold start 4", "ambient"),
        ("hold start 1.5; press start", "stopped"),
        pytest.param("hold start 1.5; press randomize", "stopped", marks=pytest.mark.slow),
        pytest.param("hold start 1.5; press start; press start", "running", marks=pytest.mark.slow),
        ("hold randomize 1", "gallery"),
        ("hold both 0.95", "running"),
        ("hold both 1", "settings"),
        ("reboot both; wait 5", "test picture"),
        ("reboot both; press start", "running"),
        ("reboot both; press randomize", "stopped"),
    ],
)
def test_button_sequence_selects_expected_mode(steps, expected_state):
    pico = boot_virtual_pico()
    run_script(pico, steps)
    assert pico.get_status()[1] == expected_state
    assert pico.led == (expected_state in ("running", "ambient"))


def test_display_test_numbers_modules_in_chain_order():
    pico = boot_virtual_pico(
        held_pins=[8, 9], display={"across": 6, "down": 2, "snake": True}, game={"ambient": True}
    )
    assert pico.picture == parse_picture("""
        ####....####....####....####....####....####....
        #.......#.......#.......#.......#.......#.......
        ................................................
        .....###.....###.....#.#.....###.....###......#.
        .....#.......#.......#.#.......#.......#.....##.
        .....###.....###.....###.....###.....###......#.
        .....#.#.......#.......#.......#.....#........#.
        .....###.....###.......#.....###.....###.....###
        ####....####....####....####....####....####....
        #.......#.......#.......#.......#.......#.......
        ................................................
        .....###.....###.....###..#..###..#...#...#..###
        .......#.....#.#.....#.#.##..#.#.##..##..##....#
        .......#.....###.....###..#..#.#..#...#...#..###
        .......#.....#.#.......#..#..#.#..#...#...#..#..
        .......#.....###.....###.###.###.###.###.###.###
    """)
