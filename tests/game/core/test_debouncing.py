"""Debouncing and the input queue: each press counts once, even while the main loop is blocked."""

import itertools
import random

import pytest
from minimal_game import boot_minimal_game, create_minimal_game

from support import mark_slow_after_first
from support.picos import RANDOMIZE_PIN, START_PIN, press_with_bounce, run_script


def stall_next_spi_write(pico, duration_ms):
    """Block the main loop for `duration_ms` at its next write to the display."""

    def stall(*_):
        del pico.display.chain.shift
        pico.processor.advance_clock(1000 * duration_ms)

    pico.display.chain.shift = stall


@pytest.mark.parametrize(
    ("hold_ms", "press_count"), mark_slow_after_first((20, 15), (20, 300), (30, 300), (400, 300))
)
def test_debouncer_bouncy_press_counts_once_within_19_ms(hold_ms, press_count):
    pico, rng = boot_minimal_game(), random.Random(hold_ms)
    for count in range(1, press_count):
        pico.run(rng.uniform(0, 7))
        pressed_ms = pico.now_ms
        press_with_bounce(pico, RANDOMIZE_PIN, rng, hold_ms)
        assert len(pico.frames) == 1 + count
        assert pico.frames[-1][0] - pressed_ms <= 19
        press_with_bounce(pico, START_PIN, rng, hold_ms)
        assert pico.led


def test_debouncer_one_slow_bounce_per_edge_counts_once():
    pico = boot_minimal_game()
    for count, (phase_ms, bounce_ms) in enumerate(itertools.product(range(5), range(1, 10)), 1):
        pico.run(phase_ms)
        for final_state in (True, False):
            for is_pressed, ms in (
                (final_state, bounce_ms),
                (not final_state, 10 - bounce_ms),
                (final_state, 30),
            ):
                pico.set_button(RANDOMIZE_PIN, is_pressed=is_pressed)
                pico.run(ms)
        assert len(pico.frames) == 1 + count


def test_debouncer_one_ms_glitch_is_ignored_in_either_state():
    pico = boot_minimal_game()
    for steady_state in (False, True):
        pico.set_button(START_PIN, is_pressed=steady_state)
        for phase in range(60):
            pico.run(10 + phase / 10)
            pico.set_button(START_PIN, is_pressed=not steady_state)
            pico.run(1)
            pico.set_button(START_PIN, is_pressed=steady_state)
            assert pico.get_status()[1] == ("running" if steady_state else "stopped")


def test_input_queue_during_stall_keeps_every_tap():
    pico = boot_minimal_game(display={"down": 32, "spi_hz": 100_000})
    run_script(pico, "wait 0.2")
    stall_next_spi_write(pico, 400)
    run_script(pico, "press randomize; press start; press start; press start; wait 0.3")
    assert pico.get_status()[1] == "running"


def test_input_queue_during_slow_timer_callback_keeps_tap():
    boot_source = b"import machine, time\n"
    boot_source += b"t = machine.Timer(mode=0, period=300, callback=lambda _: time.sleep_ms(400))"
    pico = boot_minimal_game(files={"boot.py": boot_source})
    run_script(pico, "wait 0.2; press start")
    assert pico.get_status()[1] == "stopped"
    run_script(pico, "wait 0.3")
    assert pico.get_status()[1] == "running"


@pytest.mark.slow
@pytest.mark.parametrize("ends_pressed", [False, True])
@pytest.mark.parametrize("stall_ms", [0, 2000])
def test_input_queue_after_edge_flood_leaves_no_button_stuck(ends_pressed, stall_ms):
    pico, rng = boot_minimal_game(), random.Random(1)
    stall_next_spi_write(pico, stall_ms)
    run_script(pico, "press randomize")
    for count in range(6000):
        pico.set_button(RANDOMIZE_PIN, is_pressed=count % 2)
        pico.run(rng.uniform(0.01, 0.4))
    pico.set_button(RANDOMIZE_PIN, is_pressed=ends_pressed)
    pico.run(100 + stall_ms)
    pico.frames.clear()
    pico.run(3000)
    assert (
        len(pico.frames) == 3 * ends_pressed
    )  # a new field each second, for as long as it is held
    pico.set_button(RANDOMIZE_PIN, is_pressed=False)
    run_script(pico, "wait 0.1; press start")
    assert pico.get_status()[1] == "running"
    assert pico.console.count("\n") == 1


@pytest.mark.parametrize("edge_count", [253, 255, 257, 259])
def test_input_queue_at_capacity_keeps_last_edge(edge_count):
    pico = boot_minimal_game()
    stall_next_spi_write(pico, 600)
    run_script(pico, "press randomize")  # its release is one more edge
    for edge in range(edge_count):
        pico.set_button(START_PIN, is_pressed=edge % 2 == 0)
        pico.run(1)
    pico.run(500)
    assert pico.get_status()[1] == "running"


def test_input_queue_during_flood_on_other_button_keeps_tap():
    pico = boot_minimal_game()
    stall_next_spi_write(pico, 200)
    run_script(pico, "press randomize")
    for tenth_ms in range(900):
        pico.set_button(RANDOMIZE_PIN, is_pressed=tenth_ms % 2 == 0)
        pico.set_button(START_PIN, is_pressed=500 <= tenth_ms < 800)
        pico.run(0.1)
    pico.run(100)
    assert pico.get_status()[1] == "running"


def test_startup_with_button_capacitors_waits_for_pulls_to_charge():
    pico = create_minimal_game()
    pico.set_button(RANDOMIZE_PIN, is_pressed=True)
    pico.set_button(START_PIN, is_pressed=True)
    pico.power_up()
    pico.run(15)
    for pin in (RANDOMIZE_PIN, START_PIN):
        pico.set_button(pin, is_pressed=False)
    pico.run(200)
    assert pico.get_status()[1] == "stopped"
    assert pico.console == "LED Life is ready.\n"


def test_buttons_active_high_behave_like_active_low():
    active_high, active_low = boot_minimal_game(pins={"pressed": "High"}), boot_minimal_game()
    for pico in (active_high, active_low):
        run_script(pico, "press randomize; press start; wait 2; hold randomize 1.5; reboot both")
    assert active_high.frames == active_low.frames
    assert active_high.wiring.parts["randomize"].active_level == "high"
    assert 'may need pressed = "low"' in active_high.console
    assert 'may need pressed = "high"' in active_low.console
