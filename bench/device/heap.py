"""Runs on the Pico: plays the game, and prints the heap usage once a second."""

import gc
import sys
from time import ticks_diff, ticks_ms

sys.path.append("lib/ledlife/driver")  # as main.py does
from ledlife.hardware import Hardware
from ledlife.input_queue import InputEventQueue
from ledlife.loop import run_with_error_recovery
from ledlife.typing_shim import Ticks

original_wait = InputEventQueue.wait_for_event
sample_times_ms: list[Ticks] = []


def sample_heap_and_wait(events: InputEventQueue, timeout_ms: int) -> None:
    if not sample_times_ms or ticks_diff(ticks_ms(), sample_times_ms[-1]) >= 1000:
        sample_times_ms.append(ticks_ms())
        gc.collect()
        print(gc.mem_alloc())
    if len(sample_times_ms) == 9:
        raise SystemExit
    original_wait(events, timeout_ms)


InputEventQueue.wait_for_event = sample_heap_and_wait  # type: ignore[assignment]
try:
    run_with_error_recovery(Hardware())
except SystemExit:
    print("done")
