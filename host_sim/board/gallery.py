"""Loads a board file's patterns, and rotates and positions them on its grid."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from host_sim.board.schema import NamedPattern, PatternEntry, get_entry_name
from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.formats import builtin_patterns, loader, placement
from host_sim.formats.pattern_file import PatternFile
from host_sim.life.bounds import Bounds
from host_sim.life.pattern import Pattern
from host_sim.life.rules import Rule

_MAX_GALLERY_PATTERNS = 64
_MAX_GALLERY_BYTES = 16 * 1024  # the gallery is stored in the Pico's RAM


def load_gallery(
    entries: list[PatternEntry] | None,
    directory: Path,
    rule: Rule,
    bounds: Bounds,
    reporter: Reporter,
) -> list[NamedPattern]:
    """Load `entries`, with paths relative to `directory`. None selects the default gallery."""
    if entries is None:
        return load_fitting_builtins(builtin_patterns.DEFAULT_GALLERY, bounds)
    bytes_per_pattern = rule.plane_count * bounds.width * bounds.height // 8
    max_count = min(_MAX_GALLERY_PATTERNS, _MAX_GALLERY_BYTES // bytes_per_pattern)
    if len(entries) > max_count:
        raise UserError(f"It has {len(entries)} patterns; this board's maximum is {max_count}.")
    return [
        place_entry(entry, load_entry_file(entry, directory), rule, bounds, reporter)
        for entry in entries
    ]


def load_fitting_builtins(names: Iterable[str], bounds: Bounds) -> list[NamedPattern]:
    """Return the built-in patterns `names`, centred in `bounds`. Skip any that is too large."""
    patterns = ((name, loader.load_builtin_pattern(name).pattern) for name in names)
    return [
        NamedPattern(name, pattern.centre_in(bounds.width, bounds.height))
        for name, pattern in patterns
        if pattern.width <= bounds.width and pattern.height <= bounds.height
    ]


def load_entry_file(entry: PatternEntry, directory: Path) -> PatternFile:
    return loader.load_pattern_file(get_entry_name(entry), directory)


def place_entry(
    entry: PatternEntry, pattern_file: PatternFile, rule: Rule, bounds: Bounds, reporter: Reporter
) -> NamedPattern:
    """Return the pattern in `pattern_file`, with the `rotate` and `at` keys of `entry` applied."""
    options: dict[str, Any] = {} if isinstance(entry, str) else entry
    placement.warn_of_rule_mismatch(pattern_file, rule, reporter)
    pattern = fit_to_board(
        pattern_file, rule, bounds, reporter, options.get("rotate", 0), options.get("at")
    )
    return NamedPattern(Path(pattern_file.name).name, pattern)


def fit_to_board(
    pattern_file: PatternFile,
    rule: Rule,
    bounds: Bounds,
    reporter: Reporter,
    rotation_degrees: int = 0,
    position: list[int] | None = None,
) -> Pattern:
    """Return the pattern rotated clockwise and moved to `position`, [row, column], or centred.

    Raise UserError if it is empty or does not fit in `bounds`.
    """
    placement.report_file_warnings(pattern_file, reporter)
    width, height = bounds.width, bounds.height
    unrotated_bounds = Bounds(height, width, wrap=True) if rotation_degrees % 180 else bounds
    pattern = placement.get_relocatable_pattern(pattern_file, rule, unrotated_bounds, reporter)
    name = pattern_file.name
    if not pattern.population:
        raise UserError(f"{name} has no live cells.")
    for _ in range(rotation_degrees // 90):
        pattern = _rotate_clockwise(pattern)

    subject = f"{name}, rotated by {rotation_degrees} degrees," if rotation_degrees else name
    size = f"{pattern.width}x{pattern.height}"
    message = f"{subject} is {size} and does not fit the {width}x{height} grid"
    if pattern.width > width or pattern.height > height:
        hint = ""
        if pattern.height <= width and pattern.width <= height:
            hint = (
                " It would fit if rotated: in a board file, "
                f"{{ pattern = ..., rotate = {(rotation_degrees + 90) % 180} }}."
            )
        raise UserError(f"{message}.{hint}")
    if position is None:
        return pattern.centre_in(width, height)
    max_position = [height - pattern.height, width - pattern.width]
    if position[0] > max_position[0] or position[1] > max_position[1]:
        raise UserError(f"{message} at {position}. The maximum position is {max_position}.")
    return pattern.move_to(*position)


def _rotate_clockwise(pattern: Pattern) -> Pattern:
    """Return `pattern` rotated by 90 degrees: each column, read upwards, becomes a row."""
    width = pattern.width
    states = b"".join(pattern.states[column::width][::-1] for column in range(width))
    return Pattern(0, 0, pattern.height, width, states)
