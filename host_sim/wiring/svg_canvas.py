"""Drawing primitives and colours for the wiring diagram, on top of schemdraw."""

from typing import Any

import schemdraw
from schemdraw import elements

type Point = tuple[float, float]

FOREGROUND_COLOUR = "#222222"
WIRE_COLOURS = {
    "VCC": "#d62728",
    "GND": FOREGROUND_COLOUR,
    "3V3": "#c2185b",
    "DIN": "#1f77b4",
    "CS": "#e08000",
    "CLK": "#2ca02c",
    "Randomize": "#9467bd",
    "Start/Stop": "#0097a7",
}
MODULE_COLOUR = "#17407a"
PART_COLOUR = "#b04a00"


class SvgCanvas:
    def __init__(self) -> None:
        self._drawing = schemdraw.Drawing(canvas="svg", show=False, bgcolor="white", margin=0.4)

    def add_element(self, element: Any) -> None:
        self._drawing.add(element)

    def draw_rectangle(self, corner: Point, opposite_corner: Point, colour: str) -> None:
        rectangle = elements.Rect(corner, opposite_corner).at((0, 0)).theta(0)
        self.add_element(rectangle.color(colour).fill(colour).zorder(0))

    def draw_dot(self, centre: Point, colour: str, radius: float = 0.12) -> None:
        self.add_element(elements.Dot(radius=radius).at(centre).color(colour))

    def draw_text(
        self, position: Point, text: str, colour: str, align: Any = "center", size: int = 10
    ) -> None:
        # schemdraw would parse & as XML, and $...$ as mathematics.
        text = text.replace("&", "&amp;").replace("$", "&#36;")
        # Baseline alignment is the only one that all SVG viewers render identically.
        anchor = position[0], position[1] - size / 100
        self._add_segment(
            schemdraw.SegmentText(anchor, text, color=colour, fontsize=size, align=(align, "base"))
        )

    def draw_line(self, points: list[Point], colour: str, arrow: str | None = None) -> None:
        self._add_segment(
            schemdraw.Segment(points, color=colour, lw=2.5, arrow=arrow, arrowwidth=0.3)
        )

    def _add_segment(self, segment: Any) -> None:
        element = elements.Element().at((0, 0)).theta(0)
        element.segments.append(segment)
        self.add_element(element)

    def get_top_right(self) -> Point:
        """Return the top right corner of the bounding box of the elements added so far."""
        return self._drawing.get_bbox()[2:]

    def render_svg(self) -> bytes:
        return bytes(self._drawing.get_imagedata("svg"))
