"""Reports faults in the game's wiring, and offers to save the detected pins in the board file."""

from pathlib import Path

from host_sim.board.schema import BUTTON_LABELS, PIN_KEYS
from host_sim.board.toml_writer import save_pins
from host_sim.common.reporter import Prompter
from host_sim.diagnostics.display_check import DIN_SIDE_HINT, report_common_faults
from host_sim.diagnostics.results import CheckResults, format_wire_name
from host_sim.hardware.parts import Level
from host_sim.hardware.pinout import DisplayBus, format_pin_name
from host_sim.wiring.connections import RAIL_BY_LEVEL, list_button_wires


def report_faults(prompter: Prompter, results: CheckResults) -> None:
    _report_pin_mismatches(prompter, results)
    common_wire = list_button_wires(results.board.wiring)[-1]
    for key, level in results.find_level_mismatches().items():
        prompter.info(
            f"The {BUTTON_LABELS[key]} button's opposite leg goes to {RAIL_BY_LEVEL[level]}. "
            f"The board file expects it on physical pin {common_wire.pin} ({common_wire.label})."
        )
    for pin in results.find_latching_buttons():
        prompter.info(format_latching_fault(pin))
    for key in BUTTON_LABELS:
        if key not in results.detected_pins:
            _report_missing_button(prompter, results, key)
    shorts = results.find_shorts_on_unassigned_pins()
    report_shorts(prompter, results, shorts)
    is_display_shorted = any(pin in shorts for pin in results.board.pins.bus)
    if "clk" not in results.detected_pins and not is_display_shorted:
        _report_missing_display(prompter, results)


def format_latching_fault(pin: int) -> str:
    return (
        f"A press would stick, since {format_pin_name(pin)} stays high once it has been high, as a "
        "Pico 2's pins do. Wire the button to GND, or add a resistor of 4.7 k from that pin to GND."
    )


def format_short_fault(pin: int, level: Level) -> str:
    return f"There is a short from {format_pin_name(pin)} to {RAIL_BY_LEVEL[level]}."


def report_shorts(prompter: Prompter, results: CheckResults, shorts: dict[int, Level]) -> None:
    wire_name_by_pin = {
        results.get_configured_pin(key): format_wire_name(key) for key in DisplayBus._fields
    }
    for pin, level in shorts.items():
        fault = format_short_fault(pin, level)
        if pin in wire_name_by_pin:
            prompter.info(
                f"{fault} The {wire_name_by_pin[pin]} belongs there, and cannot work until the "
                "short is removed. Look for a wire in the wrong row, or a solder bridge. "
                f"{DIN_SIDE_HINT}"
            )
        else:
            prompter.info(f"{fault} No guess used that pin.")


def _report_pin_mismatches(prompter: Prompter, results: CheckResults) -> None:
    mismatches, pins = results.find_pin_mismatches(), results.board.pins
    if (
        mismatches.get("randomize") == pins.start_stop
        and mismatches.get("start_stop") == pins.randomize
    ):
        prompter.info(
            f"The two buttons are swapped. Randomize belongs on {format_pin_name(pins.randomize)}, "
            f"and Start/Stop on {format_pin_name(pins.start_stop)}."
        )
        del mismatches["randomize"], mismatches["start_stop"]
    for key, pin in mismatches.items():
        prompter.info(
            f"The {format_wire_name(key)} is on {format_pin_name(pin)}. "
            f"The board file expects it on {format_pin_name(results.get_configured_pin(key))}."
        )


def _report_missing_button(prompter: Prompter, results: CheckResults, key: str) -> None:
    pin = results.get_configured_pin(key)
    pin_name = format_pin_name(pin)
    idle_level = (results.scan.shorts | results.scan.resistors).get(pin)
    subject = f"The {BUTTON_LABELS[key]} button, which belongs on {pin_name},"
    if idle_level == results.board.pins.pressed and pin not in results.get_active_level_by_pin():
        cause = "There is a short from" if pin in results.scan.shorts else "A resistor pulls"
        rail = RAIL_BY_LEVEL[results.board.pins.pressed]
        prompter.info(f"{subject} always reads as pressed. {cause} {pin_name} to {rail}.")
    elif key in results.skipped_keys:
        prompter.info(f"{subject} was skipped.")
    else:
        prompter.info(f"{subject} was not detected. See step 1.")


def _report_missing_display(prompter: Prompter, results: CheckResults) -> None:
    prompter.info("No guess lit the display. Check these, in this order:")
    report_common_faults(prompter, results.board)
    for item_number, key in enumerate(("din", "cs", "clk"), 4):
        pin_name = format_pin_name(results.get_configured_pin(key))
        prompter.info(f"  {item_number}. Its {key.upper()} must go to {pin_name}.")
    prompter.info("If all of that is correct, try other jumper wires: one may be broken inside.")


def prompt_to_save_pins(prompter: Prompter, results: CheckResults) -> Path | None:
    """Offer to save the detected pins. Return the path of the board file written, or None."""
    if conflict := _find_save_conflict(results):
        prompter.info(f"The board file cannot be changed to match these wires: {conflict}.")
        return None
    prompter.info("\nYou can move the wires, or keep them and change the board file to match.")
    if not prompter.confirm("Save their pins in the board file?"):
        prompter.info("Nothing was changed.")
        return None
    changes: dict[str, int | str] = dict(results.find_pin_mismatches())
    for level in results.find_level_mismatches().values():  # all equal, as there is no conflict
        changes["pressed"] = level
    saved_path = save_pins(results.board.path, changes)
    prompter.info(f"They are now in {saved_path}. Use that board file from now on.")
    return saved_path


def _find_save_conflict(results: CheckResults) -> str | None:
    """Return the reason that no board file can describe the detected wiring, or None."""
    if len(set(results.active_levels.values())) > 1:
        return "both buttons must go to GND, or both to 3V3"
    if results.find_latching_buttons():
        return "a button would stay pressed"
    owner_by_pin = {part.pin: f"the part {name}" for name, part in results.board.parts.items()}
    for key in PIN_KEYS:
        if key not in results.detected_pins:  # an undetected wire keeps its configured pin
            owner_by_pin[results.get_configured_pin(key)] = f"the {format_wire_name(key)}"
    for pin in results.detected_pins.values():
        if pin in owner_by_pin:
            return f"it already has {owner_by_pin[pin]} on GP{pin}"
    return None
