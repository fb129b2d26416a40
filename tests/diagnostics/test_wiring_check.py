"""`check` on the virtual Pico: detected wiring, messages, and which pins are driven."""

import itertools
import os
import select
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from host_sim.board.loader import load_board
from host_sim.board.schema import Pins
from host_sim.cli import console
from host_sim.diagnostics import display_check, pin_probe
from host_sim.hardware.max7219_registers import REG_DISPLAY_TEST
from host_sim.hardware.pinout import HEADER_PINS, get_physical_pin
from host_sim.transport import raw_repl
from support import mark_slow_after_first
from support.circuit_faults import GND, V3V3
from support.picos import list_warnings
from support.simulated_user import SKIP
from support.wiring_check_harness import WiringCheckHarness

TUTORIAL_PINS = {"clk": 18, "din": 19, "cs": 17}
UNLISTED_PINS = {"clk": 20, "din": 21, "cs": 22}  # not among the candidates
PARTS = {"step": {"button": 10}, "speed": {"knob": 26}, "lamp": {"output": 15}}
DEFAULT_INPUT_TIMEOUT_S = pin_probe.INPUT_TIMEOUT_S
slow = pytest.mark.slow


@pytest.fixture
def create_harness(cli, monkeypatch):
    harnesses = []
    monkeypatch.setattr(pin_probe, "INPUT_TIMEOUT_S", 0.4)
    monkeypatch.setattr(raw_repl, "PicoConnection", lambda serial_port: nullcontext(harnesses[-1]))
    monkeypatch.setattr(raw_repl.serial_ports, "open_port", nullcontext)

    def create(*arguments, **options):
        harnesses.append(WiringCheckHarness(*arguments, **options))
        return harnesses[-1]

    yield create
    for harness in harnesses:
        harness.pico.power_off()


def count_guesses(harness):
    return harness.transcript.count("Do you see a frame?")


# The game's five wires


def test_check_correct_wiring_takes_one_guess_at_configured_brightness(create_harness):
    harness = create_harness(display={"across": 2, "brightness": 3})
    # One more clock pulse would complete the word that enables the display test.
    harness.pico.display.chain.shift(0x0F01_0000 >> 1, 32)
    assert harness.run_check()
    assert count_guesses(harness) == 1
    assert harness.user.observed_brightness == 3
    assert not [warning for warning in list_warnings(harness.pico) if "SPI mode" in warning]
    assert not harness.circuit.has_entered_display_test
    assert "#" not in "".join(harness.pico.display.render_frame())
    assert harness.circuit.driven_pins == {2, 3, 5}
    assert [line for line in harness.transcript.splitlines() if line.startswith("Step")] == [
        "Step 1 of 3: the buttons",
        "Step 2 of 3: the display",
        "Step 3 of 3: what to do",
    ]
    assert "Every wire matches the board file." in harness.transcript
    assert "`led-life flash --board b.toml` (or `make flash BOARD=b.toml`)" in harness.transcript
    assert "led-life calibrate --board b.toml" in harness.transcript
    for unexpected_text in ("short", "skip", "display test", "Unplug", "VCC", "again"):
        assert unexpected_text not in harness.transcript


@pytest.mark.parametrize(
    ("pins", "expected_mismatches"),
    [
        ({"cs": 8, "randomize": 5}, ["CS 11 7", "Randomize 7 11"]),
        ({"start_stop": 10, "randomize": 9}, ["Randomize 12 11", "Start/Stop 14 12"]),
        pytest.param({"clk": 5, "din": 2, "cs": 3}, ["CLK 7 4", "CS 5 7", "DIN 4 5"], marks=slow),
        pytest.param({"din": 4}, ["DIN 6 5"], marks=slow),
        pytest.param({"cs": 4}, ["CS 6 7"], marks=slow),
        pytest.param({"clk": 4, "din": 5, "cs": 7}, ["CLK 6 4", "CS 10 7", "DIN 7 5"], marks=slow),
    ],
    ids=[
        "swapped with button",
        "buttons",
        "rotated",
        "next pin",
        "previous pin",
        "physical as GPIO",
    ],
)
def test_check_reports_pin_mismatches_and_keeps_file_if_save_declined(
    create_harness, pins, expected_mismatches
):
    harness = create_harness(pins)
    assert not harness.run_check()
    assert harness.user.parse_pin_mismatches() == expected_mismatches
    assert harness.circuit.driven_pins.isdisjoint([pins.get("randomize", 8), 9])
    assert "Nothing was changed." in harness.transcript
    assert Path("b.toml").read_text() == "# mine\n"


