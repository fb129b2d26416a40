"""The `struct` module, which on a Pico validates less than CPython's."""

import re
import struct
from typing import Any

from host_sim.backends.runtime.conversions import as_buffer, to_int
from host_sim.backends.runtime.float32 import to_float32

_FIELD = re.compile(r"(\d*)([a-zA-Z?])")  # H or 3s: a count and a code


def _compile_format(format_string: str) -> struct.Struct:
    """Compile `format_string` with 32-bit longs and pointers."""
    try:
        return struct.Struct(format_string.translate(str.maketrans("lLP", "iII")))
    except struct.error:
        raise ValueError("bad typecode") from None


def _pack(format_string: str, *values: Any) -> bytes:
    """Pack `values`. An out-of-range int is truncated to its low bits, and a missing value is 0."""
    compiled_format = _compile_format(format_string)
    codes = _expand_type_codes(compiled_format.format)
    default_values = [0] * (len(codes) - len(values))
    return compiled_format.pack(
        *map(_coerce_value, codes, [*values, *default_values], strict=False)
    )


def _expand_type_codes(format_string: str) -> str:
    """Return one type code for each value that `format_string` packs: "<2H3sx" gives "HHs"."""
    return "".join(
        code if code == "s" else code * int(count or 1)  # the count of s is one value's length
        for count, code in _FIELD.findall(format_string)
        if code != "x"  # padding
    )


def _coerce_value(code: str, value: Any) -> Any:
    if code == "s":
        return bytes(as_buffer(value))
    if code not in "bBhHiIqQ":
        return value
    modulus = 256 ** struct.calcsize(f"<{code}")
    min_value = -modulus // 2 if code.islower() else 0
    return (to_int(value) - min_value) % modulus + min_value


def _pack_into(format_string: str, buffer: Any, offset: int, *values: Any) -> None:
    _unpack(format_string, buffer, offset)  # raises ValueError if the buffer is too small
    data = _pack(format_string, *values)
    as_buffer(buffer)[offset:][: len(data)] = data


def _unpack(format_string: str, buffer: Any, offset: int = 0) -> tuple[Any, ...]:
    try:
        return tuple(
            map(to_float32, _compile_format(format_string).unpack_from(as_buffer(buffer), offset))
        )
    except struct.error:
        raise ValueError("buffer too small") from None


STRUCT_ATTRIBUTES = {
    "calcsize": lambda format_string: _compile_format(format_string).size,
    "pack": _pack,
    "pack_into": _pack_into,
    "unpack": _unpack,
    "unpack_from": _unpack,
}
