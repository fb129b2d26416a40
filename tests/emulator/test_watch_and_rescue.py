"""Tests of `flash --watch` and `flash --rescue` on the emulator."""

import os
import select
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from bench.cable import serve_serial_port
from host_sim.board.loader import load_board
from host_sim.deploy import micropython_installer
from host_sim.payload.manifest import MANIFEST_PATH
from host_sim.toolchain import uf2
from host_sim.transport import bootsel_drives, serial_ports
from support.fake_host import create_port_info
from support.files import collect_program_files

IDLE_LOOP = "\nimport time\nwhile True:\n    time.sleep(0.1)\n"


class PseudoTerminal:
    """Writes keystrokes to the master side of a pty, and reads the command's output."""

    def __init__(self, master_fd):
        self._master_fd, self._pending_output = master_fd, ""

    def send_keys(self, keys):
        os.write(self._master_fd, keys.encode())

    def wait_for_text(self, text):
        while text not in self._pending_output:
            assert select.select([self._master_fd], [], [], 120)[0], self._pending_output
            self._pending_output += os.read(self._master_fd, 4096).decode()
        self._pending_output = self._pending_output.partition(text)[2]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")
def test_watch_forwards_terminal_input_and_uploads_saves(create_emulated_pico, cli):
    pico = create_emulated_pico(load_board("pico"), {"notes.txt": b"mine"})
    Path("mine.py").write_text("score = 7\nprint('first')" + IDLE_LOOP)
    master_fd, slave_fd = os.openpty()
    terminal = PseudoTerminal(master_fd)
    with ExitStack() as stack:
        port = stack.enter_context(serve_serial_port(pico))
        command = [sys.executable, "-m", "host_sim", "flash", "--watch", "--port", port, "mine.py"]
        process = subprocess.Popen(command, stdin=slave_fd, stdout=slave_fd, stderr=slave_fd)
        stack.callback(process.kill)
        terminal.wait_for_text("first")

        terminal.send_keys("\x03")
        terminal.wait_for_text(">>> ")
        terminal.send_keys("score * 6\r")
        terminal.wait_for_text("42")

        Path("mine.py").write_text("if x")
        terminal.wait_for_text("line 1, has a syntax error")
        terminal.send_keys("score * 7\r")
        terminal.wait_for_text("49")

        Path("mine.py").write_text("import time\ntime.sleep(0.5)\n1 / 0")
        terminal.wait_for_text('File "main.py", line 3')
        terminal.wait_for_text(">>> ")
        terminal.send_keys("import machine; machine.reset()\r")
        terminal.wait_for_text("The Pico reconnected.")

        Path("mine.py").write_text("print('fixed')" + IDLE_LOOP)
        terminal.wait_for_text("fixed")
        terminal.send_keys("\x11")
        assert process.wait(60) == 0
    os.close(master_fd)
    os.close(slave_fd)
    assert not pico.is_at_prompt
    assert pico.files | {MANIFEST_PATH: b""} == collect_program_files(Path("mine.py")) | {
        "notes.txt": b"mine",
        MANIFEST_PATH: b"",
    }


class FakeUsbPort:
    """Presents `pico` as a BOOTSEL drive or a serial port, and fakes the boot ROM."""

    def __init__(self, pico, drive, stack):
        self.pico, self.drive = pico, drive
        self._connection_stack = stack.enter_context(ExitStack())
        self.images, self.ports, self._sent = [], [], b""

    def enter_bootsel(self):
        self._connection_stack.close()
        self.ports, self._sent = [], b""
        self.drive.mkdir()
        (self.drive / "INFO_UF2.TXT").write_text("Board-ID: RPI-RP2\n")

    def plug_in(self):
        self.pico.power_up()
        port = self._connection_stack.enter_context(
            serve_serial_port(self.pico, self._on_host_data)
        )
        self.ports = [create_port_info(port)]

    def _on_host_data(self, sent):
        self._sent = sent
        return b"machine.bootloader()" in sent

    def poll(self):
        if b"machine.bootloader()" in self._sent:
            self.enter_bootsel()
        for file in list(self.drive.glob("*.uf2")):
            self.images.append(file.read_bytes())
            for address, page in uf2.read_image(file).pages.items():
                start = address - uf2.FLASH_START
                self.pico.mcu.flash[start : start + uf2.PAGE_SIZE] = page
            shutil.rmtree(self.drive)
            self.plug_in()


RESETTING_PROGRAM = b"""
import machine, time
try:
    while True:
        time.sleep(0.1)
finally:
    machine.reset()
"""


@pytest.mark.parametrize(
    ("model", "blocking_files"),
    [
        ("pico", {"main.py": RESETTING_PROGRAM}),
        ("pico-w", {"boot.py": RESETTING_PROGRAM, "main.py": b"mine = 1"}),
    ],
)
def test_rescue_recovers_pico_that_resets_on_interrupt(
    create_emulated_pico, image, model, blocking_files, cli, monkeypatch
):
    if os.environ.get("MICROPYTHON_UF2"):
        pytest.skip("a rescue installs the pinned image")
    pico = create_emulated_pico(load_board("pico"), blocking_files | {"log.csv": b"log data"})
    Path("new.py").write_text("print('new')")
    with ExitStack() as stack:
        usb = FakeUsbPort(pico, Path("RPI-RP2").resolve(), stack)
        list_mounted_drives = bootsel_drives.list_mounted_drives
        monkeypatch.setattr(bootsel_drives, "MOUNT_POINT_GLOBS", [str(usb.drive)])
        monkeypatch.setattr(bootsel_drives, "USB_UEVENT_GLOB", "none")
        monkeypatch.setattr(
            bootsel_drives, "list_mounted_drives", lambda: usb.poll() or list_mounted_drives()
        )
        monkeypatch.setattr(serial_ports.list_ports, "comports", lambda: usb.poll() or usb.ports)
        monkeypatch.setattr(micropython_installer, "RESTART_TIMEOUT_S", 600)
        monkeypatch.setattr("host_sim.deploy.flashing.PROGRAM_STARTUP_TIMEOUT_S", 120)
        if model == "pico":
            pico.run(500)
            usb.ports = [
                create_port_info(usb._connection_stack.enter_context(serve_serial_port(pico)))
            ]
            stderr = cli.assert_fails("flash", "new.py")
            assert "handles Ctrl-C with machine.reset()" in stderr
            assert "flash --rescue" in stderr
        usb.enter_bootsel()
        stdout = cli("flash", "new.py", "--rescue", "--model", model, "--yes")
    assert "\nnew\n" in stdout
    assert usb.images[1:] == [image.read_bytes()]
    backups = {name.replace(".", "_backup1."): data for name, data in blocking_files.items()}
    assert pico.files == collect_program_files(Path("new.py")) | backups | {"log.csv": b"log data"}
