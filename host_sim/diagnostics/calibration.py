"""`led-life calibrate`: derives the display's geometry from answers about test patterns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from host_sim.board.loader import format_command
from host_sim.board.schema import Board, DisplaySettings
from host_sim.board.toml_writer import save_geometry
from host_sim.common.errors import UserError
from host_sim.diagnostics.pin_probe import BLANK_DIGITS, create_display_program
from host_sim.hardware.matrix_layout import LED_MAPPINGS, MAX_MODULES, MODULE_TYPES
from host_sim.transport.raw_repl import open_connection
from ledlife.icons import create_test_pattern
from ledlife.layout import Layout

type PromptCallback = Callable[[str, Sequence[str]], str]  # (question, choices) -> answer
type DisplayCallback = Callable[[Sequence[bytes]], None]  # digits by chip, nearest the Pico first

_NOTHING_LIT_ANSWER = "nothing is lit"
# Values of one MAX7219's registers Digit 0 to Digit 7.
_ALL_LEDS_ON = b"\xff" * 8
_DIGIT_0_ON = b"\xff" + bytes(7)
_BIT_0_ON = b"\x01" * 8
_EDGES = ("top", "right", "bottom", "left")  # clockwise
_EDGE_QUESTION = "line is lit. Along which edge of its module?"


def calibrate_display(board: Board, port: str | None, prompt_choice: PromptCallback) -> Path:
    """Run the wizard on the Pico at `port`, save the geometry, and return the board file's path."""
    with open_connection(port) as pico:

        def show_digits(digits_by_chip: Sequence[bytes]) -> None:
            pico.exec(create_display_program(board, digits_by_chip))

        wizard = CalibrationWizard(show_digits, prompt_choice, format_command("check", board.path))
        display = wizard.run(board.display)
    return save_geometry(board.path, display)


