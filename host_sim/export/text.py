"""Formats one generation as text, in each of `run`'s formats."""

import json
from collections.abc import Iterator
from enum import StrEnum, auto
from itertools import batched

from host_sim.formats import plaintext, rle
from host_sim.life.bounds import Boundary
from host_sim.life.cycle_detection import CycleResult
from host_sim.life.generation import Generation
from host_sim.life.pattern import Pattern
from host_sim.scenario import Scenario

_BATCH_SIZE = 4096  # cells


class OutputFormat(StrEnum):
    PICTURE = auto()
    RLE = auto()
    CELLS = auto()
    COORDS = auto()
    JSON = auto()
    SUMMARY = auto()


def format_generation(
    output_format: OutputFormat,
    generation: Generation,
    scenario: Scenario,
    cycle: CycleResult | None = None,
    *,
    is_in_series: bool = False,
) -> Iterator[str]:
    """Yield the text in chunks, since a list of millions of cells would not fit in memory."""
    if output_format is OutputFormat.JSON:
        yield from _format_json(generation, scenario, cycle)
        return
    caption = _format_caption(generation, scenario, cycle, output_format)
    if output_format is OutputFormat.SUMMARY:
        yield f"{caption}\n"
        return

    pattern, bounds = generation.pattern, scenario.bounds
    if output_format is OutputFormat.RLE:
        yield rle.format_rle(pattern, scenario.rule, bounds, caption)
    elif output_format is OutputFormat.CELLS:
        yield f"!{caption}\n{plaintext.format_plaintext(pattern, bounds, 'O')}"
    elif output_format is OutputFormat.PICTURE:
        yield f"{caption}\n{plaintext.format_plaintext(pattern, bounds, '#')}"
    else:
        if is_in_series or cycle:
            yield f"{caption}\n"
        yield from _format_coordinates(pattern, scenario.index_base)
    if is_in_series:
        yield "\n"


def _format_caption(
    generation: Generation,
    scenario: Scenario,
    cycle: CycleResult | None,
    output_format: OutputFormat,
) -> str:
    caption = f"generation {generation.number}, population {generation.population}"
    caption += f", rule {scenario.rule}{scenario.bounds or ''}"
    top, left, width, height = generation.get_bounding_box()
    if output_format is OutputFormat.SUMMARY:
        top, left = top + scenario.index_base, left + scenario.index_base
        caption += f", bounding box {width}x{height} at {top},{left}"
    elif not scenario.bounds:
        caption += f", top left {top},{left}"
    if not cycle or generation.number != cycle.last_generation.number:
        return caption
    if not cycle.period:
        return f"{caption}, not settled"
    return f"{caption}, settled at generation {cycle.settled_at} with period {cycle.period}"


def _format_coordinates(pattern: Pattern, base: int) -> Iterator[str]:
    if not pattern.states:
        yield "row col\n"  # an empty list needs its heading to be read back as a list
    lines = (f"{row + base} {col + base}\n" for row, col, _ in pattern.iterate_cells())
    yield from _join_in_batches("", lines)


def _format_json(
    generation: Generation, scenario: Scenario, cycle: CycleResult | None
) -> Iterator[str]:
    bounds, pattern = scenario.bounds, generation.pattern
    record: dict[str, object] = {
        "rule": str(scenario.rule),
        "edges": bounds.boundary if bounds else Boundary.INFINITE,
        "width": bounds.width if bounds else None,
        "height": bounds.height if bounds else None,
        "generation": generation.number,
        "population": pattern.population,
        "cells": [],
    }
    if cycle:
        record |= {"settled_at": cycle.settled_at, "period": cycle.period}
    prefix, suffix = json.dumps(record).split("[]")  # the cells go between those brackets
    cells = (f"[{row}, {col}, {state}]" for row, col, state in pattern.iterate_cells())
    yield prefix + "["
    yield from _join_in_batches(", ", cells)
    yield f"]{suffix}\n"


def _join_in_batches(separator: str, texts: Iterator[str]) -> Iterator[str]:
    """Yield separator.join(`texts`) in chunks."""
    for index, batch in enumerate(batched(texts, _BATCH_SIZE, strict=False)):
        yield (separator if index else "") + separator.join(batch)
