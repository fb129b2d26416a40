"""`flash` on a Pico in BOOTSEL mode. tests/emulator boots the file that it copies."""

import errno
import os
import random
import shutil
from pathlib import Path

import pytest
import serial

from host_sim.hardware.pico_models import PICO_MODELS
from host_sim.transport import serial_ports
from support.fake_boot_rom import (
    FLASH_START,
    IMAGE_PARAMETERS,
    MODEL_KEYS,
    OFFICIAL_IMAGE_PATHS,
    create_fake_image,
    flash_uf2,
)
from support.fake_host import create_fake_game


@pytest.fixture(autouse=True)
def cached_images(fake_host):
    fake_host.cache_images()


@pytest.fixture
def interactive_terminal(monkeypatch):
    monkeypatch.setattr("host_sim.cli.console._is_stdin_terminal", lambda: True)


def read_uf2_files(drive):
    return [path.read_bytes().decode("latin-1") for path in drive.glob("*.uf2")]


def attach_blank_pico(fake_host, chip="RP2040", port_time_s=3):
    """Attach a Pico whose boot ROM accepts a UF2 and unmounts. Return the list of received images.

    Its serial port appears once it has an image and the clock has reached `port_time_s`.
    """
    drive, received_images = fake_host.plug_in_bootsel(chip), []

    def run_boot_rom():
        if read_uf2_files(drive):
            received_images.extend(read_uf2_files(drive))
            shutil.rmtree(drive)
        if received_images and fake_host.clock.now_s >= port_time_s and not fake_host.picos:
            fake_host.plug_in()

    fake_host.on_sleep(run_boot_rom)
    return received_images


@pytest.mark.parametrize(
    ("chip", "radio_answer", "key", "name"),
    [
        ("RP2040", "n", "pico", "Pico"),
        ("RP2040", "y", "pico-w", "Pico W"),
        ("RP2350", "n", "pico2", "Pico 2"),
        ("RP2350", "y", "pico2-w", "Pico 2 W"),
    ],
)
def test_flash_installs_micropython_and_game_on_blank_pico(
    cli, fake_host, interactive_terminal, chip, radio_answer, key, name
):
    received_images = attach_blank_pico(fake_host, chip)
    output = cli("flash", input=f"\n{radio_answer}\ny\n")  # the radio prompt has no default
    assert output.index(f"for the {name} will replace") < output.index("Continue?")
    assert "LED Life is ready.\nInstalled board" in output
    assert received_images == [key]
    assert fake_host.picos["COM3"].files == create_fake_game()


@pytest.mark.slow
@pytest.mark.parametrize("is_real_image", [False, True])
@pytest.mark.parametrize("name", IMAGE_PARAMETERS)
def test_install_preserves_filesystem(cli, fake_host, name, is_real_image):
    key, (filesystem_address, filesystem_kib, _) = MODEL_KEYS[name], IMAGE_PARAMETERS[name]
    if is_real_image and not OFFICIAL_IMAGE_PATHS[key].is_file():
        pytest.skip(f"no image for the {name}")
    official_image = (
        OFFICIAL_IMAGE_PATHS[key].read_bytes()
        if is_real_image
        else create_fake_image(*IMAGE_PARAMETERS[name])
    )
    fake_host.add_image_to_cache(key, official_image)
    received_images = attach_blank_pico(fake_host, PICO_MODELS[key].chip)
    cli("flash", "--model", key, "--yes")
    patched_image = received_images[0].encode("latin-1")

    # The filesystem extends to the end of the flash chip.
    filesystem = random.Random(1).randbytes(filesystem_kib * 1024)
    patched_flash, official_flash = (
        bytearray(bytes(filesystem_address - FLASH_START) + filesystem) for _ in range(2)
    )
    flash_uf2(patched_flash, patched_image)
    flash_uf2(official_flash, official_image)
    assert patched_flash.endswith(filesystem)
    if PICO_MODELS[key].chip == "RP2040":
        assert patched_image == official_image
        return
    assert not official_flash.endswith(filesystem)

    # picotool identifies the RP2350-E10 workaround block by every field except its address, which
    # must be outside all partitions.
    assert patched_image[:12] == official_image[:12]
    assert patched_image[16:] == official_image[16:]
    offset = int.from_bytes(patched_image[12:16], "little") - FLASH_START
    assert offset in range(len(patched_flash), 16 * 2**20, 256)
    sector = offset % len(patched_flash) // 4096 * 4096
    assert official_flash[sector : sector + 4096] == bytes(4096)  # unused by MicroPython


