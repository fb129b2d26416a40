"""One result of the benchmark."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    measurement: str
    target: str = ""
    is_met: bool = True
