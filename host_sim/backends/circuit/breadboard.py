"""The circuit around a Pico: its pads, and the display and the parts that are wired to them."""

import random
from collections.abc import Callable

from host_sim.backends.circuit.frame_capture import FrameCapture
from host_sim.backends.circuit.gpio_pad import Pad
from host_sim.backends.circuit.part_models import (
    MODEL_BY_PART_KIND,
    Button,
    Knob,
    OutputState,
    PartModel,
)
from host_sim.backends.warnings import BackendWarning, WarningKind
from host_sim.hardware.parts import PART_SPECS, Level, Part, PartKind, PinMode, Wiring
from host_sim.hardware.pinout import HEADER_PINS

_MAX_I2C_WARNING_COUNT = 5
_KIND_BY_PIN_MODE = {spec.pin_mode: kind for kind, spec in PART_SPECS.items()}
_PULL_LABELS = "", " (pulled up)", " (pulled down)", ""


class Breadboard:
    def __init__(
        self,
        wiring: Wiring,
        seed: int | None,
        get_time_ms: Callable[[], float],
        schedule_bus_check: Callable[[], None],
        on_part_changed: Callable[[Pad], None],
    ) -> None:
        self.wiring = wiring
        self.warnings: list[BackendWarning] = []  # without duplicates
        self.i2c_addresses = set(wiring.i2c_addresses.values())  # those that acknowledge
        self.pads = [Pad(number) for number in range(30)]
        self._on_part_changed = on_part_changed
        self._models: dict[int, PartModel] = {}  # by pin
        if wiring.auto_detect:  # any pin may have a button
            for pin in HEADER_PINS:
                self.get_part(Button, pin).unpulled_active_level = wiring.unpulled_active_level
        else:
            for part in wiring.parts.values():
                self._models[part.pin] = MODEL_BY_PART_KIND.get(part.kind, PartModel)(
                    self.pads[part.pin], part
                )
        self.display = FrameCapture(
            wiring, self.pads, random.Random(seed), get_time_ms, self.warn, schedule_bus_check
        )

    def power_up(self) -> None:
        for pad in self.pads:
            pad.reset()
            pad.pulse_count = 0
        self.display.power_up()

    def warn(self, kind: WarningKind, **values: object) -> None:
        if (kind, values) not in self.warnings:
            self.warnings.append(BackendWarning(kind, values))

    def get_part[Model: PartModel](self, model_class: type[Model], pin: int) -> Model:
        """Return the part on `pin`. Attach a new one if it is not a `model_class`."""
        part = self._models.get(pin)
        if not isinstance(part, model_class):
            part = self._models[pin] = model_class(self.pads[pin])
        return part

    def set_button(self, pin: int, *, is_pressed: bool) -> None:
        button, pad = self.get_part(Button, pin), self.pads[pin]
        is_new_press, was_high = is_pressed and not button.is_pressed, pad.is_high
        button.is_pressed = is_pressed
        self._on_part_changed(pad)
        if is_new_press and (pad.mode != PinMode.INPUT or pad.is_high == was_high):
            self._warn_of_undetectable_press(button)

    def _warn_of_undetectable_press(self, button: Button) -> None:
        pin = button.pad.number
        if self.wiring.auto_detect and any(part.pin == pin for part in self.wiring.parts.values()):
            return  # the default script presses one of the game's buttons
        pads = [self.pads[number] for number in HEADER_PINS]
        inputs = ", ".join(
            f"GP{pad.number}{_PULL_LABELS[pad.pull]}"
            for pad in pads
            if pad.mode == PinMode.INPUT and (pad.pull or pad is button.pad)
        )
        if inputs:
            rail = "3V3" if button.active_level == Level.HIGH else "GND"
            self.warn(WarningKind.UNDETECTABLE_PRESS, pin=pin, rail=rail, inputs=inputs)

    def set_knob(self, pin: int, position: float) -> None:
        """Set the knob on `pin` to `position`, from 0 to 1."""
        self.get_part(Knob, pin).position = position
        self._on_part_changed(self.pads[pin])
        analog_pins = ", ".join(
            f"GP{pad.number}" for pad in self.pads if pad.mode == PinMode.ANALOG
        )
        if analog_pins and self.pads[pin].mode != PinMode.ANALOG:
            self.warn(WarningKind.UNMEASURED_KNOB, pin=pin, analog_pins=analog_pins)

    def get_output_state(self, pin: int) -> OutputState:
        pad = self.pads[pin]
        return OutputState(
            round(float(pad.output_level or 0), 4), pad.frequency_hz, pad.pulse_count
        )

    def read_adc(self, pin: int) -> int:
        """Return the 12-bit ADC reading of `pin`."""
        if self.wiring.auto_detect and self.pads[pin].mode == PinMode.ANALOG:
            self.get_part(Knob, pin)
        elif pin not in self._models and not self.wiring.auto_detect:
            self.warn(WarningKind.ADC_UNCONNECTED, pin=pin)
        self.pads[pin].read_count += 1
        return round(4095 * self.pads[pin].get_level())

    def list_parts_in_use(self) -> list[Part]:
        """Return a part for each pin that the program has configured, other than the display's."""
        parts = []
        for pin in HEADER_PINS:
            kind = _KIND_BY_PIN_MODE.get(self.pads[pin].mode)
            if kind and pin not in (self.display.bus or ()):
                button = self._models.get(pin) if kind == PartKind.BUTTON else None
                parts.append(
                    Part(kind, pin, button.active_level if isinstance(button, Button) else None)
                )
        return parts

    def add_i2c_part(self, address: int) -> None:
        self.i2c_addresses.add(address)
        self.warn(WarningKind.I2C_PART_ADDED, address=address)

    def warn_of_missing_i2c_part(self, address: int) -> None:
        kinds = [warning.kind for warning in self.warnings]
        # A program may try every address.
        if kinds.count(WarningKind.I2C_PART_MISSING) < _MAX_I2C_WARNING_COUNT:
            self.warn(WarningKind.I2C_PART_MISSING, address=address)

    @property
    def pressed_pins(self) -> set[int]:
        return {
            pin
            for pin, part in self._models.items()
            if isinstance(part, Button) and part.is_pressed
        }

    @property
    def knob_positions(self) -> dict[int, float]:
        return {pin: part.position for pin, part in self._models.items() if isinstance(part, Knob)}
