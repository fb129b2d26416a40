"""The `json` module, which on a Pico validates less than CPython's."""

import json
import re
from typing import Any

from host_sim.backends.runtime.conversions import as_buffer
from host_sim.backends.runtime.float32 import Float

# MicroPython treats commas and colons as whitespace, so `[1 2,]` is a list of two items.
_TOKEN = re.compile(
    r"""  "(?:[^"\\]|\\.)*+"     # "text"
        | [-0-9][-+0-9.eE]*      # -1.5e3
        | null | true | false
        | [^ \t\r\n,:]           # a bracket, or an invalid character""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\(.)", re.DOTALL)  # \u00e9 or \n
_CHARACTER_BY_ESCAPE = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_LITERALS = {"null": None, "true": True, "false": False}


def _loads(text: Any, /) -> Any:
    tokens = _TOKEN.findall(bytes(as_buffer(text)).decode())
    tokens.reverse()  # so that pop() returns the next token
    try:
        value = _parse_value(tokens)
        if not tokens:
            return value
    except IndexError, RecursionError, TypeError, ValueError:
        pass  # truncated input, excessive nesting, an unhashable key or an invalid token
    raise ValueError("syntax error in JSON")


def _parse_value(tokens: list[str]) -> Any:
    token = tokens.pop()
    if token == "[":
        return _parse_items(tokens)
    if token == "{":
        items = _parse_items(tokens)
        return dict(zip(items[::2], items[1::2], strict=False))
    if token in _LITERALS:
        return _LITERALS[token]
    if token.startswith('"') and len(token) > 1:
        return _ESCAPE.sub(_decode_escape, token[1:-1])
    return Float(token) if set(token) & set(".eE") else int(token)


def _parse_items(tokens: list[str]) -> list[Any]:
    items = []
    while tokens[-1] not in ("]", "}"):
        items.append(_parse_value(tokens))
    tokens.pop()
    return items


def _decode_escape(escape: re.Match[str]) -> str:
    code, letter = escape.groups()
    return chr(int(code, 16)) if code else _CHARACTER_BY_ESCAPE.get(letter, letter)


def _dumps(value: Any, /, *, separators: Any = None) -> str:
    separators = (", ", ": ") if separators is None else separators
    if not isinstance(separators, tuple | list):
        raise TypeError(f"object '{type(separators).__name__}' isn't a tuple or list")
    if len(separators) != 2:
        raise ValueError(f"requested length 2 but object has length {len(separators)}")
    comma, colon = (bytes(as_buffer(separator)).decode() for separator in separators)

    def format_value(node: Any) -> str:
        if isinstance(node, dict):
            pairs = [format_key(key) + colon + format_value(item) for key, item in node.items()]
            return "{" + comma.join(pairs) + "}"
        if isinstance(node, list | tuple):
            return "[" + comma.join(map(format_value, node)) + "]"
        if isinstance(node, bytes):
            return format_value(node.decode())
        if isinstance(node, str | bool | None):
            return json.dumps(node, ensure_ascii=False)
        return repr(node)

    def format_key(key: Any) -> str:
        return format_value(key) if isinstance(key, str | bytes) else f'"{format_value(key)}"'

    return format_value(value)


def _dump(value: Any, file: Any, /, **kwargs: Any) -> None:
    if not hasattr(file, "write"):
        raise OSError("stream operation not supported")
    file.write(_dumps(value, **kwargs))


JSON_ATTRIBUTES = {
    "dump": _dump,
    "dumps": _dumps,
    "load": lambda file: _loads(file.read()),
    "loads": _loads,
}
