"""A progress bar for long work, which appears only on a terminal and after one second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def show_progress(
    total: int | None, unit: str = "generations", *, shares_terminal: bool = False
) -> Iterator[Callable[[int], object]]:
    """Yield a function that sets the position. Pass `shares_terminal` if stdout is in use."""
    if not sys.stderr.isatty() or (shares_terminal and sys.stdout.isatty()):
        yield lambda position: None
        return
    from tqdm import tqdm  # slow to import

    with tqdm(total=total, unit=f" {unit}", delay=1, leave=False) as bar:
        yield lambda position: bar.update(position - bar.n)
