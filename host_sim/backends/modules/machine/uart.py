"""`machine.UART`, with no peer. Written data appears in the console."""

from typing import Any, ClassVar

from host_sim.backends.modules.machine.pin import Gpio
from host_sim.backends.runtime.conversions import as_buffer, to_int
from host_sim.backends.runtime.unsupported import ignore_call
from host_sim.backends.warnings import WarningKind
from host_sim.hardware.pinout import get_uart_pins

_BITS_PER_BYTE = 10  # including the start and stop bits


class UART:
    gpio: ClassVar[Gpio]
    INV_TX, INV_RX = 1, 2
    CTS, RTS = 1, 2
    IRQ_TXIDLE, IRQ_RXIDLE, IRQ_BREAK = 32, 64, 512

    def __init__(self, id: int, /, *args: Any, **kwargs: Any) -> None:
        if to_int(id) not in (0, 1):
            raise ValueError(f"UART({id}) doesn't exist")
        self._id = id
        self._pins = {"TX": 4 * id, "RX": 4 * id + 1}
        self._baudrate = 115_200
        self._timeout_ms = 0
        self.gpio.breadboard.warn(WarningKind.UART_UNCONNECTED)
        self.init(*args, **kwargs)

    def init(
        self,
        baudrate: int = -1,
        *_: object,
        tx: Any = None,
        rx: Any = None,
        timeout: int = -1,
        **__: object,
    ) -> None:
        if to_int(baudrate) > 0:
            self._baudrate = baudrate
        if to_int(timeout) >= 0:
            self._timeout_ms = timeout
        for signal_name, pin, valid_pins in zip(
            ("TX", "RX"), (tx, rx), get_uart_pins(self._id), strict=True
        ):
            if pin is not None:
                if self.gpio.get_pin(pin).number not in valid_pins:
                    raise ValueError(f"bad {signal_name} pin")
                self._pins[signal_name] = self.gpio.get_pin(pin).number
        for number in self._pins.values():
            self.gpio.set_mode(number, None)

    def write(self, data: Any, /) -> int:
        payload = bytes(as_buffer(data))
        self.gpio.pico.print(payload.decode(errors="replace").replace("\r", ""))
        self.gpio.processor.account_cpu_time(1e6 * _BITS_PER_BYTE * len(payload) / self._baudrate)
        self.gpio.processor.suspend_within(0)  # flush the output immediately
        return len(payload)

    def read(self, *_: object) -> None:
        """Wait for the timeout and return None, as a Pico does when no data arrives."""
        self.gpio.processor.sleep(1000 * self._timeout_ms)

    readline = readinto = read

    def any(self) -> int:
        self.gpio.processor.account_cpu_time()
        return 0

    def txdone(self) -> bool:
        return True

    deinit = flush = irq = sendbreak = ignore_call  # there is no peer
