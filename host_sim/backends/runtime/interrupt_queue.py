"""Queues pending hard IRQ handlers and soft callbacks, and decides which may run.

A hard handler preempts anything except another hard handler. A soft callback, such as a timer's,
also waits for the previous soft callback to return.
"""

from collections import deque
from collections.abc import Callable, Hashable

type Callback = Callable[[], object]
_MAX_SOFT_CALLBACK_COUNT = 8  # as in the rp2 port


class InterruptQueue:
    def __init__(self) -> None:
        self.is_enabled = True
        self.is_in_hard_irq = False
        self._is_in_soft_callback = False
        # Keyed by source, so repeated edges coalesce.
        self._hard_handlers: dict[Hashable, Callback] = {}
        self._soft_callbacks: deque[Callback] = deque()

    def add_hard_handler(self, source: Hashable, handler: Callback) -> None:
        self._hard_handlers[source] = handler

    def add_soft_callback(self, callback: Callback) -> bool:
        """Queue `callback`. Return False if the queue is full."""
        if len(self._soft_callbacks) == _MAX_SOFT_CALLBACK_COUNT:
            return False
        self._soft_callbacks.append(callback)
        return True

    def is_ready(self) -> bool:
        if self.is_in_hard_irq or not self.is_enabled:
            return False
        return bool(self._hard_handlers or (self._soft_callbacks and not self._is_in_soft_callback))

    def run_next(self, invoke: Callable[[Callback], None]) -> None:
        """Dequeue the highest-priority callback and pass it to `invoke`. Requires is_ready()."""
        if self._hard_handlers:
            oldest_source = next(iter(self._hard_handlers))
            self.is_in_hard_irq = True
            try:
                invoke(self._hard_handlers.pop(oldest_source))
            finally:
                self.is_in_hard_irq = False
        else:
            self._is_in_soft_callback = True
            try:
                invoke(self._soft_callbacks.popleft())
            finally:
                self._is_in_soft_callback = False
