"""Creates the built-in modules that need no pins or console, each as a dict of its attributes."""

import importlib
import random
from collections.abc import Callable
from typing import Any, NamedTuple, override

from host_sim.backends.modules import framebuf, time
from host_sim.backends.modules.binascii import BINASCII_ATTRIBUTES
from host_sim.backends.modules.collections import deque
from host_sim.backends.modules.errno import ERRNO_ATTRIBUTES
from host_sim.backends.modules.hashlib import HASHLIB_ATTRIBUTES
from host_sim.backends.modules.json import JSON_ATTRIBUTES
from host_sim.backends.modules.re import RE_ATTRIBUTES
from host_sim.backends.modules.struct import STRUCT_ATTRIBUTES
from host_sim.backends.runtime.buffers import Array
from host_sim.backends.runtime.conversions import to_int
from host_sim.backends.runtime.filesystem import OS_FUNCTIONS, MemoryFilesystem
from host_sim.backends.runtime.float32 import Float, wrap_float32_result
from host_sim.backends.runtime.heap import HEAP_SIZE
from host_sim.backends.runtime.processor import Processor
from host_sim.backends.runtime.unsupported import create_unsupported_stubs, ignore_call

# These modules reuse CPython's implementation, restricted to the names that a Pico has.
_CPYTHON_NAMES_BY_MODULE = {
    "cmath": "cos e exp log log10 phase pi polar rect sin sqrt",
    "collections": "OrderedDict namedtuple",
    "heapq": "heapify heappop heappush",
    "io": "BytesIO IOBase StringIO",
    "math": "acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh degrees e erf erfc exp "
    "expm1 fabs factorial floor fmod frexp gamma inf isclose isfinite isinf isnan ldexp lgamma log "
    "log10 log2 modf nan pi pow radians sin sinh sqrt tan tanh tau trunc",
}
UNSUPPORTED_MODULES = (
    "_asyncio _onewire _rp2 bluetooth cryptolib deflate ds18x20 onewire platform select ssl "
    "uctypes vfs"
)


def create_modules(
    processor: Processor, filesystem: MemoryFilesystem, rng: random.Random
) -> dict[str, dict[str, Any]]:
    modules = {}
    for module_name, names in _CPYTHON_NAMES_BY_MODULE.items():
        cpython_module = importlib.import_module(module_name)
        modules[module_name] = {name: getattr(cpython_module, name) for name in names.split()}
    for name, value in modules["math"].items():
        modules["math"][name] = wrap_float32_result(value) if callable(value) else Float(value)
    modules["collections"]["deque"] = deque
    modules["io"]["open"] = filesystem.open
    return modules | {
        "array": {"array": Array},
        "binascii": BINASCII_ATTRIBUTES,
        "errno": ERRNO_ATTRIBUTES,
        "framebuf": framebuf.create_module(processor),
        "gc": _create_gc_module(),
        "hashlib": HASHLIB_ATTRIBUTES,
        "json": JSON_ATTRIBUTES,
        "micropython": _create_micropython_module(processor),
        "os": _create_os_module(filesystem, rng),
        "random": _create_random_module(rng),
        "re": RE_ATTRIBUTES,
        "struct": STRUCT_ATTRIBUTES,
        "time": time.create_module(processor),
    }


def _create_gc_module() -> dict[str, Any]:
    stubs = dict.fromkeys(("collect", "disable", "enable", "threshold"), ignore_call)
    return stubs | {
        "isenabled": lambda: True,
        "mem_alloc": lambda: 0,
        "mem_free": lambda: HEAP_SIZE,
    }


def _create_micropython_module(processor: Processor) -> dict[str, Any]:
    def schedule(function: Callable[[Any], object], argument: object, /) -> None:
        if not processor.schedule(lambda: function(argument)):
            raise RuntimeError("schedule queue full")

    return {
        **create_unsupported_stubs(
            "micropython", "RingIO heap_lock heap_unlock mem_info qstr_info stack_use"
        ),
        **dict.fromkeys(("alloc_emergency_exception_buf", "kbd_intr", "opt_level"), ignore_call),
        "const": lambda value: value,
        "schedule": schedule,
    }


class _Uname(NamedTuple):
    sysname: str = "rp2"
    nodename: str = "rp2"
    release: str = "1.29.0"
    version: str = "v1.29.0"
    machine: str = "Raspberry Pi Pico with RP2040"

    @override
    def __repr__(self) -> str:
        fields = [f"{name}={value!r}" for name, value in self._asdict().items()]
        return f"({', '.join(fields)})"


def _create_os_module(filesystem: MemoryFilesystem, rng: random.Random) -> dict[str, Any]:
    return {
        **create_unsupported_stubs("os", "VfsFat VfsLfs2 dupterm dupterm_notify mount umount"),
        **{name: getattr(filesystem, name) for name in OS_FUNCTIONS.split()},
        "sep": "/",
        "sync": ignore_call,
        "uname": lambda: _Uname(),
        "unlink": filesystem.remove,
        "urandom": rng.randbytes,
    }


def _create_random_module(rng: random.Random) -> dict[str, Any]:
    active_rng = rng

    def seed(seed_value: int | None = None, /) -> None:
        nonlocal active_rng
        active_rng = rng if seed_value is None else random.Random(to_int(seed_value))

    def getrandbits(bit_count: int, /) -> int:
        if not 0 <= to_int(bit_count) <= 32:
            raise ValueError("bits must be 32 or less")
        return active_rng.getrandbits(bit_count)

    def get_random_float() -> Float:
        return Float(active_rng.getrandbits(23) / 2**23)  # with more bits it could round up to 1

    return {
        "choice": lambda items: active_rng.choice(items),
        "getrandbits": getrandbits,
        "randint": lambda low, high: active_rng.randint(to_int(low), to_int(high)),
        "random": get_random_float,
        "randrange": lambda *bounds: active_rng.randrange(*map(to_int, bounds)),
        "seed": seed,
        "uniform": lambda low, high: low + (high - low) * get_random_float(),
    }
