"""Precedence of the sources of the rule, the grid size and the boundary condition.

From highest to lowest: command-line option, pattern file, board configuration, default.
"""

from typing import NamedTuple

from host_sim.common.errors import UserError
from host_sim.formats.loader import is_builtin_pattern
from host_sim.formats.pattern_file import PatternFile
from host_sim.formats.placement import has_matching_grid
from host_sim.life.bounds import Boundary, Bounds, parse_bounds
from host_sim.life.rules import Rule, parse_rule


class Overrides(NamedTuple):
    """The values of --rule, --size and --edges. None means that the option was omitted."""

    rule: str | None = None
    size: tuple[int, int] | None = None
    edges: Boundary | None = None


def resolve_rule(
    overrides: Overrides, pattern_file: PatternFile | None, fallback_rule: Rule
) -> Rule:
    """Return the effective rule. `fallback_rule` is the board's rule or the default rule."""
    if overrides.rule is not None:
        return parse_rule(overrides.rule)
    if pattern_file is None or is_builtin_pattern(pattern_file):
        return fallback_rule
    return pattern_file.parse_rule() or fallback_rule


def resolve_bounds(
    overrides: Overrides,
    pattern_file: PatternFile | None,
    display_bounds: Bounds | None,
    default_bounds: Bounds | None = None,
) -> Bounds | None:
    """Return the effective grid, or None for the infinite plane.

    `display_bounds` is the board's grid. Its size is physical, so it overrides the size in
    `pattern_file`, whose boundary condition then applies only if the two sizes are equal.
    """
    if overrides.edges == Boundary.INFINITE:
        if overrides.size:
            raise UserError("The infinite plane has no --size. Drop one of the two options.")
        return None
    if overrides.size and overrides.edges:
        return Bounds(*overrides.size, wrap=overrides.edges == Boundary.WRAP)

    inherited_bounds = parse_bounds(overrides.rule or "")  # as in --rule B3/S23:T20,20
    if not inherited_bounds and pattern_file:
        is_overridden = (
            display_bounds
            and not overrides.size
            and not has_matching_grid(pattern_file, display_bounds)
        )
        inherited_bounds = None if is_overridden else pattern_file.parse_bounds()
    inherited_bounds = inherited_bounds or display_bounds or default_bounds

    if not inherited_bounds:
        if overrides.edges:
            raise UserError(f"--edges {overrides.edges} needs a --size, such as --size 20x20.")
        return Bounds(*overrides.size, wrap=True) if overrides.size else None
    width, height = overrides.size or (inherited_bounds.width, inherited_bounds.height)
    return Bounds(
        width,
        height,
        overrides.edges == Boundary.WRAP if overrides.edges else inherited_bounds.wrap,
    )