def test_check_reports_and_saves_swapped_buttons(create_harness):
    harness = create_harness({"randomize": 9, "start_stop": 8}, should_save=True)
    assert harness.run_check()
    assert (
        "The two buttons are swapped. Randomize belongs on physical pin 11 (GP8), and "
        "Start/Stop on physical pin 12 (GP9)."
    ) in harness.transcript
    assert harness.user.parse_pin_mismatches() == []
    assert load_board("b.toml").pins == Pins(randomize=9, start_stop=8)


def test_check_saves_active_high_buttons(create_harness):
    harness = create_harness({"pressed": "high"}, should_save=True)
    assert harness.run_check()
    assert (
        "opposite leg goes to 3V3. The board file expects it on physical pin 13"
        in harness.transcript
    )
    assert load_board("b.toml").pins == Pins(pressed="high")


@slow
def test_check_saves_classic_pins_and_preserves_other_settings(create_harness):
    classic_pins = load_board("classic").pins
    harness = create_harness(vars(classic_pins), should_save=True, display={"across": 3, "down": 2})
    for chip in harness.pico.display.chain.chips:
        chip.registers[REG_DISPLAY_TEST] = 1
    assert harness.run_check()
    saved_board = load_board("b.toml")
    assert saved_board.pins == classic_pins
    assert saved_board.display.module_count == 6
    assert Path("b.toml").read_text().startswith("# mine\n")


@pytest.mark.parametrize(
    ("across", "expected_supply", "unexpected_supply"),
    [(4, "pin 40 (VBUS)", "5 V supply"), (5, "5 V supply", "VBUS")],
)
def test_check_shows_power_and_din_hints_after_first_failed_guess(
    create_harness, across, expected_supply, unexpected_supply
):
    harness = create_harness({"clk": 3, "din": 2}, display={"across": across})
    harness.run_check()
    hint = harness.transcript.partition("Do you see a frame?")[2].partition("Guess 2 of 20 ")[0]
    assert "Guess" not in hint
    assert all(phrase in hint for phrase in (expected_supply, "GND", "marked DIN", "display test"))
    assert unexpected_supply not in harness.transcript
    assert harness.transcript.count("marked DIN") == 1


def test_check_undetected_display_drives_no_part_or_shorted_pin(create_harness):
    parts = {"lamp": {"output": 4}, "step": {"button": 18}}
    harness = create_harness(UNLISTED_PINS, parts=parts, circuit={"shorts": {6: GND}})
    harness.user.should_check_parts = False
    assert not harness.run_check()
    assert harness.circuit.driven_pins > {2, 3, 5}
    assert harness.circuit.driven_pins.isdisjoint({4, 18, 8, 9})
    assert 4 not in harness.circuit.raised_pins  # even a pull-up would light it
    report = harness.transcript.partition("what to do")[2]
    assert "short from physical pin 9 (GP6) to GND. No guess used that pin." in report
    assert "3. The wires must be on the side of the module marked DIN" in report
    assert "4. Its DIN must go to physical pin 5 (GP3)" in report
    assert "The parts were not tried." in report
    assert "Save" not in report


# Undetected buttons


@slow
def test_check_missing_button_saves_detected_pins_and_fails(create_harness, monkeypatch):
    monkeypatch.setattr(pin_probe, "INPUT_TIMEOUT_S", DEFAULT_INPUT_TIMEOUT_S)
    harness = create_harness({"cs": 4}, should_save=True)
    harness.input_sequences["Start/Stop"] = None
    assert not harness.run_check()
    assert 20_000 < harness.pico.now_ms < 22_000
    assert "led-life check --board b.toml" in harness.transcript
    assert "belongs on physical pin 12 (GP9), was not detected" in harness.transcript
    assert load_board("b.toml").pins == Pins(cs=4)


def test_check_enter_skips_button_immediately(create_harness, monkeypatch):
    monkeypatch.setattr(pin_probe, "INPUT_TIMEOUT_S", DEFAULT_INPUT_TIMEOUT_S)
    harness = create_harness(is_interactive=True)
    harness.input_sequences |= {"Randomize": SKIP, "Start/Stop": SKIP}
    assert not harness.run_check()
    assert harness.pico.now_ms < 2000
    assert "press Enter to skip" in harness.transcript
    assert harness.transcript.count("was skipped") == 2
    assert count_guesses(harness) == 1
    assert "four-legged" not in harness.transcript


