"""Conversion of rows of cell symbols, such as `.#.` or `0, 1, 0`, to cell states."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from math import isqrt
from typing import NamedTuple

from host_sim.common.errors import quote_value
from host_sim.formats.source_text import CellRun, SourceText

LIVE_SYMBOLS = "*#OoXx@+\u25a0\u25cf\u2588"
_DEAD_SYMBOLS = "._b\u00b7\u25a1\u25cb\u2591-"
ALL_SYMBOLS = LIVE_SYMBOLS + "01" + _DEAD_SYMBOLS
ESCAPED_SYMBOLS = re.escape(ALL_SYMBOLS)  # for use in a regex character class
_SEPARATORS = ",; \t"

# The regexes in this package use possessive quantifiers (*+ and ++), which do not backtrack.
# That keeps them fast on very long lines.
_INVALID_SYMBOL = re.compile(rf"[^{ESCAPED_SYMBOLS}\s,;]")
_TRUE, _FALSE = re.compile(r"(?i)\btrue\b"), re.compile(r"(?i)\bfalse\b")
_DECIMAL = re.compile(r"(?<![^\s,;])([01])\.0*+(?:[eE]\+00)?(?![^\s,;])")  # 1. or 1.0 or 1.0e+00
_TWO_VALUES = re.compile(r"[^\s,;][\s,;]++[^\s,;]")
_ONLY_ONES = re.compile(r"\n?1(?: 1)++\n?")  # every row is 1 1 1, so no dead symbol occurs
_SEPARATOR_LINE = re.compile(r"(?m)^[ \t]*+[,;][,; \t]*+$")  # ,,
_MIN_FLATTENED_GRID_CELLS = 9  # the smallest grid is 3x3


def normalise_row(text: str) -> str:
    """Return `text` without quotes, and with true, false, 1.0 and 0.0 replaced by 1 and 0."""
    text = text.replace('"', "").replace("'", "").replace("\xa0", " ")
    if "e" in text or "E" in text:
        text = _TRUE.sub("1", _FALSE.sub("0", text))
    if ("0." in text or "1." in text) and _TWO_VALUES.search(text):  # 0.0 alone is three cells
        text = _DECIMAL.sub(r"\1", text)
    return text.rstrip()


def is_cell_row(text: str) -> bool:
    return not _INVALID_SYMBOL.search(normalise_row(text))


def format_invalid_cell_error(text: str) -> str:
    invalid_match = _INVALID_SYMBOL.search(normalise_row(text))
    return (
        f"{quote_value(invalid_match[0] if invalid_match else text)} is not a cell. Use . for dead "
        "and O or * for alive, and put a comment on a separate line that starts with !."
    )


def iterate_cell_runs(rows: SourceText, top: int = 0, left: int = 0) -> Iterator[CellRun]:
    """Yield a run for each of the normalised `rows` that has a live cell, from (`top`, `left`)."""
    states_by_text = _parse_distinct_rows(rows)
    row = top
    for line_number, text in rows:
        if text in states_by_text:
            if 1 in states_by_text[text]:
                yield line_number, row, left, states_by_text[text]
            row += 1


class DrawingShape(NamedTuple):
    row_count: int
    width: int  # of the widest row
    population: int
    is_padded: bool  # some row with a live cell ends in a dead one, so the rows are not trimmed
    is_rectangle: bool


def measure_shape(rows: SourceText) -> DrawingShape:
    states_by_text = _parse_distinct_rows(rows)
    row_counts = Counter(states_by_text[text] for _, text in rows if text in states_by_text)
    return DrawingShape(
        row_count=row_counts.total(),
        width=max(map(len, row_counts), default=0),
        population=sum(states.count(1) * count for states, count in row_counts.items()),
        is_padded=any(map(_is_padded, row_counts)),
        is_rectangle=len({len(states) for states in row_counts if states}) == 1,
    )


def _is_padded(states: bytes) -> bool:
    return 1 in states and not states[-1]


def _reject_banner(
    rows: SourceText, states_by_text: dict[str, bytes], line_number_by_text: dict[str, int]
) -> None:
    """Reject a line of only live cells that is wider than rows padded with dead cells."""
    if not any(map(_is_padded, states_by_text.values())):
        return
    width = max(len(states) for states in states_by_text.values() if 0 in states)
    for text, states in states_by_text.items():
        if len(states) > width:
            raise rows.create_error(
                line_number_by_text[text],
                f"This line has {len(states)} live cells, but the drawing is {width} wide. Delete "
                "it if it is a banner, an underline or a border. If not, pad the other rows.",
            )


def _reject_separator_line(rows: SourceText) -> None:
    """Reject a line such as `,,` between `rows`, in a drawing whose dead cells are explicit."""
    start = len(rows.text) - len(rows.text.lstrip(_SEPARATORS + "\n"))
    end = len(rows.text.rstrip(_SEPARATORS + "\n"))
    if match := _SEPARATOR_LINE.search(rows.text, start, end):
        raise rows.create_error(
            rows.get_line_number(match.start()),
            "This line has only separators, so it may be a row of dead cells or a gap. Fill it "
            "with dead cells, or delete it.",
        )


def reject_flattened_grid(rows: SourceText) -> None:
    """Reject or warn about a single long row, which may be a grid saved without its width."""
    first_two_rows = list(islice((line for line in rows if line[1]), 2))
    if len(first_two_rows) != 1:
        return
    line_number, text = first_two_rows[0]
    cells = _parse_distinct_rows(rows)[text]
    if len(cells) < _MIN_FLATTENED_GRID_CELLS or all(cells):
        return
    if not (cells[0] and cells[-1]) or isqrt(len(cells)) ** 2 == len(cells):
        raise rows.create_error(
            line_number,
            f"These {len(cells)} cells may be a whole grid. Put each row on a line of its own. "
            "If it is just one row, add a row of dead cells.",
        )
    rows.add_warning(line_number, f"This is read as one row of {len(cells)} cells.")


def _parse_distinct_rows(rows: SourceText) -> dict[str, bytes]:
    """Return the cell states of each distinct text in `rows`. An omitted text is not a row."""
    line_number_by_text: dict[str, int] = {}  # the first occurrence of each text
    for line_number, text in rows:
        line_number_by_text.setdefault(text, line_number)
    for text, line_number in line_number_by_text.items():
        if _INVALID_SYMBOL.search(text):
            raise rows.create_error(line_number, format_invalid_cell_error(text))

    dead_symbols, live_symbols = _classify_symbols(rows, line_number_by_text)
    indent = _find_common_prefix(
        [text.removesuffix(text.lstrip()) for text in line_number_by_text if text]
    )
    separator = _detect_separator(
        "\n".join(text.removeprefix(indent) for text in line_number_by_text), dead_symbols
    )
    has_explicit_dead_cells = "0" in dead_symbols or bool(dead_symbols and separator)
    if has_explicit_dead_cells:
        _reject_separator_line(rows)
        line_number_by_text = {
            text: line_number
            for text, line_number in line_number_by_text.items()
            if text.strip(_SEPARATORS)
        }
    if (has_explicit_dead_cells or separator) and (
        gap_offset := rows.text.rstrip().find("\n\n")
    ) >= 0:
        interpretation = "skipped" if has_explicit_dead_cells else "a row of dead cells"
        rows.add_warning(
            rows.get_line_number(gap_offset + 1),
            f"An empty line is {interpretation}, so this is one picture.",
        )
    if (
        dead_symbols
        and not separator
        and len({len(text.strip()) for text in line_number_by_text if text}) == 1
    ):
        # The rows form a rectangle, so their indentation is ignored.
        packed_rows = {text: text.strip() for text in line_number_by_text}
    else:
        packed_rows = {
            text: _normalise_row_cells(
                rows, line_number_by_text[text], text.removeprefix(indent), separator
            )
            for text in line_number_by_text
        }
    if "0" in dead_symbols or len(live_symbols) > 1:
        _validate_row_widths(
            rows, {cells.rstrip(): line_number_by_text[text] for text, cells in packed_rows.items()}
        )
    if packed_rows and not separator:
        _warn_of_ambiguous_spaces(rows, list(packed_rows.values()), dead_symbols)

    state_table = {
        ord(symbol): int(symbol in live_symbols) for symbol in {*dead_symbols, *live_symbols, " "}
    }
    states_by_text = {
        text: cells.translate(state_table).encode() for text, cells in packed_rows.items()
    }
    _reject_banner(rows, states_by_text, line_number_by_text)
    return states_by_text


def _classify_symbols(
    rows: SourceText, line_number_by_text: dict[str, int]
) -> tuple[set[str], set[str]]:
    """Return the sets of dead and live symbols in use. Raise UserError if they are ambiguous."""
    symbols = {symbol for symbol in set("".join(line_number_by_text)) if symbol not in _SEPARATORS}
    dead_symbols = symbols & set(_DEAD_SYMBOLS)
    if "0" in symbols and ("1" in symbols or symbols == {"0"}):
        dead_symbols.add("0")
    live_symbols = symbols - dead_symbols
    # Two symbols of the same class may mean dead and alive, or be part of a word such as `box`.
    lowercase_live_symbols = {symbol.lower() for symbol in live_symbols}
    ambiguous_symbols = set()
    if len(lowercase_live_symbols) > 1 and (not dead_symbols or lowercase_live_symbols & set("01")):
        ambiguous_symbols = live_symbols
    elif len(dead_symbols) > 1 and (not live_symbols or dead_symbols & set("0b")):
        ambiguous_symbols = dead_symbols
    first_line_number = next(iter(line_number_by_text.values()), 1)
    if ambiguous_symbols:
        raise rows.create_error(
            first_line_number,
            f"It is unclear which of {' and '.join(sorted(ambiguous_symbols))} is alive. "
            "Use . for dead and one symbol for alive.",
        )
    if len(lowercase_live_symbols) > 1:
        rows.add_warning(
            first_line_number, f"{' and '.join(sorted(live_symbols))} are all read as alive."
        )
    return dead_symbols, live_symbols


def _find_common_prefix(texts: list[str]) -> str:
    pairs = zip(min(texts, default=""), max(texts, default=""), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _detect_separator(drawing: str, dead_symbols: set[str]) -> str:
    """Return the cell separator of `drawing`, which is "" if the cells are adjacent.

    If `dead_symbols` is empty, a space is a dead cell and not a separator.
    """
    if match := re.search("[,;]", drawing):
        return match[0]
    if dead_symbols or _ONLY_ONES.fullmatch(drawing):
        return " " if re.search(r"\S[ \t]", drawing) else ""
    return "\t" if "\t" in drawing else ""


def _normalise_row_cells(rows: SourceText, line_number: int, text: str, separator: str) -> str:
    """Return `text` with one character for each cell. An empty field becomes a space."""
    if not separator:
        if "\t" in text:
            raise rows.create_error(
                line_number, "The width of a tab is ambiguous. Use . for dead cells."
            )
        return text
    fields = (
        text.split() if separator == " " else [field.strip() for field in text.split(separator)]
    )
    longest_field = max(fields, key=len, default="")
    if len(longest_field) > 1 or longest_field in (",", ";"):
        raise rows.create_error(
            line_number, f"Expected one symbol for each cell, found {quote_value(longest_field)}."
        )
    return "".join(field or " " for field in fields)


def _validate_row_widths(rows: SourceText, line_number_by_text: dict[str, int]) -> None:
    """Reject rows of unequal width.

    Rows of digits or mixed symbols may come from a truncated file, or from data of another kind.
    """
    widths = [
        (len(cells), line_number) for cells, line_number in line_number_by_text.items() if cells
    ]
    for width, line_number in widths:
        if width != widths[0][0]:
            raise rows.create_error(
                line_number,
                f"This row has {width} cells, but line {widths[0][1]} has {widths[0][0]}. Make "
                "their lengths equal, or delete the line that is not a row.",
            )


def _warn_of_ambiguous_spaces(
    rows: SourceText, packed_rows: list[str], dead_symbols: set[str]
) -> None:
    if not any(" " in cells for cells in packed_rows):
        return
    if dead_symbols:
        rows.add_warning(rows.line_numbers[0], "Leading spaces are read as dead cells.")
    elif not any(cells[1::2].strip() for cells in packed_rows):
        rows.add_warning(
            rows.line_numbers[0], "A space is a dead cell, so every second column is empty."
        )
