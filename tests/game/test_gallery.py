"""The built-in patterns behave as `led-life patterns` describes."""

import pytest

from host_sim.formats.builtin_patterns import BUILTIN_PATTERNS
from host_sim.formats.loader import load_pattern_file
from support import mark_slow_after_first, reference_life
from support.boards import create_board

# name: (pattern size, toroidal grid size, cycle start generation on that grid, period)
EXPECTED = {
    "glider": ((3, 3), (8, 8), 0, 32),
    "loop-132": ((4, 5), (8, 8), 0, 132),
    "loop-48": ((5, 4), (8, 8), 0, 48),
    "lwss": ((5, 4), (8, 8), 0, 16),
    "mwss": ((6, 5), (8, 8), 0, 16),
    "r-pentomino": ((3, 3), (32, 32), 414, 2),
    "acorn": ((7, 3), (16, 8), 116, 1),
    "mold": ((6, 6), (8, 8), 0, 4),
    "beacon": ((4, 4), (8, 8), 0, 2),
    "toad": ((4, 2), (8, 8), 0, 2),
    "blinker": ((3, 1), (8, 8), 0, 2),
    "tumbler": ((9, 5), (16, 8), 0, 14),
    "pentadecathlon": ((10, 3), (24, 8), 0, 15),
    "queen-bee": ((22, 7), (32, 8), 0, 30),
    "galaxy": ((9, 9), (16, 16), 0, 8),
    "copperhead": ((8, 12), (16, 16), 0, 160),
    "pulsar": ((13, 13), (16, 16), 0, 3),
    "gosper-gun": ((36, 9), (40, 16), 153, 1),
    "block": ((2, 2), (8, 8), 0, 1),
    "beehive": ((4, 3), (8, 8), 0, 1),
    "loaf": ((4, 4), (8, 8), 0, 1),
    "boat": ((3, 3), (8, 8), 0, 1),
    "diehard": ((8, 3), (32, 32), 130, 1),
    "pi-heptomino": ((3, 3), (32, 32), 194, 2),
}


def load_cells(name):
    return {(row, col): 1 for row, col, _ in load_pattern_file(name).pattern.iterate_cells()}


def evolve_cells(cells, generation_count):
    for _ in range(generation_count):
        cells = reference_life.step_field(cells)
    return cells


def test_expected_table_lists_every_builtin_pattern():
    assert list(EXPECTED) == list(BUILTIN_PATTERNS)


@pytest.mark.parametrize("name", mark_slow_after_first(*EXPECTED))
def test_builtin_pattern_has_expected_size_and_cycle(name):
    size, grid_size, start, period = EXPECTED[name]
    assert (load_pattern_file(name).pattern.width, load_pattern_file(name).pattern.height) == size
    assert reference_life.find_first_repeat(load_cells(name), size=grid_size) == (start, period)


@pytest.mark.parametrize(
    ("name", "period", "row_shift", "col_shift"),
    [("glider", 4, 1, 1), ("lwss", 4, 0, -2), ("mwss", 4, 0, -2), ("copperhead", 10, -1, 0)],
)
def test_spaceship_after_one_period_has_expected_displacement(name, period, row_shift, col_shift):
    expected = {(row + row_shift, col + col_shift): 1 for row, col in load_cells(name)}
    assert evolve_cells(load_cells(name), period) == expected


@pytest.mark.slow
def test_patterns_command_lists_size_kind_and_picture(cli):
    entries = [entry.splitlines() for entry in cli("patterns").strip().split("\n\n")]
    assert [entry[0].split()[:2] for entry in entries] == [
        [f"{name},", f"{width}x{height}"] for name, ((width, height), *_) in EXPECTED.items()
    ]
    for name, entry in zip(BUILTIN_PATTERNS, entries, strict=True):
        assert reference_life.parse_field([line[30:] for line in entry]) == load_cells(name)
        start, period = reference_life.find_first_repeat(load_cells(name), max_generation=30)
        if start == 0:
            kind = f"oscillator, period {period}" if period > 1 else "still life"
            assert entry[1][:30].strip() == kind
        assert "unknown" not in entry[1]


def test_gosper_gun_emits_glider_every_30_generations():
    gun = load_cells("gosper-gun")
    assert [len(evolve_cells(gun, generation)) for generation in (0, 30, 60)] == [36, 41, 46]


@pytest.mark.parametrize(
    ("across", "down", "expected_count"), [(1, 1, 11), (4, 1, 14), (4, 4, 17), (5, 2, 18)]
)
def test_default_gallery_holds_patterns_that_fit_display(across, down, expected_count):
    assert len(create_board(display={"across": across, "down": down}).gallery) == expected_count
