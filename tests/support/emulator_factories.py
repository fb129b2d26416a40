"""Creates emulated Picos, and precompiled firmware that boots quickly on them."""

import subprocess
from dataclasses import replace
from functools import cache

import mpy_cross

from host_sim.backends.emulated_pico import EmulatedPico
from host_sim.hardware.pico_models import PICO, PICO_MODELS
from host_sim.payload.firmware_files import build_firmware_files
from host_sim.payload.manifest import add_manifest

# The pinned images, and the oldest MicroPython that the firmware supports.
TESTED_MODELS = PICO_MODELS | {
    "pico-1.25": replace(
        PICO,
        image_name="RPI_PICO-20250415-v1.25.0.uf2",
        sha256="e0c40eacf1afc550a6add74888c48bb981b28788a6d75a62a0e2444e997b9864",
    )
}


def boot_emulated_pico(board, uf2_path):
    """Return an emulated Pico that has just been powered up with the image at `uf2_path`."""
    pico = EmulatedPico(uf2_path, board.wiring, seed=1)
    pico.board = board
    pico.power_up()
    return pico


def precompile_files(tree):
    """Return `tree` with lib/**.py compiled to .mpy, which boots the game five times as fast."""
    source_paths = [path for path in tree if path.startswith("lib/") and path.endswith(".py")]
    compiled = {
        path.removesuffix("py") + "mpy": _compile_source(path, tree[path]) for path in source_paths
    }
    return compiled | {path: data for path, data in tree.items() if path not in source_paths}


def build_precompiled_firmware(board):
    """Return the precompiled firmware files for `board`, with a matching manifest."""
    return add_manifest(precompile_files(build_firmware_files(board)))


@cache
def _compile_source(path, source):
    command = [mpy_cross.mpy_cross, "-march=armv6m", "-s", path, "-"]
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, check=True).stdout
