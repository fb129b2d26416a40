"""Models of how each kind of part drives its pin."""

from typing import NamedTuple, override

from host_sim.backends.circuit.gpio_pad import PULL_UP, Pad
from host_sim.hardware.parts import Level, Part, PartKind, PinMode


class PartModel:
    """A part that is attached to `pad`. This base class does not drive it."""

    def __init__(self, pad: Pad, part: Part | None = None) -> None:
        self.pad = pad
        pad.get_external_level = self.get_driven_level

    def get_driven_level(self) -> float | None:
        """Return the level that the part drives, from 0 to 1, or None if it drives none."""
        return None


class Button(PartModel):
    def __init__(self, pad: Pad, part: Part | None = None) -> None:
        super().__init__(pad)
        self.is_pressed = False
        # Applies if neither the board file nor a pull resistor determines the active level.
        self.unpulled_active_level = Level.HIGH
        self._configured_active_level = part.active_level if part else None

    @property
    def active_level(self) -> Level:
        """The level of the pin while the button is pressed."""
        if self._configured_active_level:
            return self._configured_active_level
        if not self.pad.pull:
            return self.unpulled_active_level
        return Level.LOW if self.pad.pull == PULL_UP else Level.HIGH

    @override
    def get_driven_level(self) -> float | None:
        if self.is_pressed:
            return self.active_level == Level.HIGH
        if self.pad.mode == PinMode.INPUT and not self.pad.pull and self.active_level == Level.LOW:
            return 1  # such a button needs an external pull-up resistor
        return None


class Knob(PartModel):
    def __init__(self, pad: Pad, part: Part | None = None) -> None:
        super().__init__(pad)
        self.position = (
            0.5 if part is None or part.centre_position is None else part.centre_position
        )

    @override
    def get_driven_level(self) -> float:
        return self.position


class OutputState(NamedTuple):
    level: float  # 0 to 1; under PWM, the duty cycle
    hz: int  # 0 without PWM
    pulses: int  # the count of off-to-on transitions


# Other kinds of part do not drive their pin.
MODEL_BY_PART_KIND: dict[PartKind, type[PartModel]] = {PartKind.BUTTON: Button, PartKind.KNOB: Knob}
