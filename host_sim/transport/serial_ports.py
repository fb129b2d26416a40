"""Finds and opens the Pico's serial port, and diagnoses failures to do so."""

import errno
import os
import platform
import re
import sys
import time
from collections.abc import Collection

import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from host_sim.common.errors import UserError
from host_sim.transport import bootsel_drives

_RASPBERRY_PI_VENDOR_ID = 0x2E8A
_MICROPYTHON_USB_ID = (_RASPBERRY_PI_VENDOR_ID, 0x0005)  # vendor ID, product ID
_ADAFRUIT_VENDOR_ID = 0x239A  # used by CircuitPython on a Pico
_POLL_INTERVAL_S = 0.25
_PERMISSION_TIMEOUT_S = 10  # a new port can be busy, or not yet have its permissions
_WINDOWS_FAILURE_PATTERN = re.compile(r"PermissionError\(.*, 31\)")  # ERROR_GEN_FAILURE

# The exceptions that pyserial raises when a port disconnects.
PORT_ERRORS: tuple[type[Exception], ...] = (OSError,)
if sys.platform != "win32":
    import termios

    PORT_ERRORS += (termios.error,)  # which is not an OSError
_OPEN_ERRORS: tuple[type[Exception], ...] = (*PORT_ERRORS, ValueError)

INSTALL_MICROPYTHON_HINT = (
    "Plug it in with its BOOTSEL button held, and run `led-life flash` (or `make flash`), which "
    "offers to install MicroPython."
)
RESCUE_HINT = (
    "A program that Ctrl-C cannot stop, or a boot.py that never ends, can lock you out. Then plug "
    "the Pico in with BOOTSEL held, and run `led-life flash --rescue`, which keeps its files."
)
WSL_HINT = (
    "This is WSL, which sees no USB device until you attach it with usbipd-win, and again each "
    "time it restarts. It is easier to install LED Life on Windows itself, or to run `led-life "
    "uf2` here and drag the file onto the Pico's drive in Explorer."
)


class PortNotFoundError(UserError):
    """The serial port does not exist, for example because the Pico has no MicroPython yet."""


def is_wsl() -> bool:
    return "microsoft" in platform.release().lower()


def find_port(port: str | None, excluded_selectors: Collection[str] = ()) -> str:
    """Resolve `port`, in any form that `mpremote connect` accepts, to a device name or URL."""
    if not port or port == "auto":
        return _find_single_pico(excluded_selectors)
    if port.startswith("id:"):
        return _find_by_serial_number(port.removeprefix("id:"))
    return port.removeprefix("port:")


def find_port_selector(device: str) -> str:
    """Return a --port value that matches only the board on `device`, even if it is renamed."""
    for info in list_ports.comports():
        if os.path.realpath(info.device) == os.path.realpath(device):
            return _format_selector(info)
    return f"port:{device}"


def list_selectors() -> set[str]:
    """Return find_port_selector() of each serial port that is present."""
    return set(map(_format_selector, list_ports.comports()))


def _format_selector(info: ListPortInfo) -> str:
    return f"id:{info.serial_number}" if info.serial_number else f"port:{info.device}"


def wait_for_port(
    port: str | None, timeout_s: float, excluded_selectors: Collection[str] = ()
) -> serial.SerialBase | None:
    """Open `port` once it appears, or return None after `timeout_s`.

    A board in `excluded_selectors` is never opened.
    """
    deadline, denied_duration_s = time.monotonic() + timeout_s, 0.0
    while time.monotonic() < deadline:
        time.sleep(_POLL_INTERVAL_S)
        try:
            device = find_port(port, excluded_selectors)
            if find_port_selector(device) not in excluded_selectors:
                return open_port(f"port:{device}")
        except PortNotFoundError:
            continue
        except UserError:
            denied_duration_s += _POLL_INTERVAL_S
            if denied_duration_s > _PERMISSION_TIMEOUT_S:
                raise
    return None


def _find_by_serial_number(serial_number: str) -> str:
    for info in sorted(list_ports.comports(), key=lambda info: info.device):
        if info.serial_number == serial_number:
            return info.device
    hint = WSL_HINT if is_wsl() else "`mpremote connect list` lists the attached boards."
    raise PortNotFoundError(f"No board matches --port id:{serial_number}. {hint}")


def _find_single_pico(excluded_selectors: Collection[str]) -> str:
    ports = sorted(list_ports.comports(), key=lambda info: info.device)
    ports = [info for info in ports if _format_selector(info) not in excluded_selectors]
    pico_devices = [info.device for info in ports if (info.vid, info.pid) == _MICROPYTHON_USB_ID]
    if len(pico_devices) == 1:
        return pico_devices[0]
    if pico_devices:
        raise UserError(
            f"Several Picos are attached: {', '.join(pico_devices)}. Choose one, as in "
            f"--port {pico_devices[0]} (or PORT={pico_devices[0]} with make)."
        )
    if bootsel_drives.is_any_attached():
        raise PortNotFoundError(
            "The Pico is in BOOTSEL mode, as every new one is. Run `led-life flash` (or `make "
            "flash`) first. If it already has MicroPython, plug it in again without BOOTSEL held."
        )
    for info in ports:
        if info.vid in (_RASPBERRY_PI_VENDOR_ID, _ADAFRUIT_VENDOR_ID):
            raise PortNotFoundError(
                f"The board on {info.device} does not look like a Pico with MicroPython. If it is "
                f"one, add --port {info.device}. If not: {INSTALL_MICROPYTHON_HINT}"
            )
    if is_wsl():
        raise PortNotFoundError(f"No Pico found. {WSL_HINT}")
    raise PortNotFoundError(
        "No Pico found. Plug it in with a USB cable that carries data (many only charge), or name "
        f"its port with --port. If it has never had MicroPython: {INSTALL_MICROPYTHON_HINT}\n"
        f"{RESCUE_HINT}"
    )


def open_port(port: str | None) -> serial.SerialBase:
    """Open `port` exclusively, or raise a UserError that names the cause and the fix.

    This uses pyserial directly, because mpremote reports every failure with the same message.
    """
    device = find_port(port)
    try:
        return serial.serial_for_url(device, 115200, timeout=0.2, write_timeout=5, exclusive=True)
    except _OPEN_ERRORS as error:
        error_code = error.args[0] if error.args and isinstance(error.args[0], int) else None
        if _WINDOWS_FAILURE_PATTERN.search(str(error)):
            raise UserError(
                f"The board on {device} is not responding (Windows error 31). Unplug it, plug it "
                f"in again, and retry. {RESCUE_HINT}"
            ) from None
        # Windows reports a port that is in use as "access denied", with no errno.
        if error_code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
            raise UserError(
                f"{device} is in use by another program. Close Thonny or any serial monitor, "
                "then try again."
            ) from None
        if error_code in (errno.EACCES, errno.EPERM):
            raise UserError(
                f"You have no permission to use {device}. Run `sudo usermod -aG dialout $USER` "
                "(the group is uucp on Arch), then log out and in again."
            ) from None
        cause = os.strerror(error_code) if error_code else error
        hint = "Check the cable and the name, or omit --port to detect the Pico."
        if is_wsl() and "://" not in device:
            hint = WSL_HINT
        raise PortNotFoundError(f"Cannot open the port {device} ({cause}). {hint}") from None
