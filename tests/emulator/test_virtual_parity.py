"""Tests that compare the virtual Pico with MicroPython on the emulator."""

from host_sim.backends.virtual_pico import VirtualPico
from host_sim.payload.firmware_files import find_driver_source
from host_sim.testing import Pico
from support.boards import create_board
from support.conformance_programs import (
    CONFORMANCE_PREAMBLE,
    HARD_HANDLER_OUTPUT,
    HARD_HANDLER_PROGRAM,
    Reference,
    record_hard_handler_output,
    select_programs,
)
from support.parity_programs import PARITY_PROGRAM, PARTS_PROGRAM
from support.picos import list_warnings


def run_scenario(pico):
    frames = []
    pico.on_frame = lambda frame: frames.append(frame[1:])
    while "go\n" not in pico.console and pico.now_ms < 3000:
        pico.run(1)
    pico.run(200)
    pico.set_button(9, is_pressed=True)
    pico.run(50)
    pico.set_button(9, is_pressed=False)
    while not pico.failure_traceback and pico.now_ms < 5000:
        pico.run(10)
    output = pico.console.partition("MicroPython v")[0].splitlines()
    return frames, output, pico.failure_traceback, list_warnings(pico), pico.files


def test_frames_output_and_files_match_between_backends(create_emulated_pico):
    board = create_board(display={"across": 2})
    files = {
        "lib/max7219.py": find_driver_source().read_bytes(),
        "main.py": PARITY_PROGRAM.encode(),
    }
    virtual_pico = VirtualPico(files, board.wiring, seed=1)
    virtual_pico.power_up()
    expected = run_scenario(create_emulated_pico(board, files))
    assert len(expected[0]) >= 13
    assert expected[2].endswith("in last\nValueError: the end\n")
    for virtual_value, emulated_value in zip(run_scenario(virtual_pico), expected, strict=True):
        assert virtual_value == emulated_value


def test_conformance_cases_match_emulator_output(create_emulated_pico):
    cases = select_programs(Reference.EMULATOR)
    programs = [f"{case.code}\nprint('~')" for case in cases.values()]
    source = "import time\ntime.sleep_ms(300)" + CONFORMANCE_PREAMBLE
    source += "\nasyncio.new_event_loop()\n".join(programs)
    pico = create_emulated_pico(create_board(), {"main.py": source.encode()})
    while (
        pico.console.count("~") < len(cases) and not pico.failure_traceback and pico.now_ms < 10_000
    ):
        pico.run(50)
    assert not pico.failure_traceback
    output = dict(zip(cases, map(str.split, pico.console.split("~")), strict=False))
    assert output == {name: case.expected_output.split() for name, case in cases.items()}


def test_hard_irq_handler_cannot_allocate(create_emulated_pico):
    source = "import machine, time\ntime.sleep_ms(300)" + HARD_HANDLER_PROGRAM
    pico = create_emulated_pico(create_board(), {"main.py": source.encode()})
    assert record_hard_handler_output(pico) == HARD_HANDLER_OUTPUT


def test_wiring_detection_matches_between_backends(tmp_path, image, capsys):
    (program := tmp_path / "parts.py").write_text(PARTS_PROGRAM)
    results = []
    for emulated in (False, True):
        with Pico(program=program, emulated=emulated) as pico:
            pico.wait(0.05)
            observations, backend = [pico.picture], pico._session.pico
            for position in (0.25, 1):
                pico.turn(27, position)
                backend.set_button(10, is_pressed=True)
                pico.wait(0.05)
                observations += pico.output(14), pico.output(15)
                backend.set_button(10, is_pressed=False)
                pico.wait(0.05)
                observations += pico.output(15).level, pico.picture[0]
            results.append((observations, pico.console, capsys.readouterr().err))
    assert results[0] == results[1]
    assert results[0][0][1:5] == [(0, 0, 1), (0.25, 363, 1), 0, "#" * 6 + "." * 18]
    assert "cs = 17" in results[0][2]
