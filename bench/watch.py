"""From a save to the restart on the emulated Pico: `flash --watch` beside plain mpremote."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench.cable import serve_serial_port
from bench.figure import Figure
from bench.pico import create_emulated_pico
from host_sim.backends.emulated_pico import EmulatedPico
from host_sim.payload.builder import PayloadRequest, build_payload

_SNAKE_PATH = Path(__file__).parent.parent / "examples/snake/snake.py"
_SAVE_COUNT = 5


def measure_restart_time() -> list[Figure]:
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory, "main.py")
        program.write_bytes(_SNAKE_PATH.read_bytes())
        payload = build_payload(PayloadRequest(program=program))
        pico = create_emulated_pico(payload.files, payload.board)
        with serve_serial_port(pico) as port:
            watch_s, mpremote_s = (
                _time_flash_watch(pico, port, program),
                _time_mpremote(pico, port, program),
            )
    measurement = f"{watch_s:.2f} s; mpremote cp + reset {mpremote_s:.2f} s"
    return [
        Figure(
            "A save to the restart, flash --watch", measurement, "mpremote's", watch_s <= mpremote_s
        )
    ]


def _time_flash_watch(pico: EmulatedPico, port: str, program: Path) -> float:
    command = [sys.executable, "-m", "host_sim", "flash", "--watch", "--port", port, str(program)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as watch:
        assert watch.stdout
        while b"Watching" not in (line := watch.stdout.readline()):
            assert line, "flash has stopped"
        seconds = _time_median_save(pico, program, "watch", lambda: None)
        watch.terminate()
    return seconds


def _time_mpremote(pico: EmulatedPico, port: str, program: Path) -> float:
    command = [sys.executable, "-m", "mpremote", "connect", port, "cp", str(program), ":", "+"]
    processes: list[subprocess.Popen[bytes]] = []

    def copy_and_reset() -> None:
        processes.append(subprocess.Popen([*command, "reset"], stdout=subprocess.DEVNULL))

    seconds = _time_median_save(pico, program, "mpremote", copy_and_reset)
    for process in processes:
        process.wait()
    return seconds


def _time_median_save(
    pico: EmulatedPico, program: Path, name: str, send: Callable[[], None]
) -> float:
    """Return the median seconds from a save of `program` to the first output of that version."""
    seconds = []
    for number in range(_SAVE_COUNT):
        time.sleep(2)  # for the last version to settle into its loop
        marker = f"{name}-{number}"
        start = time.perf_counter()
        program.write_bytes(f"print({marker!r})\n".encode() + _SNAKE_PATH.read_bytes())
        send()
        while f"{marker}\n" not in pico.console:
            time.sleep(0.01)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)
