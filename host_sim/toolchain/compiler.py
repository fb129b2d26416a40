"""Runs MicroPython's compiler, mpy-cross, to find compile errors."""

import re
import subprocess
from functools import lru_cache
from typing import NamedTuple

from host_sim.hardware.pico_models import Chip

try:
    from mpy_cross import mpy_cross as _MPY_CROSS_PATH  # type: ignore[import-untyped]  # noqa: N812
except ImportError:  # it has no wheel for some platforms, such as Windows on ARM
    _MPY_CROSS_PATH = None

# The RP2040 is the stricter target: its inline assembler has fewer instructions.
_ARCHITECTURE_FLAGS = {Chip.RP2040: "-march=armv6m", Chip.RP2350: "-march=armv7emsp"}
_LINE_NUMBER = re.compile(r'File ".*", line (\d+)')  # File "<stdin>", line 2
_ERROR_LINE = re.compile(r"^(\w+Error): ?(.*)", re.MULTILINE)  # SyntaxError: invalid syntax
# A Pico resolves these constants at compile time, as in const(errno.EIO), but mpy-cross does not.
_BUILTIN_CONSTANT = re.compile(rb"(?<![\w.])(errno|uctypes)\.[A-Z][A-Z0-9_]*\b")


class CompileError(NamedTuple):
    error_type: str  # such as SyntaxError, IndentationError or ViperTypeError
    message: str  # such as "invalid syntax"
    line_number: int | None


def is_installed() -> bool:
    return _MPY_CROSS_PATH is not None


@lru_cache(maxsize=512)
def get_compile_error(source: bytes, chip: Chip = Chip.RP2040) -> CompileError | None:
    """Return the error from compiling `source` for `chip`.

    Return None if it compiles, or if mpy-cross is missing, cannot start or times out.
    """
    if not is_installed():
        return None
    try:
        result = subprocess.run(
            [_MPY_CROSS_PATH, _ARCHITECTURE_FLAGS[chip], "-"],
            input=_BUILTIN_CONSTANT.sub(b"1", source),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=30,
        )
    except OSError, subprocess.TimeoutExpired:
        return None
    stderr_text = result.stderr.decode(errors="replace")
    error_match, line_match = _ERROR_LINE.search(stderr_text), _LINE_NUMBER.search(stderr_text)
    if not error_match:
        return None
    return CompileError(
        error_match[1], error_match[2].strip(), int(line_match[1]) if line_match else None
    )
