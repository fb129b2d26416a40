"""Figures from the emulated RP2040, all in emulated time."""

import itertools
import tempfile
from collections import Counter
from pathlib import Path

from bench.figure import Figure
from host_sim.backends.emulated_pico import EmulatedPico
from host_sim.board.loader import parse_board
from host_sim.board.schema import Board, Pins
from host_sim.payload.firmware_files import READY_MESSAGE, build_firmware_files
from host_sim.toolchain.image_cache import fetch_pinned_image
from host_sim.toolchain.littlefs_image import bundle_files

_DEVICE_DIRECTORY = Path(__file__).parent / "device"
_WALL_BOARD = (
    '[display]\nacross = 4\ndown = 4\nmodule = "generic"\nsnake = true\n[game]\nstep_ms = 20\n'
)
_SLOWEST_SETTINGS = """
[game]
step_ms = 20
ambient = true
rule = "1234/34/48"
[display]
module = "generic"
snake = true
"""
_SLOW_BOARDS = {
    "8x4 modules": _SLOWEST_SETTINGS + "across = 8\ndown = 4",
    "1x32, slow SoftSPI": _SLOWEST_SETTINGS
    + "down = 32\nspi_hz = 100000\n[pins]\nclk = 11\ndin = 12",
}
_SETTLE_MS = 500  # USB starts, and the game finishes loading
_SEARCH_MS = 3000  # for a long-lived soup
_PINS = Pins()
_CYCLES_PER_MS = 125_000


def create_emulated_pico(tree: dict[str, bytes], board: Board) -> EmulatedPico:
    """Return a Pico that has `tree` on its filesystem, and has just been powered up."""
    with tempfile.TemporaryDirectory() as directory:
        image = Path(directory, "bench.uf2")
        image.write_bytes(bundle_files(fetch_pinned_image(), tree))
        pico = EmulatedPico(image, board.wiring, seed=1)
    pico.power_up()
    return pico


def _boot_game(toml: str, *, with_main: bool = True, settle_ms: int = _SETTLE_MS) -> EmulatedPico:
    board = parse_board(toml, Path("bench.toml"))
    tree = build_firmware_files(board)
    if not with_main:
        del tree["main.py"]
    pico = create_emulated_pico(tree, board)
    while with_main and pico.is_starting:
        pico.run(1)
    pico.run(settle_ms)
    return pico


def _run_device_program(program: str, toml: str = "") -> list[float]:
    """Run `program`, a file in device/, in the raw REPL, and return the numbers that it prints."""
    pico = _boot_game(toml, with_main=False)
    pico.send_bytes(b"\x01" + (_DEVICE_DIRECTORY / program).read_bytes() + b"\x04")
    while not pico.console.endswith("\x04>"):
        pico.run(20)
    output, error, _ = pico.console.partition(">OK")[2].split("\x04")
    if error:
        raise RuntimeError(error)
    return [float(word) for word in output.split() if word[0].isdigit()]


def _press_button(pico: EmulatedPico, pin: int, ms: float = 40) -> None:
    pico.set_button(pin, is_pressed=True)
    pico.run(ms)
    pico.set_button(pin, is_pressed=False)
    pico.run(20)


def _record_frame_times(pico: EmulatedPico) -> list[float]:
    times: list[float] = []
    pico.on_frame = lambda frame: times.append(frame.time_ms)
    return times


def measure_step_time() -> list[Figure]:
    numbers = _run_device_program("steps.py")
    return [
        Figure(
            f"One Life step, {size}x{size} torus",
            f"{core:,.0f} us; {nested / core:.0f} x the baseline's {nested:,.0f} us",
            f"{target_us} us",
            core <= target_us,
        )
        for size, target_us, (core, nested) in ((8, 150, numbers[:2]), (32, 400, numbers[2:]))
    ]


def measure_input_latency() -> list[Figure]:
    """Use the worst bounce: a first contact too short to count, and then none until 10 ms."""
    pico = _boot_game("[game]\nstep_ms = 20")
    pins, times = _PINS, _record_frame_times(pico)
    figures = []
    for mode, start_ms in (("stopped", 0), ("running", 40), ("ambient", 1010)):
        max_latency_ms = 0.0
        for trial in range(32):
            if start_ms:
                _press_button(pico, pins.start_stop, start_ms)
            pico.run(30 + 0.7 * trial)  # a different phase of the poll and the tick each time
            contact_ms = pico.now_ms
            pico.set_button(pins.randomize, is_pressed=True)
            pico.run(0.2)
            pico.set_button(pins.randomize, is_pressed=False)
            pico.run(9.8)
            _press_button(pico, pins.randomize)
            max_latency_ms = max(
                max_latency_ms, times[-1] - contact_ms
            )  # it stops the game, so its picture is the last
        figures.append(
            Figure(
                f"Contact to picture, {mode}",
                f"{max_latency_ms:.1f} ms",
                "25 ms",
                max_latency_ms <= 25,
            )
        )
    return figures


