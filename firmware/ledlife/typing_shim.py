"""Names for annotations and decorators, since MicroPython has no `typing` module."""

import sys

ON_PICO = sys.implementation.name == "micropython"
TYPE_CHECKING = False  # mypy treats this as True
if TYPE_CHECKING or not ON_PICO:
    from collections.abc import Callable, Iterator
    from typing import Any, Protocol, TypeVar

    Field = list[int]  # see field.py
    Ticks = Any  # the opaque value of ticks_ms()
    Function = TypeVar("Function")

    class ptr8(Protocol):  # noqa: N801  # in viper, a pointer to bytes
        def __setitem__(self, index: int, byte: int) -> None: ...

else:  # MicroPython never evaluates an annotation, so any value works
    Callable = Iterator = Field = Ticks = ptr8 = None

ptr32 = Field  # in viper, a pointer to 32-bit words
const = int
__all__ = [
    "ON_PICO",
    "Callable",
    "Field",
    "Iterator",
    "Ticks",
    "const",
    "micropython",
    "ptr8",
    "ptr32",
]


# MicroPython's compiler recognises `@micropython.viper` and `const(...)` by name, and never looks
# them up. Only CPython calls these no-op stubs.
class micropython:  # noqa: N801
    @staticmethod
    def viper(function: "Function") -> "Function":
        return function

    native = viper
