"""Analyses the error that stopped a program: its source location, and a suggested fix."""

import re
from pathlib import Path
from typing import NamedTuple

from host_sim.backends.base import PicoBackend
from host_sim.common.errors import UserError, format_suggestion
from host_sim.hardware.pinout import HEADER_PINS, get_spi_pins
from host_sim.payload.builder import PROGRAM_DRIVER_PATH
from host_sim.simulator.program import LoadedProgram

# File "main.py", line 9
_TRACEBACK_FRAME = re.compile(r'File "(?P<path>[^"\n]+)", line (?P<line>\d+)')
# ValueError: Brightness out of range
_EXCEPTION_LINE = re.compile(r"^(?!Traceback)\S.*", re.MULTILINE)
_MISSING_MODULE = re.compile(r"ImportError: no module named '(?P<name>[\w.]+)'")
# AttributeError: 'Matrix8x8' object has no attribute 'set_rotation'
_MISSING_ATTRIBUTE = re.compile(
    r"(?:has no attribute '|can't import name |named 'max7219\.)(?P<name>\w+)"
)
_CIRCUITPYTHON_MODULE = re.compile(
    r"board|busio|digitalio|analogio|pwmio|displayio|microcontroller|adafruit_.*"
)
_METHOD_ASSIGNMENT = re.compile(r"\.(value|freq|duty_u16) *=(?!=)")  # led.value = 1
_BAD_PIN = re.compile(r"ValueError: bad (?P<signal>SCK|MOSI|MISO) pin")
_DRIVER_ATTRIBUTES = "Matrix8x8 show brightness fill pixel text scroll line hline vline rect blit"
_OTHER_DRIVER_HINT = "If the program was written for another driver, put that max7219.py beside it."
# The emulated Pico has no radio, second core or sensors.
_UNEMULATED_MODULES = {"_thread", "bluetooth", "dht", "ds18x20", "network", "ntptime", "onewire"}
_UNEMULATED_MODULES |= {"requests", "urequests", "socket", "ssl"}
_UNREPLACEABLE_MODULES = ("asyncio", "machine", "micropython", "os", "rp2", "sys")


class ProgramError(UserError):
    """The program on the Pico failed. The message holds its traceback."""


class ErrorReport(NamedTuple):
    message: str
    location: str = ""  # the user's file and line
    code: str = ""  # the source text of that line
    hint: str | None = None  # a suggested fix


def get_traceback(program: LoadedProgram, pico: PicoBackend) -> str:
    """Return the traceback that counts as the program's failure, or "" if there is none."""
    output = pico.console_buffer.recent_text
    # The game prints an exception and restarts, which still counts as a failure.
    if program.is_game and not pico.was_interrupted and "Traceback" in output:
        return pico.failure_traceback or output[output.rindex("Traceback") :]
    return pico.failure_traceback or ""


def raise_if_failed(program: LoadedProgram, pico: PicoBackend) -> None:
    """Raise ProgramError if `program` failed, or UserError if it used an unsupported feature."""
    if pico.unsupported_feature:
        raise UserError(_format_unsupported_feature(program, pico))
    if report := find_program_error(program, pico):
        traceback = program.restore_file_name(get_traceback(program, pico)).strip()
        subject = "firmware" if program.is_game else "program"
        raise ProgramError(f"The {subject} failed:\n{traceback}\n{report.hint or ''}".strip())


def find_program_error(program: LoadedProgram, pico: PicoBackend) -> ErrorReport | None:
    if pico.unsupported_feature:
        return ErrorReport(
            _format_unsupported_feature(program, pico),
            *_find_user_line(program, pico.unsupported_feature),
        )
    traceback = get_traceback(program, pico)
    return _analyse_traceback(program, traceback) if traceback else None


def find_callback_error(program: LoadedProgram, pico: PicoBackend) -> ErrorReport | None:
    """Return the latest error in a callback. It is not fatal, so only the TUI shows it."""
    if not pico.callback_traceback:
        return None
    report = _analyse_traceback(program, pico.callback_traceback)
    return report._replace(hint=report.hint or "This was in a callback, so the program continues.")


def _analyse_traceback(program: LoadedProgram, traceback: str) -> ErrorReport:
    message = _EXCEPTION_LINE.search(traceback)
    report = ErrorReport(message[0] if message else "", *_find_user_line(program, traceback))
    return report._replace(hint=_suggest_fix(program, report))


