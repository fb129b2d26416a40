"""The wires between the Pico and each component, and their Markdown table and hints."""

from collections.abc import Sequence
from typing import NamedTuple

from host_sim.board.schema import BUTTON_LABELS
from host_sim.hardware.matrix_layout import MatrixLayout, compute_module_placements
from host_sim.hardware.parts import PART_SPECS, Level, Part, PartKind, Wiring
from host_sim.hardware.pinout import HEADER_LABELS, get_physical_pin

RAIL_BY_LEVEL = {Level.LOW: "GND", Level.HIGH: "3V3"}  # the rail of a pressed button
MODULE_INPUT_PINS = ("VCC", "GND", "DIN", "CS", "CLK")  # in header order
_VBUS_PIN, _POWER_GROUND_PIN, _3V3_PIN = 40, 38, 36  # physical pin numbers
_MAX_USB_POWERED_MODULES = 4


class Wire(NamedTuple):
    label: str  # the label of the terminal at the component's end
    pin: int  # the physical pin number on the Pico


class ChainModule(NamedTuple):
    row: int
    column: int
    rotation_degrees: int  # clockwise


def needs_external_supply(wiring: Wiring) -> bool:
    return wiring.display.module_count > _MAX_USB_POWERED_MODULES


def list_chain_modules(display: MatrixLayout) -> list[ChainModule]:
    """Return the modules of `display` in chain order, starting nearest the Pico."""
    modules_by_index = {
        chain_index: ChainModule(row, column, quarter_turns * 90)
        for row, placements in enumerate(compute_module_placements(display))
        for column, (chain_index, quarter_turns) in enumerate(placements)
    }
    return [modules_by_index[chain_index] for chain_index in range(display.module_count)]


def list_display_wires(wiring: Wiring) -> list[Wire]:
    """Return the wires from the Pico to the first module, without VCC if the supply is external."""
    bus = wiring.bus
    physical_pins = (
        _VBUS_PIN,
        _POWER_GROUND_PIN,
        *map(get_physical_pin, (bus.din, bus.cs, bus.clk)),
    )
    wires = [Wire(name, pin) for name, pin in zip(MODULE_INPUT_PINS, physical_pins, strict=True)]
    return wires[1:] if needs_external_supply(wiring) else wires


def list_button_wires(wiring: Wiring) -> list[Wire]:
    """Return the wires for Randomize, Start/Stop and their common rail (3V3 or the nearest GND).

    The list is empty for a user program's wiring, which has no game buttons.
    """
    if "start_stop" not in wiring.parts:
        return []
    wires = [
        Wire(label, get_physical_pin(wiring.parts[key].pin)) for key, label in BUTTON_LABELS.items()
    ]
    _, (_, rail_pin) = list_part_wires(wiring.parts["start_stop"])
    return [*wires, Wire(HEADER_LABELS[rail_pin - 1], rail_pin)]


def get_extra_parts(wiring: Wiring) -> dict[str, Part]:
    """Return the parts of `wiring` other than the game's two buttons, by name."""
    return {name: part for name, part in wiring.parts.items() if name not in BUTTON_LABELS}


def list_part_wires(part: Part) -> list[Wire]:
    """Return one wire for each leg of `part`, starting with its signal leg."""
    pin = get_physical_pin(part.pin)
    spec = PART_SPECS[part.kind]
    rail_wires = (
        Wire(leg, _find_rail_pin(level or part.active_level, pin))
        for leg, level in spec.other_legs.items()
    )
    return [Wire(spec.signal_leg, pin), *rail_wires]


def _find_rail_pin(level: Level | None, signal_pin: int) -> int:
    """Return the 3V3 pin if `level` is high, or else the GND pin nearest `signal_pin`."""
    ground_pins = [
        pin
        for pin, name in enumerate(HEADER_LABELS, 1)
        if name == "GND" and pin != _POWER_GROUND_PIN
    ]
    return (
        _3V3_PIN if level == Level.HIGH else min(ground_pins, key=lambda pin: abs(pin - signal_pin))
    )


def format_table(wiring: Wiring) -> str:
    """Return the connections of `wiring` as Markdown tables, padded to align in a terminal."""
    module_label = "Display" if wiring.display.module_count == 1 else "Module 1"
    wires = [Wire(f"{module_label} {label}", pin) for label, pin in list_display_wires(wiring)]
    if button_wires := list_button_wires(wiring):
        randomize, start_stop, common = button_wires
        wires += [Wire(f"{label} button, one leg", pin) for label, pin in (randomize, start_stop)]
        wires.append(Wire("Both buttons, opposite leg", common.pin))
    for name, part in get_extra_parts(wiring).items():
        wires += [Wire(f"{name} {part.kind}, {leg}", pin) for leg, pin in list_part_wires(part)]
    rows = [(label, HEADER_LABELS[pin - 1], str(pin)) for label, pin in wires]
    if needs_external_supply(wiring):
        rows[:0] = [
            (f"{module_label} VCC", "5 V supply, +", ""),
            (f"{module_label} GND", "5 V supply, -", ""),
        ]
    connection_table = _format_markdown_table(("Connect", "To", "Physical pin"), rows)
    if wiring.display.module_count == 1:
        return connection_table
    chain_rows = [
        (
            str(index + 1),
            f"row {row + 1}, column {column + 1}",
            f"{rotation_degrees} degrees" if rotation_degrees else "no",
            f"Module {index} DOUT" if index else "the Pico",
        )
        for index, (row, column, rotation_degrees) in enumerate(list_chain_modules(wiring.display))
    ]
    chain_header = "Module", "From the top left", "Turned", "DIN from"
    return f"{connection_table}\n{_format_markdown_table(chain_header, chain_rows)}"


def list_wiring_hints(wiring: Wiring) -> list[str]:
    module_count, hints = wiring.display.module_count, []
    if module_count > 1:
        hints.append(
            "The modules are seen from the front. From each to the next, join DOUT to DIN and "
            "carry VCC, GND, CS and CLK along. A ready-made strip has these links built in."
        )
    if needs_external_supply(wiring):
        hints.append(
            f"{module_count} modules can draw more than USB gives, "
            f"up to {module_count * 0.33:.1f} A, so they have a separate 5 V supply. "
            "Leave VBUS unconnected."
        )
    buttons = [part for part in wiring.parts.values() if part.kind == PartKind.BUTTON]
    if Level.HIGH in [button.active_level for button in buttons]:
        hints.append(
            "A touch pad takes 3V3 and GND, and its output goes to the button's pin. On a Pico 2, "
            "a plain button also needs a resistor of 4.7 k from its pin to GND."
        )
    for name, address in wiring.i2c_addresses.items():
        hints.append(
            f"The I2C part {name}, at {address:#04x}, is not drawn. It takes 3V3 and GND, and its "
            "SCL and SDA go to the pins that the program names."
        )
    kinds = {part.kind for part in wiring.parts.values()}
    return hints + [
        spec.wiring_hint for kind, spec in PART_SPECS.items() if kind in kinds and spec.wiring_hint
    ]


def _format_markdown_table(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    rows = [tuple(cell.replace("|", "\\|") for cell in row) for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    padded_lines = (map(str.ljust, line, widths, strict=True) for line in lines)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in padded_lines)
