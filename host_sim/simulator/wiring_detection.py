"""Derives a board configuration from the pins that a program has set up."""

from dataclasses import asdict, replace

import tomlkit

from host_sim.backends.base import PicoBackend
from host_sim.board.schema import BUTTON_LABELS, Pins
from host_sim.board.toml_writer import format_table
from host_sim.hardware.matrix_layout import MatrixLayout
from host_sim.hardware.parts import Part, PartKind, PinMode, Wiring
from host_sim.hardware.pinout import HEADER_PINS


def is_default_button(part: Part) -> bool:
    return part.kind == PartKind.BUTTON and part.pin in (Pins.randomize, Pins.start_stop)


def list_unpulled_inputs(pico: PicoBackend) -> list[Part]:
    return [
        part
        for part in pico.breadboard.list_parts_in_use()
        if part.kind == PartKind.BUTTON and not pico.pads[part.pin].pull
    ]


def list_off_header_pins(pico: PicoBackend) -> list[int]:
    """Return the display bus pins that are not on the header, and so cannot be wired."""
    return [pin for pin in pico.display.bus or () if pin not in HEADER_PINS]


def has_non_display_bus(pico: PicoBackend) -> bool:
    peripheral_pins = {pin for pin in HEADER_PINS if pico.pads[pin].mode == PinMode.PERIPHERAL}
    # One other pin may be the display's unused MISO.
    return len(peripheral_pins - set(pico.display.bus or ())) > 1


def create_detected_wiring(pico: PicoBackend, parts: dict[str, Part]) -> Wiring:
    """Return the wiring of `pico`, with `parts` and the detected display bus."""
    wiring = replace(pico.wiring, parts=parts)
    if not (wiring.auto_detect and pico.display.bus):
        return wiring
    return replace(
        wiring,
        bus=pico.display.bus,
        display=pico.display.layout,
        i2c_addresses=_name_i2c_parts(pico),
    )


def _name_i2c_parts(pico: PicoBackend) -> dict[str, int]:
    return {f"i2c_{address:02x}": address for address in sorted(pico.breadboard.i2c_addresses)}


def format_detected_board(pico: PicoBackend) -> str | None:
    """Return TOML for the wiring that differs from the default board, or None if undetected."""
    if not pico.wiring.auto_detect or not pico.display.bus or pico.is_starting:
        return None
    pins, other_parts = _assign_pins(pico)
    changed_pins = {
        key: value
        for key, value in pins.items()
        if value != getattr(Pins, key) and value not in list_off_header_pins(pico)
    }
    layout = asdict(pico.display.layout)
    changed_layout = {
        key: layout[key]
        for key, default in asdict(MatrixLayout()).items()
        if layout[key] != default
    }
    lines = format_table("pins", changed_pins) + format_table("display", changed_layout)
    module_count = pico.display.module_count
    if module_count >= 4 and module_count % 2 == 0:  # SPI data does not reveal the layout
        lines.append(f"# If the picture is torn, try across = {module_count // 2} and down = 2.")

    parts: dict[str, dict[str, object]] = {}
    for part in other_parts:
        entry = parts[f"{part.kind}{part.pin}"] = {part.kind: part.pin}
        if part.kind is PartKind.BUTTON and part.active_level != pins["pressed"]:
            entry["pressed"] = part.active_level
    for name, address in _name_i2c_parts(pico).items():
        parts[name] = {"i2c": tomlkit.value(f"{address:#04x}")}
    return "\n".join(lines + format_table("parts", parts))


def _assign_pins(pico: PicoBackend) -> tuple[dict[str, int | str], list[Part]]:
    """Return the [pins] table, which always has the game's two buttons, and the other parts."""
    assert pico.display.bus
    parts_in_use = pico.breadboard.list_parts_in_use()
    active_levels = [part.active_level for part in parts_in_use if is_default_button(part)]
    active_level = next(filter(None, active_levels), Pins.pressed)
    pins = asdict(Pins(*pico.display.bus, pressed=active_level))

    used_pins = {*pico.display.bus, *(part.pin for part in parts_in_use)}
    free_pins = [pin for pin in HEADER_PINS if pin not in {*used_pins, *asdict(Pins()).values()}]
    for key in BUTTON_LABELS:
        button = Part(PartKind.BUTTON, pins[key], active_level)
        if button in parts_in_use:
            parts_in_use.remove(button)
        elif button.pin in used_pins and free_pins:  # move the unused button off that pin
            pins[key] = free_pins.pop(0)
    return pins, parts_in_use
