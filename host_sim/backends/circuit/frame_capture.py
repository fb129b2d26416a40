"""Connects a MAX7219 chain to its three pins, and splits its updates into frames."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from host_sim.backends.circuit.bus_detector import BusDetector
from host_sim.backends.circuit.gpio_pad import Pad
from host_sim.backends.circuit.led_matrix import LedRows, render_frame
from host_sim.backends.circuit.max7219 import Max7219Chain
from host_sim.backends.warnings import WarningHandler, WarningKind
from host_sim.hardware.matrix_layout import MAX_MODULES, MatrixLayout
from host_sim.hardware.max7219_registers import REG_DECODE_MODE, REG_SHUTDOWN
from host_sim.hardware.parts import PinMode, Wiring
from host_sim.hardware.pinout import DisplayBus

_BUS_IDLE_TIMEOUT_MS = 25  # longer than a garbage collection in the middle of a frame
_MIN_FRAME_INTERVAL_MS = 10  # applies to a bus that is never idle


class Frame(NamedTuple):
    time_ms: float
    picture: LedRows
    brightness: int


class FrameCapture:
    def __init__(
        self,
        wiring: Wiring,
        pads: Sequence[Pad],
        rng: random.Random,
        get_time_ms: Callable[[], float],
        warn: WarningHandler,
        schedule_bus_check: Callable[[], None],
    ) -> None:
        self._is_auto_detecting = wiring.auto_detect
        self.bus = None if self._is_auto_detecting else wiring.bus
        self.frames: deque[Frame] = deque()  # not yet passed to the listener
        self.layout = wiring.display
        self._pads, self._rng = pads, rng
        self._get_time_ms, self._warn = get_time_ms, warn
        self._schedule_bus_check = schedule_bus_check
        for pad in pads:
            pad.edge_listeners.append(self._on_edge)
        self.power_up()
        self._last_emitted = self.picture, self.brightness  # a reboot may repeat the same frame

    def power_up(self) -> None:
        # Later chips in a chain do not affect earlier ones, so auto-detection creates the maximum.
        chip_count = MAX_MODULES if self._is_auto_detecting else self.module_count
        self.chain = Max7219Chain(chip_count, self._rng, self._on_before_latch)
        self.picture, self.brightness = self.render_frame(), 0
        self.is_addressed = self.is_enabled = self.has_digit_data = False
        self.last_frame_ms = self._first_latch_ms = self._last_latch_ms = 0.0
        self.pending_registers: set[int] = set()  # written since the last frame
        self.has_spi_bus = False  # the program has configured one, on any pins
        self.bus_detector = BusDetector()
        # A hypothetical chain for each other bus, which receives that bus's words.
        self._other_chains: dict[DisplayBus, Max7219Chain] = {}

    @property
    def module_count(self) -> int:
        return self.layout.module_count

    def set_layout(self, layout: MatrixLayout) -> None:
        """Apply `layout` to the existing chain, and render the frame again."""
        self.layout = layout
        self.picture = self.render_frame()

    def render_frame(self) -> LedRows:
        """Return the current LED states, even if a frame is only partly sent."""
        return render_frame(self.layout, self.chain)

    def receive_spi(
        self,
        clk_pins: Sequence[int],
        din_pins: Sequence[int],
        data: bytes,
        mode: int,
        baudrate: float,
    ) -> None:
        """Receive `data` from an SPI bus, whose signals may each be routed to several pins."""
        if self.bus and self.bus.clk in clk_pins and self.bus.din in din_pins:
            self.chain.shift(int.from_bytes(data), 8 * len(data))
            self.bus_detector.record_spi(self.bus.clk, self.bus.din, data)
            if (mode in (1, 2) or baudrate > 10_000_000) and self.chain.chips[
                0
            ].initialisation_level:
                self._warn(WarningKind.SPI_SETTINGS)
        elif clk_pins and din_pins:
            self.bus_detector.record_spi(clk_pins[0], din_pins[0], data)

    @property
    def is_in_use(self) -> bool:
        """Whether the program has configured an SPI bus, or sent words on any pins."""
        return self.has_spi_bus or self.is_addressed or bool(self._other_chains)

    def _on_edge(self, pad: Pad) -> None:
        if pad.mode == PinMode.OUTPUT and not self._is_unrelated_edge(pad):
            detection = self.bus_detector.record_edge(pad.number, is_high=pad.is_high)
            if detection:
                self._on_words(*detection)
        if self.bus and pad.number == self.bus.cs:
            self.chain.set_cs(is_high=pad.is_high)
        elif self.bus and pad.number == self.bus.clk and pad.is_high:
            self.chain.shift(self._pads[self.bus.din].is_high, 1)

    def _is_unrelated_edge(self, pad: Pad) -> bool:
        """Return whether `pad` is off the bus and changed while an initialised chain's CS is low.

        Such an edge, as from a blinking LED, must not be detected as another CS.
        """
        if not self.bus or pad.number in self.bus or self._pads[self.bus.cs].is_high:
            return False
        return self.chain.chips[0].initialisation_level > 0

    def _on_words(self, bus: DisplayBus, data: bytes) -> None:
        """Handle a rising edge on the CS of `bus`, just after the words in `data` were sent."""
        if not self.bus:
            self._select_bus(bus, data)
        elif bus != self.bus:
            self._on_other_bus_words(bus, data)
        if bus == self.bus:
            self.is_addressed = True
            self._update_module_count(len(data) // 2)

    def _on_other_bus_words(self, bus: DisplayBus, data: bytes) -> None:
        """Handle `data` on a bus that is not the display's.

        A card reader or a shift register also receives words, so a bus counts as a MAX7219's only
        once its words have ended shutdown mode.
        """
        if bus not in self._other_chains:
            self._other_chains[bus] = Max7219Chain(len(self.chain.chips), self._rng)
        other_chain = self._other_chains[bus]
        other_chain.set_cs(is_high=False)
        other_chain.shift(int.from_bytes(data), 8 * len(data))
        other_chain.set_cs(is_high=True)
        initialisation_level = other_chain.chips[0].initialisation_level
        if (
            self._is_auto_detecting
            and initialisation_level > self.chain.chips[0].initialisation_level
        ):
            self.chain.chips = self._other_chains.pop(bus).chips
            self.set_layout(replace(self.layout, across=1))
            self._select_bus(bus, data)
        elif self._is_auto_detecting and initialisation_level == 2:
            self._warn(WarningKind.SECOND_CHAIN, bus=bus)
        elif initialisation_level and not self._is_auto_detecting:
            self._warn(WarningKind.BUS_MISMATCH, bus=bus, board_bus=self.bus)

    def _select_bus(self, bus: DisplayBus, data: bytes) -> None:
        self.bus = bus
        self.chain.set_cs(is_high=False)
        self.chain.shift(int.from_bytes(data), 8 * len(data))

    def _update_module_count(self, word_count: int) -> None:
        """Detect or validate the module count. `word_count` has one word for each module."""
        if self._is_auto_detecting and self.module_count < min(word_count, MAX_MODULES):
            previous_picture = self.picture
            self.set_layout(replace(self.layout, across=min(word_count, MAX_MODULES)))
            if self.is_enabled:  # the new frame is captured only when the bus is idle
                self.picture = previous_picture
        is_mismatch = (
            word_count > self.module_count
            if self._is_auto_detecting
            else word_count != self.module_count
        )
        if is_mismatch and not self.is_enabled:
            modules = "1 module" if word_count == 1 else f"{word_count} modules"
            self._warn(
                WarningKind.MODULE_COUNT_MISMATCH,
                modules=modules,
                board_module_count=self.module_count,
            )

    def _on_before_latch(self, addresses: int) -> None:
        now_ms, addresses = self._get_time_ms(), addresses % (1 << 16 * self.module_count)
        # A repeated write to a register starts the next frame.
        if (
            addresses in self.pending_registers
            and now_ms - self._first_latch_ms >= _MIN_FRAME_INTERVAL_MS
        ):
            self._capture_frame()
        if not self.pending_registers:
            self._first_latch_ms = now_ms
            self._schedule_bus_check()
        self.pending_registers.add(addresses)
        if self.is_addressed and 1 <= (addresses >> 8 & 15) <= 8:  # a digit register of chip 0
            self.has_digit_data = True
        self._last_latch_ms = now_ms

    def poll_bus(self, *, is_asleep: bool) -> None:
        """Capture a pending frame if the bus is idle or the processor `is_asleep`."""
        if not self.pending_registers:
            return
        if is_asleep or self._get_time_ms() - self._last_latch_ms >= _BUS_IDLE_TIMEOUT_MS:
            self._capture_frame()
        else:
            self._schedule_bus_check()

    def _capture_frame(self) -> None:
        self.pending_registers.clear()
        chips = self.chain.chips[: self.module_count]
        self.picture, self.brightness = self.render_frame(), max(chip.brightness for chip in chips)
        self.is_enabled |= any(chip.registers[REG_SHUTDOWN] & 1 for chip in chips)
        self.last_frame_ms = self._last_latch_ms
        if self.is_enabled and (self.picture, self.brightness) != self._last_emitted:
            self._last_emitted = self.picture, self.brightness
            self.frames.append(Frame(self.last_frame_ms, *self._last_emitted))
            if all(chip.registers[REG_DECODE_MODE] for chip in chips):
                self._warn(WarningKind.DECODE_MODE)
