"""Editing cells, undo, and the URL fragment that stores the edits."""

import pytest

from support import reference_life
from support.page_object import EXAMPLE_PATH, PHONE_SIZE, Screenshot, load_field

pytestmark = pytest.mark.slow

BLINKER = {(5, 4): 1, (5, 5): 1, (5, 6): 1}
BLINKER_ARGS = "run", "blinker", "--size", "12x12", "--at", "5,4"


def step_field(field, generation_count, grid_size=(12, 12)):
    for _ in range(generation_count):
        field = reference_life.step_field(field, grid_size)
    return field


def test_edit_in_later_generation_changes_only_following_generations(open_page):
    page = open_page(*BLINKER_ARGS, "-g", 6)
    page.press_keys("Right Right")
    page.click_element("#toggle-draw")
    page.press_mouse(Screenshot(page).get_window_point(4, 5))
    edited_field = BLINKER | {(4, 5): 1}
    assert Screenshot(page).find_cells() == edited_field
    assert page.hint == "Row 4, column 5 is alive. 3 of its 8 neighbours are alive, so it survives."
    populations = [3, 3] + [len(step_field(edited_field, count)) for count in range(5)]
    peak = max(populations)
    assert page.get_text("#seek-peak") == f"Peak: {peak} at generation {populations.index(peak)}"
    page.press_keys("End Right Right")
    assert page.generation == 8
    assert Screenshot(page).find_cells() == step_field(edited_field, 6)
    page.press_keys("Home")
    assert Screenshot(page).find_cells() == BLINKER


def test_report_counts_after_edit_are_updated(open_page):
    page = open_page("report", "-", input="10 3\n")
    page.click_element("#toggle-draw")
    page.press_mouse(Screenshot(page).get_window_point(10, 10))
    assert page.evaluate_all("dd", "Number(e.innerText)") == [2, 18, 1, 19, 2, 398]


@pytest.mark.parametrize("pointer_type", ["mouse", "touch"])
def test_stroke_repeats_action_of_first_cell_and_undoes_as_one_edit(open_page, pointer_type):
    page = open_page(*BLINKER_ARGS, window_size=PHONE_SIZE)
    page.click_element("#toggle-draw")
    screenshot = Screenshot(page)

    def draw_stroke(*cells):
        points = [screenshot.get_window_point(*cell) for cell in cells]
        page.press_mouse(*points) if pointer_type == "mouse" else page.touch_screen(points)
        return Screenshot(page).find_cells()

    cross = BLINKER | {(row, 5): 1 for row in range(2, 10)}
    assert draw_stroke((2, 5), (6, 5), (9, 5)) == cross
    column = {(row, 5): 1 for row in range(2, 10) if row != 5}
    assert draw_stroke((5, 4), (5, 9)) == column
    assert draw_stroke((0, 0)) == column | {(0, 0): 1}
    assert draw_stroke((0, 0)) == column
    page.press_keys("u u Ctrl+z")
    assert Screenshot(page).find_cells() == cross
    page.click_element("#undo")
    assert Screenshot(page).find_cells() == BLINKER
    assert page.is_disabled("#undo")


def test_glider_drawn_with_keys_travels_across_infinite_plane(open_page):
    page = open_page("run", "block", "--at", "0,0")
    page.click_element("#clear")
    cleared = Screenshot(page)
    page.press_mouse(cleared.get_window_point(-8, -7))
    page.press_keys("x Shift+Down Shift+Right x Shift+Down x Shift+Left x Shift+Left x")
    screenshot = Screenshot(page)
    assert screenshot.find_cells() == load_field("glider", -8, -8)
    assert screenshot.row_labels == cleared.row_labels
    assert screenshot.col_labels == cleared.col_labels
    page.set_value("#speed", 60)
    page.press_keys("Space")
    page.advance_clock(3000)
    page.press_keys("Space")
    assert page.generation > 170
    expected = step_field(load_field("glider", -8, -8), page.generation, grid_size=None)
    assert Screenshot(page).find_cells() == expected


def test_edit_in_earlier_generation_discards_later_edits_until_undone(open_page):
    page = open_page(*BLINKER_ARGS, "-g", 4)
    page.press_keys("Right Right")
    page.click_element("#toggle-draw")
    get_point = Screenshot(page).get_window_point
    page.press_mouse(get_point(5, 4), get_point(5, 6))
    page.click_element("#toggle-draw")
    page.press_keys("End")
    assert page.get_text("#population") == "0"
    page.press_keys("Home")
    page.press_mouse(Screenshot(page).get_window_point(4, 5))
    page.press_keys("x End")
    assert Screenshot(page).find_cells() == step_field(BLINKER | {(4, 5): 1}, 4)
    page.press_keys("u")
    assert page.generation == 0
    assert Screenshot(page).find_cells() == BLINKER
    page.press_keys("End")
    assert page.get_text("#population") == "0"

    page.click_element("#restore-original")
    assert page.generation == 0
    assert page.is_disabled("#restore-original")
    page.press_keys("End")
    assert Screenshot(page).find_cells() == BLINKER
    page.press_keys("u")
    assert page.generation == 4
    assert page.get_text("#population") == "0"


