"""Tests the buttons, knobs and outputs that a board file lists under [parts]."""

from host_sim.common.reporter import Prompter
from host_sim.diagnostics.button_check import InputSkippedError, wait_for_press
from host_sim.diagnostics.fault_report import format_latching_fault, format_short_fault
from host_sim.diagnostics.pin_probe import INPUT_TIMEOUT_S, PinProbe
from host_sim.diagnostics.results import CheckResults, format_wire_name
from host_sim.hardware.parts import PART_SPECS, Level, Part, PartKind
from host_sim.hardware.pinout import ADC_PINS, HEADER_LABELS, format_pin_name
from host_sim.wiring import connections

# Fractions of the ADC's full scale.
_MIN_KNOB_RANGE = 0.75  # a knob need not reach either rail
_ADC_NOISE_RANGE = 0.05


class PartCheck:
    """Tests each part in turn. Each `_check_` method returns a fault message, or None."""

    def __init__(self, probe: PinProbe, prompter: Prompter, results: CheckResults) -> None:
        self._probe, self._prompter, self._results = probe, prompter, results
        self._known_buttons = results.get_active_level_by_pin()  # includes the game's buttons
        self._known_knob_pins: set[int] = set()

    def run(self) -> list[str]:
        """Return the names of the miswired parts. A skipped part does not count as miswired."""
        prompter = self._prompter
        if not prompter.confirm("Each output will be switched on and off. Try the parts too?"):
            prompter.info("The parts were not tried.")
            return []
        if prompter.is_interactive:
            prompter.info("If a button or a knob is not wired yet, press Enter to skip it.")
        check_by_kind = {
            PartKind.BUTTON: self._check_button,
            PartKind.KNOB: self._check_knob,
            PartKind.OUTPUT: self._check_output,
        }
        miswired_names = []
        for name, part in self._results.board.parts.items():
            if part.kind not in check_by_kind:
                prompter.info(f"The {part.kind} {name} is not a part that this check can try.")
                continue
            try:
                fault = self._check_pin_conflict(name, part) or check_by_kind[part.kind](name, part)
            except InputSkippedError:
                prompter.info("  Skipped.")
                continue
            if fault:
                prompter.info(f"  {fault}")
                self._report_expected_wiring(part)
                miswired_names.append(name)
            else:
                prompter.info("  That is correct.")
        return miswired_names

    def _check_pin_conflict(self, name: str, part: Part) -> str | None:
        for key, pin in self._results.detected_pins.items():
            if pin == part.pin:
                self._prompter.info(f"The {part.kind} {name} cannot be tried.")
                return f"The {format_wire_name(key)} is on its pin."
        return None

    def _check_button(self, name: str, part: Part) -> str | None:
        prompt = f"Press the button {name}, and release it."
        press = wait_for_press(self._probe, self._prompter, prompt, self._known_buttons)
        if not press:
            if level := self._results.scan.shorts.get(part.pin):
                return format_short_fault(part.pin, level)
            return "It was not detected. On a four-legged button, use two diagonally opposite legs."
        self._known_buttons[press.pin] = press.level
        if press.pin != part.pin:
            return _format_wrong_pin_fault(part)
        if press.level == Level.HIGH and press.pin in self._results.scan.latching_pins:
            return format_latching_fault(press.pin)
        if press.level != part.active_level:
            rail = connections.RAIL_BY_LEVEL[part.active_level or Level.LOW]
            return f"The board file expects a press to connect it to {rail}."
        return None

    def _check_knob(self, name: str, part: Part) -> str | None:
        pins = self._get_candidate_knob_pins(part)
        readings: dict[int, list[float]] = {pin: [] for pin in pins}
        with self._probe.sample_adc(pins) as samples:
            for index, sample in enumerate(samples):
                if index == 0:
                    self._prompter.info(
                        f"Move the knob {name} all the way to one end, then the other."
                    )
                for pin in pins:
                    readings[pin].append(sample[pin])
                    if max(readings[pin]) - min(readings[pin]) >= _MIN_KNOB_RANGE:
                        self._known_knob_pins.add(pin)
                        self._prompter.info(f"  It is on {format_pin_name(pin)}.")
                        return None if pin == part.pin else _format_wrong_pin_fault(part)
                if self._prompter.is_skip_requested():
                    raise InputSkippedError
        minimum, maximum = min(readings[part.pin]), max(readings[part.pin])
        if maximum - minimum < _ADC_NOISE_RANGE:
            return f"For {INPUT_TIMEOUT_S} seconds its pin stayed at {maximum:.0%} of 3V3."
        return f"Its pin went only from {minimum:.0%} to {maximum:.0%} of 3V3. A leg may be loose."

    def _check_output(self, name: str, part: Part) -> str | None:
        if level := self._probe.find_short(part.pin):
            self._prompter.info(f"The output {name} cannot be tried.")
            return format_short_fault(part.pin, level)
        with self._probe.blink_output(part.pin):
            is_working = self._prompter.confirm(f"Is the output {name} blinking or beeping?")
        return None if is_working else "It may be on another pin, or the wrong way round."

    def _get_candidate_knob_pins(self, part: Part) -> list[int]:
        """Return the configured pin of `part`, then the other ADC pins that it could be on."""
        parts = self._results.board.parts.values()
        used_pins = {
            part.pin,
            *(other.pin for other in parts if other.kind == PartKind.OUTPUT),
            *self._known_knob_pins,
            *self._known_buttons,
            *self._results.detected_pins.values(),
        }
        return [part.pin] + [pin for pin in ADC_PINS if pin not in used_pins]

    def _report_expected_wiring(self, part: Part) -> None:
        for leg, pin in connections.list_part_wires(part):
            self._prompter.info(f"    {leg}: physical pin {pin} ({HEADER_LABELS[pin - 1]})")
        if hint := PART_SPECS[part.kind].wiring_hint:
            self._prompter.info(f"  {hint}")


def _format_wrong_pin_fault(part: Part) -> str:
    return f"The board file expects it on {format_pin_name(part.pin)}."
