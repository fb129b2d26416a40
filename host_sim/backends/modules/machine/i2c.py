"""`machine.I2C` and `machine.SoftI2C`. A part on the bus accepts any write, and reads as zeros."""

# ruff: noqa: FBT001, FBT002 - MicroPython's `stop` parameters are positional

import ast
import sys
from functools import lru_cache
from typing import Any, ClassVar, override

from host_sim.backends.modules.errno import create_os_error
from host_sim.backends.modules.machine.pin import Gpio
from host_sim.backends.runtime.conversions import as_buffer, to_int
from host_sim.backends.runtime.processor import PROGRAM_PATH_PREFIX, iterate_program_frames
from host_sim.common.files import FileTree
from host_sim.hardware.pinout import get_i2c_pins
from host_sim.toolchain import syntax

_BITS_PER_BYTE = 9  # including the ACK bit


class SoftI2C:
    gpio: ClassVar[Gpio]
    _NACK_ERRNO_NAME = "ENODEV"

    def __init__(self, scl: Any, sda: Any, *, freq: int = 400_000, timeout: int = 50_000) -> None:
        self._frequency_hz = max(to_int(freq), 1)
        for pin in (scl, sda):
            self.gpio.set_mode(self.gpio.get_pin(pin).number, None)

    init = __init__

    def scan(self) -> list[int]:
        self.gpio.processor.advance_clock(3000)
        return sorted(self.gpio.breadboard.i2c_addresses)

    def writeto(self, address: int, data: Any, stop: bool = True, /) -> int:
        breadboard = self.gpio.breadboard
        is_new_address = breadboard.wiring.auto_detect and address not in breadboard.i2c_addresses
        if is_new_address and not _is_os_error_handled(self.gpio.pico.files):
            breadboard.add_i2c_part(to_int(address))
        self._transfer(address, len(as_buffer(data)))
        return len(as_buffer(data))

    def writevto(self, address: int, buffers: Any, stop: bool = True, /) -> int:
        return self.writeto(address, b"".join(bytes(as_buffer(buffer)) for buffer in buffers))

    def writeto_mem(
        self, address: int, memory_address: int, data: Any, /, *, addrsize: int = 8
    ) -> None:
        self.writeto(address, data)

    def readfrom(self, address: int, byte_count: int, stop: bool = True, /) -> bytes:
        self._transfer(address, byte_count)
        return bytes(byte_count)

    def readfrom_into(self, address: int, buffer: Any, stop: bool = True, /) -> None:
        target = memoryview(buffer).cast("B")
        target[:] = self.readfrom(address, len(target))

    def readfrom_mem(
        self, address: int, memory_address: int, byte_count: int, /, *, addrsize: int = 8
    ) -> bytes:
        return self.readfrom(address, byte_count)

    def readfrom_mem_into(
        self, address: int, memory_address: int, buffer: Any, /, *, addrsize: int = 8
    ) -> None:
        self.readfrom_into(address, buffer)

    def _transfer(self, address: int, byte_count: int) -> None:
        """Advance the clock for `byte_count` bytes. Raise OSError if `address` gets no ACK."""
        if to_int(address) not in self.gpio.breadboard.i2c_addresses:
            self.gpio.processor.advance_clock(100)
            self.gpio.breadboard.warn_of_missing_i2c_part(address)
            raise create_os_error(self._NACK_ERRNO_NAME)
        self.gpio.processor.advance_clock(
            1e6 * _BITS_PER_BYTE * (1 + byte_count) / self._frequency_hz
        )


class I2C(SoftI2C):
    """One of the two hardware I2C buses, each of which supports a fixed set of pins."""

    _NACK_ERRNO_NAME = "EIO"

    def __init__(
        self,
        id: int = 0,
        freq: int = 400_000,
        *,
        scl: Any = None,
        sda: Any = None,
        timeout: int = 50_000,
    ) -> None:
        if to_int(id) not in (0, 1):
            raise ValueError(f"I2C({id}) doesn't exist")
        scl_pins, sda_pins = get_i2c_pins(id)
        scl = self.gpio.get_pin(scl_pins[1] if scl is None else scl)
        sda = self.gpio.get_pin(sda_pins[1] if sda is None else sda)
        if scl.number not in scl_pins:
            raise ValueError("bad SCL pin")
        if sda.number not in sda_pins:
            raise ValueError("bad SDA pin")
        super().__init__(scl, sda, freq=freq)

    @override
    def init(self, *_: Any, **__: Any) -> None:
        raise OSError("I2C operation not supported")


def _is_os_error_handled(files: FileTree) -> bool:
    """Return whether the running program is inside a `try` block that handles OSError."""
    for frame in iterate_program_frames(sys._getframe()):
        source = files.get(frame.f_code.co_filename.removeprefix(PROGRAM_PATH_PREFIX), b"")
        if frame.f_lineno in _find_guarded_lines(source):
            return True
    return False


@lru_cache(maxsize=16)  # a program may retry in every loop iteration
def _find_guarded_lines(source: bytes) -> set[int]:
    return {
        line_number
        for node in ast.walk(syntax.parse_source(source))
        if isinstance(node, ast.Try) and any(map(_is_os_error_handler, node.handlers))
        for line_number in range(node.lineno, node.handlers[0].lineno)
    }


def _is_os_error_handler(clause: ast.ExceptHandler) -> bool:
    is_reraising = isinstance(clause.body[-1], ast.Raise)
    return not is_reraising and syntax.catches_exception(clause, "OSError")
