"""Dispatches ticks and button events to the current mode. It reads no pin and no clock.

A press acts at once, before it is known to be a hold, so holding both buttons also presses
Randomize and replaces the field. Game therefore keeps the mode from before the press, and the
settings menu returns to that.

    Event                       _mode_before_press becomes
    first press                 the current mode
    default hold                the mode that the hold enters
    other hold, to a new mode   None, which also disables default holds
    all released                None

Some modes are imported where they are used: each top-level import delays the first frame.
"""

from ledlife import config
from ledlife.buttons import ALL_RELEASED, BOTH, PRESS, RANDOMIZE, RELEASE, START_STOP
from ledlife.modes import NEVER_MS, Gallery, Mode, Play
from ledlife.world import World


class Game:
    def __init__(self, world: World, pressed_names: list[str]) -> None:
        self.world = world
        self.awake = True
        self._idle_ms = 0  # since the last button event
        self._since_poll_ms = 0
        self._is_ignoring_buttons = False  # until all are released
        self._mode_before_press: Mode | None = None  # None if there is no press to undo
        self.mode = Mode(world)
        self._set_mode(first_mode(world, pressed_names))

    def advance_time(self, elapsed_ms: int) -> None:
        if self.awake:
            self.mode.next_tick_ms -= elapsed_ms
            self._idle_ms += elapsed_ms
            self._since_poll_ms += elapsed_ms

    def handle_event(self, event: str, button: str) -> None:
        self._idle_ms = 0
        if event == ALL_RELEASED:
            self._mode_before_press = None
            self._is_ignoring_buttons = False
        elif not self.awake:  # the press that wakes the game does nothing else
            self.awake = True
            self._is_ignoring_buttons = True
        elif not self._is_ignoring_buttons:
            if event == PRESS:
                self._on_press(button)
            elif event == RELEASE:
                self._on_release(button)
            else:
                self._on_hold(button)

    def _on_press(self, button: str) -> None:
        if self._mode_before_press is None:
            self._mode_before_press = self.mode
        self._set_mode(self.mode.press(button))

    def _on_release(self, button: str) -> None:
        self._set_mode(self.mode.release(button))

    def _on_hold(self, button: str) -> None:
        mode, previous = self.mode, self._mode_before_press
        if button in mode.usual_holds and previous and previous.allows_default_hold:
            self._set_mode(self._handle_default_hold(button, previous))
            self._mode_before_press = self.mode  # only a press is undone, never a hold
        else:
            self._set_mode(mode.hold(button))
            if self.mode is not mode:  # the rest of this hold must not undo the change
                self._mode_before_press = None

    def _handle_default_hold(self, button: str, mode_before_press: Mode) -> Mode:
        if button == BOTH:
            from ledlife.settings_menu import SettingsMenu

            return SettingsMenu(mode_before_press)
        if button == RANDOMIZE and (field := self.world.load_next_pattern()):
            return Gallery(self.world, field)
        if button == START_STOP and isinstance(self.mode, Play):
            from ledlife.ambient import Ambient

            return Ambient(self.mode)
        return self.mode.hold(button)

    def run_due_tasks(self) -> None:
        """Enter sleep, or call the mode's poll() and beat(), if they are due."""
        if config.sleep_after_min and self._idle_ms >= 60_000 * config.sleep_after_min:
            self.awake = False
            return
        if self.mode.poll and self._since_poll_ms >= self.mode.poll_ms():
            self._since_poll_ms = 0
            self._set_mode(self.mode.poll())
        mode = self.mode
        if mode.next_tick_ms <= 0:
            self._set_mode(mode.beat())
            # A late tick shortens the next interval, but never below zero.
            # `mode` is still the one that ticked, even if self.mode has changed.
            mode.next_tick_ms = max(mode.next_tick_ms + mode.beat_ms(), 0)
        else:  # a shorter interval takes effect at once
            mode.next_tick_ms = min(mode.next_tick_ms, mode.beat_ms())

    def get_timeout_ms(self) -> int:
        """Return the time until run_due_tasks() is due, if there is no button event."""
        if not self.awake:
            return NEVER_MS
        if self.mode.poll:
            return int(min(self.mode.next_tick_ms, self.mode.poll_ms() - self._since_poll_ms))
        return int(self.mode.next_tick_ms)

    def _set_mode(self, mode: Mode | None) -> None:
        """Switch to `mode`, which a handler returned. None keeps the current mode."""
        if not mode or mode is self.mode:
            return
        if not hasattr(mode, "next_tick_ms"):
            raise TypeError(
                f"Expected an initialised Mode, got {mode}. "
                "Is Name(...) or super().__init__() missing?"
            )
        self.mode = mode
        mode.next_tick_ms = min(mode.next_tick_ms, mode.beat_ms())  # a new mode's first tick


def first_mode(world: World, pressed_names: list[str]) -> Mode:
    """Create the initial mode. `pressed_names` lists the buttons held at power-up."""
    field = world.pattern(config.pattern) if config.pattern else world.soups.take()
    play = Play(world, field)
    if RANDOMIZE in pressed_names and START_STOP in pressed_names:
        from ledlife.settings_menu import DisplayTest

        return DisplayTest(play)
    if not world.settings.ambient:
        return play
    from ledlife.ambient import Ambient

    if not config.pattern and world.ambient_plays != "random":
        play = Gallery(world, world.load_next_pattern() or field)
    return Ambient(play)
