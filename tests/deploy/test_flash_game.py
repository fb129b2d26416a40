"""End-to-end tests of `flash` with the game, through the real mpremote to a FakeSerialPico."""

import hashlib
from pathlib import Path

import pytest

from host_sim.payload.manifest import MANIFEST_PATH
from support.fake_host import add_expected_manifest, create_fake_game

READY_LINE = "LED Life is ready.\n"


def test_flash_backs_up_user_main_and_second_flash_uploads_nothing(cli, fake_host):
    pico = fake_host.plug_in({"main.py": b"mine = 1"})
    assert READY_LINE + "Installed board config.py" in cli("flash")
    assert pico.files == create_fake_game() | {"main_backup1.py": b"mine = 1"}
    assert "[1/" not in cli("flash")


@pytest.mark.slow
def test_flash_soft_resets_once_to_stop_and_once_to_start(cli, fake_host):
    pico = fake_host.plug_in()
    cli("flash")
    assert pico.soft_reset_count == 2


def test_flash_detects_file_corrupted_in_transit(cli, fake_host):
    fake_host.firmware_files = create_fake_game(b"print('LED Life is ready.')  # intact")
    fake_host.plug_in().write_filter = lambda data: data.replace(b"intact", b"intakt")
    assert "lib/ledlife/loop.py failed its checksum" in cli.assert_fails("flash")


