"""Parser of files with one array literal. Code may precede it, and only brackets may follow it.

glider = [[0, 1, 0], [0, 0, 1],        each pair of inner brackets is a row
          [1, 1, 1]]
glider = [".#.", "..#", "###"]         or each string is
byte glider[] = {0x40, 0x20, 0xE0};    or each byte
glider = [(0, 1), (1, 2), (2, 0)]      and other numbers are a list of cells
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from host_sim.common.errors import quote_value
from host_sim.formats import cell_symbols, coordinate_list, header_lines, plaintext
from host_sim.formats.pattern_file import PatternFile
from host_sim.formats.source_text import Line, SourceText

_OPENING_BRACKET, _CLOSING_BRACKET = r"[\[{(]", r"[\]})]"
_STRING = re.compile(r""""[^"\n]*+"|'[^'\n]*+'""")
_LITERAL_OR_COMMENT = re.compile(
    rf"""
      (?P<literal> {_STRING.pattern}
        | {_OPENING_BRACKET} [{cell_symbols.ESCAPED_SYMBOLS}\s,;]++  # here # is a cell
          {_CLOSING_BRACKET} )
    | /\* (?s:.*?) (?:\*/|\Z) | //.* | \#.* | ^[^\S\n]*+ !.*
    | ,\s*+ dtype=[\w.'<>|"]++  # as NumPy prints
    """,
    re.VERBOSE | re.MULTILINE,
)
# A group is an innermost pair of brackets.
_GROUP = re.compile(rf"{_OPENING_BRACKET}([^][{{}}()]*+)(?:({_CLOSING_BRACKET})|\Z)")
_CALL_OR_INDEX = re.compile(r"(?<=[\w\]])[\[(]")  # the bracket of range(8) or grid[8]
_OUTER_BRACKETS = re.compile(r"(?:\s*+(?:[\[{]|\((?!\w)))*+")  # matched against reversed text
_BETWEEN_ROWS = re.compile(r"[\s,;]*+")
_AFTER_ARRAY = re.compile(r"[]})\s,;]*+")
_TRAILING_CODE = re.compile(r"[]})\s;]*+[^\[{(,]")  # what follows the (0, 0) of `origin = (0, 0)`
_VALUE = re.compile(rf"{_STRING.pattern}|[^\s,;]++")
_BYTE = re.compile(r"\b(?:B[01]{1,8}|0[bB][01]{1,8}|0[xX][0-9a-fA-F]{1,2})\b")  # B0010, 0x20
_NUMBER = re.compile(r"""["']?-?\d++(?:\.\d*+)?["']?""")
# Matches 2, -1, or 10 beside another number.
_NON_BINARY_NUMBER = re.compile(r"[2-9]|-1|\d\d[\s,;]++\d|\d[\s,;]++\d\d")
_BYTE_TYPE = re.compile(r"(?i)byte|uint8|\bchar\b")
_EXTRA_CONTENT_MESSAGE = "A second array starts here, or text that is not a row."
_SINGLE_ARRAY_HINT = "Keep one array in the file, with only brackets after it."


@dataclass(frozen=True)
class _ArrayLiteral:
    prefix: SourceText  # the code before the array
    rows: SourceText  # from its first row's bracket to the end of the file
    depth: int  # the number of open brackets that enclose the first row

    def iterate_groups(self) -> Iterator[Line]:
        """Yield (starting line number, content) for each innermost pair of brackets."""
        line_index = previous_offset = 0
        for group in _GROUP.finditer(self.rows.text):
            line_index += self.rows.text.count("\n", previous_offset, group.start())
            previous_offset = group.start()
            yield self.rows.line_numbers[line_index], group[1]

    def get_first_group(self) -> SourceText:
        _, text = next(self.iterate_groups())
        return replace(self.rows, text=text)

    def has_one_group(self) -> bool:
        return len(list(islice(self.iterate_groups(), 2))) == 1


def strip_comments(source: SourceText) -> SourceText:
    """Return `source` without its comments, preserving the line numbers."""

    def get_replacement(match: re.Match[str]) -> str:
        return match["literal"] or "\n" * match[0].count("\n")

    return replace(source, text=_LITERAL_OR_COMMENT.sub(get_replacement, source.text))


