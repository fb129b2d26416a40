"""Times the engines beside Golly's `bgolly`, net of start-up, parsing and output."""

import random
import shutil
import statistics
import tempfile
import timeit
from pathlib import Path

from bench.figure import Figure
from bench.timing import time_command
from host_sim.common.errors import UserError
from host_sim.formats.loader import load_builtin_pattern
from host_sim.formats.rle import format_rle
from host_sim.life.bounds import Bounds
from host_sim.life.evolution import create_first_generation
from host_sim.life.finite_grid import GridGeneration
from host_sim.life.pattern import Pattern, crop_pattern
from host_sim.life.rules import Rule

# bgolly is at its fastest just below a side of 256, and at its slowest from there.
_GENERATION_COUNT_BY_SIDE = {64: 2000, 128: 1000, 250: 500, 256: 500, 512: 200, 1024: 100, 2048: 50}


def create_soup(side: int) -> Pattern:
    state_by_byte = bytes(value < 90 for value in range(256))
    return crop_pattern(0, 0, side, random.Random(1).randbytes(side**2).translate(state_by_byte))


def measure_engines() -> list[Figure]:
    if not shutil.which("bgolly"):
        raise UserError("The engine section compares with bgolly. Install Golly.")
    figures, ratios = [], []
    for side, count in _GENERATION_COUNT_BY_SIDE.items():
        soup, bounds = create_soup(side), Bounds(side, side, wrap=True)
        our_s, golly_s = _time_grid(soup, bounds, count), _time_golly(soup, bounds, count)
        ratios.append(golly_s / our_s)
        name = f"{side}x{side} torus, {count:,} generations"
        figures.append(Figure(name, _format_ratio(our_s, golly_s), "1.5 x", ratios[-1] >= 1.5))
    mean = statistics.geometric_mean(ratios)
    figures.append(Figure("Geometric mean of the tori", f"{mean:.1f} x bgolly", "2 x", mean >= 2))
    for side, count in _GENERATION_COUNT_BY_SIDE.items():
        soup, bounds = create_soup(side), Bounds(side, side, wrap=False)
        ratio = _format_ratio(_time_grid(soup, bounds, count), _time_golly(soup, bounds, count))
        figures.append(Figure(f"{side}x{side}, dead edges, {count:,} generations", ratio))
    for name, exponent in ("gosper-gun", 30), ("r-pentomino", 40), ("acorn", 30):
        figures.append(_measure_plane(name, exponent))
    return figures


def _time_grid(soup: Pattern, bounds: Bounds, count: int) -> float:
    """Time `count` steps, without the cycle detection that would skip some of them."""
    first = create_first_generation(soup, Rule(), bounds)
    assert isinstance(first, GridGeneration)

    def run_steps() -> None:
        words = first.words
        for step_count in range(0, count, first.grid.batch_size):
            words = first.grid.step(words, min(first.grid.batch_size, count - step_count))

    return min(timeit.repeat(run_steps, number=1, repeat=5))


def _measure_plane(name: str, exponent: int) -> Figure:
    """Compare at a power of two, since bgolly's HashLife is fast only for those."""
    pattern, count = load_builtin_pattern(name).pattern, 2**exponent
    first = create_first_generation(pattern, Rule(), None)
    our_s = min(timeit.repeat(lambda: first.advance(count).population, number=1, repeat=3))
    golly_s = _time_golly(pattern, None, count, "-a", "HashLife", "-i", count)
    return Figure(f"{name} to generation 2^{exponent}", _format_ratio(our_s, golly_s))


def _time_golly(pattern: Pattern, bounds: Bounds | None, count: int, *options: object) -> float:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "in.rle")
        path.write_text(format_rle(pattern, Rule(), bounds, "benchmark"))
        total_s, startup_s = (
            time_command("bgolly", "-q", "-q", *options, "-m", n, path, repeat_count=5)
            for n in (count, 0)
        )
    return max(total_s - startup_s, 0.001)


def _format_ratio(our_s: float, golly_s: float) -> str:
    return f"{our_s:.3f} s; bgolly {golly_s:.3f} s; {golly_s / our_s:.2g} x its speed"