def test_check_rejects_same_pin_for_both_buttons(create_harness):
    harness = create_harness(circuit={"resistors": {8: V3V3}})
    harness.input_sequences["Start/Stop"] = harness.input_sequences["Randomize"]
    assert not harness.run_check()
    assert harness.transcript.count("That is physical pin 11 (GP8) again") == 1
    assert "ground wire too, from the opposite leg to physical pin 13 (GND)" in harness.transcript
    assert "belongs on physical pin 12 (GP9), was not detected" in harness.transcript
    assert "resistor" not in harness.transcript


@pytest.mark.parametrize(
    ("load_kind", "expected_message"),
    [
        ("shorts", "There is a short from physical pin 11 (GP8) to GND."),
        ("resistors", "A resistor pulls physical pin 11 (GP8) to GND"),
    ],
)
@slow
def test_check_reports_button_that_always_reads_pressed(
    create_harness, load_kind, expected_message
):
    harness = create_harness(circuit={load_kind: {8: GND}})
    assert not harness.run_check()
    assert harness.transcript.count(expected_message) == 1
    assert "belongs on physical pin 11 (GP8), always reads as pressed" in harness.transcript


@slow
def test_check_detects_buttons_with_capacitors_and_resistors(create_harness):
    harness = create_harness(circuit={"capacitors": [8, 9, 12], "resistors": {9: V3V3, 12: V3V3}})
    assert harness.run_check()
    assert "short" not in harness.transcript
    assert harness.circuit.driven_pins == {2, 3, 5, 9, 12}  # 9 and 12 against their pull-ups


def test_check_does_not_report_touch_pads_as_shorts(create_harness):
    harness = create_harness({"pressed": "high"}, should_save=True)
    harness.circuit.button_levels |= {8: GND, 9: GND}  # touch pads have push-pull outputs
    # The touch on Randomize lasts for two input steps.
    harness.input_sequences |= {"Randomize": (8, [V3V3, V3V3, GND]), "Start/Stop": (9, [V3V3, GND])}
    assert harness.run_check()
    assert "short" not in harness.transcript
    assert "again" not in harness.transcript


@pytest.mark.parametrize(
    ("input_sequences", "expected_message"),
    [
        ({"Start/Stop": (10, [GND, None])}, "it already has the part step on GP10"),
        ({"Start/Stop": (9, [V3V3, None])}, "both buttons must go to GND, or both to 3V3"),
        (
            {"Randomize": (9, [GND, None]), "Start/Stop": SKIP},
            "it already has the Start/Stop button's wire on GP9",
        ),
    ],
    ids=["pin of part", "mixed active levels", "pin of undetected wire"],
)
def test_check_does_not_save_conflicting_wiring(create_harness, input_sequences, expected_message):
    harness = create_harness(should_save=True, parts={"step": {"button": 10}})
    harness.user.should_check_parts = False
    harness.input_sequences |= input_sequences
    assert not harness.run_check()
    assert expected_message in harness.transcript
    assert "Save" not in harness.transcript
    assert load_board("b.toml").pins == Pins()


# Resistors and shorts


@pytest.mark.parametrize("level", [GND, V3V3])
@slow
def test_check_module_resistors_and_missing_button_report_no_display_fault(create_harness, level):
    harness = create_harness(circuit={"resistors": dict.fromkeys((2, 3, 5), level)})
    harness.input_sequences["Start/Stop"] = None
    assert not harness.run_check()
    assert count_guesses(harness) == 1
    assert not harness.circuit.has_entered_display_test
    assert "short" not in harness.transcript
    assert "No guess lit" not in harness.transcript


@pytest.mark.parametrize(
    ("pins", "resistors", "expected_guess_count"),
    [
        (TUTORIAL_PINS, {17: V3V3, 18: V3V3, 19: V3V3}, 2),
        ({"cs": 13}, {13: GND}, 6),
        pytest.param(UNLISTED_PINS, {20: GND, 21: GND, 22: GND}, 2, marks=slow),
        pytest.param(TUTORIAL_PINS, {19: V3V3}, 2, marks=slow),
    ],
)
def test_check_detects_moved_wire_with_resistor(
    create_harness, pins, resistors, expected_guess_count
):
    harness = create_harness(pins, should_save=True, circuit={"resistors": resistors})
    assert harness.run_check()
    assert count_guesses(harness) == expected_guess_count
    assert load_board("b.toml").pins == Pins(**pins)
    assert not harness.circuit.has_entered_display_test


