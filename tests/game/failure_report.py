"""Formats a failed firmware test's report: both pictures, and whether the test may be updated."""

import itertools

from host_sim.backends.base import PicoBackend

CORE_HINT = "This core test must pass whatever your game does. Check your change."
GAME_HINT = "This test describes the original game. If you meant to change that, update the test."


def format_picture_diff(actual, expected):
    """Return the first differing pictures in `actual` and `expected` side by side, or None."""
    if is_picture(actual) and is_picture(expected):
        width = max(len(actual[0]), len("expected")) + 3
        lines = ["the pictures differ", f"{'actual':{width}}expected"]
        for left, right in itertools.zip_longest(actual, expected, fillvalue=""):
            lines.append(f"{left:{width}}{right}" + ("" if left == right else "   <"))
        return lines
    if isinstance(actual, list | tuple) and isinstance(expected, list | tuple):
        for index, (left, right) in enumerate(zip(actual, expected, strict=False)):
            if left != right and (lines := format_picture_diff(left, right)):
                return [f"in item {index}, {lines[0]}", *lines[1:]]
    return None


def is_picture(value):
    if not isinstance(value, list | tuple) or not value:
        return False
    return all(isinstance(row, str) and row and not row.strip("#.") for row in value)


def format_hint(test_file, variables):
    """Return the first traceback of a Pico in `variables`, or else the hint for `test_file`.

    The game catches its own exceptions, so they appear only on the Pico's console.
    """
    for pico in variables:
        if isinstance(pico, PicoBackend) and "Traceback" in pico.console:
            first_error = pico.console.split("Traceback")[1]
            return f"The firmware raised an exception. Fix this first:\nTraceback{first_error}"
    return CORE_HINT if test_file.parent.name == "core" else GAME_HINT
