"""Stores the text that a Pico has printed."""

_MAX_TEXT_LENGTH = 2**20
_MAX_RECENT_TEXT_LENGTH = 8000


class ConsoleBuffer:
    def __init__(self) -> None:
        self.text = ""
        self.recent_text = ""  # the end of what has been printed since the last power-up
        self.pending: list[str] = []  # printed, and not yet flushed

    def flush(self) -> str:
        """Move the pending output to `text` and `recent_text`, and return it."""
        new_text, self.pending = "".join(self.pending), []
        self.text = (self.text + new_text)[-_MAX_TEXT_LENGTH:]
        self.recent_text = (self.recent_text + new_text)[-_MAX_RECENT_TEXT_LENGTH:]
        return new_text
