"""Tests of the firmware on MicroPython's unix port, with its native `framebuf`."""

import json
import random
import subprocess
from itertools import groupby
from pathlib import Path

import pytest

from host_sim.backends.circuit.led_matrix import render_frame
from host_sim.backends.circuit.max7219 import Max7219Chain
from host_sim.deploy.directory_target import write_directory
from host_sim.payload.firmware_files import build_firmware_files
from host_sim.simulator import script_parser
from host_sim.simulator.actions import SetButtons
from support.boards import create_board
from support.firmware_patches import patch_firmware_file
from support.picos import boot_virtual_pico, run_script

HARNESS_PATH = Path(__file__).parent / "device/fake_machine.py"
ALL_CONTROLS_SCRIPT = (
    "wait 0.9; press start; wait 5; press randomize; hold randomize 3.2; hold start 1.2; wait 20"
)
ALL_CONTROLS_SCRIPT += (
    "; hold both 1.1" + "; press start; press randomize; wait 0.7" * 3 + "; wait 2.1"
)
ALL_CONTROLS_SCRIPT += (
    "; hold both 3.1; press start; press randomize; hold randomize 1.2; hold start 1.2"
)
WALL_DISPLAY = {"across": 4, "down": 4, "module": "generic", "snake": True}


@pytest.fixture
def run_firmware(find_tool, tmp_path):
    def run_on_unix_port(board, *options, files=(), extra_game_source="", **scenario):
        write_directory(build_firmware_files(board) | dict(files), tmp_path)
        with (tmp_path / "lib/ledlife/game.py").open("a") as file:
            file.write(extra_game_source)
        (tmp_path / "json.py").write_text("raise ImportError('a stale json.py was imported')")
        (tmp_path / "max7219.py").write_text("raise ImportError('a stale max7219.py was imported')")
        defaults = {
            "cs": board.pins.cs,
            "edges": [],
            "random_values": [],
            "held_pins": [],
            "heap_interval_ms": 0,
        }
        (tmp_path / "scenario.json").write_text(json.dumps(defaults | scenario))
        command = [find_tool("micropython"), *options, HARNESS_PATH]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, result.stdout + result.stderr
        assert "Traceback" not in result.stdout + result.stderr
        return [line.split() for line in result.stdout.splitlines()]

    return run_on_unix_port


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tables", "held_pins"),
    [
        ({}, []),
        ({"pins": {"din": 12, "clk": 11, "cs": 10}, "game": {"step_ms": 20}}, []),
        ({"display": {"across": 4}, "game": {"edges": "dead", "pattern": "acorn"}}, [8]),
        ({"display": WALL_DISPLAY, "game": {"rule": "B2/S/C3", "step_ms": 200}}, [8, 9]),
        (
            {
                "display": {"down": 3, "module": "parola", "rotate": 270},
                "game": {"rule": "B2/S34H"},
            },
            [],
        ),
        ({"display": {"across": 2}, "game": {"rule": "B013/S12/C7V", "ambient": True}}, []),
    ],
)
def test_scenario_frames_match_virtual_pico(run_firmware, tables, held_pins):
    script = "hold both 0.1; " * bool(held_pins) + ALL_CONTROLS_SCRIPT
    # With more trials, the result at the time of a press would depend on the interpreter's speed.
    single_trial_patch = patch_firmware_file(
        "lib/ledlife/soup_search.py", "_MAX_TRIALS = 32", "_MAX_TRIALS = 1"
    )
    pico = boot_virtual_pico(held_pins=held_pins, files=single_trial_patch, **tables)
    run_script(pico, script)

    edges, now_ms = [], 111  # after the start-up blink of the LED
    for action in script_parser.parse_script(script, pico.wiring):
        if isinstance(action, SetButtons):
            edges += [(now_ms, pin, action.is_pressed) for pin in action.pins]
        now_ms += action.duration_ms
    rng = random.Random(1)
    random_values = [rng.getrandbits(30) for _ in range(20_000)]
    lines = run_firmware(
        pico.board,
        files=single_trial_patch,
        edges=edges,
        random_values=random_values,
        held_pins=held_pins,
        end_ms=now_ms,
    )

    registers, frames = [], []
    chain = Max7219Chain(len(pico.display.chain.chips), rng)
    for _, time_ms, data in (line for line in lines if line[0] == "latch"):
        chain.set_cs(is_high=False)
        chain.shift(int(data, 16), 4 * len(data))
        chain.set_cs(is_high=True)
        registers.append(int(data[-4:-2], 16))
        if registers[-1] in (8, 12) and len(registers) >= 27:
            picture = render_frame(pico.board.display, chain)
            if not frames or picture != frames[-1][1]:
                frames.append((int(time_ms), picture))
    assert len(frames) > 10
    assert [picture for _, picture in frames] == [
        picture for picture, _ in groupby(frame[1] for frame in pico.frames)
    ]


