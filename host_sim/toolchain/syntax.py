"""Reads files for upload to a Pico, and rejects code that MicroPython cannot compile."""

import ast
import io
import re
import tokenize
import warnings
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import webencodings

from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.hardware.pico_models import Chip
from host_sim.toolchain import compiler

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)  # raised by parse_source()
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_REPLACEMENT_CHARACTER = "\ufffd"  # the decoder's substitute for an invalid byte


def read_upload_file(path: Path) -> bytes:
    """Return the contents of `path`, re-encoded as UTF-8 if it is a .py file.

    MicroPython cannot parse UTF-16, or the byte order mark that Notepad writes.
    """
    data = files.read_bytes(path)
    if path.suffix.lower() != ".py":
        return data
    text, encoding = webencodings.decode(data, "utf-8")
    has_invalid_bytes = _REPLACEMENT_CHARACTER in text and not data.endswith(
        encoding.codec_info.encode(text)[0]
    )
    if has_invalid_bytes and (line_number := _find_invalid_literal(text)):
        raise UserError(
            f"{path}, line {line_number}, has a string with a byte that is not UTF-8. Save the "
            "file with the encoding UTF-8."
        )
    return text.encode()


def _find_invalid_literal(text: str) -> int | None:
    """Return the line of the first undecodable byte in `text` that is not in a comment."""
    with suppress(tokenize.TokenError, SyntaxError):  # the syntax check reports these
        for token in tokenize.generate_tokens(io.StringIO(text.expandtabs(), None).readline):
            prefix, replacement, _ = token.string.partition(_REPLACEMENT_CHARACTER)
            if replacement and token.type in (tokenize.STRING, tokenize.FSTRING_MIDDLE):
                return token.start[0] + prefix.count("\n")
    return None


def parse_source(source: bytes, name: str = "", mode: str = "exec") -> Any:
    """Return the syntax tree of `source`. Like MicroPython, accept tabs mixed with spaces."""
    text = source.decode(errors="replace")  # MicroPython ignores invalid bytes in a comment
    with warnings.catch_warnings(action="ignore"):  # the warnings apply only to CPython
        try:
            return ast.parse(text.lstrip(" \t") if mode == "eval" else text, name, mode)
        except TabError:
            return ast.parse(_INDENT.sub(lambda indent: indent[0].expandtabs(), text), name)


def catches_exception(handler: ast.ExceptHandler, *names: str) -> bool:
    """Return whether `handler` catches one of the built-in exceptions called `names`."""
    nodes = ast.walk(handler.type or ast.Name("BaseException"))
    caught_names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return not caught_names.isdisjoint([*names, "Exception", "BaseException"])


def validate_source(source: bytes, path: Path, chip: Chip) -> None:
    """Raise UserError, naming `path`, unless CPython and mpy-cross for `chip` accept `source`.

    mpy-cross alone would accept curly quotes as part of an identifier.
    """
    validate_python_syntax(source, path)
    compile_error = compiler.get_compile_error(source, chip)
    if not compile_error:
        return
    location = f"{path}, line {compile_error.line_number}," if compile_error.line_number else path
    if not compiler.get_compile_error(source, Chip.RP2350):
        raise UserError(
            f"{location} has code that an {chip} cannot take: {compile_error.message}. If it is "
            "only for a Pico 2 or 2 W, select that with --model."
        )
    raise UserError(
        f"{location} has a syntax error for MicroPython, which supports a subset of Python: "
        f"{compile_error.message}."
    )


def validate_python_syntax(source: bytes, path: Path) -> None:
    """Raise UserError, naming `path`, for a syntax error in `source`. Start no subprocess."""
    if message := _find_syntax_error(source):
        raise UserError(f"{path}{message}")


@lru_cache(maxsize=256)
def _find_syntax_error(source: bytes) -> str | None:
    """Return the error message to append to the file's name, or None if `source` is valid."""
    try:
        tree = parse_source(source)
    except SyntaxError as error:
        return f", line {error.lineno or 1}, has a syntax error: {error.msg}."
    except PARSE_ERRORS:
        return " is not Python, or is nested too deeply."
    for node in ast.walk(tree):
        if isinstance(node, ast.TemplateStr):  # mpy-cross accepts it, but no Pico image does
            return f", line {node.lineno}, has a t-string, which a Pico lacks. Use an f-string."
    return None
