"""Maps keys and mouse drags to knobs. The arrow keys drive two knobs as joystick axes."""

from collections.abc import Mapping

from host_sim.hardware.parts import Part
from host_sim.simulator.actions import SetKnob, create_turn
from host_sim.tui.playback import PlaybackClock

_TURN_STEP = 0.05
# Longer than the key repeat interval, but only one sample for a program that polls every 100 ms.
_DEFLECTION_MS = 90
_ARROW_SYMBOLS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}
# Each orientation has, for each axis, the keys for its minimum and maximum.
_JOYSTICK_ORIENTATIONS = (
    (("left", "right"), ("up", "down")),
    (("up", "down"), ("left", "right")),
    (("left", "right"), ("down", "up")),
    (("down", "up"), ("left", "right")),
    (("right", "left"), ("up", "down")),
    (("up", "down"), ("right", "left")),
    (("right", "left"), ("down", "up")),
    (("down", "up"), ("right", "left")),
)


class KnobInput:
    def __init__(self, playback: PlaybackClock) -> None:
        self.positions: Mapping[Part, float] = {}  # from the latest snapshot
        self._playback = playback
        self._selected_index = 0
        self._orientation_index = 0
        self._requested_positions: dict[int, float] = {}  # by pin

    @property
    def parts(self) -> list[Part]:
        return list(self.positions)

    @property
    def selected_knob(self) -> Part:
        """The knob that the "," and "." keys turn."""
        return self.parts[self._selected_index % len(self.parts)]

    def select_knob(self, knob: Part) -> None:
        self._selected_index = self.parts.index(knob)

    def _get_axis_keys(self) -> dict[Part, tuple[str, str]]:
        self_centring_knobs = [knob for knob in self.parts if knob.centre_position is not None]
        return dict(
            zip(
                self_centring_knobs or self.parts,
                _JOYSTICK_ORIENTATIONS[self._orientation_index],
                strict=False,
            )
        )

    def format_arrow_keys(self, knob: Part) -> str:
        return "".join(_ARROW_SYMBOLS[key] for key in self._get_axis_keys().get(knob, ()))

    def select_next_knob(self, _: str) -> None:
        self._selected_index += 1

    def cycle_orientation(self, _: str) -> None:
        self._orientation_index = (self._orientation_index + 1) % len(_JOYSTICK_ORIENTATIONS)

    def turn_selected_knob(self, key: str) -> None:
        if not self.parts:
            return
        knob, is_increase = self.selected_knob, key in ".>"
        if knob.centre_position is None:
            self.set_position(
                knob, self._get_rest_position(knob) + (_TURN_STEP if is_increase else -_TURN_STEP)
            )
        else:
            self._deflect_knob(knob, 1 if is_increase else 0)

    def deflect_joystick(self, key: str) -> None:
        for knob, keys in self._get_axis_keys().items():
            if key in keys:
                self._deflect_knob(knob, keys.index(key))

    def set_position(self, knob: Part, position: float) -> None:
        self.set_exact_position(knob, round(min(max(position, 0), 1), 2))

    def set_exact_position(self, knob: Part, position: float) -> None:
        self._playback.replace_actions(create_turn((knob.pin,), position))
        self._requested_positions[knob.pin] = position

    def release_knob(self, knob: Part) -> None:
        if knob.centre_position is not None and knob.pin in self._requested_positions:
            self._deflect_knob(knob, self._requested_positions.pop(knob.pin))

    def _deflect_knob(self, knob: Part, position: float) -> None:
        """Hold `knob` at `position` until the program reads it, then return it to rest."""
        deflection = SetKnob((knob.pin,), position, duration_ms=_DEFLECTION_MS, waits_for_read=True)
        self._playback.replace_actions(
            deflection, SetKnob((knob.pin,), self._get_rest_position(knob))
        )

    def _get_rest_position(self, knob: Part) -> float:
        if knob.centre_position is not None:
            return knob.centre_position
        return self._requested_positions.setdefault(knob.pin, self.positions[knob])
