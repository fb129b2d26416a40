"""`array` and `bytearray`, where MicroPython's differ from CPython's."""

import array
from typing import Any, override

from host_sim.backends.runtime.conversions import as_buffer, to_int
from host_sim.backends.runtime.float32 import Float32Array


def _create_array(array_class: type, typecode: str, *items: Any) -> Any:
    if array_class is Array and typecode in ("f", "d"):
        array_class = type("array", (Array, Float32Array), {})
    return array.array.__new__(array_class, typecode, *items)


Array = type("array", (array.array,), {"__new__": _create_array})


class _BytearrayMeta(type):
    @override
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, bytearray)


class Bytearray(bytearray, metaclass=_BytearrayMeta):
    """A bytearray that truncates values to their low byte, which scrolling code relies on."""

    def __init__(self, source: Any = b"", *encoding: str) -> None:
        source = getattr(source, "__memory__", source)  # the buffer of a FrameBuffer
        if not isinstance(source, int | str | bytes | bytearray | memoryview | array.array):
            source = [to_int(value) & 0xFF for value in source]
        super().__init__(source, *encoding)

    @override
    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value & 0xFF if isinstance(value, int) else value)

    @override
    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return item if isinstance(item, int) else Bytearray(item)

    @override
    def __add__(self, other: Any) -> Bytearray:
        return Bytearray(super().__add__(as_buffer(other)))

    @override
    def append(self, value: Any) -> None:
        super().append(to_int(value) & 0xFF)

    @override
    def extend(self, items: Any) -> None:
        super().extend(Bytearray(items.encode() if isinstance(items, str) else items))

    @override
    def __repr__(self) -> str:
        return f"bytearray({bytes(self)!r})"

    __str__ = __repr__
