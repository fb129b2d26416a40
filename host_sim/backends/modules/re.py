r"""The `re` module. Patterns are parsed by MicroPython's rules, and matched by CPython.

MicroPython has few metacharacters: `a{2}` is four literals, and `\b` is the letter b. It matches
UTF-8 bytes, so `.` matches half of an é.
"""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, override

from host_sim.backends.runtime.conversions import to_int, to_utf8_bytes
from host_sim.backends.runtime.processor import halt_unsupported

# MicroPython compiles a pattern to code in which a jump must fit one signed byte. Sizes here are
# in bytes of that code.
_MAX_JUMP = 127
_MAX_GROUP_COUNT = 63
# The size of each quantifier, and the maximum size of its operand.
_QUANTIFIERS = {b"?": (2, 127), b"+": (2, 126), b"*": (4, 124)}
_ANCHORS = {b"^": rb"\A", b"$": rb"\Z"}
_NAMED_CLASSES = rb"\d", rb"\D", rb"\s", rb"\S", rb"\w", rb"\W"

_TOKEN = re.compile(
    rb"""  \\.                    # \d or \.
         | \[ (?:\\.|[^]\\])* \]  # [a-z]
         | \(\?:                  # the start of a non-capturing group
         | [?*+]\??               # + or +?
         | .""",
    re.VERBOSE | re.DOTALL,
)
_CLASS_ITEM = re.compile(
    rb"""  (\\[dDsSwW])     # \d
         | \\?(.)(?:-(.))?  # a or \] or a-z""",
    re.VERBOSE | re.DOTALL,
)
_REFERENCE = re.compile(rb"\\g<(\d+)>|\\(\d+)|\\(\\?)")  # \g<1> or \1 or \\, in a replacement


def _require_valid_pattern(condition: object) -> None:
    if not condition:
        raise ValueError("error in regex")


@lru_cache(maxsize=256)
def _translate_pattern(pattern: bytes) -> re.Pattern[bytes]:
    tokens = deque(_TOKEN.findall(pattern))
    translation, _ = _parse_alternatives(tokens)
    _require_valid_pattern(not tokens)  # any remaining tokens start with an unmatched )
    compiled = re.compile(translation, re.DOTALL)
    _require_valid_pattern(compiled.groups <= _MAX_GROUP_COUNT)
    return compiled


def _parse_alternatives(tokens: deque[bytes]) -> tuple[bytes, int]:
    """Consume `a|b|c` from `tokens`. Each parser returns a CPython pattern and a bytecode size."""
    pattern, size = _parse_sequence(tokens)
    while tokens and tokens[0] == b"|":
        tokens.popleft()
        branch, branch_size = _parse_sequence(tokens)
        _require_valid_pattern(size + 2 <= _MAX_JUMP and branch_size <= _MAX_JUMP)
        pattern += b"|" + branch
        size += 4 + branch_size
    return pattern, size


def _parse_sequence(tokens: deque[bytes]) -> tuple[bytes, int]:
    pattern, size = b"", 0
    while tokens and tokens[0] not in (b"|", b")"):
        if tokens[0] in _ANCHORS:
            term, term_size = _ANCHORS[tokens.popleft()], 1
        else:
            term, term_size = _parse_quantified_term(tokens)
        pattern += term
        size += term_size
    return pattern, size


def _parse_quantified_term(tokens: deque[bytes]) -> tuple[bytes, int]:
    pattern, size = _parse_term(tokens)
    if not tokens or tokens[0][:1] not in _QUANTIFIERS:
        return pattern, size
    quantifier = tokens.popleft()
    quantifier_size, max_term_size = _QUANTIFIERS[quantifier[:1]]
    _require_valid_pattern(0 < size <= max_term_size)
    if quantifier in (b"*", b"+") and re.fullmatch(pattern, b""):  # a Pico may run out of stack
        halt_unsupported("a regular expression that repeats what can be empty, such as (a*)*")
    return pattern + quantifier, size + quantifier_size


def _parse_term(tokens: deque[bytes]) -> tuple[bytes, int]:
    token = tokens.popleft()
    _require_valid_pattern(token[:1] not in _QUANTIFIERS)  # there is nothing to repeat
    _require_valid_pattern(token not in (b"[", b"\\"))  # an unterminated class or escape
    if token in (b"(", b"(?:"):
        body, size = _parse_alternatives(tokens)
        _require_valid_pattern(tokens)
        return token + body + tokens.popleft(), size + (4 if token == b"(" else 0)
    if token.startswith(b"["):
        return _parse_character_class(token[1:-1])
    if token == b".":
        return token, 1
    return (token if token in _NAMED_CLASSES else re.escape(token[-1:])), 2


