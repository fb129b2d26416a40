"""The Pico's standard input, which backs `sys.stdin`, `input()` and `select`."""

from collections.abc import Callable
from types import SimpleNamespace

from host_sim.backends.runtime.processor import FOREVER_US, Processor


class StdinBuffer:
    """Unread input. A line ends in a carriage return, which a terminal sends for Enter."""

    def __init__(self, processor: Processor, echo: Callable[[str], None]) -> None:
        self.pending_bytes = bytearray()
        self.is_awaiting_input_line = False  # the program is blocked in input()
        self._processor = processor
        self._echo = echo
        binary_stdin = SimpleNamespace(read=self._read, readline=lambda: self._read_until(b"\n"))
        self.stdin = SimpleNamespace(
            read=self._read_text, readline=self._read_line, buffer=binary_stdin
        )

    def input(self, prompt: object = "", /) -> str:
        self._echo(str(prompt))
        self.is_awaiting_input_line = True
        try:
            data = self._read_until(b"\r")
        finally:
            self.is_awaiting_input_line = False
        line = data[:-1].decode("ascii", "ignore")  # a Pico's line editor accepts only ASCII
        self._echo(line + "\n")
        return line

    def wait_for_input(self) -> None:
        """Block until at least one byte is pending."""
        self._processor.account_cpu_time()
        while not self.pending_bytes:
            self._processor.sleep(FOREVER_US, until=lambda: self.pending_bytes)

    def _read(self, size: int = -1, /) -> bytes:
        """Read `size` bytes. With a negative `size` this never returns, since stdin has no EOF."""
        data = bytearray()
        while len(data) != size:
            self.wait_for_input()
            data.append(self.pending_bytes.pop(0))
        return bytes(data)

    def _read_until(self, terminator: bytes) -> bytes:
        data = bytearray()
        while not data.endswith(terminator):
            data += self._read(1)
        return bytes(data)

    def _read_text(self, character_count: int = -1, /) -> str:
        text = ""
        while len(text) != character_count:
            data = self._read(1)
            if data[0] >= 0xC0:  # a UTF-8 lead byte encodes the continuation byte count
                data += self._read(1 + (data[0] >= 0xE0) + (data[0] >= 0xF0))
            text += data.decode(errors="replace")
        return text.replace("\r", "\n")

    def _read_line(self) -> str:
        return self._read_until(b"\r").decode(errors="replace").replace("\r", "\n")
