"""Drives the Textual application of `led-life sim` in tests."""

import asyncio
import re
import tempfile
from pathlib import Path

from host_sim.payload.builder import PayloadRequest
from host_sim.simulator.actions import PowerUp
from host_sim.simulator.session import SimulatorSession
from host_sim.tui.app import SimulatorApp
from support.boards import format_board_file
from support.picos import record_frames


class TuiDriver:
    """The TUI at 80x24, on a fake clock that the test advances."""

    def __init__(self, program=None, *, is_ascii_only=False, board=None, **board_tables):
        if board_tables:
            self._directory = tempfile.TemporaryDirectory()
            board = Path(self._directory.name, "test.toml")
            board.write_text(format_board_file(**board_tables), encoding="utf-8")
        board = board and str(board)
        self.session, self.now_s = SimulatorSession(PayloadRequest(board, program), seed=1), 0.0
        self.pico.frames = record_frames(self.pico)
        self.app = SimulatorApp(self.session, clock=lambda: self.now_s, is_ascii_only=is_ascii_only)
        self.session.run_action(PowerUp())

    @property
    def pico(self):
        return self.session.pico

    def run_scenario(self, scenario):
        """Start the application, and await `scenario` with its Textual pilot."""

        async def run_app():
            async with self.app.run_test(size=(80, 24)) as pilot:
                await scenario(pilot)

        asyncio.run(run_app())

    def list_red_levels(self):
        """Return the red component, from 0 to 255, of each rendered segment with a lit LED."""
        return [
            segment.style.color.triplet.red
            for strip in self.app.screen._compositor.render_strips()
            for segment in strip
            if "●" in segment.text
        ]

    async def render_after(self, pilot, duration_s):
        """Advance the clock by `duration_s`, and return the text of the screen."""
        self.now_s += duration_s
        self.app.update_frame()
        await pilot.pause()
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def render_after_save(self, pilot, path, text):
        """Write `text` to `path`, advance the clock by 1 s, and return the text of the screen."""
        path.write_text(text)
        for _ in range(3):
            self.now_s += 0.25
            self.app.update_frame()
        return await self.render_after(pilot, 0.25)


def parse_leds(screen_text):
    """Return the round LEDs in `screen_text` as rows of "#" and "."."""
    return tuple(
        row.replace(" ", "").translate(str.maketrans("●○", "#."))
        for row in re.findall("[●○][●○ ]*", screen_text)
    )


def find_text_offset(screen_text, substring):
    """Return the (x, y) mouse offset of the first `substring` in `screen_text`."""
    rows = screen_text.splitlines()
    return next((row.index(substring), y) for y, row in enumerate(rows) if substring in row)
