"""The modes that suspend the game: the display test and the settings menu."""

from ledlife import config, icons
from ledlife.buttons import BOTH, RANDOMIZE, START_STOP
from ledlife.modes import Mode, Play

_PAGES = "brightness", "step_ms", "ambient"  # the setting that each page edits
_PRESETS = {"brightness": [0, 1, 2, 4, 8, 15], "step_ms": [2000, 1000, 500, 250, 100, 50]}
_TIMEOUT_MS = 10_000  # since the last press
_TICK_INTERVAL_MS = 500
_DRAWING_HOLD_S = 3  # holding both buttons for this long opens drawing mode


class DisplayTest(Play):
    """Shows the test pattern until the next press, which it forwards to `previous_mode`."""

    name = "test picture"

    def __init__(self, previous_mode: Play) -> None:
        world = previous_mode.world
        super().__init__(world, icons.create_test_pattern(world.layout))
        self._previous_mode = previous_mode

    def press(self, button: str) -> Mode:
        return self._previous_mode.press(button)


class SettingsMenu(Mode):
    """Start/Stop changes a value, and Randomize selects the next page.

    After the last page, or the timeout, it saves the settings and returns to `previous_mode`.
    """

    name = "settings"
    allows_default_hold = False  # or a button that outlasts the menu would replace the game

    def __init__(self, previous_mode: Mode) -> None:
        super().__init__(previous_mode.world)
        self._previous_mode, self._remaining_ms = previous_mode, _TIMEOUT_MS
        self._page_index = self._page_before_press = self._tick_count = 0
        self._hold_duration_s = 1  # the hold that opened the menu
        self._can_undo = self._exits_on_release = False
        self._render_page()

    def beat_ms(self) -> int:
        is_speed_page = _PAGES[self._page_index] == "step_ms"
        interval_ms = self.world.settings.step_ms if is_speed_page else _TICK_INTERVAL_MS
        return min(interval_ms, self._remaining_ms)

    def beat(self) -> Mode:
        self._remaining_ms -= self.beat_ms()
        self._tick_count += 1
        return self._render_page() if self._remaining_ms else self._save_and_exit()

    def press(self, button: str) -> Mode:
        if button == START_STOP:
            self._cycle_value(_PAGES[self._page_index])
            self._can_undo = True
        elif button == RANDOMIZE:
            self._page_before_press = self._page_index
            self._exits_on_release = self._page_index == len(_PAGES) - 1
            self._page_index = min(self._page_index + 1, len(_PAGES) - 1)
        self._tick_count, self._hold_duration_s, self._remaining_ms = 0, 0, _TIMEOUT_MS
        self.next_tick_ms = self.beat_ms()
        return self._render_page()

    def release(self, button: str) -> Mode:
        """Leave the last page only now, since the press could have begun a hold of both buttons."""
        return self._save_and_exit() if button == RANDOMIZE and self._exits_on_release else self

    def hold(self, button: str) -> Mode:
        self._hold_duration_s = self._hold_duration_s + 1 if button == BOTH else 0
        if button == BOTH:  # the two presses were only the start of this hold
            if self._can_undo:
                self.world.settings.undo_last_choice()
            self._page_index = self._page_before_press
            self._can_undo = self._exits_on_release = False
        if self._hold_duration_s < _DRAWING_HOLD_S:
            return self._render_page()
        from ledlife.drawing import Drawing
        from ledlife.saved_drawing import load_drawing

        self.world.settings.save()
        if isinstance(self._previous_mode, Drawing):
            return Drawing(self.world)  # empty
        return Drawing(self.world, load_drawing(self.picture.width, self.picture.height))

    def _get_choices(self, name: str) -> tuple[list[int], int]:
        """Return the values of the setting `name` in menu order, and the current value's index.

        The values are the presets, the board file's value and the current value.
        """
        current = getattr(self.world.settings, name)
        values = set(_PRESETS.get(name, [False, True]) + [getattr(config, name), current])
        choices = sorted(values, reverse=name == "step_ms")
        return choices, choices.index(current)

    def _cycle_value(self, name: str) -> None:
        choices, index = self._get_choices(name)
        self.world.settings.choose(name, choices[(index + 1) % len(choices)])

    def _save_and_exit(self) -> Mode:
        self.world.settings.save()
        return self._previous_mode

    def _render_page(self) -> Mode:
        settings, name = self.world.settings, _PAGES[self._page_index]
        _, index = self._get_choices(name)
        if name == "brightness":
            icons.draw_settings_page(self.picture, icons.SUN, icons.LIGHT, bar_length=index + 1)
        elif name == "step_ms":
            offset = self._tick_count % 8
            icons.draw_settings_page(
                self.picture, icons.ARROW, icons.SPEED, bar_length=index + 1, scroll_offset=offset
            )
        else:  # the power icon, for "at power-up", alternates with the play or pause icon
            icon = icons.PLAY if settings.ambient else icons.BARS
            label = icons.AUTO if settings.ambient else icons.PAUSE
            if self._tick_count % 3 == 1:
                icon = icons.POWER
            icons.draw_settings_page(self.picture, icon, label, bar_length=0)
        return self
