"""Stores the user's drawing in drawing.json, as rows of # and . from the top left."""

import json

from ledlife.picture import Picture
from ledlife.settings import write_atomically
from ledlife.typing_shim import Field

_PATH = __file__.rsplit("saved_", 1)[0] + "drawing.json"  # beside this file, in lib/ledlife
_MAX_FILE_BYTES = 8000  # over twice what the largest display needs
_FORMAT_VERSION = 1


def load_drawing(width: int, height: int) -> Field | None:
    """Return the drawing, cropped or padded to this size. Return None if it is blank or invalid."""
    try:
        with open(_PATH, "rb") as file:
            document = json.loads(file.read(_MAX_FILE_BYTES))
        rows = document["rows"]
        if document["version"] != _FORMAT_VERSION or "".join([""] + rows).strip("#."):
            return None
    except (OSError, ValueError, TypeError, KeyError):
        return None
    picture = Picture(width, height)
    picture.draw(rows)
    return picture.field if any(picture.field) else None


def save_drawing(picture: Picture) -> None:
    """Write `picture`, unless the stored drawing looks the same on this display."""
    width, height = picture.width, picture.height
    if picture.field == (load_drawing(width, height) or Picture(width, height).field):
        return
    rows = ["".join(".#"[picture.get(row, col)] for col in range(width)) for row in range(height)]
    write_atomically(_PATH, json.dumps({"version": _FORMAT_VERSION, "rows": rows}))
