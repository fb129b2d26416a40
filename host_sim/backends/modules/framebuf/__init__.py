"""The `framebuf` module. Every method except text() draws the same pixels as MicroPython's."""

# ruff: noqa: FBT001, FBT002 - MicroPython's `fill` parameters are positional

import itertools
from collections.abc import Iterator
from typing import Any, ClassVar

from host_sim.backends.modules.framebuf import font
from host_sim.backends.modules.framebuf.pixel_buffer import FORMATS, PixelBuffer
from host_sim.backends.runtime.conversions import as_buffer, to_int, to_utf8_bytes
from host_sim.backends.runtime.processor import Processor

_QUADRANTS = ((1, -1), (-1, -1), (-1, 1), (1, 1))  # in the order of ellipse()'s mask

type Point = tuple[int, int]


class FrameBuffer:
    __processor__: ClassVar[Processor]

    def __init__(
        self, buffer: Any, width: int, height: int, pixel_format: int, stride: int | None = None, /
    ) -> None:
        if as_buffer(buffer).readonly:
            raise TypeError("object with buffer protocol required")
        dimensions = map(to_int, (width, height, pixel_format, width if stride is None else stride))
        self.__pixels = PixelBuffer(self.__processor__, buffer, *dimensions)
        self.__memory__ = self.__pixels.memory

    def __bytes__(self) -> bytes:
        return bytes(self.__memory__)

    def fill(self, colour: int, /) -> None:
        self.__pixels.fill(to_int(colour))

    def fill_rect(self, x: int, y: int, width: int, height: int, colour: int, /) -> None:
        self.__pixels.fill_rect(*map(to_int, (x, y, width, height, colour)))

    def pixel(self, x: int, y: int, colour: int | None = None, /) -> int | None:
        if colour is None:
            return self.__pixels.get_pixel(to_int(x), to_int(y))
        self.__pixels.set_pixel(to_int(x), to_int(y), to_int(colour))
        return None

    def hline(self, x: int, y: int, width: int, colour: int, /) -> None:
        self.__pixels.fill_rect(*map(to_int, (x, y, width, 1, colour)))

    def vline(self, x: int, y: int, height: int, colour: int, /) -> None:
        self.__pixels.fill_rect(*map(to_int, (x, y, 1, height, colour)))

    def line(self, x1: int, y1: int, x2: int, y2: int, colour: int, /) -> None:
        self.__pixels.draw_line(*map(to_int, (x1, y1, x2, y2, colour)))

    def rect(
        self, x: int, y: int, width: int, height: int, colour: int, fill: bool = False, /
    ) -> None:
        sides = [
            (x, y, width, 1),
            (x, y + height - 1, width, 1),
            (x, y, 1, height),
            (x + width - 1, y, 1, height),
        ]
        for rectangle in [(x, y, width, height)] if fill else sides:
            self.__pixels.fill_rect(*map(to_int, (*rectangle, colour)))

    def ellipse(
        self, x: int, y: int, rx: int, ry: int, colour: int, fill: bool = False, mask: int = 15, /
    ) -> None:
        x, y, rx, ry, colour = map(to_int, (x, y, rx, ry, colour))
        outline = _compute_ellipse_quadrant(rx, ry)
        for bit, (x_sign, y_sign) in enumerate(_QUADRANTS):
            if not mask >> bit & 1:
                continue
            for dx, dy in outline:
                edge_x, row = x + x_sign * dx, y + y_sign * dy
                if fill:
                    self.__pixels.fill_rect(min(x, edge_x), row, dx + 1, 1, colour)
                else:
                    self.__pixels.set_pixel(edge_x, row, colour)

    def poly(self, x: int, y: int, coordinates: Any, colour: int, fill: bool = False, /) -> None:
        as_buffer(coordinates)  # raises TypeError for a list
        pixels, x, y, colour = self.__pixels, to_int(x), to_int(y), to_int(colour)
        vertices = list(zip(coordinates[::2], coordinates[1::2], strict=False))
        edges = list(itertools.pairwise(vertices[:1] + vertices[::-1]))
        for (x1, y1), (x2, y2) in edges:
            if not fill or y1 == y2:
                pixels.draw_line(x + x1, y + y1, x + x2, y + y2, colour)
            else:  # the scanline fill omits an edge's lowest point
                pixels.set_pixel(x + (x1 if y1 > y2 else x2), y + max(y1, y2), colour)
        if not fill:
            return
        for row in range(-y, pixels.height - y):
            crossings = _find_crossings(edges, row)
            for start, end in zip(crossings[::2], crossings[1::2], strict=True):
                pixels.fill_rect(x + start, y + row, end - start + 1, 1, colour)

    def blit(self, source: Any, x: int, y: int, key: int = -1, palette: Any = None, /) -> None:
        if isinstance(source, FrameBuffer):
            pixels = source.__pixels
        elif isinstance(source, tuple | list) and len(source) in (4, 5):  # from MicroPython 1.26
            buffer, width, height, pixel_format = source[:4]
            stride = source[4] if len(source) == 5 else width
            pixels = PixelBuffer(self.__processor__, buffer, width, height, pixel_format, stride)
        else:
            raise TypeError
        x, y = to_int(x), to_int(y)
        for row, column in self.__pixels.iterate_clipped_rect(x, y, pixels.width, pixels.height):
            colour = pixels.get_pixel(column - x, row - y) or 0
            if palette:
                colour = palette.__pixels.get_pixel(colour, 0) or 0
            if colour != key:
                self.__pixels.set_pixel(column, row, colour)

    def scroll(self, dx: int, dy: int, /) -> None:
        """Shift the contents by (`dx`, `dy`). The vacated area keeps its old pixels."""
        pixels, dx, dy = self.__pixels, to_int(dx), to_int(dy)
        positions = pixels.iterate_clipped_rect(dx, dy, pixels.width, pixels.height)
        shifted_pixels = [(x, y, pixels.get_pixel(x - dx, y - dy) or 0) for y, x in positions]
        for x, y, colour in shifted_pixels:
            pixels.set_pixel(x, y, colour)

    def text(self, text: str | bytes, x: int, y: int, colour: int = 1, /) -> None:
        character_codes = to_utf8_bytes(text).partition(b"\0")[0]
        x, y, colour = to_int(x), to_int(y), to_int(colour)
        for left, character_code in zip(itertools.count(x, 8), character_codes):
            if -8 < left < self.__pixels.width:
                for dx, dy in font.get_glyph_pixels(character_code):
                    self.__pixels.set_pixel(left + dx, y + dy, colour)


