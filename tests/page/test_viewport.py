"""The viewport, touch gestures, and the responsive layout."""

import pytest

from support.page_object import EXAMPLE_PATH, PHONE_SIZE, WHITE, Screenshot, load_field, wait_until

pytestmark = pytest.mark.slow


def test_viewport_with_moving_glider_follows_it(open_page):
    page = open_page("run", "glider", "-g", 2000)
    page.press_keys("End")
    screenshot = Screenshot(page)
    assert screenshot.find_cells() == load_field("glider", 500, 500)
    assert screenshot.pitch > 15


def test_viewport_with_approaching_spaceship_includes_it(open_page):
    page = open_page("run", "-", "-g", 100, input="bo$2bo$3o40$42b2o$42b2o!")
    assert len(Screenshot(page).find_cells()) == 9
    page.set_value("#slider", 20)
    assert len(Screenshot(page).find_cells()) == 9


def test_viewport_for_r_pentomino_excludes_escaped_gliders_until_fit_all(open_page):
    page = open_page("run", "r-pentomino", "-g", 1103, window_size=(1100, 700))
    page.set_value("#slider", 821)
    assert page.get_text(".status").split() == ["Generation", "821", "Alive", "319"]
    screenshot = Screenshot(page)
    assert screenshot.pitch > 5
    assert len(screenshot.find_cells()) == 319 - 5 * 5  # the last of six gliders is still visible
    assert page.hint.endswith("25 live cells are out of view.")
    page.click_element("#toggle-fit")
    assert "out of view" not in page.hint
    assert Screenshot(page).pitch < 2.5
    page.press_keys("f")
    assert Screenshot(page).pitch == screenshot.pitch


def test_viewport_with_wheel_drag_and_keys_zooms_and_pans(open_page):
    page = open_page("report", EXAMPLE_PATH)
    unzoomed = Screenshot(page)
    page.scroll_wheel(unzoomed.get_window_point(8, 7), delta_y=-300)
    zoomed = Screenshot(page)
    assert zoomed.pitch > 1.5 * unzoomed.pitch
    assert zoomed.get_canvas_point(8, 7) == pytest.approx(unzoomed.get_canvas_point(8, 7), abs=2)
    assert set() < zoomed.find_cells().keys() < unzoomed.find_cells().keys()
    page.press_mouse(zoomed.get_window_point(8, 7), zoomed.get_window_point(9, 9))
    assert Screenshot(page).get_canvas_point(8, 7) == pytest.approx(
        zoomed.get_canvas_point(9, 9), abs=2
    )
    assert page.hint.startswith("Choose")
    page.press_keys("f i")
    zoomed = Screenshot(page)
    assert zoomed.pitch == pytest.approx(1.5 * unzoomed.pitch)
    page.press_keys("d w")
    (x, y), (old_x, old_y) = Screenshot(page).get_canvas_point(8, 7), zoomed.get_canvas_point(8, 7)
    assert old_x - x == pytest.approx(y - old_y)
    assert y > old_y
    page.press_keys("o")
    assert Screenshot(page).image == unzoomed.image


def test_zoom_keys_match_buttons_and_keep_selection_visible(open_page):
    page = open_page("report", EXAMPLE_PATH)
    unzoomed = Screenshot(page)
    page.press_mouse(unzoomed.get_window_point(1, 18))
    page.press_keys("+ + + -")
    zoomed_by_keys = Screenshot(page)
    assert zoomed_by_keys.pitch == pytest.approx(1.5**2 * unzoomed.pitch)
    assert zoomed_by_keys.find_cells(WHITE, offset_x=0.42) == {(1, 18): 1}
    page.press_keys("f")
    for button in "#zoom-in", "#zoom-in", "#zoom-in", "#zoom-out":
        page.click_element(button)
    assert Screenshot(page).image == zoomed_by_keys.image


def test_pinch_in_draw_mode_zooms_without_editing(open_page):
    page = open_page("report", EXAMPLE_PATH, window_size=PHONE_SIZE)
    page.click_element("#toggle-draw")
    initial_pitch = Screenshot(page).pitch
    page.touch_screen([(160, 200), (130, 200)], [(220, 200), (250, 200)])
    assert Screenshot(page).pitch == pytest.approx(2 * initial_pitch)
    assert page.is_disabled("#undo")


def create_upward_swipe(x, y):
    return [(x + step, y - 25 * step) for step in range(5)]


def test_swipe_on_grid_pans_when_zoomed_and_otherwise_scrolls(open_page):
    page = open_page("run", "glider", window_size=PHONE_SIZE)
    unzoomed = Screenshot(page)
    page.press_keys("+")
    zoomed = Screenshot(page)
    page.touch_screen(create_upward_swipe(*page.get_centre("canvas")))
    assert Screenshot(page).get_canvas_point(0, 0)[1] == pytest.approx(
        zoomed.get_canvas_point(0, 0)[1] - 100, abs=2
    )
    assert page.run_script("return scrollY") == 0

    page.press_keys("f f")
    page.touch_screen(create_upward_swipe(*page.get_centre("canvas")))
    assert Screenshot(page).image == unzoomed.image
    assert page.evaluate_all("canvas", "getComputedStyle(e).touchAction") == ["pan-y"]
    if page.driver.name == "chrome":  # geckodriver's touch actions do not scroll
        wait_until(lambda: page.run_script("return scrollY") > 0, "the page to scroll")


