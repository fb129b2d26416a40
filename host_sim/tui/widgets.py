"""The TUI's widgets, and the renderers for its error box and footer."""

from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual import events
from textual.containers import VerticalScroll
from textual.widgets import Static

from host_sim.common.reporter import escape_control_characters
from host_sim.simulator.actions import InputAction, SetButtons
from host_sim.simulator.error_analysis import ErrorReport

_MAX_CONSOLE_LENGTH = 10_000  # characters
_MAX_LINE_LENGTH = 1000


class PushButton(Static):
    """A button that reports mouse down and mouse up separately, unlike Textual's Button."""

    ALLOW_SELECT = False

    def __init__(
        self,
        label: str,
        name: str,
        find_pins: Callable[[str], tuple[int, ...]],
        enqueue_action: Callable[[InputAction], None],
    ) -> None:
        super().__init__(label, id=name)
        self.get_pins = partial(find_pins, name)  # not cached: a reload can change the pins
        self._enqueue_action = enqueue_action

    def on_mouse_down(self, _: events.MouseDown) -> None:
        self.capture_mouse()
        self._enqueue_action(SetButtons(self.get_pins(), is_pressed=True))

    def on_mouse_up(self, _: events.MouseUp) -> None:
        self.release_mouse()
        self._enqueue_action(SetButtons(self.get_pins(), is_pressed=False))


class LedMatrix(Static):
    ALLOW_SELECT = False

    def __init__(self, on_led_click: Callable[[int, int], None]) -> None:
        super().__init__(id="leds")
        self._on_led_click = on_led_click

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._on_led_click(event.y, event.x // 2)


class Console(VerticalScroll, can_focus=False):
    """The most recent serial output, interleaved with the simulator's messages."""

    BORDER_TITLE = "Console"

    def __init__(self) -> None:
        self._output_widget = Static(id="console-output")
        super().__init__(self._output_widget, id="console")
        self.text = ""
        self._displayed_text = ""
        self._last_max_scroll_y = 0

    def write(self, text: str) -> None:
        text = escape_control_characters(text[-_MAX_CONSOLE_LENGTH:].expandtabs())
        self.text = (self.text + text)[-_MAX_CONSOLE_LENGTH:]

    def write_message(self, message: str) -> None:
        """Append `message`, starting on a new line and ending with a newline."""
        is_at_line_start = not self.text or self.text.endswith("\n")
        self.write(f"{message}\n" if is_at_line_start else f"\n{message}\n")

    def flush_text(self) -> None:
        if self.text != self._displayed_text:
            self._displayed_text = self.text
            # The line editor shows its own prompt.
            lines = self.text.removesuffix(">>> ").rstrip("\n").split("\n")[-200:]
            self._output_widget.update(Text("\n".join(line[-_MAX_LINE_LENGTH:] for line in lines)))
            self.scroll_end(animate=False)
        if self.max_scroll_y != self._last_max_scroll_y:  # a layout pass has changed a height
            self._last_max_scroll_y = self.max_scroll_y
            self.scroll_end(animate=False)


def render_error(error: ErrorReport, width: int) -> Text:
    """Render `error`, with its location and code each truncated to `width` characters."""
    lines = []
    if error.location:
        location = escape_control_characters(error.location)
        lines = [
            Text(location if len(location) <= width else "..." + location[3 - width :], "bold"),
            Text(escape_control_characters(f"    {error.code.expandtabs(1)}")[:width], "#ffd080"),
        ]
    lines.append(Text(escape_control_characters(error.message[:_MAX_LINE_LENGTH]), "bold #ff8070"))
    if error.hint:
        lines.append(Text(escape_control_characters(error.hint)))
    return Text("\n").join(lines)


def render_footer(footer_labels: list[tuple[str, str]], width: int) -> list[Text]:
    """Wrap the (key, label) pairs of `footer_labels` to `width`, without splitting a pair."""
    lines = [Text()]
    for key, label in footer_labels:
        entry = Text.assemble(" ", (key, "bold #ffa62b"), f" {label} ")
        if len(lines[-1]) + len(entry) > width:
            lines.append(Text())
        lines[-1] += entry
    return lines
