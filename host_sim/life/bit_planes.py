"""Converts between one byte per cell and the rule core's field, which has one word per row.

A field has one or more planes, each with one bit of every cell. Plane 0 has the live cells. The
others hold the age of a dying cell, which is its state minus 1, in binary. Both conversions go
through strings of digits, because a loop over the cells is many times slower.
"""

import operator
from functools import cache, reduce

from host_sim.life.pattern import split_rows

# While the planes are summed, a dying cell counts as its age, and a live cell as this.
_LIVE_WEIGHT = 255
_STATE_BY_SUM = bytes([0, *range(2, 256), 1])


def pack_field(states: bytes, width: int, plane_count: int) -> list[int]:
    """Return the field of `states`, which has rows of `width` cells."""
    planes = (states.translate(_get_digit_table(plane)) for plane in range(plane_count))
    # Each row is reversed, as the first cell is the lowest bit.
    return [int(row[::-1], 2) for digits in planes for row in split_rows(digits, width)]


def unpack_field(field: list[int], width: int, plane_count: int) -> bytes:
    """Return the states of `field`, row by row. It is the inverse of pack_field()."""
    height = len(field) // plane_count
    sums = 0  # one integer, with a byte for each cell
    for plane in range(plane_count):
        words = field[plane * height : (plane + 1) * height]
        digits = "".join([f"{word:0{width}b}" for word in reversed(words)]).encode()
        weight = _LIVE_WEIGHT if plane == 0 else 2 ** (plane - 1)
        weights = digits.translate(bytes.maketrans(b"01", bytes([0, weight])))
        sums |= int.from_bytes(weights, "big")
    return sums.to_bytes(width * height, "little").translate(_STATE_BY_SUM)


def merge_planes(field: list[int], plane_size: int) -> list[int]:
    """Return `plane_size` words, with a 1 for each cell of `field` that is alive or dying."""
    if len(field) == plane_size:
        return field
    return [reduce(operator.or_, field[index::plane_size]) for index in range(plane_size)]


@cache
def _get_digit_table(plane: int) -> bytes:
    """Return a translate() table from a state to its bit in `plane`, as the digit 0 or 1."""
    if plane == 0:
        return b"01".ljust(256, b"0")
    ages = (max(state - 1, 0) for state in range(256))
    return bytes(b"01"[age >> (plane - 1) & 1] for age in ages)
