"""Creates a virtual or an emulated Pico from the options of `sim`."""

import calendar
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from host_sim.backends.base import PicoBackend
from host_sim.backends.virtual_pico import VirtualPico
from host_sim.common.errors import UserError, quote_value
from host_sim.common.files import FileTree
from host_sim.hardware.parts import Wiring


class BackendOptions(NamedTuple):
    seed: int | None
    clock_s: int | None  # the Unix time at power-up
    is_emulated: bool


def create_options(seed: int | None, clock: str | None, *, is_emulated: bool) -> BackendOptions:
    if clock is not None and is_emulated:
        raise UserError("Only the virtual Pico's clock can be set, not the emulated Pico's.")
    return BackendOptions(seed, None if clock is None else _parse_clock(clock), is_emulated)


def create_backend(source: FileTree | Path, wiring: Wiring, options: BackendOptions) -> PicoBackend:
    """Return an unpowered Pico that has `source`, which is a file tree or the path of a UF2."""
    if isinstance(source, Path):
        try:
            from host_sim.backends.emulated_pico import EmulatedPico
        except ImportError:
            raise UserError(
                "The emulated Pico needs the emulator extra. In the project directory, run: "
                f'{sys.executable} -m pip install -e ".[emulator]"'
            ) from None
        return EmulatedPico(source, wiring, options.seed)
    if not options.is_emulated:
        return VirtualPico(source, wiring, options.seed, options.clock_s)
    from host_sim.toolchain.image_cache import fetch_pinned_image
    from host_sim.toolchain.littlefs_image import bundle_files

    with tempfile.TemporaryDirectory() as directory:
        image_path = Path(directory, "sim.uf2")
        image_path.write_bytes(bundle_files(fetch_pinned_image(), source))
        return create_backend(image_path, wiring, options)


def _parse_clock(clock: str) -> int:
    try:
        start_time = datetime.fromisoformat(clock)
    except ValueError:
        start_time = None
    if not start_time or not 1970 < start_time.year < 2100:
        raise UserError(
            f"The clock {quote_value(clock)} is not a time such as 2027-03-01T12:00, "
            "from 1971 to 2099."
        )
    return calendar.timegm(start_time.utctimetuple())
