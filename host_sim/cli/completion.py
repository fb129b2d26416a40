"""Shell completion for the names of built-in boards, patterns and rules."""

import glob
from collections.abc import Iterable

import click
from click.shell_completion import CompletionItem


def complete_board(_: click.Context, __: click.Parameter, prefix: str) -> list[CompletionItem]:
    from host_sim.board.loader import BUILTIN_BOARDS_DIRECTORY

    return _complete_name_or_path(
        sorted(path.stem for path in BUILTIN_BOARDS_DIRECTORY.glob("*.toml")), prefix
    )


def complete_pattern(_: click.Context, __: click.Parameter, prefix: str) -> list[CompletionItem]:
    from host_sim.formats.builtin_patterns import BUILTIN_PATTERNS

    return _complete_name_or_path(BUILTIN_PATTERNS, prefix)


def complete_rule(_: click.Context, __: click.Parameter, prefix: str) -> list[str]:
    """Return rule names in a spelling that needs no shell quoting, such as Day-and-Night."""
    from host_sim.life.rules import NAMED_RULES

    names = [name.replace("&", "and").replace("'", "").replace(" ", "-") for name in NAMED_RULES]
    return _filter_by_prefix(names, prefix)


def _complete_name_or_path(names: Iterable[str], prefix: str) -> list[CompletionItem]:
    if matches := _filter_by_prefix(names, prefix):
        paths = filter(str.isprintable, sorted(glob.glob(glob.escape(prefix) + "*")))
        return [CompletionItem(word) for word in (*matches, *paths)]
    return [CompletionItem(prefix, type="file")]  # the shell's own path completion


def _filter_by_prefix(names: Iterable[str], prefix: str) -> list[str]:
    return [name for name in names if name.lower().startswith(prefix.lower())]
