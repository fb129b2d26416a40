"""Parser and writer of drawings: plaintext, any grid of cell symbols, and `run`'s picture format.

Glider          a title and a size may precede the rows
3x3
.#.
# the middle    a comment is on a separate line
..#             and every other line is a row
###
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, permutations

from host_sim.formats import cell_symbols, header_lines
from host_sim.formats.pattern_file import Origin, PatternFile
from host_sim.formats.source_text import Line, SourceText, split_lazily
from host_sim.life.bounds import Bounds
from host_sim.life.pattern import Pattern, split_rows

# Matches 10, 10x20 or (3, 3).
SIZE_LINE = re.compile(r"[\s(\[]*+[1-9]\d*+(?:[\s,;x]++[1-9]\d*+)?[\s,;)\]]*+")
_MAX_SIZE_LINES = 3  # a width, a height and a count
_HORIZONTAL_RULE = re.compile(r"\s*+(?:#\s++)?(?:-{3,}+|_{3,}+)\s*+")  # ------   or   # ------
_HASH_HORIZONTAL_RULE = re.compile(r"#(?:-{3,}+|_{3,}+)#?")  # a row, unless the drawing also uses .
# The line that `run` puts above a picture, and in a comment above plaintext:
# generation 4, population 5, rule B3/S23, top left 1,1
_CAPTION = re.compile(
    r"""
    ^ [^\S\n]*+ (?:!|\#C[ ])?
    generation[ ]\d+,[ ]population[ ](?P<population>\d{1,18}),[ ]rule[ ](?P<rule>\S+?)
    (?: ,[ ]top[ ]left[ ](?P<top>-?\d{1,18}),(?P<left>-?\d{1,18}) )?
    (?: ,[ ].* | [^\S\n]*$ )
    """.replace("[ ]", r"[^\S\n]"),  # a web page may have turned a space into a no-break space
    re.VERBOSE | re.MULTILINE,
)


def has_caption(source: SourceText) -> bool:
    return _CAPTION.search(source.text) is not None


def validate_caption(source: SourceText, pattern: Pattern) -> None:
    """Raise UserError if `source` has a caption of `run` whose population is not `pattern`'s."""
    caption = _CAPTION.search(source.text)
    if caption and int(caption["population"]) != pattern.population:
        raise source.create_error(
            source.get_line_number(caption.start()),
            f"The caption gives population {caption['population']}, but the file has "
            f"{pattern.population} cells, so it may be cut off. If you have edited the cells, "
            "correct the caption.",
        )


def validate_size(rows: SourceText, size_lines: list[Line], blank_line_count: int = 0) -> None:
    """Raise UserError if the numbers on `size_lines` contradict `rows`.

    They may be in any order. A single one is the row count or the population. In a file that trims
    its dead cells, up to `blank_line_count` empty lines above and below may be rows too.
    """
    size_values = [int(value) for _, text in size_lines for value in re.findall(r"\d{1,18}", text)]
    if not size_values:
        return
    shape = cell_symbols.measure_shape(rows)
    valid_heights = range(
        shape.row_count, shape.row_count + 1 + (0 if shape.is_padded else blank_line_count)
    )

    def is_matching_size(height: int, width: int) -> bool:
        if shape.is_padded:
            return height in valid_heights and width == shape.width and shape.is_rectangle
        return height in valid_heights and width >= shape.width

    candidate_sizes = [*permutations(size_values, 2), *((side, side) for side in size_values)]
    if len(size_values) == 1:
        candidate_sizes.append((size_values[0], shape.width))
    if size_values != [shape.population] and not any(
        is_matching_size(*size) for size in candidate_sizes
    ):
        raise rows.create_error(
            size_lines[0][0],
            f"The size {'x'.join(map(str, size_values))} does not match the drawing, which has "
            f"{shape.row_count} rows of {'' if shape.is_rectangle else 'up to '}{shape.width} "
            "cells. It may be truncated. If it is complete, correct or delete this line.",
        )


def parse_plaintext(source: SourceText) -> PatternFile:
    rows = _extract_rows(source)
    if not rows.text:
        raise source.create_error(1, "There are no cells in this file.")
    if not source.text.lstrip().startswith("!"):  # a leading ! identifies plaintext of any shape
        cell_symbols.reject_flattened_grid(rows)
    return PatternFile(source.name, source.build_pattern(cell_symbols.iterate_cell_runs(rows)))


def parse_captioned_plaintext(source: SourceText) -> PatternFile:
    """Parse a picture that `run` printed. Its caption gives the rule and the position."""
    caption, *other_captions = islice(_CAPTION.finditer(source.text), 2)
    preamble = source.slice_text(0, caption.start())
    if other_captions or any(
        text.strip() and cell_symbols.is_cell_row(text) for _, text in preamble
    ):
        second_caption = other_captions[0] if other_captions else caption
        message = "A second generation starts here; a pattern file holds one."
        raise source.create_error(source.get_line_number(second_caption.start()), message)
    rows = _extract_rows(source.slice_text(caption.end() + 1))
    if "+" in rows.text:
        line_number = rows.get_line_number(rows.text.index("+"))
        raise source.create_error(
            line_number, "A picture does not store the states of dying cells (+). Use --format rle."
        )
    pattern = source.build_pattern(
        cell_symbols.iterate_cell_runs(rows, int(caption["top"] or 0), int(caption["left"] or 0))
    )
    validate_caption(source, pattern)
    rule_line = source.get_line_number(caption.start()), caption["rule"]
    return PatternFile(source.name, pattern, rule_line, Origin.FILE_GRID_TOP_LEFT)


def _extract_rows(source: SourceText) -> SourceText:
    """Return the normalised rows of `source`, without comments and the leading title and size.

    Raise UserError for any other line.
    """
    rows = source.replace_lines(_iterate_content_lines(source))
    size_lines, rows = _split_size_lines(rows)
    rows = _remove_empty_comments(rows)
    _reject_ambiguous_hash_lines(source, rows)
    rows = _remove_title_underline(source, rows)
    if size_lines and rows.text:
        blank_line_count = sum(not text.strip() for _, text in source)
        validate_size(rows.slice_text(0, len(rows.text.rstrip())), size_lines, blank_line_count)
    return rows


def _iterate_content_lines(source: SourceText) -> Iterator[Line]:
    """Yield the size lines and the normalised rows of `source`, skipping comments and titles."""
    parse_row = lru_cache(1000)(_parse_row)  # a tall pattern has many identical rows
    is_in_header = True  # until the first row that cannot be a size
    for line_number, text in source:
        row = parse_row(text)
        if row is None and (
            header_lines.is_comment(text) or (is_in_header and header_lines.is_title(text))
        ):
            continue
        if is_in_header and SIZE_LINE.fullmatch(text):
            yield line_number, text.rstrip()
        elif row is None:
            raise source.create_error(line_number, cell_symbols.format_invalid_cell_error(text))
        else:
            is_in_header = is_in_header and not row
            yield line_number, row


def _parse_row(text: str) -> str | None:
    """Return `text` as a normalised row, or None if it is not a row."""
    is_horizontal_rule_comment = "#" in text and _HORIZONTAL_RULE.fullmatch(text)
    return (
        cell_symbols.normalise_row(text)
        if cell_symbols.is_cell_row(text) and not is_horizontal_rule_comment
        else None
    )


def _split_size_lines(rows: SourceText) -> tuple[list[Line], SourceText]:
    size_lines = []
    rows = _strip_leading_empty_lines(rows)
    for _ in range(_MAX_SIZE_LINES):
        first_line, _newline, remaining_text = rows.text.partition("\n")
        if not (
            remaining_text
            and SIZE_LINE.fullmatch(first_line)
            and _is_size_line(first_line.strip(), remaining_text)
        ):
            break
        size_lines.append((rows.line_numbers[0], first_line))
        rows = _strip_leading_empty_lines(rows.slice_text(len(first_line)))
    return size_lines, rows


def _strip_leading_empty_lines(rows: SourceText) -> SourceText:
    return rows.slice_text(len(rows.text) - len(rows.text.lstrip("\n")))


def _is_size_line(line: str, text_below: str) -> bool:
    """Return whether `line` is a size. Some sizes, such as `10`, are also valid rows.

    Those must use other symbols than the rows in `text_below`, or match their dimensions.
    """
    if not cell_symbols.is_cell_row(line) or any(
        symbol in text_below for symbol in cell_symbols.LIVE_SYMBOLS
    ):
        return True
    last_row = text_below.rstrip().rpartition("\n")[2]
    cells = last_row.strip()
    if len(line) == len(cells):
        return False
    width = len(cells) - sum(map(cells.count, ",; \t"))
    height = sum(len(row) == len(last_row) for row in split_lazily(text_below, "\n"))
    size_values = {int(value) for value in re.findall(r"\d{1,18}", line)}
    # Without explicit dead cells, the width is unknown.
    has_explicit_dead_cells = any(symbol in text_below for symbol in "0.-_")
    return has_explicit_dead_cells and size_values != {1} and size_values <= {width, height}


def _remove_empty_comments(rows: SourceText) -> SourceText:
    """Remove the lines that are a single #, if `rows` uses another symbol for live cells."""
    if "#" not in rows.text:
        return rows
    other_rows = rows.replace_lines(line for line in rows if line[1].strip() != "#")
    has_other_symbol = any(symbol in other_rows.text for symbol in cell_symbols.LIVE_SYMBOLS + "1")
    return (
        _strip_leading_empty_lines(other_rows)
        if has_other_symbol and "#" not in other_rows.text
        else rows
    )


def _reject_ambiguous_hash_lines(source: SourceText, rows: SourceText) -> None:
    """Reject a line of `source` that may be a row or a comment, if # is a live cell in `rows`."""
    if "#" not in rows.text:
        return
    used_symbols = (
        re.escape("".join(symbol for symbol in cell_symbols.ALL_SYMBOLS if symbol in rows.text))
        + "."
    )
    # Matches `#?#` or `### bottom`.
    row_with_trailing_text = re.compile(rf"#[^\w\s]|#\s*+[{used_symbols}]++(?![^\W\d_])")
    row_with_typo = re.compile(rf"[{used_symbols}\s,;]*+.[{used_symbols}\s,;]*+")  # #l#
    has_dots = "." in rows.text
    last_non_comment = previous_text = ""
    for line_number, line in source:
        text = line.strip()
        is_malformed_row = row_with_trailing_text.match(text) or row_with_typo.fullmatch(text)
        if _is_hash_comment(text) and is_malformed_row and not cell_symbols.is_cell_row(text):
            raise source.create_error(line_number, cell_symbols.format_invalid_cell_error(text))
        is_lone_hash = "#" in (previous_text, text) and (
            _is_hash_comment(previous_text) or _is_hash_comment(text)
        )
        is_border = (
            set(text) == {"#"} and text == last_non_comment and _is_hash_comment(previous_text)
        )
        if is_lone_hash or is_border or (has_dots and _HASH_HORIZONTAL_RULE.fullmatch(text)):
            raise source.create_error(
                line_number,
                "A line of # beside a comment may be cells or only a border. Delete a border, or "
                "start the comment with ! in place of #.",
            )
        previous_text = text
        if not _is_hash_comment(text):
            last_non_comment = text


def _is_hash_comment(text: str) -> bool:
    return text.startswith("#") and bool(text.strip("#.")) and _parse_row(text) is None


def _remove_title_underline(source: SourceText, rows: SourceText) -> SourceText:
    """Remove a first row that underlines the title. Raise UserError if it may also be cells."""
    first_row, _, remaining_text = rows.text.partition("\n")
    first_row = first_row.strip()
    if len(set(first_row)) != 1:
        return rows
    line_number = rows.line_numbers[0]
    title = next(
        (
            text.strip()
            for other_line_number, text in source
            if other_line_number == line_number - 1
        ),
        "",
    )
    if not title or title.startswith(("!", "//")) or SIZE_LINE.fullmatch(title):
        return rows
    if _HORIZONTAL_RULE.fullmatch(first_row) and first_row[0] not in remaining_text:
        return rows.slice_text(len(rows.text) - len(remaining_text))
    has_title_length = len(first_row) in (len(title), len(title.lstrip("# ")))
    is_widest = all(len(text.strip()) < len(first_row) for _, text in islice(rows, 1, None))
    is_possible_underline = has_title_length or (is_widest and len(first_row) > 3)
    if (
        first_row[0] in cell_symbols.LIVE_SYMBOLS
        and is_possible_underline
        and remaining_text.strip()
    ):
        raise source.create_error(
            line_number,
            "This may underline the title. If so, delete it. If it is a row of cells, put a ! "
            "in front of the title.",
        )
    return rows


def format_plaintext(pattern: Pattern, bounds: Bounds | None, live_symbol: str) -> str:
    """Draw all of `bounds`, or the pattern's bounding box if `bounds` is None.

    A dead cell is a dot, a live cell is `live_symbol`, and a dying cell is +.
    """
    width, states = pattern.width, pattern.states
    if bounds:
        width, states = (
            bounds.width,
            pattern.get_states_in_rectangle(0, 0, bounds.width, bounds.height),
        )
    drawing = states.translate(f".{live_symbol}".encode().ljust(256, b"+"))
    return "".join(row.decode() + "\n" for row in split_rows(drawing, width))
