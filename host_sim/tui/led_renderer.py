"""Renders an LED picture as terminal text."""

import itertools
from typing import override

from rich.segment import Segment
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter

from host_sim.backends.circuit.led_matrix import LedRows
from host_sim.common import led_colours

_BRAILLE_BLANK = 0x2800
_BRAILLE_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_HALF_BLOCKS = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}
_SCROLL_BAR_REPLACEMENTS = dict.fromkeys("▁▂▃▅▆▇▏▎▍▌▋▊▉", " ")
_ASCII_TRANSLATION = str.maketrans(
    dict(zip("●○▀▄█■□─│╭╮╰╯←→↑↓", '#."o#*--|++++<>^v', strict=True)) | _SCROLL_BAR_REPLACEMENTS
)


def render_leds(
    picture: LedRows,
    max_columns: int,
    max_rows: int,
    brightness: int,
    *,
    is_ascii_only: bool = False,
) -> Text:
    """Render `picture` in the largest style that fits `max_columns` by `max_rows` characters.

    The styles are round LEDs, half blocks (2 LEDs per character) and braille (8 per character).
    Braille is not used if `is_ascii_only`.
    """
    width, height = len(picture[0]), len(picture)
    if 2 * width - 1 <= max_columns and height <= max_rows:
        return render_round_leds(picture, brightness)
    if is_ascii_only or (width <= max_columns and height <= 2 * max_rows):
        lines = _render_half_blocks(picture)
    else:
        lines = _render_braille(picture)
    return Text(
        "\n".join(lines), _format_colour(led_colours.get_intensity(brightness)), no_wrap=True
    )


def _render_half_blocks(picture: LedRows) -> list[str]:
    return [
        "".join(_HALF_BLOCKS[upper + lower] for upper, lower in zip(*rows, strict=True))
        for rows in itertools.batched(picture, 2, strict=True)
    ]


def _render_braille(picture: LedRows) -> list[str]:
    """Return lines of braille. A character has 2x4 dots, each a bit of its code point."""

    def render_character(top: int, left: int) -> str:
        dots = itertools.product(range(4), range(2))
        bits = [_BRAILLE_DOT_BITS[y][x] for y, x in dots if picture[top + y][left + x] == "#"]
        return chr(_BRAILLE_BLANK + sum(bits))

    lefts = range(0, len(picture[0]), 2)
    return [
        "".join(render_character(top, left) for left in lefts) for top in range(0, len(picture), 4)
    ]


def render_round_leds(
    picture: LedRows, brightness: int, cursor: tuple[int, int] | None = None
) -> Text:
    """Render the LEDs as space-separated circles, and highlight the (row, column) `cursor`."""
    symbols = "\n".join(map(" ".join, picture)).replace("#", "●").replace(".", "○")
    text = Text(symbols, _format_colour(0.08), no_wrap=True)
    text.highlight_regex("●+", _format_colour(led_colours.get_intensity(brightness)))
    if cursor:
        offset = 2 * (cursor[0] * len(picture[0]) + cursor[1])
        text.stylize("on #d0d0d0", offset, offset + 1)
    return text


def _format_colour(intensity: float) -> str:
    return "#" + bytes(led_colours.get_led_colour(intensity)).hex()


class AsciiFilter(LineFilter):
    """Converts all output, including borders and scroll bars, for a terminal without UTF-8."""

    @override
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(
                text.translate(_ASCII_TRANSLATION).encode("ascii", "replace").decode(),
                style,
                control,
            )
            for text, style, control in segments
        ]
