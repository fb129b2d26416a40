"""Parses a board file's TOML, and diagnoses common syntax errors."""

import re
import tomllib
from pathlib import Path
from typing import Any

from host_sim.common.errors import UserError, quote_value

_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+"""
# tomllib's time and memory are quadratic in the length of a dotted key, such as a.a.a.a.
_OVERLONG_KEY = re.compile(rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}\.[ \t]*+){{50}}", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|#.*""")  # "glider", or # a comment
# snake = True
_BOOLEAN_ASSIGNMENT = re.compile(
    r"^([ \t]*[\w.]+[ \t]*=[ \t]*)(true|false)\b", re.IGNORECASE | re.MULTILINE
)

# (regex, hint) pairs, matched against the line after its comment and string contents are removed.
_SYNTAX_HINTS = [
    ("[\u2018-\u201f]", 'It has curly quotes, as from a word processor. Use straight quotes: ".'),
    ("[\xa0\u2007\u202f]", "It has a no-break space, as from a web page. Use an ASCII space."),
    (r"[^\S \t]|[\u200b-\u200f\ufeff]", "It has an invisible character. Retype the line."),
    # module = "fc16
    (r"""^[^"']*+(?:(?:""|'')[^"']*+)*+["']""", "A quote is opened and not closed."),
    # // my board
    (r"^\s*(;|//)", "A comment starts with #."),
    # across: 4
    (r"^\s*[\w.]+\s*(:|$|\s[^=]*$)", "A setting is written as name = value."),
    # across =
    (r"=\s*$", "There is no value after the =."),
    # density = 0,35
    (r"=\s*(\d*,\d+|\.\d+)\s*$", "A decimal number is written as in 0.35."),
    # cs = 05
    (r"=\s*0\d+\s*$", "A number must not start with 0."),
    # snake = yes
    (r"(?i)=\s*(yes|no|on|off)\s*$", "Write true or false."),
    # cs = GP5, or step_ms = 200 ms
    (
        r"(?i)=\s*(gp\w*\s*\d+|\d+\s*[a-z%]+)\s*($|[,}])",
        "Write the number without a prefix or unit.",
    ),
    # module = fc16, or rule = 23/3
    (r"[=\[,]\s*(?!true|false|\w+\s*=)[A-Za-z]|=\s*\d*/", "String values need quotes."),
]


def normalise_booleans(text: str) -> str:
    """Return `text` with boolean values in lower case, so that Python's True is valid TOML."""
    return _BOOLEAN_ASSIGNMENT.sub(lambda match: match[1] + match[2].lower(), text)


def parse_tables(text: str, path: Path) -> dict[str, Any]:
    if match := _OVERLONG_KEY.search(text):
        line_number = text.count("\n", 0, match.start()) + 1
        raise UserError(
            f"{path}, line {line_number}: This key has too many dotted parts (over 50)."
        )
    try:
        return tomllib.loads(normalise_booleans(text))
    except tomllib.TOMLDecodeError as error:
        lines = text.rstrip().split("\n")
        line_number = min(error.lineno, len(lines))
        line = lines[line_number - 1]
        raise UserError(
            f"{path}, line {line_number}: {quote_value(line.strip())} is not valid TOML. "
            + _diagnose_syntax_error(line[:1000], error.msg[:100])
        ) from None
    except ValueError:
        raise UserError(f"{path} has a number with too many digits.") from None
    except RecursionError:
        raise UserError(f"{path} has too many levels of nested brackets.") from None


def _diagnose_syntax_error(line: str, parser_message: str) -> str:
    """Return a hint for the invalid `line`, or tomllib's `parser_message` if no hint applies."""
    if re.match("Cannot (overwrite|declare|redefine|mutate)|Duplicate", parser_message):
        return "That name is given twice. Keep one."
    if "\\" in line and re.search("escape|hex", parser_message, re.IGNORECASE):
        return "A backslash in double quotes starts an escape sequence. In a path, write / instead."
    if re.fullmatch(r"\s*\[[\w\s]*", line):
        return "A table's name ends with ]."
    stripped_line = _STRING_OR_COMMENT.sub(lambda match: '""' if match[1] else "", line)
    for regex, hint in _SYNTAX_HINTS:
        if re.search(regex, stripped_line):
            return hint
    return f"{parser_message}."
