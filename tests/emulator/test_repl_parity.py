"""Tests that input, Ctrl-C, buttons and buses give the same console output on both backends."""

import re
from pathlib import Path

import pytest

from host_sim.testing import Pico
from support.picos import PROGRAM_PREAMBLE

PROGRAM = """
import os, select, sys
if "again" not in os.listdir():
    open("again", "w").close()
    sys.exit()
print(repr(input("Name? ")))
keys = select.poll()
keys.register(sys.stdin, select.POLLIN)
print(keys.poll(0), len(keys.poll()), repr(sys.stdin.readline()))

lamp = Pin(15, Pin.OUT, value=1)
bus = machine.I2C(0, scl=Pin(17), sda=Pin(16))
print(lamp.value(), bus.writeto(0x3C, b"ab"), bus.readfrom(0x3C, 2))
uart = machine.UART(0, 9600)
print(uart.any(), uart.read())
fire, presses, previous_level = Pin(14, Pin.IN), 0, 1
while True:
    level = fire()
    presses += previous_level > level
    previous_level = level
    time.sleep(0.23)
"""
REPL_LINES = (
    "presses",
    "machine.I2C(0, scl=Pin(15), sda=Pin(14))",
    "machine.UART(1, tx=Pin(0))",
)
BANNER_PATTERN = re.compile(r'MicroPython v.*\nType "help.*\n')


@pytest.fixture(autouse=True)
def use_tmp_directory_and_image(image, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("host_sim.toolchain.image_cache.fetch_pinned_image", lambda *_, **__: image)


def test_console_output_matches_between_backends():
    Path("mine.py").write_text(PROGRAM_PREAMBLE + PROGRAM)
    Path("b.toml").write_text("[parts]\noled = { i2c = 0x3c }\nfire = { button = 14 }")

    def run_scenario(emulated):
        with Pico("b.toml", "mine.py", emulated=emulated) as pico:
            pico.wait(0.5)
            pico.type("Ada")
            pico.type("a line")
            for _ in range(3):
                pico.press("fire")
            pico.interrupt()
            for line in REPL_LINES:
                pico.type(line)
            pico.reboot()
            pico.wait(0.2)
            pico.type("Bo")
            return BANNER_PATTERN.sub("", pico.console)

    emulated_console = run_scenario(emulated=True)
    assert ">>> presses\n3\n" in emulated_console
    assert emulated_console.endswith("Name? Bo\n'Bo'\n")
    assert run_scenario(emulated=False) == emulated_console


def test_immediate_failure_prints_output_and_traceback(cli):
    Path("mine.py").write_text("print('first')\n1 / 0")
    stderr = cli.invoke("sim", "mine.py", "--emulate").stderr
    assert stderr.startswith("first\n")
    assert 'File "mine.py", line 2, in <module>\nZeroDivisionError' in stderr
