"""Validation of a file's pattern against a rule, and its placement on a grid."""

from dataclasses import replace
from itertools import islice
from typing import NoReturn

from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.formats.pattern_file import CoordinatePair, Origin, PatternFile
from host_sim.life.bounds import Bounds
from host_sim.life.pattern import Pattern, crop_pattern
from host_sim.life.rules import Rule


def place_pattern(
    pattern_file: PatternFile,
    rule: Rule,
    bounds: Bounds | None,
    reporter: Reporter,
    position: tuple[int, int] | None = None,
    index_base: int = 0,
) -> Pattern:
    """Return the pattern at `position` (row, column), else at the file's position, else centred.

    `index_base` (0 or 1) is the index of the first row and column in a coordinate list. Raise
    UserError if the pattern does not fit `bounds` or has a state that `rule` lacks.
    """
    if position:
        return _require_in_bounds(
            get_relocatable_pattern(pattern_file, rule, bounds, reporter).move_to(*position),
            pattern_file,
            bounds,
        )
    if pattern_file.origin is Origin.ANY_GRID_TOP_LEFT:
        return _place_coordinate_list(pattern_file, bounds, index_base, reporter)
    pattern = _adapt_states_to_rule(pattern_file, rule)
    if not bounds:
        return pattern
    placed_pattern = pattern.centre_in(bounds.width, bounds.height)
    if has_matching_grid(pattern_file, bounds):
        top, left = _get_origin_offset(pattern_file, bounds)
        declared_placement = pattern.move_to(pattern.top + top, pattern.left + left)
        # The size in an RLE header is often wrong, and must not move cells out of bounds.
        if pattern_file.origin is not Origin.FILE_GRID_CENTRED_BOX or _is_pattern_in_bounds(
            declared_placement, bounds
        ):
            placed_pattern = declared_placement
    return _require_in_bounds(placed_pattern, pattern_file, bounds)


def report_file_warnings(
    pattern_file: PatternFile, reporter: Reporter, *, is_order_known: bool = False
) -> None:
    reporter.warning(*pattern_file.warnings)
    if not is_order_known and pattern_file.is_axis_order_assumed and pattern_file.pattern.states:
        reporter.warning(
            f"{pattern_file.name} is read as row, then column. If the column comes first, write "
            "the heading x,y on top."
        )


def warn_of_rule_mismatch(pattern_file: PatternFile, board_rule: Rule, reporter: Reporter) -> None:
    file_rule = pattern_file.parse_rule()
    if file_rule and file_rule != board_rule:
        reporter.warning(
            f"{pattern_file.name} is made for the rule {file_rule}, "
            f"but the board plays {board_rule}."
        )


def _adapt_states_to_rule(pattern_file: PatternFile, rule: Rule) -> Pattern:
    """Return the pattern with only the states of `rule`, or raise UserError.

    Under a history rule, odd states become live cells and even states become dead cells.
    """
    pattern = pattern_file.pattern
    if rule.history or pattern_file.has_history_rule():
        parity_table = bytes(state % 2 for state in range(256))
        states = pattern.states.translate(parity_table)
        return crop_pattern(pattern.top, pattern.left, pattern.width, states)
    invalid_states = pattern.states.translate(None, delete=bytes(range(rule.states)))
    if invalid_states:
        state, max_state = invalid_states[0], rule.states - 1
        with pattern_file.add_error_location(pattern_file.find_state_line_number(state)):
            raise UserError(
                f"A cell is in state {state}, "
                f"but the highest state of the rule {rule} is {max_state}."
            )
    return pattern


def has_matching_grid(pattern_file: PatternFile, bounds: Bounds) -> bool:
    """Return whether `pattern_file` declares a grid of the same size as `bounds`."""
    try:
        return pattern_file.origin is not Origin.NONE and bounds.has_same_size(
            pattern_file.parse_bounds()
        )
    except UserError:  # an unsupported grid, which the user has overridden
        return False


def _get_origin_offset(pattern_file: PatternFile, bounds: Bounds) -> tuple[int, int]:
    """Return the (row, column) in `bounds` of the file's coordinate 0,0, as Golly defines it."""
    width, height = pattern_file.header_size
    if pattern_file.origin is Origin.FILE_GRID_CENTRE:
        return bounds.height // 2, bounds.width // 2
    if 0 < width <= bounds.width and 0 < height <= bounds.height:
        return bounds.height // 2 - height // 2, bounds.width // 2 - width // 2
    return 0, 0


