"""An 8x8 font with the size and weight of MicroPython's, but different glyphs."""

from functools import cache
from pathlib import Path

_FIRST_CODE, _FALLBACK_CODE = 32, 127
_GLYPHS_PER_BLOCK = 16  # font.txt has glyphs side by side, in blocks separated by blank lines


@cache
def get_glyph_pixels(code: int) -> list[tuple[int, int]]:
    """Return the (x, y) of each set pixel of character `code`, doubling font.txt's strokes."""
    if not _FIRST_CODE <= code < _FALLBACK_CODE:
        code = _FALLBACK_CODE
    block_index, glyph_index = divmod(code - _FIRST_CODE, _GLYPHS_PER_BLOCK)
    blocks = Path(__file__).with_name("font.txt").read_text().split("\n\n")
    rows = [row.split()[glyph_index] for row in blocks[block_index].splitlines()]
    return [
        (x + offset, y)
        for y, row in enumerate(rows)
        for x, symbol in enumerate(row, 1)
        if symbol == "#"
        for offset in (0, 1)
    ]
