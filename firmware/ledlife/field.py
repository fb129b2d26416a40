"""A field is a grid of cells, one bit each, packed into words with bit 0 on the left.

A bit plane has the words of each row in turn. The first plane holds the live cells. A multi-state
rule adds planes for each dying cell's age in binary. To draw, see picture.py.
"""

from array import array

from ledlife.typing_shim import ON_PICO, Field


def get_word_bits(width: int) -> int:
    """Return 32 on the Pico. On the host, one word holds a whole row of `width` cells."""
    return 32 if ON_PICO else width


def get_row_stride(width: int) -> int:
    """Return the number of words in a row of `width` cells."""
    return (width - 1) // get_word_bits(width) + 1


def allocate_words(count: int) -> Field:
    return array("I", bytes(4 * count)) if ON_PICO else [0] * count  # type: ignore[return-value]


def pack_planes(planes: tuple[int, ...], width: int, height: int, plane_count: int = 1) -> Field:
    """Return a field from `planes`: integers with cell (row, col) at bit `row * width + col`."""
    word_bits = get_word_bits(width)
    field, index = allocate_words(plane_count * height * get_row_stride(width)), 0
    for plane in planes[:plane_count]:
        data = plane.to_bytes((width * height + 7) // 8, "little")
        for row_start in range(0, width * height, width):
            for start in range(row_start, row_start + width, word_bits):
                end = min(start + word_bits, row_start + width)
                word = int.from_bytes(data[start // 8 : (end + 7) // 8], "little")
                field[index] = (word >> (start % 8)) & ((1 << (end - start)) - 1)
                index += 1
    return field
