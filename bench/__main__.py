"""Prints all figures, or those of some sections: python -m bench [SECTION ...]"""

import operator
import sys
from concurrent.futures import ProcessPoolExecutor

from bench import engine, host, pico, watch
from bench.figure import Figure
from host_sim.common.errors import UserError
from host_sim.toolchain.image_cache import fetch_pinned_image

# These use the host's clock, so they run one at a time.
_HOST_SECTIONS = {
    "engine": engine.measure_engines,
    "host": host.measure_commands,
    "watch": watch.measure_restart_time,
}
_PICO_SECTIONS = {
    "taps": pico.measure_tap_detection,
    "steps": pico.measure_step_time,
    "latency": pico.measure_input_latency,
    "beat": pico.measure_tick_accuracy,
    "wall": pico.measure_frame_rate,
    "heap": pico.measure_heap_usage,
}


def _print_figures(figures: list[Figure]) -> bool:
    """Print `figures`, and return whether all of them met their targets."""
    for name, measurement, target, is_met in figures:
        result = f"target {target}: {'met' if is_met else 'MISSED'}" if target else ""
        print(f"{name:44}{measurement:56}{result}".rstrip(), flush=True)
    return all(figure.is_met for figure in figures)


def main(names: list[str]) -> int:
    sections = _HOST_SECTIONS | _PICO_SECTIONS
    if unknown := set(names) - set(sections):
        raise UserError(f"There is no section {min(unknown)}. Choose from {', '.join(sections)}.")
    names = names or list(sections)
    results = [_print_figures(sections[name]()) for name in names if name in _HOST_SECTIONS]
    if pico_sections := [sections[name] for name in names if name in _PICO_SECTIONS]:
        fetch_pinned_image()
        print("On the emulated RP2040, in emulated time (this takes several minutes):", flush=True)
        with ProcessPoolExecutor() as pool:
            results += map(_print_figures, pool.map(operator.call, pico_sections))
    return 0 if all(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except UserError as error:
        sys.exit(str(error))
