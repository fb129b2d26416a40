"""Runs a script of input actions without the TUI, and prints or records the frames."""

import re
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from greenlet import getcurrent

from host_sim.backends.circuit.frame_capture import Frame
from host_sim.common import files, led_colours
from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.hardware.parts import Level, Wiring
from host_sim.payload.firmware_files import READY_MESSAGE
from host_sim.simulator import error_analysis, runtime_warnings, wiring_detection
from host_sim.simulator.actions import InputAction, PowerUp, Wait
from host_sim.simulator.program import ProgramKind
from host_sim.simulator.session import SimulatorSession

_DETECTION_DURATION_S = 10
_MIN_LAST_FRAME_MS = 500
_REPL_BANNER = re.compile(r"MicroPython v.*\nType \"help.*\n>>> ")  # printed on exit


def detect_wiring(session: SimulatorSession, reporter: Reporter) -> Wiring:
    """Run the program for `_DETECTION_DURATION_S`, and return the wiring that it set up."""
    pico = session.pico
    try:
        session.run_action(PowerUp())
        session.run_action(Wait(_DETECTION_DURATION_S * 1000))
        if not pico.display.is_enabled:
            raise UserError(runtime_warnings.format_display_inactive_warning(pico))
        if pins := wiring_detection.list_off_header_pins(pico):
            raise UserError(runtime_warnings.format_off_header_warning(pins[0]))
        reporter.warning(
            f"This is what the program set up in its first {_DETECTION_DURATION_S} seconds."
        )
        for part in wiring_detection.list_unpulled_inputs(pico):
            rail = "GND" if part.active_level == Level.HIGH else "3V3"
            reporter.warning(
                f"The program gives GP{part.pin} no pull, so a plain button there also needs "
                f"a resistor of 4.7 k from that pin to {rail}."
            )
        if wiring_detection.has_non_display_bus(pico):
            reporter.warning(
                "The program also sets up a bus, such as SPI, for a part that is not drawn. "
                "If that part has a CS wire, it is shown as an output."
            )
        return wiring_detection.create_detected_wiring(pico, session.get_parts())
    finally:
        pico.power_off()


def _run_actions(
    session: SimulatorSession,
    reporter: Reporter,
    actions: list[InputAction],
    on_frame: Callable[[Frame], None],
) -> int:
    """Power up, run `actions`, and call `on_frame` with each frame. Return the end time.

    All times are in ms since the first frame.
    """
    pico = session.pico
    start_ms: float | None = None

    def emit_frame(frame: Frame) -> None:
        nonlocal start_ms
        start_ms = frame.time_ms if start_ms is None else start_ms
        on_frame(frame._replace(time_ms=round(frame.time_ms - start_ms)))

    def echo_output(text: str) -> None:
        # A traceback that ends the run is printed later, as the error message.
        text = _REPL_BANNER.sub(
            "", text.replace(error_analysis.get_traceback(session.program, pico), "")
        )
        text = text.replace(f"{READY_MESSAGE}\n", "")  # redundant with the first frame
        reporter.echo(session.program.restore_file_name(text).expandtabs())
        if session.program.is_game:  # otherwise it restarts and fails until the action ends
            session.raise_if_failed()

    pico.on_frame, pico.on_print = emit_frame, echo_output
    try:
        with _report_stack_on_interrupt(session, reporter):
            session.run_action(PowerUp())
            if start_ms is None:
                emit_frame(Frame(pico.now_ms, pico.picture, pico.brightness))
            for action in actions:
                session.run_action(action)
    finally:
        if not _REPL_BANNER.sub("", pico.console).endswith("\n") and pico.console:
            reporter.status("")  # terminate the program's last output line
    if pico.display.is_in_use and not pico.display.is_enabled:
        raise UserError(runtime_warnings.format_display_inactive_warning(pico))
    assert start_ms is not None
    return round(pico.now_ms - start_ms)


@contextmanager
def _report_stack_on_interrupt(session: SimulatorSession, reporter: Reporter) -> Iterator[None]:
    """Report a user program's stack trace on SIGINT.

    KeyboardInterrupt is raised in the host greenlet, where the program cannot catch it.
    """
    host_greenlet = getcurrent()
    previous_handler = signal.signal(
        signal.SIGINT, lambda *_: host_greenlet.throw(KeyboardInterrupt)
    )
    try:
        yield
    except KeyboardInterrupt:
        if session.program.kind is not ProgramKind.GAME and (
            stack_trace := session.pico.get_stack_trace()
        ):
            reporter.status(
                f"\nStopped by Ctrl-C.\n{session.program.restore_file_name(stack_trace).strip()}"
            )
        raise
    finally:
        signal.signal(signal.SIGINT, previous_handler)


def _create_frame_printer(reporter: Reporter) -> Callable[[Frame], None]:
    """Return a callback that prints each frame, unless only its brightness has changed."""
    previous_picture = None

    def print_frame(frame: Frame) -> None:
        nonlocal previous_picture
        if frame.picture != previous_picture:
            previous_picture = frame.picture
            reporter.write_result(
                "\n".join([f"t={frame.time_ms / 1000:.3f}", *previous_picture, "", ""])
            )

    return print_frame


def print_frames(session: SimulatorSession, reporter: Reporter, actions: list[InputAction]) -> None:
    print_frame = _create_frame_printer(reporter)
    brightness_levels: set[int] = set()

    def on_frame(frame: Frame) -> None:
        brightness_levels.add(frame.brightness)
        print_frame(frame)

    _run_actions(session, reporter, actions, on_frame)
    if len(brightness_levels) > 1 and session.program.is_game:
        reporter.warning(
            f"The brightness moved between {min(brightness_levels)} and {max(brightness_levels)}, "
            f"and ended at {session.pico.brightness}. "
            "The screen and --gif show that, but these pictures do not."
        )


def record_gif(
    session: SimulatorSession, reporter: Reporter, actions: list[InputAction], path: Path
) -> None:
    from host_sim.export import gif

    files.validate_output_path(path, ".gif", session.program.list_input_paths())
    frames: list[Frame] = []

    def record_frame(frame: Frame) -> None:
        frames.append(frame)
        gif.validate_size(len(frames), len(frame.picture[0]), len(frame.picture))

    end_ms = _run_actions(session, reporter, actions, record_frame)
    width, height = len(frames[-1].picture[0]), len(frames[-1].picture)
    end_times_ms = [frame.time_ms for frame in frames[1:]] + [
        max(end_ms, frames[-1].time_ms + _MIN_LAST_FRAME_MS)
    ]
    timed_frames = []
    for frame, frame_end_ms in zip(frames, end_times_ms, strict=True):
        # An auto-detected display can grow leftwards, away from its input, so pad on the left.
        leds = "".join(row.rjust(width) for row in frame.picture)
        palette_indices = bytes(1 + frame.brightness if led == "#" else 0 for led in leds)
        timed_frames.append((palette_indices, round(frame_end_ms - frame.time_ms)))
    intensities = [0, *map(led_colours.get_intensity, range(16))]
    files.write_output(path, gif.encode_frames(timed_frames, width, height, intensities), ".gif")
    reporter.status(f"Wrote {path}.")
    print_frame = _create_frame_printer(reporter)
    for frame in frames:
        print_frame(frame)
