"""Times whole commands, start-up included: some against a target, and others at two sizes."""

import contextlib
import shlex
import tempfile
from pathlib import Path

from bench.engine import create_soup
from bench.figure import Figure
from bench.timing import time_led_life
from host_sim.formats.rle import format_rle
from host_sim.life.rules import Rule

_BUSY_PROGRAM = """
from machine import SPI, Pin
from max7219 import Matrix8x8
display = Matrix8x8(SPI(0, sck=Pin(2), mosi=Pin(3)), Pin(5, Pin.OUT), 1)
button = Pin(9, Pin.IN, Pin.PULL_UP)
while button.value():
    display.fill(0)
"""
_TARGET_S_BY_COMMAND = {
    "run gosper-gun -g 1000000000 --format summary": 1,
    "run r-pentomino -g 1000000000000 --format summary": 1,
    "run random --size 32x32 --seed 1 -g 1000000000000": 1,
    "identify acorn": 6.7,
    "sim --pattern glider --script 'press start; wait 3600'": 5,
    "sim busy.py --script 'wait 10'": 3.3,
}
# Each command, with a small input and one that is ten times as large.
_SCALED_COMMANDS = [
    ("run soup-{}.rle -g 0 --format rle", 1000, 3162),
    ("run soup-{}.rle -g 100 --format summary", 316, 1000),
    ("run glider -g {} --every", 1000, 10_000),
    ("run gosper-gun -g {} --gif out.gif", 30, 300),
    ("run soup-{}.rle --html out.html", 100, 316),
    ("identify soup-{}.rle", 32, 100),
    ("report soup-{0}.rle --size {0}x{0}", 316, 1000),
]


def measure_commands() -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        Path("busy.py").write_text(_BUSY_PROGRAM)
        for side in 32, 100, 316, 1000, 3162:
            Path(f"soup-{side}.rle").write_text(format_rle(create_soup(side), Rule(), None, "soup"))
        for command, target_s in _TARGET_S_BY_COMMAND.items():
            elapsed_s = time_led_life(*shlex.split(command))
            figures.append(
                Figure(command, f" {elapsed_s:.2f} s", f"{target_s} s", elapsed_s < target_s)
            )
        for template, *sizes in _SCALED_COMMANDS:
            times = [f"{n}: {time_led_life(*template.format(n).split()):.2f} s" for n in sizes]
            figures.append(Figure(template.format("N"), "; ".join(times)))
    return figures
