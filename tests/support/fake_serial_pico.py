"""A fake serial port of a Pico with MicroPython, for the real mpremote transport to connect to.

It models the raw REPL, a littlefs filesystem, and the startup order of boot.py and main.py. Code
runs on CPython, and can import only a Pico's built-in modules and its files. tests/emulator uses
the real interpreter.
"""

import binascii
import builtins
import errno
import hashlib
import posixpath
import traceback
from collections import defaultdict
from contextlib import suppress
from types import SimpleNamespace

import pytest
from serial import SerialBase

BANNER = 'MicroPython v1.25.0 on 2025-04-15\nType "help()" for more information.\n>>> '
RAW_PROMPT = "raw REPL; CTRL-B to exit\n>"
BLOCK_COUNT = 256


class FakeClock:
    """A fake of the `time` module."""

    def __init__(self):
        self.now_s = 0

    def monotonic(self):
        return self.now_s

    def sleep(self, duration_s):
        self.now_s += duration_s


class FakeSerialPico:
    def __init__(self, clock, files=(), interpreter=("micropython", (1, 25, 0, ""), "rp2")):
        self.clock, self.interpreter = clock, interpreter
        self.serial_number = f"e66{id(self):x}"
        self.machine = "Raspberry Pi Pico with RP2040"
        self.startup_scripts = ["boot.py", "main.py"]  # the rescue's idle image has other names
        self.is_in_bootsel = False
        self.write_filter = lambda data: data  # applied to each write, to inject faults
        self.disk = pytest.importorskip("littlefs").LittleFS(
            block_size=4096, block_count=BLOCK_COUNT
        )
        for path, data in dict(files).items():
            self.disk.makedirs(posixpath.dirname("/" + path), exist_ok=True)
            with self.disk.open(path, "wb") as file:
                file.write(data)
        self.registers = defaultdict(int)
        self.soft_reset_count = 0
        self._open_files = []
        self._is_in_raw_repl = False
        self._input_buffer = self._output = b""
        self._boot()
        self._output = b""  # output before the port is opened is lost

    @property
    def files(self):
        paths = [
            f"{directory}/{name}".lstrip("/")
            for directory, _, names in self.disk.walk("/")
            for name in names
        ]
        return {path: self.disk.open(path, "rb").read() for path in paths}

    # The serial port

    def write(self, data):
        if data == b"\x05A\x01":  # a request for raw-paste mode, which a board may decline
            self._output += b"R\x00"
            return
        for key in (bytes([code]) for code in self.write_filter(data)):
            buffered_input, self._input_buffer = self._input_buffer, b""
            if key in b"\x01\x02":
                self._is_in_raw_repl = key == b"\x01"
                self._print(RAW_PROMPT if self._is_in_raw_repl else BANNER, end="")
            elif key == b"\x04" and buffered_input:
                self._print("OK", end="")
                error = self._exec_source(buffered_input, "<stdin>")
                self._print(f"\x04{error}\x04>", end="")
            elif key == b"\x04":
                self.soft_reset_count += 1
                self._print("MPY: soft reboot")
                self._boot()
            elif key != b"\x03" and self._is_in_raw_repl:
                self._input_buffer = buffered_input + key

    def read(self, size):
        data, self._output = self._output[:size], self._output[size:]
        self.clock.sleep(0 if data else self.timeout)
        return data

    read_until, _timeout, timeout = SerialBase.read_until, None, 0.2

    def inWaiting(self):  # noqa: N802 (pyserial's name, which mpremote calls)
        return len(self._output)

    in_waiting = property(inWaiting)

    def close(self, *_):
        """Reset the timeout. The Pico keeps running."""
        self.timeout = 0.2

    __exit__ = close

    def __enter__(self):
        return self

    # MicroPython

    def _boot(self):
        name, version, platform = self.interpreter
        self._working_directory = "/"
        while self._open_files:  # closing frees the blocks of a failed write
            with suppress(OSError):
                _translate_littlefs_errors(self._open_files.pop().close)()
        self._sys = SimpleNamespace(
            implementation=SimpleNamespace(name=name, version=version, _machine=self.machine),
            platform=platform,
            path=["", "/lib"],
            modules={},
            print_exception=lambda error: self._print(_format_traceback(error), end=""),
        )
        builtin_overrides = {
            "__import__": self._import_module,
            "open": self._open_file,
            "print": self._print,
        }
        builtin_overrides["help"] = lambda _: self._print(
            "__main__", "_" + self.startup_scripts[0][:-3], "array"
        )
        self._globals = {"__builtins__": vars(builtins) | builtin_overrides}
        error = ""
        for script in self.startup_scripts[:1] if self._is_in_raw_repl else self.startup_scripts:
            if not error and (source := self.files.get(self._resolve_path(script)[1:])):
                error = self._exec_source(source, script)
        if not error.startswith("running"):
            self._print(error + (RAW_PROMPT if self._is_in_raw_repl else BANNER), end="")

    def _exec_source(self, source, name):
        try:
            exec(compile(source, name, "exec"), self._globals)
        except _MainLoopReachedError:
            return "running"
        except Exception as error:
            return _format_traceback(error)
        return ""

    def _print(self, *values, end="\n"):
        self._output += (" ".join(map(str, values)) + end).replace("\n", "\r\n").encode()

    def _resolve_path(self, path):
        return posixpath.join(self._working_directory, path)

    def _open_file(self, path, mode="r"):
        file = _translate_littlefs_errors(self.disk.open)(
            self._resolve_path(path), mode, 0 if "b" in mode else -1
        )
        file.write = _translate_littlefs_errors(file.write)
        self._open_files.append(file)
        return file

    def _import_module(self, name, *_):
        if name == "sys":
            return self._sys
        for directory in self._sys.path:  # a file shadows a built-in module
            path = self._resolve_path(posixpath.join(directory, name.replace(".", "/") + ".py"))
            if (source := self.files.get(path[1:])) is not None:
                exec(compile(source, path, "exec"), module_globals := dict(self._globals))
                return SimpleNamespace(**module_globals)
        os_functions = {
            "chdir": lambda path: setattr(self, "_working_directory", self._resolve_path(path)),
            "getcwd": lambda: self._working_directory,
            "stat": lambda path: (0x4000 if self.disk.stat(path).type == 2 else 0x8000, *[0] * 9),
            "statvfs": lambda _: (
                4096,
                4096,
                BLOCK_COUNT,
                BLOCK_COUNT - self.disk.used_block_count,
            ),
        } | {
            key: getattr(self.disk, key)
            for key in ("listdir", "mkdir", "remove", "rename", "rmdir")
        }
        builtin_modules = {
            "os": SimpleNamespace(
                **{
                    key: _translate_littlefs_errors(function)
                    for key, function in os_functions.items()
                }
            ),
            "time": SimpleNamespace(sleep=_fake_sleep),
            "umachine": SimpleNamespace(mem32=self.registers),
            "machine": SimpleNamespace(bootloader=lambda: setattr(self, "is_in_bootsel", True)),
            "binascii": binascii,
            "hashlib": hashlib,
        }
        if name not in builtin_modules:
            raise ImportError(f"no module named {name!r}")
        return builtin_modules[name]


class _MainLoopReachedError(BaseException):
    """Raised by time.sleep(): the program is assumed to be in its main loop and print no more."""


def _fake_sleep(_):
    raise _MainLoopReachedError


def _translate_littlefs_errors(function):
    from littlefs import LittleFSError  # a local import, because littlefs is optional

    def wrapper(*arguments):
        try:
            return function(*arguments)
        except LittleFSError as error:
            raise OSError(-error.code, "") from None

    return wrapper


def _format_traceback(error):
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__
    ]
    lines = [f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}' for frame in frames]
    last_line = f"{type(error).__name__}: {error}"
    if isinstance(error, OSError):
        last_line = f"OSError: [Errno {error.errno}] {errno.errorcode[error.errno]}"
    return "\n".join(["Traceback (most recent call last):", *lines, last_line, ""])
