"""The user-facing exception, and helpers that format its messages."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(Exception):
    """An error that the user can fix. The message gives the cause, and the fix if known."""


def quote_value(value: object) -> str:
    """Return the repr of `value`, truncated to 60 characters for use in a message."""
    try:
        text = repr(value)
    except ValueError, RecursionError:  # thousands of digits, or of nested tables
        return "a value too large to show"
    return text if len(text) <= 60 else text[:57] + "..."


def format_suggestion(word: str, choices: Iterable[str], min_similarity: float = 0.6) -> str:
    """Return " Did you mean X?" for the item of `choices` closest to `word`, or "" if none is."""
    choices_by_lowercase = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(
        word[:100].lower(), list(choices_by_lowercase), n=1, cutoff=min_similarity
    )
    return f" Did you mean {choices_by_lowercase[matches[0]]}?" if matches else ""


@contextmanager
def prefix_errors(prefix: str) -> Iterator[None]:
    """Put `prefix` and a space before the message of a UserError that the block raises."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{prefix} {error}") from None
