import os
from pathlib import Path

import pytest

from bench.cable import serve_serial_port
from host_sim.common.errors import UserError
from host_sim.deploy import flashing
from host_sim.payload.firmware_files import build_firmware_files
from host_sim.toolchain import image_cache
from host_sim.toolchain.littlefs_image import bundle_files
from host_sim.transport import program_interrupt, raw_repl
from support.emulator_factories import TESTED_MODELS, boot_emulated_pico, precompile_files
from support.picos import wait_for_startup


@pytest.fixture(autouse=True)
def extend_timeouts(monkeypatch):
    """Raise the timeouts: the emulator is 40 times slower than the chip, or more under load."""
    monkeypatch.setattr(raw_repl, "READ_TIMEOUT_S", 600)
    monkeypatch.setattr(program_interrupt, "_INTERRUPT_TIMEOUT_S", 120)
    monkeypatch.setattr(flashing, "GAME_STARTUP_TIMEOUT_S", 600)


@pytest.fixture
def model():
    """Return the key in `TESTED_MODELS`. Parametrize `model` to test another one."""
    return "pico"


@pytest.fixture
def image(model, pytestconfig):
    if model == "pico" and (override_path := os.environ.get("MICROPYTHON_UF2")):
        return Path(override_path)
    is_cached = image_cache.get_cache_path(TESTED_MODELS[model]).is_file()
    if not is_cached and "emulator" not in pytestconfig.getoption("require"):
        pytest.skip(f"no image for the {TESTED_MODELS[model].name}")
    try:
        return image_cache.fetch_pinned_image(TESTED_MODELS[model])
    except UserError as error:
        skip_or_fail = pytest.fail if model == "pico" else pytest.skip
        return skip_or_fail(str(error))


@pytest.fixture
def create_emulated_pico(image, tmp_path):
    def create_pico(board, tree):
        path = tmp_path / "board.uf2"
        path.write_bytes(bundle_files(image, tree) if tree else image.read_bytes())
        return boot_emulated_pico(board, path)

    return create_pico


@pytest.fixture
def boot_emulated_game(create_emulated_pico):
    """Return a function that boots the precompiled game and waits for its first frame.

    Prefer it unless the test is about compilation.
    """

    def boot_game(board, files=()):
        pico = create_emulated_pico(
            board, precompile_files(build_firmware_files(board) | dict(files))
        )
        wait_for_startup(pico)
        return pico

    return boot_game


@pytest.fixture
def flash(cli, monkeypatch):
    """Return a function that runs `led-life flash` on `pico`, with `tree` as the firmware."""

    def run_flash(pico, tree, *args, should_disconnect=None):
        monkeypatch.setattr(
            "host_sim.payload.firmware_files.build_firmware_files", lambda board: tree
        )
        with serve_serial_port(pico, should_disconnect) as port:
            return cli.invoke("flash", "--port", port, *args)

    return run_flash