@pytest.mark.parametrize(
    ("pin", "level", "expected_message"),
    [
        (5, GND, "short from physical pin 7 (GP5) to GND. The display's CS wire belongs there"),
        (3, V3V3, "short from physical pin 5 (GP3) to 3V3. The display's DIN wire belongs there"),
    ],
)
def test_check_reports_display_short_before_and_after_steps(
    create_harness, pin, level, expected_message
):
    harness = create_harness({"randomize": 0}, circuit={"shorts": {pin: level}})
    assert not harness.run_check()
    before_step_1, _, after_step_1 = harness.transcript.partition("Step 1")
    assert expected_message in before_step_1
    assert expected_message in after_step_1.partition("what to do")[2]
    assert ("display test" in before_step_1) == (level == V3V3)
    assert "No guess lit" not in after_step_1
    assert after_step_1.count("a press connects that to GND") == 2
    assert 0 < len(harness.circuit.contentions_us[pin]) < 5
    assert not harness.circuit.has_entered_display_test


def test_check_reports_short_on_unused_pin_and_passes(create_harness):
    harness = create_harness(circuit={"shorts": {15: GND}})
    assert harness.run_check()
    assert harness.transcript.count("short from physical pin 20 (GP15) to GND") == 1


def test_check_releases_driven_pin_when_shorted_during_polling(create_harness):
    harness = create_harness(should_save=True, circuit={"resistors": {12: V3V3}})
    harness.input_sequences["Randomize"] = 12, [V3V3]
    harness.assert_safe_state = lambda: None
    harness.run_check()
    assert harness.circuit.get_max_contention_us() < 40_000  # one call of read_pin_levels()


@slow
def test_check_warns_early_of_unavoidable_display_test(create_harness):
    harness = create_harness(
        {"din": 27}, should_save=True, is_interactive=True, circuit={"resistors": {27: V3V3}}
    )
    harness.input_sequences["Start/Stop"] = None  # the pins are polled until the timeout
    harness.run_check()
    assert load_board("b.toml").pins == Pins(din=27)
    assert harness.circuit.has_entered_display_test
    assert "display test" in harness.transcript.partition("Step 1")[0]
    assert "#" not in "".join(harness.pico.display.render_frame())


@slow
def test_check_clears_latched_pico_2_pins(create_harness):
    harness = create_harness(
        {"clk": 3, "din": 2}, should_save=True, circuit={"has_latching_pins": True}
    )
    for pad in harness.pico.pads:
        pad.is_high = pad.number != 3  # latched by the previous program
    assert harness.run_check()
    assert load_board("b.toml").pins == Pins(3, 2)
    assert "short" not in harness.transcript
    assert not harness.circuit.has_entered_display_test


@pytest.mark.parametrize("is_configured", mark_slow_after_first(False, True))
def test_check_fails_for_active_high_button_on_latching_pin(create_harness, is_configured):
    harness = create_harness(
        {"pressed": "high"},
        should_save=True,
        circuit={"has_latching_pins": True, "resistors": {9: GND}},
    )
    text = '[pins]\npressed = "high"' if is_configured else ""
    Path("b.toml").write_text(text)
    assert not harness.run_check()
    assert harness.transcript.count("A press would stick") == 1  # GP9 has an external pull-down
    assert "pin 11 (GP8) stays high" in harness.transcript
    assert "Wire the button to GND, or add a resistor" in harness.transcript
    assert Path("b.toml").read_text() == text


@slow
def test_check_fails_for_active_high_part_button_on_latching_pin(create_harness):
    harness = create_harness(
        parts={"step": {"button": 10, "pressed": "high"}}, circuit={"has_latching_pins": True}
    )
    assert not harness.run_check()
    assert "A press would stick, since physical pin 14 (GP10)" in harness.transcript


@slow
def test_check_does_not_report_capacitor_as_latching_pin(create_harness):
    assert create_harness(
        {"pressed": "high"}, should_save=True, circuit={"capacitors": [8, 9]}
    ).run_check()


