"""Fakes, drivers and the reference implementation that the tests share."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def mark_slow_after_first(*cases):
    """Return `cases` for `parametrize`, with all except the first marked as slow."""
    slow_cases = [case if isinstance(case, tuple) else (case,) for case in cases[1:]]
    return [cases[0], *(pytest.param(*case, marks=pytest.mark.slow) for case in slow_cases)]
