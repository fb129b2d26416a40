"""Sends frames through the micropython-max7219 driver, and refreshes the chips' registers."""

from time import ticks_diff, ticks_ms

from max7219 import Matrix8x8

from ledlife.field import allocate_words, get_row_stride
from ledlife.hardware import Hardware
from ledlife.layout import Layout
from ledlife.picture import Picture
from ledlife.typing_shim import micropython, ptr8, ptr32

_REG_DIGIT_0, _REG_DECODE_MODE, _REG_SCAN_LIMIT = 1, 9, 11
_REFRESH_INTERVAL_MS = 1500  # noise corrupts the registers, so all are rewritten this often
_EARLY_REFRESH_MS = 600  # or up to this much sooner with a new frame, so as not to delay the next


class Display:
    def __init__(self, hardware: Hardware, layout: Layout) -> None:
        self._hardware = hardware
        self._chip_count = chip_count = len(layout.module_positions)
        self._pixels, self._controls = allocate_words(0), (-1, False)  # as last sent
        self._last_refresh_ms = ticks_ms()

        # Each driver byte lights eight LEDs in a line. Store the pixel index of its bits 7 and 6.
        byte_count = 8 * chip_count
        self._bit_7, self._bit_6 = allocate_words(byte_count), allocate_words(byte_count)
        row_bits = 32 * get_row_stride(layout.width)
        for index in range(byte_count):  # the first byte sent reaches the last chip
            digit, chip = index // chip_count, chip_count - 1 - index % chip_count
            for pixel_indices, bit in ((self._bit_7, 7), (self._bit_6, 6)):
                row, col = layout.get_led_position(chip, digit, bit)
                pixel_indices[index] = row * row_bits + col

        for digit in range(8):  # the driver enables the chips without clearing them
            self._write_register(_REG_DIGIT_0 + digit, 0)
        self._driver = Matrix8x8(hardware.spi, hardware.cs, chip_count)
        self._driver.shutdown()

    def update_frame(self, picture: Picture, brightness: float, awake: bool) -> None:
        """Send `picture` if it is new or a refresh is due. `brightness` 0 is dim; below is off."""
        level = round(brightness)
        if not 0 <= level <= 15:
            level, awake = (0, False) if level < 0 else (15, awake)
        pixels = picture.lit()
        is_new = pixels != self._pixels
        age_ms = ticks_diff(ticks_ms(), self._last_refresh_ms)
        is_due = age_ms >= _REFRESH_INTERVAL_MS - (_EARLY_REFRESH_MS if is_new else 0)
        needs_refresh = is_due or (level, awake) != self._controls
        if is_new:
            self._pixels = pixels
            byte_count = 8 * self._chip_count
            _fill_driver_buffer(pixels, self._bit_7, self._bit_6, self._driver, byte_count)
        if is_new or needs_refresh:
            self._driver.show()
        if needs_refresh:
            self._last_refresh_ms, self._controls = ticks_ms(), (level, awake)
            self._write_register(_REG_DECODE_MODE, 0)
            self._write_register(_REG_SCAN_LIMIT, 7)
            self._driver.brightness(level)
            self._driver.test(False)
            if awake:  # no shutdown first, which would flicker
                self._driver.wake()
            else:
                self._driver.shutdown()

    def get_timeout_ms(self) -> int:
        return _REFRESH_INTERVAL_MS - ticks_diff(ticks_ms(), self._last_refresh_ms)

    def _write_register(self, register: int, value: int) -> None:
        """Write `value` to `register` in every chip. The driver has no public method for this."""
        self._hardware.cs(0)
        self._hardware.spi.write(bytes((register, value)) * self._chip_count)
        self._hardware.cs(1)


@micropython.viper  # life.py lists viper's restrictions
def _fill_driver_buffer(
    pixels: ptr32, bit_7: ptr32, bit_6: ptr32, buffer: ptr8, byte_count: int
) -> object:
    """Fill each byte of `buffer` from its line of eight `pixels`."""
    for index in range(byte_count):
        pixel = bit_7[index]
        stride = bit_6[index] - pixel
        byte = 1  # a sentinel bit, which eight shifts push out; faster than a counter
        while byte < 256:
            byte = (byte << 1) | ((pixels[pixel >> 5] >> (pixel & 31)) & 1)  # // 32 and % 32
            pixel += stride
        buffer[index] = byte & 255
    return None
