"""The part (peripheral) types that a board file can list, and the wiring of a whole circuit."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from host_sim.hardware.matrix_layout import MatrixLayout
from host_sim.hardware.pinout import ADC_PINS, HEADER_PINS, DisplayBus


class Level(StrEnum):
    LOW = auto()
    HIGH = auto()


class PartKind(StrEnum):
    BUTTON = auto()
    KNOB = auto()
    OUTPUT = auto()


class PinMode(Enum):
    """The function that a program has configured for a pin."""

    UNUSED = auto()
    INPUT = auto()
    OUTPUT = auto()
    ANALOG = auto()
    PERIPHERAL = auto()  # such as SPI, I2C or a UART


@dataclass(frozen=True)
class PartSpec:
    pin_mode: PinMode  # how a program configures the part's pin
    signal_leg: str  # the terminal connected to that pin
    other_legs: dict[str, Level | None]  # each terminal's power rail; None for the active level
    symbols: tuple[str, ...]  # the schemdraw elements in the wiring diagram
    pins: tuple[int, ...] = HEADER_PINS  # the GP numbers that support the part
    pins_description: str = "a GP number on the header, 0 to 22 or 26 to 28"
    options: tuple[str, ...] = ()  # the part's optional board-file keys
    wiring_hint: str = ""  # printed under the wiring table


PART_SPECS = {
    PartKind.BUTTON: PartSpec(
        pin_mode=PinMode.INPUT,
        signal_leg="one leg",
        other_legs={"opposite leg": None},
        symbols=("Button",),
        options=("pressed",),
    ),
    PartKind.KNOB: PartSpec(
        pin_mode=PinMode.ANALOG,
        signal_leg="middle leg",
        other_legs={"one outer leg": Level.HIGH, "other outer leg": Level.LOW},
        symbols=("Potentiometer",),
        pins=ADC_PINS,
        pins_description="an ADC pin: 26, 27 or 28",
        options=("rest",),
        wiring_hint="A knob is a potentiometer, such as 10 k. It goes between 3V3 and GND, "
        "never VBUS, whose 5 V would harm the Pico.",
    ),
    PartKind.OUTPUT: PartSpec(
        pin_mode=PinMode.OUTPUT,
        signal_leg="+ leg, through a resistor",
        other_legs={"- leg": Level.LOW},
        symbols=("Resistor", "LED"),
        wiring_hint="An output is an LED or a piezo buzzer, with a resistor of 330 ohms. "
        "An LED's + leg is the longer one.",
    ),
}


class Part(NamedTuple):
    kind: PartKind
    pin: int
    active_level: Level | None = None  # a button's; None for the opposite of the pin's pull
    centre_position: float | None = None  # a spring-return knob's centre position, from 0 to 1


@dataclass(frozen=True)
class Wiring:
    bus: DisplayBus
    display: MatrixLayout = field(default_factory=MatrixLayout)
    parts: dict[str, Part] = field(default_factory=dict)
    led_pin: int | None = 25  # the GP number of the on-board LED
    i2c_addresses: dict[str, int] = field(default_factory=dict)  # of each I2C part, by name
    auto_detect: bool = False  # connect the display and parts to the pins that the program uses
    # With `auto_detect`, the active level of a button on an input that has no pull resistor.
    unpulled_active_level: Level = Level.HIGH
