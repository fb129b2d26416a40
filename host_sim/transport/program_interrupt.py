"""Stops the program on a Pico, which mpremote's single Ctrl-C does not always do.

A program can catch KeyboardInterrupt and continue or restart. It can still be stopped by a Ctrl-C
that arrives outside its `try` block: in its exception handler, or while it restarts. That is a race
condition, so it fails for some programs. deploy/rescue.py has the recovery that always works.
"""

import time

from serial import SerialBase

_CTRL_A, _CTRL_C = b"\x01", b"\x03"
_INITIAL_RETRY_COUNT = 5  # 0.2 s each, so that a program can finish its cleanup
_CTRL_C_PACKETS = _CTRL_C * 3 * 64  # three USB packets: all Ctrl-Cs in one packet count as one
# With _CTRL_C_PACKETS, this is below the 512 bytes that a Pico buffers while it restarts.
_SINGLE_CTRL_C_COUNT = 300
_INTERRUPT_TIMEOUT_S = 8


def stop_program(serial_port: SerialBase) -> bool:
    """Interrupt the program and enter the raw REPL. Return False on timeout."""
    deadline = time.monotonic() + _INTERRUPT_TIMEOUT_S
    while not _enter_raw_repl(serial_port):
        if time.monotonic() > deadline:
            return False
        _send_interrupt_burst(serial_port)
    return True


def _enter_raw_repl(serial_port: SerialBase) -> bool:
    serial_port.timeout, received = 0.2, b""
    for _ in range(_INITIAL_RETRY_COUNT):
        serial_port.write(_CTRL_C + _CTRL_A)
        received += serial_port.read_until(b"raw REPL")
        if b"raw REPL" in received:
            return True
    if b">>> " in received:  # stopped, but still echoing a prompt for each Ctrl-C of a burst
        serial_port.timeout = _INTERRUPT_TIMEOUT_S
        received += serial_port.read_until(b"raw REPL")
    return b"raw REPL" in received


def _send_interrupt_burst(serial_port: SerialBase) -> None:
    serial_port.timeout, received = 0.005, b""
    serial_port.write(_CTRL_C_PACKETS)
    for _ in range(_SINGLE_CTRL_C_COUNT):
        serial_port.write(_CTRL_C)
        received += serial_port.read(4096)
        if b">>> " in received:
            return
