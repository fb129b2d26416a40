"""`led-life flash`: connects to a Pico, uploads the game or a program, and starts it."""

import re
import time

from serial import SerialBase

from host_sim.board.loader import format_command
from host_sim.board.schema import Board
from host_sim.common.errors import UserError
from host_sim.common.reporter import Prompter, Reporter
from host_sim.deploy import micropython_installer, pico_target, rescue
from host_sim.hardware.pico_models import PicoModel
from host_sim.payload.builder import Payload
from host_sim.payload.firmware_files import READY_MESSAGE, SETTINGS_PATH
from host_sim.payload.sync_plan import SyncPlan
from host_sim.transport import bootsel_drives, serial_ports
from host_sim.transport.raw_repl import PicoConnection
from ledlife import settings

_WATCH_HINT = (
    "To see what the Pico prints, and have each save flashed, add --watch (or `make watch`)."
)

# The game has failed if either pattern matches. Any other output may come from the user's boot.py.
_REPL_PROMPT_PATTERN = re.escape('Type "help()" for more information.\n>>> ')
_GAME_TRACEBACK_PATTERN = (
    r'File "(main\.py|.*ledlife/).*\n'  # File "lib/ledlife/loop.py", line 7, in run_game_loop
    r"(  .*\n)*"  # further stack frames
    r"\w.*\n"  # ValueError: invalid pin
)
_GAME_STARTUP_END_PATTERN = (
    f"{re.escape(READY_MESSAGE)}|{_REPL_PROMPT_PATTERN}|{_GAME_TRACEBACK_PATTERN}"
)
_UNCAUGHT_EXCEPTION_PATTERN = re.compile(f"Traceback.*{_REPL_PROMPT_PATTERN}", re.DOTALL)
_STARTUP_FAILURE_TEMPLATE = "The files were uploaded, but the {} did not start"
GAME_STARTUP_TIMEOUT_S = 120  # a real Pico takes 1 s, an emulated one 30 s
PROGRAM_STARTUP_TIMEOUT_S = 3  # short, because a program need not print anything


def open_pico_port(
    port: str | None, model: PicoModel | None, prompter: Prompter, *, assume_yes: bool
) -> SerialBase:
    """Open the Pico's serial port. If it is in BOOTSEL mode, install MicroPython first."""
    try:
        return serial_ports.open_port(port)
    except serial_ports.PortNotFoundError:
        if not bootsel_drives.is_any_attached():
            raise
    return micropython_installer.install_micropython(port, model, prompter, assume_yes=assume_yes)


def validate_connection(pico: PicoConnection, reporter: Reporter) -> None:
    """Report the Pico's port, and raise UserError if an interrupted rescue left its image."""
    reporter.info(f"Found a Pico on {pico.device}.")
    if rescue.has_idle_image(pico):
        raise UserError(
            "A rescue was interrupted, so this Pico's MicroPython starts no program. To complete "
            "it, run `led-life flash --rescue`. Nothing was changed."
        )


def flash_game(pico: PicoConnection, payload: Payload, reporter: Reporter) -> None:
    plan = pico_target.upload_payload(payload, pico, reporter)
    settings_data = pico_target.read_file(pico, SETTINGS_PATH, settings.MAX_FILE_BYTES)
    reporter.info("Verified. Starting the game.")
    validate_start_directory("game", pico, plan)
    output = _restart_and_read(pico, _GAME_STARTUP_END_PATTERN, GAME_STARTUP_TIMEOUT_S, reporter)
    if READY_MESSAGE not in output:
        raise _create_startup_error("game", output)
    reporter.info(_get_last_lines(output))
    reporter.info(_format_settings_summary(payload.board, settings_data))
    reporter.info(
        f"If the display is dark or wrong, run {format_command('check', payload.board.path)}."
    )
    reporter.info(_WATCH_HINT)


