"""Detects the pins of a MAX7219 bus by monitoring all outputs.

CS is the pin that rises just after complete MAX7219 words have been sent.
"""

from collections import Counter, deque
from itertools import takewhile
from typing import NamedTuple

from host_sim.hardware.pinout import DisplayBus

_MAX_EVENT_COUNT = 4096  # enough to bit-bang one row of the longest chain


class _RisingEdge(NamedTuple):
    pin: int
    levels: int  # a bit mask of all pin levels at this edge


class BusDetector:
    def __init__(self) -> None:
        self._levels = 0  # a bit for each output
        self._rising_edges: deque[_RisingEdge] = deque(maxlen=_MAX_EVENT_COUNT)
        self._spi_data: dict[tuple[int, int], bytes] = {}  # by (CLK, DIN)
        self.has_latched_single_byte = False

    def record_spi(self, clk: int, din: int, data: bytes) -> None:
        self._spi_data[clk, din] = (self._spi_data.get((clk, din), b"") + data)[-_MAX_EVENT_COUNT:]

    def record_edge(self, pin: int, *, is_high: bool) -> tuple[DisplayBus, bytes] | None:
        """Record an edge on `pin`. If it latches words into a chain, return the bus and words."""
        if not is_high:
            self._levels &= ~(1 << pin)
            return None
        self._levels |= 1 << pin
        data_by_pins = self._spi_data or self._decode_bit_banged(pin)
        self._spi_data = {}
        self._rising_edges.append(_RisingEdge(pin, self._levels))
        for (clk, din), data in data_by_pins.items():
            self.has_latched_single_byte |= len(data) == 1
            if pin not in (clk, din) and _is_max7219_data(data):
                self._rising_edges.clear()
                return DisplayBus(clk, din, pin), data
        return None

    def _decode_bit_banged(self, cs: int) -> dict[tuple[int, int], bytes]:
        """Return the bytes clocked out since `cs` last rose, for each candidate (CLK, DIN)."""
        newest_first = list(takewhile(lambda edge: edge.pin != cs, reversed(self._rising_edges)))
        if len(newest_first) < 16:
            return {}
        edge_counts = Counter(edge.pin for edge in newest_first)
        [(clk, bit_count)] = edge_counts.most_common(1)  # CLK rises for every bit
        samples = [edge.levels for edge in newest_first if edge.pin == clk]
        samples = samples[: bit_count // 16 * 16]  # complete words only

        data_by_pins = {}
        for din in sorted(edge_counts):
            value = sum((levels >> din & 1) << index for index, levels in enumerate(samples))
            data_by_pins[clk, din] = value.to_bytes(len(samples) // 8)
        return data_by_pins


def _is_max7219_data(data: bytes) -> bool:
    """Return whether `data` consists of (register, value) pairs that are not all no-ops.

    A register address is 1 to 15, or 0 for a no-op.
    """
    addresses = data[::2]
    return len(data) % 2 == 0 and 0 < max(addresses, default=0) < 16
