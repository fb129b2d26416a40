"""A Pico 2 on rp2350js, with one FC-16 module and two buttons on the default pins."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

# `make test-pico` installs rp2350js in the virtual environment's directory.
_NODE_PATH = os.pathsep.join(
    [str(Path(sys.prefix, "node_modules")), os.environ.get("NODE_PATH", "")]
)
_ENVIRONMENT = os.environ | {"NODE_PATH": _NODE_PATH}
_REG_SHUTDOWN = 12


def is_installed():
    command = ["node", "-e", "require.resolve('rp2350js')"]
    return (
        shutil.which("node")
        and not subprocess.run(command, env=_ENVIRONMENT, capture_output=True).returncode
    )


class Rp2350Backend:
    """Implements the subset of `EmulatedPico` that is needed to play the game."""

    def __init__(self, uf2_path):
        self.console, self._pressed_pins, self._registers = "", set(), [0] * 16
        self.process = subprocess.Popen(
            ["node", Path(__file__).with_suffix(".js"), uf2_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ENVIRONMENT,
            text=True,
        )

    def set_button(self, pin, is_pressed):
        self._pressed_pins = (
            self._pressed_pins | {pin} if is_pressed else self._pressed_pins - {pin}
        )

    def run(self, duration_ms):
        print(
            json.dumps({"durationMs": duration_ms, "lowPins": list(self._pressed_pins)}),
            file=self.process.stdin,
            flush=True,
        )
        response = json.loads(self.process.stdout.readline())
        self.console += response["consoleText"].replace("\r", "")
        for register, value in response["spiWords"]:
            self._registers[register] = value

    @property
    def picture(self):
        rows = self._registers[1:9] if self._registers[_REG_SHUTDOWN] else [0] * 8
        return tuple(f"{row:08b}".replace("0", ".").replace("1", "#") for row in rows)
