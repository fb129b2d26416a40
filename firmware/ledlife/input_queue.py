"""An interrupt handler queues each change of a button pin, so that a busy loop misses no press.

The queue is a preallocated ring buffer, since a hard interrupt handler cannot allocate memory.
"""

from time import sleep_ms, ticks_diff, ticks_ms

from ledlife.typing_shim import Callable, Iterator, Ticks, micropython

_CAPACITY = 256  # at one event per millisecond, this outlasts the slowest frame
_POLL_INTERVAL_MS = 6  # an interrupt does not end sleep_ms() early


class InputEventQueue:
    def __init__(self, read_pressed_mask: Callable[[], int]) -> None:
        self._read_pressed_mask = read_pressed_mask
        self._times_ms, self._masks = [ticks_ms()] * _CAPACITY, [0] * _CAPACITY
        self._write_index = self._read_index = 0  # equal when the queue is empty
        self._last_read_ms = ticks_ms()
        self.pressed_mask = 0  # as of the last event read

    @micropython.native  # as bytecode, a handler could swallow a Ctrl-C
    def record_event(self, pin: object) -> None:
        now_ms, index = ticks_ms(), self._write_index
        length, newest = (index - self._read_index) % _CAPACITY, (index - 1) % _CAPACITY
        is_full = length == _CAPACITY - 1
        if is_full or (length and self._times_ms[newest] == now_ms):
            index = newest  # overwrite it
        self._times_ms[index] = now_ms
        self._masks[index] = self._read_pressed_mask()
        self._write_index = (index + 1) % _CAPACITY

    def drain_events(self) -> Iterator[tuple[int, int]]:
        """Yield (ms since the last pair, pressed_mask) for each event, and then for the present."""
        while self._read_index != self._write_index:
            index = self._read_index
            self._read_index = (index + 1) % _CAPACITY  # first, so that it is not overwritten
            self.pressed_mask = self._masks[index]
            yield self._advance_clock(self._times_ms[index]), self.pressed_mask
        yield self._advance_clock(ticks_ms()), self.pressed_mask

    def get_remaining_ms(self, timeout_ms: int) -> int:
        """Return what remains of `timeout_ms` since drain_events(), or 0 if an event is queued."""
        is_empty = self._read_index == self._write_index
        return timeout_ms - ticks_diff(ticks_ms(), self._last_read_ms) if is_empty else 0

    def wait_for_event(self, timeout_ms: int) -> None:
        while (remaining_ms := self.get_remaining_ms(timeout_ms)) > 0:
            sleep_ms(remaining_ms if remaining_ms < _POLL_INTERVAL_MS else _POLL_INTERVAL_MS)

    def _advance_clock(self, now_ms: Ticks) -> int:
        previous_ms, self._last_read_ms = self._last_read_ms, now_ms
        return ticks_diff(now_ms, previous_ms)