def test_touch_on_plot_or_beside_button_does_not_seek(open_page):
    page = open_page("run", "r-pentomino", "-g", 100, window_size=PHONE_SIZE)
    page.scroll_into_view("#shortcuts")
    peak_rect = page.get_rect("#seek-peak")
    page.touch_screen([(200, peak_rect["bottom"] + 25)])
    page.touch_screen(create_upward_swipe(*page.get_centre("#plot")))
    assert page.generation == 0


@pytest.mark.parametrize("offset_y", [2, 22])
@pytest.mark.parametrize("button_label", ["Play", "Pause"])
def test_vertical_swipe_on_slider_scrolls_without_seeking(open_page, offset_y, button_label):
    page = open_page(
        "run", "r-pentomino", "-g", 200, window_size=(390, 844), fragment="#generation=7"
    )
    if button_label == "Pause":
        page.press_keys("Space")
    page.scroll_into_view("#slider")
    initial_scroll_y = page.run_script("return scrollY")
    page.touch_screen(create_upward_swipe(300, page.get_rect("#slider")["top"] + offset_y))
    assert page.generation == 7
    assert page.get_text("#toggle-playback") == button_label
    assert page.evaluate_all("#slider", "e.valueAsNumber") == [7]
    if page.driver.name == "chrome":
        wait_until(
            lambda: page.run_script("return scrollY") > initial_scroll_y, "the page to scroll"
        )


@pytest.mark.parametrize("pointer_type", ["mouse", "touch"])
def test_slider_tap_or_drag_seeks_to_generation(open_page, pointer_type):
    page = open_page("run", "r-pentomino", "-g", 200, window_size=(390, 844))
    page.scroll_into_view("#slider")
    plot_rect = page.get_rect("#plot")
    _, slider_y = page.get_centre("#slider")

    def drag_slider(*waypoints):
        """Drag through `waypoints`, each a generation and a height in pixels above the slider."""
        points = [
            (plot_rect["x"] + plot_rect["width"] * generation / 200, slider_y - height)
            for generation, height in waypoints
        ]
        page.press_mouse(*points) if pointer_type == "mouse" else page.touch_screen(points)
        return page.generation

    assert drag_slider((150, 0)) == pytest.approx(150, abs=1)
    assert drag_slider((150, 0), (120, 3), (90, 5), (50, 200)) == pytest.approx(50, abs=1)
    assert drag_slider((100, 0), (150, 0), (206, 0)) == 200


def get_element_offsets(page):
    return page.evaluate_all(
        "canvas, aside button, select, input, #report-counts, #messages", "e.offsetTop"
    )


@pytest.mark.parametrize(
    "window_size",
    [(320, 568), (360, 640), PHONE_SIZE, (667, 331), (1024, 768), (1920, 1080)],
    ids=str,
)
def test_layout_on_phone_and_projector_fits_and_does_not_shift(open_page, window_size):
    text = "x = 3, y = 3, rule = B2/S/C3\nb2o$2ob$bo!"
    page = open_page(
        "report", "-", "-g", 30, "--size", "200x200", input=text, window_size=window_size
    )
    initial_offsets = get_element_offsets(page)
    assert page.run_script("return document.documentElement.scrollWidth") <= window_size[0]
    for selector in "#rule", "canvas", "#toggle-playback", "#toggle-draw", "#generation":
        assert page.get_rect(selector)["bottom"] <= window_size[1], selector
    assert page.get_rect("canvas")["height"] > 0.4 * window_size[1]
    if window_size[0] < 900:
        shortest_side = "Math.min(e.offsetWidth, e.offsetHeight)"
        assert min(page.evaluate_all("aside button, select, input", shortest_side)) >= 44
    else:
        assert page.get_rect("#shortcuts")["bottom"] <= window_size[1]
    page.press_keys("End Shift+Up")
    assert get_element_offsets(page) == initial_offsets
    assert not any(
        page.evaluate_all("aside, dl, aside button, .status", "e.scrollWidth > e.clientWidth")
    )
    assert not any(page.evaluate_all("#messages", "e.scrollHeight > e.clientHeight"))


@pytest.mark.parametrize("window_size", [(1366, 640), (1024, 560)], ids=str)
def test_layout_in_short_window_shows_shortcuts_and_legible_counts(open_page, window_size):
    page = open_page("report", EXAMPLE_PATH, window_size=window_size)
    shortcuts_rect = page.get_rect("#shortcuts")
    assert 0 < shortcuts_rect["top"] < shortcuts_rect["bottom"] <= window_size[1]
    assert min(page.evaluate_all("dt, dd", "parseFloat(getComputedStyle(e).fontSize)")) >= 14


@pytest.mark.parametrize("window_size", [(320, 568), (360, 640), (1024, 600)], ids=str)
def test_font_size_in_small_window_is_at_least_12_pixels(open_page, window_size):
    page = open_page("report", EXAMPLE_PATH, window_size=window_size)
    assert min(page.evaluate_all("body *", "parseFloat(getComputedStyle(e).fontSize)")) >= 12
    assert page.evaluate_all("canvas", "parseFloat(e.getContext('2d').font)")[0] >= 12
