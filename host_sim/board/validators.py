"""Type and range validators for the values in a board file."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from host_sim.common.errors import UserError, format_suggestion, quote_value


class Validator(NamedTuple):
    description: str  # completes "<key> must be ..." in an error message
    is_valid: Callable[[Any], bool]
    choices: tuple[object, ...] = ()  # string choices are matched case-insensitively


def create_choice_validator(*choices: object) -> Validator:
    names = [str(choice).lower() for choice in choices]
    return Validator(
        " or ".join(names) if len(names) == 2 else f"one of {', '.join(names)}",
        lambda value: type(value) is type(choices[0]) and value in choices,
        choices,
    )


def create_range_validator(minimum: float, maximum: float) -> Validator:
    """Return a validator for the inclusive range. A value must have the type of `minimum`."""
    type_description = "an integer" if isinstance(minimum, int) else "a number"
    return Validator(
        f"{type_description} from {minimum} to {maximum}",
        lambda value: type(value) is type(minimum) and minimum <= value <= maximum,
    )


def is_nonblank_string(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def validate_table(
    table: dict[str, Any], validators: Mapping[str, Validator], location: str
) -> dict[str, Any]:
    """Return a copy of `table` in which each string that names a choice is that choice.

    Raise UserError, prefixed with `location`, for an unknown key or an invalid value.
    """
    result = {}
    for key, value in table.items():
        if key not in validators:
            raise UserError(
                f"{location} has no key {quote_value(key)}.{format_suggestion(key, validators)} "
                f"Its keys are {', '.join(validators)}."
            )
        validator = validators[key]
        choices = {str(choice): choice for choice in validator.choices if isinstance(choice, str)}
        result[key] = choices.get(value.lower(), value) if isinstance(value, str) else value
        if not validator.is_valid(result[key]):
            raise UserError(
                f"{location} {key} must be {validator.description}, not {quote_value(value)}."
            )
    return result
