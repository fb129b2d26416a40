"""Rendering: cells, axis labels, overlays, report counts and cell explanations."""

import os
from pathlib import Path

import pytest

from support import reference_life
from support.page_object import (
    ALIVE_RGB,
    AMBER,
    CYAN,
    DYING_RGB,
    EXAMPLE_PATH,
    GREEN,
    PHONE_SIZE,
    UNLIT_RGB,
    WHITE,
    Screenshot,
    load_field,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("position", [(-3, 4), (10**16 + 1, 0)])
def test_grid_in_each_generation_draws_cells_at_their_labels(open_page, position):
    page = open_page("run", "glider", "-g", 2, "--at", "{},{}".format(*position))
    field = load_field("glider", *position)
    for _ in range(5):
        assert Screenshot(page).find_cells() == field
        page.press_keys("Right")
        field = reference_life.step_field(field)


def test_hexagonal_cell_when_selected_outlines_six_adjacent_neighbours(open_page):
    page = open_page("run", "r-pentomino", "--rule", "B2/S34H", "-g", 4)
    field = reference_life.step_field(
        load_field("r-pentomino"), birth=(2,), survival=(3, 4), neighbours="H"
    )
    page.press_keys("Right")
    screenshot = Screenshot(page, row_shear=0.5)
    assert screenshot.find_cells() == field
    # A vertex points straight down, and extends further than an edge or a disc would.
    assert screenshot.get_colour((1, 1), offset_y=0.47) == ALIVE_RGB
    assert screenshot.get_colour((1, 1), offset_x=0.49) != ALIVE_RGB
    page.press_mouse(screenshot.get_window_point(1, 1))
    page.press_keys("+ +")
    outlined_cells = Screenshot(page, row_shear=0.5).find_cells(CYAN, offset_x=0.445)
    assert set(outlined_cells) == {(1 + row, 1 + col) for row, col in reference_life.OFFSETS["H"]}


def test_column_guides_on_hexagonal_plane_lead_from_each_label(open_page):
    page = open_page("run", "-", "--rule", "B2/S34H", input="b!")
    screenshot = Screenshot(page, row_shear=0.5)
    assert max(screenshot.bottom_labels) > max(screenshot.col_labels)
    last_row, last_row_y = max(screenshot.row_labels.items())
    for col, (x, y) in screenshot.bottom_labels.items():
        row = last_row + (y - last_row_y) / screenshot.row_pitch
        assert screenshot.get_canvas_point(row, col)[0] == pytest.approx(x, abs=1)
    last_top_col = max(screenshot.col_labels)
    bottom_only_col = min(col for col in screenshot.bottom_labels if col > last_top_col)
    for row, col in (0, last_top_col), (0, bottom_only_col):
        assert screenshot.get_colour((row, col))[1] > 2 * UNLIT_RGB[1]
        assert screenshot.get_colour((row, col), offset_x=0.25) == UNLIT_RGB
        page.press_mouse(screenshot.get_window_point(row, col))
        assert page.hint.startswith(f"Row {row}, column {col} is")


WRAP_TEMPLATE = " The edges wrap, so {} are on the far side."


@pytest.mark.parametrize(
    ("rule", "edges", "cell", "expected_text"),
    [
        ("B3/S23", "wrap", (0, 0), "alive. 2 of its 8 neighbours are alive, so it survives."),
        ("B3/S23", "wrap", (4, 0), "dead. 3 of its 8 neighbours are alive, so it is born."),
        ("B3/S23", "dead", (0, 0), "alive. 1 of its 3 neighbours is alive, so it dies."),
        ("B3/S23V", "wrap", (4, 0), "dead. 1 of its 4 neighbours is alive, so it stays dead."),
        ("B3/S23", "wrap", (1, 1), "dead. 2 of its 8 neighbours are alive, so it stays dead."),
    ],
)
def test_hint_for_selected_cell_explains_next_state(open_page, rule, edges, cell, expected_text):
    args = "--rule", rule, "--size", "6x5", "--edges", edges, "--at", "0,0", "-g", 0
    page = open_page("run", "-", *args, input="2o3bo!")
    page.press_mouse(Screenshot(page).get_window_point(*cell))
    # Under B1/S, the next generation of a single cell is exactly its neighbours.
    neighbours = reference_life.step_field(
        {cell: 1}, (6, 5), edges == "wrap", (1,), (), neighbours=rule[6:]
    )
    assert Screenshot(page).find_cells(CYAN, offset_x=0.42) == neighbours
    wrapped_count = sum(abs(row - cell[0]) > 1 or abs(col - cell[1]) > 1 for row, col in neighbours)
    wrap_text = WRAP_TEMPLATE.format(wrapped_count) if wrapped_count else ""
    assert page.hint == f"Row {cell[0]}, column {cell[1]} is {expected_text}{wrap_text}"


def test_selection_by_tap_and_keys_outlines_and_explains_cell(open_page):
    page = open_page("report", "-", "--one-based", input="3 4\n3 5\n3 6\n")
    page.touch_screen([Screenshot(page).get_window_point(3, 4)])
    assert page.hint.startswith("Row 3, column 4 is alive. 1 of")
    page.press_keys("Shift+Up Shift+Right Right")
    assert page.hint.startswith("Row 2, column 5 is alive. 1 of")
    assert Screenshot(page).find_cells(WHITE, offset_x=0.42) == {(2, 5): 1}
    page.press_keys("Escape Home")
    assert not Screenshot(page).find_cells(WHITE, offset_x=0.42)


def test_preview_when_enabled_marks_births_and_deaths(open_page):
    page = open_page("run", "r-pentomino", "-g", 2)
    page.click_element("#toggle-preview")
    field = load_field("r-pentomino")
    for _ in range(3):
        screenshot = Screenshot(page)
        next_field = reference_life.step_field(field)
        assert set(screenshot.find_cells(GREEN)) == next_field.keys() - field.keys()
        assert set(screenshot.find_cells(WHITE)) == field.keys() - next_field.keys()
        page.press_keys("Right")
        field = next_field
    page.press_keys("n")
    assert not Screenshot(page).find_cells(GREEN)


def test_dying_cells_are_drawn_and_counted_separately(open_page):
    page = open_page("report", "-", input="x = 3, y = 3, rule = B2/S/C3\nb2o$2ob$bo!")
    screenshot = Screenshot(page)
    initial_cells = screenshot.find_cells()
    page.press_mouse(screenshot.get_window_point(8, 10))
    assert page.hint.endswith("so it starts dying.")
    page.press_keys("Right")
    assert page.hint.endswith(
        "is dying. 2 of its 8 neighbours are alive, but it will be dead anyway."
    )
    assert page.get_text(".legend").split() == ["Alive", "3", "Dying", "5"]
    assert page.evaluate_all("dd", "e.innerText")[-2:] == ["3", "397"]
    screenshot = Screenshot(page)
    assert screenshot.find_cells(DYING_RGB) == initial_cells
    assert len(screenshot.find_cells(ALIVE_RGB, offset_x=0.35)) == 3
    assert screenshot.find_cells(DYING_RGB, offset_x=0.35) == {}
    assert "Dying" not in open_page("run", "glider").get_text(".legend")


@pytest.mark.parametrize("index_base", [0, 1])
def test_report_counts_after_step_match_generation(open_page, index_base):
    field = {tuple(map(int, line.split())): 1 for line in EXAMPLE_PATH.read_text().splitlines()}
    text = "".join(f"{row + index_base} {col + index_base}\n" for row, col in field)
    args = "--row", 8, "--size", "22x20", *["--one-based"] * index_base
    page = open_page("report", "-", *args, input=text)
    assert page.evaluate_all("dt", "e.innerText")[:3] == [
        "Total alive in row 8",
        "Total dead in row 8",
        "Total alive in col 10",
    ]
    for _ in range(3):
        expected_cells = {(row + index_base, col + index_base): 1 for row, col in field}
        assert Screenshot(page).find_cells() == expected_cells
        live_in_row = sum(row + index_base == 8 for row, _ in field)
        live_in_col = sum(col + index_base == 10 for _, col in field)
        expected_counts = [live_in_row, 22 - live_in_row, live_in_col, 20 - live_in_col]
        expected_counts += [len(field), 440 - len(field)]
        assert page.evaluate_all("dd", "Number(e.innerText)") == expected_counts
        page.press_keys("Right")
        field = reference_life.step_field(field, (22, 20), wrap=False)


@pytest.mark.parametrize("side", [40, 200])
def test_report_row_and_column_are_labelled_and_highlighted_without_covering_cells(open_page, side):
    cells = [(3, col) for col in range(14, 21)] + [(row, 17) for row in range(1, 7)]
    text = "".join(f"{row} {col}\n" for row, col in cells)
    args = "--row", 3, "--col", 17, "--one-based", "--size", f"{side}x{side}"
    screenshot = Screenshot(open_page("report", "-", *args, input=text, window_size=PHONE_SIZE))
    assert {1, 3} <= screenshot.row_labels.keys()
    assert {1, 17} <= screenshot.col_labels.keys()
    assert len(screenshot.col_labels) < side / 2
    for cell in cells:
        assert screenshot.get_colour(cell)[0] > 200 > 100 > screenshot.get_colour(cell)[1]
    # Away from the live cells, the row and the column have a border on each side.
    for cell, (dx, dy) in ((3, 35), (0, 1)), ((35, 17), (1, 0)):
        for sign in -1, 1:
            offsets = [sign * pixels / screenshot.pitch for pixels in range(1, 7)]
            colours = [screenshot.get_colour(cell, dx * offset, dy * offset) for offset in offsets]
            assert max(green for _, green, _ in colours) > AMBER[1] / 2


def test_report_highlight_on_projector_is_at_least_4_pixels_thick(open_page):
    screenshot = Screenshot(open_page("report", EXAMPLE_PATH, window_size=(1920, 1080)))
    colours = [
        screenshot.get_colour((10, 0), offset_y=pixels / screenshot.pitch) for pixels in range(40)
    ]
    assert colours.count(AMBER) >= 4


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file names")
def test_file_name_and_comments_with_markup_are_not_interpreted(open_page):
    name = "<img src=x onerror=alert(1)>$script &amp; <!--.rle"
    Path(name).write_text("#C </script><script>throw 1</script>\n3o!")
    page = open_page("run", Path(name).resolve())
    assert page.get_text("h1") == name
    assert page.driver.title == f"{name} - LED Life"
    assert page.get_text("#population") == "3"


def test_empty_pattern_draws_unlit_leds_and_disables_buttons(open_page):
    page = open_page("run", "-", "-g", 0, "--size", "3x3", input="b!")
    assert len(Screenshot(page).find_cells(UNLIT_RGB)) == 9
    for selector in "#step-back", "#undo", "#clear", "#restore-original", "#save":
        assert page.is_disabled(selector), selector
    assert "Alive 0" in open_page("run", "-", input="b!").get_text(".legend")
