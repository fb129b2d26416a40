"""Tests of UF2 structure, on fake images and any cached real ones. tests/emulator boots them."""

import http.server
import os
import shutil
import ssl
import struct
import threading
import urllib.error
from dataclasses import replace
from pathlib import Path

import pytest

from host_sim.board.loader import load_board
from host_sim.hardware.pico_models import PICO_MODELS
from host_sim.payload.firmware_files import build_firmware_files
from host_sim.payload.manifest import compute_digest
from host_sim.toolchain import image_cache
from support.fake_boot_rom import (
    FLASH_START,
    IMAGE_PARAMETERS,
    MODEL_KEYS,
    create_fake_image,
    flash_uf2,
)

littlefs = pytest.importorskip("littlefs")


def mount_filesystem(flash, start_address, size_kib):
    region = flash[start_address - FLASH_START : start_address - FLASH_START + size_kib * 1024]
    context = littlefs.UserContext(buffer=region)
    filesystem = littlefs.LittleFS(context, block_size=4096, block_count=size_kib // 4, mount=False)
    filesystem.mount()
    return filesystem


@pytest.mark.parametrize("is_real_image", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("model_name", IMAGE_PARAMETERS)
def test_uf2_contains_micropython_and_game_in_complete_sectors(cli, model_name, is_real_image):
    start_address, size_kib, family = IMAGE_PARAMETERS[model_name]
    if is_real_image:
        if not (
            cache_path := image_cache.get_cache_path(PICO_MODELS[MODEL_KEYS[model_name]])
        ).is_file():
            pytest.skip(f"no image for the {model_name}")
        assert (
            compute_digest(base_image := cache_path.read_bytes())
            == PICO_MODELS[MODEL_KEYS[model_name]].sha256
        )
        output = cli("uf2", "--model", MODEL_KEYS[model_name])
    else:
        base_image = create_fake_image(
            start_address, size_kib, family, board=MODEL_KEYS[model_name].replace("-", "_").encode()
        )
        Path("base.uf2").write_bytes(base_image)
        output = cli("uf2", "--micropython", "base.uf2")
    assert f"Wrote led-life.uf2 for the {model_name}." in output
    assert "replaces all the files" in output
    uf2_data = Path("led-life.uf2").read_bytes()
    if family == 0xE48BFF59:
        assert uf2_data[:512] == base_image[:512]
        base_image, uf2_data = base_image[512:], uf2_data[512:]
    headers = [
        struct.unpack_from("<5I", uf2_data, offset + 12) for offset in range(0, len(uf2_data), 512)
    ]
    for index, (address, *other_fields) in enumerate(headers):
        assert other_fields == [256, index, len(headers), family]
        assert address == headers[index - index % 16][0] + 256 * (index % 16)
        assert address % 4096 == 256 * (index % 16)
    assert [uf2_data[offset + 32 : offset + 288] for offset in range(0, len(base_image), 512)] == [
        base_image[offset + 32 : offset + 288] for offset in range(0, len(base_image), 512)
    ]

    # Fill the flash with stale blocks that each parse as a newer, empty directory.
    stale_filesystem = littlefs.LittleFS(block_size=4096, block_count=size_kib // 4, prog_size=256)
    for _ in range(200):
        stale_filesystem.mkdir("/old")
        stale_filesystem.remove("/old")
    flash = bytearray(stale_filesystem.context.buffer[:4096] * 1024)
    flash_uf2(flash, uf2_data)
    filesystem = mount_filesystem(flash, start_address, size_kib)
    assert filesystem.fs_stat().disk_version == 0x20000
    assert sorted(filesystem.listdir("/")) == ["lib", "main.py"]
    for path, data in build_firmware_files(load_board("pico")).items():
        assert filesystem.open(path, "rb").read() == data


PICO_IMAGE = create_fake_image(*IMAGE_PARAMETERS["Pico"])
MASS_STORAGE_DESCRIPTOR = bytes(
    [9, 4, 2, 0, 2, 8, 6, 0x50, 5]
)  # interface 2: mass storage, SCSI, bulk only


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (b"", "not a UF2"),
        (b"<html>404</html>", "not a UF2"),
        (PICO_IMAGE[:-100], "truncated"),
        (PICO_IMAGE[:-512], "truncated"),
        (PICO_IMAGE[:512] + bytes(512) + PICO_IMAGE[1024:], "corrupt"),
        (create_fake_image(0x100A0000, 1408, 0x68ED2B88), "another chip"),
        (create_fake_image(*IMAGE_PARAMETERS["Pico"], tag=b"RP"), "not MicroPython"),
        (
            create_fake_image(*IMAGE_PARAMETERS["Pico"], version=b"v1.24.1"),
            "for the Pico, has MicroPython 1.24",
        ),
        (
            create_fake_image(
                *IMAGE_PARAMETERS["Pico"],
                board=b"pololu_3pi_2040_robot",
                extra=MASS_STORAGE_DESCRIPTOR,
            ),
            "for the pololu_3pi_2040_robot board, keeps its files on a FAT drive",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_uf2_rejects_truncated_or_unsupported_image(cli, data, expected_message):
    Path("base.uf2").write_bytes(data)
    assert expected_message in cli.assert_fails(
        "uf2", "--micropython", "base.uf2", "--out", "a.uf2"
    )
    assert not Path("a.uf2").exists()


def test_uf2_rejects_output_path_equal_to_input_image(cli):
    Path("base.uf2").write_bytes(PICO_IMAGE)
    output = cli.assert_fails("uf2", "--micropython", "base.uf2", "--out", "./base.uf2")
    assert "would overwrite" in output
    assert Path("base.uf2").read_bytes() == PICO_IMAGE


def test_uf2_rejects_image_for_another_model(cli):
    Path("base.uf2").write_bytes(PICO_IMAGE)
    output = cli.assert_fails("uf2", "--micropython", "base.uf2", "--model", "pico2")
    assert "is for the Pico, not the Pico 2" in output
    assert not Path("led-life.uf2").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids control characters in file names")
def test_uf2_escapes_control_characters_in_reported_path(cli):
    Path("base.uf2").write_bytes(PICO_IMAGE)
    output = cli("uf2", "--micropython", "base.uf2", "--out", "a\x1b]0;title\x07")
    assert r"Wrote a\x1b]0;title\x07 for" in output


PICO_W_IMAGE = create_fake_image(*IMAGE_PARAMETERS["Pico W"], board=b"pico_w")
PICO_W_IMAGE_NAME = "RPI_PICO_W-20250911-v1.26.1.uf2"
PICO_W_COMMAND = "uf2", "--model", "pico-w"


@pytest.fixture
def server_directory(monkeypatch, tmp_path):
    """Yield the directory that a fake micropython.org serves, with an empty home directory."""
    (directory := tmp_path / "site").mkdir()

    class FakeDownloadHandler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=directory)

    with http.server.HTTPServer(("127.0.0.1", 0), FakeDownloadHandler) as server:
        monkeypatch.setattr(image_cache, "DOWNLOAD_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
        monkeypatch.setitem(
            PICO_MODELS,
            "pico-w",
            replace(PICO_MODELS["pico-w"], sha256=compute_digest(PICO_W_IMAGE)),
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield directory
        server.shutdown()


@pytest.mark.slow
def test_image_cache_downloads_only_when_missing_or_corrupt(cli, server_directory):
    (server_directory / PICO_W_IMAGE_NAME).write_bytes(PICO_W_IMAGE)
    assert "Downloading MicroPython for the Pico W" in cli.invoke(*PICO_W_COMMAND).stderr
    assert "Downloading" not in cli.invoke(*PICO_W_COMMAND).stderr
    (cache_path := Path("home/.cache/led-life", PICO_W_IMAGE_NAME)).write_bytes(PICO_W_IMAGE[:512])
    assert "for the Pico W" in cli(*PICO_W_COMMAND)
    assert cache_path.read_bytes() == PICO_W_IMAGE


def test_image_cache_discards_download_with_wrong_checksum(cli, server_directory):
    (server_directory / PICO_W_IMAGE_NAME).write_bytes(PICO_IMAGE)
    output = cli.assert_fails(*PICO_W_COMMAND)
    assert "wrong SHA-256" in output
    assert "--micropython" in output
    assert not list(Path("home").rglob("*.uf2"))


@pytest.mark.slow
def test_image_cache_after_failed_download_accepts_file_in_suggested_directory(
    cli, server_directory
):
    output = cli.assert_fails(*PICO_W_COMMAND)
    assert "The download for the Pico W failed" in output
    Path(PICO_W_IMAGE_NAME).write_bytes(PICO_W_IMAGE)
    directory = Path(output.partition("save it in ")[2].removesuffix(".\n"))
    shutil.move(PICO_W_IMAGE_NAME, directory / PICO_W_IMAGE_NAME)
    assert "for the Pico W" in cli(*PICO_W_COMMAND)


def test_image_cache_on_certificate_error_suggests_certificate_store(
    cli, server_directory, monkeypatch
):
    def fake_urlopen(url, timeout, context):
        assert context.verify_mode == ssl.CERT_REQUIRED
        assert context.check_hostname
        raise urllib.error.URLError(ssl.SSLCertVerificationError(1, "no local issuer certificate"))

    monkeypatch.setattr(image_cache.urllib.request, "urlopen", fake_urlopen)
    assert "install its certificate store" in cli.assert_fails(*PICO_W_COMMAND)


def test_image_cache_with_uncreatable_directory_suggests_micropython_option(cli, server_directory):
    Path("home").touch()
    assert "--micropython" in cli.assert_fails(*PICO_W_COMMAND)
