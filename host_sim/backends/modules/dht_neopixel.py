"""Stubs of `dht` and `neopixel`, which programs often use alongside the display."""

from typing import Any

from host_sim.backends.modules.machine.pin import Gpio
from host_sim.backends.runtime.buffers import Bytearray
from host_sim.backends.runtime.conversions import to_int
from host_sim.backends.runtime.float32 import Float
from host_sim.backends.warnings import WarningKind


def create_modules(gpio: Gpio) -> dict[str, dict[str, Any]]:
    def claim_pin(pin: Any, warning: WarningKind) -> None:
        gpio.set_mode(gpio.get_pin(pin).number, None)
        gpio.breadboard.warn(warning)

    class DHT11:
        _reading_type: type[float] = int

        def __init__(self, pin: Any) -> None:
            claim_pin(pin, WarningKind.DHT_STUB)
            self._has_measured = False

        def measure(self) -> None:
            gpio.processor.sleep(25_000)
            self._has_measured = True

        def temperature(self) -> float:
            return self._reading_type(21 * self._has_measured)

        def humidity(self) -> float:
            return self._reading_type(45 * self._has_measured)

    class DHT22(DHT11):
        _reading_type = Float

    class NeoPixel:
        ORDER = 1, 0, 2, 3  # byte offsets of red, green, blue and white in a pixel

        def __init__(self, pin: Any, n: int, bpp: int = 3, timing: Any = 1) -> None:
            pin.init()  # fails for an int, as on a Pico
            claim_pin(pin, WarningKind.NEOPIXELS_HIDDEN)
            self.pin, self.n, self.bpp, self.timing = pin, n, bpp, timing
            self.buf = Bytearray(n * bpp)

        def __len__(self) -> int:
            return self.n

        def __getitem__(self, index: int) -> tuple[int, ...]:
            return tuple(self.buf[offset] for offset in self._get_byte_offsets(index))

        def __setitem__(self, index: int, colour: Any) -> None:
            for channel, offset in enumerate(self._get_byte_offsets(index)):
                self.buf[offset] = to_int(colour[channel])

        def _get_byte_offsets(self, index: int) -> list[int]:
            return [index * self.bpp + offset for offset in self.ORDER[: self.bpp]]

        def fill(self, colour: Any) -> None:
            if self.n:
                self[0] = colour
                self.buf[:] = bytes(self.buf[: self.bpp]) * self.n

        def write(self) -> None:
            gpio.processor.advance_clock(30 * self.n)

    return {"dht": {"DHT11": DHT11, "DHT22": DHT22}, "neopixel": {"NeoPixel": NeoPixel}}
