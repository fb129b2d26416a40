"""Warnings about a running program: the simulator's assumptions, and probable mistakes."""

from typing import NamedTuple

from host_sim.backends.base import PicoBackend
from host_sim.hardware.parts import Level
from host_sim.simulator import warning_messages, wiring_detection
from host_sim.simulator.program import LoadedProgram

_NO_FRAME_WARNING = (
    "The program has sent no picture yet, so the LEDs are random. Is show() missing?"
)
_FIRST_FRAME_TIMEOUT_MS = 1000


class SessionWarning(NamedTuple):
    text: str
    is_wiring: bool = False


def list_warnings(program: LoadedProgram, pico: PicoBackend) -> list[SessionWarning]:
    warnings = [SessionWarning(text) for text in program.payload.warnings]
    if board_text := wiring_detection.format_detected_board(pico):
        text = f"The simulator wired itself to the program, as this board file:\n{board_text}"
        warnings.append(SessionWarning(text, is_wiring=True))
    messages = [
        format_off_header_warning(pin) for pin in wiring_detection.list_off_header_pins(pico)
    ]
    if not pico.is_starting:
        messages += _list_pull_warnings(pico)
    messages += filter(None, map(program.explain_exclusion, pico.missing_files))
    messages += map(warning_messages.format_warning, pico.breadboard.warnings)
    return warnings + [SessionWarning(program.restore_file_name(message)) for message in messages]


def format_off_header_warning(pin: int) -> str:
    return (
        f"The program drives its display through GP{pin}, which is not on the Pico's header. "
        "Change that pin in the program to one from 0 to 22 or 26 to 28."
    )


def _list_pull_warnings(pico: PicoBackend) -> list[str]:
    inputs = wiring_detection.list_unpulled_inputs(pico)
    if not pico.wiring.auto_detect:  # the board file specifies the active level
        inputs = [part for part in inputs if part.active_level == Level.LOW]
    if not inputs:
        return []
    pins = ", ".join(f"GP{part.pin}" for part in inputs)
    idle_level, rail = (
        (Level.LOW, "3V3") if inputs[0].active_level == Level.HIGH else (Level.HIGH, "GND")
    )
    message = (
        f"The program gives no pull to its input on {pins}. The simulator assumes that a "
        f"resistor holds it {idle_level}, and that a press joins it to {rail}."
    )
    if pico.wiring.auto_detect:
        message += " To flip that, press f on the screen, or set `pressed` in a board file."
    return [message]


def format_display_inactive_warning(pico: PicoBackend) -> str:
    display = pico.display
    if display.is_addressed:
        return (
            "The program talks to the display on the right pins, but never wakes it. A MAX7219 "
            "stays dark until 1 is written to its register 12."
        )
    if display.bus_detector.has_latched_single_byte:
        return (
            "The Pico never lit the display. CS rose after 8 bits, but a MAX7219 takes 16: "
            "send the register and its value before you raise CS."
        )
    if not pico.wiring.auto_detect:
        return (
            f"The Pico never lit the display, which the board wires with {display.bus}. "
            "With no --board, the simulator finds a program's pins for itself."
        )
    hint = "Is the program waiting for more time, or for a button?"
    if pico.is_at_prompt:
        hint = "The program has ended."
    return f"The Pico never lit the display: nothing was sent to a MAX7219 on any pin. {hint}"


def list_display_warnings(pico: PicoBackend) -> list[SessionWarning]:
    """Return the warnings that only the TUI shows, because they may be transient."""
    display = pico.display
    if not display.is_enabled:
        return (
            []
            if pico.is_awaiting_input_line or not display.is_in_use
            else [SessionWarning(format_display_inactive_warning(pico))]
        )
    if not display.has_digit_data and pico.now_ms - display.last_frame_ms > _FIRST_FRAME_TIMEOUT_MS:
        return [SessionWarning(_NO_FRAME_WARNING)]
    return []
