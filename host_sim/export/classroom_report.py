"""`led-life report`: the classroom exercise with bacteria on a 20x20 grid."""

from collections.abc import Iterator
from dataclasses import dataclass

from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.life.bounds import Bounds
from host_sim.life.pattern import Pattern, split_rows
from host_sim.scenario import Scenario, ScenarioOptions, create_scenario_from_options

_EXERCISE_BOUNDS = Bounds(20, 20, wrap=False)
_EXERCISE_INDEX = 10  # of the row and the column that it counts
_SYMBOL_BY_STATE = b" *".ljust(256)  # a star for state 1, and a space for every other


@dataclass(frozen=True)
class CellCounter:
    bounds: Bounds
    row: int  # these two count from `base`
    col: int
    index_base: int

    def count_cells(self, pattern: Pattern) -> dict[str, int]:
        """Return the live and dead counts of the row, the column and the grid, by label."""
        width = self.bounds.width
        states = pattern.get_states_in_rectangle(0, 0, width, self.bounds.height)
        row_start = (self.row - self.index_base) * width
        regions = {
            f" in row {self.row}": states[row_start : row_start + width],
            f" in col {self.col}": states[self.col - self.index_base :: width],
            "": states,
        }
        counts = {}
        for label, cells in regions.items():
            live_count = cells.count(1)
            counts[f"Total alive{label}"] = live_count
            counts[f"Total dead{label}"] = len(cells) - live_count
        return counts


def load_exercise(
    options: ScenarioOptions, row: int | None, col: int | None, reporter: Reporter
) -> tuple[Scenario, CellCounter]:
    scenario, base = (
        create_scenario_from_options(options, reporter, _EXERCISE_BOUNDS),
        options.index_base,
    )
    bounds = scenario.bounds
    assert bounds
    row = _resolve_index("--row", row, range(base, base + bounds.height))
    col = _resolve_index("--col", col, range(base, base + bounds.width))
    return scenario, CellCounter(bounds, row, col, base)


def _resolve_index(option: str, value: int | None, indices: range) -> int:
    """Return `value`, the row or column that `option` gave, or the default among `indices`."""
    if value is None:
        return _EXERCISE_INDEX if _EXERCISE_INDEX in indices else indices[len(indices) // 2]
    if value not in indices:
        raise UserError(
            f"{option} is {value}, but on this grid it must be {indices[0]} to {indices[-1]}."
        )
    return value


def format_report(pattern: Pattern, counter: CellCounter) -> str:
    lines = [*_format_grid(pattern, counter.bounds, counter.index_base), ""]
    lines += [f"{label} = {count}" for label, count in counter.count_cells(pattern).items()]
    return "\n".join(lines) + "\n"


def _format_grid(pattern: Pattern, bounds: Bounds, base: int) -> Iterator[str]:
    symbols = pattern.get_states_in_rectangle(0, 0, bounds.width, bounds.height).translate(
        _SYMBOL_BY_STATE
    )
    margin = max(2, len(str(bounds.height - 1 + base)))
    yield " " * margin + "".join(str(index % 10) for index in range(base, bounds.width + base))
    for index, cells in enumerate(split_rows(symbols, bounds.width), base):
        yield f"{index:{margin}}{cells.decode()}"