# Bridges, and a display with no GND or wired at its DOUT side


@pytest.mark.parametrize(
    ("bridge", "circuit_options"),
    mark_slow_after_first(
        ((2, 3), {}),
        ((2, 3), {"mid_rail_level": GND}),
        ((4, 5), {"mid_rail_level": GND}),
        ((8, 9), {}),
        ((8, 9), {"capacitors": [8, 9]}),
        ((3, 15), {}),
    ),
)
def test_check_reports_bridge_without_driving_either_pin(create_harness, bridge, circuit_options):
    harness = create_harness(
        parts={"lamp": {"output": 15}}, circuit={"bridge": bridge, **circuit_options}
    )
    assert not harness.run_check()
    first_name, second_name = (f"physical pin {get_physical_pin(pin)} (GP{pin})" for pin in bridge)
    assert harness.transcript.count(f"There is a bridge from {first_name} to {second_name}") == 1
    assert harness.circuit.driven_pins == set()
    assert "Step" not in harness.transcript


@pytest.mark.parametrize(
    "circuit_options",
    mark_slow_after_first(
        {"resistors": {2: V3V3, 3: V3V3}},
        {"resistors": {2: V3V3, 3: V3V3, 5: V3V3}},
        {"resistors": {3: GND}},
        {"has_latching_pins": True},
    ),
)
def test_check_detects_loaded_bridge_without_driving_both_pins(create_harness, circuit_options):
    harness = create_harness(circuit={"bridge": (2, 3), **circuit_options})
    assert not harness.run_check()
    assert "bridge from physical pin 4 (GP2) to physical pin 5 (GP3)" in harness.transcript
    assert 3 not in harness.circuit.driven_pins
    assert count_guesses(harness) == 0


@slow
def test_check_excludes_bridged_unused_pins_from_candidates(create_harness):
    harness = create_harness(UNLISTED_PINS, circuit={"bridge": (18, 19)})
    assert not harness.run_check()
    assert "bridge from physical pin 24 (GP18)" in harness.transcript
    assert count_guesses(harness) > 10
    assert harness.circuit.driven_pins.isdisjoint({18, 19})


def test_check_warns_of_missing_ground_before_driving_pins(create_harness):
    harness = create_harness(circuit={"resistors": dict.fromkeys((2, 3, 5), V3V3)})
    driven_pins_by_message = {}

    def record_driven_pins(line):
        driven_pins_by_message[line] = set(harness.circuit.driven_pins)
        harness.user.on_message(line)

    harness.info = record_driven_pins
    assert harness.run_check()  # GND is wired, and the module has pull-ups
    [hint] = [line for line in driven_pins_by_message if "no GND wire" in line]
    assert driven_pins_by_message[hint] == set()
    assert driven_pins_by_message["\nStep 2 of 3: the display"] == set()
    assert not harness.circuit.has_entered_display_test


@pytest.mark.parametrize(
    ("load_kind", "level"),
    mark_slow_after_first(
        ("resistors", V3V3), ("resistors", GND), ("shorts", V3V3), ("shorts", GND)
    ),
)
def test_check_reports_dout_wiring_before_and_after_steps(create_harness, load_kind, level):
    harness = create_harness({"din": 21}, circuit={load_kind: {3: level}})  # no candidate has GP21
    assert not harness.run_check()
    assert "marked DIN, not DOUT" in harness.transcript.partition("Step 1")[0]
    assert "marked DIN, not DOUT" in harness.transcript.partition("what to do")[2]


# Parts


def test_check_passes_correctly_wired_parts(create_harness):
    harness = create_harness(parts=PARTS | {"other": {"knob": 27}})
    assert harness.run_check()
    assert "Step 4 of 4: the parts" in harness.transcript
    assert "Every wire of the game matches" in harness.transcript
    assert harness.transcript.count("That is correct.") == 4
    assert "skip" not in harness.transcript


