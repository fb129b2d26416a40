"""Executes code in a Pico's raw REPL through mpremote's transport, with a read timeout."""

import ast
import re
import struct
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from mpremote.transport import TransportError  # type: ignore[import-untyped]
from mpremote.transport_serial import SerialTransport  # type: ignore[import-untyped]
from serial import SerialBase, SerialTimeoutException

from host_sim.common.errors import UserError
from host_sim.toolchain import binary_info
from host_sim.transport import serial_ports
from host_sim.transport.program_interrupt import stop_program

READ_TIMEOUT_S = 30
_RECONNECT_TIMEOUT_S = 10
_CTRL_D = b"\x04"  # terminates the submitted code, its stdout and its traceback
_RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n"
_RESULT_PREFIX = "led-life result:"
# A watchdog outlives the program that started it, and would reset the Pico during an upload.
# MicroPython has no call to stop one, so this clears the ENABLE bit of its CTRL register.
_STOP_WATCHDOG_CODE = b"""
import sys, umachine
if sys.platform == "rp2":
    watchdog = 0x400D8000 if "RP2350" in sys.implementation._machine else 0x40058000
    umachine.mem32[watchdog] &= 0x3FFFFFFF
"""
# Clearing sys.path stops a user's os.py or hashlib.py from shadowing the built-in module.
# A reset restores it.
_SETUP_CODE = f"""
import sys
sys.path.clear()
sys.modules.clear()
import os
send_result = lambda value: print({_RESULT_PREFIX!r}, repr(value))
result = sys.implementation.name, sys.implementation.version, sys.platform, os.getcwd()
"""
_CONNECTION_ERRORS = (*serial_ports.PORT_ERRORS, TransportError, struct.error)
_ENOSPC_PATTERN = re.compile(r"ENOSPC|OSError: 28\b")
DISK_FULL_HINT = (
    "Delete some of your files from it, with Thonny or `mpremote fs rm`, and flash again."
)


class DeviceError(UserError):
    """Code that was executed on the Pico raised an exception."""


class ConnectionLostError(UserError):
    """The serial port disconnected, a read timed out, or the response was malformed."""


class _BlockingTransport(SerialTransport):  # type: ignore[misc]
    """mpremote's transport on an open serial port, with blocking reads instead of 10 ms polling."""

    def __init__(self, serial_port: SerialBase) -> None:
        self.serial = serial_port
        self.use_raw_paste = True

    def read_until(self, _: int, ending: bytes, *__: object, **___: object) -> bytes:
        received = bytearray()
        while not received.endswith(ending):
            received += self.read_byte()
        return bytes(received)

    def read_byte(self) -> bytes:
        if byte := self.serial.read(1):
            return byte
        raise TransportError(f"read timed out after {self.serial.timeout} s")

    def exec(self, code: str) -> str:
        stdout, traceback = self.exec_raw(code)
        _raise_for_traceback(traceback)
        return str(stdout.decode(errors="replace"))


def _raise_for_traceback(traceback: bytes) -> None:
    last_line = traceback.decode(errors="replace").strip().rpartition("\n")[2]
    if _ENOSPC_PATTERN.search(last_line):
        raise UserError(f"The Pico's disk is full. {DISK_FULL_HINT}")
    if last_line:
        raise DeviceError(f"The Pico reported an error: {last_line}")


