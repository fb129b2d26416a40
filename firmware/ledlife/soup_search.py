"""Supplies every soup (random field). Most are short-lived, so it tests several in idle time."""

from binascii import crc32

from ledlife.soup_generator import SoupGenerator
from ledlife.typing_shim import Callable, Field

TYPE_CHECKING = False  # mypy treats this as True
if TYPE_CHECKING:
    from ledlife.life import Life

TARGET_LIFETIME = 100  # generations; the search ends at a soup that lasts this long
_MAX_TRIALS = 32  # or else keeps the best of this many


class SoupSearch:
    def __init__(
        self, generator: SoupGenerator, density: float, get_life: "Callable[[], Life]"
    ) -> None:
        self.density = density
        self._generator, self._get_life = generator, get_life
        self._reset_search()

    def _reset_search(self) -> None:
        self._parameters: tuple[float, str, bool] | None = None  # of the trials so far
        self._best_soup: Field | None = None
        self._trial: tuple[Field, Field] | None = None  # its soup, and its current state
        self._checksums: set[int] = set()
        self._best_lifetime = self._trial_count = 0
        self._is_finished = False

    def take(self) -> Field:
        """Return the best random field so far, without waiting, and restart the search."""
        if self._parameters and self._parameters != self._get_parameters():
            self._reset_search()
        field = self._best_soup or self._generator.generate_soup(self.density)
        self._reset_search()
        return field

    def advance_search(self) -> bool:
        """Run one short step of the search. Return False if it had finished."""
        if self._is_finished:  # the fast path, for every iteration of the main loop
            return False
        if self._parameters != self._get_parameters():
            self._reset_search()
            self._parameters = self._get_parameters()
        if self._trial:
            self._step_trial(*self._trial)
        elif self._best_lifetime >= TARGET_LIFETIME or self._trial_count == _MAX_TRIALS:
            self._is_finished = True
        elif not self._generator.generate_next_round(self.density):
            soup = self._generator.generate_soup(self.density)
            self._trial, self._best_soup = (soup, soup), self._best_soup or soup
            self._trial_count += 1
        return True

    def _step_trial(self, soup: Field, state: Field) -> None:
        """Advance `state` by one generation. The lifetime of `soup` ends when a state repeats."""
        checksum = crc32(state) >> 2  # a 30-bit integer needs no heap allocation
        if checksum in self._checksums or len(self._checksums) == TARGET_LIFETIME:
            self._trial = None
            self._checksums.clear()
            return
        self._checksums.add(checksum)
        self._trial = soup, self._get_life().step(state)
        if len(self._checksums) > self._best_lifetime:
            self._best_soup, self._best_lifetime = soup, len(self._checksums)

    def _get_parameters(self) -> tuple[float, str, bool]:
        life = self._get_life()
        return self.density, life.rule, life.wrap
