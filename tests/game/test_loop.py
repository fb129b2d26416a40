"""The main loop: tick timing, error recovery, on-board LED, console and register refresh."""

import random

import pytest

from host_sim.backends.circuit.max7219 import Max7219
from host_sim.backends.modules.time import TICKS_PERIOD
from host_sim.hardware.max7219_registers import REG_DISPLAY_TEST, REG_INTENSITY
from host_sim.testing import Pico
from support import mark_slow_after_first
from support.firmware_patches import patch_firmware_file, patch_initial_mode
from support.picos import (
    RANDOMIZE_PIN,
    START_PIN,
    boot_virtual_pico,
    create_virtual_pico,
    parse_picture,
    run_script,
    skip_clock_ahead,
    wait_for_startup,
)

ERROR_ICON = parse_picture(
    "#......# .#....#. ..#..#.. ...##... ...##... ..#..#.. .#....#. #......#"
)
STEPS = "press start; wait 3; hold randomize 2.2; hold start 1.5; wait 4"


@pytest.mark.parametrize("wrap_at_ms", mark_slow_after_first(1008, 2, 3105, 4500, 6000))
def test_loop_is_unaffected_by_ticks_ms_wraparound(wrap_at_ms):
    control_pico, wrapping_pico = boot_virtual_pico(), create_virtual_pico()
    wrapping_pico.power_up()
    skip_clock_ahead(wrapping_pico, TICKS_PERIOD - wrap_at_ms)
    wait_for_startup(wrapping_pico)
    run_script(control_pico, STEPS)
    run_script(wrapping_pico, STEPS)
    assert wrapping_pico.frames == control_pico.frames


@pytest.mark.slow
def test_loop_after_two_week_pause_resumes_normally():
    pico = boot_virtual_pico(game={"pattern": "glider"})
    run_script(pico, "press start; wait 1.5; press start")
    for _ in range(14 * 24 * 6):
        skip_clock_ahead(pico, 599_900)
        pico.run(100)
    assert pico.get_status() == (1, "stopped")
    pressed_ms = pico.now_ms
    run_script(pico, "press start; wait 2")
    assert [round(ms - pressed_ms, -2) for ms, _ in pico.frames[2:]] == [1000, 2000]


def test_late_tick_does_not_shift_schedule():
    pico = boot_virtual_pico(game={"pattern": "glider"})
    run_script(pico, "press start; wait 1.8")
    skip_clock_ahead(pico, 400)  # the second generation comes 300 ms late
    pico.run(2000)
    first_ms, _, third_ms, fourth_ms = (ms for ms, _ in pico.frames[1:])
    assert third_ms + 400 - first_ms == pytest.approx(2000, abs=2)
    assert fourth_ms + 400 - first_ms == pytest.approx(3000, abs=2)


def test_long_stall_causes_no_burst_of_generations():
    pico = boot_virtual_pico(game={"pattern": "glider"})
    run_script(pico, "press start")
    skip_clock_ahead(pico, 60_000)
    pico.run(500)
    assert pico.get_status()[0] <= 2


def fail_next_spi_write(pico):
    """Make the next display write on `pico` raise an exception inside the firmware."""

    def shift(*_):
        del pico.display.chain.shift
        raise ZeroDivisionError

    pico.display.chain.shift = shift


def test_exception_prints_traceback_shows_error_icon_and_restarts():
    pico = boot_virtual_pico(game={"pattern": "glider"})
    initial_frame = pico.picture
    fail_next_spi_write(pico)
    pico.display.chain.chips[0].registers[REG_DISPLAY_TEST] = (
        1  # the error icon must override display test
    )
    run_script(pico, "press start; wait 2")
    assert "ZeroDivisionError" in pico.console
    assert pico.picture == ERROR_ICON
    assert pico.led is False
    run_script(pico, "wait 2.1")
    assert pico.picture == initial_frame
    run_script(pico, "press start; wait 1")
    assert pico.get_status() == (1, "running")


def test_error_icon_appears_on_every_module():
    pico = boot_virtual_pico(display={"across": 2, "down": 2})
    fail_next_spi_write(pico)
    run_script(pico, "press start; wait 2")
    assert pico.picture == 2 * tuple(2 * row for row in ERROR_ICON)


def test_ambient_module_is_imported_between_first_frame_and_ready_message():
    pico = boot_virtual_pico(
        files={"lib/ledlife/ambient.py": b"import time\nprint(time.ticks_ms())\nAmbient = None"}
    )
    pico.run(100)
    compiled_ms, ready_line = pico.console.splitlines()
    assert int(compiled_ms) >= int(pico.frames[0][0]) - 1
    assert ready_line == "LED Life is ready."


