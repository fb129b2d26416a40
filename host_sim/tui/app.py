"""The Textual application: runs the Pico, dispatches keys, and reloads changed files."""

import time
from collections.abc import Callable, Sequence
from typing import ClassVar, override

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.filter import LineFilter

from host_sim.common.errors import UserError
from host_sim.payload.file_watcher import POLL_INTERVAL_S, FileWatcher
from host_sim.simulator.error_analysis import ErrorReport
from host_sim.simulator.session import SimulatorSession
from host_sim.tui.game_controller import GameController
from host_sim.tui.layout import ScreenLayout
from host_sim.tui.led_renderer import AsciiFilter
from host_sim.tui.pattern_editor import PictureSaver
from host_sim.tui.playback import FRAME_INTERVAL_S, PlaybackClock
from host_sim.tui.program_controller import ProgramController


class SimulatorApp(App[None]):
    TITLE = "LED Life"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    # Disable Textual's Ctrl-C binding, which shows how to quit. on_key handles Ctrl-C.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "nothing")]

    def __init__(
        self,
        session: SimulatorSession,
        clock: Callable[[], float] = time.monotonic,
        *,
        is_ascii_only: bool = False,
    ) -> None:
        self._extra_filters = [AsciiFilter()] if is_ascii_only else []
        super().__init__()
        self._session = session
        self._clock = clock
        self._playback = PlaybackClock(clock)
        controller_class = GameController if session.program.is_game else ProgramController
        self.controller = controller_class(session, self._playback, self.exit)
        self._screen_layout = ScreenLayout(self.controller, is_ascii_only=is_ascii_only)
        self._watcher = FileWatcher(session.program.request, session.program.payload)
        self._last_poll_s = clock()
        self._reload_error: ErrorReport | None = None  # from the latest reload
        session.pico.on_print = lambda text: self.controller.console.write(
            session.program.restore_file_name(text)
        )

    @override
    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._extra_filters]

    @override
    def compose(self) -> ComposeResult:
        return self._screen_layout.compose()

    def on_mount(self) -> None:
        self.update_frame()
        self.set_interval(FRAME_INTERVAL_S, self.update_frame)

    def on_key(self, event: events.Key) -> None:
        self.controller.handle_key(event.key, event.character)

    def on_paste(self, event: events.Paste) -> None:
        self.controller.handle_paste(event.text)

    def update_frame(self) -> None:
        if self._clock() - self._last_poll_s >= POLL_INTERVAL_S:
            self._last_poll_s = self._clock()
            self._reload_if_changed()
        session, controller = self._session, self.controller
        self._playback.advance_to_now(session.pico, is_frozen=bool(controller.pattern_editor))

        snapshot = session.get_snapshot()
        error = self._reload_error or snapshot.error
        if not session.pico.is_starting:
            controller.warning_tracker.report_new_warnings(has_failed=bool(error))
        controller.line_editor.sync_with_pico(session.pico)
        if self.is_running and self.screen_stack:  # the timer can fire during shutdown
            self._screen_layout.update_widgets(self.screen, snapshot, error)

    def _reload_if_changed(self) -> None:
        try:
            if not (payload := self._watcher.poll_payload()):
                return
            self._session.reload(payload)
        except UserError as error:
            self._reload_error = ErrorReport(
                str(error), hint="The Pico still has the previous files."
            )
            return
        self._reload_error = None
        self.controller.picture_saver = PictureSaver(self._session.board)
        self.controller.reset_state()
        self.controller.console.write_message("--- Saved and restarted. ---")
