"""Times functions and commands by the host's clock."""

import subprocess
import sys
import timeit
from functools import partial


def time_command(*command: object, repeat_count: int = 3) -> float:
    """Return the shortest time of `command` in `repeat_count` runs, in seconds."""
    run = partial(subprocess.run, list(map(str, command)), check=True, capture_output=True)
    return min(timeit.repeat(run, number=1, repeat=repeat_count))


def time_led_life(*arguments: object, repeat_count: int = 3) -> float:
    return time_command(sys.executable, "-m", "host_sim", *arguments, repeat_count=repeat_count)
