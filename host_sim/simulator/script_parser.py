"""Parses a script, such as `press start; wait 10`, into input actions."""

import re
from collections.abc import Sequence

from host_sim.board.schema import BUTTON_NAMES
from host_sim.common.errors import UserError, prefix_errors, quote_value
from host_sim.hardware.parts import PART_SPECS, PartKind, Wiring
from host_sim.simulator import actions
from host_sim.simulator.actions import InputAction, Interrupt, Wait

DEFAULT_SCRIPT = "press start; wait 10"
_PIN_NUMBER = re.compile(r"(gp)?(?P<pin>\d{1,3})", re.ASCII | re.IGNORECASE)  # 10, or GP10
_NUMBER = re.compile(r"\d+\.?\d*|\.\d+", re.ASCII)  # 2, 2.5 or .5
# type print(score)
_TYPE_STEP = re.compile(r"\s*type(?:[ \t](?P<line>.*))?", re.IGNORECASE)


def parse_script(script: str, wiring: Wiring) -> list[InputAction]:
    script_actions: list[InputAction] = []
    for step in re.split(r"[;\r\n]", script):
        with prefix_errors(f"The script step {quote_value(step.strip())} is wrong."):
            script_actions += _parse_step(step, wiring)
    return script_actions


def _parse_step(step: str, wiring: Wiring) -> Sequence[InputAction]:
    if type_step := _TYPE_STEP.fullmatch(step):
        return [actions.create_line((type_step["line"] or "").rstrip())]
    match step.lower().split():
        case []:
            return []
        case ["interrupt"]:
            return [Interrupt()]
        case ["wait", seconds]:
            return [Wait(actions.to_milliseconds(parse_number(seconds)))]
        case ["press", name]:
            return actions.create_press(find_pins(name, PartKind.BUTTON, wiring))
        case ["hold", name, seconds]:
            return actions.create_hold(
                find_pins(name, PartKind.BUTTON, wiring), parse_number(seconds)
            )
        case ["turn", name, position]:
            return [
                actions.create_turn(find_pins(name, PartKind.KNOB, wiring), parse_number(position))
            ]
        case ["reboot"]:
            return actions.create_reboot(())
        case ["reboot", name]:
            return actions.create_reboot(find_pins(name, PartKind.BUTTON, wiring))
    raise UserError(
        "A step is one of: press BUTTON, hold BUTTON SECONDS, turn KNOB POSITION, wait SECONDS, "
        "type LINE, interrupt, reboot [BUTTON]."
    )


def find_pins(name: str, kind: PartKind, wiring: Wiring) -> tuple[int, ...]:
    """Return the GPIO pins for `name`, which is a part name or a GP number.

    Raise UserError if `name` is unknown, or cannot be a part of type `kind` in `wiring`.
    """
    if wiring.auto_detect:  # the detected board has names such as knob26
        name = re.sub(rf"^{kind}(?=\d)", "", name)
    pin_number = _PIN_NUMBER.fullmatch(name)
    pins = (int(pin_number["pin"]),) if pin_number else _find_pins_by_name(name, kind, wiring)
    pin = pins[0]
    if pin not in PART_SPECS[kind].pins:
        raise UserError(
            f"No {kind} can be on GP{pin}, only on {PART_SPECS[kind].pins_description}."
        )
    if pin_number and wiring.auto_detect:  # no pin has a fixed use
        return pins
    usage_by_pin = dict.fromkeys(wiring.bus, "display")
    usage_by_pin |= {part.pin: part.kind for part in wiring.parts.values()}
    if usage_by_pin.get(pin, kind) != kind:
        raise UserError(f"That is the {usage_by_pin[pin]} on GP{pin}, which is no {kind}.")
    return pins


def _find_pins_by_name(name: str, kind: PartKind, wiring: Wiring) -> tuple[int, ...]:
    if name.lower() in BUTTON_NAMES:
        return tuple(wiring.parts[key].pin for key in BUTTON_NAMES[name.lower()])
    for part_name, part in wiring.parts.items():
        if part_name.lower() == name.lower():
            return (part.pin,)
    names_of_kind = [part_name for part_name, part in wiring.parts.items() if part.kind == kind]
    custom_names = ", ".join(
        part_name for part_name in names_of_kind if part_name not in BUTTON_NAMES
    )
    builtin_names = "randomize, start or both; or " if kind == PartKind.BUTTON else ""
    raise UserError(
        f"There is no {kind} {quote_value(name)}. Give {builtin_names}a GP number, "
        f"or a name from the board's [parts]: {custom_names or 'it has none'}."
    )


def parse_number(text: str) -> float:
    if not _NUMBER.fullmatch(text):
        raise UserError(f"{quote_value(text)} is not a number of 0 or more, such as 2 or 0.5.")
    return float(text)
