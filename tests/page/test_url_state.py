"""Classroom workflows: clearing the grid, seeking, and sharing edits by URL."""

import pytest

from support.page_object import PHONE_SIZE, Screenshot, load_field, wait_until

pytestmark = pytest.mark.slow

R_PENTOMINO_KEYS = (
    "x Shift+Left Shift+Down x Shift+Right x Shift+Down x Shift+Up Shift+Up Shift+Right x"
)
BLINKER_ARGS = "run", "blinker", "--size", "12x12", "--at", "5,4"


def test_clear_resets_to_generation_0_and_generation_input_seeks(open_page):
    page = open_page("run", "glider", "-g", 0)
    page.press_keys(7 * "Right ")
    page.click_element("#clear")
    assert page.generation == 0
    assert page.get_text("#seek-peak") == "Peak: 0 at generation 0"
    page.press_keys(R_PENTOMINO_KEYS + " g 1 1 0 3 Enter")
    assert page.generation == 1103
    assert page.get_text("#population") == "116"
    assert page.get_text("#seek-peak") == "Peak: 319 at generation 821"
    page.press_keys("Right")  # the input has lost the focus, so the key bindings apply
    assert page.generation == 1104


@pytest.mark.parametrize("keys", ["1 . 5", "1 0 0 0 0 1"])
def test_generation_input_with_invalid_number_is_rejected(open_page, keys):
    page = open_page("run", "glider", fragment="#generation=3")
    page.click_element("#generation-input")
    page.press_keys(keys + " Enter")
    assert page.generation == 3
    assert page.evaluate_all("#generation-input", "e.validationMessage !== ''") == [True]
    page.press_keys("Escape Right")
    assert page.generation == 4


@pytest.mark.parametrize("args", ["gosper-gun", "random --size 200x200", "random --size 60x60"])
def test_clear_zooms_for_drawing_and_undo_restores_plot_and_viewport(open_page, args):
    page = open_page(
        "run", *args.split(), "-g", 0, fragment="#generation=90", window_size=PHONE_SIZE
    )
    page.press_keys("f Left Left")
    selectors = "#seek-peak", "#plot-axis", "#population"
    original_texts = {selector: page.get_text(selector) for selector in selectors}
    original_pitch = Screenshot(page).pitch
    page.click_element("#clear")
    assert Screenshot(page).pitch > 12 > original_pitch
    page.press_keys("u")
    assert page.generation == 88
    assert {selector: page.get_text(selector) for selector in selectors} == original_texts
    assert Screenshot(page).pitch == original_pitch


def test_playback_after_edit_clears_selection(open_page):
    page = open_page("run", "glider", "-g", 0)
    page.click_element("#clear")
    page.press_keys("+ + " + R_PENTOMINO_KEYS)
    assert page.hint.startswith("Row ")
    page.set_value("#speed", 60)
    page.press_keys("Space")
    page.advance_clock(2000)
    page.press_keys("Space")
    assert page.hint.startswith("Choose a cell")
    assert page.hint.endswith("live cells are out of view.")


def test_peak_label_with_incomplete_plot_is_marked_provisional(open_page):
    page = open_page("run", "r-pentomino", "-g", 1103)
    page.set_value("#speed", 60)
    page.press_keys("x u Space", wait=False)
    page.advance_clock(200)
    assert page.get_text("#seek-peak").startswith("Peak so far: ")
    page.press_keys("Space")
    assert page.get_text("#seek-peak") == "Peak: 319 at generation 821"


@pytest.mark.parametrize("uses_mouse", [False, True])
def test_space_after_edit_starts_playback_although_clear_had_focus(open_page, uses_mouse):
    page = open_page(*BLINKER_ARGS)
    page.click_element("#toggle-draw")
    page.evaluate_all("#undo", "e.focus()")
    page.press_keys("Tab Enter")
    assert page.get_text("#population") == "0"
    if uses_mouse:
        get_point = Screenshot(page).get_window_point
        page.press_mouse(get_point(1, 1), get_point(1, 5))
    else:
        page.press_keys(R_PENTOMINO_KEYS)
    page.press_keys("Space")
    assert page.get_text("#toggle-playback") == "Pause"
    assert page.get_text("#population") == "5"


def test_shared_url_fragment_when_truncated_is_rejected(open_page):
    page = open_page(*BLINKER_ARGS)
    assert "send this file, and the end of its address from the #" in page.get_text("#share-hint")
    page.click_element("#toggle-draw")
    get_point = Screenshot(page).get_window_point
    page.press_mouse(get_point(1, 7), get_point(1, 11))
    fragment = page.run_script("return location.hash")
    assert open_page(*BLINKER_ARGS, fragment=fragment).get_text("#population") == "8"
    _, _, edits_text = fragment.partition("&generation=0")
    for suffix in "1", ".1_11", fragment[fragment.index("&") :]:
        page = open_page(*BLINKER_ARGS, fragment=fragment.removesuffix(suffix))
        remaining_length = len(edits_text[: -len(suffix)])
        assert page.get_text("#notice") == (
            f"Invalid URL: the edits are truncated to {remaining_length} "
            f"of {len(edits_text)} characters."
        )
        assert page.get_text("#population") == "3"