@pytest.mark.slow
@pytest.mark.parametrize("port_arguments", [[], ["--port", "COM3"]])
def test_install_with_model_and_yes_needs_no_terminal(cli, fake_host, port_arguments):
    received_images = attach_blank_pico(fake_host)
    assert "?" not in cli("flash", "--model", "pico-w", "--yes", *port_arguments)
    assert received_images == ["pico-w"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "question"), [(["--yes"], "radio?"), (["--model", "pico-w"], "Continue?")]
)
def test_install_option_skips_its_prompt(cli, fake_host, interactive_terminal, arguments, question):
    received_images = attach_blank_pico(fake_host)
    output = cli("flash", *arguments, input="y\n")
    assert question in output
    assert output.count("?") == 1
    assert received_images == ["pico-w"]


@pytest.mark.parametrize("arguments", [[], ["--yes"], ["--model", "pico"]])
def test_install_without_terminal_requires_model_and_yes(cli, fake_host, arguments):
    drive = fake_host.plug_in_bootsel("RP2040")
    assert "add --yes to `led-life flash`, with --model pico or" in cli.assert_fails(
        "flash", *arguments, input="y\ny\n"
    )
    assert not read_uf2_files(drive)


@pytest.mark.parametrize("answers", ["n\nn\n", "n\n\n", "n\n", ""])
def test_install_aborts_without_confirmation(cli, fake_host, interactive_terminal, answers):
    drive = fake_host.plug_in_bootsel("RP2040")
    assert cli.invoke("flash", input=answers).exit_code != 0
    assert not read_uf2_files(drive)


@pytest.mark.parametrize(
    ("chip", "model", "expected_message"),
    [("RP2350", "pico-w", "a Pico 2 or a Pico 2 W"), ("RP2040", "pico2", "a Pico or a Pico W")],
)
def test_install_rejects_model_of_other_chip(cli, fake_host, chip, model, expected_message):
    drive = fake_host.plug_in_bootsel(chip)
    assert expected_message in cli.assert_fails("flash", "--model", model, "--yes")
    assert not read_uf2_files(drive)


FLASH_ARGUMENTS = "flash", "--model", "pico", "--yes"


@pytest.mark.parametrize(("product", "label"), [("2e8a/3", "RPI-RP2"), ("2e8a/f", "RP2350")])
def test_install_reports_unmounted_drive(cli, fake_host, product, label):
    fake_host.add_sysfs_device(product)
    assert f"not mounted. Open {label} " in cli.assert_fails(*FLASH_ARGUMENTS)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["RPI-RP2", "RP2350 1", "Backups"])
@pytest.mark.parametrize("has_info_file", [True, False])
def test_install_reports_macos_removable_volume_denial(
    cli, fake_host, monkeypatch, name, has_info_file
):
    drive, original_open = fake_host.plug_in_bootsel("RP2040", name), Path.open
    if not has_info_file:
        (drive / "INFO_UF2.TXT").unlink()

    def open_or_deny(path, *arguments, **options):
        if path.parent == drive:
            raise PermissionError(errno.EPERM, "Operation not permitted")
        return original_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_or_deny)
    output = cli.assert_fails(*FLASH_ARGUMENTS)
    assert (f"no permission to read its drive, {drive}. On a Mac" in output) == (name != "Backups")
    assert ("cable" in output) == (name == "Backups")


@pytest.fixture
def wsl(fake_host, monkeypatch):
    monkeypatch.setattr(
        serial_ports.platform, "release", lambda: "5.15.153.1-microsoft-standard-WSL2"
    )


@pytest.mark.parametrize("port", ["auto", "COM7", "/dev/ttyACM0", "id:e660"])
def test_flash_on_wsl_suggests_usbipd_instead_of_cable(cli, wsl, port):
    output = cli.assert_fails("flash", "--port", port)
    assert "usbipd-win" in output
    assert "cable" not in output


@pytest.mark.slow
def test_install_on_wsl_reports_detached_pico_and_succeeds_after_attach(cli, fake_host, wsl):
    attach_blank_pico(fake_host, port_time_s=100)
    assert "was copied. This is WSL" in cli.assert_fails(*FLASH_ARGUMENTS)
    fake_host.clock.sleep(60)
    assert "LED Life is ready." in cli("flash")


def test_install_waits_for_drive_to_mount(cli, fake_host):
    fake_host.add_sysfs_device("2e8a/3")
    images_per_pico = []
    fake_host.on_sleep(
        lambda: fake_host.clock.now_s == 2 and images_per_pico.append(attach_blank_pico(fake_host))
    )
    cli(*FLASH_ARGUMENTS)
    assert images_per_pico == [["pico"]]


