"""Runs `check` on a virtual Pico. tests/emulator uses the real interpreter and mpremote."""

import ast
from dataclasses import replace
from pathlib import Path

from host_sim.backends.base import RunState
from host_sim.backends.virtual_pico import VirtualPico
from host_sim.board.loader import load_board
from host_sim.diagnostics.wiring_check import WiringCheck
from support.boards import create_board, format_board_file
from support.circuit_faults import FakeCircuit
from support.simulated_user import FakeCheckUser

JOB_RUNNER_SOURCE = b"""
import os, time
def send_result(value):
    if "stop" in os.listdir():
        raise KeyboardInterrupt
    print(repr(value))
while True:
    time.sleep_ms(1)
    if "job" in os.listdir():
        try:
            exec(open("job").read())
        except KeyboardInterrupt:
            pass
        os.remove("job")
"""


class WiringCheckHarness:
    """Acts as both the PicoConnection and the Prompter of a check of the board file b.toml.

    `tables` are written to that file. `actual_pins` and `actual_parts` describe the wiring that
    differs from it. `circuit` holds keyword arguments for FakeCircuit.
    """

    device, is_disconnected = "COM3", False

    def __init__(
        self,
        actual_pins=(),
        actual_parts=(),
        should_save=False,
        is_interactive=False,
        circuit=(),
        **tables,
    ):
        Path("b.toml").write_text("# mine\n" + format_board_file(**tables).replace("':", "' ="))
        board = load_board("b.toml")
        parts = board.parts | {
            name: create_board(parts={name: table}).parts[name]
            for name, table in dict(actual_parts).items()
        }
        actual_board = replace(board, pins=replace(board.pins, **dict(actual_pins)), parts=parts)
        self.is_interactive, self.has_restarted = is_interactive, False
        self.pico = VirtualPico({"main.py": JOB_RUNNER_SOURCE}, actual_board.wiring, seed=1)
        self.pico.power_up()
        self.circuit = FakeCircuit(self.pico, **dict(circuit))
        self.user = FakeCheckUser(self.circuit, actual_board, should_save)
        self.input_sequences, self.info = self.user.input_sequences, self.user.on_message
        self._output_chunks = []
        self.pico.on_print = self._output_chunks.append

    @property
    def transcript(self):
        return self.user.transcript

    def run_check(self):
        has_passed = WiringCheck(load_board("b.toml"), self).run(None)
        self.assert_safe_state()
        return has_passed

    def assert_safe_state(self):
        """Assert that the Pico restarted, drives no pin, and drove no short for 50 us."""
        assert self.has_restarted
        assert [pad.number for pad in self.pico.pads if pad.output_level is not None] == []
        assert self.circuit.get_max_contention_us() < 50

    def wait_ms(self, duration_ms):
        self.user.apply_pending_input()
        self.pico.run(duration_ms)
        assert self.pico.run_state is not RunState.HALTED

    # Prompter interface

    def confirm(self, question, default=False):
        return self.user.answer_question(question, self.wait_ms)

    def is_skip_requested(self):
        is_requested, self.user.is_skip_pending = self.user.is_skip_pending, False
        return is_requested

    # PicoConnection interface

    def stream_results(self, code):
        self._interrupt_job()
        self._output_chunks.clear()
        self.pico.write_or_delete_file("job", code.encode())
        partial_line = ""
        while "job" in self.pico.files:
            self.wait_ms(5)
            *lines, partial_line = (partial_line + "".join(self._output_chunks)).split("\n")
            self._output_chunks.clear()
            yield from map(ast.literal_eval, lines)

    def exec(self, code):
        list(self.stream_results(code))

    def _interrupt_job(self):
        self.pico.write_or_delete_file("stop", b"")
        while "job" in self.pico.files:
            self.wait_ms(5)
        self.pico.write_or_delete_file("stop", None)

    def restart(self):
        self.has_restarted = True
