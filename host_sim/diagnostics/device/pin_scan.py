"""Runs on the Pico: detects shorts, resistors, bridges and button presses.

Every pin idles low, and only one goes high at a time. If DIN were high on rising edges of CLK,
the 1 bits would enable the MAX7219's display test, which lights every LED at full current.
"""

from time import sleep_ms, ticks_diff, ticks_ms

from machine import Pin, disable_irq, enable_irq

TYPE_CHECKING = False  # mypy treats this as True
if TYPE_CHECKING:
    from collections.abc import Iterator

SETTLING_TIME_MS = 15  # allows for a debounce capacitor
MODE_BY_LEVEL_REACHED = {True: Pin.OUT, False: Pin.IN}


class ProbedPin:
    def __init__(self, gpio: int) -> None:
        self.pin = Pin(gpio, Pin.IN, Pin.PULL_DOWN)
        self.is_held_low = False  # driven low when idle, against an external pull-up

    def set_pull_up(self) -> None:
        self.pin.init(Pin.IN, Pin.PULL_UP)

    def set_pull_down(self) -> None:
        self.pin.init(Pin.IN, Pin.PULL_DOWN)

    def try_drive(self, level: int) -> bool:
        """Drive the pin to `level`. If it is shorted, release it at once and return False."""
        pin, modes, pull_down = self.pin, MODE_BY_LEVEL_REACHED, Pin.PULL_DOWN
        init = pin.init
        # Critical section. It has no `if`, because a branch can raise KeyboardInterrupt.
        irq_state = disable_irq()
        init(Pin.OUT, pull_down, value=level)
        has_reached_level = pin() == level
        init(modes[has_reached_level], pull_down)
        enable_irq(irq_state)
        return has_reached_level

    def set_idle(self) -> None:
        if self.is_held_low:
            self.try_drive(0)
            return
        self.set_pull_down()
        if self.pin():  # RP2350 erratum E9: a floating pin latches high until it is driven low
            self.try_drive(0)
            self.set_pull_down()

    def wait_for_level(self, level: int) -> bool:
        if self.pin() != level:
            sleep_ms(SETTLING_TIME_MS)
        return self.pin() == level

    def is_high_without_pull(self) -> bool:
        """Read with the pull-down off, since it would hold a bridge at mid-rail."""
        self.pin.init(Pin.IN)
        is_high = self.pin()
        self.set_pull_down()
        return bool(is_high)


probed_pins: dict[int, ProbedPin] = {}
bridges: dict[int, int] = {}  # GPIO -> the GPIO that it is bridged to
latching_gpios: list[int] = []  # these stay high against their pull-down


def init_pins(gpios: list[int]) -> list[int]:
    """Make `gpios` inputs with pull-downs, and return those that read high."""
    for gpio in gpios:
        probed_pins[gpio] = ProbedPin(gpio)
    sleep_ms(SETTLING_TIME_MS)
    return [gpio for gpio in gpios if probed_pins[gpio].pin()]


def set_pins_idle(gpios: list[int]) -> None:
    for gpio in gpios:
        probed_pins[gpio].set_idle()


def drive_pins_low(gpios: list[int]) -> list[int]:
    """Drive low each of `gpios` that is high. Return those that are shorted to 3V3."""
    shorted, high_gpios = [], [gpio for gpio in gpios if probed_pins[gpio].pin()]
    while high_gpios:
        gpio = high_gpios.pop(0)
        if not probed_pins[gpio].try_drive(0):
            shorted.append(gpio)
            continue
        bridged = [other for other in high_gpios if not probed_pins[other].pin()]
        high_gpios = [other for other in high_gpios if other not in bridged]
        probed_pins[gpio].is_held_low = not bridged
        for other in bridged:
            bridges[gpio], bridges[other] = other, gpio
            probed_pins[gpio].set_pull_down()
    return shorted


def classify_pin(gpio: int, low_gpios: list[int]) -> tuple[str, str]:
    """Return (load, level). Record a bridge to each of `low_gpios` that follows `gpio`."""
    probed, result = probed_pins[gpio], ("open", "")
    probed.is_held_low = False
    probed.set_pull_down()
    if probed.wait_for_level(1):
        return "resistor", "high"
    probed.set_pull_up()
    is_high = probed.wait_for_level(1)
    high_gpios = [other for other in low_gpios if probed_pins[other].is_high_without_pull()]
    if not (is_high or high_gpios):
        result = "resistor" if probed.try_drive(1) else "short", "low"
        high_gpios = [other for other in low_gpios if probed_pins[other].is_high_without_pull()]
    probed.set_pull_down()
    if not probed.wait_for_level(0):
        latching_gpios.append(gpio)
    probed.set_idle()
    for other in high_gpios:
        if not probed_pins[other].is_high_without_pull():
            bridges[gpio], bridges[other] = other, gpio
    return result


def scan_pins(
    gpios: list[int], knob_gpios: list[int], pulse_count: int
) -> dict[int, tuple[str, str]]:
    """Classify `gpios`. Never hold `knob_gpios` low: a knob at its end stop is a short."""
    results = {}
    low_gpios = [
        gpio
        for gpio, probed in probed_pins.items()
        if not (probed.is_held_low or probed.is_high_without_pull())
    ]
    for gpio in gpios:
        low_gpios = [other for other in low_gpios if other != gpio]
        if gpio not in bridges:
            results[gpio] = classify_pin(gpio, low_gpios)
        if gpio not in bridges:
            probed = probed_pins[gpio]
            probed.is_held_low = results[gpio] == ("resistor", "high") and gpio not in knob_gpios
            probed.set_idle()
            for _ in range(pulse_count):  # if this is CLK, shift zeros through the chain
                probed.set_pull_up()
                probed.set_idle()
    return results


def read_pin_levels(gpios: list[int]) -> dict[int, str]:
    """Return "low" or "high" for each of `gpios` that is held externally."""
    levels, unsettled = {}, []
    sleep_ms(SETTLING_TIME_MS)
    for gpio in gpios:
        probed = probed_pins[gpio]
        if probed.pin():
            levels[gpio] = "high"
            probed.set_pull_down()  # if it was driven low, it has just been shorted
            continue
        probed.set_pull_up()
        if probed.pin():
            probed.set_idle()
        else:
            unsettled.append(gpio)
    sleep_ms(SETTLING_TIME_MS)
    for gpio in unsettled:
        if not probed_pins[gpio].pin():
            levels[gpio] = "low"
    set_pins_idle(unsettled)
    return levels


def poll_level_changes(gpios: list[int], duration_ms: int) -> "Iterator[list[tuple[int, str]]]":
    """Yield [] when ready, then each poll's new (GPIO, level) pairs, for `duration_ms`."""
    previous, start_ms = read_pin_levels(gpios), ticks_ms()
    yield []
    while ticks_diff(ticks_ms(), start_ms) < duration_ms:
        levels = read_pin_levels(gpios)
        yield [(gpio, level) for gpio, level in levels.items() if level != previous.get(gpio)]
        previous = levels