def flash_program(
    pico: PicoConnection, payload: Payload, program_name: str, reporter: Reporter
) -> None:
    plan = pico_target.upload_payload(payload, pico, reporter)
    reporter.info("Verified. Starting the program.")
    validate_start_directory("program", pico, plan)
    output = _restart_and_read(pico, _REPL_PROMPT_PATTERN, PROGRAM_STARTUP_TIMEOUT_S, reporter)
    if _UNCAUGHT_EXCEPTION_PATTERN.search(output):
        raise _create_startup_error("program", output)
    if output.strip():
        reporter.info(_get_last_lines(output))
    reporter.info(f"Installed {program_name}. `led-life flash` alone reinstalls the game.")
    reporter.info(
        "If the display is dark or wrong, `led-life check` (or `make check`) finds its pins."
    )
    reporter.info(_WATCH_HINT)


def _format_settings_summary(board: Board, settings_data: bytes) -> str:
    """Describe the effective settings: those of `board`, with the overrides in `settings_data`."""
    board_values = {
        "brightness": board.display.brightness,
        "step_ms": board.game.step_ms,
        "ambient": board.game.ambient,
    }
    effective_values = dict(board_values)
    lines = []
    # An override applies only while the board file has the value that it had when it was saved.
    for name, (override, saved_board_value) in settings.parse_saved_settings(settings_data).items():
        override_text = _format_setting(name, override)
        board_text = _format_setting(name, board_values[name])
        if saved_board_value == board_values[name]:
            effective_values[name] = override
            lines.append(
                f"Keeping {override_text}, set with the buttons. The board file has {board_text}."
            )
        elif override != board_values[name]:
            lines.append(
                f"The board file now has {board_text}, which replaces the saved {override_text}."
            )
    details = [
        f"{board.bounds.width}x{board.bounds.height}",
        f"rule {board.rule}",
        *(_format_setting(name, value) for name, value in effective_values.items()),
    ]
    return "\n".join([*lines, f"Installed board {board.name}: {', '.join(details)}."])


def _format_setting(name: str, value: int) -> str:
    if name == "ambient":
        return f"{'ambient mode' if value else 'stopped'} at power-up"
    return f"brightness {value}" if name == "brightness" else f"{value} ms a generation"


def _restart_and_read(
    pico: PicoConnection, end_pattern: str, timeout_s: float, reporter: Reporter
) -> str:
    """Restart the Pico and return its output, once `end_pattern` matches or after `timeout_s`."""
    pico.restart()
    received, output = b"", ""
    deadline = time.monotonic() + timeout_s
    try:
        pico.serial_port.timeout = 0.05
        while time.monotonic() < deadline and not re.search(end_pattern, output):
            received += pico.serial_port.read(4096)
            output = received.decode(errors="replace").replace("\r", "")
    except serial_ports.PORT_ERRORS:
        reporter.info(
            "The Pico disconnected from USB, as it does when it is unplugged, reset or suspended."
        )
    return output


def validate_start_directory(payload_kind: str, pico: PicoConnection, plan: SyncPlan) -> None:
    """Raise UserError if boot.py changes directory, unless `plan` replaced or removed boot.py.

    `payload_kind` is "game" or "program", for the error message.
    """
    is_boot_py_changed = "boot.py" in plan.stale_files or "boot.py" in dict(plan.writes)
    if pico.start_directory != "/" and not is_boot_py_changed:
        raise UserError(
            f"{_STARTUP_FAILURE_TEMPLATE.format(payload_kind)}: the Pico's boot.py changes "
            f"directory to {pico.start_directory}, so MicroPython looks for main.py there. Remove "
            'the os.chdir from boot.py, or end it with os.chdir("/"), and plug the Pico in again.'
        )


def _create_startup_error(payload_kind: str, output: str) -> UserError:
    prefix = _STARTUP_FAILURE_TEMPLATE.format(payload_kind)
    last_lines = _get_last_lines(output)
    is_boot_py_error = 'File "boot.py"' in output and 'File "main.py"' not in output
    if is_boot_py_error and ">>> " in output:
        return UserError(
            f"{prefix}: the Pico's boot.py fails, so MicroPython skips main.py. Fix or rename "
            f"boot.py, and plug the Pico in again.\n{last_lines}"
        )
    return UserError(f"{prefix}:\n{last_lines or 'The Pico printed nothing.'}")


def _get_last_lines(output: str) -> str:
    return "\n".join(output.strip().splitlines()[-40:])
