"""The board-file schema. Each key is a dataclass field with a type, a default and a validator."""

# ruff: noqa: RUF009

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from host_sim.board.validators import (
    Validator,
    create_choice_validator,
    create_range_validator,
    is_nonblank_string,
)
from host_sim.formats.pattern_file import PatternFile
from host_sim.hardware.matrix_layout import (
    INPUT_CORNERS,
    MAX_MODULES,
    MODULE_TYPES,
    ROTATIONS,
    MatrixLayout,
)
from host_sim.hardware.parts import PART_SPECS, Level, Part, PartKind, Wiring
from host_sim.hardware.pinout import DisplayBus
from host_sim.life.bounds import Boundary, Bounds
from host_sim.life.pattern import Pattern
from host_sim.life.rules import Rule, parse_rule

# The label of each game button, by its key in [pins].
BUTTON_LABELS = {"randomize": "Randomize", "start_stop": "Start/Stop"}
PIN_KEYS = ("clk", "din", "cs", *BUTTON_LABELS)
# The [pins] keys that each button name in a script refers to.
BUTTON_NAMES = {
    "randomize": ("randomize",),
    **dict.fromkeys(("start", "stop", "start/stop", "start_stop"), ("start_stop",)),
    "both": tuple(BUTTON_LABELS),
}

# A pattern's name, or a table with the keys `pattern`, `rotate` and `at`.
type PatternEntry = str | dict[str, Any]


def get_entry_name(entry: PatternEntry) -> str:
    return entry if isinstance(entry, str) else str(entry["pattern"])


def create_pin_validator(kind: PartKind) -> Validator:
    spec = PART_SPECS[kind]
    return Validator(spec.pins_description, create_choice_validator(*spec.pins).is_valid)


GPIO_VALIDATOR = create_pin_validator(PartKind.BUTTON)
LEVEL_VALIDATOR = create_choice_validator(Level.LOW, Level.HIGH)
_BOOLEAN_VALIDATOR = Validator("true or false", lambda value: type(value) is bool)
_LAYOUT_VALIDATORS = {
    "across": create_range_validator(1, MAX_MODULES),
    "down": create_range_validator(1, MAX_MODULES),
    "module": create_choice_validator(*MODULE_TYPES),
    "rotate": create_choice_validator(*ROTATIONS),
    "input": create_choice_validator(*INPUT_CORNERS),
    "snake": _BOOLEAN_VALIDATOR,
    "chain": create_choice_validator("rows", "columns"),
    "snake_turned": _BOOLEAN_VALIDATOR,
}
_RULE_VALIDATOR = Validator(
    'a rule such as "B3/S23", with no grid',
    lambda value: is_nonblank_string(value) and ":" not in value,
)
_PATTERN_VALIDATOR = Validator(
    "a built-in name or a file name in quotes, or a table",
    lambda value: is_nonblank_string(value) or type(value) is dict,
)
_GALLERY_VALIDATOR = Validator(
    'a list of names such as ["glider", "mine.rle"]',
    lambda value: type(value) is list and all(map(_PATTERN_VALIDATOR.is_valid, value)),
)


def _define_key(validator: Validator, *, default: Any) -> Any:
    return field(default=default, metadata={"validator": validator})


@dataclass(frozen=True)
class Pins:
    """The [pins] table."""

    clk: int = _define_key(GPIO_VALIDATOR, default=2)
    din: int = _define_key(GPIO_VALIDATOR, default=3)
    cs: int = _define_key(GPIO_VALIDATOR, default=5)
    randomize: int = _define_key(GPIO_VALIDATOR, default=8)
    start_stop: int = _define_key(GPIO_VALIDATOR, default=9)
    pressed: Level = _define_key(LEVEL_VALIDATOR, default=Level.LOW)  # the buttons' active level

    @property
    def bus(self) -> DisplayBus:
        return DisplayBus(self.clk, self.din, self.cs)


@dataclass(frozen=True)
class DisplaySettings(MatrixLayout):
    """The [display] table. MatrixLayout has the layout keys and their defaults."""

    brightness: int = _define_key(create_range_validator(0, 15), default=2)
    spi_hz: int = _define_key(create_range_validator(100_000, 10_000_000), default=1_000_000)
    # The idle timeout, in minutes.
    sleep_after_min: int = _define_key(create_range_validator(0, 10_080), default=0)


@dataclass(frozen=True)
class GameSettings:
    """The [game] table."""

    rule: str = _define_key(_RULE_VALIDATOR, default="B3/S23")
    # The boundary condition.
    edges: Boundary = _define_key(
        create_choice_validator(Boundary.WRAP, Boundary.DEAD), default=Boundary.WRAP
    )
    step_ms: int = _define_key(create_range_validator(20, 3_600_000), default=1000)
    density: float = _define_key(create_range_validator(0.01, 0.99), default=0.35)
    ambient: bool = _define_key(_BOOLEAN_VALIDATOR, default=False)
    # The pattern source in ambient mode.
    ambient_plays: str = _define_key(
        create_choice_validator("random", "gallery", "mix"), default="random"
    )
    pattern: PatternEntry | None = _define_key(_PATTERN_VALIDATOR, default=None)
    gallery: list[PatternEntry] | None = _define_key(_GALLERY_VALIDATOR, default=None)


TABLE_CLASSES = {"pins": Pins, "display": DisplaySettings, "game": GameSettings}
VALIDATORS_BY_TABLE = {
    name: {
        key.name: key.metadata.get("validator") or _LAYOUT_VALIDATORS[key.name]
        for key in fields(table)
    }
    for name, table in TABLE_CLASSES.items()
}
TABLE_BY_KEY = {key: name for name, keys in VALIDATORS_BY_TABLE.items() for key in keys}


class NamedPattern(NamedTuple):
    name: str
    pattern: Pattern


@dataclass(frozen=True)
class Board:
    """A validated board configuration, with its rule and grid resolved."""

    path: Path
    pins: Pins
    display: DisplaySettings
    game: GameSettings
    parts: dict[str, Part]
    rule: Rule
    bounds: Bounds
    pattern: Pattern | None
    gallery: list[NamedPattern]
    i2c_addresses: dict[str, int]  # the address of each I2C part, by name
    pattern_file: PatternFile | None  # the file that `game.pattern` names
    warnings: tuple[str, ...] = ()  # from loading the pattern files

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".toml")

    @property
    def input_paths(self) -> list[Path]:
        """The board file's path, and the candidate path of each pattern that it names."""
        entries = filter(None, [self.game.pattern, *(self.game.gallery or [])])
        return [self.path, *(self.path.parent / get_entry_name(entry) for entry in entries)]

    def get_config_values(self) -> dict[str, Any]:
        """Return the value of each setting, by its name in config.py."""
        parts = {name: part.pin for name, part in self.parts.items()}
        resolved_values = {"edges": self.bounds.boundary, "parts": parts}
        if self.rule != parse_rule(self.game.rule):
            resolved_values["rule"] = str(self.rule)
        return vars(self.pins) | vars(self.display) | vars(self.game) | resolved_values

    @property
    def wiring(self) -> Wiring:
        pins = self.pins
        game_buttons = {
            key: Part(PartKind.BUTTON, getattr(pins, key), pins.pressed) for key in BUTTON_LABELS
        }
        return Wiring(
            pins.bus, self.display, game_buttons | self.parts, i2c_addresses=self.i2c_addresses
        )
