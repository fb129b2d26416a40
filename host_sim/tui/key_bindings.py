"""Key bindings, from which key dispatch, the help text and the footer are all derived."""

from collections.abc import Callable
from typing import NamedTuple

ARROW_KEYS = "up down left right"
DIGIT_KEYS = "1 2 3 4 5 6 7 8 9 0"
_DISPLAY_NAMES = {ARROW_KEYS: "arrows", DIGIT_KEYS: "1 to 0", "escape": "esc"}
_KEY_COLUMN_WIDTH = 10


class KeyBinding(NamedTuple):
    key_names: str  # space-separated; each is a character, or Textual's name for the key
    handler: Callable[[str], object]  # receives the name of the pressed key
    description: str = ""  # for the help screen
    footer_label: str = ""

    @property
    def display_name(self) -> str:
        return _DISPLAY_NAMES.get(self.key_names, self.key_names)


def dispatch_key(bindings: list[KeyBinding], key_name: str) -> bool:
    """Call the first handler in `bindings` for `key_name`. Return False if there is none."""
    for binding in bindings:
        if key_name in binding.key_names.split():
            binding.handler(key_name)
            return True
    return False


def format_help(bindings: list[KeyBinding]) -> str:
    return "\n".join(
        binding.display_name.ljust(_KEY_COLUMN_WIDTH) + binding.description
        for binding in bindings
        if binding.description
    )


def list_footer_labels(bindings: list[KeyBinding]) -> list[tuple[str, str]]:
    """Return a (key, label) pair for each of `bindings` that has a footer label."""
    return [
        (binding.display_name.split()[0], binding.footer_label)
        for binding in bindings
        if binding.footer_label
    ]