def get_relocatable_pattern(
    pattern_file: PatternFile, rule: Rule, bounds: Bounds | None, reporter: Reporter
) -> Pattern:
    """Return the pattern for a caller that ignores the position in `pattern_file`."""
    if pattern_file.has_possible_size_pair:
        is_too_large = bounds is not None and not _is_pattern_in_bounds(
            pattern_file.pattern.move_to(0, 0), bounds
        )
        pattern_file = _resolve_size_pair(pattern_file, reporter, is_size=is_too_large)
    return _adapt_states_to_rule(pattern_file, rule)


def _place_coordinate_list(
    pattern_file: PatternFile, bounds: Bounds | None, index_base: int, reporter: Reporter
) -> Pattern:
    """Return the pattern of a `row col` list at its listed coordinates, minus `index_base`."""
    if pattern_file.has_possible_size_pair:
        is_outside = bounds is not None and not _is_pair_in_bounds(
            bounds, next(pattern_file.iterate_pairs()), index_base
        )
        pattern_file = _resolve_size_pair(pattern_file, reporter, is_size=is_outside)
    pattern = pattern_file.pattern.move_to(
        pattern_file.pattern.top - index_base, pattern_file.pattern.left - index_base
    )
    if bounds and not _is_pattern_in_bounds(pattern, bounds):
        _raise_out_of_bounds_error(pattern_file, bounds, index_base)
    return pattern


def _raise_out_of_bounds_error(
    pattern_file: PatternFile, bounds: Bounds, index_base: int
) -> NoReturn:
    line_number, row, col = next(
        pair
        for pair in pattern_file.iterate_pairs()
        if not _is_pair_in_bounds(bounds, pair, index_base)
    )
    row_range_text = f"rows {index_base} to {bounds.height - 1 + index_base}"
    column_range_text = f"columns {index_base} to {bounds.width - 1 + index_base}"
    grid_text = f"the {bounds.width}x{bounds.height} grid ({row_range_text}, {column_range_text})"
    message = f"Row {row}, column {col} is outside {grid_text}."
    other_index_base = 1 - index_base
    if all(
        _is_pair_in_bounds(bounds, pair, other_index_base) for pair in pattern_file.iterate_pairs()
    ):
        hint = "leave out --one-based" if index_base else "add --one-based"
        message += f" All cells fit if indexes start at {other_index_base}: {hint}."
    with pattern_file.add_error_location(line_number):
        raise UserError(message)


def _resolve_size_pair(
    pattern_file: PatternFile, reporter: Reporter, *, is_size: bool
) -> PatternFile:
    """Warn about a first pair that exceeds all the others, and remove it if `is_size`."""
    line_number, row, col = next(pattern_file.iterate_pairs())
    message_prefix = f"{pattern_file.name}, line {line_number}: The pair {row} {col}"
    if not is_size:
        reporter.warning(
            f"{message_prefix} is read as a cell. If it is the size of the grid, delete that line."
        )
        return pattern_file
    reporter.warning(f"{message_prefix} is outside the grid, so it is read as a size, not a cell.")
    full_pattern = pattern_file.pattern  # the pair is its last cell
    pattern = crop_pattern(
        full_pattern.top, full_pattern.left, full_pattern.width, full_pattern.states[:-1]
    )
    return replace(
        pattern_file,
        pattern=pattern,
        iterate_pairs=lambda: islice(pattern_file.iterate_pairs(), 1, None),
    )


def _is_pair_in_bounds(bounds: Bounds, pair: CoordinatePair, index_base: int) -> bool:
    _line_number, row, col = pair
    return 0 <= row - index_base < bounds.height and 0 <= col - index_base < bounds.width


def _is_pattern_in_bounds(pattern: Pattern, bounds: Bounds) -> bool:
    max_top, max_left = bounds.height - pattern.height, bounds.width - pattern.width
    return 0 <= pattern.top <= max_top and 0 <= pattern.left <= max_left


def _require_in_bounds(
    pattern: Pattern, pattern_file: PatternFile, bounds: Bounds | None
) -> Pattern:
    """Return `pattern`, or raise UserError if it extends outside `bounds`."""
    if bounds and not _is_pattern_in_bounds(pattern, bounds):
        is_small_enough = _is_pattern_in_bounds(pattern.move_to(0, 0), bounds)
        position_text = f" at row {pattern.top}, column {pattern.left}" if is_small_enough else ""
        raise UserError(
            f"{pattern_file.name} is {pattern.width}x{pattern.height} and does not fit "
            f"the {bounds.width}x{bounds.height} grid{position_text}."
        )
    return pattern