def test_edit_outside_grid_is_ignored_and_inside_grid_pauses_playback(open_page):
    page = open_page("report", EXAMPLE_PATH)
    page.click_element("#toggle-draw")
    page.press_mouse(Screenshot(page).get_window_point(-2, 5))
    assert page.is_disabled("#undo")
    page.press_keys("Space x")
    page.advance_clock(1000)
    assert page.generation == 0
    assert page.get_text("#toggle-playback") == "Play"


def test_url_fragment_after_reload_or_navigation_restores_edits_and_generation(open_page):
    args = "run", "glider", "--at", "40,-7"
    page = open_page(*args)
    page.press_keys("Right")
    page.click_element("#clear")
    page.click_element("#toggle-draw")
    screenshot = Screenshot(page)
    page.press_mouse(screenshot.get_window_point(38, -9), screenshot.get_window_point(38, -4))
    page.press_keys("Right Shift+Up x Right Right Right")
    expected = Screenshot(page).find_cells()
    assert len(expected) > 5
    page.driver.refresh()
    page.wait_until_idle()
    assert page.generation == 4
    assert Screenshot(page).find_cells() == expected

    fragment = page.run_script("return location.hash")
    page = open_page(*args, fragment=fragment)
    assert page.generation == 4
    assert Screenshot(page).find_cells() == expected
    page.click_element("#restore-original")
    assert Screenshot(page).find_cells() == load_field("glider", 40, -7)
    page.advance_clock(400)
    page.driver.execute_async_script(
        "addEventListener('hashchange', () => arguments[1]()); location.hash = arguments[0]",
        fragment,
    )
    page.wait_until_idle()
    assert page.generation == 4
    assert Screenshot(page).find_cells() == expected


@pytest.mark.parametrize("input_kind", ["click", "tap", "stroke", "key", "undo", "step"])
def test_reload_immediately_after_input_preserves_state(open_page, input_kind):
    page = open_page(*BLINKER_ARGS)
    page.click_element("#toggle-draw")
    get_point = Screenshot(page).get_window_point
    page.press_mouse(get_point(1, 1))
    input_actions = {
        "click": lambda: page.press_mouse(get_point(2, 2)),
        "tap": lambda: page.touch_screen([get_point(2, 2)]),
        "stroke": lambda: page.press_mouse(get_point(2, 2), get_point(2, 5), get_point(2, 8)),
        "key": lambda: page.press_keys("Shift+Down x"),
        "undo": lambda: page.click_element("#undo"),
        "step": lambda: page.press_keys("Right"),
    }
    input_actions[input_kind]()
    expected_generation = page.generation
    expected_cells = Screenshot(page).find_cells()
    page.driver.refresh()
    page.wait_until_idle()
    assert page.generation == expected_generation
    assert Screenshot(page).find_cells() == expected_cells


def test_url_writes_during_playback_are_throttled_and_add_no_history_entries(open_page):
    page = open_page(*BLINKER_ARGS)
    history_length = page.run_script("return history.length")
    page.run_script("""window.writeCount = 0;
      const original = history.replaceState.bind(history);
      history.replaceState = (...args) => { window.writeCount++; original(...args); };""")
    page.set_value("#speed", 60)
    page.press_keys("Space")
    page.advance_clock(3000)
    assert 2 < page.run_script("return window.writeCount") < 10
    assert page.run_script("return history.length") == history_length


@pytest.mark.parametrize(
    ("fragment", "expected_error"),
    [
        ("#generation=<img src=x onerror=alert(1)>", "a generation must be a non-negative integer"),
        ("#generation=-1", "a generation must be a non-negative integer"),
        ("#generation=1.5", "a generation must be a non-negative integer"),
        ("#generation=100001", "generation 100001 exceeds the limit of 100,000"),
        ("#on=999999.1_1", "generation 999999 exceeds the limit of 100,000"),
        ("#on=0.12_0", "cell 12_0 is outside the grid"),
        ("#on=0.1_1.2_", "a cell must have the form row_column, such as 3_5"),
        ("#on=0.1_1&constructor=0", "a parameter must be length, generation, on, off or clear"),
        ("#%E0%A4%A", "a parameter must be length, generation, on, off or clear"),
    ],
)
def test_url_fragment_when_invalid_shows_original_pattern_and_error(
    open_page, fragment, expected_error
):
    page = open_page(*BLINKER_ARGS, fragment=fragment)
    assert page.get_text("#notice") == f"Invalid URL: {expected_error}."
    assert page.generation == 0
    assert Screenshot(page).find_cells() == BLINKER
    page.press_keys("Right")
    assert page.get_text("#notice") == ""
