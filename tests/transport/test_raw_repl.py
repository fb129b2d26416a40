"""Interrupting a program that catches Ctrl-C. tests/emulator tests this on real MicroPython."""

import pytest
import serial

from support.fake_host import create_fake_game
from support.fake_serial_pico import FakeSerialPico

USER_FILES = {"notes.txt": b"mine"}


class FakeRestartingPico(FakeSerialPico):
    """A Pico whose program restarts on Ctrl-C.

    The restart takes `boot_s`, and the program enters its `try` block `setup_s` later. As on a real
    Pico, input is buffered during the restart, and ignored once 512 bytes are buffered.
    """

    def __init__(self, fake_host, boot_s, setup_s, is_hard_reset=False):
        super().__init__(fake_host.clock, USER_FILES)
        self.boot_s = boot_s
        self.setup_s = setup_s
        self.is_hard_reset = is_hard_reset
        self.is_running = True
        self.buffered_byte_count = 0
        self.restart_time_s = -1000
        fake_host.picos["COM3"] = self

    def write(self, data):
        elapsed_s = self.clock.now_s - self.restart_time_s
        if not self.is_running:
            super().write(data)
        elif elapsed_s < self.boot_s or self.buffered_byte_count >= 512:
            self.buffered_byte_count += len(data)
        elif elapsed_s < self.boot_s + self.setup_s:
            self.is_running = False
            self._print("KeyboardInterrupt: \n>>> ", end="")
        else:
            self.buffered_byte_count, self.restart_time_s = 0, self.clock.now_s
            if self.is_hard_reset:
                raise serial.SerialException("device disconnected")
            self._print("MPY: soft reboot")


@pytest.mark.parametrize(("boot_s", "setup_s"), [(0.011, 0.006), (0.3, 0.02)])
def test_flash_interrupts_program_during_its_restart(cli, fake_host, boot_s, setup_s):
    pico = FakeRestartingPico(fake_host, boot_s, setup_s)
    cli("flash")
    assert pico.files == create_fake_game() | USER_FILES


@pytest.mark.parametrize("is_hard_reset", [False, True])
def test_flash_suggests_rescue_for_uninterruptible_program(cli, fake_host, is_hard_reset):
    pico = FakeRestartingPico(fake_host, 0.5, 0, is_hard_reset)
    output = cli.assert_fails("flash")
    assert ("machine.reset()" in output) == is_hard_reset
    assert "flash --rescue" in output
    assert "uf2" not in output
    assert pico.files == USER_FILES
    assert fake_host.clock.now_s < 15


def test_flash_delays_first_interrupts_for_program_cleanup(cli, fake_host):
    def write(data):
        if b"\x03" in data:
            interrupt_times_s.append(fake_host.clock.now_s)
        if len(interrupt_times_s) > 2:
            original_write(data)

    pico, interrupt_times_s = fake_host.plug_in(), []
    original_write, pico.write = pico.write, write
    cli("flash")
    assert interrupt_times_s[:3] == pytest.approx([0, 0.2, 0.4])
