"""Creates virtual Picos, and drives their buttons and clocks."""

import itertools
from functools import cache
from pathlib import Path

from host_sim.backends.virtual_pico import VirtualPico
from host_sim.board.loader import parse_board
from host_sim.payload.firmware_files import build_firmware_files
from host_sim.simulator import script_parser
from host_sim.simulator.actions import start_action
from host_sim.simulator.game_status import get_game_status
from host_sim.simulator.warning_messages import format_warning
from support.boards import format_board_file

RANDOMIZE_PIN, START_PIN = 8, 9
# The first lines of a user program. They set up one module and the Start/Stop button.
PROGRAM_PREAMBLE = """\
import machine, time
from machine import Pin, SPI, Timer
import max7219
spi = SPI(0, sck=Pin(2), mosi=Pin(3))
display = max7219.Matrix8x8(spi, Pin(5), 1)
display.show()
button = Pin(9, Pin.IN, Pin.PULL_UP)
"""


def parse_picture(text):
    return tuple(text.split())


def record_frames(pico):
    """Return a list to which each later frame is appended as (time in ms, picture)."""
    frames = []
    pico.on_frame = lambda frame: frames.append(frame[:2])
    return frames


def wait_for_startup(pico):
    while pico.is_starting:
        pico.run(1)


@cache
def build_board_and_firmware(text):
    board = parse_board(text, Path("test.toml"))
    return board, build_firmware_files(board)


def create_virtual_pico(seed=1, files=(), **tables):
    """Return an unpowered `VirtualPico` with the game, for tests that need backend internals.

    `tables` are the board file's tables. `files` adds or replaces files on the Pico.
    """
    board, firmware_files = build_board_and_firmware(format_board_file(**tables))
    pico = VirtualPico(firmware_files | dict(files), board.wiring, seed)
    pico.board, pico.frames = board, record_frames(pico)
    pico.get_status = lambda: get_game_status(pico)
    return pico


def boot_virtual_pico(seed=1, held_pins=(), **options):
    pico = create_virtual_pico(seed, **options)
    for pin in held_pins:
        pico.set_button(pin, is_pressed=True)
    pico.power_up()
    wait_for_startup(pico)
    return pico


def skip_clock_ahead(pico, duration_ms):
    """Advance the Pico's tick counters by `duration_ms` without running its program."""
    pico.processor.boot_us -= 1000 * duration_ms


def run_script(pico, script):
    for action in script_parser.parse_script(script, pico.wiring):
        start_action(pico, action)
        wait_for_startup(pico)
        pico.run(action.duration_ms)


def press_with_bounce(pico, pin, rng, hold_ms=30):
    """Press and release `pin`, with 10 ms of random contact bounce on each edge.

    `hold_ms` is the time from the first press edge to the first release edge.
    """
    for is_pressed, stable_ms in ((True, hold_ms - 10), (False, 30)):
        edge_times_ms = sorted(rng.uniform(0, 10) for _ in range(rng.randrange(0, 12, 2)))
        for index, (start_ms, end_ms) in enumerate(itertools.pairwise([0, *edge_times_ms, 10])):
            pico.set_button(pin, is_pressed=is_pressed ^ bool(index % 2))
            pico.run(end_ms - start_ms)
        pico.run(stable_ms)


def list_warnings(pico):
    return [format_warning(warning) for warning in pico.breadboard.warnings]
