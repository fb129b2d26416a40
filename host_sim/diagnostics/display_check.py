"""Detects the display's three pins by drawing through each candidate pin assignment in turn."""

import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence

from host_sim.board.schema import Board, Pins
from host_sim.common.reporter import Prompter
from host_sim.diagnostics.pin_probe import PinProbe
from host_sim.diagnostics.results import CheckResults
from host_sim.hardware.pinout import GP_BY_PHYSICAL_PIN, DisplayBus, get_physical_pin
from host_sim.wiring import connections

UNPLUG_HINT = "To fix a fault, press Ctrl-C and unplug the USB cable."
DIN_SIDE_HINT = "The wires must be on the side of the module marked DIN, not DOUT."
DISPLAY_TEST_WARNING = (
    "If every LED is on, noise has started the display test, which takes 330 mA a module until "
    "the right guess ends it. If a module gets hot, or the Pico restarts, unplug the power."
)

_MAX_CANDIDATES = 20
_MAX_EXTRA_RESISTOR_CANDIDATES = 10
_NONADJACENT_PHYSICAL_PINS = {20, 21}  # consecutive numbers on opposite sides of the Pico
# (CLK, DIN, CS) of the classic board, then of public MAX7219 programs, most common first.
_COMMON_PINOUTS = (
    (11, 12, 10),
    (2, 3, 5),
    (18, 19, 17),
    (6, 7, 5),
    (18, 19, 5),
    (2, 3, 4),
    (2, 3, 1),
    (10, 11, 13),
    (14, 15, 13),
    (18, 19, 16),
    (2, 3, 6),
    (6, 3, 5),
    (6, 7, 4),
)

type PinAssignment = Sequence[int | None]  # CLK, DIN, CS. None is a header pin that is not a GPIO.


def detect_display(probe: PinProbe, prompter: Prompter, results: CheckResults) -> None:
    """Try each candidate until the user confirms one, and record its pins in `results`."""
    candidates = rank_candidates(
        results.board.pins,
        button_pins=results.detected_pins,  # only buttons have been detected so far
        drivable_pins=results.scan.drivable_pins - results.get_reserved_pins(),
        resistor_pins=set(results.scan.resistors),
    )
    prompter.info(
        "Each guess at the display's pins draws a square frame round the edge of every 8x8 "
        "module. Type y and Enter if you see one. For anything else, such as a dark display, "
        "stray dots or every LED on, just press Enter."
    )
    for attempt, bus in enumerate(candidates, 1):
        pinout = f"DIN on GP{bus.din}, CS on GP{bus.cs}, CLK on GP{bus.clk}"
        with probe.show_border(bus):
            is_border_visible = prompter.confirm(
                f"Guess {attempt} of {len(candidates)} ({pinout}). Do you see a frame?"
            )
        if is_border_visible:
            results.detected_pins |= bus._asdict()
            return
        if attempt == 1:
            prompter.info("Before the next guess, look for the most common faults:")
            report_common_faults(prompter, results.board)
            prompter.info(UNPLUG_HINT)
            prompter.info(DISPLAY_TEST_WARNING)


def report_common_faults(prompter: Prompter, board: Board) -> None:
    power_source = "physical pin 40 (VBUS), not to 3V3"
    if connections.needs_external_supply(board.wiring):
        power_source = "the + of your 5 V supply, which must be on"
    prompter.info(f"  1. The display's VCC must go to {power_source}.")
    prompter.info("  2. Its GND must go to ground, on physical pin 38 (GND).")
    prompter.info(f"  3. {DIN_SIDE_HINT}")


def rank_candidates(
    configured_pins: Pins,
    button_pins: dict[str, int],
    drivable_pins: set[int],
    resistor_pins: set[int],
) -> list[DisplayBus]:
    """Return the pin assignments to try, most likely first, using only `drivable_pins`.

    `button_pins` maps each detected button's key to its pin. `resistor_pins` have an external
    pull-up or pull-down.
    """
    configured_bus = configured_pins.bus
    resistor_pins = resistor_pins & drivable_pins
    unexplained_pins = resistor_pins - set(configured_bus)
    assignments = list(_generate_candidate_pin_assignments(configured_pins, button_pins))
    for pin in sorted(unexplained_pins):  # the resistor may or may not be the display's
        assignments += [_replace_pin(configured_bus, old_pin, pin) for old_pin in configured_bus]
    if len(resistor_pins) == len(configured_bus):  # some modules have a resistor on each input
        assignments += itertools.permutations(sorted(resistor_pins))
    candidates = _filter_valid_assignments(assignments, drivable_pins)
    # The configured pins come first, then those that leave the fewest resistors unexplained.
    candidates.sort(key=lambda bus: (bus != configured_bus, len(resistor_pins - set(bus))))
    extra_count = _MAX_EXTRA_RESISTOR_CANDIDATES if unexplained_pins else 0
    return candidates[: _MAX_CANDIDATES + extra_count]


def _generate_candidate_pin_assignments(
    configured_pins: Pins, button_pins: dict[str, int]
) -> Iterator[PinAssignment]:
    bus = configured_pins.bus
    yield bus

    # A button on a display pin may have been swapped with that display wire.
    swapped_pins = {pin: getattr(configured_pins, key) for key, pin in button_pins.items()}
    yield [swapped_pins.get(pin, pin) for pin in bus]

    # The configured pins in another order. Two wires are swapped more often than all three.
    yield from sorted(
        itertools.permutations(bus),
        key=lambda order: sum(map(operator.ne, order, bus, strict=True)),
    )

    # One wire is on an adjacent header pin.
    for pin in bus:
        physical_pin = get_physical_pin(pin)
        for adjacent_pin in (physical_pin - 1, physical_pin + 1):
            if {physical_pin, adjacent_pin} != _NONADJACENT_PHYSICAL_PINS:
                yield _replace_pin(bus, pin, GP_BY_PHYSICAL_PIN.get(adjacent_pin))

    # Physical pin numbers were read as GPIO numbers, or the reverse.
    yield [get_physical_pin(pin) for pin in bus]
    yield [GP_BY_PHYSICAL_PIN.get(pin) for pin in bus]

    yield from _COMMON_PINOUTS


def _replace_pin(bus: DisplayBus, old_pin: int, new_pin: int | None) -> PinAssignment:
    return [new_pin if pin == old_pin else pin for pin in bus]


def _filter_valid_assignments(
    assignments: Iterable[PinAssignment], drivable_pins: set[int]
) -> list[DisplayBus]:
    """Return the `assignments` that use three distinct `drivable_pins`, without duplicates."""
    buses = dict.fromkeys(map(DisplayBus._make, assignments))
    return [bus for bus in buses if len(drivable_pins.intersection(bus)) == len(bus)]
