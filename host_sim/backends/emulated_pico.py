"""A Pico emulated instruction by instruction (rp2040py), booting a real UF2 file."""

import codecs
import dataclasses
import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, override

from rp2040py.boards import BOARDS
from rp2040py.device.base_device import BaseDevice, ResetCause
from rp2040py.execute_batch import execute_batch
from rp2040py.external.cyw43.bus import WLAN_FUNCTION, GSPIBus
from rp2040py.gpio_pin import GPIOPinState
from rp2040py.peripherals.i2c import RPI2C
from rp2040py.peripherals.peripheral import BasePeripheral
from rp2040py.rp2040 import RP2040
from rp2040py.sio import GPIO_IN

from host_sim.backends.base import SOFT_REBOOT_MESSAGE, PicoBackend
from host_sim.backends.circuit.gpio_pad import Pad
from host_sim.backends.warnings import WarningKind
from host_sim.common.errors import UserError
from host_sim.common.files import FileTree
from host_sim.hardware.parts import PinMode, Wiring
from host_sim.hardware.pico_models import PICO_W
from host_sim.hardware.pinout import ADC_PINS, HEADER_PINS, get_spi_pins
from host_sim.toolchain import binary_info, uf2
from host_sim.toolchain.littlefs_image import (
    LittleFS,
    LittleFSError,
    UserContext,
    create_filesystem,
    write_file,
)

# Values of a GPIO's function select register.
_FUNCTION_SPI, _FUNCTION_PWM, _FUNCTION_SIO, _FUNCTION_NULL = 1, 4, 5, 31
_PINS = (*HEADER_PINS, 25)
_SPI_PINS = [[get_spi_pins(bus, signal) for signal in ("SCK", "MOSI")] for bus in (0, 1)]
_SPI_MODE_BY_RP2040PY_MODE = 0, 1, 3, 2
_ROSC_PERIPHERAL_KEY = 0x40060
_ROSC_RANDOMBIT_OFFSET = 0x1C
_FLUSH_INTERVAL_MS = 20  # for frames and printed text
_BUS_CHECK_NS = 250_000
_USB_RESET_NS = 1000
# The banner that MicroPython prints when the program has ended, with any preceding traceback.
_REPL_BANNER = re.compile(
    r"""
    (?P<traceback> Traceback\ .*\n (?:\ \ File\ .*\n)* .*\n )?
    MicroPython\ v.*\n
    Type\ "help.*\n
    >>>\ $
    """,
    re.VERBOSE,
)
# A traceback whose last line, the unindented one, is not yet complete.
_PARTIAL_TRACEBACK = re.compile(r"Traceback \(.*(\n  .*)*(\n.*)?\Z")

_RADIO_POWER_PIN = 23
_LED_BIT = 1
_GPIO_OUT_COMMAND = b"gpioout\0"  # followed by a 32-bit pin mask and 32 bits of levels


