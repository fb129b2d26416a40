"""The REPL (the `>>>` prompt), which a Pico enters when its program ends."""

import codeop
import warnings
from collections.abc import Callable

from host_sim.backends.runtime import instrumentation
from host_sim.backends.runtime.interpreter import Interpreter
from host_sim.backends.runtime.stdin import StdinBuffer


class Repl:
    def __init__(
        self, interpreter: Interpreter, stdin_buffer: StdinBuffer, write: Callable[[str], None]
    ) -> None:
        # The prompt is not printed until it is needed, so a test sees only the program's output.
        self.is_visible = False
        self._interpreter = interpreter
        self._stdin_buffer = stdin_buffer
        self._write = write

    def run_next_command(self) -> None:
        if not self.is_visible:
            self._stdin_buffer.wait_for_input()
            self.is_visible = True
        source = self._stdin_buffer.input(">>> ")
        while _is_incomplete(source):
            source += "\n" + self._stdin_buffer.input("... ")
        try:
            code = instrumentation.compile_file(source.encode(), "<stdin>", "eval")
        except SyntaxError:  # a statement, which has no value to print
            code = instrumentation.compile_file(source.encode(), "<stdin>")
        value = self._interpreter.evaluate_in_main(code)
        if value is not None:
            self._write(f"{value!r}\n")


def _is_incomplete(source: str) -> bool:
    """Return whether `source` needs more lines, as a `for` loop does until an empty line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return codeop.compile_command(source) is None
    except SyntaxError:
        return False
