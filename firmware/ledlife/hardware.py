"""Configures and reads the pins. No other module imports `machine`."""

from time import sleep_ms, ticks_diff, ticks_ms

from machine import ADC, SPI, Pin, SoftSPI

from ledlife import config
from ledlife.buttons import BUTTONS
from ledlife.input_queue import InputEventQueue
from ledlife.typing_shim import micropython

_STARTUP_BLINK_MS = 110  # also lets a pull-up charge a capacitor across a button


class Hardware:
    def __init__(self) -> None:
        # SPI goes first because it resets any pin that it claims.
        clk, din, hz = Pin(config.clk), Pin(config.din), config.spi_hz
        bus = config.clk // 8 % 2  # groups of eight pins alternate between SPI 0 and SPI 1
        self.spi: SPI | SoftSPI
        if config.clk % 4 == 2 and config.din % 4 == 3 and config.din // 8 % 2 == bus:
            self.spi = SPI(bus, hz, polarity=0, phase=0, sck=clk, mosi=din, miso=None)
        else:  # SoftSPI requires a MISO. A button is an input anyway, and gets its pull below.
            self.spi = SoftSPI(hz, polarity=0, phase=0, sck=clk, mosi=din, miso=Pin(BUTTONS[0][1]))
        # Raising CS now would latch the chips' random power-up data, perhaps "display test".
        self.cs = Pin(config.cs, Pin.OUT, value=0)

        pull, self._active_level = (
            (Pin.PULL_UP, 0) if config.pressed == "low" else (Pin.PULL_DOWN, 1)
        )
        self._button_pins = [Pin(number, Pin.IN, pull) for _, number in BUTTONS]
        try:  # some boards have no LED, and on some it is a header pin that may be in use
            is_in_use = Pin("LED") in [clk, din, self.cs] + self._button_pins
            self._led = None if is_in_use else Pin("LED", Pin.OUT, value=1)  # a W boots its radio
        except ValueError:
            self._led = None
        self._blink_start_ms = ticks_ms()

    def finish_startup_blink(self) -> None:
        """End the on-board LED's blink, which shows that the firmware runs on any wiring."""
        sleep_ms(max(0, _STARTUP_BLINK_MS - ticks_diff(ticks_ms(), self._blink_start_ms)))
        self.set_led(False)

    def set_led(self, is_on: bool) -> None:
        if self._led:
            self._led(is_on)

    def read_knob(self, name: str) -> float:
        """Read the analog input called `name` in the board file, from 0 to 1."""
        if name not in config.parts:
            raise ValueError(f"The board file has no {name} under [parts]. Add it as a knob.")
        return ADC(Pin(config.parts[name])).read_u16() / 65535

    def enable_button_interrupts(self) -> InputEventQueue:
        events = InputEventQueue(self._read_pressed_mask)
        for pin in self._button_pins:  # a soft handler is deferred, and would record a late time
            pin.irq(events.record_event, Pin.IRQ_FALLING | Pin.IRQ_RISING, hard=True)
        events.pressed_mask = self._read_pressed_mask()  # last, so that no change is missed
        return events

    def disable_button_interrupts(self) -> None:
        for pin in self._button_pins:
            pin.irq(None)

    @micropython.native  # it runs in the interrupt handler: see input_queue.py
    def _read_pressed_mask(self) -> int:
        pressed_mask = 0
        for index in range(len(self._button_pins)):
            if self._button_pins[index]() == self._active_level:
                pressed_mask |= 1 << index
        return pressed_mask
