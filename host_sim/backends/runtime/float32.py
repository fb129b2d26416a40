"""A Pico's single-precision floats, which have about 7 digits where CPython's have 16.

Every float that a program can obtain is a Float, and arithmetic on a Float returns a Float. The
instrumentation converts literals, and each built-in module converts its return values.
"""

import array
from collections.abc import Callable, Iterator
from ctypes import c_float
from typing import Any, override

from host_sim.backends.runtime.float_text import format_float, round_decimal

_ARITHMETIC_OPERATORS = "add sub mul truediv floordiv mod divmod pow"
_COMPARISON_OPERATORS = "eq ne lt le gt ge"


class Float(float):
    __slots__ = ()

    def __new__(cls, value: Any = 0) -> Float:
        if isinstance(value, str | bytes):
            value = round_decimal(float(value))
        return float.__new__(cls, c_float(float(value)).value)

    @override
    def __repr__(self) -> str:
        return format_float(float(self))

    @override
    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        has_presentation_type = spec[-1] in "eEfFgGn%"
        return format(float(self), spec if has_presentation_type else spec + "g")

    @override
    def __round__(self, digits: Any = None) -> Any:
        if digits is None:
            return round(float(self))
        scale = Float(10.0**digits)
        return Float(round(float(self * scale), 0)) / scale


def to_float32(value: Any) -> Any:
    """Convert `value` to a Float if it is a float. Convert the items of a tuple recursively."""
    if type(value) is float:
        return float.__new__(Float, c_float(value).value)
    return tuple(map(to_float32, value)) if type(value) is tuple else value


def wrap_float32_result(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **kwargs: to_float32(function(*arguments, **kwargs))


def _wrap_operator(double_operator: Callable[[float, Any], Any]) -> Callable[[Float, Any], Any]:
    def apply_and_round(self: Float, other: Any) -> Any:
        if type(other) is int:  # an int is converted first, so a large one loses precision
            other = c_float(other).value
        return to_float32(double_operator(self, other))

    return apply_and_round


for _name in _ARITHMETIC_OPERATORS.split():
    setattr(Float, f"__{_name}__", _wrap_operator(getattr(float, f"__{_name}__")))
    setattr(Float, f"__r{_name}__", _wrap_operator(getattr(float, f"__r{_name}__")))
for _name in _COMPARISON_OPERATORS.split():
    setattr(Float, f"__{_name}__", _wrap_operator(getattr(float, f"__{_name}__")))
for _name in ("neg", "pos", "abs"):
    setattr(Float, f"__{_name}__", wrap_float32_result(getattr(float, f"__{_name}__")))
Float.__name__ = Float.__qualname__ = "float"
Float.__module__ = "builtins"


def divide(left: Any, right: Any) -> Any:
    """Return `left / right`, which is a Float if both operands are ints."""
    has_int_operands = isinstance(left, int) and isinstance(right, int)
    if has_int_operands and right == 0:  # Float's error message would mention floats
        raise ZeroDivisionError("divide by zero")
    return (Float(left) if has_int_operands else left) / right


def exponentiate(left: Any, right: Any) -> Any:
    """Return `left ** right`, which is a Float for ints with a negative exponent."""
    is_float_result = isinstance(left, int) and isinstance(right, int) and right < 0
    return (Float(left) if is_float_result else left) ** right


class Float32Array(array.array):  # type: ignore[type-arg]
    """A float array whose items are read as Floats."""

    @override
    def __getitem__(self, index: Any) -> Any:
        items = super().__getitem__(index)
        return Float(items) if isinstance(items, float) else type(self)(self.typecode, items)

    @override
    def __iter__(self) -> Iterator[Float]:
        return map(Float, super().__iter__())
