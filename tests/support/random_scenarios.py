"""Random patterns, rules and grids, and their form for the reference implementation."""

import pytest

from host_sim.life.bounds import Bounds
from host_sim.life.pattern import crop_pattern
from host_sim.life.rules import Neighbourhood, Rule
from support import reference_life


def list_seeds(count, quick_count):
    """Return `count` seeds for parametrize. Only the first `quick_count` are in the quick tier."""
    return [
        pytest.param(n, marks=[] if n < quick_count else pytest.mark.slow) for n in range(count)
    ]


def create_random_scenario(rng, is_finite, size=None, allows_b0=False):
    """Return a pattern, a rule, and a grid of `size` or None."""
    neighbours = rng.choice(["", "", "H", "V"])
    counts = range(len(reference_life.OFFSETS[neighbours]) + 1)
    birth = tuple(n for n in counts[0 if allows_b0 else 1 :] if rng.random() < 0.35)
    survival = tuple(n for n in counts if rng.random() < 0.35)
    rule = Rule(birth, survival, rng.choice([2, 2, 3, 4, 7, 30]), Neighbourhood(neighbours))
    width, height = size or (rng.randint(1, 12), rng.randint(1, 12))
    states = bytes(
        rng.choice([0, 0, 1, 1, rng.randrange(rule.states)]) for _ in range(width * height)
    )
    bounds = Bounds(width, height, rng.random() < 0.5) if is_finite else None
    return crop_pattern(0, 0, width, states), rule, bounds


def to_field(pattern):
    return {(row, col): state for row, col, state in pattern.iterate_cells()}


def to_reference_parameters(rule, bounds):
    parameters = {key: getattr(rule, key) for key in ("birth", "survival", "states", "neighbours")}
    if bounds:
        parameters |= {"size": (bounds.width, bounds.height), "wrap": bounds.wrap}
    return parameters
