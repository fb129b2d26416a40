"""`flash --rescue`, with a FakeSerialPico. tests/emulator boots the idle image."""

import itertools
import shutil

import pytest
import serial

from host_sim.deploy import rescue
from host_sim.hardware.pico_models import PICO_MODELS
from host_sim.toolchain import binary_info, uf2
from support.fake_boot_rom import (
    FLASH_START,
    IMAGE_PARAMETERS,
    MODEL_KEYS,
    OFFICIAL_IMAGE_PATHS,
    create_fake_image,
    flash_uf2,
)
from support.fake_host import create_fake_game
from support.fake_serial_pico import FakeSerialPico

SCRIPT_NAMES = b"_boot.py\0main.py\0_boot.py\0"
USER_FILES = {"main.py": b"locks = 1", "boot.py": b"loops = 1", "log.csv": b"a year's"}
EXPECTED_FILES = create_fake_game() | {
    "main_backup1.py": b"locks = 1",
    "boot_backup1.py": b"loops = 1",
    "log.csv": b"a year's",
}
RESCUE_ARGUMENTS = "flash", "--rescue", "--yes", "--model"


class FakeLockedBoard:
    """An uninterruptible Pico in BOOTSEL mode, which boots any image copied to its drive."""

    def __init__(self, fake_host, name="Pico"):
        self.fake_host, self.model = fake_host, PICO_MODELS[MODEL_KEYS[name]]
        self.official_image = create_fake_image(*IMAGE_PARAMETERS[name], extra=SCRIPT_NAMES)
        fake_host.add_image_to_cache(self.model.key, self.official_image)
        self.pico = FakeSerialPico(fake_host.clock, USER_FILES)
        self.pico.machine = f"Raspberry Pi {name} with {self.model.chip}"
        self.drive, self.images = fake_host.plug_in_bootsel(self.model.chip), []
        self.port_time_s = None
        fake_host.on_sleep(self._update_state)

    def _update_state(self):
        if self.pico.is_in_bootsel:
            self.pico.is_in_bootsel = False
            del self.fake_host.picos["COM3"]
            self.drive = self.fake_host.plug_in_bootsel(self.model.chip)
        for file in list(self.drive.glob("*.uf2")):
            self.images.append(file.read_bytes())
            shutil.rmtree(self.drive)
            is_official = SCRIPT_NAMES in self.images[-1]
            self.pico.startup_scripts = (
                ["boot.py", "main.py"] if is_official else ["sos1.py", "sos2.py"]
            )
            self.pico._boot()
            # The boot ROM restarts 1 s after the copy.
            self.port_time_s = self.fake_host.clock.now_s + 1
        if self.port_time_s is not None and self.fake_host.clock.now_s >= self.port_time_s:
            self.port_time_s, self.fake_host.picos["COM3"] = None, self.pico


@pytest.mark.parametrize("name", IMAGE_PARAMETERS)
def test_rescue_keeps_files_and_restores_official_image(cli, fake_host, name):
    board = FakeLockedBoard(fake_host, name)
    output = cli(*RESCUE_ARGUMENTS, MODEL_KEYS[name])
    assert "main.py as main_backup1.py" in output
    assert "LED Life is ready." in output
    assert board.pico.files == EXPECTED_FILES
    idle_image, final_image = board.images
    assert b"main.py" not in idle_image
    assert final_image[512:] == board.official_image[512:]
    assert fake_host.port_open_count <= 4


@pytest.mark.slow
def test_rescue_resumes_after_disconnect_at_any_write(cli, fake_host):
    def disconnect_at_index(data):
        if next(write_counter) == disconnect_index:
            raise serial.SerialException("device disconnected")
        return data

    original_sleep = fake_host.clock.sleep
    for disconnect_index in itertools.count():
        fake_host.picos, fake_host.clock.sleep = {}, original_sleep
        board, write_counter = FakeLockedBoard(fake_host), itertools.count()
        board.pico.write_filter = disconnect_at_index
        cli.invoke(*RESCUE_ARGUMENTS, "pico")
        if next(write_counter) <= disconnect_index:
            break
        cli(*RESCUE_ARGUMENTS, "pico")
        assert board.pico.files == EXPECTED_FILES
        assert board.pico.startup_scripts[1] == "main.py"
    assert disconnect_index > 20


@pytest.mark.parametrize("healthy_port", ["COM2", "COM4"])
def test_rescue_with_second_pico_attached_flashes_only_locked_one(cli, fake_host, healthy_port):
    healthy_pico = fake_host.plug_in({"main.py": b"healthy = 1"}, healthy_port)
    board = FakeLockedBoard(fake_host)
    cli(*RESCUE_ARGUMENTS, "pico")
    assert board.pico.files == EXPECTED_FILES
    assert len(board.images) == 2
    assert healthy_pico.files == {"main.py": b"healthy = 1"}
    assert healthy_pico.soft_reset_count == 0


def test_rescue_with_port_of_running_board_writes_nothing(cli, fake_host):
    fake_host.plug_in(port="COM2")
    board = FakeLockedBoard(fake_host)
    assert "--port COM2 is a running board" in cli.assert_fails(
        *RESCUE_ARGUMENTS, "pico", "--port", "COM2"
    )
    assert not list(board.drive.glob("*.uf2"))


def test_flash_with_idle_image_reports_interrupted_rescue(cli, fake_host):
    pico = fake_host.plug_in(USER_FILES)
    pico.startup_scripts = ["sos1.py", "sos2.py"]
    assert "A rescue was interrupted" in cli.assert_fails("flash")
    assert pico.files == USER_FILES


def test_rescue_skips_responsive_pico(cli, fake_host):
    pico = fake_host.plug_in({"boot.py": b"mine = 1"})
    assert "needs no rescue" in cli("flash", "--rescue")
    assert pico.files == create_fake_game() | {"boot.py": b"mine = 1"}


def test_flash_without_pico_suggests_rescue(cli, fake_host):
    assert "with BOOTSEL held, and run `led-life flash --rescue`" in cli.assert_fails("flash")


def test_replace_bytes_matches_across_block_boundary():
    image = uf2.encode_image(
        uf2.Uf2Image(
            uf2.RP2040_FAMILY_ID,
            {FLASH_START: b"main".rjust(256), FLASH_START + 256: b".py".ljust(256)},
        )
    )
    flash_uf2(flash := bytearray(4096), uf2.replace_bytes(image, b"main.py", b"sos2.py"))
    assert flash[:512].strip() == b"sos2.py"


@pytest.mark.slow
@pytest.mark.parametrize("name", IMAGE_PARAMETERS)
def test_build_idle_image_changes_only_script_names_and_preserves_filesystem(name):
    key, (filesystem_address, filesystem_kib, _) = MODEL_KEYS[name], IMAGE_PARAMETERS[name]
    if not OFFICIAL_IMAGE_PATHS[key].is_file():
        pytest.skip(f"no image for the {name}")
    size = filesystem_address - FLASH_START + filesystem_kib * 1024
    official_flash, idle_flash = bytearray(b"f" * size), bytearray(b"f" * size)
    flash_uf2(
        official_flash, binary_info.patch_image_to_preserve_filesystem(OFFICIAL_IMAGE_PATHS[key])
    )
    flash_uf2(idle_flash, rescue.build_idle_image(PICO_MODELS[key]))
    assert official_flash.count(b"main.py\0") == 1
    expected = official_flash.replace(b"main.py\0", b"sos2.py\0").replace(
        b"boot.py\0", b"sos1.py\0"
    )
    assert idle_flash == expected
    assert idle_flash[filesystem_address - FLASH_START :] == b"f" * filesystem_kib * 1024
