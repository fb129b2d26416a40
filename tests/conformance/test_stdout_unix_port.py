"""Tests that programs print the same output on the virtual Pico and the unix port."""

import subprocess

import pytest

from host_sim.backends.virtual_pico import VirtualPico
from host_sim.hardware.parts import Wiring
from host_sim.hardware.pinout import DisplayBus
from support.conformance_programs import CONFORMANCE_PROGRAMS, Reference, select_programs


@pytest.mark.parametrize("name", select_programs(Reference.UNIX_PORT))
def test_program_output_matches_unix_port(find_tool, tmp_path, name):
    files = {"main.py": CONFORMANCE_PROGRAMS[name].code.encode(), "urandom.py": b""}
    for path, data in files.items():
        (tmp_path / path).write_bytes(data)
    command = [find_tool("micropython"), "main.py"]
    reference = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert reference.returncode == 0
    assert reference.stderr == ""

    pico = VirtualPico(files, Wiring(DisplayBus(2, 3, 5)))
    pico.power_up()
    pico.run(1000)
    assert pico.console.splitlines() == reference.stdout.splitlines()
