"""`machine.SPI` and `machine.SoftSPI`. Nothing is wired to MISO, so reads give zeros."""

import math
from typing import Any, ClassVar, override

from host_sim.backends.modules.machine.pin import SPI_MODE, Gpio, Pin
from host_sim.backends.runtime.conversions import as_buffer, to_int
from host_sim.backends.runtime.processor import halt_unsupported
from host_sim.hardware.parts import PinMode
from host_sim.hardware.pinout import get_spi_pins

_WRITE_OVERHEAD_US = 15
_BIT_REVERSAL_TABLE = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class _SpiBase:
    gpio: ClassVar[Gpio]
    LSB, MSB = 0, 1
    _baudrate, _polarity, _phase, _firstbit = 1_000_000, 0, 0, MSB
    _sck: int
    _mosi: int

    def _configure(self, bits: int, **settings: int) -> None:
        """Apply `settings`, such as `baudrate`. A value of -1 leaves that setting unchanged."""
        if bits not in (-1, 8):
            halt_unsupported("SPI with words of other than 8 bits")
        for name, value in settings.items():
            if to_int(value) != -1:
                setattr(self, f"_{name}", value)

    def _get_frequency_hz(self) -> float:
        return max(self._baudrate, 1)

    def _get_routed_pins(self) -> tuple[list[int], list[int]]:
        """Return the pins that carry SCK, and the pins that carry MOSI."""
        raise NotImplementedError

    def write(self, buffer: Any, /) -> None:
        data, frequency_hz = bytes(as_buffer(buffer)), self._get_frequency_hz()
        processor = self.gpio.processor
        processor.advance_clock(
            processor.consume_cpu_budget(_WRITE_OVERHEAD_US) + 8e6 * len(data) / frequency_hz
        )
        data = data if self._firstbit == self.MSB else data.translate(_BIT_REVERSAL_TABLE)
        mode = 2 * self._polarity + self._phase
        self.gpio.breadboard.display.receive_spi(*self._get_routed_pins(), data, mode, frequency_hz)

    def read(self, byte_count: int, write: int = 0, /) -> bytes:
        self.write(bytes([write & 0xFF]) * byte_count)
        return bytes(byte_count)

    def readinto(self, buffer: Any, write: int = 0, /) -> None:
        as_buffer(buffer)[:] = self.read(len(as_buffer(buffer)), write)

    def write_readinto(self, write_buffer: Any, read_buffer: Any, /) -> None:
        if len(as_buffer(write_buffer)) != len(as_buffer(read_buffer)):
            raise ValueError("buffers must be the same length")
        self.write(write_buffer)
        as_buffer(read_buffer)[:] = bytes(len(as_buffer(read_buffer)))

    @override
    def __repr__(self) -> str:
        settings = f"baudrate={self._baudrate}, polarity={self._polarity}, phase={self._phase}"
        return f"{type(self).__name__}({settings}, sck={self._sck}, mosi={self._mosi})"

    def deinit(self) -> None:
        """Do nothing, as in the rp2 port."""


class SPI(_SpiBase):
    buses: ClassVar[dict[int, SPI]]  # one instance for each id, which retains its pins
    _id: int
    _miso: int | None

    def __new__(cls, id: int = 0, *_: Any, **__: Any) -> SPI:
        if to_int(id) not in (0, 1):
            raise ValueError(f"SPI({id}) doesn't exist")
        if id not in cls.buses:
            bus = cls.buses[id] = super().__new__(cls)
            bus._id = id
            bus._sck, bus._mosi, bus._miso = (10, 11, 8) if id else (18, 19, 16)
        return cls.buses[id]

    def __init__(
        self,
        id: int = 0,
        baudrate: int = 1_000_000,
        *,
        polarity: int = 0,
        phase: int = 0,
        bits: int = 8,
        firstbit: int = _SpiBase.MSB,
        sck: Any = None,
        mosi: Any = None,
        miso: Any = -1,
    ) -> None:
        self.gpio.breadboard.display.has_spi_bus = True
        if sck is not None:
            self._sck = self._validate_pin(sck, "SCK")
        if mosi is not None:
            self._mosi = self._validate_pin(mosi, "MOSI")
        if miso != -1:
            self._miso = None if miso is None else self._validate_pin(miso, "MISO")
        self.init(baudrate=baudrate, polarity=polarity, phase=phase, bits=bits, firstbit=firstbit)
        for number in (self._sck, self._mosi, self._miso):
            if number is not None:
                self.gpio.set_mode(number, SPI_MODE)

    def init(
        self,
        *,
        baudrate: int = -1,
        polarity: int = -1,
        phase: int = -1,
        bits: int = -1,
        firstbit: int = -1,
    ) -> None:
        if firstbit == self.LSB:
            raise NotImplementedError("LSB")
        self._configure(bits, baudrate=baudrate, polarity=polarity, phase=phase, firstbit=firstbit)

    def _validate_pin(self, pin: Any, signal_name: str) -> int:
        number = self.gpio.get_pin(pin).number
        if number not in get_spi_pins(self._id, signal_name):
            raise ValueError(f"bad {signal_name} pin")
        return number

    @override
    def _get_routed_pins(self) -> tuple[list[int], list[int]]:
        modes, clk_pins, din_pins = (
            self.gpio.modes,
            get_spi_pins(self._id, "SCK"),
            get_spi_pins(self._id, "MOSI"),
        )
        return (
            [pin for pin in (self._sck, *clk_pins) if modes[pin] == SPI_MODE],
            [pin for pin in (self._mosi, *din_pins) if modes[pin] == SPI_MODE],
        )


class SoftSPI(_SpiBase):
    def __init__(
        self,
        baudrate: int = 500_000,
        *,
        polarity: int = 0,
        phase: int = 0,
        bits: int = 8,
        firstbit: int = _SpiBase.MSB,
        **pins: Any,
    ) -> None:
        self.gpio.breadboard.display.has_spi_bus = True
        if bits != 8:
            raise ValueError("bits must be 8")
        if not pins.keys() >= {"sck", "mosi", "miso"}:
            raise ValueError("must specify all of sck/mosi/miso")
        self.init(baudrate, polarity=polarity, phase=phase, firstbit=firstbit, **pins)

    def init(
        self,
        baudrate: int = -1,
        *,
        polarity: int = -1,
        phase: int = -1,
        firstbit: int = -1,
        **pins: Any,
    ) -> None:
        if pins.keys() - {"sck", "mosi", "miso"}:
            raise TypeError("extra keyword arguments given")
        self._configure(8, baudrate=baudrate, polarity=polarity, phase=phase, firstbit=firstbit)
        for signal_name, pin in pins.items():
            number = self.gpio.get_pin(pin).number
            setattr(self, f"_{signal_name}", number)
            is_button = signal_name == "miso" and self.gpio.pads[number].pull == Pin.PULL_UP
            mode = Pin.IN if signal_name == "miso" else Pin.OUT
            self.gpio.set_mode(number, mode, PinMode.INPUT if is_button else PinMode.PERIPHERAL)

    @override
    def _get_frequency_hz(self) -> float:
        # Each half period is a delay in whole microseconds, and each bit has a fixed overhead.
        return 1e6 / (2 * math.ceil(500_000 / super()._get_frequency_hz()) + 0.86)

    @override
    def _get_routed_pins(self) -> tuple[list[int], list[int]]:
        is_driven = self.gpio.modes[self._sck] == self.gpio.modes[self._mosi] == Pin.OUT
        return ([self._sck], [self._mosi]) if is_driven else ([], [])
