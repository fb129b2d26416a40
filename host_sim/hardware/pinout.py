"""The Pico's pinout: each pin's header position and peripheral functions."""

from functools import cache
from typing import NamedTuple, override

# Physical pins 1 to 40: down the left side, then up the right, with the USB socket at the top.
HEADER_LABELS = (
    *("GP0", "GP1", "GND", "GP2", "GP3", "GP4", "GP5", "GND", "GP6", "GP7"),
    *("GP8", "GP9", "GND", "GP10", "GP11", "GP12", "GP13", "GND", "GP14", "GP15"),
    *("GP16", "GP17", "GND", "GP18", "GP19", "GP20", "GP21", "GND", "GP22", "RUN"),
    *("GP26", "GP27", "AGND", "GP28", "VREF", "3V3", "3V3_EN", "GND", "VSYS", "VBUS"),
)
GP_BY_PHYSICAL_PIN = {
    pin: int(label[2:]) for pin, label in enumerate(HEADER_LABELS, 1) if label.startswith("GP")
}
HEADER_PINS = tuple(GP_BY_PHYSICAL_PIN.values())  # as GP numbers
ADC_PINS = (26, 27, 28)


class DisplayBus(NamedTuple):
    """The GP numbers of the display's three signals."""

    clk: int
    din: int
    cs: int

    @override
    def __str__(self) -> str:
        return f"CLK on GP{self.clk}, DIN on GP{self.din} and CS on GP{self.cs}"


def get_physical_pin(gp_number: int) -> int:
    """Return the header position, from 1 to 40, of the pin `gp_number`."""
    return HEADER_LABELS.index(f"GP{gp_number}") + 1


@cache
def get_spi_pins(bus: int, signal: str) -> list[int]:
    """Return the GP numbers that can carry `signal`, "SCK", "MOSI" or "MISO", for SPI `bus`."""
    offset = {"MISO": 0, "SCK": 2, "MOSI": 3}[signal]
    return [pin for pin in range(offset, 30, 4) if pin // 8 % 2 == bus]  # buses alternate by 8 pins


def get_i2c_pins(bus: int) -> tuple[list[int], list[int]]:
    """Return the valid SCL pins and the valid SDA pins of hardware I2C `bus`, as GP numbers."""
    sda_pins = list(range(2 * bus, 30, 4))
    return [pin + 1 for pin in sda_pins], sda_pins


def get_uart_pins(bus: int) -> tuple[list[int], list[int]]:
    """Return the valid TX pins and the valid RX pins of UART `bus`, as GP numbers."""
    tx_pins = [0, 12, 16, 28] if bus == 0 else [4, 8, 20, 24]
    return tx_pins, [pin + 1 for pin in tx_pins]


def format_pin_name(gp_number: int) -> str:
    return f"physical pin {get_physical_pin(gp_number)} (GP{gp_number})"
