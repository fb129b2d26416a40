"""Conversion between single-precision floats and decimal text, with MicroPython 1.29's rounding.

A Pico does this arithmetic in single precision too, so its last digit can differ from the
correctly rounded one: 3.14159265 prints as 3.1415928.
"""

import math
from ctypes import c_float
from decimal import Decimal

_DIGIT_COUNTS = range(6, 10)  # 6 digits are always exact, and 9 identify any value
_MAX_MANTISSA = 0x19999998  # the parser ignores further digits once its mantissa reaches this
_MAX_EXACT_POWER = 10  # 5**10 is the largest power of 5 that is exact in single precision
_MAX_EXPONENT = 55  # beyond it every mantissa gives zero or infinity


def round_to_float32(value: float) -> float:
    return c_float(value).value


def round_decimal(value: float) -> float:
    """Return the float that a Pico parses from the shortest decimal text of `value`."""
    if not math.isfinite(value) or not value:
        return value
    _, digits, exponent = Decimal(repr(value)).as_tuple()
    assert isinstance(exponent, int)
    mantissa = int("".join(map(str, digits)))
    while mantissa // 10 >= _MAX_MANTISSA:
        mantissa, exponent = mantissa // 10, exponent + 1
    return math.copysign(_compose_float(mantissa, exponent), value)


def format_float(value: float) -> str:
    """Return `repr(value)` as on a Pico: the fewest digits that it parses back to `value`."""
    if not math.isfinite(value) or not value:
        return repr(value)
    magnitude = abs(value)
    leading_exponent = Decimal(f"{magnitude:.7e}").adjusted()
    for digit_count in _DIGIT_COUNTS:
        exponent = leading_exponent - digit_count + 1
        mantissa = _search_mantissa(magnitude, exponent, digit_count - _DIGIT_COUNTS.start)
        if _compose_float(mantissa, exponent) == magnitude:
            break
    return repr(math.copysign(float(f"{mantissa}e{exponent}"), value))


def _search_mantissa(value: float, exponent: int, inexact_digit_count: int) -> int:
    """Bisect for a mantissa that, with `exponent`, parses to `value`. Else return the nearest."""
    zero_count = max(0, min(inexact_digit_count, 2, -exponent - 1))
    estimate = round_to_float32(_scale_by_power_of_ten(value, -exponent - zero_count) + 0.5)
    mantissas: list[int] = [int(estimate) * 10**zero_count]
    for bit in reversed(range(3 * inexact_digit_count + 1)):
        error = _compose_float(mantissas[-1], exponent) - value
        if not error:
            return mantissas[-1]
        mantissas.append(mantissas[-1] + (2**bit if error < 0 else -(2**bit)))
    return min(
        mantissas,
        key=lambda mantissa: (abs(_compose_float(mantissa, exponent) - value), mantissa % 10 != 0),
    )


def _compose_float(mantissa: int, exponent: int) -> float:
    while mantissa and mantissa % 10 == 0:
        mantissa, exponent = mantissa // 10, exponent + 1
    return _scale_by_power_of_ten(round_to_float32(mantissa), exponent)


def _scale_by_power_of_ten(value: float, exponent: int) -> float:
    """Return `value * 10**exponent`, computed from a power of 2 and a rounded power of 5."""
    exponent = max(-_MAX_EXPONENT, min(exponent, _MAX_EXPONENT))
    value = math.ldexp(value, exponent)
    if -_MAX_EXACT_POWER <= exponent < 0:
        return round_to_float32(value / 5**-exponent)
    return round_to_float32(value * round_to_float32(5.0**exponent))
