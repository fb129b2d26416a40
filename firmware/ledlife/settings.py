"""The settings that the menu can change, and the file that stores the user's overrides."""

import json
import os

_PATH = __file__.rsplit(".", 1)[0] + ".json"  # beside this file: lib/ledlife/settings.json
MAX_FILE_BYTES = 500
_FORMAT_VERSION = 1
_LIMITS = {"brightness": (0, 15), "step_ms": (1, 3_600_000), "ambient": (0, 1)}


class Settings:
    def __init__(self, brightness: int, step_ms: int, ambient: bool) -> None:
        self.brightness, self.step_ms, self.ambient = brightness, step_ms, ambient
        self._defaults = {name: getattr(self, name) for name in _LIMITS}  # from the board file
        self._overrides: dict[str, int] = {}
        self._undo_state: tuple[str, int, dict[str, int]] = "ambient", ambient, {}
        try:
            with open(_PATH, "rb") as file:
                self._saved = parse_saved_settings(file.read(MAX_FILE_BYTES))
        except OSError:
            self._saved = {}
        for name, (override, saved_default) in self._saved.items():
            if saved_default == self._defaults[name]:  # otherwise the board file is newer
                self.choose(name, override)
        self.save()  # drops the outdated overrides, which could otherwise apply again later

    def __setattr__(self, name: str, value: object) -> None:
        """Handle `settings.name = value`. Round a numeric `value`, and clamp it to its limits."""
        if name in ("brightness", "step_ms"):
            minimum, maximum = _LIMITS[name]
            value = min(max(round(value), minimum), maximum)  # type: ignore[call-overload]
        elif name != "ambient" and name[0] != "_":
            raise AttributeError(
                f"Cannot set settings.{name} to {value}. Set brightness, step_ms or ambient."
            )
        object.__setattr__(self, name, value)

    def choose(self, name: str, value: int) -> None:
        """Set `name` to `value` as an override for save(). Plain assignments are not saved."""
        self._undo_state = name, getattr(self, name), dict(self._overrides)
        setattr(self, name, value)
        self._overrides[name] = getattr(self, name)

    def undo_last_choice(self) -> None:
        name, value, self._overrides = self._undo_state
        setattr(self, name, value)

    def save(self) -> None:
        """Write the overrides if they have changed."""
        entries, document = {}, {}
        for name, default in self._defaults.items():
            override = self._overrides.get(name, default)
            if override != default:
                entries[name] = override, default
                document[name] = {"chosen": override, "board": default}
        if entries == self._saved:
            return
        if write_atomically(_PATH, json.dumps(dict(document, version=_FORMAT_VERSION))):
            self._saved = entries


def write_atomically(path: str, text: str) -> bool:
    """Replace `path` with `text`, so that a power cut leaves it whole. Return False on failure."""
    try:
        with open(path + ".part", "w") as file:
            file.write(text)
        os.rename(path + ".part", path)
    except OSError:  # a full filesystem must not stop the game
        return False
    return True


def parse_saved_settings(data: bytes) -> dict[str, tuple[int, int]]:
    """Return {name: (override, board value when saved)} from `data`, or {} if it is invalid."""
    try:
        document = json.loads(data)
        entries = {}
        for name, (minimum, maximum) in _LIMITS.items():
            if name in document:
                entries[name] = document[name]["chosen"], document[name]["board"]
                if not minimum <= document[name]["chosen"] <= maximum:
                    return {}
        return entries if document["version"] == _FORMAT_VERSION else {}
    except (ValueError, TypeError, KeyError):
        return {}
