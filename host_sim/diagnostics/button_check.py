"""Detects each button's pin and active level by asking the user to press it."""

from host_sim.board.schema import BUTTON_LABELS
from host_sim.common.reporter import Prompter
from host_sim.diagnostics.pin_probe import INPUT_TIMEOUT_S, ButtonPress, PinProbe
from host_sim.diagnostics.results import CheckResults
from host_sim.hardware.parts import Level
from host_sim.hardware.pinout import format_pin_name
from host_sim.wiring import connections

# The buttons of a new build have no labels, so the prompt also describes them.
_BUTTON_DESCRIPTIONS = {"randomize": "the new-picture button", "start_stop": "the other button"}


class InputSkippedError(Exception):
    """The user pressed Enter to skip a button or a knob."""


def detect_buttons(probe: PinProbe, prompter: Prompter, results: CheckResults) -> None:
    """Prompt for a press of each of the game's buttons, and record it in `results`."""
    if prompter.is_interactive:
        prompter.info("If a button is not wired yet, press Enter to skip it.")
    for key, label in BUTTON_LABELS.items():
        prompt = f"Press {label} on your breadboard ({_BUTTON_DESCRIPTIONS[key]}), and release it."
        try:
            press = wait_for_press(probe, prompter, prompt, results.get_active_level_by_pin())
        except InputSkippedError:
            prompter.info("  Skipped.")
            results.skipped_keys.add(key)
            continue
        if press:
            results.detected_pins[key], results.active_levels[key] = press
        else:
            _report_button_hints(prompter, results, key)


def wait_for_press(
    probe: PinProbe, prompter: Prompter, prompt: str, known_buttons: dict[int, Level]
) -> ButtonPress | None:
    """Show `prompt`, and return the first press of a new button, or None on timeout.

    `known_buttons` maps the pin of each button detected so far to its active level.
    Raise InputSkippedError if the user presses Enter.
    """
    with probe.poll_presses() as polls:
        prompter.info(prompt)
        for presses in polls:
            for press in presses:
                pin_name = format_pin_name(press.pin)
                if press.pin not in known_buttons:
                    rail = connections.RAIL_BY_LEVEL[press.level]
                    prompter.info(f"  It is on {pin_name}, and a press connects that to {rail}.")
                    return press
                if press.level == known_buttons[press.pin]:  # the opposite level is a release
                    prompter.info(f"  That is {pin_name} again. Each button needs its own pin.")
            if prompter.is_skip_requested():
                raise InputSkippedError
    prompter.info(f"  No press was detected in {INPUT_TIMEOUT_S} seconds.")
    return None


def _report_button_hints(prompter: Prompter, results: CheckResults, key: str) -> None:
    prompter.info(
        "  A four-legged button has two pairs of legs, and each pair is always joined. Set it "
        "across the breadboard's middle gap, and use two diagonally opposite legs."
    )
    pin_name = format_pin_name(results.get_configured_pin(key))
    common_wire = connections.list_button_wires(results.board.wiring)[-1]
    rail = "ground" if common_wire.label == "GND" else common_wire.label
    prompter.info(
        f"  One leg goes to {pin_name}. Check the {rail} wire too, "
        f"from the opposite leg to physical pin {common_wire.pin} ({common_wire.label}). Some "
        "breadboards' long side rails have a break in the middle."
    )