def parse_array_literal(source: SourceText) -> PatternFile | None:
    """Parse the array in `source`. Return None if there is no array."""
    array = (
        _find_array(strip_comments(source)) if re.search(_OPENING_BRACKET, source.text) else None
    )
    if not array:
        return None
    _validate_brackets(array)
    # The lines above the array, including their comments.
    preamble = source.replace_lines(islice(source, array.prefix.text.count("\n")))
    if array.has_one_group() and _is_byte_array(array):
        rows = source.replace_lines(_iterate_byte_rows(array.get_first_group()))
    elif _is_pair_array(array, preamble):
        return _parse_pair_array(array, preamble)
    else:
        rows = source.replace_lines(
            _get_flat_rows(array) if array.has_one_group() else _iterate_nested_rows(array)
        )
        size_lines = [line for line in array.prefix if plaintext.SIZE_LINE.fullmatch(line[1])]
        plaintext.validate_size(rows, size_lines)
    for line_number, text in array.prefix:
        if (
            text.strip()
            and cell_symbols.is_cell_row(text)
            and not plaintext.SIZE_LINE.fullmatch(text)
        ):
            raise source.create_error(line_number, "This row lacks its brackets.")
    return PatternFile(source.name, source.build_pattern(cell_symbols.iterate_cell_runs(rows)))


def _find_array(code: SourceText) -> _ArrayLiteral | None:
    text = code.text
    for group in _GROUP.finditer(text):
        start = group.start()
        values = [match[0] for match in islice(_VALUE.finditer(group[1]), 100)]
        if _CALL_OR_INDEX.match(text, start):
            continue
        if (
            len(values) == 2
            and coordinate_list.parse_pairs(group[1])
            and _TRAILING_CODE.match(text, group.end())
        ):
            continue
        reversed_prefix = text[max(0, start - 1000) : start][::-1]
        outer_brackets = _OUTER_BRACKETS.match(reversed_prefix)
        assert outer_brackets
        depth = len("".join(outer_brackets[0].split()))
        if _is_row_group(group[1], values, depth):
            return _ArrayLiteral(
                code.slice_text(0, start - outer_brackets.end()), code.slice_text(start), depth
            )
    return None


def _is_row_group(group_content: str, values: list[str], depth: int) -> bool:
    """Return whether a group holds cells, unlike a title's (1) or a function's (self, size)."""
    cells = [
        value
        for value in values
        if cell_symbols.is_cell_row(value) or _NUMBER.fullmatch(value) or _BYTE.fullmatch(value)
    ]
    if len(values) > 1:
        return len(cells) > 1 or any(map(_STRING.fullmatch, cells))
    if not cell_symbols.is_cell_row(group_content):
        return bool(_BYTE.search(group_content))
    return len(group_content.strip()) > 1 or (depth > 0 and bool(values))  # [010] or [,1,] or [[1]


def _validate_brackets(array: _ArrayLiteral) -> None:
    prefix, rows, text = array.prefix, array.rows, array.rows.text
    has_unmatched_bracket = len(re.findall(_CLOSING_BRACKET, prefix.text)) > len(
        re.findall(_OPENING_BRACKET, prefix.text)
    )
    if has_unmatched_bracket or "".join(prefix.text[-1000:].split()).endswith(("],", "},", "),")):
        line_number = prefix.get_line_number(len(prefix.text.rstrip()))
        raise prefix.create_error(
            line_number, f"This is not a complete row of cells. {_SINGLE_ARRAY_HINT}"
        )

    end, is_closed = 0, False
    for group in _GROUP.finditer(text):
        if not _BETWEEN_ROWS.fullmatch(text, end, group.start()):
            break
        end, is_closed = group.end(), bool(group[2])
    suffix_match = _AFTER_ARRAY.match(text, end)
    assert suffix_match
    if suffix_match.end() < len(text):
        raise rows.create_error(
            rows.get_line_number(suffix_match.end()),
            f"{_EXTRA_CONTENT_MESSAGE} {_SINGLE_ARRAY_HINT}",
        )
    closing_bracket_count = len(re.findall(_CLOSING_BRACKET, suffix_match[0]))
    if not is_closed or closing_bracket_count < array.depth:
        raise rows.create_error(
            rows.get_line_number(len(text.rstrip())),
            "The array stops here without its closing bracket, so it may be truncated. "
            "If it is complete, add the bracket.",
        )


def _is_pair_array(array: _ArrayLiteral, preamble: SourceText) -> bool:
    """Return whether `array` lists coordinates. 0s and 1s do only if `preamble` has a heading."""
    if not coordinate_list.parse_pairs(array.get_first_group().text):
        return False
    if _NON_BINARY_NUMBER.search(array.rows.text):
        return True
    if any(header_lines.find_first_axis(text) for _, text in preamble if text):
        return True
    message = "These are read as rows of cells. If they are pairs, write `row,col` on top."
    preamble.add_warning(array.rows.line_numbers[0], message)
    return False


