"""Loading of patterns by built-in name, by path or from standard input."""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.formats import builtin_patterns, detection
from host_sim.formats.pattern_file import PatternFile
from host_sim.formats.source_text import SourceText


def load_pattern_file(name: str, directory: Path = Path()) -> PatternFile:
    """Load `name`, which is a path relative to `directory` or the name of a built-in pattern."""
    path = directory / name
    if builtin_name := files.resolve_builtin_name(
        name, str(path), "pattern", builtin_patterns.BUILTIN_PATTERNS
    ):
        return load_builtin_pattern(builtin_name)
    return parse_pattern_file(files.read_bytes(path), str(path))


def load_pattern_argument(name: str) -> PatternFile:
    """Load the command-line argument `name`: a path, a built-in name, or - for standard input."""
    if name != "-":
        return load_pattern_file(name)
    if sys.__stdin__ is None:
        raise UserError("Standard input is closed, so there is no pattern to read.")
    return parse_pattern_file(
        files.read_stream(sys.stdin.buffer, "standard input"), "standard input"
    )


@cache  # safe, because PatternFile is immutable
def load_builtin_pattern(name: str) -> PatternFile:
    return parse_pattern_file(f"#r Life\n{builtin_patterns.BUILTIN_PATTERNS[name]}".encode(), name)


def parse_pattern_file(data: bytes, name: str) -> PatternFile:
    # 0x1A is the DOS end-of-file marker.
    source = SourceText(name, files.decode_text(data).removesuffix("\x1a"))
    pattern_file = detection.detect_and_parse(source)
    warnings = [
        f"{name}, line {line_number}: {message}"
        for line_number, message in sorted(set(source.warnings))
    ]
    return replace(pattern_file, warnings=tuple(warnings))


def is_builtin_pattern(pattern_file: PatternFile) -> bool:
    return (
        pattern_file.name in builtin_patterns.BUILTIN_PATTERNS
        and pattern_file is load_builtin_pattern(pattern_file.name)
    )
