"""Resolves a command's start pattern, rule and grid from its options, pattern file and board."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

from host_sim.board.gallery import fit_to_board
from host_sim.board.loader import load_board, place_patterns, read_board
from host_sim.board.schema import Board, GameSettings
from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.formats import loader, placement
from host_sim.formats.pattern_file import PatternFile
from host_sim.formats.precedence import Overrides, resolve_bounds, resolve_rule
from host_sim.life.bounds import Bounds
from host_sim.life.pattern import Pattern, crop_pattern
from host_sim.life.rules import Rule


@dataclass(frozen=True)
class ScenarioOptions:
    """The command-line options that select a scenario."""

    pattern: str
    overrides: Overrides
    board: str | None = None
    position: tuple[int, int] | None = None  # --at
    index_base: int = 0  # the index of the first row and column: 1 with --one-based
    seed: int | None = None


@dataclass(frozen=True)
class Scenario:
    name: str
    start_pattern: Pattern
    rule: Rule
    bounds: Bounds | None
    index_base: int = 0  # the displayed index of the first row and column
    board: Board | None = None  # if --board was given
    pattern_path: Path | None = None  # the pattern file's path

    @property
    def input_paths(self) -> list[Path]:
        return [*filter(None, [self.pattern_path]), *(self.board.input_paths if self.board else [])]


def resolve_scenario(
    overrides: Overrides,
    pattern_file: PatternFile | None,
    board: Board | None,
    reporter: Reporter,
    default_bounds: Bounds | None = None,
) -> tuple[Rule, Bounds | None]:
    """Return the rule and grid, and warn if `pattern_file` and `board` conflict."""
    rule = resolve_rule(overrides, pattern_file, board.rule if board else Rule())
    bounds = resolve_bounds(
        overrides, pattern_file, board.bounds if board else None, default_bounds
    )
    if pattern_file and board:
        if overrides.rule is None and rule != board.rule:
            reporter.warning(
                f"{pattern_file.name} has its own rule, {rule}. --rule overrides that."
            )
        if (
            overrides.edges is None
            and bounds
            and bounds.wrap != board.bounds.wrap
            and bounds == pattern_file.parse_bounds()
        ):
            reporter.warning(f"{pattern_file.name} has its own edges. --edges overrides them.")
        if loader.is_builtin_pattern(pattern_file):
            placement.warn_of_rule_mismatch(pattern_file, rule, reporter)
    return rule, bounds


def load_game_board(
    name: str | None, pattern: str | None, overrides: Overrides, reporter: Reporter
) -> Board:
    """Return the board `name` with `overrides` applied and `pattern` as its start pattern."""
    board = read_board(name)
    pattern_file = None if pattern is None else loader.load_pattern_argument(pattern)
    rule, bounds = resolve_scenario(overrides, pattern_file, board, reporter)
    if not bounds or not bounds.has_same_size(board.bounds):
        raise UserError(
            f"--rule {overrides.rule} specifies a grid that is not the display's size, "
            f"{board.bounds.width}x{board.bounds.height}."
        )
    board = place_patterns(replace(board, rule=rule, bounds=bounds))
    if pattern_file is None:
        return board
    start_pattern = fit_to_board(pattern_file, rule, bounds, reporter)  # centred
    if placement.has_matching_grid(pattern_file, bounds):  # keep the file's position
        start_pattern = placement.place_pattern(pattern_file, rule, bounds, reporter)
    return replace(board, pattern=start_pattern)


def create_scenario_from_options(
    options: ScenarioOptions, reporter: Reporter, default_bounds: Bounds | None = None
) -> Scenario:
    """Return the scenario of `run`, `identify` or `report`. Only `report` has `default_bounds`."""
    name = options.pattern
    is_random = name.lower() == "random" and files.resolve_builtin_name(
        name, name, "pattern", ["random"]
    )
    pattern_file = None if is_random else loader.load_pattern_argument(name)
    board = load_board(options.board) if options.board else None
    reporter.warning(*(board.warnings if board else ()))
    rule, bounds = resolve_scenario(
        options.overrides, pattern_file, board, reporter, default_bounds
    )
    if 0 in rule.birth and not bounds:
        raise UserError(f"A B0 rule such as {rule} would fill the infinite plane. Give a --size.")
    if pattern_file is None:
        name, start_pattern = _create_random_field(options, bounds, board, reporter)
        return Scenario(name, start_pattern, rule, bounds, options.index_base, board)
    # For `report`, the classroom exercise defines the order within a coordinate pair.
    placement.report_file_warnings(pattern_file, reporter, is_order_known=bool(default_bounds))
    if options.seed is not None:
        reporter.warning(f"--seed is ignored, because {pattern_file.name} is not a random field.")
    start_pattern = placement.place_pattern(
        pattern_file, rule, bounds, reporter, options.position, options.index_base
    )
    return Scenario(
        pattern_file.name, start_pattern, rule, bounds, options.index_base, board, Path(name)
    )


def _create_random_field(
    options: ScenarioOptions, bounds: Bounds | None, board: Board | None, reporter: Reporter
) -> tuple[str, Pattern]:
    """Return the field's name and cells. A seed must give the same cells in every release."""
    if not bounds:
        raise UserError("A random field needs a grid. Give a --size, such as 20x20, or a --board.")
    if options.position:
        raise UserError("A random field fills its grid, so --at cannot move it.")
    seed = options.seed
    if seed is None:
        seed = random.randrange(10**6)
        reporter.warning(f"--seed {seed} gives this field again.")
    random_bytes = random.Random(seed).randbytes(bounds.width * bounds.height)
    game = board.game if board else GameSettings()
    live_value_count = round(game.density * 256)  # of the 256 values of a byte
    states = random_bytes.translate((b"\1" * live_value_count).ljust(256, b"\0"))
    return f"random field {seed}", crop_pattern(0, 0, bounds.width, states)