def test_display_failure_is_reported_and_retried():
    pico = boot_virtual_pico()
    pico.display.chain.shift = lambda *_: 1 / 0
    run_script(pico, "press randomize; wait 7")
    assert pico.console.count("ZeroDivisionError") >= 3
    del pico.display.chain.shift
    run_script(pico, "wait 4; press start")
    assert pico.get_status() == (0, "running")


@pytest.mark.parametrize("cs", [5, 6], ids=["correct CS", "wrong CS"])
def test_onboard_led_blinks_before_first_frame(cs):
    pico = create_virtual_pico(
        files=patch_firmware_file("lib/ledlife/config.py", "cs = 5", f"cs = {cs}")
    )
    pico.power_up()
    samples = []  # (the LED is lit, a frame has been shown)
    for _ in range(300):
        pico.run(1)
        samples.append((pico.led, bool(pico.frames)))
    assert 100 <= samples.count((True, False)) < 150
    assert (True, True) not in samples
    assert samples[-1] == (False, cs == 5)


@pytest.mark.parametrize(
    "setup_steps", mark_slow_after_first("", "press start", "hold both 1", "wait 61")
)
def test_onboard_led_is_lit_while_randomize_is_pressed(setup_steps):
    pico = boot_virtual_pico(display={"sleep_after_min": 1})
    run_script(pico, setup_steps)
    for is_pressed in (True, False):
        pico.set_button(RANDOMIZE_PIN, is_pressed=is_pressed)
        for ms in (25, 1500):
            pico.run(ms)
            assert pico.led == is_pressed
            assert pico.get_status()[1] != "running"


@pytest.mark.slow
def test_console_after_startup_is_silent():
    with Pico() as pico:
        pico.hold("randomize", 2.2)
        pico.hold("start", 5)
        assert pico.console == "LED Life is ready.\n"


def test_ctrl_c_stops_loop_and_removes_interrupt_handlers():
    pico = boot_virtual_pico()
    assert pico.gpio.irqs[START_PIN].handler
    run_script(pico, "press start; wait 1; interrupt")
    assert "KeyboardInterrupt: \n" in pico.console
    assert not any(irq.handler for irq in pico.gpio.irqs)


def test_invalid_rule_in_config_shows_error_icon():
    pico = boot_virtual_pico(
        files=patch_firmware_file("lib/ledlife/config.py", '= "B3/S23"', '= "Life"')
    )
    pico.run(100)
    assert pico.picture == ERROR_ICON
    assert "ValueError" in pico.console


@pytest.mark.parametrize(
    "line",
    mark_slow_after_first(
        "from time import sleep_ms; sleep_ms(500)",
        "import time; time.sleep(0.01)",
        "from machine import Pin; Pin(15, Pin.OUT).on(); Pin(15).value()",
        "self.picture.clear(); self.picture.text('A')",
        "import math, random; random.randint(1, math.floor(6.5))",
        "from machine import SPI, Pin; SPI(0, sck=Pin(2), mosi=Pin(3))",
    ),
)
def test_custom_mode_can_call_micropython_api(line):
    pico = boot_virtual_pico(
        files=patch_initial_mode("Mode", f"def beat(self): {line}; print('ran')")
    )
    run_script(pico, "wait 2.9")
    assert pico.console == "LED Life is ready.\nran\nran\n"


@pytest.mark.parametrize("step_ms", mark_slow_after_first(999, 20, 95, 1050, 1600, 3_600_000))
@pytest.mark.parametrize(
    "steps", mark_slow_after_first("", "press start", "hold start 1", "reboot both")
)
def test_display_refresh_repairs_corrupt_registers_within_two_seconds(step_ms, steps):
    tables = {"display": {"across": 3, "brightness": 5}, "game": {"step_ms": step_ms}}
    pico, control_pico, rng = (
        boot_virtual_pico(**tables),
        boot_virtual_pico(**tables),
        random.Random(step_ms),
    )
    run_script(pico, steps)
    run_script(control_pico, steps)
    for _ in range(8):
        pico.display.chain.chips[0].registers[:] = rng.randbytes(16)
        pico.display.chain.chips[1] = Max7219(rng)
        pico.display.chain.chips[2].registers[REG_DISPLAY_TEST] = 1
        pico.display.chain.shift(rng.getrandbits(7), 7)
        for wait_ms in (1600, rng.randrange(1000)):
            pico.run(wait_ms)
            control_pico.run(wait_ms)
            assert pico.picture == control_pico.picture
            intensities = [chip.registers[REG_INTENSITY] for chip in pico.display.chain.chips]
            assert intensities == 3 * [control_pico.brightness]