def _find_crossings(edges: list[tuple[Point, Point]], row: int) -> list[int]:
    """Return the sorted columns at which a polygon's `edges` cross `row`."""
    columns = []
    for (x1, y1), (x2, y2) in edges:
        if min(y1, y2) <= row < max(y1, y2):
            # Fixed point in 1/32 pixel, truncated towards zero, as in MicroPython.
            offset = int(32 * (x2 - x1) * (row - y1) / (y2 - y1))
            columns.append(int((32 * x1 + offset + 16) / 32))
    return sorted(columns)


def _compute_ellipse_quadrant(rx: int, ry: int) -> list[Point]:
    if rx == ry == 0:
        return [(0, 0)]
    flat_part = [(x, y) for y, x in _iterate_steep_arc(ry, rx)]
    return [*_iterate_steep_arc(rx, ry), *flat_part]


def _iterate_steep_arc(a: int, b: int) -> Iterator[Point]:
    """Yield the steep part of an ellipse quadrant with radii `a` and `b`, from (`a`, 0)."""
    x, y = a, 0
    while b * b * x >= a * a * y:
        yield x, y
        y += 1
        error = b * b * x * x + a * a * y * y - a * a * b * b
        if 2 * error > b * b * (2 * x - 1):  # x - 1 is closer to the curve
            x -= 1


def create_module(processor: Processor) -> dict[str, Any]:
    frame_buffer_class: Any = type("FrameBuffer", (FrameBuffer,), {"__processor__": processor})
    default_format = FORMATS["MONO_VLSB"]
    return FORMATS | {
        "FrameBuffer": frame_buffer_class,
        "FrameBuffer1": lambda buffer, width, height, *stride: frame_buffer_class(
            buffer, width, height, default_format, *stride
        ),
        "MVLSB": default_format,
    }
