"""The `binascii` module, which on a Pico accepts str as well as bytes."""

import binascii
from typing import Any

from host_sim.backends.runtime.conversions import as_buffer


def _unhexlify(data: Any, /) -> bytes:
    try:
        return bytes.fromhex(bytes(as_buffer(data)).decode())
    except ValueError:
        raise ValueError("non-hex digit") from None


def _a2b_base64(data: Any, /) -> bytes:
    try:
        return binascii.a2b_base64(as_buffer(data))
    except ValueError:
        raise ValueError("incorrect padding") from None


BINASCII_ATTRIBUTES = {
    "a2b_base64": _a2b_base64,
    "b2a_base64": lambda data, /, *, newline=True: binascii.b2a_base64(
        as_buffer(data), newline=newline
    ),
    "crc32": lambda data, initial_crc=0, /: binascii.crc32(as_buffer(data), initial_crc),
    "hexlify": lambda data, /, *separator: binascii.hexlify(as_buffer(data), *separator),
    "unhexlify": _unhexlify,
}
