"""Formats tracebacks as MicroPython does, omitting the simulator's frames."""

import traceback
from collections.abc import Iterable
from types import FrameType

from host_sim.backends.runtime.processor import HOST_EXCEPTIONS, PROGRAM_PATH_PREFIX

_MAX_FRAME_COUNT = 30  # only the innermost frames are printed


def format_exception(error: BaseException) -> str:
    locations = _get_locations(traceback.walk_tb(error.__traceback__))
    try:
        message = str(error)
    except HOST_EXCEPTIONS:
        raise
    except BaseException:  # raised by the program's __str__
        message = ""
    if isinstance(error, SyntaxError):
        locations.append((error.filename or "", f"line {error.lineno}"))
        message = str(error.msg)
    # CPython has a subclass for each error number, such as FileNotFoundError.
    is_builtin_os_error = isinstance(error, OSError) and type(error).__module__ == "builtins"
    type_name = "OSError" if is_builtin_os_error else type(error).__name__
    return f"{_format_locations(locations)}{type_name}: {message}\n"


def format_stack(innermost_first: Iterable[FrameType]) -> str:
    """Return the traceback of a suspended program whose frames are `innermost_first`."""
    frames = reversed(list(innermost_first))
    return _format_locations(_get_locations((frame, frame.f_lineno) for frame in frames))


def _get_locations(frames: Iterable[tuple[FrameType, int]]) -> list[tuple[str, str]]:
    return [
        (frame.f_code.co_filename, f"line {line_number}, in {frame.f_code.co_name}")
        for frame, line_number in frames
    ]


def _format_locations(locations: list[tuple[str, str]]) -> str:
    lines = [
        f'  File "{file_name.removeprefix(PROGRAM_PATH_PREFIX)}", {position}\n'
        for file_name, position in locations
        if file_name.startswith(PROGRAM_PATH_PREFIX)
    ]
    return "Traceback (most recent call last):\n" + "".join(lines[-_MAX_FRAME_COUNT:])
