"""Input actions, such as a button press, and the virtual time that passes after each."""

from collections.abc import Iterator
from dataclasses import dataclass

from host_sim.backends.base import PicoBackend
from host_sim.backends.warnings import WarningKind
from host_sim.common.errors import UserError, quote_value

TAP_MS = 50  # the minimum time for which a button is pressed, and then released
MAX_DURATION_S = 10_000_000
_SERIAL_RESPONSE_MS = 100  # for the Pico to process serial input
_READ_TIMEOUT_MS = 1000  # for a program that polls a pin to read it


@dataclass(frozen=True)
class SetButtons:
    pins: tuple[int, ...]
    is_pressed: bool
    duration_ms: int = TAP_MS
    waits_for_read: bool = False  # lasts until the program has read the pins


@dataclass(frozen=True)
class SetKnob:
    pins: tuple[int, ...]
    position: float  # from 0 to 1
    duration_ms: int = TAP_MS
    waits_for_read: bool = False


@dataclass(frozen=True)
class PowerUp:
    pressed_pins: tuple[int, ...] = ()
    duration_ms: int = 0


@dataclass(frozen=True)
class SendLine:
    line: str
    duration_ms: int = _SERIAL_RESPONSE_MS


@dataclass(frozen=True)
class Interrupt:
    duration_ms: int = _SERIAL_RESPONSE_MS


@dataclass(frozen=True)
class Wait:
    duration_ms: int


type PartAction = SetButtons | SetKnob
type InputAction = PartAction | PowerUp | SendLine | Interrupt | Wait


def create_press(pins: tuple[int, ...]) -> list[SetButtons]:
    return [SetButtons(pins, is_pressed, waits_for_read=True) for is_pressed in (True, False)]


def create_hold(pins: tuple[int, ...], duration_s: float) -> list[SetButtons]:
    hold = SetButtons(pins, is_pressed=True, duration_ms=to_milliseconds(duration_s))
    return [hold, SetButtons(pins, is_pressed=False)]


def create_reboot(pressed_pins: tuple[int, ...]) -> list[InputAction]:
    if not pressed_pins:
        return [PowerUp()]
    return [PowerUp(pressed_pins, TAP_MS), SetButtons(pressed_pins, is_pressed=False)]


def create_turn(pins: tuple[int, ...], position: float) -> SetKnob:
    if not 0 <= position <= 1:
        raise UserError(f"A knob's position must be from 0 to 1, not {position:g}.")
    return SetKnob(pins, position)


def create_line(text: str) -> SendLine:
    line = text.expandtabs()
    if not line.isprintable():  # the Pico would interpret a control character as a command
        raise UserError(
            f"The line {quote_value(line)} has a control character. For Ctrl-C, use interrupt."
        )
    return SendLine(line)


def to_milliseconds(duration_s: float) -> int:
    if not 0 <= duration_s <= MAX_DURATION_S:
        raise UserError(f"The seconds must be from 0 to {MAX_DURATION_S}, not {duration_s:g}.")
    return round(duration_s * 1000)


def start_action(pico: PicoBackend, action: InputAction) -> None:
    """Apply `action` to `pico`, without advancing its clock."""
    match action:
        case SetButtons(pins, is_pressed):
            for pin in pins:
                pico.set_button(pin, is_pressed=is_pressed)
        case SetKnob([pin], position):
            pico.breadboard.set_knob(pin, position)
        case PowerUp(pressed_pins):
            start_action(pico, SetButtons(pressed_pins, is_pressed=True))
            pico.power_up()
        case SendLine(line):
            pico.send_bytes(line.encode(errors="replace") + b"\r")
        case Interrupt():
            pico.interrupt()


def iterate_action(pico: PicoBackend, action: InputAction) -> Iterator[float]:
    """Start `action`, and yield each duration in ms for which the caller must run `pico`."""
    pins = action.pins if isinstance(action, SetButtons | SetKnob) and action.waits_for_read else ()
    read_counts = {pin: pico.pads[pin].read_count for pin in pins}

    def list_unread_pins() -> list[int]:
        unread_pins = [
            pin for pin, count in read_counts.items() if pico.pads[pin].read_count == count
        ]
        return [pin for pin in unread_pins if pico.is_polling(pin)]

    start_action(pico, action)
    while pico.is_starting:
        yield 1
    deadline_ms = pico.now_ms + _READ_TIMEOUT_MS
    yield action.duration_ms
    if not list_unread_pins():
        return
    while list_unread_pins() and pico.now_ms < deadline_ms:
        yield 1
    if not list_unread_pins():
        yield TAP_MS - 1  # a program may read the pin again, to debounce it
    elif not isinstance(action, SetButtons) or action.is_pressed:  # it need not await a release
        change = "pressed" if isinstance(action, SetButtons) else "moved"
        for pin in list_unread_pins():
            pico.breadboard.warn(WarningKind.PIN_NEVER_READ, pin=pin, change=change)
