"""RGB colours of the LEDs, for exported images and the terminal UI."""

from collections.abc import Sequence

BACKGROUND_COLOUR = 14, 12, 12
_OFF_COLOUR, _ON_COLOUR = (48, 32, 32), (255, 48, 32)


def get_intensity(brightness: int) -> float:
    """Return the perceived intensity, from 0.45 to 1, of MAX7219 `brightness` 0 to 15.

    The curve is a square root, because the eye distinguishes low levels best.
    """
    return float(0.45 + 0.55 * (brightness / 15) ** 0.5)


def get_led_colour(intensity: float) -> list[int]:
    return interpolate_colour(_OFF_COLOUR, _ON_COLOUR, intensity)


def interpolate_colour(start: Sequence[int], end: Sequence[int], fraction: float) -> list[int]:
    return [round(a + (b - a) * fraction) for a, b in zip(start, end, strict=True)]
