"""`led-life check`: detects the actual wiring, and compares it with the board file."""

from pathlib import Path

from host_sim.board.loader import format_command
from host_sim.board.schema import Board
from host_sim.common.reporter import Prompter
from host_sim.diagnostics import button_check, display_check, fault_report, safety_check
from host_sim.diagnostics.part_check import PartCheck
from host_sim.diagnostics.pin_probe import PinProbe
from host_sim.diagnostics.results import CheckResults
from host_sim.transport.raw_repl import open_connection

_PIN_NUMBERING_HINT = (
    "With the USB socket at the top, physical pins 1 to 20 run down the Pico's left side, and 21 "
    "to 40 run up the right. A pin also has a name, such as GP8, or GND for ground."
)


class WiringCheck:
    def __init__(self, board: Board, prompter: Prompter) -> None:
        self._board, self._prompter = board, prompter
        self.saved_path: Path | None = None  # the board file that was written, if any

    def run(self, port: str | None) -> bool:
        """Check the Pico on `port`. Return whether its wiring matches the final board file."""
        with open_connection(port) as pico:
            probe = PinProbe(pico, self._board)
            with probe.release_pins_on_exit():
                has_passed = self._run_steps(probe)
        report, path = self._prompter.info, self.saved_path or self._board.path
        if has_passed:
            report(f"To put the game on the Pico, run {format_command('flash', path)}.")
            calibrate_command = format_command("calibrate", path)
            report(f"If its picture is mirrored, turned or torn, run {calibrate_command}.")
        else:
            check_command = format_command("check", path)
            report(f"Unplug the USB cable, correct the wiring, and run {check_command}.")
        return has_passed

    def _run_steps(self, probe: PinProbe) -> bool:
        board, prompter = self._board, self._prompter
        prompter.info(
            f"This compares your wires with the board file {board.path.name}. {_PIN_NUMBERING_HINT}"
        )
        excluded_pins = safety_check.find_pins_unsafe_without_ground(
            prompter, board, probe.initially_high_pins
        )
        results = CheckResults(board, probe.scan_pins(excluded_pins))
        if not safety_check.check_bridges(prompter, results):
            return False
        safety_check.report_display_hazards(prompter, results)
        self._report_step(1, "the buttons")
        button_check.detect_buttons(probe, prompter, results)
        self._report_step(2, "the display")
        results.scan = probe.scan_pins()  # the user may have moved wires during step 1
        if not safety_check.check_bridges(prompter, results):
            return False
        display_check.detect_display(probe, prompter, results)
        self._report_step(3, "what to do")
        is_game_wiring_correct = self._resolve_results(results)
        if not board.parts:
            return is_game_wiring_correct
        self._report_step(4, "the parts")
        if miswired_names := PartCheck(probe, prompter, results).run():
            prompter.info(
                f"\nThese parts do not match the board file: {', '.join(miswired_names)}."
            )
        return is_game_wiring_correct and not miswired_names

    def _report_step(self, step_number: int, title: str) -> None:
        self._prompter.info(f"\nStep {step_number} of {4 if self._board.parts else 3}: {title}")

    def _resolve_results(self, results: CheckResults) -> bool:
        """Report faults and offer to save. Return whether the game's five wires then match."""
        fault_report.report_faults(self._prompter, results)
        if results.has_mismatches():
            self.saved_path = fault_report.prompt_to_save_pins(self._prompter, results)
            return results.is_playable() and self.saved_path is not None
        if results.is_playable():
            subject = "wire of the game" if self._board.parts else "wire"
            self._prompter.info(f"Every {subject} matches the board file.")
        return results.is_playable()
