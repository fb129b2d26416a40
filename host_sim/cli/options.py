"""Option types, and the options that several commands share."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, override

import click

from host_sim.cli import completion
from host_sim.common.reporter import Reporter
from host_sim.life.bounds import Boundary

if TYPE_CHECKING:
    from host_sim.board.schema import Board


class _IntegerPairType(click.ParamType[tuple[int, int]]):
    """Two integers, which are the two groups of `pattern`."""

    def __init__(self, name: str, pattern: str, example: str) -> None:
        self.name, self._pattern, self._example = name, pattern, example

    @override
    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    @override
    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, int]:
        compact_text = "".join(value.lower().split())
        match = re.fullmatch(self._pattern, compact_text, re.ASCII)
        if not match:
            self.fail(f"{value!r} is not {self.name}, such as {self._example}.", param, ctx)
        return int(match[1]), int(match[2])


# The limits on digits keep each number within 64 bits.
SIZE = _IntegerPairType("WxH", r"([1-9]\d{0,17})x([1-9]\d{0,17})", "20x20")
POSITION = _IntegerPairType("ROW,COL", r"(-?\d{1,17}),(-?\d{1,17})", "3,4")
COUNT = click.IntRange(0, 10**12)
EDGES = click.Choice([Boundary.WRAP, Boundary.DEAD], case_sensitive=False)
FILE = click.Path(dir_okay=False, path_type=Path)
board_option = click.option(
    "--board",
    metavar="B",
    shell_complete=completion.complete_board,
    help="A built-in board or a file. Default: the firmware's config.py.",
)
port_option = click.option(
    "--port", metavar="P", help="Anything `mpremote connect` takes. Default: the Pico on USB."
)


def load_board(name: str | None) -> Board:
    """Return the board `name`, and warn of any edits of config.py that it overrides."""
    from host_sim.board import firmware_config, loader

    board = loader.load_board(name)
    Reporter().warning(*board.warnings, *firmware_config.list_config_override_warnings(board))
    return board


def add_game_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --pattern, --rule and --edges, and call `command` with a Request in their place."""

    @wraps(command)
    def call_with_request(
        board: str | None,
        program: Path | None,
        pattern: str | None,
        rule: str | None,
        edges: Boundary | None,
        **other_options: object,
    ) -> None:
        from host_sim.payload.builder import PayloadRequest

        command(PayloadRequest(board, program, pattern, rule, edges), **other_options)

    pattern = click.option(
        "--pattern",
        metavar="P",
        shell_complete=completion.complete_pattern,
        help="Start from this built-in or file.",
    )
    rule = click.option(
        "--rule",
        metavar="R",
        shell_complete=completion.complete_rule,
        help="Default: the file's rule, else the board's.",
    )
    edges = click.option("--edges", type=EDGES, help="Default: the file's, else the board's.")
    return pattern(rule(edges(call_with_request)))
