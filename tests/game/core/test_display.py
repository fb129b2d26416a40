"""The SPI bytes sent to the MAX7219 chips, and the position of each LED in every layout."""

import itertools
import random

import pytest
from minimal_game import boot_minimal_game, create_minimal_game

from host_sim.backends.circuit.led_matrix import render_frame
from host_sim.backends.circuit.max7219 import Max7219, Max7219Chain
from host_sim.board.schema import DisplaySettings
from host_sim.hardware.max7219_registers import (
    REG_DECODE_MODE,
    REG_DISPLAY_TEST,
    REG_INTENSITY,
    REG_SCAN_LIMIT,
    REG_SHUTDOWN,
)
from ledlife.layout import Layout
from support import mark_slow_after_first
from support.boards import iterate_layouts
from support.picos import list_warnings, run_script, wait_for_startup
from support.reference_life import parse_field, step_picture


def record_latches(pico):
    """Return a list that collects, in hex, the data that `pico` sends before each rise of CS."""
    latches, shift, set_cs = [""], pico.display.chain.shift, pico.display.chain.set_cs

    def spy_shift(value, bits):
        latches[-1] += f"{value:0{bits // 4}x}"
        shift(value, bits)

    def spy_cs(is_high):
        set_cs(is_high=is_high)
        if is_high:
            latches.append("")

    pico.display.chain.shift, pico.display.chain.set_cs = spy_shift, spy_cs
    return latches


def record_frames_at_cs_edges(pico):
    """Return a set that collects the frame that `pico` shows after each write to CS."""
    frames, set_cs = set(), pico.display.chain.set_cs

    def spy_cs(is_high):
        set_cs(is_high=is_high)
        frames.add(pico.display.render_frame())

    pico.display.chain.set_cs = spy_cs
    return frames


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        ({}, "0100 0200 0310 0408 0538 0600 0700 0800 0900 0b07 0a02 0f00 0c01"),
        (
            {"across": 2, "brightness": 9},
            "01000100 02000200 03010300 04000480 05030580 06000600 07000700 08000800 "
            "09000900 0b070b07 0a090a09 0f000f00 0c010c01",
        ),
    ],
)
def test_display_at_power_up_and_refresh_sends_exact_bytes(display, expected):
    pico = create_minimal_game(display=display, game={"pattern": "glider"})
    pico.power_up()
    latches = record_latches(pico)
    pico.run(1700)
    assert latches[-27:] == [*expected.split() * 2, ""]


@pytest.mark.parametrize("seed_count", mark_slow_after_first(1, 100))
def test_display_before_first_frame_stays_blank(seed_count):
    for seed in range(seed_count):
        pico = create_minimal_game(seed, display={"across": 4})
        pico.power_up()
        frames = record_frames_at_cs_edges(pico)
        wait_for_startup(pico)
        assert frames == {("." * 32,) * 8, pico.picture}
        assert {chip.registers[REG_INTENSITY] for chip in pico.display.chain.chips} == {2}


@pytest.mark.parametrize(
    "pins",
    mark_slow_after_first(
        {"clk": 2, "din": 11},  # SoftSPI, since they are on different buses
        {"clk": 10, "din": 11},  # bus 1, whose default MISO is the Randomize button
        {"clk": 18, "din": 19, "start_stop": 16},
        {"clk": 26, "din": 27},
        {"clk": 3, "din": 2, "cs": 0, "randomize": 28},
    ),
)
def test_display_on_other_pins_shows_same_frames(pins):
    pico, default_pico = boot_minimal_game(pins=pins), boot_minimal_game()
    for device in (pico, default_pico):
        run_script(device, "press randomize; press start; wait 2")
    assert [frame for _, frame in pico.frames] == [frame for _, frame in default_pico.frames]
    assert len(pico.frames) == 4
    assert not list_warnings(
        pico
    )  # such as a warning about an SPI mode that the chip does not specify