def _find_user_line(program: LoadedProgram, traceback: str) -> tuple[str, str]:
    """Return the location and source text of the innermost frame of `traceback` in a user file.

    Both are empty if every frame is in a supplied library.
    """
    for frame in reversed(list(_TRACEBACK_FRAME.finditer(traceback))):
        path, line_number = frame["path"].lstrip("/"), int(frame["line"])
        if source := program.find_user_file(path):
            lines = program.payload.files[path].decode(errors="replace").split("\n")
            code = lines[line_number - 1].strip() if 0 < line_number <= len(lines) else ""
            return f"{_shorten_path(source)}, line {line_number}", code
    return "", ""


def _shorten_path(path: Path) -> Path:
    working_directory = Path.cwd()
    return path.relative_to(working_directory) if path.is_relative_to(working_directory) else path


def _suggest_fix(program: LoadedProgram, report: ErrorReport) -> str | None:
    """Return a hint if `report` matches a common mistake."""
    method = _METHOD_ASSIGNMENT.search(report.code)
    if method and report.message.endswith(f"has no attribute '{method[1]}'"):
        return f"In MicroPython this is a call. Write .{method[1]}(...), with no =."
    if bad_pin := _BAD_PIN.match(report.message):
        return _format_spi_pin_hint(bad_pin["signal"])
    missing_module = _MISSING_MODULE.match(report.message)
    return _suggest_driver_fix(program, report) or (
        _suggest_module_fix(program, missing_module["name"]) if missing_module else None
    )


def _format_spi_pin_hint(signal_name: str) -> str:
    spi0_pins, spi1_pins = (
        ", ".join(f"GP{pin}" for pin in get_spi_pins(bus, signal_name) if pin in HEADER_PINS)
        for bus in (0, 1)
    )
    return (
        f"For {signal_name}, SPI(0) has {spi0_pins}, and SPI(1) has {spi1_pins}. "
        "SoftSPI can use any pin."
    )


def _suggest_driver_fix(program: LoadedProgram, report: ErrorReport) -> str | None:
    driver_path = program.find_user_file("max7219.py")
    if (
        driver_path
        and not program.payload.files["max7219.py"].strip()
        and _MISSING_ATTRIBUTE.search(report.message)
    ):
        return (
            f"{_shorten_path(driver_path)} is empty. Delete it, and the usual driver is supplied."
        )
    if PROGRAM_DRIVER_PATH not in program.payload.files or program.find_user_file(
        PROGRAM_DRIVER_PATH
    ):
        return None
    missing_attribute = _MISSING_ATTRIBUTE.search(report.message)
    has_wrong_arguments = report.message.startswith("TypeError") and "Matrix8x8(" in report.code
    if missing_attribute and re.search("Matrix8x8|max7219", report.message + report.code):
        name = missing_attribute["name"]
        suggestion = format_suggestion(name, _DRIVER_ATTRIBUTES.split())
        return f"The supplied max7219 driver has no {name}.{suggestion} {_OTHER_DRIVER_HINT}"
    if has_wrong_arguments:
        return (
            f"The supplied max7219 driver takes Matrix8x8(spi, cs, modules). {_OTHER_DRIVER_HINT}"
        )
    return None


def _suggest_module_fix(program: LoadedProgram, name: str) -> str:
    if _CIRCUITPYTHON_MODULE.fullmatch(name):
        return "This is a CircuitPython program. LED Life runs MicroPython, whose modules differ."
    if program.is_emulated and name in _UNEMULATED_MODULES:
        return "The emulated Pico has no radio. Without --emulate, there is a stub for one."
    if exclusion_reason := program.explain_exclusion(name, is_module=True):
        return exclusion_reason
    module_path = name.replace(".", "/") + ".py"
    return f"The simulator has no such module. Put {module_path} beside the program."


def _format_unsupported_feature(program: LoadedProgram, pico: PicoBackend) -> str:
    feature = program.restore_file_name(pico.unsupported_feature or "")
    module = re.split(r"[. ]", feature)[0]
    unemulated_modules = ", ".join(sorted(_UNEMULATED_MODULES & {module, *pico.imported_modules}))
    hints = []
    if not unemulated_modules:
        hints.append("Add --emulate (in a test, emulated=True) to run it on real MicroPython.")
    if feature.startswith(f"{module}.") and module not in _UNREPLACEABLE_MODULES:
        hints.append(f"A {module}.py of your own, beside the program, can replace the module.")
    if not hints:
        hints.append(
            f"--emulate cannot help with {unemulated_modules}, so try that part on a real Pico."
        )
    return (
        f"The virtual Pico does not model {feature}. That is a limit of the simulator, not a fault "
        f"in the program. {' '.join(hints)}"
    )
