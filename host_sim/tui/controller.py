"""The key bindings and handlers that the game screen and the program screen share."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from host_sim.backends.circuit.led_matrix import LedRows
from host_sim.common.errors import UserError
from host_sim.simulator import wiring_detection
from host_sim.simulator.actions import SendLine, start_action
from host_sim.simulator.script_parser import parse_number
from host_sim.simulator.session import SimulatorSession
from host_sim.tui.key_bindings import ARROW_KEYS, DIGIT_KEYS, KeyBinding, dispatch_key
from host_sim.tui.line_editor import LineEditor
from host_sim.tui.parts_panel import PartsPanel
from host_sim.tui.pattern_editor import PatternEditor, PictureSaver
from host_sim.tui.playback import PlaybackClock
from host_sim.tui.warning_tracker import WarningTracker
from host_sim.tui.widgets import Console, PushButton


class Controller(ABC):
    def __init__(
        self, session: SimulatorSession, playback: PlaybackClock, quit_app: Callable[[], None]
    ) -> None:
        self.session, self.playback, self.quit_app = session, playback, quit_app
        self.console = Console()
        self.warning_tracker = WarningTracker(session, self.console.write_message)
        self.parts_panel = PartsPanel(playback)
        self.line_editor = LineEditor()
        self.picture_saver = PictureSaver(session.board)
        self.pattern_editor: PatternEditor | None = None
        self.is_help_open = False

    @abstractmethod
    def list_status_fields(self, lit_count: int) -> list[str]:
        """Return the fields of the status line, given that `lit_count` LEDs are lit."""

    def create_game_buttons(self) -> list[PushButton]:
        return []

    @abstractmethod
    def get_main_bindings(self) -> list[KeyBinding]:
        """Return this screen's bindings, followed by the REPL and common bindings."""

    def get_repl_bindings(self) -> list[KeyBinding]:
        return [
            KeyBinding(
                "ctrl+c", self.interrupt_program, "Stop the program, and get the >>> prompt", "stop"
            ),
            KeyBinding(
                "ctrl+r",
                self.reset_pico,
                "Restart the program. Saving one of its files does too.",
                "reset",
            ),
            KeyBinding("ctrl+d", self.reset_pico),  # as on a Pico
            KeyBinding(
                "enter",
                self.open_line_editor,
                "Type a line for the program, or for the prompt",
                "type",
            ),
        ]

    def get_common_bindings(self) -> list[KeyBinding]:
        playback, parts_panel, knobs = self.playback, self.parts_panel, self.parts_panel.knobs
        arrow_description = "Press buttons that a board file names up, down, left, right"
        return [
            KeyBinding(DIGIT_KEYS, parts_panel.activate_part_for_key, "Press a button"),
            KeyBinding(ARROW_KEYS, parts_panel.activate_part_for_key, arrow_description),
            KeyBinding(
                "j", knobs.cycle_orientation, "Change the orientation of the arrow keys' joystick"
            ),
            KeyBinding(", < . >", knobs.turn_selected_knob, "Turn a knob down or up"),
            KeyBinding("k", knobs.select_next_knob, "Select the next knob"),
            KeyBinding("v", self.open_knob_editor, "Type a knob's exact position"),
            KeyBinding("p", lambda _: playback.toggle_pause(), "Pause or resume", "pause"),
            KeyBinding(
                "n", lambda _: playback.step_to_next_frame(), "Run to the next picture", "next"
            ),
            KeyBinding("+ = -", self.change_speed, "Run faster or slower"),
            KeyBinding("w", self.save_picture, "Save the picture as a pattern file"),
            KeyBinding("? h", self.open_help, footer_label="help"),
            KeyBinding("q", lambda _: self.quit_app(), "Quit", "quit"),
        ]

    def _get_line_editor_bindings(self) -> list[KeyBinding]:
        """Return the bindings that apply while typing. Other keys go to the line editor."""
        return [
            KeyBinding("enter", self.send_line, footer_label="send"),
            KeyBinding("escape", self.close_line_editor, footer_label="back to the keys"),
            KeyBinding("ctrl+c", self.interrupt_program, footer_label="stop"),
            KeyBinding("ctrl+r ctrl+d", self.reset_pico, footer_label="reset"),
            KeyBinding("ctrl+q", lambda _: self.quit_app(), footer_label="quit"),
        ]

    def get_active_bindings(self) -> list[KeyBinding]:
        return (
            self._get_line_editor_bindings()
            if self.line_editor.is_open
            else self.get_main_bindings()
        )

    def handle_key(self, key: str, character: str | None) -> None:
        is_printable = character and character.isprintable() and key != "space"
        key_name = str(character if is_printable else key).lower()  # ignore Caps Lock
        was_help_open, self.is_help_open = self.is_help_open, False
        if was_help_open and key_name != "q":
            return
        try:
            if not dispatch_key(self.get_active_bindings(), key_name) and self.line_editor.is_open:
                self.line_editor.handle_key(key, character)
        except UserError as error:
            self.console.write_message(str(error))

    def handle_paste(self, text: str) -> None:
        for character in text.replace("\r\n", "\n") if self.line_editor.is_open else "":
            if character in "\r\n":  # no auto-indent: pasted lines are already indented
                start_action(self.session.pico, SendLine(self.line_editor.take_line()))
            else:
                self.line_editor.handle_key("tab" if character == "\t" else "", character)

    def reset_state(self) -> None:
        """Reset the UI state after the Pico has restarted."""
        self.playback.reset_state()
        self.line_editor.is_open = self.line_editor.was_awaiting_input_line = False
        self.pattern_editor = None

    # Key handlers. Each receives the name of the pressed key.

    def interrupt_program(self, _: str) -> None:
        self.line_editor.take_line()
        self.line_editor.is_open = self.session.pico.is_at_prompt
        self.pattern_editor = None
        self.playback.is_paused = False
        self.session.pico.interrupt()

    def reset_pico(self, _: str) -> None:
        pico = self.session.pico
        for pin in pico.breadboard.pressed_pins:
            pico.set_button(pin, is_pressed=False)
        pico.power_up()
        self.reset_state()
        self.console.write_message("--- Reset. ---")

    def change_speed(self, key_name: str) -> None:
        self.playback.scale_speed(0.5 if key_name == "-" else 2)

    def capture_picture(self) -> LedRows:
        return (self.pattern_editor or self.session.pico).picture

    def save_picture(self, _: str) -> None:
        instructions = self.picture_saver.save_picture(
            self.capture_picture(), wiring_detection.format_detected_board(self.session.pico)
        )
        self.console.write_message(instructions)

    def open_knob_editor(self, _: str) -> None:
        if self.parts_panel.knobs.parts:
            self.line_editor.is_open = True
            self.line_editor.knob = self.parts_panel.knobs.selected_knob

    def open_help(self, _: str) -> None:
        self.is_help_open = True

    def open_line_editor(self, _: str) -> None:
        self.line_editor.is_open = True

    def close_line_editor(self, _: str) -> None:
        self.line_editor.is_open = False

    def send_line(self, _: str) -> None:
        line = self.line_editor.take_line()
        if knob := self.line_editor.knob:
            self.parts_panel.knobs.set_exact_position(knob, parse_number(line.strip()))
            self.line_editor.is_open = False
            return
        # The emulated Pico's REPL has its own auto-indent.
        if self.session.pico.is_at_prompt and not self.session.program.is_emulated:
            line = line.rstrip()
            self.line_editor.auto_indent(line)
        start_action(self.session.pico, SendLine(line))
