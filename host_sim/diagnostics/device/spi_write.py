"""Runs on the Pico: writes to a MAX7219 chain through any three pins."""

from machine import Pin, SoftSPI


def write_spi(gpios: tuple[int, int, int], baudrate: int, transfers: list[bytes]) -> None:
    """Send and latch each of `transfers`. Leave `gpios` (CLK, DIN, CS) driven low."""
    clk, din, cs = [Pin(gpio, Pin.OUT, value=0) for gpio in gpios]
    spi = SoftSPI(baudrate, polarity=0, phase=0, sck=clk, mosi=din, miso=cs)  # miso is required
    cs.init(Pin.OUT, value=0)
    for transfer in transfers:
        spi.write(transfer)
        din(0)  # if `cs` is wired to the display's CLK, it must not clock in a 1
        cs(1)
        cs(0)


def release_pins(gpios: tuple[int, ...]) -> None:
    for gpio in gpios:
        Pin(gpio, Pin.IN, Pin.PULL_DOWN)
