"""The rule engine, through Grid. tests/emulator runs it as viper code on 32-bit words."""

import itertools
import random
from array import array

import pytest

from host_sim.life.bit_planes import pack_field, unpack_field
from ledlife import field as field_module
from ledlife import life as life_module
from ledlife.grid import Grid
from ledlife.soup_generator import SoupGenerator
from support import mark_slow_after_first, reference_life


def assert_matches_reference(field, size, generation_count, **parameters):
    """Step `field` with Grid(`parameters`) and the reference, and compare each generation."""
    width, height = size
    grid = Grid(width, height, **parameters)
    plane_count = len(grid.planes(0))

    def flatten_field():
        return bytes(field.get(divmod(i, width), 0) for i in range(width * height))

    planes = tuple(pack_field(flatten_field(), width * height, plane_count))
    for _ in range(generation_count):
        planes, field = grid.step(planes), reference_life.step_field(field, size, **parameters)
        assert unpack_field(list(planes), width * height, plane_count) == flatten_field(), (
            size,
            parameters,
        )


@pytest.mark.parametrize("wrap", [True, False])
def test_grid_step_for_all_512_neighbourhoods_matches_reference(wrap):
    for cells in range(512):
        field = {divmod(bit, 3): 1 for bit in range(9) if cells >> bit & 1}
        expected = sum(1 << 3 * r + c for r, c in reference_life.step_field(field, (3, 3), wrap))
        assert Grid(3, 3, wrap).step((cells,)) == (expected,)


class FakeViperPointer(list):
    """An array as viper accesses it: a store truncates to 32 bits, and a load sign-extends."""

    def __getitem__(self, index):
        word = super().__getitem__(index)
        return word - 2**32 if word >> 31 else word

    def __setitem__(self, index, word):
        super().__setitem__(index, word % 2**32)


@pytest.fixture
def viper_words(monkeypatch):
    """Store fields in 32-bit words, and give the viper functions signed access to them."""

    def wrap_kernel(kernel):
        def run_kernel(*arguments):
            views = [a if isinstance(a, int) else FakeViperPointer(a) for a in arguments]
            kernel(*views)
            for argument, view in zip(arguments, views, strict=True):
                if view is not argument:
                    argument[:] = array("I", iter(view))

        return run_kernel

    monkeypatch.setattr(field_module, "ON_PICO", True)
    for name in ("_step_column", "_age_dying_cells"):  # the two viper functions
        monkeypatch.setattr(life_module, name, wrap_kernel(getattr(life_module, name)))


@pytest.mark.parametrize("neighbours", mark_slow_after_first("", "H", "V"))
@pytest.mark.parametrize("wrap", [True, False])
def test_grid_step_with_random_rules_on_32_bit_words_matches_reference(
    wrap, neighbours, viper_words
):
    rng = random.Random(f"{wrap}{neighbours}")
    for size in [(1, 1), (8, 8), (9, 2), (32, 3), (33, 2), (2, 33), (31, 17), (64, 3), (72, 4)]:
        field, parameters = reference_life.create_random_field_and_rule(rng, size, neighbours)
        assert_matches_reference(field, size, 8, wrap=wrap, **parameters)


@pytest.mark.slow
@pytest.mark.parametrize("neighbours", ["", "H", "V"])
@pytest.mark.parametrize("wrap", [True, False])
def test_grid_step_with_random_rules_on_small_sizes_matches_reference(wrap, neighbours):
    rng = random.Random(f"{wrap}{neighbours}")
    large_sizes = [(32, 3), (33, 2), (2, 33), (31, 17), (64, 3), (72, 4)]
    for size in [*itertools.product(range(1, 10), repeat=2), *large_sizes]:
        field, parameters = reference_life.create_random_field_and_rule(rng, size, neighbours)
        assert_matches_reference(field, size, 8, wrap=wrap, **parameters)


def test_grid_step_with_256_states_visits_every_state():
    assert_matches_reference({(0, 0): 1}, (2, 1), 256, wrap=False, survival=(), states=256)


def test_grid_step_on_1x1_torus_counts_eight_neighbours():
    assert [Grid(1, 1, survival=(n,)).step((1,))[0] for n in range(9)] == [0] * 8 + [1]


def test_grid_step_ignores_bits_outside_grid():
    assert Grid(8, 8).step((0x303 | 0xFF << 64,)) == (0x303,)


def test_grid_state_format_matches_first_release():
    grid = Grid(4, 1, False, [2], set(), 5)
    assert grid.width == 4
    assert grid.height == 1
    assert grid.planes(0b0101) == (0b0101, 0, 0)
    states = itertools.accumulate(
        range(3), lambda state, _: grid.step(state), initial=grid.planes(0b0101)
    )
    assert list(states)[1:] == [(0b0010, 0b0101, 0), (0, 0b0010, 0b0101), (0, 0b0101, 0b0111)]


@pytest.mark.parametrize("density", mark_slow_after_first(0.35, 0.01, 0.5, 0.99))
def test_soup_generator_gives_every_cell_requested_density(density):
    generator = SoupGenerator(24, 24, random.Random(1).getrandbits)
    fields = [generator.generate_soup(density) for _ in range(2000)]
    for row, col in ((0, 0), (1, 5), (1, 6), (12, 12), (23, 23)):
        live_fraction = sum(field[row] >> col & 1 for field in fields) / len(fields)
        assert live_fraction == pytest.approx(density, abs=0.035)


def test_soup_generator_with_all_zero_bits_returns_one_cell():
    assert SoupGenerator(8, 8, lambda bits: 0).generate_soup(0.01) == [1, 0, 0, 0, 0, 0, 0, 0]