def _parse_character_class(body: bytes) -> tuple[bytes, int]:
    items = _CLASS_ITEM.findall(body.removeprefix(b"^"))
    _require_valid_pattern(len(items) <= _MAX_JUMP)
    members = b""
    for named_class, first, last in items:
        if named_class:
            members += named_class
        elif first <= (last or first):  # z-a is valid, and matches nothing
            members += re.escape(first) + b"-" + re.escape(last or first)
    member_pattern = b"[%b]" % members if members else b"(?!)"
    pattern = (
        b"(?:(?!%b).)" % member_pattern if body.startswith(b"^") else b"(?:%b)" % member_pattern
    )
    return pattern, 2 + 2 * len(items)


def _convert_to_type_of(text: Any, data: bytes) -> Any:
    """Return `data` as a str if `text` is a str, and otherwise as bytes."""
    return data.decode() if isinstance(text, str) else data


class match:  # noqa: N801
    def __init__(self, host_match: re.Match[bytes], text: Any) -> None:
        self._host_match, self._text = host_match, text

    def group(self, group_index: int, /) -> Any:
        data = self._host_match.group(to_int(group_index))
        return None if data is None else _convert_to_type_of(self._text, data)

    def groups(self) -> tuple[Any, ...]:
        return tuple(
            self.group(group_index + 1) for group_index in range(self._host_match.re.groups)
        )

    def span(self, group_index: int = 0, /) -> tuple[int, int]:
        return self.start(group_index), self.end(group_index)

    def start(self, group_index: int = 0, /) -> int:
        return self._to_character_index(self._host_match.start(to_int(group_index)))

    def end(self, group_index: int = 0, /) -> int:
        return self._to_character_index(self._host_match.end(to_int(group_index)))

    def _to_character_index(self, byte_offset: int) -> int:
        if byte_offset < 0 or not isinstance(self._text, str):
            return byte_offset
        return len(self._host_match.string[:byte_offset].decode(errors="replace"))

    @override
    def __repr__(self) -> str:
        return f"<match num={self._host_match.re.groups + 1}>"


class Regex:
    """A compiled pattern. As on a Pico, flags and positions are accepted and ignored."""

    def __init__(self, pattern: Any) -> None:
        self._pattern = _translate_pattern(to_utf8_bytes(pattern))

    def match(self, text: Any, /, *_: int) -> Any:
        host_match = self._pattern.match(to_utf8_bytes(text))
        return host_match and match(host_match, text)

    def search(self, text: Any, /, *_: int) -> Any:
        host_match = self._pattern.search(to_utf8_bytes(text))
        return host_match and match(host_match, text)

    def split(self, text: Any, max_count: int = 0, /) -> list[Any]:
        data, start, pieces = to_utf8_bytes(text), 0, []
        for host_match in self._iterate_matches(data, max_count):
            if self._pattern.groups:
                raise NotImplementedError("splitting with sub-captures")
            pieces.append(data[start : host_match.start()])
            start = host_match.end()
        return [_convert_to_type_of(text, piece) for piece in [*pieces, data[start:]]]

    def sub(self, replacement: Any, text: Any, max_count: int = 0, flags: int = 0, /) -> Any:
        data, start, pieces = to_utf8_bytes(text), 0, []
        for host_match in self._iterate_matches(data, max_count):
            template = (
                replacement(match(host_match, text)) if callable(replacement) else replacement
            )
            pieces += [
                data[start : host_match.start()],
                _expand_template(to_utf8_bytes(template), host_match),
            ]
            start = host_match.end()
        return _convert_to_type_of(text, b"".join([*pieces, data[start:]]))

    def _iterate_matches(self, data: bytes, max_count: int) -> Iterator[re.Match[bytes]]:
        """Yield up to `max_count` matches in `data` (0 for no limit). Stop at an empty match."""
        for count, host_match in enumerate(self._pattern.finditer(data), 1):
            if not host_match[0]:
                return
            yield host_match
            if count == to_int(max_count):
                return


def _expand_template(template: bytes, host_match: re.Match[bytes]) -> bytes:
    def expand_reference(reference: re.Match[bytes]) -> bytes:
        group_index = reference[1] or reference[2]
        return (host_match.group(int(group_index)) or b"") if group_index else reference[3]

    return _REFERENCE.sub(expand_reference, template)


def _compile(pattern: Any, flags: int = 0, /) -> Regex:
    return pattern if isinstance(pattern, Regex) else Regex(pattern)


RE_ATTRIBUTES = {
    "compile": _compile,
    "match": lambda pattern, /, *args: _compile(pattern).match(*args),
    "search": lambda pattern, /, *args: _compile(pattern).search(*args),
    "sub": lambda pattern, /, *args: _compile(pattern).sub(*args),
}
