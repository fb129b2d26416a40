"""The warnings that a backend can emit. simulator/warning_messages.py has the text of each."""

from enum import Enum, auto
from typing import NamedTuple, Protocol


class WarningKind(Enum):
    PIN_NEVER_READ = auto()
    SOFT_RESET = auto()
    INTERRUPT_CAUGHT = auto()
    UNDETECTABLE_PRESS = auto()
    UNMEASURED_KNOB = auto()
    ADC_UNCONNECTED = auto()
    I2C_PART_ADDED = auto()
    I2C_PART_MISSING = auto()
    SPI_SETTINGS = auto()
    SECOND_CHAIN = auto()
    BUS_MISMATCH = auto()
    MODULE_COUNT_MISMATCH = auto()
    DECODE_MODE = auto()
    WATCHDOG_RESET = auto()
    PWM_DEINIT = auto()
    IRQ_ON_SECOND_CORE = auto()
    NO_INTERNET = auto()
    NO_INCOMING_CONNECTIONS = auto()
    DEFAULT_NETWORK_TIME = auto()
    HARD_IRQ_ALLOCATION = auto()
    UNSTABLE_SORT = auto()
    UART_UNCONNECTED = auto()
    DHT_STUB = auto()
    NEOPIXELS_HIDDEN = auto()
    IMPLICIT_IMPORT = auto()


class BackendWarning(NamedTuple):
    kind: WarningKind
    values: dict[str, object]  # for the fields of its message


class WarningHandler(Protocol):
    def __call__(self, kind: WarningKind, **values: object) -> None: ...
