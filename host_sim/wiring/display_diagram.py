"""Draws the display modules and their power supply in the wiring diagram.

A route is the final points of a wire, ending at an input pin of the first module.
"""

import itertools

from host_sim.hardware.matrix_layout import MatrixLayout
from host_sim.wiring import connections
from host_sim.wiring.svg_canvas import MODULE_COLOUR, WIRE_COLOURS, Point, SvgCanvas

_BOTTOM_Y = 4.2
_MODULE_HALF_SIZE, _MODULE_PITCH = 1.5, 4.2  # of a module in a chain
_LINK_COLOUR = "#606060"


def draw_single_module(canvas: SvgCanvas) -> dict[str, list[Point]]:
    """Draw one module, and return the route to each input pin by name."""
    canvas.draw_rectangle((-2.5, _BOTTOM_Y), (2.5, _BOTTOM_Y + 4.6), MODULE_COLOUR)
    canvas.draw_rectangle((-1.5, _BOTTOM_Y + 0.9), (1.5, _BOTTOM_Y + 3.9), "#181414")
    canvas.draw_text((0, _BOTTOM_Y + 4.25), "MAX7219, input side (DIN)", "white")
    glider_cells = {(3, 5), (4, 4), (2, 3), (3, 3), (4, 3)}
    for x, y in itertools.product(range(8), repeat=2):
        centre = (x - 3.5) * 0.36, _BOTTOM_Y + 2.4 + (y - 3.5) * 0.36
        canvas.draw_dot(centre, "#ff3020" if (x, y) in glider_cells else "#483030")
    routes = {
        name: [(pin_index * 0.9 - 1.8, _BOTTOM_Y)]
        for pin_index, name in enumerate(connections.MODULE_INPUT_PINS)
    }
    for name, [(pin_x, _)] in routes.items():
        canvas.draw_text((pin_x, _BOTTOM_Y + 0.4), name, "white")
    return routes


def draw_module_chain(canvas: SvgCanvas, display: MatrixLayout) -> dict[str, list[Point]]:
    """Draw the modules of `display`, and return the route to each input pin by name."""
    modules = connections.list_chain_modules(display)
    input_side = 1 if "right" in display.input else -1
    centres = [
        complex(column - (display.across - 1) / 2, display.down - row - 0.5) * _MODULE_PITCH
        + _BOTTOM_Y * 1j
        for row, column, _ in modules
    ]
    # The direction of data flow through each module, as a complex unit vector.
    line_length = display.across if display.chain == "rows" else display.down
    first_direction = (
        -input_side if display.chain == "rows" else -1j if "top" in display.input else 1j
    )
    directions = [
        -first_direction if display.snake and index // line_length % 2 else first_direction
        for index in range(len(modules))
    ]

    for number, (centre, direction, module) in enumerate(
        zip(centres, directions, modules, strict=True), 1
    ):
        corner_offset = _MODULE_HALF_SIZE * (1 + 1j)
        canvas.draw_rectangle(
            _to_point(centre - corner_offset), _to_point(centre + corner_offset), MODULE_COLOUR
        )
        label_offset = -0.3 * input_side if number == 1 else 0  # avoids the input pin labels
        canvas.draw_text(_to_point(centre + label_offset + 0.3j), str(number), "white", size=22)
        if module.rotation_degrees:
            canvas.draw_text(
                _to_point(centre + label_offset - 0.6j),
                f"turned {module.rotation_degrees}",
                "#ffd060",
                size=8,
            )
        if number > 1:
            canvas.draw_text(
                _to_point(centre - direction * (_MODULE_HALF_SIZE - 0.4)), "DIN", "white", size=7
            )
        if number < len(modules):
            canvas.draw_text(
                _to_point(
                    centre + direction * (_MODULE_HALF_SIZE - 0.5 + 0.1 * abs(direction.imag))
                ),
                "DOUT",
                "white",
                size=7,
            )
            canvas.draw_line(
                _route_link(centre, direction, centres[number], directions[number]),
                _LINK_COLOUR,
                "->",
            )

    routes = {}
    for pin_index, name in enumerate(connections.MODULE_INPUT_PINS):
        x, y = _to_point(centres[0] + input_side * _MODULE_HALF_SIZE + (1 - 0.5 * pin_index) * 1j)
        lane_x = input_side * (max(abs(x), 5.5) + 3.4 - 0.5 * pin_index)  # outside the Pico's lanes
        routes[name] = [(lane_x, y), (x, y)]
        canvas.draw_text(
            (x - input_side * 0.2, y), name, "white", "right" if input_side > 0 else "left", size=7
        )
    return routes


def draw_power_supply(canvas: SvgCanvas, routes: dict[str, list[Point]]) -> None:
    """Draw the 5 V supply beside the first module, with its negative terminal on the GND wire."""
    (plus_x, plus_y), (minus_x, minus_y) = routes["VCC"][0], routes["GND"][0]
    input_side = 1 if plus_x > 0 else -1
    edge_x = plus_x + input_side * 0.5
    canvas.draw_rectangle(
        (edge_x, minus_y - 1.2), (edge_x + input_side * 2.8, plus_y + 0.5), "#505050"
    )
    canvas.draw_text((edge_x + input_side * 1.4, minus_y - 0.7), "5 V supply", "white")
    canvas.draw_line([(edge_x, plus_y), routes["VCC"][-1]], WIRE_COLOURS["VCC"])
    canvas.draw_line([(edge_x, minus_y), (minus_x, minus_y)], WIRE_COLOURS["GND"])
    canvas.draw_dot((minus_x, minus_y), WIRE_COLOURS["GND"])
    for y, sign in ((plus_y, "+"), (minus_y, "-")):
        canvas.draw_text((edge_x + input_side * 0.35, y), sign, "white", size=14)


def _route_link(
    start: complex, direction: complex, end: complex, next_direction: complex
) -> list[Point]:
    """Return the points of the link between the modules centred at `start` and `end`.

    The link is straight, or follows the gap between two rows or columns of modules.
    """
    points = [start + direction * _MODULE_HALF_SIZE, end - next_direction * _MODULE_HALF_SIZE]
    if lateral_offset := ((end - start) / direction).imag * 1j * direction:
        exit_corner = start + direction * _MODULE_PITCH / 2
        entry_corner = end - next_direction * _MODULE_PITCH / 2
        points[1:1] = [
            exit_corner,
            exit_corner + lateral_offset / 2,
            entry_corner - lateral_offset / 2,
            entry_corner,
        ]
    return [_to_point(point) for point in points]


def _to_point(position: complex) -> Point:
    return position.real, position.imag
