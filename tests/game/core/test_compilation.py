"""MicroPython can compile every file that is installed on a Pico."""

import subprocess
import sys

import pytest

from host_sim.board.loader import BUILTIN_BOARDS_DIRECTORY, load_board
from host_sim.payload.firmware_files import build_firmware_files

BOARDS = sorted(path.stem for path in BUILTIN_BOARDS_DIRECTORY.glob("*.toml"))
SOURCES = {
    data: f"{board}:{path}"
    for board in BOARDS
    for path, data in build_firmware_files(load_board(board)).items()
    if path.endswith(".py")
}


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES, ids=SOURCES.get)
def test_mpy_cross_compiles_every_firmware_file(source, tmp_path):
    (tmp_path / "module.py").write_bytes(source)
    command = [sys.executable, "-m", "mpy_cross", "-march=armv6m", "module.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr == ""
    assert (tmp_path / "module.mpy").exists()
