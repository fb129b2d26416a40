"""Quotes an argument for a command line that the user will paste into a shell."""

import os
import re
import shlex

_SAFE_ARGUMENT = re.compile(r"[\w./\\:-]+")  # C:\boards\my-strip.toml
_POWERSHELL_METACHARACTERS = re.compile("[$`\u201c\u201d\u201e]")  # curly quotes end a string


def quote_for_shell(text: str) -> str:
    return quote_for_windows(text) if os.name == "nt" else shlex.quote(text)


def quote_for_windows(text: str) -> str:
    """Return `text`, in double quotes if needed. Command Prompt accepts no other quotes.

    No escaping of $ or ` works in both Command Prompt and PowerShell. PowerShell's is used, because
    it could otherwise execute them.
    """
    if _SAFE_ARGUMENT.fullmatch(text):
        return text
    escaped = _POWERSHELL_METACHARACTERS.sub(r"`\g<0>", text)
    return f'"{escaped}"'
