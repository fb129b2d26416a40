"""`machine.ADC` and `machine.PWM`."""

from dataclasses import dataclass
from typing import Any, ClassVar

from host_sim.backends.circuit.gpio_pad import Pad
from host_sim.backends.modules.machine.pin import PWM_MODE, Gpio
from host_sim.backends.runtime.conversions import to_int
from host_sim.backends.warnings import WarningKind
from host_sim.hardware.parts import PinMode
from host_sim.hardware.pinout import ADC_PINS

_INTERNAL_CHANNEL_VOLTS = {3: 5 / 3, 4: 0.706}  # VSYS / 3; temperature sensor at 27 C


class ADC:
    gpio: ClassVar[Gpio]
    CORE_TEMP = 4

    def __init__(self, source: Any, /) -> None:
        is_channel = source in range(5)
        self._channel: int = (
            source if is_channel else self.gpio.get_pin(source).number - ADC_PINS[0]
        )
        if self._channel < 0:
            raise ValueError("Pin doesn't have ADC capabilities")
        if self._channel not in _INTERNAL_CHANNEL_VOLTS:
            self.gpio.pads[ADC_PINS[self._channel]].pull = 0
            self.gpio.set_mode(ADC_PINS[self._channel], None, PinMode.ANALOG)

    def read_u16(self) -> int:
        self.gpio.processor.advance_clock(10)
        if self._channel in _INTERNAL_CHANNEL_VOLTS:
            return round(_INTERNAL_CHANNEL_VOLTS[self._channel] / 3.3 * 0xFFFF)
        sample = self.gpio.breadboard.read_adc(ADC_PINS[self._channel])
        return sample << 4 | sample >> 8  # scale 12 bits to 16, so that 4095 gives 65535


@dataclass
class _PwmSlice:
    """One of the eight PWM slices. Its two channels share a frequency."""

    frequency_hz: int = 0
    is_running: bool = False
    has_run: bool = False


class PWM:
    gpio: ClassVar[Gpio]
    slices: ClassVar[dict[int, _PwmSlice]]
    channels: ClassVar[dict[int, PWM]]  # by pin number % 16: GP16 shares GP0's channel

    def __init__(self, pin: Any, /, freq: int = -1, **settings: Any) -> None:
        number = self.gpio.get_pin(pin).number
        self._slice = self.slices.setdefault(number // 2 % 8, _PwmSlice())
        self._duty_u16: int | None = None
        self._duty_ns: int | None = None
        self._is_inverted = False
        self.channels[number % 16] = self
        self.gpio.modes[number] = PWM_MODE
        self.init(freq, **settings)

    def init(
        self, freq: int = -1, *, duty_u16: int = -1, duty_ns: int = -1, invert: int = -1
    ) -> None:
        if to_int(freq) != -1:
            if not 8 <= freq <= 62_500_000:
                raise ValueError(f"freq too {'small' if freq < 8 else 'large'}")
            self._slice.frequency_hz = freq
        if to_int(duty_u16) != -1:
            self._duty_u16, self._duty_ns = duty_u16, None
        if to_int(duty_ns) != -1:
            self._duty_u16, self._duty_ns = None, duty_ns
        if invert != -1:
            self._is_inverted = bool(invert)
        has_duty = self._duty_u16 is not None or self._duty_ns is not None
        if has_duty and self._slice.frequency_hz:
            self._slice.is_running = self._slice.has_run = True
        self._update_pads()

    def freq(self, *hz: int) -> int | None:
        return self._get_or_set_parameter("freq", hz, self._slice.frequency_hz)

    def duty_u16(self, *duty: int) -> int | None:
        return self._get_or_set_parameter("duty_u16", duty, self._get_duty_cycle() * 0xFFFF)

    def duty_ns(self, *ns: int) -> int | None:
        return self._get_or_set_parameter(
            "duty_ns", ns, self._get_duty_cycle() * 1e9 / (self._slice.frequency_hz or 1)
        )

    def _get_or_set_parameter(
        self, setting_name: str, args: tuple[int, ...], current_value: float
    ) -> int | None:
        if not args:
            return round(current_value)
        self.init(**{setting_name: args[0]})
        return None

    def deinit(self) -> None:
        self._slice.is_running = False
        self._update_pads()

    def _get_duty_cycle(self) -> float:
        """Return the duty cycle, from 0 to 1."""
        if not self._slice.frequency_hz:
            return 0
        if self._duty_ns is None:
            duty_cycle = (self._duty_u16 or 0) / 0xFFFF
        else:
            duty_cycle = self._duty_ns * self._slice.frequency_hz / 1e9
        return min(max(duty_cycle, 0), 1)

    def _update_pads(self) -> None:
        self.gpio.processor.advance_clock(20)
        for pad in self.gpio.pads:
            if self.gpio.modes[pad.number] == PWM_MODE:
                pwm = self.channels[pad.number % 16]
                duty = 1 - pwm._get_duty_cycle() if pwm._is_inverted else pwm._get_duty_cycle()
                if pwm._slice.is_running:
                    pad.configure(PinMode.OUTPUT, duty, pwm._slice.frequency_hz)
                elif pwm._slice.has_run and pad.output_level:
                    self._hold_pad_high(pad)
                else:
                    pad.configure(PinMode.OUTPUT, 0, 0)

    def _hold_pad_high(self, pad: Pad) -> None:
        """Hold `pad` high and warn. A stopped slice keeps its last level, and high is worse."""
        pad.configure(PinMode.OUTPUT, 1, 0)
        self.gpio.breadboard.warn(WarningKind.PWM_DEINIT, pin=pad.number)
