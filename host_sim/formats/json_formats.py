"""JSON pattern files: the output of `run`, and a list of points such as `[{"x": 1, "y": 0}]`."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from host_sim.common.errors import quote_value
from host_sim.formats.pattern_file import NO_RULE, CoordinatePair, Origin, PatternFile
from host_sim.formats.source_text import CellRun, SourceText
from host_sim.life.bounds import Boundary

_NON_JSON_WHITESPACE = re.compile(r"[^\S \t\n]")  # such as a no-break space

_EXPECTED_LIST_MESSAGE = "Expected a single JSON list of points, with no other text."


def _load_json(source: SourceText, text: str, error_message: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise source.create_error(getattr(error, "lineno", 1), error_message) from None


def parse_run_output(source: SourceText) -> PatternFile:
    document = _load_json(
        source, _NON_JSON_WHITESPACE.sub(" ", source.text), "Expected a single JSON object."
    )
    match document:
        case {"rule": str(rule), "width": int(width), "height": int(height), "cells": list(cells)}:
            topology = "T" if document.get("edges") == Boundary.WRAP else "P"
            rule += f":{topology}{width},{height}"
        case {"rule": str(rule), "cells": list(cells)}:
            if document.get("width") is not None or document.get("height") is not None:
                raise source.create_error(
                    1, '"width" and "height" must be whole numbers, or both null.'
                )
        case _:
            raise source.create_error(1, 'Expected a JSON object with "rule" and "cells".')
    pattern = source.build_pattern(_parse_cell(source, cell) for cell in cells)
    if document.get("population", pattern.population) != pattern.population:
        stated_population = quote_value(document["population"])
        raise source.create_error(
            1, f'"population" is {stated_population}, but "cells" has {pattern.population}.'
        )
    return PatternFile(source.name, pattern, (1, rule), Origin.FILE_GRID_TOP_LEFT)


def _parse_cell(source: SourceText, cell: object) -> CellRun:
    match cell:
        case [int(row), int(col), int(state)] if 0 < state < 256 and abs(row) + abs(col) < 2**63:
            return 1, row, col, bytes([state])
    raise source.create_error(1, f"Expected [row, col, state], found {quote_value(cell)}.")


def parse_point_list(source: SourceText) -> PatternFile:
    points = _load_json(source, source.text, _EXPECTED_LIST_MESSAGE)
    if not isinstance(points, list):
        raise source.create_error(1, _EXPECTED_LIST_MESSAGE)
    iterate_pairs = partial(_iterate_pairs, source, points)
    pattern = source.build_pattern(
        (line_number, row, col, b"\1") for line_number, row, col in iterate_pairs()
    )
    return PatternFile(source.name, pattern, NO_RULE, Origin.ANY_GRID_TOP_LEFT, iterate_pairs)


def _iterate_pairs(source: SourceText, points: list[object]) -> Iterator[CoordinatePair]:
    brace_line_numbers = (number for number, text in source for _ in range(text.count("{")))
    line_number = 1
    for point in points:
        line_number = next(brace_line_numbers, line_number)  # each point starts with a brace
        cell = _parse_point(point)
        if cell is None:
            message = (
                f'Expected two whole numbers like {{"x": 1, "y": 2}}, found {quote_value(point)}.'
            )
            raise source.create_error(line_number, message)
        yield line_number, *cell


def _parse_point(point: object) -> tuple[int, int] | None:
    """Return the (row, column) of `point`, or None if it is invalid."""
    match point:
        case {"y": row, "x": col, **extra_fields} | {"row": row, "col": col, **extra_fields}:
            # An extra key, such as "alive": false, might change what the point means.
            if _is_coordinate_value(row) and _is_coordinate_value(col) and not extra_fields:
                return int(row), int(col)
    return None


def _is_coordinate_value(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return abs(value) < 10**18 and value % 1 == 0
