"""The text of a pattern file, with the line numbers that its errors and warnings report."""

import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from host_sim.common.errors import UserError
from host_sim.life.pattern import Pattern, PatternBuilder

type Line = tuple[int, str]  # (line number, text)
type CellRun = tuple[int, int, int, bytes]  # (line number, row, start column, cell states)


@dataclass(frozen=True)
class SourceText:
    """A file's text, or a part of it. Iteration yields (line number, text) for each line."""

    name: str  # the file name to report
    text: str
    line_numbers: Sequence[int] = range(1, sys.maxsize)  # one for each line of `text`
    warnings: list[Line] = field(default_factory=list)

    def __iter__(self) -> Iterator[Line]:
        return zip(self.line_numbers, split_lazily(self.text, "\n"), strict=False)

    def slice_text(self, start: int, end: int | None = None) -> SourceText:
        """Return the text from offset `start` to offset `end`, with its original line numbers."""
        line_numbers = self.line_numbers[self.text.count("\n", 0, start) :]
        return replace(self, text=self.text[start:end], line_numbers=line_numbers)

    def replace_lines(self, lines: Iterable[Line]) -> SourceText:
        """Return a copy that contains `lines`, and shares this file's name and warning list."""
        buffer, line_numbers = bytearray(), array("i")
        for line_number, text in lines:
            buffer += f"{text}\n".encode()
            line_numbers.append(line_number)
        return replace(self, text=buffer[:-1].decode(), line_numbers=line_numbers)

    def get_line_number(self, offset: int) -> int:
        return self.line_numbers[self.text.count("\n", 0, offset)]

    def create_error(self, line_number: int, message: object) -> UserError:
        return UserError(f"{self.name}, line {line_number}: {message}")

    def add_warning(self, line_number: int, message: str) -> None:
        """Record a warning about input that is valid according to the manual, but ambiguous."""
        self.warnings.append((line_number, message))

    def build_pattern(self, cell_runs: Iterable[CellRun]) -> Pattern:
        """Combine `cell_runs` into a pattern. An error reports the failing run's line number."""
        builder = PatternBuilder()
        for line_number, row, col, states in cell_runs:
            try:
                builder.add_run(row, col, states)
            except UserError as error:
                raise self.create_error(line_number, error) from None
        return builder.build()


def split_lazily(text: str, separator: str) -> Iterator[str]:
    """Yield the items of `text.split(separator)`, splitting about 4096 characters at a time.

    This saves memory: a list of short strings is 20 times the size of their text.
    """
    start = 0
    while (end := text.find(separator, start + 4096)) >= 0:
        yield from text[start:end].split(separator)
        start = end + 1
    yield from text[start:].split(separator)
