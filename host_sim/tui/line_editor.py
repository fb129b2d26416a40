"""The editor for a line of serial input.

Textual's Input has its own key queue, so it reorders pasted text that contains Enter.
"""

from rich.text import Text

from host_sim.backends.base import PicoBackend
from host_sim.hardware.parts import Part


class LineEditor:
    def __init__(self) -> None:
        self.is_open = False  # while True, keys enter text instead of running commands
        self.was_awaiting_input_line = False
        self.knob: Part | None = None  # if set, the line is its position, and not serial input
        self._before_cursor = ""
        self._after_cursor = ""
        self._history: list[str] = []
        self._history_offset = 0

    def sync_with_pico(self, pico: PicoBackend) -> None:
        """Open the editor when `pico` calls input(), and close it when that call returns."""
        if not self.is_open:
            self.knob = None
        if pico.is_awaiting_input_line != self.was_awaiting_input_line and not self.knob:
            self.was_awaiting_input_line = pico.is_awaiting_input_line
            self.is_open = pico.is_awaiting_input_line or (pico.is_at_prompt and self.is_open)

    def handle_key(self, key: str, character: str | None) -> None:
        if key == "backspace":
            self._before_cursor = self._before_cursor[:-1]
        elif key == "delete":
            self._after_cursor = self._after_cursor[1:]
        elif key == "left":
            self._before_cursor, self._after_cursor = (
                self._before_cursor[:-1],
                self._before_cursor[-1:] + self._after_cursor,
            )
        elif key == "right":
            self._before_cursor, self._after_cursor = (
                self._before_cursor + self._after_cursor[:1],
                self._after_cursor[1:],
            )
        elif key in ("up", "down"):
            self._recall_history(1 if key == "up" else -1)
        elif key == "tab":
            self._before_cursor += "    "
        elif character and character.isprintable():
            self._before_cursor += character

    def _recall_history(self, offset_change: int) -> None:
        self._history_offset = min(max(self._history_offset + offset_change, 0), len(self._history))
        self._before_cursor = self._history[-self._history_offset] if self._history_offset else ""
        self._after_cursor = ""

    def take_line(self) -> str:
        """Return the line, add it to the history, and clear the editor."""
        line = self._before_cursor + self._after_cursor
        if line:
            self._history.append(line)
        self._before_cursor, self._after_cursor, self._history_offset = "", "", 0
        return line

    def auto_indent(self, line: str) -> None:
        """Start the next line with the indentation of `line`, plus one level after a colon."""
        self._before_cursor = " " * (len(line) - len(line.lstrip()))
        if line.endswith(":"):
            self._before_cursor += "    "

    def render_line(self, prompt: str, width: int) -> Text:
        # Truncate on the left, so that the cursor is visible.
        visible_text = self._before_cursor[-max(width - len(prompt) - 2, 1) :]
        cursor = (self._after_cursor[:1] or " ", "reverse")
        return Text.assemble(
            (prompt, "bold #ffa62b"), visible_text, cursor, self._after_cursor[1:], no_wrap=True
        )
