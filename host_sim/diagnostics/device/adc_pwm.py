"""Runs on the Pico: samples ADC inputs and blinks an output with PWM."""

from time import sleep_ms, ticks_diff, ticks_ms

from machine import ADC, PWM, Pin, Timer

TYPE_CHECKING = False  # mypy treats this as True
if TYPE_CHECKING:
    from collections.abc import Iterator


def sample_adc(gpios: list[int], duration_ms: int) -> "Iterator[dict[int, float]]":
    """Yield readings by GPIO, from 0 (GND) to 1 (3V3), for `duration_ms`."""
    adcs = {gpio: ADC(gpio) for gpio in gpios}
    for gpio in gpios:
        Pin(gpio, Pin.IN, Pin.PULL_DOWN)  # an unconnected pin would float
    start_ms = ticks_ms()
    while ticks_diff(ticks_ms(), start_ms) < duration_ms:
        yield {gpio: adc.read_u16() / 65535 for gpio, adc in adcs.items()}
        sleep_ms(30)


def start_blinking(gpio: int) -> Timer:
    """Output 1 kHz bursts, which suit an LED and an active or passive buzzer."""
    pwm = PWM(Pin(gpio), freq=1000, duty_u16=32768)
    return Timer(-1, period=250, callback=lambda _: pwm.duty_u16(0 if pwm.duty_u16() else 32768))
