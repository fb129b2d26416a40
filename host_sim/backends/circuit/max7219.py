"""A chain of MAX7219 chips, modelled at the level of their registers."""

import random
from collections.abc import Callable

from host_sim.hardware.max7219_registers import (
    REG_DECODE_MODE,
    REG_DISPLAY_TEST,
    REG_INTENSITY,
    REG_SCAN_LIMIT,
    REG_SHUTDOWN,
)

# Segments of the chip's own font: 0 to 9, -, E, H, L, P and blank.
_CODE_B_FONT = bytes.fromhex("7e306d79335b5f707f7b014f370e6700")


class Max7219:
    def __init__(self, rng: random.Random) -> None:
        # It powers up in shutdown mode, scanning one digit. Clones have random digit registers.
        self.registers = bytearray(b"\0" + rng.randbytes(8) + bytes(7))

    def get_lit_segments(self) -> bytes:
        """Return a bit mask of the lit segments for each of the eight digits."""
        registers = self.registers
        if registers[REG_DISPLAY_TEST] & 1:
            return b"\xff" * 8
        digit_count = (registers[REG_SCAN_LIMIT] & 7) + 1 if registers[REG_SHUTDOWN] & 1 else 0
        digits = registers[1 : 1 + digit_count]
        for digit, data in enumerate(digits):
            if registers[REG_DECODE_MODE] >> digit & 1:
                digits[digit] = data & 0x80 | _CODE_B_FONT[data & 15]
        return bytes(digits).ljust(8, b"\0")

    @property
    def initialisation_level(self) -> int:
        """0 in shutdown mode, 1 in normal operation, and 2 if the scan limit is also set."""
        if not self.registers[REG_SHUTDOWN] & 1:
            return 0
        return 2 if self.registers[REG_SCAN_LIMIT] else 1

    @property
    def brightness(self) -> int:
        return 15 if self.registers[REG_DISPLAY_TEST] & 1 else self.registers[REG_INTENSITY] & 15


class Max7219Chain:
    """Daisy-chained chips, with chips[0] wired to the Pico. Data shifts in regardless of CS."""

    def __init__(
        self,
        chip_count: int,
        rng: random.Random,
        on_before_latch: Callable[[int], None] | None = None,
    ) -> None:
        self.chips = [Max7219(rng) for _ in range(chip_count)]
        self._shift_register = rng.getrandbits(16 * chip_count)
        self._mask = (1 << 16 * chip_count) - 1
        self._address_mask = int.from_bytes(b"\x0f\0" * chip_count)
        # Receives the register addresses of all chips, packed into one int.
        self._on_before_latch = on_before_latch
        self._is_cs_high = False  # a Pico's pins start pulled low

    def shift(self, value: int, bit_count: int) -> None:
        self._shift_register = (self._shift_register << bit_count | value) & self._mask

    def set_cs(self, *, is_high: bool) -> None:
        is_rising, self._is_cs_high = is_high and not self._is_cs_high, is_high
        if is_rising:
            if self._on_before_latch:
                self._on_before_latch(self._shift_register & self._address_mask)
            words = self._shift_register.to_bytes(2 * len(self.chips), "little")
            for chip, data, address in zip(self.chips, words[::2], words[1::2], strict=True):
                chip.registers[address & 15] = data  # registers 0, 13 and 14 have no effect
