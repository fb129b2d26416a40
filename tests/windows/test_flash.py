"""Tests of `flash` on Windows, through mpremote to an emulated Pico on a loopback port."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from host_sim.board.loader import load_board
from host_sim.common.reporter import Reporter
from host_sim.deploy import flashing
from host_sim.formats.precedence import Overrides
from host_sim.life.bounds import Boundary
from host_sim.payload.firmware_files import build_firmware_files
from host_sim.scenario import load_game_board
from host_sim.toolchain.image_cache import get_cache_path
from host_sim.transport import bootsel_drives, raw_repl, serial_ports
from support.fake_host import create_port_info
from support.picos import PROGRAM_PREAMBLE

if os.name != "nt":
    pytest.skip("tests/emulator covers this on other systems", allow_module_level=True)
pytest.importorskip("rp2040py", reason="needs the emulator")

from bench.cable import serve_serial_port
from support.emulator_factories import boot_emulated_pico

# The options that the HTML page's Save button shows.
PAGE_OPTIONS = "--pattern life-1.rle --rule B36/S23 --edges dead"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not get_cache_path().exists(), reason="needs MicroPython for the Pico"),
]


@pytest.fixture(autouse=True)
def use_long_timeouts_and_non_ascii_tempdir(monkeypatch, tmp_path):
    monkeypatch.setattr(raw_repl, "READ_TIMEOUT_S", 600)
    monkeypatch.setattr(flashing, "GAME_STARTUP_TIMEOUT_S", 600)
    (tmp_path / "Zoë Łuk").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "Zoë Łuk"))


def test_flash_uploads_program_with_bom_and_crlf_to_explicit_port(cli):
    program = (
        PROGRAM_PREAMBLE
        + "display.hline(0, 0, int(open('dane/żółw.txt').read()), 1)\ndisplay.show()\n"
    )
    Path("mój program.py").write_text(program, encoding="utf-8-sig", newline="\r\n")
    Path("dane").mkdir()
    Path("dane/żółw.txt").write_text("3")
    pico = boot_emulated_pico(load_board("pico"), get_cache_path())
    with serve_serial_port(pico) as port:
        cli("flash", "mój program.py", "--port", port)
    pico.run(1000)
    assert pico.files["dane/żółw.txt"] == b"3"
    assert pico.picture[0] == "###.....", pico.console


def test_flash_finds_bootsel_drive_and_installs_game(cli, other_drive, tmp_path, monkeypatch):
    board, picos, ports = load_board("pico"), [], []
    Path("life-1.rle").write_text("x = 3, y = 1\n3o!\n")
    (other_drive / "INFO_UF2.TXT").write_text("Model: Raspberry Pi RP2\nBoard-ID: RPI-RP2\n")

    def list_fake_ports():
        file = other_drive / get_cache_path().name
        if file.exists():
            (tmp_path / "received.uf2").write_bytes(file.read_bytes())
            file.unlink()
            (other_drive / "INFO_UF2.TXT").unlink()
            picos.append(boot_emulated_pico(board, tmp_path / "received.uf2"))
            port = stack.enter_context(serve_serial_port(picos[0]))
            ports.append(create_port_info(port))
        return ports

    # Keep only the spare drive among the mount points, so that a real Pico is never found.
    mount_points = [
        mount_point
        for mount_point in bootsel_drives.MOUNT_POINT_GLOBS
        if Path(mount_point) == other_drive
    ]
    monkeypatch.setattr(bootsel_drives, "MOUNT_POINT_GLOBS", mount_points)
    monkeypatch.setattr(serial_ports.list_ports, "comports", list_fake_ports)
    with ExitStack() as stack:
        stdout = cli("flash", "--model", "pico", "--yes", *PAGE_OPTIONS.split())
    assert f"BOOTSEL mode at {other_drive}" in stdout
    assert "LED Life is ready." in stdout
    assert (tmp_path / "received.uf2").read_bytes() == get_cache_path().read_bytes()
    assert picos[0].files == build_firmware_files(
        load_game_board("pico", "life-1.rle", Overrides("B36/S23", edges=Boundary.DEAD), Reporter())
    )
    assert "".join(picos[0].picture).strip(".") == "###"