class CalibrationWizard:
    def __init__(
        self, show_digits: DisplayCallback, prompt_choice: PromptCallback, check_command: str
    ) -> None:
        self._show_digits = show_digits
        self._prompt_choice = prompt_choice
        self._check_command = check_command

    def run(self, settings: DisplaySettings) -> DisplaySettings:
        """Return a copy of `settings` with the geometry that the user's answers describe."""
        counts = [str(count) for count in range(1, MAX_MODULES + 1)]
        column_count = int(self._prompt_choice("How many 8x8 modules are there across?", counts))
        row_counts = counts[: MAX_MODULES // column_count]
        row_count = int(self._prompt_choice("How many rows of modules are there?", row_counts))
        input_corner, chain_direction = self._find_chain_start(column_count, row_count)

        digit_edge = self._show_and_prompt([_DIGIT_0_ON], f"A {_EDGE_QUESTION}", _EDGES)
        bit_edge = self._show_and_prompt([_BIT_0_ON], f"A second {_EDGE_QUESTION}", _EDGES)
        module_type, rotation_degrees = _find_module_orientation(digit_edge, bit_edge)
        modules_per_line = column_count if chain_direction == "rows" else row_count
        is_serpentine = row_count > 1 and self._is_second_line_rotated(modules_per_line, digit_edge)

        candidate = replace(
            settings,
            across=column_count,
            down=row_count,
            module=module_type,
            rotate=rotation_degrees,
            input=input_corner,
            chain=chain_direction,
            snake=is_serpentine,
            snake_turned=True,
        )
        if self._confirm_test_pattern(candidate, "Do"):
            return candidate
        alternative = _find_alternative_layout(candidate)
        if alternative and self._confirm_test_pattern(alternative, "Now do"):
            return alternative
        raise _create_inconsistency_error("no layout that fits them shows the expected numbers")

    def _find_chain_start(self, column_count: int, row_count: int) -> tuple[str, str]:
        """Return the corner wired to the Pico, and the chain's direction: "rows" or "columns"."""
        rows, columns = ["top", "bottom"], ["left", "right"]
        row, column = "top", "right"
        if row_count > 1:
            self._show_digits([_ALL_LEDS_ON] * column_count)
            question = "One row of modules is lit. Which? If it is no row, say other."
            row = self._prompt_observation(question, [*rows, "other"])
        if row == "other":
            question = "One column of modules is lit. Which?"
            column = self._show_and_prompt([_ALL_LEDS_ON] * row_count, question, columns)
            question = "One module is lit. At which end of its column?"
            row = self._show_and_prompt([_ALL_LEDS_ON], question, rows)
            return f"{row}-{column}", "columns"
        if column_count > 1:
            question = "One module is lit. At which end of its row?"
            column = self._show_and_prompt([_ALL_LEDS_ON], question, columns)
        return f"{row}-{column}", "rows"

    def _is_second_line_rotated(self, modules_per_line: int, first_edge: str) -> bool:
        """Ask whether the chain's second row or column is rotated by 180 degrees.

        `first_edge` is the edge of the first module along which digit 0 lies.
        """
        digits_by_chip = [BLANK_DIGITS] * modules_per_line + [_DIGIT_0_ON]
        edge = self._show_and_prompt(digits_by_chip, f"A third {_EDGE_QUESTION}", _EDGES)
        opposite_edge = _rotate_edge(first_edge, 2)
        if edge not in (first_edge, opposite_edge):
            raise _create_inconsistency_error(
                f"the third line must be on the {first_edge} edge, like the first, or on the "
                f"{opposite_edge} edge if its module is upside down, but you answered {edge}"
            )
        return edge != first_edge

    def _confirm_test_pattern(self, candidate: DisplaySettings, prefix: str) -> bool:
        layout = Layout(**vars(candidate))
        self._show_digits(_render_test_pattern(layout))
        question = (
            f"{_format_module_numbers(layout)}\n"
            f"{prefix} you see these numbers, upright, each with a hook at its top left?"
        )
        return self._prompt_observation(question, ["yes", "no"]) == "yes"

    def _show_and_prompt(
        self, digits_by_chip: Sequence[bytes], question: str, choices: Sequence[str]
    ) -> str:
        """Show `digits_by_chip`, ask `question`, and return one of `choices` or raise UserError."""
        self._show_digits(digits_by_chip)
        answer = self._prompt_observation(question, [*choices, "other"])
        if answer == "other":
            raise UserError(
                "Then the wiring or the number of modules is not as expected. The chain must "
                "start in a corner and run along the rows or the columns. To test the wires, run "
                f"{self._check_command}. Nothing was changed."
            )
        return answer

    def _prompt_observation(self, question: str, choices: Sequence[str]) -> str:
        """Ask `question`, and return one of `choices`. Raise UserError if nothing is lit."""
        answer = self._prompt_choice(question, [*choices, _NOTHING_LIT_ANSWER])
        if answer == _NOTHING_LIT_ANSWER:
            raise UserError(
                "Then a wire is loose or on another pin, or there are fewer modules than you "
                f"said. Run {self._check_command}, which finds the wires. Nothing was changed."
            )
        return answer


def _find_module_orientation(digit_edge: str, bit_edge: str) -> tuple[str, int]:
    """Return the (module type, degrees) that put digit 0 on `digit_edge`, bit 0 on `bit_edge`."""
    for quarter_turns in range(4):
        for module_type in MODULE_TYPES:
            edges = [_rotate_edge(_find_edge(module_type, axis), quarter_turns) for axis in (0, 1)]
            if edges == [digit_edge, bit_edge]:
                return module_type, 90 * quarter_turns
    raise _create_inconsistency_error(
        f"the two lines must meet at a corner, but you answered {digit_edge} and {bit_edge}"
    )


def _find_edge(module_type: str, axis: int) -> str:
    """Return the edge of an upright module along which digit 0 (`axis` 0) or bit 0 (1) lies."""
    midpoints = {"top": (3, 0), "right": (7, 3), "bottom": (3, 7), "left": (0, 3)}
    get_digit_and_bit = LED_MAPPINGS[module_type]
    return next(edge for edge, led in midpoints.items() if get_digit_and_bit(*led)[axis] == 0)


def _find_alternative_layout(candidate: DisplaySettings) -> DisplaySettings | None:
    """Return a less common layout that gives the same answers as `candidate`, or None.

    Only the test pattern distinguishes the two.
    """
    if candidate.across == 1:
        return None
    if candidate.down == 1:
        return replace(candidate, chain="columns", snake=True)
    if not candidate.snake:
        return replace(candidate, snake=True, snake_turned=False)
    return None


def _render_test_pattern(layout: Layout) -> list[bytes]:
    """Return each chip's digit register values for the test pattern."""
    rows = create_test_pattern(layout)  # on the host, one word holds a whole row

    def render_digit(chip_index: int, digit: int) -> int:
        positions = (layout.get_led_position(chip_index, digit, bit) for bit in range(8))
        return sum((rows[row] >> column & 1) << bit for bit, (row, column) in enumerate(positions))

    return [
        bytes(render_digit(chip_index, digit) for digit in range(8))
        for chip_index in range(len(layout.module_positions))
    ]


def _format_module_numbers(layout: Layout) -> str:
    """Return the grid of 1-based chain positions that the test pattern should show."""
    get_index, columns = layout.module_positions.index, range(layout.width // 8)
    return "\n".join(
        "".join(f"{get_index((row, column)) + 1:4}" for column in columns)
        for row in range(layout.height // 8)
    )


def _rotate_edge(edge: str, quarter_turns: int) -> str:
    return _EDGES[(_EDGES.index(edge) + quarter_turns) % 4]


def _create_inconsistency_error(reason: str) -> UserError:
    return UserError(f"The answers are inconsistent: {reason}. Nothing was changed.")
