"""`check` end to end: a subprocess, the real mpremote, and MicroPython without the game."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from rp2040py.gpio_pin import GPIOPinState

from bench.cable import serve_serial_port
from host_sim.board.loader import load_board
from host_sim.hardware.max7219_registers import REG_DISPLAY_TEST
from support.boards import create_board, format_board_file
from support.circuit_faults import GND, V3V3, FakeCircuit
from support.simulated_user import SKIP, FakeCheckUser

PROGRAM_FILES = {"main.py": b"import time\nwhile True: print('my program'); time.sleep_ms(100)"}
DRIVEN_STATES = GPIOPinState.LOW, GPIOPinState.HIGH
MAX_CONTENTION_US = 20  # the longest that a pin may be driven against a short
# The CLI with a configurable input timeout, and without pyserial's sleep after each call.
CLI_SCRIPT = """
import signal
from unittest.mock import Mock
from serial.urlhandler import protocol_socket
from host_sim import cli
from host_sim.diagnostics import pin_probe
from host_sim.transport import raw_repl
raw_repl.READ_TIMEOUT_S = 600  # as in conftest.py
protocol_socket.time, pin_probe.INPUT_TIMEOUT_S = Mock(), {input_timeout_s}
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
cli.main()
"""


class EmulatedCheckHarness:
    """An emulated Pico wired as `actual_board`. `circuit` holds arguments for FakeCircuit."""

    def __init__(self, create_emulated_pico, actual_board, should_save=False, **circuit):
        self.pico = create_emulated_pico(actual_board, PROGRAM_FILES)
        self._input_levels = {}
        self.pico._on_part_changed = self._sync_mcu_input
        self.circuit = FakeCircuit(self.pico, **circuit)
        self.user = FakeCheckUser(self.circuit, actual_board, should_save)
        self.is_unplugged, self.input_timeout_s = False, 1
        self._step_condition = threading.Condition()
        self.pico.run(500)
        assert "my program" in self.pico.console

    def run_check(self, *arguments, trigger_text=None, on_trigger=None, terminal=None):
        """Run `check` with `arguments`, and return its exit code and stderr.

        Call `on_trigger(process)` in place of responding to the first line that contains
        `trigger_text`. `terminal` is the (master, slave) pair of a pty.
        """
        with serve_serial_port(self.pico, self._on_emulator_step) as port:
            code = CLI_SCRIPT.format(input_timeout_s=self.input_timeout_s)
            command = [sys.executable, "-c", code, "check", "--port", port, *arguments]
            pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
            stdin = terminal[1] if terminal else subprocess.PIPE
            with subprocess.Popen(command, bufsize=0, stdin=stdin, **pipes) as process:
                keyboard = terminal[0] if terminal else process.stdin
                for line in _read_lines_and_prompts(process.stdout):
                    if trigger_text and trigger_text in line:
                        trigger_text = None
                        on_trigger(process)
                    else:
                        self._respond_to_line(line, keyboard)
                stderr = process.stderr.read().decode()
        self.pico.run(100)
        assert self.pico.files == PROGRAM_FILES
        assert self.circuit.get_max_contention_us() < MAX_CONTENTION_US
        if not self.is_unplugged:
            assert not [
                gpio for gpio, pin in enumerate(self.pico.mcu.gpio) if pin.value in DRIVEN_STATES
            ]
            assert self.pico.console.endswith("my program\n")
        return process.returncode, stderr

    def _sync_mcu_input(self, pad):
        """Feed the circuit's level to the MCU, whose output would otherwise override a short."""
        pad.update()
        if self._input_levels.get(pad.number) != pad.is_high:
            self._input_levels[pad.number] = pad.is_high
            self.pico.mcu.gpio[pad.number].set_input_value(pad.is_high)

    def _respond_to_line(self, line, keyboard):
        user = self.user
        if line.endswith("[y/N] "):
            keyboard.write(b"y\n" if user.answer_question(line, self._wait_ms) else b"\n")
            return
        user.on_message(line.rstrip())
        if user.is_skip_pending:
            user.is_skip_pending = False
            keyboard.write(b"\n")

    def _on_emulator_step(self, _):
        self.user.apply_pending_input()
        with self._step_condition:
            self._step_condition.notify()
        return self.is_unplugged

    def _wait_ms(self, duration_ms):
        deadline_ms = self.pico.now_ms + duration_ms
        with self._step_condition:
            self._step_condition.wait_for(lambda: self.pico.now_ms >= deadline_ms)


def _read_lines_and_prompts(output):
    line = ""
    while character := output.read(1).decode():
        line += character
        if line.endswith(("\n", "[y/N] ")):
            yield line
            line = ""


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def terminal():
    if sys.platform == "win32":
        pytest.skip("Windows has no pty")
    master_fd, slave_fd = os.openpty()
    with open(master_fd, "wb", buffering=0) as keyboard, open(slave_fd, "rb") as stdin:
        yield keyboard, stdin


