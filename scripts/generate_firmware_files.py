"""`make lists`: generates patterns.py, and the two lists that an install with mpremote needs.

package.json tells mip what to install. files.txt is installed with those files, so that a later
`flash` can tell which of them have been edited.
"""

import importlib.metadata
import json
from pathlib import Path

from host_sim.board.gallery import load_fitting_builtins
from host_sim.board.loader import load_board, parse_board
from host_sim.formats.builtin_patterns import BUILTIN_PATTERNS
from host_sim.payload.firmware_files import DRIVER_PATH, build_firmware_files, encode_pattern
from host_sim.payload.manifest import MANIFEST_PATH

FIRMWARE = Path(__file__).resolve().parents[1] / "firmware"
_DRIVER_URL = (
    "https://raw.githubusercontent.com/enchant97/micropython-max7219/v{}/max7219/__init__.py"
)
_LARGE_BOARD = "[display]\nacross = 8\ndown = 4"  # on which every built-in pattern fits
_TABLE_START = "tuple[int, ...]]] = {\n"


def generate_patterns_module() -> str:
    """Return patterns.py with its table rebuilt from the built-in patterns."""
    header, _, _ = (FIRMWARE / "ledlife/patterns.py").read_text("utf-8").partition(_TABLE_START)
    board = parse_board(_LARGE_BOARD, Path("large.toml"))
    patterns = load_fitting_builtins(BUILTIN_PATTERNS, board.bounds)
    rows = "".join(
        f'    "{name}": {encode_pattern(pattern, board)},\n' for name, pattern in patterns
    )
    return f"{header}{_TABLE_START}{rows}}}\n"


def generate_package_json() -> str:
    rows = []
    for path in sorted(
        build_firmware_files(load_board(None)).keys() - {"main.py"}
    ):  # mip would overwrite theirs
        target = source = path.removeprefix("lib/")
        if path == DRIVER_PATH:
            source = _DRIVER_URL.format(importlib.metadata.version("micropython-max7219"))
        rows.append(f"    {json.dumps([target, source])}")
    version, urls = importlib.metadata.version("led-life"), ",\n".join(rows)
    return f'{{\n  "version": "{version}",\n  "urls": [\n{urls}\n  ]\n}}\n'


if __name__ == "__main__":
    (FIRMWARE / "ledlife/patterns.py").write_bytes(generate_patterns_module().encode())
    (FIRMWARE / "package.json").write_bytes(generate_package_json().encode())
    (FIRMWARE / "ledlife/files.txt").write_bytes(
        build_firmware_files(load_board(None))[MANIFEST_PATH]
    )
