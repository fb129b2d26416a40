"""Tests of `flash` on the emulator, with a blank Pico and with existing user files."""

import shutil
from contextlib import ExitStack
from types import SimpleNamespace

from bench.cable import serve_serial_port
from host_sim.board.loader import load_board
from host_sim.deploy import micropython_installer
from host_sim.payload.firmware_files import (
    DRIVER_PATH,
    READY_MESSAGE,
    build_firmware_files,
    find_driver_source,
)
from host_sim.payload.manifest import add_manifest
from host_sim.transport import bootsel_drives, serial_ports
from support.emulator_factories import boot_emulated_pico

# Uploading and starting the whole game takes minutes, so only the first test does that.
MINIMAL_FIRMWARE = add_manifest(
    {
        "lib/ledlife/font.bin": bytes(range(256)) * 8,
        "lib/ledlife/loop.py": f"print({READY_MESSAGE!r})".encode(),
        "main.py": b"import ledlife.loop, time\ntime.sleep(9999)",
    }
)


def test_flash_installs_micropython_and_game_on_blank_pico(image, cli, tmp_path, monkeypatch):
    board, drive, picos, ports = load_board("pico"), tmp_path / "RPI-RP2", [], []
    drive.mkdir()
    (drive / "INFO_UF2.TXT").write_text("Model: Raspberry Pi RP2\nBoard-ID: RPI-RP2\n")

    def list_fake_ports():
        for file in list(drive.glob("*.uf2")):
            picos.append(boot_emulated_pico(board, file.rename(tmp_path / "received.uf2")))
            shutil.rmtree(drive)
            port = stack.enter_context(serve_serial_port(picos[0]))
            ports.append(SimpleNamespace(device=port, vid=0x2E8A, pid=5, serial_number=None))
        return ports

    monkeypatch.setattr(bootsel_drives, "MOUNT_POINT_GLOBS", [str(drive)])
    monkeypatch.setattr(bootsel_drives, "USB_UEVENT_GLOB", str(tmp_path / "none"))
    monkeypatch.setattr(serial_ports.list_ports, "comports", list_fake_ports)
    monkeypatch.setattr(micropython_installer, "fetch_pinned_image", lambda *_, **__: image)
    with ExitStack() as stack:
        stdout = cli("flash", "--model", "pico", "--yes")
    assert "LED Life is ready.\nInstalled board" in stdout
    assert (tmp_path / "received.uf2").read_bytes() == image.read_bytes()
    assert picos[0].files == build_firmware_files(board)
    assert "#" in "".join(picos[0].picture)


def test_first_flash_recovers_from_disconnects(create_emulated_pico, flash):
    user_files = {"main.py": b"mine = 1\n", "main_backup1.py": b"older\n", "lib/mine.py": b"pass\n"}
    pico, stdout = create_emulated_pico(load_board("pico"), user_files), ""
    for marker, count in (
        (b"os.rename('/main.py'", 1),  # during the backup of the user's main.py
        (b"upload.write(b", 3),  # during the upload of a file
        (b"commit('/", 2),  # during the verification of a file
        (b"commit('/main.py'", 1),  # at the last rename
    ):
        result = flash(
            pico,
            MINIMAL_FIRMWARE,
            should_disconnect=lambda sent, marker=marker, count=count: sent.count(marker) >= count,
        )
        assert result.exit_code == 1
        assert "Lost the connection" in result.stderr
        assert user_files["main.py"] in pico.files.values()
        stdout += result.stdout
        pico.power_up()

    result = flash(pico, MINIMAL_FIRMWARE)
    assert result.exit_code == 0, result.stderr
    assert "Keeping the board's own main.py as main_backup2.py" in stdout
    assert "LED Life is ready.\nInstalled board" in result.stdout
    assert pico.files == user_files | {"main_backup2.py": user_files["main.py"]} | MINIMAL_FIRMWARE


def test_flash_with_full_filesystem_fails_without_changes(create_emulated_pico, flash):
    board = load_board("pico")
    user_files = {"main.py": b"mine = 1\n", "log.txt": bytes(1380 * 1024)}
    pico = create_emulated_pico(board, user_files)
    result = flash(pico, build_firmware_files(board))
    assert result.exit_code == 1
    assert "disk is too full" in result.stderr
    assert pico.files == user_files


def test_flash_reports_chdir_in_boot_py(create_emulated_pico, flash):
    user_files = {"boot.py": b"import os\nos.chdir('app')\n", "app/data.txt": b"mine"}
    old_firmware = add_manifest(
        MINIMAL_FIRMWARE | {"lib/ledlife/fonts/caf\xe9 5x7.bin": b"retired"}
    )
    pico = create_emulated_pico(load_board("pico"), user_files | old_firmware)
    result = flash(pico, MINIMAL_FIRMWARE)
    assert result.exit_code == 1
    assert "boot.py changes directory to /app" in result.stderr
    assert pico.files == user_files | MINIMAL_FIRMWARE


def test_flash_keeps_user_driver_importable(create_emulated_pico, flash):
    previous_release = add_manifest({"lib/max7219/__init__.py": b"", "main.py": b""})
    pico = create_emulated_pico(
        load_board("pico"), previous_release | {"lib/max7219.py": b"WHOSE = 'mine'"}
    )
    tree = add_manifest(MINIMAL_FIRMWARE | {DRIVER_PATH: find_driver_source().read_bytes()})
    assert flash(pico, tree).exit_code == 0
    pico.write_or_delete_file("main.py", b"import max7219\nprint('It is', max7219.WHOSE)")
    pico.power_up()
    pico.run(1000)
    assert "It is mine" in pico.console