def _parse_pair_array(array: _ArrayLiteral, preamble: SourceText) -> PatternFile:
    if any(coordinate_list.parse_pairs(group[1]) for group in _GROUP.finditer(array.prefix.text)):
        raise preamble.create_error(
            array.rows.line_numbers[0], f"There is a pair above this. {_SINGLE_ARRAY_HINT}"
        )
    leading_lines = [
        (line_number, text)
        for line_number, text in preamble
        if text
        and (
            header_lines.find_first_axis(text)
            or coordinate_list.is_count_line(text)
            or coordinate_list.parse_pairs(text)
        )
    ]
    pairs = (
        (line_number, _normalise_pair(preamble, line_number, text))
        for line_number, text in array.iterate_groups()
    )
    return coordinate_list.parse_coordinate_list(
        preamble.replace_lines(chain(leading_lines, pairs))
    )


def _normalise_pair(source: SourceText, line_number: int, text: str) -> str:
    """Return `text` on one line. Raise UserError unless it contains exactly one pair."""
    if len(coordinate_list.parse_pairs(text)) != 1:
        raise source.create_error(
            line_number, f"Expected two whole numbers, found {quote_value(text.strip())}."
        )
    return text.replace("\n", " ")


def _iterate_nested_rows(array: _ArrayLiteral) -> Iterator[Line]:
    for line_number, text in array.iterate_groups():
        if strings := _parse_strings(array, line_number, text):
            yield line_number, ",".join(strings)
        else:
            first_line, *other_lines = text.split("\n")
            row = " ".join([first_line.rstrip(), *map(str.strip, other_lines)])
            yield line_number, cell_symbols.normalise_row(row)


def _get_flat_rows(array: _ArrayLiteral) -> list[Line]:
    """Return the rows of an array with a single group, where each string or line is a row."""
    group_content = array.get_first_group()
    line_number = group_content.line_numbers[0]
    strings = _parse_strings(array, line_number, group_content.text)
    if any(len(string) > 1 for string in strings):
        return [
            (row_line_number, row)
            for row_line_number, text in group_content
            for row in _parse_strings(array, row_line_number, text)
        ]
    lines = [
        (line_number, cell_symbols.normalise_row(text))
        for line_number, text in group_content
        if text.strip()
    ]
    # C++ may enclose a flat array in double braces.
    is_whole_grid = not array.depth or array.rows.text.startswith("{")
    if len(lines) > 1 and is_whole_grid:
        group_content.add_warning(
            line_number, "The rows have no brackets of their own, so each line is read as a row."
        )
        return lines
    if not array.depth and _BYTE_TYPE.search(array.prefix.text):
        raise group_content.create_error(
            line_number, "These may be bytes or cells. Write a byte as 0x01."
        )
    single_row = list(_iterate_nested_rows(array))
    if is_whole_grid or len(lines) > 1:
        cell_symbols.reject_flattened_grid(group_content.replace_lines(single_row))
    return single_row


def _parse_strings(array: _ArrayLiteral, line_number: int, text: str) -> list[str]:
    strings = [cell_symbols.normalise_row(string[0]) or " " for string in _STRING.finditer(text)]
    if strings and _STRING.sub("", text).strip(" \t\n,;"):
        raise array.rows.create_error(line_number, "Put all of a row's cells in quotes, or none.")
    return strings


def _is_byte_array(array: _ArrayLiteral) -> bool:
    group_content = array.get_first_group().text
    if _STRING.search(group_content):
        return False
    if coordinate_list.parse_pairs(group_content):
        # Two numbers are one cell's row and column, unless the syntax is C's.
        is_in_braces = array.rows.text.startswith("{") and not array.depth
        if not is_in_braces and not _BYTE_TYPE.search(array.prefix.text):
            return False
    return bool(_BYTE.search(group_content) or _NON_BINARY_NUMBER.search(group_content))


def _iterate_byte_rows(group_content: SourceText) -> Iterator[Line]:
    """Yield a row of 8 cells for each byte, with the most significant bit on the left."""
    has_several_lines = "\n" in group_content.text.strip()
    values_per_line = {len(_VALUE.findall(text)) for _, text in group_content} - {0}
    for line_number, text in group_content:
        if has_several_lines and values_per_line == {2} and text.strip():
            raise group_content.create_error(
                line_number,
                "Two numbers on each line may be a pair, or one wide row. Put each pair in "
                "brackets, or each byte on a line of its own.",
            )
        for token in _VALUE.finditer(text):
            try:
                [value] = bytes([int(re.sub("^B", "0b", token[0]), 0)])
            except ValueError:
                message = f"Expected a byte like B00100000, 0x20 or 32: {quote_value(token[0])}."
                raise group_content.create_error(line_number, message) from None
            yield line_number, f"{value:08b}"
