"""Finds the first repeated generation exactly. It stores only a few, and replays the others."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from host_sim.life.generation import Generation

type Replay = Callable[[], Iterator[Generation]]  # each call starts again at generation 0
type _Comparison = Callable[[Generation, Generation], bool]


class CycleResult(NamedTuple):
    last_generation: Generation  # where the search stopped
    settled_at: int | None  # the first generation of the cycle
    period: int | None


def find_cycle(
    replay: Replay,
    max_generation: int,
    is_repeat: _Comparison = lambda first, second: first.has_same_cells(second),
) -> CycleResult:
    """Return the first generation up to `max_generation` that `is_repeat` of an earlier one."""
    generations, period = replay(), 0
    checkpoint = last = next(generations)
    last_number_by_population: dict[int, int] = {}  # of the generations before `last`
    for current in islice(generations, max_generation):  # Brent's algorithm
        last_number_by_population[last.population] = last.number
        last = current
        if is_repeat(last, checkpoint):
            period = last.number - checkpoint.number
            break
        if last.number >= 2 * checkpoint.number:
            checkpoint = last
    else:
        # The cycle may have closed since the last checkpoint. If so, `last` has occurred before.
        for earlier in islice(replay(), last_number_by_population.get(last.population, -1) + 1):
            if is_repeat(earlier, last):
                period = max_generation - earlier.number
    if not period:
        return CycleResult(last, None, None)
    for first, later in zip(replay(), islice(replay(), period, None), strict=False):
        if is_repeat(later, first):
            break
    return CycleResult(later, first.number, period)