@pytest.mark.parametrize(
    ("name", "actual_part", "input_sequence", "shorts", "expected_message"),
    [
        ("step", {"button": 11}, ..., {}, "expects it on physical pin 14 (GP10)"),
        (
            "step",
            {"button": 10, "pressed": "high"},
            ...,
            {},
            "expects a press to connect it to GND",
        ),
        ("step", None, None, {}, "It was not detected"),
        ("step", None, (8, [GND, None]), {}, "That is physical pin 11 (GP8) again"),
        ("step", None, ..., {10: GND}, "short from physical pin 14 (GP10) to GND"),
        ("speed", {"knob": 28}, ..., {}, "(GP28).\n  The board file expects it on physical pin 31"),
        ("speed", None, None, {}, "its pin stayed at 70% of 3V3"),
        ("speed", None, (26, [V3V3, 0.3]), {}, "went only from 30% to 100% of 3V3"),
        ("lamp", {"output": 14}, ..., {}, "+ leg, through a resistor: physical pin 20 (GP15)"),
        ("lamp", None, ..., {15: GND}, "short from physical pin 20 (GP15) to GND"),
        ("lamp", None, ..., {15: V3V3}, "short from physical pin 20 (GP15) to 3V3"),
    ],
)
@slow
def test_check_reports_miswired_part(
    create_harness, name, actual_part, input_sequence, shorts, expected_message
):
    actual_parts = {name: actual_part} if actual_part else {}
    harness = create_harness(
        parts={name: PARTS[name]}, actual_parts=actual_parts, circuit={"shorts": shorts}
    )
    if input_sequence is not ...:
        harness.input_sequences[name] = input_sequence
    assert not harness.run_check()
    assert expected_message in harness.transcript
    assert f"These parts do not match the board file: {name}." in harness.transcript
    assert ("potentiometer" in harness.transcript) == (name == "speed")
    assert "That is correct" not in harness.transcript


def test_check_reports_swapped_knobs_and_part_pin_conflict(create_harness):
    parts = {"x": {"knob": 26}, "y": {"knob": 27}, "step": {"button": 10}, "lamp": {"output": 28}}
    actual_parts = {"x": {"knob": 27}, "y": {"knob": 26}}
    harness = create_harness({"start_stop": 10}, actual_parts, parts=parts)
    assert not harness.run_check()
    assert "The Start/Stop button's wire is on its pin." in harness.transcript
    assert "These parts do not match the board file: x, y, step." in harness.transcript


@slow
def test_check_excludes_other_part_pins_from_knob_candidates(create_harness):
    parts = {"x": {"knob": 26}, "lamp": {"output": 27}, "step": {"button": 28}}
    harness = create_harness(parts=parts)
    harness.input_sequences["x"] = 27, [GND, V3V3, None]
    assert not harness.run_check()
    assert "its pin stayed at 70%" in harness.transcript


@slow
def test_check_knob_times_out_after_input_timeout(create_harness, monkeypatch):
    monkeypatch.setattr(pin_probe, "INPUT_TIMEOUT_S", DEFAULT_INPUT_TIMEOUT_S)
    harness = create_harness(parts={"x": {"knob": 26}})
    harness.input_sequences["x"] = None
    assert not harness.run_check()
    assert "For 20 seconds its pin stayed" in harness.transcript
    assert 20_000 < harness.pico.now_ms < 22_000


def test_check_passes_when_parts_are_skipped(create_harness):
    harness = create_harness(parts=PARTS, is_interactive=True)
    harness.input_sequences |= {"step": SKIP, "speed": SKIP}
    assert harness.run_check()
    assert "a button or a knob is not wired yet, press Enter" in harness.transcript
    assert harness.transcript.count("Skipped.") == 2
    assert harness.transcript.count("That is correct.") == 1


# Piped input


@pytest.fixture
def run_piped_check(cli, monkeypatch):
    def run_command(harness, answers):
        monkeypatch.setattr(console.Console, "info", lambda _, line: harness.info(line))
        result = cli.invoke("check", "--board", "b.toml", input=answers)
        harness.assert_safe_state()
        assert all("[y/N] " in line for line in result.stdout.splitlines() if line)
        return result

    return run_command


@pytest.mark.parametrize(
    ("pins", "options", "answers", "expected_exit_code"),
    [
        ({}, {}, "y\n", 0),
        ({}, {"parts": PARTS}, "y\nn\n", 0),
        ({"din": 5, "cs": 3}, {}, "\ny\ny\n", 0),
        (TUTORIAL_PINS, {"circuit": {"resistors": {19: V3V3}}}, "n\ny\ny\n", 0),  # as at a terminal
        ({}, {"parts": PARTS}, "y\n", 130),
    ],
    ids=["correct", "parts", "saved", "resistor", "too few answers"],
)
def test_check_accepts_piped_answers(
    create_harness, run_piped_check, pins, options, answers, expected_exit_code
):
    harness = create_harness(pins, **options)
    assert run_piped_check(harness, answers).exit_code == expected_exit_code
    assert load_board("b.toml").pins == Pins(**pins)


