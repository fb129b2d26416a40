"""Finds a game's lifetime incrementally with Brent's algorithm, which stores only three states."""

from ledlife.life import Life
from ledlife.typing_shim import Field


class CycleDetector:
    """Call advance_search() until `lifetime`, the first generation to repeat a state, is not 0.

    This is not a generator, whose stack would keep old fields that the Pico has no memory for.
    """

    def __init__(self, life: Life, initial_field: Field) -> None:
        self._life = life
        self._initial_field = initial_field  # not resized, which can make it nine times as large
        self._tortoise = self._hare = life.resize_planes(initial_field)
        self._distance = 0  # generations from the tortoise to the hare
        self.lifetime = 0
        self._step_count = self._period = self._hare_generation = 0
        self._search_limit = 1  # the power of two in Brent's algorithm

    def advance_search(self) -> None:
        """Compute one generation."""
        self._step_count += 1
        if self._period:
            self._step_lifetime_search()
        else:
            self._step_period_search()

    def get_lifetime_lower_bound(self) -> int:
        # The search takes at most five steps for each generation of the lifetime.
        return self.lifetime or self._step_count // 5

    def _step_period_search(self) -> None:
        """Advance `_hare`, and set `_period` if it equals `_tortoise`.

        After `_search_limit` steps without a match, move the tortoise up and double the limit.
        """
        self._hare, self._distance = self._life.step(self._hare), self._distance + 1
        if self._hare == self._tortoise:
            self._period, self._distance = self._distance, 0
            self._tortoise = self._hare = self._life.resize_planes(self._initial_field)
        elif self._distance == self._search_limit:
            self._tortoise, self._distance = self._hare, 0
            self._search_limit *= 2

    def _step_lifetime_search(self) -> None:
        """Replay the game with `_hare` one period ahead, and set `lifetime` at the first match."""
        if self._distance == self._period:
            self._tortoise, self._distance = self._life.step(self._tortoise), self._distance - 1
            return
        self._hare, self._distance = self._life.step(self._hare), self._distance + 1
        self._hare_generation += 1
        if self._distance == self._period and self._hare == self._tortoise:
            self.lifetime = self._hare_generation
            self._tortoise = self._hare = self._initial_field  # frees two fields
