"""The controller for the game: its key bindings, on-screen buttons and status line."""

import statistics
from collections.abc import Callable, Sequence
from typing import override

from host_sim.backends.circuit.led_matrix import LedRows
from host_sim.common.errors import UserError
from host_sim.hardware.parts import PartKind
from host_sim.simulator import game_status, script_parser
from host_sim.simulator.actions import (
    InputAction,
    SetButtons,
    create_hold,
    create_press,
    create_reboot,
)
from host_sim.simulator.program import ProgramKind
from host_sim.simulator.session import SimulatorSession
from host_sim.tui.controller import Controller
from host_sim.tui.key_bindings import ARROW_KEYS, KeyBinding
from host_sim.tui.pattern_editor import PatternEditor, create_pattern
from host_sim.tui.playback import PlaybackClock
from host_sim.tui.widgets import PushButton

# (rows, columns) by key
_CURSOR_OFFSETS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_STATES_WITHOUT_POPULATION = ("settings", "test picture", "drawing", "asleep")
_BLINK_SAMPLE_INTERVAL_MS = 200  # a third of the cursor's blink period


class GameController(Controller):
    def __init__(
        self, session: SimulatorSession, playback: PlaybackClock, quit_app: Callable[[], None]
    ) -> None:
        super().__init__(session, playback, quit_app)
        self.reset_state()

    @override
    def reset_state(self) -> None:
        super().reset_state()
        self._gallery_names = game_status.index_gallery_names(self.session.board)
        self._is_in_gallery = False

    @override
    def get_main_bindings(self) -> list[KeyBinding]:
        """Return the bindings. Terminals report no key release, so each hold has its own key."""
        bind_actions, bind_hold = self._bind_actions, self._bind_hold
        return [
            KeyBinding("r", self._press_randomize, "Press Randomize"),
            KeyBinding("s space", bind_actions("start", create_press), "Press Start/Stop"),
            KeyBinding("g", self._toggle_gallery, "Hold Randomize, until the next g", "gallery"),
            KeyBinding("a", bind_hold("start", 1), "Hold Start/Stop, for ambient mode", "ambient"),
            KeyBinding("b", bind_hold("both", 1.1), "Hold both, for the settings", "settings"),
            KeyBinding("d", bind_hold("both", 3.1), "Hold both for 3 s, to draw with the buttons"),
            KeyBinding(
                "t",
                bind_actions("both", create_reboot),
                "Power up with both held, for the test picture",
            ),
            KeyBinding(
                "e", self._open_editor, "Draw with the arrows and space, or the mouse", "draw"
            ),
            # Unlabelled, so that the footer fits on one line.
            *[binding._replace(footer_label="") for binding in self.get_repl_bindings()],
            *self.get_common_bindings(),
        ]

    def _get_editor_bindings(self, editor: PatternEditor) -> list[KeyBinding]:
        return [
            KeyBinding(
                ARROW_KEYS,
                lambda key_name: editor.move_cursor(*_CURSOR_OFFSETS[key_name]),
                footer_label="move",
            ),
            KeyBinding("space", lambda _: editor.toggle_cell(), footer_label="toggle"),
            KeyBinding("c", lambda _: editor.clear_cells(), footer_label="clear"),
            KeyBinding("enter", lambda _: self._play_pattern(editor), footer_label="play"),
            KeyBinding("w", self.save_picture, footer_label="save"),
            KeyBinding("escape", self._close_editor, footer_label="cancel"),
            KeyBinding("e", self._close_editor),
            KeyBinding("ctrl+c", self.interrupt_program),
            KeyBinding("ctrl+r ctrl+d", self.reset_pico),
            KeyBinding("? h", self.open_help),
            KeyBinding("q", lambda _: self.quit_app(), footer_label="quit"),
        ]

    @override
    def get_active_bindings(self) -> list[KeyBinding]:
        return (
            self._get_editor_bindings(self.pattern_editor)
            if self.pattern_editor
            else super().get_active_bindings()
        )

    @override
    def create_game_buttons(self) -> list[PushButton]:
        labels = {"randomize": "Randomize (r)", "both": "Both (b)", "start": "Start/Stop (s)"}
        return [
            PushButton(label, button, self._find_button_pins, self.playback.enqueue_game_actions)
            for button, label in labels.items()
        ]

    @override
    def list_status_fields(self, lit_count: int) -> list[str]:
        pico = self.session.pico
        generation, state = game_status.get_game_status(pico)
        return [
            "" if generation is None else f"generation {generation}",
            "" if state in _STATES_WITHOUT_POPULATION else f"population {lit_count}",
            state,
            self._gallery_names.get(pico.picture, ""),
        ]

    @override
    def capture_picture(self) -> LedRows:
        """Return the picture without the blinking cursor of the firmware's drawing mode.

        The cursor affects one sample in three, so the most common sample does not have it.
        """
        pico = self.session.pico
        if self.pattern_editor or game_status.get_game_status(pico)[1] != "drawing":
            return super().capture_picture()
        samples = []
        for _ in range(3):
            pico.run(_BLINK_SAMPLE_INTERVAL_MS)
            samples.append(pico.picture)
        return statistics.mode(samples)

    @override
    def interrupt_program(self, key_name: str) -> None:
        if self.session.pico.was_interrupted and self.session.pico.is_at_prompt:
            self.quit_app()  # a second Ctrl-C quits
        super().interrupt_program(key_name)

    def _find_button_pins(self, button: str) -> tuple[int, ...]:
        return script_parser.find_pins(button, PartKind.BUTTON, self.session.wiring)

    def _bind_hold(self, button: str, duration_s: float) -> Callable[[str], None]:
        return self._bind_actions(button, lambda pins: create_hold(pins, duration_s))

    def _bind_actions(
        self, button: str, create_actions: Callable[[tuple[int, ...]], Sequence[InputAction]]
    ) -> Callable[[str], None]:
        def on_button_key(key_name: str) -> None:
            if self._is_in_gallery:
                self._toggle_gallery(key_name)
            self.playback.enqueue_game_actions(*create_actions(self._find_button_pins(button)))

        return on_button_key

    def _press_randomize(self, key_name: str) -> None:
        handler = (
            self._toggle_gallery
            if self._is_in_gallery
            else self._bind_actions("randomize", create_press)
        )
        handler(key_name)

    def _toggle_gallery(self, _: str) -> None:
        self._is_in_gallery = not self._is_in_gallery
        self.playback.enqueue_game_actions(
            SetButtons(self._find_button_pins("randomize"), is_pressed=self._is_in_gallery)
        )

    def _open_editor(self, _: str) -> None:
        self.pattern_editor = PatternEditor(self.capture_picture())

    def _close_editor(self, _: str) -> None:
        self.pattern_editor = None

    def _play_pattern(self, editor: PatternEditor) -> None:
        if self.session.program.kind is ProgramKind.UF2:
            raise UserError("A UF2 cannot be given a picture. Press w to save it.")
        pattern = create_pattern(editor.picture)
        if not pattern.population:
            raise UserError("Light an LED first, with space or a click.")
        self.session.restart_with_pattern(pattern)
        self.reset_state()