@pytest.mark.parametrize(
    ("display", "chip", "expected_position"),
    [
        (DisplaySettings(module="fc16"), 0, (1, 7)),
        (DisplaySettings(module="parola"), 0, (1, 0)),
        (DisplaySettings(module="icstation"), 0, (6, 0)),
        (DisplaySettings(module="generic"), 0, (7, 6)),
        (DisplaySettings(module="parola", rotate=90), 0, (0, 6)),
        (DisplaySettings(across=3), 0, (1, 23)),
        (DisplaySettings(across=3, input="top-left"), 2, (1, 23)),
        (DisplaySettings(across=2, down=2, input="bottom-left"), 2, (1, 7)),
        (DisplaySettings(across=2, down=2, snake=True), 2, (14, 0)),
        (DisplaySettings(across=2, down=2, snake=True, snake_turned=False), 2, (9, 7)),
        (DisplaySettings(across=3, down=2, chain="columns"), 1, (9, 23)),
        (DisplaySettings(across=3, down=2, chain="columns"), 2, (1, 15)),
        (DisplaySettings(across=3, down=2, chain="columns", snake=True), 2, (14, 8)),
    ],
)
def test_panel_model_matches_precomputed_led_positions(display, chip, expected_position):
    chain = Max7219Chain(display.across * display.down, random.Random(0))
    digits = [0, 1, 0, 0, 0, 0, 0, 0]  # only bit 0 of digit 1 is set
    chain.chips[chip].registers[1:13] = bytes([*digits, 0, 0, 7, 1])
    frame = render_frame(display, chain)
    assert [(r, row.index("#")) for r, row in enumerate(frame) if "#" in row] == [expected_position]


@pytest.mark.parametrize(
    ("across", "down"), mark_slow_after_first((1, 1), (2, 2), (4, 1), (1, 3), (3, 4))
)
def test_layout_in_every_configuration_matches_panel_model(across, down):
    rng = random.Random(1)
    chain = Max7219Chain(across * down, rng)
    for display in iterate_layouts([(across, down)]):
        layout, expected_lit = Layout(**vars(display)), set()
        for chip_index, chip in enumerate(chain.chips):
            chip.registers[1:13] = rng.randbytes(8) + bytes([0, 0, 7, 1])
            leds = itertools.product(range(8), repeat=2)
            expected_lit |= {
                layout.get_led_position(chip_index, digit, bit)
                for digit, bit in leds
                if chip.get_lit_segments()[digit] >> bit & 1
            }
        assert set(parse_field(render_frame(display, chain))) == expected_lit, display


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(1, 1), (4, 1), (1, 3), (3, 2), (5, 3), (32, 1)])
def test_display_in_any_layout_shows_same_field(shape):
    default_pico = boot_minimal_game(display={"across": shape[0], "down": shape[1]})
    for display in random.Random(1).sample(list(iterate_layouts([shape])), 40):
        pico = boot_minimal_game(display=vars(display))
        pico.power_off()
        assert pico.picture == default_pico.picture, display


def test_life_across_module_boundaries_matches_reference():
    display = {"across": 3, "down": 2, "module": "generic", "snake": True, "input": "bottom-left"}
    pico = boot_minimal_game(display=display)
    expected = pico.picture
    run_script(pico, "press start")
    for _ in range(20):
        run_script(pico, "wait 1")
        expected = step_picture(expected)
        assert pico.picture == expected


@pytest.mark.parametrize(
    ("register", "value", "expected_rows"),
    [
        (REG_SHUTDOWN, 0, "0000000000000000"),
        (REG_DISPLAY_TEST, 1, "ffffffffffffffff"),
        (REG_SCAN_LIMIT, 1, "0102000000000000"),
        (REG_DECODE_MODE, 0b11, "306d030405060708"),
    ],
)
def test_chip_model_applies_control_registers(register, value, expected_rows):
    chip = Max7219(random.Random(0))
    chip.registers[1:13] = bytes([1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 7, 1])
    chip.registers[register] = value
    assert chip.get_lit_segments().hex() == expected_rows


def test_display_refresh_while_running_is_sent_with_a_generation():
    pico = boot_minimal_game(game={"pattern": "glider"})
    run_script(pico, "press start; wait 1.4")
    latches = record_latches(pico)
    for _ in range(5):
        pico.run(400)
        assert latches == [""]
        pico.run(600)
        assert len(latches) == 8 + 5 + 1
        latches[:] = [""]
