"""Tests of user programs on the emulator, installed by `uf2` and by `flash`."""

from pathlib import Path

import pytest

from bench.cable import serve_serial_port
from host_sim.board.loader import load_board
from host_sim.transport import serial_ports
from host_sim.transport.raw_repl import PicoConnection
from support.emulator_factories import boot_emulated_pico
from support.files import collect_program_files

WATCHDOG_PROGRAM = """
import machine, time
from lib import WORD
FILES = ["score.txt"]
print(WORD)
with open("score.txt", "w") as file:
    file.write("99")
watchdog = machine.WDT(timeout=8000)
for _ in range(3):
    try:
        while True:
            watchdog.feed()
            time.sleep(1)
    except KeyboardInterrupt:
        pass
"""


def test_flash_replaces_program_with_watchdog_that_catches_interrupt(image, cli, monkeypatch):
    # The emulator starts the program slowly.
    monkeypatch.setattr("host_sim.deploy.flashing.PROGRAM_STARTUP_TIMEOUT_S", 120)
    for name, text in {
        "first.py": WATCHDOG_PROGRAM,
        "lib.py": "WORD = 'hello'",
        "score.txt": "0",
    }.items():
        Path(name).write_text(text)
    Path("second.py").write_text("raise ValueError(open('score.txt').read())")
    assert "lib.py" in cli("uf2", "first.py", "--micropython", image)
    pico = boot_emulated_pico(load_board("pico"), Path("led-life.uf2"))
    pico.run(3000)
    assert "hello" in pico.console

    with serve_serial_port(pico) as port:
        result = cli.invoke("flash", "second.py", "--port", port)
    assert result.exit_code == 1
    assert 'File "main.py", line 1, in <module>\nValueError: 99' in result.stderr
    assert pico.files == collect_program_files(Path("second.py")) | {"score.txt": b"99"}
    pico.run(9000)  # longer than the watchdog's timeout
    assert pico.console.count("ValueError") == 1


RESTARTING_PROGRAM = """
import machine, sys, time
try:
    while True:
        time.sleep(0.1)
except KeyboardInterrupt:
    {}
"""
INTERRUPT_IGNORING_PROGRAM = """
import time
while True:
    try:
        time.sleep(0.1)
    except KeyboardInterrupt:
        pass
"""


@pytest.fixture
def boot_emulated_program(create_emulated_pico):
    def boot(program):
        pico = create_emulated_pico(
            load_board("pico"), {"main.py": program.encode(), "notes.txt": b"mine"}
        )
        pico.run(500)
        return pico

    return boot


@pytest.mark.parametrize(
    "program",
    [
        RESTARTING_PROGRAM.format("sys.exit()"),
        RESTARTING_PROGRAM.format("machine.soft_reset()"),
        INTERRUPT_IGNORING_PROGRAM,
    ],
    ids=["exit", "soft_reset", "pass"],
)
def test_connection_stops_program_that_restarts_on_interrupt(boot_emulated_program, program):
    with (
        serve_serial_port(boot_emulated_program(program)) as port,
        serial_ports.open_port(port) as serial_port,
    ):
        assert PicoConnection(serial_port).eval("result = open('notes.txt').read()") == "mine"


def test_flash_other_program_in_between_keeps_high_score(create_emulated_pico, cli, monkeypatch):
    monkeypatch.setattr("host_sim.deploy.flashing.PROGRAM_STARTUP_TIMEOUT_S", 120)
    Path("pet.json").write_text("0")
    Path("other.py").write_text("")
    Path("pet.py").write_text(
        "score = int(open('pet.json').read()) + 1\n"
        "with open('pet.json', 'w') as file:\n    file.write(str(score))"
    )
    pico = create_emulated_pico(load_board("pico"), {"notes.txt": b""})
    with serve_serial_port(pico) as port:
        for program in ("pet.py", "other.py", "pet.py"):
            cli("flash", program, "--port", port)
    assert pico.files == collect_program_files(Path("pet.py")) | {
        "notes.txt": b"",
        "pet.json": b"2",
    }