def measure_tick_accuracy() -> list[Figure]:
    figures = []
    for mode, press_ms in (("", 40), (", ambient", 1010)):
        pico = _boot_game('[game]\npattern = "loop-132"')  # a new frame on every tick
        if not mode:
            figures += _measure_idle_game(pico)
        times = _record_frame_times(pico)
        _press_button(pico, _PINS.start_stop, press_ms)
        pico.run(60_500 - press_ms)
        errors = [time - 1000 * count for count, time in enumerate(times)]
        band, drift = max(errors) - min(errors), (sum(errors[-10:]) - sum(errors[:10])) / 10
        measurement = f"{len(times)} in a band of {band:.1f} ms; drift {drift:+.1f} ms"
        is_met = len(times) == 60 and band <= 6 and abs(drift) < 1
        figures.append(
            Figure(f"A minute of generations{mode}", measurement, "6 ms; no drift", is_met)
        )
    return figures


def _measure_idle_game(pico: EmulatedPico) -> list[Figure]:
    boot_ms = pico.display.last_frame_ms
    pico.run(_SEARCH_MS)
    cycles = pico.mcu.core.cycles
    pico.run(5000)
    awake_fraction = (pico.mcu.core.cycles - cycles) / (5000 * _CYCLES_PER_MS)
    return [
        Figure("Power-up to first picture", f"{boot_ms:.0f} ms", "1,000 ms", boot_ms <= 1000),
        Figure(
            "Core awake while stopped", f"{awake_fraction:.1%}", "1.5%", awake_fraction <= 0.015
        ),
    ]


def measure_frame_rate() -> list[Figure]:
    """Press Start/Stop as soon as the game is ready, while the soup search is still running."""
    pico = _boot_game(_WALL_BOARD, settle_ms=0)
    while READY_MESSAGE not in pico.console:
        pico.run(1)
    times, press_ms = _record_frame_times(pico), pico.now_ms
    _press_button(pico, _PINS.start_stop)
    pico.run(1000)
    cycles = pico.mcu.core.cycles
    pico.run(2000)
    awake_fraction = (pico.mcu.core.cycles - cycles) / (2000 * _CYCLES_PER_MS)
    # The first frame is due one tick after the press. Each second ends half a tick after a frame.
    counts = Counter((time - times[0] + 10) // 1000 for time in times)
    gaps_ms = [later - earlier for earlier, later in itertools.pairwise(times)]
    measurement = f"{counts[0]}, {counts[1]}, {counts[2]}; longest gap {max(gaps_ms):.1f} ms"
    measurement += f"; first after {times[0] - press_ms:.0f} ms"
    is_met = counts[0] == counts[1] == counts[2] == 50 and max(gaps_ms) <= 30
    return [
        Figure("32x32 wall, generations in each second", measurement, "50; 30 ms", is_met),
        Figure("Core awake on that wall", f"{awake_fraction:.1%}", "50%", awake_fraction <= 0.5),
    ]


def measure_tap_detection() -> list[Figure]:
    """Tap Start/Stop at different phases of a main loop that never sleeps."""
    figures = []
    for name, toml in _SLOW_BOARDS.items():
        pico, detected_count, trial_count = _boot_game(toml), 0, 8
        for trial in range(trial_count):
            pico.run(9.3 * trial)
            for running in (False, True):
                _press_button(pico, _PINS.start_stop, 30)
                pico.run(130)
                detected_count += pico.led == running
            _press_button(pico, _PINS.start_stop, 1010)  # back to ambient mode
        measurement = f"{detected_count} of {2 * trial_count}"
        figures.append(
            Figure(f"30 ms taps, {name}", measurement, "all", detected_count == 2 * trial_count)
        )
    return figures


def measure_heap_usage() -> list[Figure]:
    used = [
        count / 1024 for count in _run_device_program("heap.py", _WALL_BOARD + "ambient = true")[1:]
    ]
    measurement = (
        f"{min(used):.1f} to {max(used):.1f} KiB; first {used[0]:.1f}, last {used[-1]:.1f}"
    )
    is_met = max(used) <= 64 and used[-1] <= used[0] + 2
    return [Figure("Heap in use, 32x32, ambient", measurement, "64 KiB; flat", is_met)]
