"""Raises MemoryError for an object that is larger than the heap, and for growth without end."""

import array
from typing import Any

import psutil

HEAP_SIZE = 233_024
_POINTER_SIZE = 4
_BYTES_PER_ITEM: dict[type, int] = {
    **dict.fromkeys((str, bytes), 1),
    **dict.fromkeys((list, tuple, set, frozenset), _POINTER_SIZE),
    dict: 2 * _POINTER_SIZE,
}
_MAX_GROWTH_BYTES = 150 * 2**20  # of the host process, whose objects are far larger than a Pico's
# One large allocation is more likely to be the host's own, so it counts only as this much.
_MAX_SAMPLE_GROWTH_BYTES = 50 * 2**20


def validate_size(value: Any) -> Any:
    """Return `value`. Raise MemoryError if its items alone would not fit in the heap."""
    if type(value) is not int:
        _validate_byte_count(_estimate_size(value))
    return value


def validate_source(constructor: Any, source: Any) -> Any:
    """Return `source`. Raise MemoryError if `constructor` is a built-in that would overflow."""
    is_buffer = isinstance(constructor, type) and issubclass(constructor, bytes | bytearray)
    if isinstance(source, int) and is_buffer:
        _validate_byte_count(source)
    elif isinstance(source, range) and (is_buffer or constructor in (list, set, sorted, tuple)):
        _validate_byte_count(len(source))
    return source


def multiply(left: Any, right: Any) -> Any:
    """Return `left * right`, but check the size of a repeated sequence before it is created."""
    if isinstance(left, int) != isinstance(right, int):
        count, items = (left, right) if isinstance(left, int) else (right, left)
        _validate_byte_count(count * _estimate_size(items))
    return left * right


def _estimate_size(value: Any) -> int:
    if isinstance(value, array.array):
        return len(value) * min(memoryview(value).itemsize, _POINTER_SIZE)
    # The fake bytearray is a subclass. A program's own subclass may override len().
    bytes_per_item = 1 if isinstance(value, bytearray) else _BYTES_PER_ITEM.get(type(value))
    return bytes_per_item * len(value) if bytes_per_item else 0


def _validate_byte_count(byte_count: int) -> None:
    if byte_count > HEAP_SIZE:
        raise MemoryError(f"memory allocation failed, allocating {byte_count} bytes")


class MemoryGrowthMonitor:
    """Samples the memory of the host process, which a program's objects are part of."""

    def __init__(self) -> None:
        self._process = psutil.Process()
        self._last_size = self._process.memory_info().rss
        self._growth = 0

    def is_exhausted(self) -> bool:
        """Take a sample, and return whether the memory is past the limit and still growing."""
        size = self._process.memory_info().rss
        increase, self._last_size = size - self._last_size, size
        self._growth += min(increase, _MAX_SAMPLE_GROWTH_BYTES)
        return increase > 0 and self._growth > _MAX_GROWTH_BYTES
