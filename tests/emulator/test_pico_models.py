"""Tests of the image that `uf2` builds for each model, booted from source on an emulator."""

import sys
from contextlib import ExitStack

import pytest

from host_sim.board.loader import load_board
from host_sim.deploy.rescue import build_idle_image
from host_sim.hardware.pico_models import PICO_MODELS
from host_sim.payload.firmware_files import READY_MESSAGE
from host_sim.toolchain.littlefs_image import bundle_files
from support import rp2350_backend
from support.emulator_factories import TESTED_MODELS, boot_emulated_pico
from support.picos import RANDOMIZE_PIN, START_PIN
from support.reference_life import step_picture


@pytest.fixture
def boot_uf2(model, pytestconfig):
    """Return a function that boots a UF2 file on the emulator for the chip of `model`."""
    with ExitStack() as stack:

        def boot(uf2_path):
            if TESTED_MODELS[model].chip == "RP2040":
                return boot_emulated_pico(load_board("pico"), uf2_path)
            if not rp2350_backend.is_installed():
                is_required = "rp2350js" in pytestconfig.getoption("require")
                skip_or_fail = pytest.fail if is_required else pytest.skip
                skip_or_fail(
                    f"needs Node.js, and: npm install --prefix {sys.prefix} rp2350js@2.0.1"
                )
            pico = rp2350_backend.Rp2350Backend(uf2_path)
            stack.enter_context(pico.process)
            return pico

        yield boot


@pytest.fixture
def pico(boot_uf2, model, image, cli, tmp_path):
    cli("uf2", "--model", TESTED_MODELS[model].key, "--micropython", image)
    return boot_uf2(tmp_path / "led-life.uf2")


@pytest.mark.parametrize("model", PICO_MODELS)
def test_rescue_image_skips_boot_and_main_and_mounts_files(boot_uf2, model, image, tmp_path):
    probe_program = b"import os, time\ntime.sleep(0.5)\nprint(os.listdir(), 'RAN' in globals())"
    files = {"boot.py": b"RAN = 1", "main.py": b"RAN = 1", "sos2.py": probe_program}
    (path := tmp_path / "idle.uf2").write_bytes(build_idle_image(PICO_MODELS[model]))
    path.write_bytes(bundle_files(path, files))
    pico = boot_uf2(path)
    for _ in range(15):
        pico.run(100)
    assert pico.console.startswith(f"{list(files)} False")


def record_pictures_after_press(pico, pin, duration_ms):
    """Press `pin`, run for `duration_ms`, and return each picture shown for at least 20 ms.

    The first item is the picture before the press.
    """
    pictures = [pico.picture]
    for elapsed_ms in range(0, duration_ms, 10):
        pico.set_button(pin, is_pressed=elapsed_ms < 50)
        previous_picture = pico.picture
        pico.run(10)
        if pictures[-1] != previous_picture == pico.picture:
            pictures.append(previous_picture)
    return pictures


@pytest.mark.parametrize("model", TESTED_MODELS)
def test_uf2_boots_game_and_responds_to_both_buttons(pico, model):
    for _ in range(50):
        pico.run(100)
    assert pico.console.endswith(READY_MESSAGE + "\n")

    first, second = record_pictures_after_press(pico, RANDOMIZE_PIN, 1500)
    assert "#" in "".join(first)
    assert "#" in "".join(second)

    generations = record_pictures_after_press(pico, START_PIN, 3500)
    assert len(generations) == 4
    assert generations[1:] == [step_picture(picture) for picture in generations[:-1]]
    has_led = TESTED_MODELS[model].chip == "RP2040"  # rp2350_backend.js does not model it
    assert not has_led or pico.led

    assert record_pictures_after_press(pico, START_PIN, 2000) == generations[-1:]
    assert step_picture(generations[-1]) != generations[-1]  # the field is not a still life
    if has_led:
        assert not pico.led
        assert pico.console == READY_MESSAGE + "\n"


LIST_MODULES_PROGRAM = """
import time
time.sleep(1)
for name in {!r}:
    __import__(name)
help("modules")
"""


@pytest.mark.parametrize("model", ["pico", "pico-w"])
def test_model_module_list_matches_image(create_emulated_pico, model):
    expected_modules = PICO_MODELS[model].modules
    legacy_aliases = [name for name in expected_modules if name.startswith("u")]
    pico = create_emulated_pico(
        load_board("pico"), {"main.py": LIST_MODULES_PROGRAM.format(legacy_aliases).encode()}
    )
    while not pico.is_at_prompt:
        pico.run(100)
    listed_modules = {word.split("/")[0] for word in pico.console.partition("Plus any")[0].split()}
    assert listed_modules | set(legacy_aliases) == set(expected_modules)