MODE_API_PROGRAM = """
from framebuf import MONO_HLSB, FrameBuffer

class CustomMode(Play):
    def poll(self):
        picture, life = self.picture, self.world.life
        print("result knob", round(65535 * self.world.read_knob("light")))

        picture.clear()
        picture.text("Hi", 1, 3)
        canvas = FrameBuffer(bytearray(40), 40, 8, MONO_HLSB)
        canvas.text("Hi", 3, 1)
        matches = [picture.get(y, x) == canvas.pixel(x, y) for y in range(8) for x in range(40)]
        print("result text", all(matches), picture.population() > 0)

        picture.clear()
        picture.number(18, left=29)
        print("result number", picture.population())

        for rule, wrap in (("B3/S23", False), ("B3/S23", True), ("B/S/C9", True)):
            life.rule, life.wrap = rule, wrap
            picture.clear()
            picture.draw("###")
            self.step()
            print("result blinker", picture.population())

        for part, name in ((life, "birth"), (picture, "width"), (self.world.settings, "speed")):
            try:
                setattr(part, name, 3)
            except AttributeError:
                print("result rejected", name)
        raise SystemExit

def first_mode(world, down):
    return CustomMode(world, world.soups.take())
"""


@pytest.mark.slow
def test_mode_api_works_on_micropython(run_firmware):
    board = create_board(display={"across": 5}, parts={"light": {"knob": 27}})
    lines = run_firmware(board, extra_game_source=MODE_API_PROGRAM, end_ms=1000)
    assert [" ".join(line[1:]) for line in lines if line[0] == "result"] == [
        *("knob 27000", "text True True", "number 21"),
        *("blinker 2", "blinker 3", "blinker 0"),
        *("rejected birth", "rejected width", "rejected speed"),
    ]


@pytest.mark.slow
def test_largest_field_fits_in_pico_heap(run_firmware):
    game = {"ambient": True, "step_ms": 200, "rule": "B2/S/C256"}
    board = create_board(display={"down": 32}, game=game)
    hold_edges = [(20_000, board.pins.start_stop, True), (25_000, board.pins.start_stop, False)]
    options = "-X", "heapsize=220k"  # includes 40 KiB for the host's 64-bit pointers
    lines = run_firmware(board, *options, edges=hold_edges, end_ms=60_000, heap_interval_ms=1000)
    assert lines[-1][0] == "heap"


@pytest.mark.slow
@pytest.mark.parametrize(("display", "duration_min"), [({}, 5), (WALL_DISPLAY, 5)])
def test_ambient_mode_does_not_leak_memory(run_firmware, display, duration_min):
    board = create_board(display=display, game={"ambient": True, "step_ms": 20})
    end_ms = duration_min * 60_000
    lines = run_firmware(
        board, "-X", "heapsize=190k", end_ms=end_ms, heap_interval_ms=end_ms // 100
    )
    allocated_bytes = [int(line[1]) for line in lines if line[0] == "heap"]
    assert len(allocated_bytes) == 100
    assert max(allocated_bytes[50:]) <= max(allocated_bytes[:50]) + 1024
