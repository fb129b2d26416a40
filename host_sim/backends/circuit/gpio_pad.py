"""The electrical state of a GPIO pad, shared by the chip and the attached part."""

from collections.abc import Callable

from host_sim.hardware.parts import PinMode

PULL_UP, PULL_DOWN = 1, 2
_VBUS_SENSE_PIN = 24


class Pad:
    """A GPIO pad. Levels range from 0 (GND) to 1 (3V3), and None means undriven."""

    def __init__(self, number: int) -> None:
        self.number = number
        # The level that the attached part drives.
        self.get_external_level: Callable[[], float | None] = lambda: None
        self.edge_listeners: list[Callable[[Pad], None]] = []
        self.mode = PinMode.UNUSED
        self.pull = PULL_DOWN
        self.output_level: float | None = None  # under PWM, the duty cycle
        self.frequency_hz = 0
        self.last_frequency_hz = 0  # when the output was last on
        self.pulse_count = 0
        self.read_count = 0  # reads by the program
        self.is_high = number == _VBUS_SENSE_PIN

    def configure(
        self, mode: PinMode, output_level: float | None = None, frequency_hz: int = 0
    ) -> None:
        if output_level:
            self.pulse_count += not self.output_level
            self.last_frequency_hz = frequency_hz
        self.mode, self.output_level, self.frequency_hz = mode, output_level, frequency_hz
        self.update()

    def reset(self) -> None:
        self.pull = PULL_DOWN
        self.configure(PinMode.UNUSED)

    def get_level(self) -> float:
        if self.output_level is not None:
            return self.output_level
        if (level := self.get_external_level()) is not None:
            return level
        return self.pull == PULL_UP or self.number == _VBUS_SENSE_PIN

    def update(self) -> None:
        if (self.get_level() > 0.5) != self.is_high:
            self.is_high = not self.is_high
            for listener in self.edge_listeners:
                listener(self)