def test_check_aborts_at_end_of_input(create_harness, run_piped_check):
    harness = create_harness()
    result = run_piped_check(harness, "")
    assert result.exit_code == 130
    assert "Stopped before the end. Nothing was changed." in result.stderr
    assert "#" not in "".join(harness.pico.display.render_frame())


@slow
def test_check_interrupted_after_save_reports_saved_file(
    create_harness, run_piped_check, monkeypatch
):
    def read_answer(prompt):
        if not answers:
            raise KeyboardInterrupt
        return answers.pop()

    answers = ["y"] * 3  # the frame, save, and try the parts
    harness = create_harness({"randomize": 12}, parts={"lamp": {"output": 15}})
    monkeypatch.setattr(click.termui, "_readline_prompt", lambda _, text, err: read_answer(text))
    result = run_piped_check(harness, "")
    assert result.exit_code == 130
    assert "Stopped before the end. The pins are saved in b.toml." in result.stderr


# Skipping with Enter at a terminal


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")
def test_is_skip_requested_consumes_enter_and_ignores_other_keys(monkeypatch):
    master_fd, slave_fd = os.openpty()
    with open(slave_fd) as stdin, open(master_fd, "wb", buffering=0) as keys:
        monkeypatch.setattr(sys, "stdin", stdin)
        prompter = console.Console()
        keys.write(b"x")
        assert not prompter.is_skip_requested()
        keys.write(b"\n")
        select.select([stdin], [], [], 10)
        assert prompter.is_skip_requested() is True
        assert prompter.is_skip_requested() is False


def test_is_skip_requested_on_windows_consumes_each_enter(monkeypatch):
    keys = list("x\r\rx")
    fake_msvcrt = SimpleNamespace(kbhit=lambda: bool(keys), getwch=lambda: keys.pop(0))
    monkeypatch.setitem(sys.modules, "msvcrt", fake_msvcrt)
    fake_stdin = SimpleNamespace(isatty=lambda: True)
    monkeypatch.setattr(console, "sys", SimpleNamespace(platform="win32", stdin=fake_stdin))
    assert [console.Console().is_skip_requested() for _ in range(3)] == [True, True, False]
    assert keys == []


# Candidate pin assignments


def test_rank_candidates_for_default_board_orders_by_likelihood():
    assert display_check.rank_candidates(Pins(), {}, set(HEADER_PINS) - {8, 9}, set()) == [
        *((2, 3, 5), (2, 5, 3), (3, 2, 5), (5, 3, 2), (3, 5, 2)),
        *((5, 2, 3), (2, 4, 5), (2, 3, 4), (4, 5, 7), (11, 12, 10)),
        *((18, 19, 17), (6, 7, 5), (18, 19, 5), (2, 3, 1), (10, 11, 13)),
        *((14, 15, 13), (18, 19, 16), (2, 3, 6), (6, 3, 5), (6, 7, 4)),
    ]


def test_rank_candidates_for_any_board_includes_common_pinouts():
    for bus in (0, 15, 16), (11, 19, 21), (28, 22, 26):
        candidates = display_check.rank_candidates(Pins(*bus), {}, set(HEADER_PINS) - {8, 9}, set())
        assert candidates[0] == bus
        assert len(set(candidates)) == len(candidates) <= 20
        assert {(2, 3, 5), (18, 19, 17), *itertools.permutations(bus)} <= set(candidates)


def test_rank_candidates_includes_adjacent_pins_on_same_side_only():
    candidates = display_check.rank_candidates(Pins(11, 15, 20), {}, set(HEADER_PINS), set())
    assert {(10, 15, 20), (12, 15, 20), (11, 14, 20), (11, 15, 19), (11, 15, 21)} <= set(candidates)
    assert (11, 16, 20) not in candidates


def test_rank_candidates_with_resistors_adds_at_most_ten():
    resistors = {0, 1, 4, 17, 18, 19}
    candidates = display_check.rank_candidates(Pins(), {}, set(HEADER_PINS), resistors)
    assert len(candidates) == 30
    assert candidates[:2] == [(2, 3, 5), (18, 19, 17)]
