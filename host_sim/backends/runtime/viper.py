"""Viper's pointers and casts."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from host_sim.backends.runtime.conversions import as_buffer, to_int
from host_sim.backends.runtime.processor import halt_unsupported


class _Pointer:
    def __init__(self, typecode: Any, item_size: int, target: Any) -> None:
        if isinstance(target, int):
            halt_unsupported("a viper pointer to an address")
        self.__memory__ = data = as_buffer(target)
        self._items = data[: len(data) // item_size * item_size].cast(typecode)
        self._mask = (1 << 8 * item_size) - 1

    def __getitem__(self, index: int) -> Any:
        return self._items[index]

    def __setitem__(self, index: int, value: int) -> None:
        self._items[index] = value & self._mask


CASTS: dict[str, Callable[[Any], Any]] = {
    "ptr8": functools.partial(_Pointer, "B", 1),
    "ptr16": functools.partial(_Pointer, "H", 2),
    "ptr32": functools.partial(_Pointer, "I", 4),
    "uint": lambda value: to_int(value) & 0xFFFFFFFF,
}


def wrap_viper_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `function` so that each argument is cast as its annotation in CASTS specifies."""
    code = function.__code__
    parameter_names = code.co_varnames[: code.co_argcount]
    annotations = [function.__annotations__.get(name, "") for name in parameter_names]
    casts = [CASTS.get(annotation, lambda value: value) for annotation in annotations]

    def call_with_casts(*arguments: Any) -> Any:
        if len(arguments) != len(casts):
            raise TypeError(
                f"function takes {len(casts)} positional arguments but {len(arguments)} were given"
            )
        return function(*map(operator.call, casts, arguments, strict=True))

    return call_with_casts
