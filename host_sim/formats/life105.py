"""Parser of Life 1.05 files: blocks of . and *, each below a #P line that gives its position.

#Life 1.05
#P -1 -1
.*
..*
***
"""

import re
from collections.abc import Iterator

from host_sim.common.errors import quote_value
from host_sim.formats.pattern_file import NO_RULE, PatternFile
from host_sim.formats.source_text import CellRun, Line, SourceText

_BLOCK_HEADER = re.compile(r"#P(?:\s+(?P<x>[-+]?\d{1,18})[\s,]+(?P<y>[-+]?\d{1,18}))?")  # #P -1 -1
_RULE_LINE = re.compile(r"(?m)^[^\S\n]*+#(?:N[^\S\n]*$|R(?P<rule>.*))")  # #N, or #R 23/36
_ROW_WITH_STANDARD_SYMBOLS = re.compile(r"(?m)^[^\S\n]*+(?!#).*[*Oo]")  # ..*
_LIVE_RUN = re.compile(r"[^.\s]+")
_INVALID_SYMBOL = re.compile(r"[^.Oo*# \xa0]")


def parse_life105(source: SourceText) -> PatternFile:
    return PatternFile(
        source.name, source.build_pattern(_iterate_live_runs(source)), find_rule_line(source)
    )


def find_rule_line(source: SourceText) -> Line:
    """Return the rule of the last #R or #N line, or NO_RULE. #N selects Conway's Life."""
    matches = list(_RULE_LINE.finditer(source.text))
    if not matches:
        return NO_RULE
    return source.get_line_number(matches[-1].start()), matches[-1]["rule"] or "Life"


def _iterate_live_runs(source: SourceText) -> Iterator[CellRun]:
    """Yield runs of live cells only: blocks may overlap, and dead cells must not overwrite them."""
    indent_width = min(
        (len(text) - len(text.lstrip()) for _, text in _iterate_block_lines(source)), default=0
    )
    row = col = 0
    for line_number, text in _iterate_block_lines(source):
        if text.lstrip().startswith("#P"):
            row, col = _parse_block_position(source, line_number, text.strip())
            continue
        cells = text[indent_width:]  # a space after the common indent is a dead cell
        if invalid_match := _INVALID_SYMBOL.search(cells):
            raise source.create_error(
                line_number, f"{quote_value(invalid_match[0])} is not a cell. Use . and *."
            )
        for run in _LIVE_RUN.finditer(cells):
            yield line_number, row, col + run.start(), b"\1" * len(run[0])
        row += 1


def _iterate_block_lines(source: SourceText) -> Iterator[Line]:
    """Yield the #P lines and the rows. A row may use # for live cells if no row has *, O or o."""
    first_block_line_number = source.get_line_number(max(0, source.text.find("#P")))
    is_drawn_with_hash = not _ROW_WITH_STANDARD_SYMBOLS.search(source.text)
    for line_number, line in source:
        text = line.strip()
        is_row_of_hashes = (
            is_drawn_with_hash and line_number > first_block_line_number and not text.strip("#. ")
        )
        is_comment = text.startswith("#") and not text.startswith("#P") and not is_row_of_hashes
        if text and not is_comment:
            yield line_number, line.rstrip()


def _parse_block_position(source: SourceText, line_number: int, text: str) -> tuple[int, int]:
    """Return the (row, column) that the #P line `text` specifies."""
    match = _BLOCK_HEADER.fullmatch(text)
    if not match:
        raise source.create_error(
            line_number, f"Expected #P and two numbers, found {quote_value(text)}."
        )
    return int(match["y"] or 0), int(match["x"] or 0)
