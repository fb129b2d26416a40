"""The output and prompt interfaces for library code. Only entry points create a Reporter."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import override


class Reporter:
    """Prints results to stdout and all else to stderr, with control characters escaped."""

    def info(self, message: str) -> None:
        print(escape_control_characters(message), flush=True)

    def write_result(self, message: str) -> None:
        """Write `message`, which must have no user text, to stdout without flushing."""
        sys.stdout.write(message)

    def echo(self, message: str) -> None:
        """Write `message`, such as the output of a program, to stderr without adding a newline."""
        print(escape_control_characters(message), end="", file=sys.stderr, flush=True)

    def status(self, message: str) -> None:
        self.echo(f"{message}\n")

    def warning(self, *messages: str) -> None:
        self.echo("".join(f"Note: {message}\n" for message in messages))

    def error(self, message: str) -> None:
        self.status(f"Error: {message}")


class CollectingReporter(Reporter):
    """Stores warnings for a function that returns them, and discards other messages."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    @override
    def warning(self, *messages: str) -> None:
        self.warnings += messages

    @override
    def echo(self, message: str) -> None:
        """Discard `message`."""

    info = write_result = echo


class Prompter(Reporter, ABC):
    """A Reporter that can also ask questions. The end of the input aborts the command."""

    is_interactive: bool  # the answers come from a terminal, and not from a pipe

    @abstractmethod
    def confirm(self, question: str, *, default: bool | None = False) -> bool:
        """Ask a yes-or-no `question`. Enter gives `default`, or with None asks again."""

    @abstractmethod
    def choose(self, question: str, answers: Sequence[str]) -> str:
        """Ask `question` until the reply is one of `answers`, or the first word of one."""

    @abstractmethod
    def is_skip_requested(self) -> bool:
        """Return whether Enter has been pressed at the terminal, without waiting."""


def escape_control_characters(text: str) -> str:
    """Return `text` with each control character but the newline escaped, as in \\x1b."""
    return "".join(map(_escape_character, text))


def _escape_character(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    return character.encode("unicode_escape").decode()
