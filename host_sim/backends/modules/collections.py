"""`collections.deque`, which on a Pico requires a maximum length and has only five methods."""

import collections
from collections.abc import Iterable, Iterator
from typing import Any, override

from host_sim.backends.runtime.conversions import to_int

_FLAG_CHECK_OVERFLOW = 1  # without it, appending to a full deque discards from the other end


class deque:  # noqa: N801
    def __init__(self, items: Iterable[Any], max_length: int, flags: int = 0, /) -> None:
        self.__items: collections.deque[Any] = collections.deque(maxlen=to_int(max_length))
        self.__flags = to_int(flags)
        deque.extend(self, items)

    def append(self, item: Any, /) -> None:
        self.__require_capacity().append(item)

    def appendleft(self, item: Any, /) -> None:
        self.__require_capacity().appendleft(item)

    def extend(self, items: Iterable[Any], /) -> None:
        for item in items:
            self.__require_capacity().append(item)

    def pop(self) -> Any:
        return self.__require_items().pop()

    def popleft(self) -> Any:
        return self.__require_items().popleft()

    def __require_capacity(self) -> collections.deque[Any]:
        if self.__flags & _FLAG_CHECK_OVERFLOW and len(self.__items) == self.__items.maxlen:
            raise IndexError("full")
        return self.__items

    def __require_items(self) -> collections.deque[Any]:
        if not self.__items:
            raise IndexError("empty")
        return self.__items

    def __len__(self) -> int:
        return len(self.__items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__items.copy())  # a Pico allows mutation during iteration

    def __getitem__(self, index: int) -> Any:
        return self.__items[index]

    def __setitem__(self, index: int, item: Any) -> None:
        self.__items[index] = item

    @override
    def __repr__(self) -> str:
        return "<deque>"
