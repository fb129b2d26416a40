"""Validates the name, type and range of each key in a board file, including its [parts] table."""

import re
from typing import Any

from host_sim.board.schema import (
    BUTTON_NAMES,
    GPIO_VALIDATOR,
    LEVEL_VALIDATOR,
    TABLE_BY_KEY,
    VALIDATORS_BY_TABLE,
    create_pin_validator,
)
from host_sim.board.validators import (
    Validator,
    create_choice_validator,
    create_range_validator,
    is_nonblank_string,
    validate_table,
)
from host_sim.common.errors import UserError, format_suggestion, quote_value
from host_sim.hardware.matrix_layout import ROTATIONS
from host_sim.hardware.parts import PART_SPECS, Level, Part, PartKind
from host_sim.hardware.pinout import HEADER_PINS

_PATTERN_ENTRY_VALIDATORS = {
    "pattern": Validator("a built-in name or a file name, in quotes", is_nonblank_string),
    "rotate": create_choice_validator(*ROTATIONS),
    "at": Validator(
        "[row, col], counted from 0",
        lambda value: (
            type(value) is list
            and len(value) == 2
            and all(map(create_range_validator(0, 255).is_valid, value))
        ),
    ),
}
_I2C_ADDRESS_VALIDATOR = Validator(
    "an address from 0x08 to 0x77", lambda value: type(value) is int and 0x08 <= value <= 0x77
)
_PART_OPTION_VALIDATORS = {
    "pressed": LEVEL_VALIDATOR,
    "rest": Validator(
        "a number from 0 to 1", lambda value: type(value) in (int, float) and 0 <= value <= 1
    ),
}
_PIN_NUMBER = re.compile(r"(gp)?\d+", re.IGNORECASE)  # 10, or GP10


def validate_tables(tables: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return all four tables, empty if absent. The entries of [parts] are not yet validated."""
    table_names = *VALIDATORS_BY_TABLE, "parts"
    for name, table in tables.items():
        if name in table_names and isinstance(table, list):
            raise UserError(f"Write [{name}], with one pair of brackets, and not [[{name}]].")
        if name not in table_names or not isinstance(table, dict):
            hint = _suggest_table_for_key(name) or format_suggestion(name, table_names)
            raise UserError(
                f"{quote_value(name)} is not a table here.{hint} "
                "The tables are [pins], [display], [game] and [parts]."
            )
    settings_tables = {
        name: _validate_settings_table(name, tables.get(name, {})) for name in VALIDATORS_BY_TABLE
    }
    return settings_tables | {"parts": tables.get("parts", {})}


def _validate_settings_table(name: str, table: dict[str, Any]) -> dict[str, Any]:
    validators = VALIDATORS_BY_TABLE[name]
    for key, value in table.items():
        if key in validators:
            continue
        if hint := _suggest_table_for_key(key):
            raise UserError(f"[{name}] has no key {quote_value(key)}.{hint}")
        is_pin_assignment = name == "pins" and GPIO_VALIDATOR.is_valid(value)
        if is_pin_assignment and not format_suggestion(key, validators):
            raise UserError(
                f"[pins] has no key {quote_value(key)}. Its keys are {', '.join(validators)}. "
                f"An additional part goes under [parts], as in step = {{ button = {value} }}."
            )
    table = validate_table(table, validators, f"[{name}]")
    for key, value in table.items():
        for entry in value if isinstance(value, list) else [value]:
            if isinstance(entry, dict):
                location = f"[{name}] {key}: A pattern's table"
                if "pattern" not in validate_table(entry, _PATTERN_ENTRY_VALIDATORS, location):
                    raise UserError(f'{location} must name its pattern: {{ pattern = "glider" }}.')
    return table


def _suggest_table_for_key(key: str) -> str:
    """Return " It belongs under [table].", or "" if no table has `key`."""
    return f" It belongs under [{TABLE_BY_KEY[key]}]." if key in TABLE_BY_KEY else ""


def parse_parts(
    table: dict[str, Any], default_active_level: Level
) -> tuple[dict[str, Part], dict[str, int]]:
    """Validate the [parts] `table`, and return its GPIO parts and its I2C addresses, by name.

    `default_active_level` applies to each button that has no `pressed` key.
    """
    if len(table) > len(HEADER_PINS):
        raise UserError(
            f"[parts] has {len(table)} parts, but a Pico has only {len(HEADER_PINS)} GPIO pins."
        )
    parts: dict[str, Part] = {}
    i2c_addresses: dict[str, int] = {}
    for name, entry in table.items():
        _validate_part_name(name, [*parts, *i2c_addresses])
        kind, entry = _validate_part_entry(name, entry)
        if kind:
            active_level = entry.get("pressed", default_active_level)
            parts[name] = Part(kind, entry[kind], active_level, entry.get("rest"))
        else:
            i2c_addresses[name] = entry["i2c"]
    return parts, i2c_addresses


def _validate_part_name(name: str, used_names: list[str]) -> None:
    is_one_word = name.isprintable() and name.split() == [name] and ";" not in name
    if not is_one_word or _PIN_NUMBER.fullmatch(name):
        raise UserError(
            f"[parts] {quote_value(name)} is not a valid part name. For use in a script, it must "
            "be one word, with no semicolon, and must not be a pin number."
        )
    if name.lower() in (*BUTTON_NAMES, *map(str.lower, used_names)):
        raise UserError(
            f"[parts] {quote_value(name)} is already the name of a button or part. Rename it."
        )


def _validate_part_entry(name: str, entry: Any) -> tuple[PartKind | None, dict[str, Any]]:
    """Return the part's kind, or None for an I2C part, and the validated `entry`."""
    location = f"[parts] {quote_value(name)}"
    kind_validators = {str(kind): create_pin_validator(kind) for kind in PART_SPECS}
    kind_validators["i2c"] = _I2C_ADDRESS_VALIDATOR
    usage = f"{location} must have one kind and its pin, as in {{ button = 10 }}."
    kinds_hint = f"The kinds are {', '.join(kind_validators)}."
    if not isinstance(entry, dict):
        raise UserError(f"{usage}{_suggest_table_for_key(name)} {kinds_hint}")
    entry = validate_table(entry, kind_validators | _PART_OPTION_VALIDATORS, location)
    kinds = [key for key in entry if key in kind_validators]
    if len(kinds) != 1:
        raise UserError(f"{usage} {kinds_hint}")
    for option in entry.keys() & _PART_OPTION_VALIDATORS:
        valid_kinds = [kind for kind, spec in PART_SPECS.items() if option in spec.options]
        if kinds[0] not in valid_kinds:
            raise UserError(f"{location} has a {option} key, which only a {valid_kinds[0]} takes.")
    return next((kind for kind in PART_SPECS if kind in entry), None), entry