def test_install_rejects_multiple_drives(cli, fake_host):
    drives = fake_host.plug_in_bootsel("RP2040", "one"), fake_host.plug_in_bootsel("RP2350", "two")
    assert f"{drives[0]}, {drives[1]}. Unplug all but one" in cli.assert_fails(*FLASH_ARGUMENTS)
    assert not any(map(read_uf2_files, drives))


def test_install_rejects_second_pico_with_unmounted_drive(cli, fake_host):
    drive = fake_host.plug_in_bootsel("RP2040")
    fake_host.add_sysfs_device("2e8a/3", "1-1")
    fake_host.add_sysfs_device("2e8a/3", "1-2")
    assert "Several Picos" in cli.assert_fails(*FLASH_ARGUMENTS)
    assert not read_uf2_files(drive)


def test_install_counts_symlinked_drive_once(cli, fake_host, tmp_path):
    received_images = attach_blank_pico(fake_host)
    (tmp_path / "media/link").symlink_to(tmp_path / "media/drive")
    cli(*FLASH_ARGUMENTS)
    assert received_images == ["pico"]


def test_install_ignores_other_vendor_bootloader(cli, fake_host):
    drive = fake_host.plug_in_bootsel("RP2040")
    (drive / "INFO_UF2.TXT").write_text("Model: Feather M4\nBoard-ID: SAMD51J19A-Feather-v0\n")
    fake_host.add_sysfs_device("239a/22")
    assert "No Pico found" in cli.assert_fails(*FLASH_ARGUMENTS)
    assert not read_uf2_files(drive)


def test_flash_prefers_running_pico_to_bootsel_drive(cli, fake_host):
    drive, pico = fake_host.plug_in_bootsel("RP2040"), fake_host.plug_in()
    cli(*FLASH_ARGUMENTS)
    assert pico.files == create_fake_game()
    assert not read_uf2_files(drive)


@pytest.fixture
def failing_fsync(monkeypatch):
    def fsync(_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fsync)


def test_install_tolerates_drive_disconnect_at_end_of_copy(cli, fake_host, failing_fsync):
    received_images = attach_blank_pico(fake_host)
    assert "LED Life is ready.\nInstalled board" in cli(*FLASH_ARGUMENTS)
    assert received_images == ["pico"]


def test_install_reports_copy_error_if_no_port_appears(cli, fake_host, failing_fsync):
    attach_blank_pico(fake_host, port_time_s=10**6)
    assert "MicroPython on the Pico failed (Input/output error)" in cli.assert_fails(
        *FLASH_ARGUMENTS
    )


def test_install_reports_unwritable_drive(cli, fake_host):
    (fake_host.plug_in_bootsel("RP2040") / PICO_MODELS["pico"].image_name).mkdir()
    assert "Cannot copy MicroPython for the Pico to" in cli.assert_fails(*FLASH_ARGUMENTS)
    assert fake_host.clock.now_s == 0


def test_install_reports_image_ignored_by_boot_rom(cli, fake_host):
    fake_host.plug_in_bootsel("RP2040")
    assert "its drive is still mounted" in cli.assert_fails(*FLASH_ARGUMENTS)


def test_install_times_out_waiting_for_port(cli, fake_host):
    attach_blank_pico(fake_host, port_time_s=10**6)
    assert "its serial port did not appear in 60 s" in cli.assert_fails(*FLASH_ARGUMENTS)
    assert fake_host.clock.now_s == 60


@pytest.mark.slow
@pytest.mark.parametrize(
    ("denied_until_s", "expected_message"), [(5, "is ready"), (10**6, "dialout")]
)
def test_install_retries_new_port_until_permission_timeout(
    cli, fake_host, monkeypatch, denied_until_s, expected_message
):
    attach_blank_pico(fake_host)
    original_open = serial.serial_for_url

    def open_or_deny(*arguments, **options):
        if fake_host.clock.now_s < denied_until_s:
            raise serial.SerialException(errno.EACCES, "could not open port")
        return original_open(*arguments, **options)

    monkeypatch.setattr(serial, "serial_for_url", open_or_deny)
    assert expected_message in cli.invoke(*FLASH_ARGUMENTS).output
    assert fake_host.clock.now_s < 20


def test_calibrate_in_bootsel_mode_suggests_flash(cli, fake_host):
    fake_host.plug_in_bootsel("RP2040")
    assert "BOOTSEL mode, as every new one is. Run `led-life flash`" in cli.assert_fails(
        "calibrate"
    )
