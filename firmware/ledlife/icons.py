"""Draws the display test pattern, and the icons and labels of the settings menu."""

from ledlife.layout import Layout
from ledlife.picture import Picture
from ledlife.typing_shim import Field

SUN, ARROW, POWER, BARS, PLAY = range(5)
_ICONS = """
...#... ...#.... ...#... ........ ..#.....
.#...#. ...##... .#.#.#. .##..##. ..##....
..###.. ######.. #..#..# .##..##. ..###...
#.###.# ...##... #..#..# .##..##. ..####..
..###.. ...#.... #.....# .##..##. ..###...
.#...#. ........ .#...#. .##..##. ..##....
...#... ........ ..###.. .##..##. ..#.....
"""
LIGHT, SPEED, PAUSE, AUTO = range(4)
_LABELS = """
#...###..##..#.#.### .##.##..###.###.##. ##...#..#.#..##.### .#..#.#.###..#.
#....#..#....#.#..#. #...#.#.#...#...#.# #.#.#.#.#.#.#...#.. #.#.#.#..#..#.#
#....#..#.##.###..#. .#..##..##..##..#.# ##..###.#.#..#..##. ###.#.#..#..#.#
#....#..#..#.#.#..#. ..#.#...#...#...#.# #...#.#.#.#...#.#.. #.#.#.#..#..#.#
###.###..##..#.#..#. ##..#...###.###.##. #...#.#.###.##..### #.#.###..#...#.
"""


def create_test_pattern(layout: Layout) -> Field:
    """Return a field that marks each module of `layout` with its number in the chain, from 1.

    An L-shaped mark in each module's top left corner shows its orientation.
    """
    picture = Picture(layout.width, layout.height)
    for number, (row, col) in enumerate(layout.module_positions, 1):
        picture.draw(["####", "#..."], 8 * row, 8 * col)
        picture.number(number, 8 * row + 3, 8 * col + (5 if number < 10 else 1))
    return picture.field


def draw_settings_page(
    picture: Picture, icon: int, label: int, bar_length: int, scroll_offset: int = 0
) -> None:
    """Clear `picture`, and draw `icon` above a bar of `bar_length` pixels.

    The icon is scrolled `scroll_offset` pixels to the right, and wraps. `label` is drawn beside it
    if the picture is at least 32 pixels wide.
    """
    has_label = picture.width >= 32
    top = picture.height // 2 - 4
    left = picture.width // 2 - (16 if has_label else 4)
    picture.clear()
    rows = [row[-scroll_offset:] + row[:-scroll_offset] for row in _get_sprite(_ICONS, icon)]
    picture.draw(rows, top, left)
    picture.draw(["#" * bar_length], top + 7, left)
    if has_label:
        picture.draw(_get_sprite(_LABELS, label), top + 1, left + 11)


def _get_sprite(sprite_sheet: str, index: int) -> list[str]:
    return [line.split()[index] for line in sprite_sheet.strip().split("\n")]
