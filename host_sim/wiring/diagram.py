"""Renders the wiring diagram as SVG.

Each wire runs from its pin to a vertical lane beside the Pico, and then to a horizontal track.
"""

import textwrap

from host_sim.hardware.parts import Wiring
from host_sim.hardware.pinout import HEADER_LABELS
from host_sim.wiring import connections, display_diagram, part_diagram
from host_sim.wiring.connections import Wire
from host_sim.wiring.svg_canvas import (
    FOREGROUND_COLOUR,
    PART_COLOUR,
    WIRE_COLOURS,
    Point,
    SvgCanvas,
)

_PIN_PITCH = 0.5  # between pins, and between wires that run side by side
_PICO_HALF_WIDTH = 2.7
_LAST_PIN_Y = -19 * _PIN_PITCH
_BUTTON_Y = _LAST_PIN_Y - 3.7
_RAIL_Y = _BUTTON_Y - 1.7
_BUTTON_HINT = (
    "Wires join only at dots. Each button sits across the breadboard's middle gap. Its legs "
    "are always joined in pairs, as drawn, so use two that are diagonally opposite."
)


def render_diagram(wiring: Wiring) -> bytes:
    canvas = SvgCanvas()
    display_wires = connections.list_display_wires(wiring)
    button_wires = connections.list_button_wires(wiring)
    # Each wire has its own lane. The wires with the shortest vertical runs get the inner lanes.
    sorted_display_wires = sorted(display_wires, key=lambda wire: -_get_pin_position(wire.pin)[1])
    sorted_button_wires = (
        sorted(button_wires[:2], key=lambda wire: _get_pin_position(wire.pin)[1]) + button_wires[2:]
    )
    lane_x_by_wire: dict[Wire, float] = {}
    for wire in sorted_display_wires + sorted_button_wires:
        side = 1 if _get_pin_position(wire.pin)[0] > 0 else -1
        lane_index = sum(lane_x * side > 0 for lane_x in lane_x_by_wire.values())
        lane_x_by_wire[wire] = side * (_PICO_HALF_WIDTH + 0.7 + lane_index * _PIN_PITCH)

    is_single_module = wiring.display.module_count == 1
    routes = (
        display_diagram.draw_single_module(canvas)
        if is_single_module
        else display_diagram.draw_module_chain(canvas, wiring.display)
    )
    for track_index, wire in enumerate(sorted_display_wires):
        _draw_wire(
            canvas, wire, lane_x_by_wire[wire], 1.4 + track_index * _PIN_PITCH, routes[wire.label]
        )
    if connections.needs_external_supply(wiring):
        display_diagram.draw_power_supply(canvas, routes)
    for name, route in routes.items():
        canvas.draw_dot(route[-1], WIRE_COLOURS[name])

    if button_wires:
        _draw_buttons(canvas, button_wires, sorted_button_wires[:2], lane_x_by_wire)

    pin_colours = {
        wire.pin: PART_COLOUR
        for part in connections.get_extra_parts(wiring).values()
        for wire in connections.list_part_wires(part)
    }
    _draw_pico(
        canvas,
        pin_colours | {wire.pin: WIRE_COLOURS[wire.label] for wire in display_wires + button_wires},
    )
    first_hint = _BUTTON_HINT if button_wires else "Wires join only at dots."
    hints_top_y = _RAIL_Y - 0.8 if button_wires else _LAST_PIN_Y - 1.3
    hint_lines = [
        line
        for hint in [first_hint, *connections.list_wiring_hints(wiring)]
        for line in textwrap.wrap(hint, 60)
    ]
    for line_index, line in enumerate(hint_lines):
        canvas.draw_text((0, hints_top_y - 0.45 * line_index), line, FOREGROUND_COLOUR)
    part_diagram.draw_part_column(canvas, connections.get_extra_parts(wiring))
    return canvas.render_svg()


def _draw_wire(
    canvas: SvgCanvas, wire: Wire, lane_x: float, track_y: float, route: list[Point]
) -> None:
    """Draw `wire` from its pin to `lane_x`, along the lane to `track_y`, and through `route`."""
    x, y = _get_pin_position(wire.pin)
    lane_points = [(x, y), (lane_x, y), (lane_x, track_y), (route[0][0], track_y)]
    canvas.draw_line(lane_points + route, WIRE_COLOURS[wire.label])


def _draw_buttons(
    canvas: SvgCanvas,
    wires: list[Wire],
    sorted_signal_wires: list[Wire],
    lane_x_by_wire: dict[Wire, float],
) -> None:
    randomize, _, common = wires
    canvas.draw_rectangle((-3.2, _BUTTON_Y - 0.3), (3.2, _BUTTON_Y + 0.3), "#dddddd")
    canvas.draw_text((0, _BUTTON_Y), "middle gap", FOREGROUND_COLOUR, size=8)
    _draw_wire(
        canvas,
        common,
        lane_x_by_wire[common],
        _RAIL_Y,
        [(2.5 if lane_x_by_wire[common] < 0 else -1.5, _RAIL_Y)],
    )
    for track_index, wire in enumerate(sorted_signal_wires):
        x = -2.0 if wire is randomize else 2.0
        signal_leg, rail_leg = part_diagram.draw_push_button(canvas, (x, _BUTTON_Y))
        _draw_wire(
            canvas,
            wire,
            lane_x_by_wire[wire],
            _LAST_PIN_Y - 1.1 - track_index * _PIN_PITCH,
            [signal_leg],
        )
        canvas.draw_dot(signal_leg, WIRE_COLOURS[wire.label])
        canvas.draw_text(
            (signal_leg[0] + 0.2, signal_leg[1] + 0.45),
            wire.label,
            WIRE_COLOURS[wire.label],
            "left",
        )
        canvas.draw_line([rail_leg, (rail_leg[0], _RAIL_Y)], WIRE_COLOURS[common.label])
        canvas.draw_dot(rail_leg, WIRE_COLOURS[common.label])
        canvas.draw_dot((rail_leg[0], _RAIL_Y), WIRE_COLOURS[common.label])


def _get_pin_position(pin: int) -> Point:
    if pin <= 20:
        return -_PICO_HALF_WIDTH, (1 - pin) * _PIN_PITCH
    return _PICO_HALF_WIDTH, (pin - 40) * _PIN_PITCH


def _draw_pico(canvas: SvgCanvas, pin_colours: dict[int, str]) -> None:
    canvas.draw_rectangle(
        (-_PICO_HALF_WIDTH, _LAST_PIN_Y - 0.5), (_PICO_HALF_WIDTH, 0.5), "#1b6e3c"
    )
    canvas.draw_rectangle((-0.55, -0.1), (0.55, 0.8), "#c8c8c8")
    canvas.draw_text((0, 0.35), "USB", FOREGROUND_COLOUR)
    canvas.draw_text((0, _LAST_PIN_Y / 2), "Pico", "white")
    for pin, name in enumerate(HEADER_LABELS, 1):
        x, y = _get_pin_position(pin)
        inward_sign, align = (-1, "right") if x > 0 else (1, "left")
        text_colour = "white" if pin in pin_colours else "#7fb592"
        canvas.draw_dot((x, y), pin_colours.get(pin, "#d9b24a"))
        canvas.draw_text((x + 0.25 * inward_sign, y), str(pin), text_colour, align)
        canvas.draw_text((x + 0.85 * inward_sign, y), name, text_colour, align)
