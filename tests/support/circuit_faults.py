"""Models shorts, resistors, capacitors and bridges on the pins of a virtual or emulated Pico."""

from collections import defaultdict
from functools import partial

from host_sim.backends.circuit.gpio_pad import PULL_DOWN, PULL_UP
from host_sim.hardware.max7219_registers import REG_DISPLAY_TEST

GND, V3V3 = 0, 1
CHARGE_TIME_MS = 6  # 100 nF through the Pico's internal pull-up


def _find_first_level(levels):
    return next((level for level in levels if level is not None), None)


class FakeCircuit:
    """The strongest driver of a pin sets its level, which both the Pico and the display read.

    From strongest to weakest: a short or a pressed button, the Pico's output, a resistor or a
    knob, the RP2350's leakage into a pin that is already high (`has_latching_pins`), and the
    internal pull. The pins of `bridge` share one level. A pull-up against a pull-down is
    mid-rail, which reads as `mid_rail_level`.
    """

    def __init__(
        self,
        pico,
        shorts=(),
        resistors=(),
        knobs=(),
        capacitors=(),
        has_latching_pins=False,
        bridge=(),
        mid_rail_level=V3V3,
    ):
        self.bridge, self.mid_rail_level = bridge, mid_rail_level
        self.pico, self.has_latching_pins = pico, has_latching_pins
        self.shorts, self.resistors, self.knobs = dict(shorts), dict(resistors), dict(knobs)
        self.button_levels = {}
        self._charge_start_ms = dict.fromkeys(capacitors)
        # By pin: the duration of each period in which it was driven against a short.
        self.contentions_us = defaultdict(list)
        self._contention_start_ms = {}
        self.driven_pins, self.raised_pins = set(), set()  # ever driven, and ever high
        self.has_entered_display_test = False
        for pad in pico.pads:
            pad.get_level = pad.get_external_level = partial(self._resolve_level, pad)
            pad.configure = partial(self._configure_pad, pad, pad.configure)
            pad.edge_listeners.append(self._on_edge)
        self.update_levels()

    def update_levels(self):
        """Recompute every level. Call this after changing the circuit, and as time advances."""
        for pad in self.pico.pads:
            pad.update()
        for pin in (*self.shorts, *self.button_levels, *self.knobs, *self._contention_start_ms):
            self._track_contention(self.pico.pads[pin])

    def get_max_contention_us(self):
        assert not self._contention_start_ms
        return max((max(durations) for durations in self.contentions_us.values()), default=0)

    def _get_rail_level(self, pin):
        """Return the level of the rail that `pin` is directly connected to, or None."""
        if self.knobs.get(pin) in (GND, V3V3):  # a knob at its end stop has no resistance
            return self.knobs[pin]
        return self.shorts.get(pin, self.button_levels.get(pin))

    def _get_connected_pads(self, pad):
        return [self.pico.pads[pin] for pin in self.bridge] if pad.number in self.bridge else [pad]

    def _resolve_level(self, pad):
        pads = self._get_connected_pads(pad)
        rail_levels = [self._get_rail_level(other.number) for other in pads]
        level = _find_first_level(rail_levels + [other.output_level for other in pads])
        if level is not None:
            self._update_capacitor(pad, is_charging=False)
            return level
        level = _find_first_level(
            self.resistors.get(other.number, self.knobs.get(other.number)) for other in pads
        )
        if level is None:
            pulls = {other.pull for other in pads}
            is_latched = pad.is_high and (self.has_latching_pins or PULL_DOWN not in pulls)
            pull_level = self.mid_rail_level if {PULL_UP, PULL_DOWN} <= pulls else PULL_UP in pulls
            level = int(is_latched or pull_level)
        return level if self._update_capacitor(pad, is_charging=level) else 0

    def _update_capacitor(self, pad, is_charging):
        """Return whether the capacitor on `pad` is charged, or True if there is none."""
        start_ms = self._charge_start_ms
        if pad.number not in start_ms:
            return True
        if not is_charging:
            start_ms[pad.number] = None
            return False
        if start_ms[pad.number] is None:
            start_ms[pad.number] = self.pico.now_ms
        return pad.is_high or self.pico.now_ms - start_ms[pad.number] >= CHARGE_TIME_MS

    def _configure_pad(self, pad, original_configure, *settings):
        original_configure(*settings)
        for other in self._get_connected_pads(pad):
            self.pico._on_part_changed(other)
        if pad.output_level is not None:
            self.driven_pins.add(pad.number)
        self._track_contention(pad)

    def _track_contention(self, pad):
        outputs = [
            other.output_level for other in self._get_connected_pads(pad) if other is not pad
        ]
        external_level = _find_first_level([self._get_rail_level(pad.number), *outputs])
        if external_level is not None and pad.output_level not in (None, external_level):
            self._contention_start_ms.setdefault(pad.number, self.pico.now_ms)
        elif pad.number in self._contention_start_ms:
            duration_ms = self.pico.now_ms - self._contention_start_ms.pop(pad.number)
            self.contentions_us[pad.number].append(1000 * duration_ms)

    def _on_edge(self, pad):
        if pad.is_high:
            self.raised_pins.add(pad.number)
        if pad.number == self.pico.wiring.bus.cs:
            self.has_entered_display_test |= any(
                chip.registers[REG_DISPLAY_TEST] & 1 for chip in self.pico.display.chain.chips
            )
