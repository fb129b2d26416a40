"""Argument conversions with MicroPython's rules and error messages."""

import operator
import sys
from typing import Any

from host_sim.backends.runtime.processor import PROGRAM_PATH_PREFIX


def to_int(value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"can't convert {type(value).__name__} to int") from None


def seconds_to_ms(seconds: Any) -> int:
    if not isinstance(seconds, int | float):
        raise TypeError(f"can't convert {type(seconds).__name__} to float")
    return int(1000 * seconds)


def as_buffer(buffer: Any) -> memoryview:
    """Return a byte view of `buffer`. On a Pico, str and FrameBuffer are buffers too."""
    if isinstance(buffer, str):
        return memoryview(buffer.encode(errors="surrogateescape"))
    try:
        return memoryview(getattr(buffer, "__memory__", buffer)).cast("B")
    except TypeError:
        raise TypeError("object with buffer protocol required") from None


def to_utf8_bytes(text: Any) -> bytes:
    """Return `text` as bytes. MicroPython accepts bytes wherever it expects a str."""
    if not isinstance(text, str | bytes):
        raise TypeError(f"can't convert '{type(text).__name__}' object to str implicitly")
    return bytes(as_buffer(text))


def set_attribute_guarded(instance: object, name: str, value: object) -> None:
    """Implement `__setattr__` for machine's classes. On a Pico, `led.value = 1` is an error."""
    is_program_caller = sys._getframe(1).f_code.co_filename.startswith(PROGRAM_PATH_PREFIX)
    # An instance of a program's subclass accepts any attribute.
    is_subclass = vars(type(instance)).get("__setattr__") is not set_attribute_guarded
    if is_program_caller and not is_subclass:
        raise AttributeError(f"'{type(instance).__name__}' object has no attribute '{name}'")
    object.__setattr__(instance, name, value)
