"""Parser and writer of run-length encoded files (.rle).

    #C a comment
    x = 3, y = 3, rule = B3/S23
    bo$2bo$3o!

b is a dead cell and o a live one, $ ends a row and ! the pattern. A number repeats what follows.
"""

import bisect
import re
from array import array
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from io import StringIO
from itertools import chain
from string import ascii_uppercase, digits

from host_sim.common.errors import UserError, quote_value
from host_sim.formats.pattern_file import NO_RULE, Origin, PatternFile
from host_sim.formats.plaintext import validate_caption
from host_sim.formats.source_text import Line, SourceText, split_lazily
from host_sim.life.bounds import Bounds
from host_sim.life.pattern import SIZE_LIMIT_TEXT, Pattern, PatternBuilder, validate_size
from host_sim.life.rules import Rule, split_trailing_text

_HEADER_START = re.compile(r"""(?i)(x|y|rule)\s*+=(?!\s*+["'\[{(]|\s*+np\.)""")  # x = 3, not code
_HEADER = re.compile(
    r"""
    (?P<sizes> (?: [xy] \s*=\s* -?\d++ [\s,;]*+ )*+ )       # x = 3, y = 3,
    (?: rule \s*= (?P<rule>.*) | (?<=\s) (?P<cells>.+) )?   # then the rule or the cells
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SIZE = re.compile(r"([xy])\s*=\s*(-?\d{1,18})")  # x = 3
_POSITION = re.compile(r"(?i)#CXRLE\b.*\bPos\s*=\s*(-?\d{1,18})\s*,\s*(-?\d{1,18})\b")  # Pos=-4,-4
_MISSING_LINE_BREAK = re.compile(r"(?i) (?=#[a-z]|x ?= ?\d+, ?y ?=)")  # before #C or x = 3, y =

_LINE_OF_CELLS = re.compile(r"(?!0+[^1-9])[0-9\sbo.$A-Xp-z]*+(!.*)?")  # 2bo$3o! but not 00x
_SINGLE_ROW = re.compile(r"[0-9bo]*+(?<=[bo])!|[bo]*+(?:[1-9][0-9]*+[bo]++)++$")  # boo! or b3o
_CELLS_AFTER_RULE = re.compile(
    r"""
      [^!]* \$                                                          # bo$2bo
    | [\d\s.]*+ (?:[bo]|[A-X](?=.*!)) [\d\sbo.A-X]*+ (?:!|$)            # 3o, or 2AB!
    """,
    re.VERBOSE,
)
_RUN = re.compile(r"[0-9]*+(?:[p-y][A-X]|.)")  # 12o, or 3pA
_SYNTAX_ERRORS = {
    r"[^0-9$.A-Xbo-z]|y[P-X]": "{} is not valid in an RLE file.",
    r"0(?<![0-9]0)0*+(?![0-9])": "A count of 0 is not valid in an RLE file.",
    r"[0-9][0-9]{18}": f"A count of 19 digits or more exceeds {SIZE_LIMIT_TEXT}.",
    r"[0-9]\Z": "The cells end with a count that is not followed by a symbol.",
}
_OUTPUT_LINE = re.compile(r".{0,69}[^0-9p-y]")  # at most 70 characters, in complete runs

# With more than two states, 0 is a dot, 1 to 24 are A to X, and then come pA to pX, qA and so on.
_LETTERS = [prefix + letter for prefix in ["", *"pqrstuvwxy"] for letter in ascii_uppercase[:24]]
_STATE_SYMBOLS = [".", *_LETTERS[:255]]
_STATE_BY_SYMBOL = {symbol: state for state, symbol in enumerate(_STATE_SYMBOLS)}
_STATE_BY_SYMBOL["b"] = 0
_STATE_BY_SYMBOL.update(dict.fromkeys("opqrstuvwxyz", 1))


def is_rle(head_lines: list[str]) -> bool:
    """Return whether `head_lines` start an RLE file, as opposed to a drawing in o and b."""
    if not head_lines:
        return False
    if _HEADER_START.match(head_lines[0]) or _SINGLE_ROW.match(head_lines[0]):
        return True
    cells, terminator, _comment = "".join(head_lines).partition("!")
    is_terminated = bool(terminator) and re.search(r"\d[boA-X]", cells) is not None  # 2A3B!
    return ("$" in cells or is_terminated) and _LINE_OF_CELLS.fullmatch(cells) is not None


@dataclass
class _Header:
    """The metadata of an RLE file."""

    rule: Line = NO_RULE
    width: int = 1
    height: int = 1
    position: tuple[int, int] | None = None  # the top row and the left column
    has_terminator: bool = False  # the closing !


@dataclass(frozen=True)
class _CellData:
    """The concatenated lines of cells. Line breaks are insignificant, even inside a count."""

    text: str
    source: SourceText
    line_starts: array[int]  # the offset in `text` of each line of `source`

    def get_line_number(self, offset: int) -> int:
        return self.source.line_numbers[bisect.bisect_right(self.line_starts, offset) - 1]

    def find_state_line_number(self, state: int) -> int:
        return self.get_line_number(self.text.find(_STATE_SYMBOLS[state]))


def parse_rle(source: SourceText) -> PatternFile:
    header, cells = _split_header_and_cells(source)
    for error_regex, message in _SYNTAX_ERRORS.items():
        if match := re.search(error_regex, cells.text):
            raise source.create_error(
                cells.get_line_number(match.start()), message.format(quote_value(match[0]))
            )
    if not header.has_terminator:
        _reject_truncated_cells(cells, header.height)
    top, left = header.position or (0, 0)
    pattern = _build_pattern(cells, top, left)
    # In a file with the closing !, an editor such as Golly may have kept an outdated caption.
    if not header.has_terminator:
        validate_caption(source, pattern)
    return PatternFile(
        source.name,
        pattern,
        header.rule,
        Origin.FILE_GRID_CENTRE if header.position else Origin.FILE_GRID_CENTRED_BOX,
        header_size=(header.width, header.height),
        find_state_line_number=cells.find_state_line_number,
    )


def _reject_truncated_cells(cells: _CellData, height: int) -> None:
    """Raise UserError if `cells`, which have no closing !, have fewer than `height` rows."""
    last_line_number = cells.source.get_line_number(len(cells.source.text.rstrip()))
    row_count = sum(int(count or 1) for count in re.findall(r"(?<!\d)(\d*+)\$", cells.text))
    if re.search(r"\d\$\Z", cells.text):  # some programs end with the empty rows, as in 7$
        row_count += 1
        cells.source.add_warning(
            last_line_number, "There is no closing !. Check that the file is complete."
        )
    elif cells.text and not cells.text.endswith("$"):
        row_count += 1
    if row_count < height:
        raise cells.source.create_error(
            last_line_number,
            f"The file stops after {row_count} of its {height} rows, with no closing !, so it was "
            "probably cut off. If it is complete, add the !.",
        )


def parse_single_line_rle(source: SourceText) -> PatternFile:
    """Parse a file whose comments, header and cells were joined, as by pasting from a web page."""
    lines = ((number, part) for number, text in source for part in _MISSING_LINE_BREAK.split(text))
    return parse_rle(source.replace_lines(lines))


def _split_header_and_cells(source: SourceText) -> tuple[_Header, _CellData]:
    header = _Header()
    has_header_line = False
    cell_buffer = StringIO()
    line_starts = array("i")
    last_cell_line_number = source.get_line_number(
        max(0, source.text.rfind("!"), source.text.rfind("$"))
    )
    cell_text_length = 0
    for line_number, line in source:
        line_starts.append(cell_text_length)
        text = line.strip()
        has_cells_below = line_number < last_cell_line_number
        is_before_header = cell_text_length == 0 and not has_header_line
        if text.startswith("#") or (is_before_header and text.startswith(("!", "//"))):
            if position := _POSITION.match(text):
                header.position = int(position[2]), int(position[1])
            elif text.startswith("#r"):
                header.rule, _ = _split_rule_and_cells(
                    source, line_number, text[2:], has_cells_below=has_cells_below
                )
            continue
        if cell_text_length == 0 and _HEADER_START.match(text):
            has_header_line = True
            text = _parse_header_line(
                source, (line_number, text), header, has_cells_below=has_cells_below
            )
        cell_text, terminator, _comment = text.partition("!")
        cell_text_length += cell_buffer.write("".join(cell_text.split()))
        if terminator:
            header.has_terminator = True
            break
    return header, _CellData(cell_buffer.getvalue(), source, line_starts)


def _parse_header_line(
    source: SourceText, line: Line, header: _Header, *, has_cells_below: bool
) -> str:
    """Store the size and the rule from `line` in `header`, and return any trailing cell text."""
    line_number, text = line
    match = _HEADER.fullmatch(text)
    if not match:
        raise source.create_error(
            line_number, f"Expected a header like x = 3, y = 3: {quote_value(text)}."
        )
    sizes = dict(_SIZE.findall(match["sizes"].lower()))
    header.width = int(sizes.get("x", header.width))
    header.height = int(sizes.get("y", header.height))
    if not match["rule"]:
        return match["cells"] or ""
    header.rule, cells = _split_rule_and_cells(
        source, line_number, match["rule"], has_cells_below=has_cells_below
    )
    return cells


def _split_rule_and_cells(
    source: SourceText, line_number: int, text: str, *, has_cells_below: bool
) -> tuple[Line, str]:
    """Return the rule in `text` and any cells after it. Warn about other trailing text."""
    rule, trailing_text = split_trailing_text(text)
    if "$" in rule or "!" in rule:
        raise source.create_error(
            line_number,
            f"The rule {quote_value(rule)} is unknown, or is not separated from the cells. "
            "Start the cells on a new line.",
        )
    # If later lines have cells, a word such as `bob` is trailing text, not cell data.
    is_possible_cell_text = not has_cells_below or (
        "$" in trailing_text and _LINE_OF_CELLS.fullmatch(trailing_text)
    )
    if is_possible_cell_text and _CELLS_AFTER_RULE.match(trailing_text):
        return (line_number, rule), trailing_text
    if trailing_text:
        source.add_warning(line_number, f"{quote_value(trailing_text)} after the rule is ignored.")
    return (line_number, rule), ""


def _build_pattern(cells: _CellData, top: int, left: int) -> Pattern:
    builder = PatternBuilder()
    decode_row = lru_cache(1000)(_decode_row)  # a tall pattern has many identical rows
    # Add the last row first: with the height known, an oversized pattern is rejected early.
    last_row = deque(_iterate_encoded_rows(cells.text), maxlen=1)
    for row, offset, text in chain(last_row, _iterate_encoded_rows(cells.text)):
        try:
            col, states = decode_row(text)
            builder.add_run(top + row, left + col, states)
        except UserError as error:
            raise cells.source.create_error(cells.get_line_number(offset), error) from None
    return builder.build()


def _iterate_encoded_rows(cell_text: str) -> Iterator[tuple[int, int, str]]:
    """Yield (row index, offset in `cell_text`, encoded runs) for each row with live cells."""
    row = offset = 0
    for text in split_lazily(cell_text, "$"):
        trimmed_text = text.rstrip(digits + "b.")
        if trimmed_text:
            yield row, offset, trimmed_text
        offset += len(text) + 1
        count = text.removeprefix(text.rstrip(digits))  # the 3 of 3$
        row += int(count or 1)


def _decode_row(text: str) -> tuple[int, bytes]:
    """Return the column of the first live cell in `text`, and the states from that column on."""
    runs = _RUN.findall(text)
    # A long row has few distinct runs, so each is decoded once.
    count_by_run, state_by_run = {}, {}
    for run in set(runs):
        symbol = run.lstrip(digits)
        count_by_run[run] = int(run.removesuffix(symbol) or 1)
        state_by_run[run] = _STATE_BY_SYMBOL[symbol]

    # Leading dead cells are counted, not allocated, because there may be billions.
    first_live_index = next(index for index, run in enumerate(runs) if state_by_run[run])
    col = sum([count_by_run[run] for run in runs[:first_live_index]])
    remaining_runs = runs[first_live_index:]
    validate_size(sum([count_by_run[run] for run in remaining_runs]), 1)
    cells_by_run = {
        run: bytes([state_by_run[run]]) * count_by_run[run] for run in set(remaining_runs)
    }
    return col, b"".join([cells_by_run[run] for run in remaining_runs])


def format_rle(pattern: Pattern, rule: Rule, bounds: Bounds | None, comment: str) -> str:
    x, y = pattern.left, pattern.top
    if bounds:  # Golly's origin is the centre of the grid
        x -= bounds.width // 2
        y -= bounds.height // 2
    lines = [
        f"#CXRLE Pos={x},{y}",
        f"#C {comment}",
        f"x = {pattern.width}, y = {pattern.height}, "
        f"rule = {rule.format_for_golly()}{bounds or ''}",
        *_OUTPUT_LINE.findall(_encode_cells(pattern, rule)),
    ]
    return "\n".join(lines) + "\n"


def _encode_cells(pattern: Pattern, rule: Rule) -> str:
    symbols = _STATE_SYMBOLS if rule.states > 2 else ["b", "o"]
    state_regexes = [re.escape(bytes([state])) + b"+" for state in {0, *pattern.states}]
    run_regex = re.compile(b"|".join(state_regexes))

    @cache
    def encode_run(run: bytes) -> str:
        count = str(len(run)) if len(run) > 1 else ""
        return count + symbols[run[0]]

    runs_by_row = (run_regex.findall(states.rstrip(b"\0")) for states in pattern.iterate_rows())
    text = "$".join("".join(map(encode_run, runs)) for runs in runs_by_row) + "!"
    return re.sub(r"\$\$+", lambda match: f"{len(match[0])}$", text)  # $$$ becomes 3$
