"""Parser of files that list live cells as coordinate pairs: `row col` lists and Life 1.06.

My bacteria     a title
3               a count
x,y             a heading, which here puts the column first
1,0
2,1
0,2
"""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from host_sim.common.errors import quote_value
from host_sim.formats import cell_symbols, header_lines, life105
from host_sim.formats.pattern_file import NO_RULE, CoordinatePair, Origin, PatternFile
from host_sim.formats.source_text import Line, SourceText

_NUMBER = r"""["']?(-?\d{1,18}(?:\.\d++(?:[eE]\+\d\d)?|\.)?)["']?"""  # 12, "12" or 1.2e+01
_PAIR = re.compile(  # 4 7   or   (4, 7),
    rf"[\s(\[]*+{_NUMBER}(?:\s*+[,;|]\s*+|\s++){_NUMBER}[\s,;)\]]*+"
)
_MULTIPLE_PAIRS = re.compile(r"\s*+-?\d++,-?\d++(?:;?\s++-?\d++,-?\d++)++[\s;]*+")  # 0,1 1,2
_COUNT = re.compile(r"""[\s"]*+(\d{1,18})[\s,;"]*+""")
_COMMENT_START = re.compile("#|//")


def parse_pairs(line: str) -> list[tuple[int, int]]:
    """Return the integer pairs on `line`, or [] if it contains anything else except a comment."""
    text = _COMMENT_START.split(line, maxsplit=1)[0]
    pairs = []
    for part in text.split() if _MULTIPLE_PAIRS.fullmatch(text) else [text]:
        match = _PAIR.fullmatch(part)
        if not match or float(match[1]) % 1 or float(match[2]) % 1:
            return []
        pairs.append((_parse_integer(match[1]), _parse_integer(match[2])))
    return pairs


def _parse_integer(text: str) -> int:
    return int(float(text)) if "." in text else int(text)


def is_count_line(line: str) -> bool:
    return _COUNT.fullmatch(line) is not None


def is_coordinate_list(source: SourceText, head_lines: list[Line]) -> bool:
    """Return whether `head_lines` start a coordinate list, as opposed to a drawing in 0s and 1s.

    Raise UserError if they are ambiguous.
    """
    texts = [text for _, text in head_lines if not text.startswith("#")]
    pairs = [pair for text in texts for pair in parse_pairs(text)]
    if any(map(header_lines.find_first_axis, texts)) and not any(map(_is_drawing_row, texts)):
        return True
    if sum(map(_is_drawing_row, texts)) >= len(pairs) or _is_drawing_row(head_lines[-1][1]):
        return False
    if set("".join(texts)) <= set("1,; \t"):  # such as `1 1`, where the space may be a dead cell
        if not all(parse_pairs(text) and text.endswith("1") for text in texts):
            return False
        is_ambiguous = pairs != sorted(set(pairs))  # `run` writes sorted lists
    elif cell_symbols.is_cell_row(texts[-1]) and not parse_pairs(texts[-1]):
        # The last line is either a row or an incomplete pair.
        return bool(parse_pairs(texts[-2]))
    else:
        # In a drawing of two columns, every line except a size is a pair of 0s and 1s.
        binary_pairs = [pair for pair in pairs if set(pair) <= {0, 1}]
        is_ambiguous = len(binary_pairs) >= len(pairs) - 1 and len(set(binary_pairs)) < len(
            binary_pairs
        )
    if is_ambiguous:
        raise source.create_error(
            head_lines[0][0],
            "These lines may be pairs or a drawing. Write `row,col` above pairs. For a drawing, "
            "use . for dead and O for alive.",
        )
    return True


def _is_drawing_row(text: str) -> bool:
    return cell_symbols.is_cell_row(text) and not parse_pairs(text) and not is_count_line(text)


def parse_coordinate_list(source: SourceText, first_axis: str | None = None) -> PatternFile:
    """Parse a list of pairs. A heading in `source` overrides `first_axis` ("row" or "column")."""
    start_line_number = None  # the first line that has a pair
    declared_count = None  # (line number, value)
    has_heading = False
    for line_number, text in source:
        if not text.strip(" \t,;"):
            continue
        if parse_pairs(text):
            start_line_number = line_number
            break
        first_axis = header_lines.find_first_axis(text) or first_axis
        match = _COUNT.fullmatch(text)
        # Below a heading, `4,` is an incomplete pair and not a count.
        if match and not (has_heading and "," in text):
            declared_count = line_number, int(match[1])
        elif header_lines.is_comment(text) or not text.strip("-_* "):  # or a title's underline
            continue
        elif header_lines.is_column_heading(text):
            has_heading = True
        elif has_heading or not header_lines.is_title(text):
            raise source.create_error(line_number, _format_invalid_pair_error(text))

    iterate_pairs = partial(
        _iterate_pairs, source, start_line_number, is_column_first=first_axis == "column"
    )
    pattern = source.build_pattern(
        (line_number, row, col, b"\1") for line_number, row, col in iterate_pairs()
    )
    if declared_count and declared_count[1] != pattern.population:
        _validate_count(source, *declared_count, pair_count=sum(1 for _ in iterate_pairs()))
    return PatternFile(
        source.name,
        pattern,
        NO_RULE,
        Origin.ANY_GRID_TOP_LEFT,
        iterate_pairs,
        has_possible_size_pair=not declared_count and _is_first_pair_largest(iterate_pairs()),
        is_axis_order_assumed=first_axis is None,
    )


def parse_life106(source: SourceText) -> PatternFile:
    return PatternFile(
        source.name, parse_coordinate_list(source, "column").pattern, life105.find_rule_line(source)
    )


def _iterate_pairs(
    source: SourceText, start_line_number: int | None, *, is_column_first: bool
) -> Iterator[CoordinatePair]:
    parse_line = lru_cache(1000)(parse_pairs)
    for line_number, text in source:
        if start_line_number is None or line_number < start_line_number or not text.strip(" \t,;"):
            continue
        pairs = parse_line(text)
        if not pairs and not header_lines.is_comment(text):
            raise source.create_error(line_number, _format_invalid_pair_error(text))
        for row, col in pairs:
            yield (line_number, col, row) if is_column_first else (line_number, row, col)


def _format_invalid_pair_error(text: str) -> str:
    return (
        f"Expected two whole numbers, found {quote_value(text.strip())}. If that line is not a "
        "cell, delete it or start it with #. Do the same with a size above the list."
    )


def _validate_count(
    source: SourceText, line_number: int, declared_count: int, pair_count: int
) -> None:
    if declared_count != pair_count:
        raise source.create_error(
            line_number,
            f"The list has {pair_count} pairs, but its count is {declared_count}. If the "
            "numbers above the list are something else, such as a size, delete them. Otherwise, "
            "correct the count or the pairs.",
        )


def _is_first_pair_largest(pairs: Iterator[CoordinatePair]) -> bool:
    """Return whether the first of `pairs` could be the size of a grid that contains the others."""
    _, height, width = next(pairs, (0, 0, 0))
    are_inside = (row < height and col < width for _, row, col in pairs)
    return next(are_inside, False) and all(are_inside)
