"""`machine.Pin` and `machine.Signal`."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ClassVar, cast, override

from host_sim.backends.base import PicoBackend
from host_sim.backends.circuit.gpio_pad import Pad
from host_sim.backends.runtime.conversions import set_attribute_guarded, to_int
from host_sim.backends.runtime.processor import Processor, halt_unsupported
from host_sim.backends.warnings import WarningKind
from host_sim.hardware.parts import PinMode
from host_sim.hardware.pinout import HEADER_PINS

SPI_MODE, PWM_MODE = "SPI", "PWM"  # modes of the pins that those peripherals control
_MODE_NAMES = {0: "IN", 1: "OUT", 2: "OPEN_DRAIN"}
_PULL_LABELS = "", ", pull=PULL_UP", ", pull=PULL_DOWN", ", pull=PULL_UP|PULL_DOWN"


class _DigitalPin:
    gpio: ClassVar[Gpio]
    value: Callable[..., int | None]

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)


class Pin(_DigitalPin):
    number: int
    IN, OUT, OPEN_DRAIN, ALT = range(4)
    PULL_UP, PULL_DOWN = 1, 2
    IRQ_FALLING, IRQ_RISING = 4, 8
    ALT_SPI, ALT_UART, ALT_I2C, ALT_PWM, ALT_SIO, ALT_PIO0, ALT_PIO1 = range(1, 8)

    def __new__(cls, name: Any = None, /, *_: Any, **__: Any) -> Pin:
        is_subclass = cls is not cls.gpio.pin_class  # defined by the program
        if is_subclass:
            return super().__new__(cls)
        return cls.gpio.get_pin(name)  # there is one instance for each pin

    def __init__(self, name: Any, /, *args: Any, **kwargs: Any) -> None:
        self.number = self.gpio.get_pin(name).number
        if args or kwargs:
            self.init(*args, **kwargs)

    def init(self, mode: Any = None, pull: Any = None, *, value: Any = None, alt: int = 5) -> None:
        gpio, number = self.gpio, self.number
        gpio.processor.account_cpu_time()
        gpio.pads[number].pull = 0 if pull is None else to_int(pull) & 3
        if mode is None:
            gpio.pads[number].update()
            if pull is not None and gpio.modes[number] is None:
                gpio.set_mode(number, Pin.IN)
        elif to_int(mode) in (Pin.IN, Pin.OUT, Pin.OPEN_DRAIN):
            if mode != Pin.IN and value is not None:
                gpio.output_latches[number] = bool(value)
            elif mode == Pin.OPEN_DRAIN:
                gpio.output_latches[number] = True  # an open-drain pin starts released
            gpio.set_mode(number, mode)
        elif alt in (Pin.ALT_SPI, Pin.ALT_SIO):
            gpio.set_mode(number, SPI_MODE if alt == Pin.ALT_SPI else Pin.IN)
        else:
            halt_unsupported("a pin's alternate function")

    @override
    def value(self, *level: object) -> int | None:
        gpio, number = self.gpio, self.number
        gpio.processor.account_cpu_time()
        if not level:
            gpio.pads[number].read_count += 1
            return int(gpio.pads[number].is_high)
        if len(level) > 1:
            raise TypeError(f"function expected at most 2 arguments, got {len(level) + 1}")
        gpio.output_latches[number] = bool(level[0])
        if gpio.modes[number] in (Pin.OUT, Pin.OPEN_DRAIN):
            gpio.set_mode(number, gpio.modes[number])
        return None

    def toggle(self) -> None:
        self.value(not self.gpio.output_latches[self.number])

    __call__, high, low = value, _DigitalPin.on, _DigitalPin.off

    def irq(self, *args: Any, **kwargs: Any) -> _Irq:
        irq = self.gpio.irqs[self.number]
        if args or kwargs:
            irq.configure(*args, **kwargs)
            if irq.handler and self.gpio.processor.is_on_second_core:
                self.gpio.breadboard.warn(WarningKind.IRQ_ON_SECOND_CORE)
        return irq

    @override
    def __repr__(self) -> str:
        mode = _MODE_NAMES.get(self.gpio.modes[self.number], "ALT")
        pull = _PULL_LABELS[self.gpio.pads[self.number].pull]
        return f"Pin(GPIO{self.number}, mode={mode}{pull})"


class _Irq:
    def __init__(self) -> None:
        self.configure()

    def configure(
        self,
        handler: Callable[[Pin], object] | None = None,
        trigger: int = 12,
        hard: bool = False,  # noqa: FBT001, FBT002
    ) -> None:
        self.handler, self.trigger_mask, self.is_hard = handler, to_int(trigger), hard
        self.last_edge = 0
        self.has_failed = False  # a hard handler raised an exception and was removed

    def flags(self) -> int:
        return self.last_edge

    def trigger(self, edges: int | None = None) -> int:
        previous_mask = self.trigger_mask
        if edges is not None:
            self.trigger_mask = edges
        return previous_mask


class Signal(_DigitalPin):
    def __init__(self, pin: Any, /, *args: Any, invert: bool = False, **kwargs: Any) -> None:
        self._pin = self.gpio.pin_class(pin, *args, **kwargs)
        self._is_inverted = bool(invert)

    @override
    def value(self, *level: object) -> int | None:
        if not level:
            return int(self._pin.value() ^ self._is_inverted)
        self._pin.value(bool(level[0]) ^ self._is_inverted)
        return None

    __call__ = value


class Gpio:
    """The state of the 30 GPIO pins, which lasts until the next reset."""

    def __init__(self, pico: PicoBackend, processor: Processor) -> None:
        self.pico, self.processor = pico, processor
        self.breadboard, self.pads = pico.breadboard, pico.pads
        self.modes: list[Any] = [None for _ in self.pads]
        self.output_latches = [False for _ in self.pads]
        self.irqs = [_Irq() for _ in self.pads]
        self.pin_class = cast(
            Any, type("Pin", (Pin,), {"gpio": self, "__setattr__": set_attribute_guarded})
        )
        self._pins: list[Pin] = [object.__new__(self.pin_class) for _ in self.pads]
        for number, pin in enumerate(self._pins):
            pin.number = number
        board_pins = {f"GP{number}": self._pins[number] for number in (*HEADER_PINS, 25)}
        if pico.wiring.led_pin is not None:
            board_pins["LED"] = board_pins["WL_GPIO0"] = self._pins[pico.wiring.led_pin]
        cpu_pins = {f"GPIO{number}": pin for number, pin in enumerate(self._pins)}
        self.pin_class.board = SimpleNamespace(**board_pins)
        self.pin_class.cpu = SimpleNamespace(**cpu_pins)
        self._pins_by_name = board_pins | cpu_pins

    def get_pin(self, name: object) -> Pin:
        if isinstance(name, Pin):
            return name
        if isinstance(name, str):
            if name not in self._pins_by_name:
                raise ValueError(f'unknown named pin "{name}"')
            return self._pins_by_name[name]
        if type(name) is not int or not 0 <= name < len(self.pads):
            raise ValueError("invalid pin")
        return self._pins[name]

    def set_mode(self, number: int, mode: object, pad_mode: PinMode | None = None) -> None:
        """Set pin `number` to `mode`. `pad_mode` overrides the PinMode that `mode` implies."""
        self.modes[number] = mode
        is_high = self.output_latches[number]
        if mode == Pin.OUT or (mode == Pin.OPEN_DRAIN and not is_high):
            self.pads[number].configure(pad_mode or PinMode.OUTPUT, is_high)
        else:
            self.pads[number].configure(
                pad_mode or (PinMode.INPUT if mode == Pin.IN else PinMode.PERIPHERAL)
            )

    def on_edge(self, pad: Pad) -> None:
        irq, pin = self.irqs[pad.number], self._pins[pad.number]
        edge = Pin.IRQ_RISING if pad.is_high else Pin.IRQ_FALLING
        handler = irq.handler
        if not handler or not irq.trigger_mask & edge:
            return

        def run_hard_handler() -> None:
            try:
                handler(pin)
            except Exception:
                irq.handler = None  # as in MicroPython, to prevent repeated failures
                irq.has_failed = True
                self.pico.print("Uncaught exception in IRQ callback handler\n")
                raise

        irq.last_edge = edge
        if irq.is_hard:
            self.processor.raise_hard_irq(pad.number, run_hard_handler)
        else:
            self.processor.schedule(lambda: handler(pin))
