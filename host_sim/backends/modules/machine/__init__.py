"""The `machine` module. Timer, WDT and RTC are here, and its other classes in submodules."""

import calendar
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from host_sim.backends.modules.machine.adc_pwm import ADC, PWM
from host_sim.backends.modules.machine.i2c import I2C, SoftI2C
from host_sim.backends.modules.machine.pin import Gpio, Signal
from host_sim.backends.modules.machine.spi import SPI, SoftSPI
from host_sim.backends.modules.machine.uart import UART
from host_sim.backends.runtime.conversions import set_attribute_guarded, to_int
from host_sim.backends.runtime.processor import halt_unsupported
from host_sim.backends.runtime.unsupported import create_unsupported_stubs
from host_sim.backends.warnings import WarningKind

_UNSUPPORTED_NAMES = (
    "I2S USBDevice bitstream bootloader dht_readinto mem8 mem16 mem32 time_pulse_us"
)
_MIN_TIMER_PERIOD_US = 50  # just above a callback's cost, so a shorter period gains nothing
_MAX_WATCHDOG_TIMEOUT_MS = 8388
_CRYSTAL_KHZ = 12_000
_USB_HZ = 48_000_000
_PWRON_RESET, _WDT_RESET = 1, 3


class Timer:
    gpio: ClassVar[Gpio]
    ONE_SHOT, PERIODIC = 0, 1

    def __init__(self, id: int = -1, /, **settings: Any) -> None:
        if to_int(id) != -1:
            raise ValueError("Timer doesn't exist")
        if settings:
            self.init(**settings)

    def init(
        self,
        *,
        mode: int = PERIODIC,
        callback: Callable[[Timer], object] | None = None,
        period: int = 0xFFFFFFFF,
        tick_hz: int = 1000,
        freq: float | None = None,
        hard: bool = False,
    ) -> None:
        processor = self.gpio.processor
        period_us = to_int(period) * 1_000_000 // tick_hz if freq is None else int(1e6 / freq)
        period_us = max(period_us, _MIN_TIMER_PERIOD_US)

        start_us = processor.now_us

        def on_timer_expired() -> None:
            if mode != Timer.ONE_SHOT:  # align to start_us, so that latency does not accumulate
                processor.set_alarm(
                    self,
                    period_us - round(processor.now_us - start_us) % period_us,
                    on_timer_expired,
                )
            if callback and hard:
                processor.raise_hard_irq(self, lambda: callback(self))
            elif callback:
                processor.schedule(lambda: callback(self))

        processor.set_alarm(self, period_us, on_timer_expired)

    def deinit(self) -> None:
        self.gpio.processor.cancel_alarm(self)


class WDT:
    gpio: ClassVar[Gpio]

    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        if id:
            raise ValueError(f"WDT({id}) doesn't exist")
        if to_int(timeout) > _MAX_WATCHDOG_TIMEOUT_MS:
            raise ValueError(f"timeout exceeds {_MAX_WATCHDOG_TIMEOUT_MS}")
        self._timeout_ms = timeout
        self.feed()

    def feed(self) -> None:
        def on_watchdog_timeout() -> None:
            self.gpio.breadboard.warn(WarningKind.WATCHDOG_RESET)
            self.gpio.processor.reset()

        self.gpio.processor.set_alarm(WDT, 1000 * self._timeout_ms, on_watchdog_timeout)


class RTC:
    gpio: ClassVar[Gpio]

    def datetime(self, date_time: Sequence[int] | None = None, /) -> tuple[int, ...] | None:
        processor = self.gpio.processor
        if date_time is None:
            now = time.gmtime(processor.read_time_s())
            return (*now[:3], now.tm_wday, *now[3:6], 0)
        if len(date_time) != 8:
            raise ValueError(f"requested length 8 but object has length {len(date_time)}")
        processor.set_time_s(calendar.timegm((*date_time[:3], *date_time[4:7])))
        return None


def _is_valid_system_clock(frequency_khz: int) -> bool:
    """Return whether the PLL can generate `frequency_khz`.

    It multiplies the crystal frequency by an integer, then applies two post-dividers.
    """
    vco_frequencies_khz = (
        frequency_khz * divider_1 * divider_2
        for divider_1 in range(1, 8)
        for divider_2 in range(1, 8)
    )
    return any(
        khz % _CRYSTAL_KHZ == 0 and 750_000 <= khz <= 1_600_000 for khz in vco_frequencies_khz
    )


def create_module(gpio: Gpio, *, was_reset: bool) -> dict[str, Any]:
    processor = gpio.processor
    class_attributes = {
        "gpio": gpio,
        "buses": {},
        "slices": {},
        "channels": {},
        "__setattr__": set_attribute_guarded,
    }
    classes = ADC, I2C, PWM, RTC, SPI, Signal, SoftI2C, SoftSPI, Timer, UART, WDT
    clock_hz = 125_000_000

    def deepsleep(duration_ms: int | None = None, /) -> None:
        lightsleep(duration_ms)
        processor.reset()

    def freq(frequency_hz: int | None = None, peripherals_hz: int = _USB_HZ, /) -> int | None:
        """Get or set the clock frequency. It does not affect the speed of virtual code."""
        nonlocal clock_hz
        if frequency_hz is None:
            return clock_hz
        if not _is_valid_system_clock(frequency_khz := to_int(frequency_hz) // 1000):
            raise ValueError("cannot change frequency")
        clock_hz = 1000 * frequency_khz
        if peripherals_hz not in (_USB_HZ, frequency_hz):
            raise ValueError("peripheral freq must be 48_000_000 or the same as the MCU freq")
        return None

    def lightsleep(duration_ms: int | None = None, /) -> None:
        if duration_ms is None:
            halt_unsupported("a sleep that only a pin can end")
        processor.sleep(1000 * to_int(duration_ms))

    def enable_irq(state: int, /) -> None:
        processor.set_interrupts_enabled(is_enabled=not state)

    return {
        **create_unsupported_stubs("machine", _UNSUPPORTED_NAMES),
        **{
            base_class.__name__: type(base_class.__name__, (base_class,), class_attributes)
            for base_class in classes
        },
        "Pin": gpio.pin_class,
        "PWRON_RESET": _PWRON_RESET,
        "WDT_RESET": _WDT_RESET,
        "deepsleep": deepsleep,
        "disable_irq": lambda: int(not processor.set_interrupts_enabled(is_enabled=False)),
        "enable_irq": enable_irq,
        "freq": freq,
        "idle": lambda: processor.sleep(1000),
        "lightsleep": lightsleep,
        "reset": processor.reset,
        "reset_cause": lambda: _WDT_RESET if was_reset else _PWRON_RESET,
        "soft_reset": lambda: sys.exit(),
        "unique_id": lambda: b"virtual!",
    }
