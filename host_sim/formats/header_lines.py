"""Classification of the non-cell lines of a drawing or a list: comments, titles and headings."""

import re
from itertools import groupby

from host_sim.formats.cell_symbols import ESCAPED_SYMBOLS

_MISSING_VALUE = re.compile(
    r"(?i)\W*+(?:nan|n/a|none|null|div/0|ref!|value!|num!)(?!\w)"
)  # #DIV/0!
_WORD_OR_SETTING = re.compile(r"(?![boxOX]{2})[^\W\d_]{2}|=")  # `ob` is two cells, not a word
_ROW_PREFIX = re.compile(rf"[{ESCAPED_SYMBOLS}]++(?:[\s,;]|$)|[.*#]")  # xx. top
_ROW_SUFFIX = re.compile(r"(?<![^\s,;(])(?:-?\d++[\s,;]++-?\d++|[.*#]++)[,;]?$")  # about 1,2
_DELIMITED_CELL = re.compile(rf"[,;\t] ?[{ESCAPED_SYMBOLS}] ?[,;\t]")  # ;oops;1;;

_RANGE_ANNOTATION = re.compile(r"\([^(a-zA-Z)]*\)")  # the (0-19) in `x (0-19)`
_CAMEL_CASE_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")  # between `pos` and `X` in posX
_LETTERS = re.compile(r"[^\W\d_]+")
_FIELD = re.compile(r"\w[^,;|\t]*")  # one column of a spreadsheet
_ROW_WORD = re.compile(r"(?:pos|coord)?(?:rows?|y)(?:pos|coord|num|index)?")  # ypos
_COLUMN_WORD = re.compile(r"(?:pos|coord)?(?:col(?:umn)?s?|x)(?:pos|coord|num|index)?")  # colnum
# `20 columns, 10 rows` is a size, and in `x (down),y (across)` the axis names are unreliable.
_NUMBER_OR_DIRECTION = re.compile(r"\b\d|down|across")
_TWO_LETTERS = re.compile(r"\W*[a-zA-Z]\W+[a-zA-Z]\W*")  # i,j


def is_comment(text: str) -> bool:
    """Return whether `text` has comment syntax. In a drawing, a # line may still be a row."""
    return text.lstrip().startswith(("#", "!", "//")) and not _MISSING_VALUE.match(text)


def is_title(text: str) -> bool:
    """Return whether `text` contains a word or an =, and does not resemble a row of cells."""
    text = text.strip()
    row_match = _ROW_PREFIX.match(text) or _ROW_SUFFIX.search(text) or _MISSING_VALUE.match(text)
    return (
        bool(_WORD_OR_SETTING.search(text)) and not row_match and not _DELIMITED_CELL.search(text)
    )


def is_column_heading(text: str) -> bool:
    """Return whether `text` labels two columns of numbers, even if it does not name their axes."""
    return sorted(find_axis_names(text)) == ["column", "row"] or bool(_TWO_LETTERS.fullmatch(text))


def find_first_axis(text: str) -> str | None:
    """Return the first axis of the heading `text`: "row", "column", or None if unspecified."""
    text = _RANGE_ANNOTATION.sub("", text[:200])
    # Five words in one field, or three as in `Columns and rows`, are more likely a title.
    has_two_columns = count_fields(text) == 2 or len(_split_words(text)) in (2, 4)
    axes = find_axis_names(text)
    if len(axes) == 2 and has_two_columns and not _NUMBER_OR_DIRECTION.search(text):
        return axes[0]
    return None


def count_fields(text: str) -> int:
    return len(_FIELD.findall(text[:200]))


def find_axis_names(text: str) -> list[str]:
    """Return the axes that `text` names, in order. Consecutive synonyms (`row y`) count once."""
    words = _split_words(text[:200])
    has_two_words = len(words) == 2  # r and c are axis names only in a heading such as `r c`
    axes = []
    for word in words:
        if _ROW_WORD.fullmatch(word) or (word == "r" and has_two_words):
            axes.append("row")
        elif _COLUMN_WORD.fullmatch(word) or (word == "c" and has_two_words):
            axes.append("column")
    return [axis for axis, _repeats in groupby(axes)]


def _split_words(text: str) -> list[str]:
    return _LETTERS.findall(_CAMEL_CASE_BOUNDARY.sub(" ", text).lower())