class EmulatedPico(PicoBackend):
    def __init__(self, image: Path, wiring: Wiring, seed: int | None = None) -> None:
        super().__init__(wiring, seed)
        self._image = uf2.read_image(image)
        if self._image.family_id != uf2.RP2040_FAMILY_ID:
            raise UserError(f"{image} is for a Pico 2, and the emulator has only the RP2040.")
        # Always the plain Pico: rp2040py's Pico W connects to the host's network.
        self._device = BaseDevice(board=dataclasses.replace(BOARDS["pico"], image=image))
        self.mcu = mcu = self._device.mcu
        mcu.peripherals[_ROSC_PERIPHERAL_KEY] = _RingOscillator(mcu, random.Random(seed))
        has_radio = binary_info.get_board_name(self._image) == PICO_W.name
        self._radio = Radio(mcu) if has_radio else None
        self._stop_alarm = mcu.clock.create_alarm(self._device.simulator.stop)
        self._bus_alarm = mcu.clock.create_alarm(
            lambda: self.display.poll_bus(is_asleep=mcu.core.waiting)
        )

        self._input_levels: dict[int, float | None] = {}  # the last level fed to each GPIO
        for pin in _PINS:
            mcu.gpio[pin].add_listener(partial(self._on_pin_change, self.pads[pin]))
        self._write_pwm, self._read_adc = mcu.pwm.write_uint32, mcu.adc.on_adc_read
        mcu.pwm.write_uint32 = self._on_pwm_write  # type: ignore[method-assign]
        mcu.adc.on_adc_read = self._on_adc_read
        for bus, spi in enumerate(mcu.spi):
            spi.on_transmit = partial(self._on_spi_byte, bus)
        self._read_sio = mcu.sio.read_uint32
        mcu.sio.read_uint32 = self._on_sio_read  # type: ignore[method-assign]
        for uart in mcu.uart:
            uart.on_byte = self._on_uart_byte
            # rp2040py never clears a UART's interrupt, which hangs the chip. None is needed here.
            uart.check_interrupts = lambda: None  # type: ignore[method-assign]
        self._nacked_i2c_address: int | None = None  # set if the last address got no ACK
        for i2c in mcu.i2c:
            i2c.on_connect = partial(self._on_i2c_address, i2c)
            i2c.on_write_byte = partial(lambda bus, _: bus.complete_write(ack=True), i2c)
            i2c.on_read_byte = partial(lambda bus, _: bus.complete_read(0), i2c)

        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self.on_serial: Callable[[bytes], None] = self._on_serial_data
        self._device.cdc.on_serial_data = lambda data: self.on_serial(bytes(data))
        self._recent_output = ""  # the tail of the USB output since power-up
        self._partial_traceback = ""
        self._pending_input = bytearray()
        self._pending_usb_read: tuple[int, int] | None = None
        self._read_control_endpoint = mcu.usb_ctrl.on_endpoint_read
        mcu.usb_ctrl.on_endpoint_read = self._on_usb_read
        mcu.usb_ctrl.on_usb_enabled = self._on_usb_enabled
        self._reset_usb_host = mcu.usb_ctrl.on_reset
        mcu.usb_ctrl.on_reset = self._on_usb_reset

    @override
    def power_off(self) -> None:
        self._pending_input.clear()
        self._pending_usb_read = None
        self._recent_output = self._partial_traceback = ""

    @override
    def _apply_power_on_reset(self) -> None:
        self._device.hard_reset(cause=ResetCause.POWER_ON)
        self._input_levels.clear()
        self._sync_pads()

    @override
    def _run_towards(self, deadline_ms: float) -> bool:
        simulator, remaining_ms = self._device.simulator, max(deadline_ms - self.now_ms, 0)
        simulator.stopped = False
        self._stop_alarm.schedule(min(remaining_ms, _FLUSH_INTERVAL_MS) * 1e6)
        while not simulator.stopped:
            execute_batch(simulator, 1)
        self._sync_pads()  # a pin's function can change without a level change
        return remaining_ms <= _FLUSH_INTERVAL_MS

    @override
    def _schedule_bus_check(self) -> None:
        self._bus_alarm.schedule(_BUS_CHECK_NS)

    @override
    def _on_part_changed(self, pad: Pad) -> None:
        pad.update()
        # rp2040py does not let a pin read back its own output, so that is fed in from here too.
        level = (
            pad.get_external_level()
            if pad.output_level is None or pad.frequency_hz
            else pad.output_level
        )
        if level != self._input_levels.get(pad.number):
            self._input_levels[pad.number], gpio = level, self.mcu.gpio[pad.number]
            if level is None:
                gpio.release_input()
            else:
                gpio.set_input_value(level > 0.5)

    @override
    def send_bytes(self, data: bytes) -> None:
        self._pending_input += data
        self._complete_usb_read()

    @property
    @override
    def now_ms(self) -> float:
        return float(self.mcu.clock.nanos) / 1e6

    @property
    @override
    def led(self) -> bool:
        return self._radio.led if self._radio else super().led

    @property
    @override
    def files(self) -> FileTree:
        try:
            filesystem, _ = self._mount_filesystem()
        except LittleFSError:  # MicroPython has not formatted it yet
            return {}
        paths = [
            f"{directory}/{name}".lstrip("/")
            for directory, _, names in filesystem.walk("/")
            for name in names
        ]
        return {path: filesystem.open(path, "rb").read() for path in paths}

    @override
    def write_or_delete_file(self, path: str, data: bytes | None) -> None:
        filesystem, flash_slice = self._mount_filesystem()
        if data is None:
            filesystem.remove(path)
        else:
            write_file(filesystem, path, data)
        self.mcu.flash[flash_slice] = filesystem.context.buffer

    def _mount_filesystem(self) -> tuple[LittleFS, slice]:
        """Return a mounted copy of the filesystem, and its slice of the flash memory."""
        address_range = binary_info.get_filesystem_range(self._image, "The image")
        flash_slice = slice(
            address_range.start - uf2.FLASH_START, address_range.stop - uf2.FLASH_START
        )
        filesystem = create_filesystem(UserContext(buffer=bytearray(self.mcu.flash[flash_slice])))
        filesystem.mount()
        return filesystem, flash_slice

    def _on_serial_data(self, data: bytes) -> None:
        text = self._decode(data).replace("\r", "")
        self._print_buffering_tracebacks(text)
        self._recent_output = (self._recent_output + text)[-4000:]
        if self._recent_output.endswith(SOFT_REBOOT_MESSAGE):
            self.is_at_prompt = False
        elif self._recent_output.endswith(">>> ") and (
            banner := _REPL_BANNER.search(self._recent_output)
        ):
            self._on_program_end(banner["traceback"] or "")

    def _print_buffering_tracebacks(self, text: str) -> None:
        """Print `text`, but buffer a partial traceback: a listener may stop at its first line."""
        text = self._partial_traceback + text
        partial_traceback = _PARTIAL_TRACEBACK.search(text)
        self._partial_traceback = partial_traceback[0] if partial_traceback else ""
        self.print(text.removesuffix(self._partial_traceback))

    def _on_usb_enabled(self) -> None:
        # rp2040py takes 10 ms to connect, and what a program prints before that is lost.
        self.mcu.usb_ctrl.reset_alarm.schedule(_USB_RESET_NS)

    def _on_usb_reset(self) -> None:
        """Discard pending input, since a reset disconnects the Pico from USB."""
        self._pending_input.clear()
        self._pending_usb_read = None
        self.is_at_prompt = False
        if self._reset_usb_host:
            self._reset_usb_host()

    def _on_uart_byte(self, byte: int) -> None:
        self.breadboard.warn(WarningKind.UART_UNCONNECTED)
        self.print(self._decode(bytes([byte])).replace("\r", ""))

    def _on_i2c_address(self, bus: RPI2C, address: int, _: object) -> None:
        self._nacked_i2c_address = None if address in self.breadboard.i2c_addresses else address
        bus.complete_connect(address in self.breadboard.i2c_addresses)

    @override
    def _on_program_end(self, traceback: str) -> None:
        super()._on_program_end(traceback)
        if "OSError" in (self.failure_traceback or "") and self._nacked_i2c_address is not None:
            self.breadboard.warn_of_missing_i2c_part(self._nacked_i2c_address)

    def _on_sio_read(self, offset: int) -> Any:
        if offset == GPIO_IN:  # the chip reads all its pins at once
            for pad in self.pads:
                pad.read_count += 1
        return self._read_sio(offset)

    @override
    def _has_irq_handler(self, pin: int) -> bool:
        return bool(self.mcu.gpio[pin].irq_enable_mask)

    @override
    def get_stack_trace(self) -> str:
        if self.is_at_prompt:
            return ""
        self.on_print = lambda text: None
        self.interrupt()
        self.run(50)
        banner = _REPL_BANNER.search(self._recent_output)
        return (banner and banner["traceback"]) or ""

    @property
    @override
    def is_awaiting_input_line(self) -> bool:
        return self.is_at_prompt and self.was_interrupted

    def _sync_pads(self) -> None:
        for pin in _PINS:
            self._sync_pad(self.pads[pin])

    def _sync_pad(self, pad: Pad) -> None:
        """Update `pad` from the chip's registers."""
        gpio = self.mcu.gpio[pad.number]
        function = gpio.function_select
        pad.pull = gpio.pullup_enabled | gpio.pulldown_enabled << 1
        if function == _FUNCTION_PWM:
            pad.configure(PinMode.OUTPUT, *self._get_pwm_duty_and_frequency(pad.number))
        elif function == _FUNCTION_SIO:
            mode = PinMode.OUTPUT if gpio.output_enable else PinMode.INPUT
            pad.configure(mode, gpio.output_value if gpio.output_enable else None)
        elif function == _FUNCTION_NULL:
            pad.configure(PinMode.ANALOG if pad.mode == PinMode.ANALOG else PinMode.UNUSED)
        else:
            self.display.has_spi_bus |= function == _FUNCTION_SPI
            pad.configure(PinMode.PERIPHERAL, gpio.output_value if gpio.output_enable else None)
        self._on_part_changed(pad)

    def _get_pwm_duty_and_frequency(self, pin: int) -> tuple[float, int]:
        pwm_slice, channel_index = self.mcu.pwm.channels[pin >> 1 & 7], pin & 1
        if not pwm_slice.csr & 1:  # disabled: the pin keeps its last level
            return float(self.mcu.gpio[pin].output_value), 0
        duty = min((pwm_slice.cc >> 16 * channel_index & 0xFFFF) / (pwm_slice.top + 1), 1)
        frequency_hz = round(16 * self.mcu.clk_sys / (pwm_slice.div * (pwm_slice.top + 1)))
        return 1 - duty if pwm_slice.csr & 4 << channel_index else duty, frequency_hz

    def _on_pin_change(self, pad: Pad, *_: object) -> None:
        # PWM toggles the pin in every cycle.
        if self.mcu.gpio[pad.number].function_select != _FUNCTION_PWM:
            self._sync_pad(pad)

    def _on_pwm_write(self, offset: int, value: int) -> None:
        self._write_pwm(offset, value)
        self._sync_pads()

    def _on_adc_read(self, channel: int) -> None:
        if channel < len(ADC_PINS):
            pad = self.pads[ADC_PINS[channel]]
            if self.mcu.gpio[pad.number].function_select == _FUNCTION_NULL:
                pad.configure(PinMode.ANALOG)
            self.mcu.adc.channel_values[channel] = self.breadboard.read_adc(pad.number)
        self._read_adc(channel)

    def _on_spi_byte(self, bus: int, byte: int) -> None:
        spi, gpio = self.mcu.spi[bus], self.mcu.gpio
        clk_pins, din_pins = (
            [pin for pin in pins if gpio[pin].function_select == _FUNCTION_SPI]
            for pins in _SPI_PINS[bus]
        )
        # rp2040py reports a wrong baud rate, and numbers the SPI modes differently.
        self.display.receive_spi(
            clk_pins, din_pins, bytes([byte]), _SPI_MODE_BY_RP2040PY_MODE[spi.spi_mode], 0
        )
        spi.complete_transmit(0)

    def _on_usb_read(self, endpoint: int, size: int) -> None:
        # rp2040py completes a read at once with 0 bytes, which keeps the core awake. A real host
        # waits for data.
        if endpoint:
            self._pending_usb_read = endpoint, size
            self._complete_usb_read()
        elif self._read_control_endpoint:
            self._read_control_endpoint(endpoint, size)

    def _complete_usb_read(self) -> None:
        if self._pending_usb_read and self._pending_input:
            (endpoint, size), self._pending_usb_read = self._pending_usb_read, None
            self.mcu.usb_ctrl.endpoint_read_done(endpoint, bytes(self._pending_input[:size]))
            del self._pending_input[:size]


