"""The frame buffer that a mode draws on."""

from ledlife.field import allocate_words, get_row_stride, get_word_bits
from ledlife.typing_shim import Field

_DIGIT_CHARACTERS = "0123456789-: "
_DIGIT_FONT = (
    "### .#. ### ### #.# ### ### ### ### ### ... ... ...",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# ... .#. ...",
    "#.# .#. ### ### ### ### ### ..# ### ### ### ... ...",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# ... .#. ...",
    "### ### ### ### ..# ### ### ..# ### ### ... ... ...",
)


class Picture:
    """A monochrome frame buffer of `width` by `height` pixels, one for each LED.

    It stores them in `field`, without copying it, or in a blank field if that is None.
    `row` and `top` count pixels from 0 at the top, and `col` and `left` from 0 at the left.
    A pixel outside the buffer reads as unlit, and writing to it does nothing.
    """

    def __init__(self, width: int, height: int, field: Field | None = None) -> None:
        self._width, self._height = width, height
        self._word_bits, self._stride = get_word_bits(width), get_row_stride(width)
        self.field = field or allocate_words(height * self._stride)

    @property
    def width(self) -> int:
        return self._width

    @property
    def height(self) -> int:
        return self._height

    def get(self, row: int, col: int) -> bool:
        if 0 <= row < self._height and 0 <= col < self._width:
            word = self.field[row * self._stride + col // self._word_bits]
            return bool(word & (1 << (col % self._word_bits)))
        return False

    def set(self, row: int, col: int, lit: bool = True) -> None:
        if 0 <= row < self._height and 0 <= col < self._width and self.get(row, col) != bool(lit):
            self.field[row * self._stride + col // self._word_bits] ^= 1 << (col % self._word_bits)

    def draw(self, rows: str | list[str], top: int = 0, left: int = 0) -> None:
        """Draw `rows`, such as ["#.#", ".#."] or "#.# .#.". A dot or a space is unlit."""
        for row, symbols in enumerate(rows.split() if isinstance(rows, str) else rows, top):
            for col, symbol in enumerate(symbols, left):
                self.set(row, col, symbol not in ". ")

    def text(self, text: object, top: int = 0, left: int = 0) -> int:
        """Draw `text` in MicroPython's font of 8 by 8 pixels, and return its width in pixels."""
        from framebuf import MONO_VLSB, FrameBuffer  # not at the top: CPython has no framebuf

        buffer = FrameBuffer(bytearray(self._width), self._width, 8, MONO_VLSB)
        buffer.text(str(text), left, 0, 1)
        for row in range(8):
            for col in range(self._width):
                if buffer.pixel(col, row):
                    self.set(top + row, col)
        return 8 * len(str(text).encode())  # the font draws one character for each byte

    def number(self, number: float | str, top: int = 0, left: int = 0) -> int:
        """Draw `number` in digits of 3 by 5 pixels, and return its width in pixels.

        A number is rounded. Text, such as "09:05", can have digits, colons, minus signs and spaces.
        """
        text = number if isinstance(number, str) else str(round(number))
        if text.strip(_DIGIT_CHARACTERS):
            raise ValueError(f"number() draws only digits, ':', '-' and ' ', got {text!r}.")
        for index, character in enumerate(text):
            rows = [line.split()[_DIGIT_CHARACTERS.index(character)] for line in _DIGIT_FONT]
            self.draw(rows, top, left + 4 * index)
        return max(4 * len(text) - 1, 0)

    def population(self) -> int:
        """Count the lit pixels."""
        return sum(bin(word).count("1") for word in self.lit())

    def clear(self) -> None:
        self.field = allocate_words(len(self.field))

    def lit(self) -> Field:
        """Copy the pixels: the field's first plane, whose words are all 0 if it is blank."""
        return self.field[: self._height * self._stride]
