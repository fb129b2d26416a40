"""Serial port selection, and the errors of `flash` when it cannot connect to a Pico."""

import errno
import os
import socket
from types import SimpleNamespace

import pytest
import serial

from host_sim.transport import bootsel_drives, serial_ports


@pytest.fixture(autouse=True)
def attach_usb_devices(monkeypatch, tmp_path):
    monkeypatch.setattr(bootsel_drives, "USB_UEVENT_GLOB", str(tmp_path / "usb/*/uevent"))
    monkeypatch.setattr(bootsel_drives, "MOUNT_POINT_GLOBS", [])

    def attach(*usb_ids):
        ports = [
            SimpleNamespace(device=f"COM{index}", vid=vid, pid=pid, serial_number=f"e66{index}")
            for index, (vid, pid) in enumerate(usb_ids)
        ]
        monkeypatch.setattr(serial_ports.list_ports, "comports", lambda: ports)

    attach()
    return attach


PICO_USB_ID, ARDUINO_USB_ID = (0x2E8A, 5), (0x2341, 0x43)


def test_find_port_resolves_each_selector_form(attach_usb_devices):
    attach_usb_devices(ARDUINO_USB_ID, (None, None), PICO_USB_ID)
    assert serial_ports.find_port(None) == "COM2"
    assert serial_ports.find_port("auto") == "COM2"
    assert serial_ports.find_port("id:e660") == "COM0"
    assert serial_ports.find_port("port:COM9") == "COM9"


@pytest.mark.parametrize(
    ("usb_ids", "expected_message"),
    [
        ([], "cable that carries data"),
        ([ARDUINO_USB_ID], "No Pico found"),
        ([PICO_USB_ID, PICO_USB_ID], "Several Picos are attached: COM0, COM1"),
        ([(0x2E8A, 0x0A)], "does not look like a Pico with MicroPython"),
        ([(0x239A, 0x80F4)], "does not look like a Pico with MicroPython"),
    ],
)
def test_flash_without_exactly_one_pico_reports_cause(
    cli, attach_usb_devices, usb_ids, expected_message
):
    attach_usb_devices(*usb_ids)
    assert expected_message in cli.assert_fails("flash")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_flash_with_locked_port_suggests_closing_thonny(cli):
    descriptors = os.openpty()
    with serial.Serial(os.ttyname(descriptors[1]), exclusive=True) as locked_port:
        assert "Close Thonny" in cli.assert_fails("flash", "--port", locked_port.port)
    for descriptor in descriptors:
        os.close(descriptor)


@pytest.mark.parametrize(
    ("error", "expected_message"),
    [
        (serial.SerialException(errno.EACCES, "could not open port"), "dialout"),
        (serial.SerialException("could not open port 'COM3': PermissionError(13, ...)"), "Thonny"),
        (
            serial.SerialException("could not open port 'COM3': PermissionError(13, '', None, 31)"),
            "not responding",
        ),
        (
            serial_ports.PORT_ERRORS[-1](errno.EIO, "Input/output error"),
            "Cannot open the port COM3",
        ),
    ],
)
def test_flash_with_port_open_error_reports_cause(cli, monkeypatch, error, expected_message):
    def raise_error(*_, **__):
        raise error

    monkeypatch.setattr(serial, "serial_for_url", raise_error)
    assert expected_message in cli.assert_fails("flash", "--port", "COM3")


@pytest.mark.parametrize("port", ["./no-such-port", "nonsense://", "--help"])
def test_flash_with_missing_port_names_port(cli, port):
    assert f"Cannot open the port {port}" in cli.assert_fails("flash", f"--port={port}")


@pytest.mark.slow
def test_flash_with_unresponsive_port_reports_no_micropython(cli, monkeypatch):
    monkeypatch.setattr("host_sim.transport.program_interrupt._INTERRUPT_TIMEOUT_S", 0)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = f"socket://127.0.0.1:{server.getsockname()[1]}"
        assert "answers as MicroPython" in cli.assert_fails("flash", "--port", port)