class _RingOscillator(BasePeripheral):
    """The entropy source that seeds `random`. rp2040py's ROSC always reads as ones."""

    def __init__(self, mcu: RP2040, rng: random.Random) -> None:
        super().__init__(mcu, "ROSC")
        self._rng = rng

    @override
    def read_uint32(self, offset: int) -> int:
        return self._rng.getrandbits(1) if offset == _ROSC_RANDOMBIT_OFFSET else 0xFFFFFFFF


class Radio(GSPIBus):
    """The CYW43's bus only. rp2040py's full model would connect to the host's network."""

    def __init__(self, mcu: RP2040) -> None:
        super().__init__()
        self.led = False
        self.attach_gpio(mcu, clk=29, data=24, cs=25)
        mcu.gpio[_RADIO_POWER_PIN].add_listener(self._on_power_change)

    @override
    def write_register(self, function: int, addr: int, size: int, value: int) -> None:
        if function == WLAN_FUNCTION:
            payload = value.to_bytes(size, "little").partition(_GPIO_OUT_COMMAND)[2]
            pin_mask, levels = payload[:4], payload[4:8]
            if len(levels) == 4 and pin_mask[0] & _LED_BIT:
                self.led = bool(levels[0] & _LED_BIT)
        super().write_register(function, addr, size, value)

    def _on_power_change(self, level: GPIOPinState, _: GPIOPinState) -> None:
        if level != GPIOPinState.HIGH:
            self.led = False
            self.power_off()
