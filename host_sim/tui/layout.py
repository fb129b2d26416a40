"""The screen layout, from the top: LEDs, status, parts, console, error, input line and footer."""

from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import (
    Center,
    CenterMiddle,
    HorizontalGroup,
    ScrollableContainer,
    VerticalScroll,
)
from textual.geometry import Region
from textual.screen import Screen
from textual.widgets import Static

from host_sim.backends.base import RunState
from host_sim.common.reporter import escape_control_characters
from host_sim.simulator.error_analysis import ErrorReport
from host_sim.simulator.session import SessionSnapshot
from host_sim.tui import key_bindings, led_renderer
from host_sim.tui.controller import Controller
from host_sim.tui.widgets import LedMatrix, PushButton, render_error, render_footer

_BORDER_ROWS = 2  # above and below the LEDs
_MIN_RESERVED_ROWS = 5  # for the status line, the game's buttons and the console
_FULL_SIZE_BUTTON_ROWS = 4  # additional rows for full-size buttons
_MAX_PARTS_ROWS = 4  # further rows scroll
_MAX_ERROR_ROWS = 8  # including the border
_STATUS_BY_RUN_STATE = {
    RunState.HALTED: "halted",
    RunState.INTERRUPTED: "stopped by Ctrl-C",
    RunState.BOOTING: "booting",
}


class ScreenLayout:
    def __init__(self, controller: Controller, *, is_ascii_only: bool) -> None:
        self._controller, self._is_ascii_only = controller, is_ascii_only
        self._widgets = {
            widget_id: Static(id=widget_id)
            for widget_id in ("status", "error", "input-line", "footer")
        }
        self._widgets |= {"leds": LedMatrix(self._on_led_click), "parts": controller.parts_panel}
        self._led_viewport = ScrollableContainer(
            self._widgets["leds"], id="led-viewport", can_focus=False
        )
        self._parts_viewport = VerticalScroll(
            controller.parts_panel, id="parts-viewport", can_focus=False
        )
        self._displayed_texts: dict[str, Text] = {}  # by widget ID

    def compose(self) -> ComposeResult:
        yield Center(self._led_viewport)
        yield self._widgets["status"]
        yield HorizontalGroup(*self._controller.create_game_buttons())
        yield self._parts_viewport
        yield self._controller.console
        yield self._widgets["error"]
        yield self._widgets["input-line"]
        yield self._widgets["footer"]
        help_box = Static(Text(key_bindings.format_help(self._controller.get_main_bindings())))
        help_box.border_subtitle = "Any other key closes this list."
        yield CenterMiddle(help_box, id="help")

    def update_widgets(
        self, screen: Screen[Any], snapshot: SessionSnapshot, error: ErrorReport | None
    ) -> None:
        width, height = screen.app.size
        controller, line_editor = self._controller, self._controller.line_editor
        controller.parts_panel.set_snapshot(snapshot, controller.session.board.pins)
        part_lines = controller.parts_panel.render_rows(width)
        footer_lines = render_footer(
            key_bindings.list_footer_labels(controller.get_active_bindings()), width
        )
        error_text = render_error(error, width - 4) if error else Text()
        prompt = ">>> " if snapshot.is_at_prompt else "input: "
        if line_editor.knob:
            prompt = f"GP{line_editor.knob.pin}, from 0 to 1: "
        texts = {
            "status": self._render_status(snapshot),
            "parts": Text("\n", no_wrap=True).join(part_lines),
            "error": error_text,
            "input-line": line_editor.render_line(prompt, width) if line_editor.is_open else Text(),
            "footer": Text("\n", no_wrap=True).join(footer_lines),
        }

        # The LEDs get the remaining rows, so that an error always fits.
        parts_rows = min(len(part_lines), _MAX_PARTS_ROWS)
        error_rows = len(error_text.wrap(screen.app.console, width - 4)) + 2 if error else 0
        used_rows = (
            parts_rows + min(error_rows, _MAX_ERROR_ROWS) + line_editor.is_open + len(footer_lines)
        )
        led_rows = max(height - used_rows - _MIN_RESERVED_ROWS - _BORDER_ROWS, 1)
        texts["leds"] = self._render_leds(snapshot, width - 4, led_rows)
        screen.set_class(len(texts["leds"].split()) + _FULL_SIZE_BUTTON_ROWS > led_rows, "compact")
        screen.set_class(controller.is_help_open, "help-open")
        self._parts_viewport.styles.height = parts_rows
        self._led_viewport.styles.max_height = led_rows + _BORDER_ROWS

        self._apply_changes(screen, snapshot, texts)

    def _apply_changes(
        self, screen: Screen[Any], snapshot: SessionSnapshot, texts: dict[str, Text]
    ) -> None:
        """Update only the widgets whose entry in `texts` has changed, because rendering is slow."""
        for widget_id, text in texts.items():
            if text != self._displayed_texts.get(widget_id):
                self._displayed_texts[widget_id] = text
                self._widgets[widget_id].update(text)
                self._widgets[widget_id].set_class(not text, "empty")
                screen.call_after_refresh(self._scroll_into_view, widget_id)
        if self._led_viewport.border_subtitle != (
            brightness := f"brightness {snapshot.brightness}"
        ):
            self._led_viewport.border_subtitle = brightness
        for button in screen.query(PushButton):
            button.set_class(set(button.get_pins()) <= snapshot.pressed_pins, "pressed")
        self._controller.console.flush_text()

    def _on_led_click(self, row: int, column: int) -> None:
        if editor := self._controller.pattern_editor:
            editor.cursor = row, column
            editor.toggle_cell()

    def _scroll_into_view(self, widget_id: str) -> None:
        editor = self._controller.pattern_editor
        if widget_id == "leds" and editor:
            row, column = editor.cursor
            self._led_viewport.scroll_to_region(Region(2 * column, row, 1, 1), animate=False)

    def _render_leds(self, snapshot: SessionSnapshot, max_columns: int, max_rows: int) -> Text:
        editor = self._controller.pattern_editor
        if editor:
            return led_renderer.render_round_leds(editor.picture, 15, editor.cursor)
        return led_renderer.render_leds(
            snapshot.picture,
            max_columns,
            max_rows,
            snapshot.brightness,
            is_ascii_only=self._is_ascii_only,
        )

    def _render_status(self, snapshot: SessionSnapshot) -> Text:
        editor = self._controller.pattern_editor
        lit_count = sum(row.count("#") for row in (editor or snapshot).picture)
        if editor:
            row, column = editor.cursor
            fields = ["drawing", f"row {row}, column {column}", f"population {lit_count}"]
        elif snapshot.run_state in _STATUS_BY_RUN_STATE:
            fields = [_STATUS_BY_RUN_STATE[snapshot.run_state]]
        else:
            fields = self._controller.list_status_fields(lit_count)
        fields.append(self._controller.playback.format_status())
        led_indicator = ("■ ", "#30d040") if snapshot.is_led_on else ("□ ", "#506050")
        return Text.assemble(
            led_indicator, escape_control_characters("   ".join(filter(None, fields)))
        )