class PicoConnection:
    def __init__(self, serial_port: SerialBase) -> None:
        """Stop the running program, enter the raw REPL, and validate the MicroPython version."""
        self.serial_port, self.device = serial_port, str(serial_port.port)
        self.selector: str = serial_ports.find_port_selector(self.device)  # for reconnecting
        self.is_disconnected = self._is_executing = False
        self._sent_definitions: set[str] = set()
        self._transport = _BlockingTransport(serial_port)
        try:
            self._enter_raw_repl()
            self._validate_interpreter()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(*serial_ports.PORT_ERRORS):
            self.serial_port.close()

    def _validate_interpreter(self) -> None:
        name, version, platform, directory = self.eval(_SETUP_CODE)
        self.start_directory: str = directory  # after boot.py; main.py is loaded from here
        if (name, platform) != ("micropython", "rp2"):
            raise UserError(
                f"The board on {self.device} runs {name} on {platform}, not MicroPython on a Pico. "
                f"If it is a Pico: {serial_ports.INSTALL_MICROPYTHON_HINT}"
            )
        binary_info.validate_version(
            version[:2], f"The Pico on {self.device}", serial_ports.INSTALL_MICROPYTHON_HINT
        )

    def _enter_raw_repl(self) -> None:
        """Enter the raw REPL and soft-reset, which ends timers and threads and reruns boot.py."""
        cause = f"Nothing on {self.device} answers as MicroPython. Plug it in again, and retry."
        try:
            if stop_program(self.serial_port) and self._soft_reset():
                return
        except SerialTimeoutException:  # the device does not read its input
            pass
        except serial_ports.PORT_ERRORS:
            cause = (
                f"The Pico on {self.device} disconnected from USB when its program was "
                "interrupted. The program probably handles Ctrl-C with machine.reset()."
            )
        raise UserError(f"{cause} Nothing was changed. {serial_ports.RESCUE_HINT}")

    def _soft_reset(self) -> bool:
        """Stop the watchdog and soft-reset. Return whether the raw REPL responds afterwards."""
        try:
            self.serial_port.timeout = READ_TIMEOUT_S
            self.serial_port.write(_STOP_WATCHDOG_CODE + _CTRL_D + _CTRL_D)
            self.serial_port.read_until(b"soft reboot")
            return self.serial_port.read_until(_RAW_PROMPT).endswith(_RAW_PROMPT)
        except SerialTimeoutException:
            raise
        except serial_ports.PORT_ERRORS:
            # A soft reset removes a machine.USBDevice, which makes USB re-enumerate.
            self.close()
        serial_port = serial_ports.wait_for_port(self.selector, _RECONNECT_TIMEOUT_S)
        if not serial_port:
            raise ConnectionLostError(
                f"The Pico on {self.device} disconnected from USB at a soft reset, as it does "
                "after a program has used machine.USBDevice, and did not reconnect in "
                f"{_RECONNECT_TIMEOUT_S} s. Plug it in again, and retry."
            )
        self.serial_port, self.device = serial_port, str(serial_port.port)
        self._transport = _BlockingTransport(serial_port)
        is_stopped = stop_program(serial_port)
        serial_port.timeout = READ_TIMEOUT_S
        serial_port.write(b"pass" + _CTRL_D)  # its response follows any prompts still in transit
        return is_stopped and serial_port.read_until(b"OK" + 2 * _CTRL_D).endswith(2 * _CTRL_D)

    def exec(self, code: str) -> str:
        """Execute `code` on the Pico and return its stdout."""
        with self._guard_request():
            return self._transport.exec(code)

    def eval(self, code: str) -> Any:
        """Execute `code`, which must assign a Python literal to `result`, and return that value."""
        with self._guard_request():
            return _parse_result(self._transport.exec(f"{code}\nsend_result(result)"))

    def get_unsent_definitions(self, *definitions: str) -> str:
        """Return those of `definitions` that were not sent before, to prepend to the next code."""
        unsent_code = "".join(code for code in definitions if code not in self._sent_definitions)
        self._sent_definitions.update(definitions)
        return unsent_code

    def stream_results(self, code: str) -> Generator[Any]:
        """Execute `code`, and yield each literal that it passes to send_result() as it arrives.

        The caller may close the generator early. The next request then interrupts `code`.
        """
        with self._guard_request():
            self._transport.exec_raw_no_follow(code)
            output = bytearray()
            while (byte := self._transport.read_byte()) != _CTRL_D:
                output += byte
                if byte == b"\n" and _RESULT_PREFIX.encode() in output:
                    yield _parse_result(output.decode(errors="replace"))
                    output.clear()
            _raise_for_traceback(self._transport.read_until(1, _CTRL_D).removesuffix(_CTRL_D))

    def restart(self) -> None:
        """Soft-reset to run boot.py and main.py. Their output is left unread on the serial port.

        `mpremote reset` would drop the USB connection and lose the startup output.
        """
        with self._guard_request():
            self._transport.exit_raw_repl()
            self.serial_port.write(_CTRL_D)
            with suppress(*serial_ports.PORT_ERRORS):  # if boot.py uses machine.USBDevice
                self._transport.read_until(1, b"soft reboot\r\n")

    def enter_bootsel(self) -> None:
        self.exec("import machine")
        # The Pico can disconnect before it acknowledges the code.
        with suppress(ConnectionLostError), self._guard_request():
            self._transport.exec_raw_no_follow("machine.bootloader()")

    @contextmanager
    def _guard_request(self) -> Iterator[None]:
        """Wrap one raw REPL request, and convert transport errors to ConnectionLostError."""
        try:
            if self._is_executing:  # the last request was aborted, so its code may be running
                self._transport.enter_raw_repl(soft_reset=False)
            self._is_executing = True
            yield
            self._is_executing = False
        except _CONNECTION_ERRORS:
            self.is_disconnected = True
            raise ConnectionLostError(
                f"Lost the connection to the Pico on {self.device}. Check the cable "
                "and run the same command again, which resumes the operation."
            ) from None


def _parse_result(output: str) -> Any:
    _, _, literal = output.partition(_RESULT_PREFIX)
    try:
        return ast.literal_eval(literal.strip().splitlines()[0])
    except ValueError, SyntaxError, IndexError:
        raise TransportError(f"malformed result in output {output!r}") from None


@contextmanager
def open_connection(port: str | None) -> Iterator[PicoConnection]:
    """Connect to the Pico on `port`, and restart its program on exit, even after an exception."""
    with PicoConnection(serial_ports.open_port(port)) as pico:
        try:
            yield pico
        finally:
            with suppress(UserError):  # best effort: a failure must not mask the result
                if not pico.is_disconnected:
                    pico.restart()