CAUGHT_EXCEPTION_SOURCE = b"""
import sys, time
try:
    1 / 0
except Exception as error:
    sys.print_exception(error)
time.sleep(3)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loop_source", "expected_message", "max_duration_s"),
    [
        (b"import absent", "no module named 'absent'", 1),
        (CAUGHT_EXCEPTION_SOURCE, "ZeroDivisionError", 1),
        (b"pass", "printed nothing", 121),
    ],
)
def test_flash_fails_if_game_does_not_start(
    cli, fake_host, loop_source, expected_message, max_duration_s
):
    fake_host.firmware_files = create_fake_game(loop_source)
    fake_host.plug_in()
    result = cli.invoke("flash")
    assert result.exit_code == 1
    assert "did not start" in result.stderr
    assert expected_message in result.stderr
    assert fake_host.clock.now_s < max_duration_s


@pytest.mark.slow
@pytest.mark.parametrize(
    "user_files",
    [
        {"boot.py": b"print('Error: no sensor')"},
        {"boot.py": b"print('>>> starting')"},
        {"boot.py": b"print('many lines\\n' * 2000)"},
        {"boot.py": CAUGHT_EXCEPTION_SOURCE.replace(b"time.sleep(3)", b"")},
        {"boot.py": b"import os\nos.chdir('/')"},
        {"hashlib.py": b"1 / 0", "lib/binascii.py": b"1 / 0", "os.py": b"1 / 0"},
    ],
)
def test_flash_succeeds_with_harmless_user_files(cli, fake_host, user_files):
    pico = fake_host.plug_in(user_files)
    read = pico.read
    pico.read = lambda size: read(min(size, 16))  # simulate short reads
    assert READY_LINE + "Installed board config.py" in cli("flash")
    assert pico.files == user_files | create_fake_game()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("boot_source", "expected_message"),
    [
        (b"import os\nos.chdir('app')", "boot.py changes directory to /app"),
        (b"import sensor", "boot.py fails, so MicroPython skips main.py"),
    ],
)
def test_flash_reports_boot_py_that_prevents_main_py(cli, fake_host, boot_source, expected_message):
    user_files = {"boot.py": boot_source, "app/main.py": b"import time\ntime.sleep(1)"}
    pico = fake_host.plug_in(user_files)
    result = cli.invoke("flash")
    assert result.exit_code == 1
    assert expected_message in result.stderr
    assert pico.files == user_files | create_fake_game()
    assert fake_host.clock.now_s < 1


def test_flash_opens_port_once_for_many_files(cli, fake_host):
    fake_host.firmware_files = create_fake_game(**{f"{number}.txt": b"x" for number in range(12)})
    fake_host.plug_in()
    assert "add --watch" in cli("flash").splitlines()[-1]
    assert fake_host.port_open_count == 1


@pytest.mark.slow
def test_flash_read_timeout_does_not_limit_slow_upload(cli, fake_host):
    fake_host.firmware_files = create_fake_game(**{"film.bin": b"frame" * (700 * 1024 // 5)})
    pico = fake_host.plug_in()
    pico.write_filter = lambda data: fake_host.clock.sleep(len(data) / 13_000) or data  # 13 kB/s
    cli("flash")
    assert pico.files == fake_host.firmware_files
    assert fake_host.clock.now_s > 50


def test_flash_times_out_if_pico_stops_responding(cli, fake_host):
    pico, sent = fake_host.plug_in(), bytearray()
    pico.write_filter = lambda data: (
        sent.extend(data) or (b"" if b"upload.write(" in sent else data)
    )
    assert "Lost the connection" in cli.assert_fails("flash")
    assert 30 <= fake_host.clock.now_s < 35


def test_flash_does_not_shadow_user_driver(cli, fake_host):
    user_files = {"lib/max7219.py": b"MINE = 1"}
    pico = fake_host.plug_in(
        add_expected_manifest({"lib/max7219/__init__.py": b"", "main.py": b""}) | user_files
    )
    cli("flash")
    assert sorted(pico.disk.listdir("/lib")) == ["ledlife", "max7219.py"]
    assert pico.files == create_fake_game() | user_files


def test_flash_with_full_disk_changes_nothing(cli, fake_host):
    user_files = {"main.py": b"mine = 1", "log.txt": bytes(1000 * 1024)}
    pico = fake_host.plug_in(user_files)
    assert "disk is too full" in cli.assert_fails("flash")
    assert pico.files == user_files


@pytest.mark.parametrize(
    ("interpreter", "expected_message"),
    [
        (("micropython", (1, 24, 1, ""), "rp2"), "has MicroPython 1.24, and the game needs 1.25"),
        (("circuitpython", (9, 2, 0, ""), "RP2040"), "runs circuitpython"),
        (("micropython", (1, 26, 0, ""), "esp32"), "on esp32"),
    ],
)
def test_flash_rejects_unsupported_interpreter(cli, fake_host, interpreter, expected_message):
    pico = fake_host.plug_in(interpreter=interpreter)
    output = cli.assert_fails("flash")
    assert expected_message in output
    assert "BOOTSEL" in output
    assert pico.files == {}


@pytest.mark.slow
def test_flash_uploads_and_removes_unusual_file_names(cli, fake_host):
    names = ["fonts/5x7 bold.v2.bin", "fonts/more/LICENSE", "caf\xe9's.txt", "a'); evil #", ".x"]
    fake_host.firmware_files = create_fake_game(
        **{name: name.encode() for name in [*names, "shared/ours.py"]}
    )
    user_files = {"lib/ledlife/shared/mine.py": b"mine"}
    pico = fake_host.plug_in(user_files)
    cli("flash")
    assert pico.files == fake_host.firmware_files | user_files
    fake_host.firmware_files = create_fake_game()
    assert "Keeping" not in cli("flash")
    assert pico.files == create_fake_game() | user_files
    assert sorted(pico.disk.listdir("/lib/ledlife")) == ["files.txt", "loop.py", "shared"]


@pytest.mark.slow
@pytest.mark.parametrize("names", [("font", "font/a"), ("font/a", "font")])
def test_flash_swaps_file_and_directory_of_same_name(cli, fake_host, names):
    pico = fake_host.plug_in()
    for name in names:
        fake_host.firmware_files = create_fake_game(**{name: b"data"})
        cli("flash")
        assert pico.files.items() >= fake_host.firmware_files.items()


@pytest.mark.slow
def test_flash_upgrades_from_version_1_manifest(cli, fake_host, monkeypatch):
    """The sample is the manifest of 1.0.0. Each file holds the digest that FakeSha256 returns."""
    manifest = (Path(__file__).parent / "samples/files-v1.txt").read_bytes()
    old_files = {line[65:].decode(): line[:64] for line in manifest.splitlines()}
    sha256 = hashlib.sha256

    class FakeSha256:
        data = b""

        def update(self, chunk):
            self.data += chunk

        def digest(self):
            is_old_file = self.data in old_files.values()
            return bytes.fromhex(self.data.decode()) if is_old_file else sha256(self.data).digest()

    monkeypatch.setattr(
        "support.fake_serial_pico.hashlib", type("hashlib", (), {"sha256": FakeSha256})
    )
    edited_files = {"lib/ledlife/soup.py": b"my own soup"}
    pico = fake_host.plug_in(old_files | edited_files | {MANIFEST_PATH: manifest})
    assert "Keeping" not in cli("flash")
    assert pico.files == create_fake_game() | edited_files


def test_flash_keeps_saved_drawing(cli, fake_host):
    drawing = {"lib/ledlife/drawing.json": b'{"version": 1, "rows": ["###"]}'}
    pico = fake_host.plug_in(drawing)
    cli("flash")
    cli("flash", "--board", "strip")
    assert pico.files.items() >= drawing.items()


def test_flash_keeps_and_reports_saved_settings(cli, fake_host):
    settings_data = b'{"version": 1, "brightness": {"chosen": 8, "board": 2}, '
    settings_data += b'"step_ms": {"chosen": 50, "board": 1000}}'
    pico = fake_host.plug_in({"lib/ledlife/settings.json": settings_data})
    assert cli("flash", "--board", "strip").splitlines()[-5:-1] == [
        "Keeping brightness 8, set with the buttons. The board file has brightness 2.",
        "The board file now has 250 ms a generation, which replaces the saved 50 ms a generation.",
        "Installed board strip: 32x8, rule B3/S23, brightness 8, 250 ms a generation, "
        "stopped at power-up.",
        "If the display is dark or wrong, run `led-life check --board strip` "
        "(or `make check BOARD=strip`).",
    ]
    assert pico.files["lib/ledlife/settings.json"] == settings_data


def test_flash_over_version_2_removes_renamed_modules_and_keeps_settings(cli, fake_host):
    old_names = "edges", "forecast", "loop", "pages", "search", "soup"
    old_files = {f"lib/ledlife/{name}.py": b"# version 2" for name in old_names}
    settings = {
        "lib/ledlife/settings.json": b'{"version": 1, "brightness": {"chosen": 8, "board": 2}}'
    }
    pico = fake_host.plug_in(add_expected_manifest(old_files | {"main.py": b"pass"}) | settings)
    assert "Keeping brightness 8" in cli("flash")
    assert pico.files == create_fake_game() | settings
