"""LED Life. MicroPython runs this file at power-up; Ctrl-C stops it.

It only starts the game. The main loop is run_game_loop() in ledlife/loop.py.
"""

import sys


def prevent_module_shadowing() -> None:
    """Keep an older project's random.py or max7219.py from shadowing the real module."""
    original_path = sys.path[:]
    sys.modules.clear()  # discard whatever boot.py has imported
    sys.path.clear()  # with an empty path, import finds only built-in modules
    import array, binascii, json, machine, os, random, time  # noqa: E401, I001

    for module in (array, binascii, json, machine, os, random, time):
        sys.modules[module.__name__] = module  # every later import looks here first
    # The game's driver has its own directory, so that it does not shadow your max7219.py.
    sys.path.extend(["lib/ledlife/driver", "lib"] + original_path)


prevent_module_shadowing()
from ledlife.hardware import Hardware  # noqa: E402

hardware = Hardware()  # first, so that the on-board LED is lit while the rest is compiled
from ledlife.loop import run_with_error_recovery  # noqa: E402

run_with_error_recovery(hardware)
