"""Puts generation 0, the rule, the scripts and the style into one HTML file."""

import html
import json
import shlex
from itertools import chain, pairwise
from pathlib import Path
from string import Template

from host_sim.board.loader import BUILTIN_BOARDS_DIRECTORY, is_builtin_board, load_board
from host_sim.board.schema import Board
from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter, escape_control_characters
from host_sim.common.shell_quoting import quote_for_windows
from host_sim.export.classroom_report import CellCounter
from host_sim.export.descriptions import describe_bounds, describe_rule
from host_sim.life.generation import NON_DEAD_STATE
from host_sim.life.pattern import MAX_CELLS, Pattern
from host_sim.life.rules import Neighbourhood
from host_sim.scenario import Scenario

MAX_GENERATIONS = 100_000
MAX_STEPPED_CELLS = 100_000  # cells in one generation; with more, a step would make the page hang
MAX_DISPLAYED_CELLS = 4_000_000  # cells in generation 0
# The scripts, in concatenation order. types.js has only JSDoc types, and is not embedded.
_MODEL_SCRIPTS = ["config", "field", "state", "rule", "cell_explanation", "timeline"]
_FORMAT_SCRIPTS = ["url_state", "rle"]
_RENDER_SCRIPTS = ["viewport", "auto_pan", "canvas_layout", "labels", "grid_renderer", "plot"]
_UI_SCRIPTS = ["save", "playback", "status_panel", "controls", "gestures", "slider", "main"]
_SCRIPTS = _MODEL_SCRIPTS + _FORMAT_SCRIPTS + _RENDER_SCRIPTS + _UI_SCRIPTS

_DEFAULT_BOARD = "pico"
_BOARDS_BY_SIZE = (_DEFAULT_BOARD, "square", "strip", "wall")


def render_page(
    scenario: Scenario, last: int, reporter: Reporter, counter: CellCounter | None = None
) -> bytes:
    """Return a page whose plot goes to generation `last`, where playing pauses."""
    _validate_size(scenario, last, reporter)
    # In JSON, \u003c means "<". With none of those left, no text can close the script's tag.
    config = json.dumps(
        _create_page_config(scenario, last, counter), separators=(",", ":")
    ).replace("<", r"\u003c")
    page = Template(_read_asset("page.html")).substitute(
        name=html.escape(escape_control_characters(Path(scenario.name).name)),
        scenario=f"{scenario.rule}, {describe_bounds(scenario.bounds)}",
        rule=describe_rule(scenario.rule),
        style=_read_asset("page.css"),
        config=config,
        script="\n".join(_read_asset(f"{name}.js") for name in _SCRIPTS),
    )
    return page.encode()


def _validate_size(scenario: Scenario, last: int, reporter: Reporter) -> None:
    if last > MAX_GENERATIONS:
        raise UserError(
            f"The page would pass the limit of {MAX_GENERATIONS:,} generations. Use a smaller -g."
        )
    cell_count = scenario.start_pattern.population
    if cell_count > MAX_DISPLAYED_CELLS:
        raise UserError(
            f"The page would pass the limit of {MAX_DISPLAYED_CELLS:,} live cells. "
            "Use a smaller pattern."
        )
    if scenario.bounds and 0 in scenario.rule.birth:  # then every cell of the grid may change
        cell_count = scenario.bounds.width * scenario.bounds.height
    if cell_count > MAX_STEPPED_CELLS:
        reporter.warning(
            f"The page will show only generation 0. It steps at most {MAX_STEPPED_CELLS:,} cells, "
            f"and this has {cell_count:,}. Use a smaller pattern or --size, or --gif."
        )


def _create_page_config(
    scenario: Scenario, last: int, counter: CellCounter | None
) -> dict[str, object]:
    """Return the scripts' `pageConfig`."""
    rule, bounds, start = scenario.rule, scenario.bounds, scenario.start_pattern
    top, left = (0, 0) if bounds else (start.top, start.left)
    config: dict[str, object] = {
        "birth": rule.birth,
        "survival": rule.survival,
        "stateCount": rule.states,
        "neighbourOffsets": rule.neighbours.offsets,
        "isHexagonal": rule.neighbours == Neighbourhood.HEXAGONAL,
        "grid": vars(bounds) if bounds else None,
        # As text, since JavaScript's numbers are not exact far out on the plane.
        "origin": {"row": str(top), "col": str(left)},
        "indexBase": scenario.index_base,
        "initialPattern": _encode_pattern(start.move_to(start.top - top, start.left - left)),
        "lastGeneration": last,
        "maxGeneration": MAX_GENERATIONS,
        "maxSteppedCells": MAX_STEPPED_CELLS,
        "maxFileCells": MAX_CELLS,
        "rleRule": f"{rule.format_for_golly()}{bounds or ''}",
        "boards": _list_candidate_boards(scenario),
    }
    if counter:
        config["reportIndices"] = {
            "row": counter.row - counter.index_base,
            "col": counter.col - counter.index_base,
        }
        config["reportLabels"] = list(counter.count_cells(start))
    return config


def _encode_pattern(pattern: Pattern) -> dict[str, object]:
    """Encode each cell of `pattern` that is not dead by its row-major distance from the last."""
    indices = (cell.start() for cell in NON_DEAD_STATE.finditer(pattern.states))
    return {
        "top": pattern.top,
        "left": pattern.left,
        "width": pattern.width,
        "indexDeltas": [end - start for start, end in pairwise(chain([0], indices))],
        "states": list(pattern.states.replace(b"\0", b"")),
    }


def _read_asset(name: str) -> str:
    return (Path(__file__).parent / "page" / name).read_text(encoding="utf-8")


def _list_candidate_boards(scenario: Scenario) -> list[dict[str, object]]:
    """Return the boards in order of preference. The page takes the first that the cells fit."""
    boards = [
        load_board(str(BUILTIN_BOARDS_DIRECTORY / f"{name}.toml")) for name in _BOARDS_BY_SIZE
    ]
    boards.sort(key=lambda board: not board.bounds.has_same_size(scenario.bounds))
    if scenario.board:
        boards.insert(0, scenario.board)
    return [
        {
            "name": _get_board_name(board),
            "width": board.bounds.width,
            "height": board.bounds.height,
            "posix": list(map(shlex.quote, _list_flash_options(board, scenario))),
            "windows": list(map(quote_for_windows, _list_flash_options(board, scenario))),
        }
        for board in boards
    ]


def _get_board_name(board: Board) -> str:
    """Return the name of `board` without its directory, since the page is for other computers."""
    return board.path.stem if is_builtin_board(board.path) else board.path.name


def _list_flash_options(board: Board, scenario: Scenario) -> list[str]:
    """Return the options that make `board` use the rule and edges of `scenario`."""
    options = []
    name = _get_board_name(board)
    if name != _DEFAULT_BOARD:
        options += ["--board", name]
    if scenario.rule != board.rule:
        options += ["--rule", str(scenario.rule)]
    if scenario.bounds and scenario.bounds.wrap != board.bounds.wrap:
        options += ["--edges", scenario.bounds.boundary]
    return options
