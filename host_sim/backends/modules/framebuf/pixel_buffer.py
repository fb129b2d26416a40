"""Pixel storage in each of `framebuf`'s formats.

A word is a byte, which may hold several pixels, or the two bytes of an RGB565 pixel.
"""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from host_sim.backends.runtime.conversions import as_buffer
from host_sim.backends.runtime.processor import Processor

_VLSB, _RGB565, _GS4, _HLSB, _HMSB, _GS2, _GS8 = range(7)
FORMATS = {
    "MONO_VLSB": _VLSB,
    "MONO_HLSB": _HLSB,
    "MONO_HMSB": _HMSB,
    "GS2_HMSB": _GS2,
    "GS4_HMSB": _GS4,
    "GS8": _GS8,
    "RGB565": _RGB565,
}
_BITS_PER_PIXEL = {_VLSB: 1, _HLSB: 1, _HMSB: 1, _GS2: 2, _GS4: 4, _GS8: 8, _RGB565: 16}
_LEFT_PIXEL_IN_HIGH_BITS = _HLSB, _GS4
_PIXEL_US = 2

type _Offsets = list[tuple[int, int]]


@lru_cache(maxsize=32)
def _compute_offsets(
    pixel_format: int, width: int, height: int, stride: int
) -> tuple[_Offsets, _Offsets]:
    """Return the (word, bit) offsets of the columns and of the rows. A pixel is at their sum."""
    if pixel_format == _VLSB:  # a byte holds a column of eight pixels
        return [(x, 0) for x in range(width)], [(y // 8 * stride, y % 8) for y in range(height)]
    bit_offsets = list(range(0, 8, _BITS_PER_PIXEL[pixel_format]))  # of the pixels in one word
    if pixel_format in _LEFT_PIXEL_IN_HIGH_BITS:
        bit_offsets.reverse()
    pixels_per_word = len(bit_offsets)
    words_per_row = math.ceil(stride / pixels_per_word)
    columns = [(x // pixels_per_word, bit_offsets[x % pixels_per_word]) for x in range(width)]
    return columns, [(y * words_per_row, 0) for y in range(height)]


class PixelBuffer:
    """The pixels of a FrameBuffer, in a separate class so that subclasses can use any name."""

    def __init__(
        self,
        processor: Processor,
        buffer: Any,
        width: int,
        height: int,
        pixel_format: int,
        stride: int,
    ) -> None:
        # Drawing advances now_us directly, so that no callback can interrupt it.
        self._processor = processor
        if not (0 < width <= stride <= 0xFFFF and 0 < height <= 0xFFFF):
            raise ValueError
        if pixel_format not in _BITS_PER_PIXEL:
            raise ValueError("invalid format")
        self.memory, self.width, self.height = as_buffer(buffer), width, height
        self._bits_per_pixel = _BITS_PER_PIXEL[pixel_format]
        self._mask = (1 << self._bits_per_pixel) - 1
        self._words = self.memory
        if pixel_format == _RGB565:
            self._words = self.memory[: len(self.memory) // 2 * 2].cast("H")
        self._column_offsets, self._row_offsets = _compute_offsets(
            pixel_format, width, height, stride
        )
        self._word_count = self._row_offsets[-1][0] + self._column_offsets[-1][0] + 1
        if self._word_count > len(self._words):
            raise ValueError

    def get_pixel(self, x: int, y: int) -> int | None:
        self._processor.now_us += self._processor.consume_cpu_budget(_PIXEL_US)
        if not (0 <= x < self.width and 0 <= y < self.height):
            return None
        (x_word, x_bit), (y_word, y_bit) = self._column_offsets[x], self._row_offsets[y]
        return self._words[x_word + y_word] >> (x_bit + y_bit) & self._mask

    def set_pixel(self, x: int, y: int, colour: int) -> None:
        self._processor.now_us += self._processor.consume_cpu_budget(_PIXEL_US)
        if 0 <= x < self.width and 0 <= y < self.height:
            (x_word, x_bit), (y_word, y_bit) = self._column_offsets[x], self._row_offsets[y]
            word_index, bit = x_word + y_word, x_bit + y_bit
            if self._bits_per_pixel == 1 and colour:  # any non-zero colour sets the bit
                self._words[word_index] |= 1 << bit
            else:
                other_bits = self._words[word_index] & ~(self._mask << bit)
                self._words[word_index] = other_bits | (colour & self._mask) << bit

    def fill(self, colour: int) -> None:
        word_count = self._word_count
        # Fast path for a monochrome buffer with no padding bits.
        if self._bits_per_pixel == 1 and 8 * word_count == self.width * self.height:
            self.memory[:word_count] = (b"\xff" if colour else b"\0") * word_count
            self._processor.now_us += self._processor.consume_cpu_budget(10 + 2 * word_count)
        else:
            self.fill_rect(0, 0, self.width, self.height, colour)

    def iterate_clipped_rect(
        self, x: int, y: int, width: int, height: int
    ) -> Iterator[tuple[int, int]]:
        """Return each (y, x) of the rectangle, clipped to the buffer."""
        rows = range(max(y, 0), min(y + height, self.height))
        return itertools.product(rows, range(max(x, 0), min(x + width, self.width)))

    def fill_rect(self, x: int, y: int, width: int, height: int, colour: int) -> None:
        for row, column in self.iterate_clipped_rect(x, y, width, height):
            self.set_pixel(column, row, colour)

    def draw_line(self, x1: int, y1: int, x2: int, y2: int, colour: int) -> None:
        step_count = max(abs(x2 - x1), abs(y2 - y1), 1)

        def interpolate(start: int, end: int, step: int) -> int:
            # Round to the nearest pixel.
            distance = (2 * abs(end - start) * step + step_count) // (2 * step_count)
            return start + distance if end > start else start - distance

        for step in range(step_count + 1):
            self.set_pixel(interpolate(x1, x2, step), interpolate(y1, y2, step), colour)
