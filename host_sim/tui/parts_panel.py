"""The panel of buttons, knobs and outputs, other than the game's two buttons."""

import itertools
from collections.abc import Mapping

from rich.text import Text
from textual import events
from textual.widgets import Static

from host_sim.board.schema import Pins
from host_sim.hardware.parts import Part, PartKind
from host_sim.simulator.actions import SetButtons, create_press
from host_sim.simulator.session import SessionSnapshot
from host_sim.tui.analog_input import KnobInput
from host_sim.tui.key_bindings import ARROW_KEYS, DIGIT_KEYS
from host_sim.tui.playback import PlaybackClock

_CELL_WIDTH, _LABEL_WIDTH, _SLIDER_WIDTH = 26, 14, 11  # in characters
_PULSE_STRETCH_FRAMES = 4  # how long an output stays lit after a short pulse


class PartsPanel(Static):
    ALLOW_SELECT = False

    def __init__(self, playback: PlaybackClock) -> None:
        super().__init__(id="parts")
        self.knobs = KnobInput(playback)
        self._game_pins = Pins()
        self._playback = playback
        self._parts: Mapping[str, Part] = {}
        self._column_count = 1
        self._captured_part: Part | None = None  # under the mouse button
        self._slider_x = 0
        self._pulse_history: dict[int, list[int]] = {}  # by pin, for the most recent frames

    def _map_keys_to_pins(self) -> dict[str, int]:
        """Return the button pin for each key. The panel shows the first key of each pin."""
        pins = self._game_pins
        pin_by_name = {
            name: part.pin for name, part in self._parts.items() if part.kind == PartKind.BUTTON
        }
        game_keys = {"r": pins.randomize, "s": pins.start_stop, "space": pins.start_stop}
        pin_by_key = {key: pin for key, pin in game_keys.items() if pin in pin_by_name.values()}
        other_pins = [pin for pin in pin_by_name.values() if pin not in game_keys.values()]
        pin_by_key.update(zip(DIGIT_KEYS.split(), other_pins, strict=False))
        # A button that is named after an arrow key gets that key too.
        return pin_by_key | {
            name.lower(): pin
            for name, pin in pin_by_name.items()
            if name.lower() in ARROW_KEYS.split()
        }

    def activate_part_for_key(self, key: str) -> None:
        pin = self._map_keys_to_pins().get(key)
        if pin is None:
            self.knobs.deflect_joystick(key)
        else:
            self._playback.enqueue_part_actions(*create_press((pin,)))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        parts = list(self._parts.values())
        column = event.x // _CELL_WIDTH
        index = event.y * self._column_count + column
        if column >= self._column_count or index >= len(parts):
            return
        self._captured_part = part = parts[index]
        self._slider_x = column * _CELL_WIDTH + _LABEL_WIDTH
        self.capture_mouse()
        if part.kind == PartKind.BUTTON:
            self._playback.enqueue_part_actions(
                SetButtons((part.pin,), is_pressed=True, waits_for_read=True)
            )
        elif part.kind == PartKind.KNOB:
            self.knobs.select_knob(part)
            if event.x >= self._slider_x:
                self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._captured_part and self._captured_part.kind == PartKind.KNOB:
            self.knobs.set_position(
                self._captured_part, (event.x - self._slider_x) / (_SLIDER_WIDTH - 1)
            )

    def on_mouse_up(self, _: events.MouseUp) -> None:
        if self._captured_part and self._captured_part.kind == PartKind.BUTTON:
            self._playback.enqueue_part_actions(
                SetButtons((self._captured_part.pin,), is_pressed=False, waits_for_read=True)
            )
        elif self._captured_part and self._captured_part.kind == PartKind.KNOB:
            self.knobs.release_knob(self._captured_part)
        self._captured_part = None
        self.release_mouse()

    def set_snapshot(self, snapshot: SessionSnapshot, game_pins: Pins) -> None:
        """Update the parts, which change when a program sets up a pin or a board is reloaded."""
        self._snapshot, self._parts, self._game_pins = snapshot, snapshot.parts, game_pins
        self.knobs.positions = snapshot.knob_positions

    def render_rows(self, width: int) -> list[Text]:
        """Return rows of at most `width` characters. Call it once per frame: it times pulses."""
        self._column_count = max((width - 1) // _CELL_WIDTH, 1)
        renderers = {PartKind.BUTTON: self._render_button, PartKind.KNOB: self._render_knob}
        cells = [
            _fit_to_width(renderers.get(part.kind, self._render_output)(name, part), _CELL_WIDTH)
            for name, part in self._parts.items()
        ]
        return [
            Text().join(row) for row in itertools.batched(cells, self._column_count, strict=False)
        ]

    def _render_button(self, name: str, part: Part) -> Text:
        keys = [key for key, pin in self._map_keys_to_pins().items() if pin == part.pin]
        style = "reverse" if part.pin in self._snapshot.pressed_pins else "on #404040"
        label = _fit_to_width(Text(f" {name} ", style), _CELL_WIDTH - 4, is_padded=False)
        return _render_key(keys[0] if keys else "") + label

    def _render_knob(self, name: str, part: Part) -> Text:
        key_label = _render_key(",." if part == self.knobs.selected_knob else "k")
        arrows = Text(self.knobs.format_arrow_keys(part), "bold #ffa62b")
        handle_offset = round(self.knobs.positions[part] * (_SLIDER_WIDTH - 1))
        slider = "─" * handle_offset + "●" + "─" * (_SLIDER_WIDTH - 1 - handle_offset)
        return Text.assemble(
            _fit_to_width(key_label + name, _LABEL_WIDTH - 1 - len(arrows)), arrows, " ", slider
        )

    def _render_output(self, name: str, part: Part) -> Text:
        output = self._snapshot.outputs[part]
        previous_counts = self._pulse_history.get(part.pin, [])[-_PULSE_STRETCH_FRAMES:]
        pulse_counts = self._pulse_history[part.pin] = [*previous_counts, output.pulse_count]
        is_lit = output.is_on or pulse_counts[0] != output.pulse_count
        frequency_label = (
            f" {output.last_frequency_hz} Hz" if is_lit and output.last_frequency_hz else ""
        )
        indicator = (" ● ", "#ffc030") if is_lit else (" ○ ", "#606060")
        return Text.assemble(
            indicator,
            _fit_to_width(Text(name), _CELL_WIDTH - 4 - len(frequency_label), is_padded=False),
            frequency_label,
        )


def _render_key(key: str) -> Text:
    return Text.assemble((f"{key:>2} ", "bold #ffa62b"))


def _fit_to_width(text: Text, width: int, *, is_padded: bool = True) -> Text:
    text.truncate(width, overflow="crop", pad=is_padded)
    return text