def test_check_wrong_guesses_with_pull_ups_never_enable_display_test(create_emulated_pico):
    """Every other order of the three pins is tried first. The buttons are swapped too."""
    actual_board = create_board(pins={"clk": 5, "din": 2, "cs": 3, "randomize": 9, "start_stop": 8})
    harness = EmulatedCheckHarness(
        create_emulated_pico, actual_board, resistors=dict.fromkeys((2, 3, 5), V3V3)
    )
    assert harness.run_check() == (1, "")
    transcript = harness.user.transcript
    assert harness.user.parse_pin_mismatches() == ["CLK 7 4", "CS 5 7", "DIN 4 5"]
    assert "The two buttons are swapped." in transcript
    assert "VBUS" in transcript.partition("Guess 1 ")[2].partition("Guess 2 ")[0]
    assert not harness.circuit.has_entered_display_test
    assert not list(Path().glob("*.toml"))


def test_check_detects_adjacent_pin_with_latching_pins(create_emulated_pico):
    harness = EmulatedCheckHarness(
        create_emulated_pico, create_board(pins={"cs": 4, "start_stop": 10}), has_latching_pins=True
    )
    harness.user.input_sequences["Start/Stop"] = 10, [V3V3, None]  # a latched pin would hide this
    assert harness.run_check() == (1, "")
    assert harness.user.parse_pin_mismatches() == ["CS 6 7", "Start/Stop 14 12"]
    assert "short" not in harness.user.transcript
    assert not harness.circuit.has_entered_display_test


def test_check_fails_for_active_high_buttons_on_latching_pins(create_emulated_pico):
    harness = EmulatedCheckHarness(
        create_emulated_pico,
        create_board(pins={"pressed": "high"}),
        should_save=True,
        has_latching_pins=True,
    )
    assert harness.run_check() == (1, "")
    assert harness.user.transcript.count("A press would stick") == 2
    assert not list(Path().glob("*.toml"))


@pytest.mark.parametrize("mid_rail_level", [GND, V3V3])
def test_check_detects_bridge_without_driving_pins(create_emulated_pico, mid_rail_level):
    harness = EmulatedCheckHarness(
        create_emulated_pico, create_board(), bridge=(2, 3), mid_rail_level=mid_rail_level
    )
    assert harness.run_check() == (1, "")
    assert "bridge from physical pin 4 (GP2) to physical pin 5 (GP3)" in harness.user.transcript
    assert not harness.circuit.driven_pins


def test_check_warns_of_missing_ground_before_driving_pins(create_emulated_pico):
    harness = EmulatedCheckHarness(
        create_emulated_pico, create_board(), resistors=dict.fromkeys((2, 3, 5), V3V3)
    )
    driven_pins = []

    def interrupt_check(process):
        driven_pins.extend(harness.circuit.driven_pins)
        process.send_signal(signal.SIGINT)

    assert harness.run_check(trigger_text="Press Randomize", on_trigger=interrupt_check)[0] == 130
    assert "no GND wire" in harness.user.transcript
    assert driven_pins == []
    assert not harness.circuit.driven_pins


@pytest.mark.parametrize("load_kind", ["resistors", "shorts"])
def test_check_warns_of_dout_wiring_before_step_1(create_emulated_pico, load_kind):
    harness = EmulatedCheckHarness(create_emulated_pico, create_board(), **{load_kind: {3: V3V3}})
    harness.run_check(
        trigger_text="Press Randomize",
        on_trigger=lambda process: process.send_signal(signal.SIGINT),
    )
    assert "marked DIN, not DOUT" in harness.user.transcript


def test_check_saves_tutorial_pins_and_active_high_buttons_as_playable_board(
    create_emulated_pico, boot_emulated_game
):
    actual_board = create_board(pins={"clk": 18, "din": 19, "cs": 17, "pressed": "high"})
    harness = EmulatedCheckHarness(create_emulated_pico, actual_board, should_save=True)
    harness.pico.display.chain.chips[0].registers[REG_DISPLAY_TEST] = 1
    assert harness.run_check() == (0, "")
    saved_board = load_board("my-pico.toml")
    assert saved_board.wiring == actual_board.wiring
    pico = boot_emulated_game(saved_board)
    pico.run(50)
    initial_frame = pico.picture
    for is_pressed in (True, False):
        pico.set_button(8, is_pressed=is_pressed)
        pico.run(100)
    assert "#" in "".join(initial_frame)
    assert pico.picture != initial_frame


