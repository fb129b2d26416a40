"""The Prompter for a terminal, or for answers from a pipe."""

import re
import select
import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import override

import click

from host_sim.common.reporter import Prompter, escape_control_characters

_QUOTED_COMMAND = re.compile("`.*?`")  # such as `led-life flash`
_NON_BREAKING_SPACE = "\0"  # replaces a space while a line is wrapped


def _wrap_line(text: str) -> str:
    """Wrap `text` to the terminal, and keep each quoted command on one line for pasting."""
    protected = _QUOTED_COMMAND.sub(
        lambda command: command[0].replace(" ", _NON_BREAKING_SPACE), text
    )
    wrapped = textwrap.fill(
        protected,
        width=shutil.get_terminal_size().columns - 1,
        subsequent_indent="  " if text.startswith(" ") else "",
        replace_whitespace=False,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return wrapped.replace(_NON_BREAKING_SPACE, " ")


class Console(Prompter):
    """The Prompter on standard input and output."""

    def __init__(self) -> None:
        self.is_interactive = _is_stdin_terminal()

    @override
    def info(self, message: str) -> None:
        """Wrap `message` between words for a terminal. A pipe gets whole lines."""
        lines = escape_control_characters(message).split("\n")
        super().info("\n".join(map(_wrap_line, lines) if sys.stdout.isatty() else lines))

    @override
    def confirm(self, question: str, *, default: bool | None = False) -> bool:
        answer = click.confirm(escape_control_characters(question), default, prompt_suffix=" ")
        if not self.is_interactive:  # then no Enter was echoed
            click.echo()
        return answer

    @override
    def choose(self, question: str, answers: Sequence[str]) -> str:
        choice = click.Choice(answers, case_sensitive=False)
        answers_by_first_word = {answer.split()[0]: answer for answer in answers}

        def parse_answer(text: str) -> str:
            return choice(answers_by_first_word.get(text.strip().lower(), text.strip()))

        listing = "" if answers[0].isdigit() else f" ({', '.join(answers)})"
        return str(click.prompt(question + listing, value_proc=parse_answer, prompt_suffix=" "))

    @override
    def is_skip_requested(self) -> bool:
        """Never read a pipe, whose lines are the answers to later questions."""
        return self.is_interactive and _was_enter_pressed()


def _is_stdin_terminal() -> bool:
    return sys.stdin.isatty()


def _was_enter_pressed() -> bool:
    if sys.platform == "win32":  # where select() takes only sockets
        import msvcrt

        while msvcrt.kbhit():
            if msvcrt.getwch() == "\r":
                return True
        return False
    # In canonical mode, a terminal is readable only after a whole line.
    ready, _, _ = select.select([sys.stdin], [], [], 0)
    if ready:
        sys.stdin.readline()
    return bool(ready)
