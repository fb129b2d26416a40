"""Generates soups (random fields) incrementally, so that a large one never blocks the loop."""

from ledlife.field import pack_planes
from ledlife.typing_shim import Callable, Field

_ROUND_COUNT = 8  # one for each bit of the density
_CHUNK_BITS = 30  # the most that MicroPython returns without a heap allocation


class SoupGenerator:
    def __init__(self, width: int, height: int, get_random_bits: Callable[[int], int]) -> None:
        self._width, self._height, self._cell_count = width, height, width * height
        self._get_random_bits = get_random_bits
        self._density = 0.0
        self._cells = self._round = 0

    def generate_next_round(self, density: float) -> bool:
        """Run one round of the next soup, for `density`. Return False if it was complete."""
        if density != self._density:
            self._density, self._cells, self._round = density, 0, 0
        if self._round == _ROUND_COUNT:
            return False
        random_bits = 0
        for _ in range(0, self._cell_count, _CHUNK_BITS):
            random_bits = random_bits << _CHUNK_BITS | self._get_random_bits(_CHUNK_BITS)
        random_bits >>= -self._cell_count % _CHUNK_BITS  # drop the last chunk's excess bits
        # OR moves a cell's probability of life halfway to 1, and AND halfway to 0. Choosing by the
        # bits of the density, lowest first, brings that probability to the density.
        density_byte = min(max(round(density * 256), 0), 255)
        if (density_byte >> self._round) & 1:
            self._cells |= random_bits
        else:
            self._cells &= random_bits
        self._round += 1
        return True

    def generate_soup(self, density: float) -> Field:
        """Return a new field whose fraction of live cells is about `density`. It is never empty."""
        while self.generate_next_round(density):
            pass
        cells = self._cells or 1 << (self._get_random_bits(_CHUNK_BITS) % self._cell_count)
        self._cells = self._round = 0
        return pack_planes((cells,), self._width, self._height)
