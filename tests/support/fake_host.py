"""A fake of the host's USB ports, mounted drives and clock, for tests of `flash`."""

import errno
import hashlib
from dataclasses import replace
from pathlib import Path

import serial
from serial.tools.list_ports_common import ListPortInfo

from host_sim.deploy import flashing, micropython_installer, watch_session
from host_sim.hardware import pico_models
from host_sim.payload.manifest import MANIFEST_PATH
from host_sim.toolchain import image_cache
from host_sim.transport import bootsel_drives, program_interrupt, serial_ports
from support.fake_serial_pico import FakeClock, FakeSerialPico

INFO_UF2_BY_CHIP = {
    "RP2040": "UF2 Bootloader v3.0\nModel: Raspberry Pi RP2\nBoard-ID: RPI-RP2\n",
    "RP2350": "UF2 Bootloader v1.0\nModel: Raspberry Pi RP2350\nBoard-ID: RP2350\n",
}


def add_expected_manifest(tree):
    """Return `tree` plus a manifest, encoded independently of the code under test."""
    lines = [f"{hashlib.sha256(data).hexdigest()} {path}\n" for path, data in tree.items()]
    return tree | {MANIFEST_PATH: "".join(lines).encode()}


def create_fake_game(loop_source=b"print('LED Life is ready.')", **extra_files):
    """Return the file tree of a minimal game that FakeSerialPico can run."""
    main_source = b"import ledlife.loop, time\ntime.sleep(1)"
    package_files = {"loop.py": loop_source, **extra_files}
    tree = {f"lib/ledlife/{name}": data for name, data in package_files.items()}
    return add_expected_manifest(tree | {"main.py": main_source})


class FakeHost:
    def __init__(self, monkeypatch, directory):
        self.directory = directory
        self.clock = FakeClock()
        self.picos = {}  # by port name
        self.firmware_files = create_fake_game()
        self.port_open_count = 0
        self._monkeypatch = monkeypatch
        patch = monkeypatch.setattr
        patch(bootsel_drives, "USB_UEVENT_GLOB", str(directory / "usb/*/uevent"))
        patch(bootsel_drives, "MOUNT_POINT_GLOBS", [str(directory / "media/*")])
        patch(serial_ports.list_ports, "comports", self._list_ports)
        patch(serial_ports.platform, "release", lambda: "6.1.0-18-amd64")
        patch(serial, "serial_for_url", self._open_port)
        for module in (
            micropython_installer,
            program_interrupt,
            serial_ports,
            flashing,
            watch_session,
        ):
            patch(module, "time", self.clock)
        patch("mpremote.transport_serial.time", FakeClock())  # it sleeps after every 256 bytes
        patch(
            "host_sim.payload.firmware_files.build_firmware_files",
            lambda board: self.firmware_files,
        )

    def _list_ports(self):
        return [create_port_info(name, pico.serial_number) for name, pico in self.picos.items()]

    def _open_port(self, name, *_, **__):
        if name not in self.picos:
            raise serial.SerialException(errno.ENOENT, "could not open port")
        self.port_open_count += 1
        self.picos[name].port = name
        return self.picos[name]

    def plug_in(self, files=(), port="COM3", **pico_options):
        self.picos[port] = FakeSerialPico(self.clock, files, **pico_options)
        return self.picos[port]

    def plug_in_bootsel(self, chip, name="drive"):
        """Mount the drive of a Pico in BOOTSEL mode, and return its path."""
        drive = self.directory / "media" / name
        drive.mkdir(parents=True)
        (drive / "INFO_UF2.TXT").write_text(INFO_UF2_BY_CHIP[chip])
        return drive

    def add_sysfs_device(self, product, usb_port="1-1"):
        """Write the uevent files that Linux has for a USB device and for its interface."""
        for name, kind in ((usb_port, "device"), (f"{usb_port}.0", "interface")):
            (self.directory / "usb" / name).mkdir(parents=True)
            text = f"DEVTYPE=usb_{kind}\nDRIVER=usb\nPRODUCT={product}/100\nTYPE=0/0/0\n"
            (self.directory / "usb" / name / "uevent").write_text(text)

    def on_sleep(self, callback):
        """Call `callback` after each sleep of the clock."""
        sleep = self.clock.sleep
        self.clock.sleep = lambda duration_s: (sleep(duration_s), callback())

    def cache_images(self):
        """Cache a fake image for each model, whose content is the model's key."""
        for key in pico_models.PICO_MODELS:
            self.add_image_to_cache(key, key.encode())

    def add_image_to_cache(self, key, data):
        self._monkeypatch.setattr(Path, "home", lambda: self.directory)
        pinned_model = replace(
            pico_models.PICO_MODELS[key], sha256=hashlib.sha256(data).hexdigest()
        )
        self._monkeypatch.setitem(pico_models.PICO_MODELS, key, pinned_model)
        image_cache.get_cache_path(pinned_model).parent.mkdir(parents=True, exist_ok=True)
        image_cache.get_cache_path(pinned_model).write_bytes(data)


def create_port_info(name, serial_number=None):
    """Return pyserial's port listing for a Pico with MicroPython."""
    port = ListPortInfo(name)
    port.vid, port.pid = 0x2E8A, 5
    port.serial_number = serial_number
    return port