def test_check_at_terminal_skips_buttons_and_detects_display_by_resistors(
    create_emulated_pico, terminal
):
    actual_board = create_board(pins={"clk": 18, "din": 19, "cs": 17})
    harness = EmulatedCheckHarness(
        create_emulated_pico, actual_board, resistors={17: V3V3, 18: GND, 19: V3V3}
    )
    harness.user.input_sequences |= {"Randomize": SKIP, "Start/Stop": SKIP}
    harness.input_timeout_s = 20
    assert harness.run_check(terminal=terminal) == (1, "")
    assert harness.user.transcript.count("was skipped") == 2
    assert harness.user.transcript.count("Do you see a frame?") == 2
    assert harness.user.parse_pin_mismatches() == ["CLK 24 4", "CS 22 7", "DIN 25 5"]
    assert not harness.circuit.has_entered_display_test


def test_check_reports_display_shorts_and_limits_contention(create_emulated_pico):
    harness = EmulatedCheckHarness(create_emulated_pico, create_board(), shorts={3: V3V3, 5: GND})
    assert harness.run_check() == (1, "")
    before_step_1 = harness.user.transcript.partition("Step 1")[0]
    assert "short from physical pin 5 (GP3) to 3V3. The display's DIN wire" in before_step_1
    assert "short from physical pin 7 (GP5) to GND. The display's CS wire" in before_step_1
    assert "display test" in before_step_1
    assert harness.circuit.contentions_us.keys() == {3, 5}
    assert not harness.circuit.has_entered_display_test


def test_check_reports_shorted_button_and_undetected_display(create_emulated_pico):
    harness = EmulatedCheckHarness(
        create_emulated_pico, create_board(pins={"clk": 20, "din": 21, "cs": 22}), shorts={8: GND}
    )
    assert harness.run_check() == (1, "")
    transcript = harness.user.transcript
    assert (
        "Randomize button, which belongs on physical pin 11 (GP8), always reads as pressed"
        in transcript
    )
    assert all(phrase in transcript for phrase in ("four-legged", "VCC", "ground", "marked DIN"))
    assert transcript.count("[y/N]") == 20
    assert 9 not in harness.circuit.driven_pins


def test_check_with_pull_downs_reports_missing_button_and_miswired_parts(create_emulated_pico):
    parts = {"step": {"button": 10}, "x": {"knob": 26}, "y": {"knob": 27}}
    parts |= {"lamp": {"output": 15}, "beep": {"output": 16}}
    Path("b.toml").write_text(format_board_file(parts=parts))
    actual_board = create_board(parts=parts | {"y": {"knob": 28}})
    harness = EmulatedCheckHarness(
        create_emulated_pico,
        actual_board,
        shorts={16: GND},
        resistors=dict.fromkeys((2, 3, 5), GND),
    )
    harness.user.input_sequences["Start/Stop"] = None
    assert harness.run_check("--board", "b.toml") == (1, "")
    transcript = harness.user.transcript
    assert "belongs on physical pin 12 (GP9), was not detected" in transcript
    assert transcript.count("Do you see a frame?") == 1
    assert "No guess lit" not in transcript
    assert transcript.count("That is correct.") == 3
    assert "(GP28).\n  The board file expects it on physical pin 32 (GP27)." in transcript
    assert "short from physical pin 21 (GP16) to GND" in transcript
    assert "These parts do not match the board file: y, beep." in transcript


def test_check_correct_wiring_handles_eof_sigint_and_disconnect(create_emulated_pico):
    # The pull-up on GP3 makes the check drive that pin low until it exits.
    harness = EmulatedCheckHarness(create_emulated_pico, create_board(), resistors={3: V3V3})
    action_by_trigger = {"frame? [y/N]": lambda process: process.stdin.close()}
    if sys.platform != "win32":
        action_by_trigger["Press Start/Stop"] = lambda process: process.send_signal(signal.SIGINT)
    for trigger_text, on_trigger in action_by_trigger.items():
        exit_code, stderr = harness.run_check(trigger_text=trigger_text, on_trigger=on_trigger)
        assert exit_code == 130
        assert stderr.strip() == "Stopped before the end. Nothing was changed."
        assert "#" not in "".join(harness.pico.display.render_frame())

    assert harness.run_check() == (0, "")
    assert "Every wire matches the board file." in harness.user.transcript
    assert harness.circuit.driven_pins == {2, 3, 5}

    harness.user.input_sequences["Randomize"] = 9, [GND, None]  # a mismatch that could be saved
    harness.user.should_save = True
    exit_code, stderr = harness.run_check(
        trigger_text="Press Start/Stop", on_trigger=lambda _: setattr(harness, "is_unplugged", True)
    )
    assert exit_code == 1
    assert stderr.count("\n") == 1
    assert "Lost the connection" in stderr
    assert not list(Path().glob("*.toml"))
