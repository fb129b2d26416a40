"""Reports faults that can damage hardware, before any display candidate drives a pin."""

from host_sim.board.schema import Board
from host_sim.common.reporter import Prompter
from host_sim.diagnostics.display_check import DIN_SIDE_HINT, DISPLAY_TEST_WARNING, UNPLUG_HINT
from host_sim.diagnostics.fault_report import report_shorts
from host_sim.diagnostics.results import CheckResults
from host_sim.hardware.parts import Level
from host_sim.hardware.pinout import ADC_PINS, format_pin_name


def find_pins_unsafe_without_ground(
    prompter: Prompter, board: Board, high_pins: set[int]
) -> set[int]:
    """Warn if `high_pins` suggest a display with no GND wire. Return the pins not to scan yet.

    Without that wire, a display pin that is driven low would carry the ground current.
    """
    if len(high_pins - {board.pins.randomize, board.pins.start_stop}) >= len(board.pins.bus):
        prompter.info(
            "\nThree pins are pulled up. That may be the display's own resistors, or it may have "
            f"no GND wire. Before you continue, look for one to physical pin 38. {UNPLUG_HINT}"
        )
    return set(board.pins.bus) if high_pins >= set(board.pins.bus) else set()


def check_bridges(prompter: Prompter, results: CheckResults) -> bool:
    """Report each bridge. Return True if none of them is on a pin that the board uses."""
    bridges = results.scan.bridges
    for pin, other_pin in sorted({tuple(sorted(pair)) for pair in bridges.items()}):
        prompter.info(
            f"\nThere is a bridge from {format_pin_name(pin)} to {format_pin_name(other_pin)}, so "
            "no guess uses either. Look for solder between them, or a wire in the wrong row."
        )
    return bridges.keys().isdisjoint((*results.board.pins.bus, *results.get_reserved_pins()))


def report_display_hazards(prompter: Prompter, results: CheckResults) -> None:
    """Warn of shorted display pins, wiring to DOUT, and pins that may enable the display test."""
    bus, resistors = results.board.pins.bus, results.scan.resistors
    shorts = results.find_shorts_on_unassigned_pins()
    if bus_shorts := {pin: level for pin, level in shorts.items() if pin in bus}:
        report_shorts(prompter, results, bus_shorts)
        prompter.info(UNPLUG_HINT)
    elif resistors.keys() & set(bus) == {bus.din}:
        prompter.info(
            f"\nSomething holds {format_pin_name(bus.din)}, as DOUT would. "
            f"{DIN_SIDE_HINT} {UNPLUG_HINT}"
        )
    # These pins are never held low, and DIN may be wired to one of them.
    high_adc_pins = {pin for pin in ADC_PINS if resistors.get(pin) == Level.HIGH} - set(bus)
    if Level.HIGH in shorts.values() or high_adc_pins - results.get_reserved_pins():
        prompter.info(DISPLAY_TEST_WARNING)