def test_url_fragment_from_version_1_3_loads(open_page):
    page = open_page(
        *BLINKER_ARGS, fragment="#generation=7&on=2.0_4.0_5&clear=6&on=7.1_1.1_2.2_1.2_2"
    )
    assert page.generation == 7
    assert Screenshot(page).find_cells() == load_field("block", 1, 1)
    page.press_keys("Home Right Right")
    assert page.get_text("#population") == "5"


@pytest.mark.parametrize("col_offset", [0, 0.3])
def test_stroke_along_diagonal_is_one_cell_thick(open_page, col_offset):
    page = open_page(*BLINKER_ARGS)
    page.click_element("#clear")
    page.click_element("#toggle-draw")
    screenshot = Screenshot(page)
    points = [
        screenshot.get_window_point(2 + step / 4, 3 + step / 4 + col_offset) for step in range(21)
    ]
    page.press_mouse(*points)
    assert Screenshot(page).find_cells() == {(2 + step, 3 + step): 1 for step in range(6)}


def test_pinch_with_early_first_pointer_makes_no_edit(open_page):
    page = open_page(*BLINKER_ARGS, window_size=PHONE_SIZE)
    page.click_element("#toggle-draw")
    get_point = Screenshot(page).get_window_point
    first_path = [get_point(4, 4), get_point(3, 3), get_point(2, 2), get_point(1, 1)]
    second_path = [get_point(7, 7), get_point(9, 9)]
    page.touch_screen(first_path, second_path, delay_ticks=3)
    assert page.get_text("#population") == "3"
    assert page.is_disabled("#undo")


def test_undo_with_ctrl_shift_z_is_not_triggered(open_page):
    page = open_page(*BLINKER_ARGS)
    page.press_keys("Shift+Up Shift+Up Shift+Up x Ctrl+Shift+z")
    assert page.get_text("#population") == "4"


def draw_r_pentomino_and_type_1103(open_page):
    page = open_page("run", "glider", "-g", 0)
    page.click_element("#clear")
    page.press_keys(R_PENTOMINO_KEYS + " g 1 1 0 3")
    return page


def test_play_click_with_typed_generation_plays_from_that_generation(open_page):
    page = draw_r_pentomino_and_type_1103(open_page)
    page.click_element("#toggle-playback")
    assert page.generation == 1103
    page.advance_clock(1100)
    assert page.generation == 1105


def test_peak_click_with_typed_generation_waits_for_final_peak(open_page):
    page = draw_r_pentomino_and_type_1103(open_page)
    page.click_element("#seek-peak")
    assert page.get_text("#seek-peak") == "Peak: 319 at generation 821"
    assert page.generation == 821


def test_peak_label_during_seek_is_provisional(open_page):
    page = draw_r_pentomino_and_type_1103(open_page)
    page.press_keys("Enter", wait=False)
    labels = set()
    while page.generation != 1103:
        labels.add(page.get_text("#seek-peak").partition(":")[0])
        page.run_frame()
    assert labels == {"Peak so far"}


def test_url_with_two_fragments_uses_the_last(open_page):
    page = open_page(*BLINKER_ARGS, fragment="#generation=3#length=9&generation=0&on=0.0_0")
    assert page.get_text("#notice") == ""
    assert page.generation == 0
    assert page.get_text("#population") == "4"


def test_url_entered_in_zoomed_tab_shows_its_drawing(open_page):
    page = open_page("run", "glider", "-g", 0)
    page.press_keys("+ + + +")
    page.run_script("location.hash = '#clear=0&on=0.40_40.40_41.40_42'")
    wait_until(lambda: page.run_frame() or page.get_text("#population") == "3", "the new fragment")
    assert "out of view" not in page.hint


def test_hint_after_clear_says_to_press_draw(open_page):
    page = open_page("run", "glider", "-g", 0)
    page.click_element("#clear")
    assert "Press Draw" in page.hint


def test_edit_in_earlier_generation_reports_dropped_edits(open_page):
    page = open_page(*BLINKER_ARGS, fragment="#generation=1&on=2.0_0")
    page.press_keys("x")
    assert "later drawing was removed" in page.get_text("#notice")
    page.press_keys("u")
    assert page.get_text("#notice") == ""


def test_hint_for_cell_drawn_in_next_generation_names_the_drawing(open_page):
    page = open_page(*BLINKER_ARGS)
    page.press_keys("Right" + 5 * " Shift+Up" + " x Left")
    assert page.hint.startswith("Row 2, column 6 is dead.")
    assert page.hint.endswith("but the next generation's drawing switches it on.")


def test_space_after_enter_on_clear_and_undo_plays(open_page):
    page = open_page("run", "glider", "-g", 0)
    page.evaluate_all("#clear", "e.focus()")
    page.press_keys("Enter u Space")
    assert page.get_text("#population") == "5"
    assert page.get_text("#toggle-playback") == "Pause"


def test_minus_key_in_generation_input_does_not_zoom(open_page):
    page = open_page("run", "glider", "-g", 0)
    original_pitch = Screenshot(page).pitch
    page.press_keys("g -")
    assert Screenshot(page).pitch == original_pitch
