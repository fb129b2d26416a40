"""The terminal of `flash --watch`: prints the Pico's output and reads keyboard input."""

import codecs
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mpremote.console import Console  # type: ignore[import-untyped]

from host_sim.common.reporter import escape_control_characters

# The control sequences of the REPL's line editor. All others are escaped before they are printed.
_LINE_EDITING_PATTERN = re.compile(r"([\r\t\b]|\x1b\[\d{0,3}[DK])")
_PARTIAL_ESCAPE_PATTERN = re.compile(r"\x1b(\[\d{0,3})?\Z")


def _is_stdin_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


class SerialTerminal:
    def __init__(self) -> None:
        self.is_interactive = _is_stdin_terminal()
        self._console = Console() if self.is_interactive else None
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._pending_escape = ""
        self._has_partial_line = False

    @contextmanager
    def enter_raw_mode(self) -> Iterator[None]:
        """Put the terminal in raw mode, where Ctrl-C is input. On exit, end any partial line."""
        interrupt_handler = signal.getsignal(signal.SIGINT)
        if self._console:
            self._console.enter()
        try:
            yield
        finally:
            if self._console:
                self._console.exit()
                # On Windows, exit() leaves SIG_DFL, under which Ctrl-C would skip all clean-up.
                signal.signal(signal.SIGINT, interrupt_handler)
            if self._has_partial_line:
                self._has_partial_line = False
                print()

    def read_keys(self) -> bytes:
        """Return the keys pressed since the last call, without blocking."""
        keys = b""
        while self._console and (key := self._console.readchar()):
            keys += key
        return keys.replace(b"\n", b"\r")  # Enter arrives as \n if pressed outside raw mode

    def write_output(self, data: bytes) -> None:
        """Print `data`, buffering an incomplete UTF-8 or escape sequence until the next call."""
        text = self._pending_escape + self._decode(data)
        partial_match = _PARTIAL_ESCAPE_PATTERN.search(text)
        self._pending_escape = partial_match[0] if partial_match else ""
        text = text.removesuffix(self._pending_escape)
        if not text:
            return
        self._has_partial_line = not text.endswith("\n")
        if self._console:
            parts = _LINE_EDITING_PATTERN.split(text)  # alternating text and control sequences
            parts[::2] = map(escape_control_characters, parts[::2])
            sys.stdout.write("".join(parts))
        else:
            sys.stdout.write(escape_control_characters(text.replace("\r", "").expandtabs()))
        sys.stdout.flush()
