"""Runs on the Pico: times the rule engine against a nested loop, and checks that they agree."""

import gc
import sys
from random import getrandbits
from time import ticks_diff, ticks_us

sys.path.append("lib/ledlife/driver")  # as main.py does
from ledlife.life import Life
from ledlife.loop import GC_THRESHOLD_BYTES
from ledlife.soup_generator import SoupGenerator


def step_with_nested_loops(cells: "list[list[int]]") -> "list[list[int]]":
    size = len(cells)
    result = [[0] * size for _ in range(size)]
    for row in range(size):
        for col in range(size):
            neighbour_count = 0
            for row_offset in (-1, 0, 1):
                for col_offset in (-1, 0, 1):
                    if row_offset or col_offset:
                        neighbour_count += cells[(row + row_offset) % size][
                            (col + col_offset) % size
                        ]
            if neighbour_count == 3 or (neighbour_count == 2 and cells[row][col]):
                result[row][col] = 1
    return result


def unpack_field(field: "list[int]", size: int) -> "list[list[int]]":
    return [[word >> col & 1 for col in range(size)] for word in field]


def measure_step_times(size: int, step_count: int, nested_step_count: int) -> None:
    """Print the mean microseconds per step of each implementation, on a torus of side `size`."""
    life = Life(size, size, wrap=True)
    soup = SoupGenerator(size, size, getrandbits).generate_soup(0.35)
    gc.collect()
    start_us = ticks_us()
    for _ in range(step_count):
        life.step(soup)
    engine_us = ticks_diff(ticks_us(), start_us) / step_count

    cells = unpack_field(soup, size)
    start_us = ticks_us()
    for _ in range(nested_step_count):
        result = step_with_nested_loops(cells)
    nested_us = ticks_diff(ticks_us(), start_us) / nested_step_count
    assert result == unpack_field(life.step(soup), size)
    print(engine_us, nested_us)


gc.threshold(GC_THRESHOLD_BYTES)  # as in the game, so that the timing includes garbage collection
measure_step_times(8, 2500, 4)
measure_step_times(32, 1000, 1)
