"""Draws the push buttons and the board file's [parts] in the wiring diagram."""

from schemdraw import elements

from host_sim.hardware.parts import PART_SPECS, Part, PartKind
from host_sim.hardware.pinout import HEADER_LABELS
from host_sim.wiring import connections
from host_sim.wiring.svg_canvas import FOREGROUND_COLOUR, PART_COLOUR, Point, SvgCanvas

_PART_LENGTH, _ROW_PITCH = 3.6, 2.1


def draw_push_button(canvas: SvgCanvas, centre: Point) -> tuple[Point, Point]:
    """Draw a top view of a button, and return the ends of two diagonally opposite legs."""
    x, y = centre
    canvas.draw_rectangle((x - 0.75, y - 0.7), (x + 0.75, y + 0.7), "#484848")
    canvas.draw_dot(centre, "#101010", radius=0.33)
    for leg_offset in (-0.5, 0.5):
        canvas.draw_line([(x + leg_offset, y - 1.1), (x + leg_offset, y + 1.1)], "#a8a8a8")
    return (x - 0.5, y + 1.1), (x + 0.5, y - 1.1)


def draw_part_column(canvas: SvgCanvas, parts: dict[str, Part]) -> None:
    """Draw `parts` in a column to the right of the diagram.

    Each terminal is labelled with its pin, because a dozen more wires would be unreadable.
    """
    right, top = canvas.get_top_right()
    for row, (name, part) in enumerate(parts.items()):
        x, y = right + 3.6, top - 1.3 - row * _ROW_PITCH
        canvas.draw_text((right + 0.9, y + 0.75), name, PART_COLOUR, "left", size=13)
        # An invisible dot extends the bounding box: schemdraw underestimates the width of `name`.
        canvas.draw_dot((right + 0.9 + 0.25 * len(name), y + 1.2), "white")
        symbol_length = _PART_LENGTH / len(PART_SPECS[part.kind].symbols)
        for symbol_index, class_name in enumerate(PART_SPECS[part.kind].symbols):
            start_x = x + symbol_index * symbol_length
            element = getattr(elements, class_name)()
            symbol = element.endpoints((start_x, y), (start_x + symbol_length, y))
            # A flipped symbol does not overlap the name.
            canvas.add_element(symbol if part.kind == PartKind.BUTTON else symbol.flip())
        terminals = [((x, y), -0.25, "right"), ((x + _PART_LENGTH, y), 0.25, "left")]
        if part.kind == PartKind.OUTPUT:
            canvas.draw_text(
                (x + symbol_length / 2, y - 0.55), "330 ohms", FOREGROUND_COLOUR, size=8
            )
            canvas.draw_text(
                (x + symbol_length * 1.5, y - 1), "LED or buzzer", FOREGROUND_COLOUR, size=8
            )
        if len(PART_SPECS[part.kind].other_legs) == 2:  # the signal leg is the middle one
            middle_terminal = symbol.absanchors.get("tap", (x + _PART_LENGTH / 2, y - 0.6))
            if "tap" not in symbol.absanchors:
                canvas.draw_line([(middle_terminal[0], y), middle_terminal], FOREGROUND_COLOUR)
            terminals.insert(0, (middle_terminal, 0.25, "left"))
        for (terminal, label_offset, align), (_, pin) in zip(
            terminals, connections.list_part_wires(part), strict=True
        ):
            canvas.draw_dot(terminal, PART_COLOUR)
            canvas.draw_text(
                (terminal[0] + label_offset, terminal[1]),
                f"{HEADER_LABELS[pin - 1]}, pin {pin}",
                FOREGROUND_COLOUR,
                align,
            )
