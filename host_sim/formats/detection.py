"""Detection of a pattern file's format from its content, regardless of its file name."""

import re
from dataclasses import replace
from itertools import islice

from host_sim.common.errors import UserError, quote_value
from host_sim.formats import (
    array_literal,
    cell_symbols,
    coordinate_list,
    header_lines,
    json_formats,
    life105,
    plaintext,
    rle,
)
from host_sim.formats.pattern_file import NO_RULE, PatternFile
from host_sim.formats.source_text import Line, SourceText
from host_sim.life.rules import split_trailing_text

_MAX_HEAD_LINES = 20
_LIFE_105_HEADER = re.compile(r"(?i)\s*+#\s*+Life\s*+1\.05")
_LIFE_106_HEADER = re.compile(r"(?i)\s*+#\s*+Life\s*+1\.06")
_LIFE_105_BLOCK = re.compile(r"(?m)^[^\S\n]*+#P\b")
_JSON_OBJECT = re.compile(r'\s*+\{\s*+"')
_RUN_OUTPUT_CELL = r"\[\s*+-?\d++,\s*+-?\d++,\s*+[1-9]\d*+\s*+\]"  # [row, col, state]
_RUN_OUTPUT_KEY = re.compile(rf'"rule"\s*+:|"cells":\s*+\[(?:\s*+{_RUN_OUTPUT_CELL},?)++\s*+\]')
_JSON_POINT = re.compile(r'\{\s*+"(?:x|y|row|col)"\s*+:\s*+[^\s\[]')  # {"x": 1
_RLE_IN_COMMENT = re.compile(r"(?i) x ?= ?\d+, ?y ?=.{0,999}[$!]")  # ... x = 3, y = 1 3o!
# The error message for each unsupported format, keyed by a regex for the start of a line.
_UNSUPPORTED_FORMATS = {
    r"\[M2\]": "A macrocell file is not supported. Convert it to RLE.",
    r"(?:x[spq]|yl)\d++_\w++[^\S\n]*+$": (  # xq4_153
        "An apgcode is not supported. Convert it to RLE."
    ),
    r"\#MCell\b": "An MCell file is not supported. Open it in Golly, and save it as RLE.",
    r"\AP[14]\s++(?:\#.*\s++)*+\d++\s++\d": "A PBM image is not supported. Use rows of 0s and 1s.",
    r"(?:[\w\[\] ]*+=[ {]*+)?0[xX][0-9a-fA-F]{16}": (  # 0x0000000000070402
        "A 64-bit frame is not supported. Write one byte for each row, as in {0x40, 0x20, 0xE0}."
    ),
}
_SIGNATURE_SEARCH_LENGTH = 4000  # characters from the start of the file
_RULE_LINE = re.compile(
    r"""
    ^ [^\S\n]*+
    (?: (?:!|//|\#[CD]?)? [^\S\n]*+ rule [^\S\n]*+ (?: [:=] | (?=B\d*+/S) )  # !Rule: B36/S23
      | \#R (?=[ ]\w*/)  # #R 23/36
    )
    [ "']*+ (.+)
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_IMPORT = re.compile(r"(?m)^(?:from|import) +([\w, ]+)")  # import time, machine
_MICROPYTHON_MODULE = re.compile(r"\b(?:u?machine|max7219|ledlife|micropython|framebuf|u?time)\b")
_PROGRAM_HINT = "To run a MicroPython program, use `led-life sim`."


def detect_and_parse(source: SourceText) -> PatternFile:
    """Parse `source` in its detected format. If that gives no rule, search for a rule line."""
    imports = [names for names in _IMPORT.findall(source.text) if "numpy" not in names]
    if any(map(_MICROPYTHON_MODULE.search, imports)):
        raise source.create_error(1, f"This is a program, not a pattern. {_PROGRAM_HINT}")
    try:
        pattern_file = _parse_detected_format(source)
    except UserError as error:
        if imports or source.name.lower().endswith(".py"):
            raise UserError(f"{error} {_PROGRAM_HINT}") from None
        raise
    rule_match = _RULE_LINE.search(source.text) if pattern_file.rule_line == NO_RULE else None
    if not rule_match:
        return pattern_file
    rule, _ = split_trailing_text(rule_match[1].strip("\"'; \t"))
    return replace(pattern_file, rule_line=(source.get_line_number(rule_match.start()), rule))


def _parse_detected_format(source: SourceText) -> PatternFile:
    """Try the formats in order, from those with an explicit signature to the most permissive."""
    text = source.text
    if _LIFE_105_HEADER.match(text):
        return life105.parse_life105(source)
    if _LIFE_106_HEADER.match(text):
        return coordinate_list.parse_life106(source)
    if _JSON_OBJECT.match(text) and _RUN_OUTPUT_KEY.search(text):
        return json_formats.parse_run_output(source)
    if _JSON_POINT.search(text):
        return json_formats.parse_point_list(array_literal.strip_comments(source))

    head_lines = _get_head_lines(source)
    if not head_lines and _RLE_IN_COMMENT.search(text):
        return rle.parse_single_line_rle(source)
    if rle.is_rle([text for _, text in head_lines if not text.startswith("#")]):
        return rle.parse_rle(source)
    _reject_unsupported_format(source)
    if _LIFE_105_BLOCK.search(text):
        return life105.parse_life105(source)
    if pattern_file := array_literal.parse_array_literal(source):
        return pattern_file
    _reject_wrong_column_count(source, head_lines)
    if coordinate_list.is_coordinate_list(source, head_lines):
        pattern_file = coordinate_list.parse_coordinate_list(source)
        plaintext.validate_caption(source, pattern_file.pattern)
        return pattern_file
    if plaintext.has_caption(source):
        return plaintext.parse_captioned_plaintext(source)
    if text.lstrip().startswith("!") or any(_has_cells(text) for _, text in head_lines):
        return plaintext.parse_plaintext(source)
    line_number, found_text = (
        (head_lines[0][0], quote_value(head_lines[0][1])) if head_lines else (1, "no cells")
    )
    supported_formats = (
        "RLE, a drawing, a list of `row col` pairs, Life 1.05, Life 1.06 or an array"
    )
    raise source.create_error(line_number, f"Expected {supported_formats}, found {found_text}.")


def _get_head_lines(source: SourceText) -> list[Line]:
    """Return the first `_MAX_HEAD_LINES` lines that are neither empty nor comments."""
    stripped_lines = (
        (line_number, text.strip()) for line_number, text in source if text.strip().strip(",;")
    )
    content_lines = (
        line
        for line in stripped_lines
        if not header_lines.is_comment(line[1]) or cell_symbols.is_cell_row(line[1])
    )
    return list(islice(content_lines, _MAX_HEAD_LINES))


def _has_cells(text: str) -> bool:
    """Return whether `text` is a row of cells, or starts with at least two cell symbols."""
    first_token = text.split(maxsplit=1)[0]
    return cell_symbols.is_cell_row(text) or (
        len(first_token) > 1 and cell_symbols.is_cell_row(first_token)
    )


def _reject_unsupported_format(source: SourceText) -> None:
    for signature, message in _UNSUPPORTED_FORMATS.items():
        if match := re.search(
            rf"(?m)^[^\S\n]*+{signature}", source.text[:_SIGNATURE_SEARCH_LENGTH]
        ):
            raise source.create_error(source.get_line_number(match.start()), message)


def _reject_wrong_column_count(source: SourceText, head_lines: list[Line]) -> None:
    """Reject a table with one column or more than two, which would be misread as a drawing."""
    if len(head_lines) < 2:
        return
    (line_number, first_text), (_, second_text) = head_lines[:2]
    has_both_axes = len(set(header_lines.find_axis_names(first_text))) == 2
    if (
        has_both_axes
        and header_lines.count_fields(first_text) == header_lines.count_fields(second_text) > 2
    ):
        raise source.create_error(
            line_number,
            "This list has more than two columns. Keep only each live cell's row and column, "
            "as in `4,7`.",
        )
    value_texts = [text for _, text in head_lines if not header_lines.is_title(text)]
    has_only_small_numbers = all(map(str.isdecimal, value_texts)) and len(head_lines[-1][1]) < 3
    text_after_size = "".join(value_texts[2:] or value_texts)
    if (
        len(value_texts) > 1
        and has_only_small_numbers
        and not cell_symbols.is_cell_row(text_after_size)
    ):
        raise source.create_error(
            line_number,
            "Each line holds only one number. Put a cell's row and column on one line, as in "
            "`4 7`. If each number is a byte, list them in braces, as in {24, 60}.",
        )
