"""Debounces the buttons and generates their events. It reads no pin and no clock."""

from ledlife import config

RANDOMIZE, START_STOP = "Randomize", "Start/Stop"
# Each button's name and GP number. Bit n of a `pressed_mask` is 1 while BUTTONS[n] is pressed.
BUTTONS = [
    (RANDOMIZE, config.randomize),
    (START_STOP, config.start_stop),
]
BOTH = RANDOMIZE + "+" + START_STOP  # a hold of several buttons joins their names
PRESS, HOLD, RELEASE, ALL_RELEASED = "press", "hold", "release", "all released"

_PRESS_DEBOUNCE_MS = 3  # outlasts a 1 ms glitch, even with a clock resolution of 1 ms
_RELEASE_DEBOUNCE_MS = 15  # outlasts 10 ms of bounce
_HOLD_MS = 1000
_MAX_BOUNCE_MS = 10  # a hold of exactly 1 s counts, even if it began with a bounce


class Button:
    def __init__(self, name: str, mask: int, pressed_mask: int) -> None:
        self.name, self.mask = name, mask
        self.raw_pressed = bool(pressed_mask & mask)
        self.pressed = self.raw_pressed  # debounced
        self.stable_ms = 0  # since raw_pressed changed

    def get_timeout_ms(self) -> int:
        return (_PRESS_DEBOUNCE_MS if self.raw_pressed else _RELEASE_DEBOUNCE_MS) - self.stable_ms


class ButtonDebouncer:
    def __init__(self, pressed_mask: int) -> None:
        self._buttons = [
            Button(name, 1 << index, pressed_mask) for index, (name, _) in enumerate(BUTTONS)
        ]
        self._active: list[Button] = []  # pressed after power-up, and not yet released
        self._next_hold_ms = _HOLD_MS

    def get_pressed_names(self) -> list[str]:
        return [button.name for button in self._buttons if button.pressed]

    def update_state(self, elapsed_ms: int, pressed_mask: int) -> list[tuple[str, str]]:
        """Advance by `elapsed_ms`, then sample `pressed_mask`. Return (event, name) pairs."""
        events = []
        if self._active:
            self._next_hold_ms -= elapsed_ms
        for button in self._buttons:
            if button.raw_pressed != button.pressed:
                button.stable_ms += elapsed_ms
                if button.get_timeout_ms() <= 0:
                    events += self._commit_state(button)
        if self._next_hold_ms <= 0 and self._active and self._is_holding():
            overdue_ms = -self._next_hold_ms % _HOLD_MS
            self._next_hold_ms = _HOLD_MS - overdue_ms  # HOLD repeats each second
            names = [button.name for button in self._buttons if button in self._active]
            events.append((HOLD, "+".join(names)))
        for button in self._buttons:
            if button.raw_pressed != bool(pressed_mask & button.mask):
                button.raw_pressed, button.stable_ms = not button.raw_pressed, 0
        return events

    def get_timeout_ms(self) -> int:
        """Return the time until update_state() is due, if no pin changes."""
        timeout_ms = self._next_hold_ms if self._active and self._is_holding() else _HOLD_MS
        for button in self._buttons:
            if button.raw_pressed != button.pressed:
                timeout_ms = min(timeout_ms, button.get_timeout_ms())
        return timeout_ms

    def _is_holding(self) -> bool:
        return all(button.raw_pressed for button in self._active)

    def _commit_state(self, button: Button) -> list[tuple[str, str]]:
        """Accept the raw state of `button`, which has stopped bouncing, and return its events."""
        button.pressed = button.raw_pressed
        if not button.pressed and button not in self._active:  # it was pressed at power-up
            return []
        self._next_hold_ms = _HOLD_MS - _MAX_BOUNCE_MS - button.stable_ms
        if button.pressed:
            self._active.append(button)
            return [(PRESS, button.name)]
        self._active.remove(button)
        release = RELEASE, button.name
        return [release] if self._active else [release, (ALL_RELEASED, "")]
