"""A page object that drives a browser tab with real input events and a fake clock."""

import base64
import io
import time
from pathlib import Path

import pytest
from PIL import Image

from host_sim.formats.loader import load_pattern_file
from support import ROOT

EXAMPLE_PATH = ROOT / "examples/bacteria.txt"
ALIVE_RGB, DYING_RGB, UNLIT_RGB = (255, 48, 32), (77, 141, 255), (48, 32, 32)
GREEN, WHITE, CYAN, AMBER = (80, 224, 112), (242, 234, 234), (64, 224, 224), (255, 193, 77)
PHONE_SIZE = (375, 667)
POLL_INTERVAL_S = 0.02

# This runs before the page's own script.
PRELOAD_SCRIPT = """() => {
  window.pageErrors = [];
  addEventListener("error", event => pageErrors.push(event.message));
  addEventListener("securitypolicyviolation", event => pageErrors.push(event.blockedURI));

  class FakeClock {
    nowMs = 0;
    frameCallbacks = [];
    runFrame(elapsedMs) {
      this.nowMs += elapsedMs;
      for (const callback of this.frameCallbacks.splice(0)) callback(this.nowMs);
    }
  }
  window.fakeClock = new FakeClock();
  performance.now = () => fakeClock.nowMs;
  window.requestAnimationFrame = callback => fakeClock.frameCallbacks.push(callback);

  // Record the axis labels, so that a test can locate cells by them, as a user does.
  window.axisLabels = [];
  const prototype = CanvasRenderingContext2D.prototype;
  const { fillText, clip } = prototype;
  prototype.clip = function () {
    axisLabels = [];
    clip.call(this);
  };
  prototype.fillText = function (text, x, y) {
    axisLabels.push([this.textAlign === "right" ? "row" : "col", String(text), x, y]);
    fillText.call(this, text, x, y);
  };
}"""
WEBDRIVER_KEY_CODES = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Ctrl": "\ue009",
    "Escape": "\ue00c",
    "Space": "\ue00d",
    "End": "\ue010",
    "Home": "\ue011",
    "Left": "\ue012",
    "Up": "\ue013",
    "Right": "\ue014",
    "Down": "\ue015",
}


class BrowserTab:
    """One browser tab. A point is (x, y) in CSS pixels, relative to the window."""

    def __init__(self, driver, download_directory):
        self.driver = driver
        self.run_script = driver.execute_script
        self._download_directory = download_directory
        self._window_size = None
        driver.script.add_preload_script(PRELOAD_SCRIPT)

    def open_url(self, url, window_size=None):
        if window_size and window_size != self._window_size:
            self._window_size = window_size
            viewport = {"width": window_size[0], "height": window_size[1]}
            window = self.driver.current_window_handle
            self.driver.browsing_context.set_viewport(context=window, viewport=viewport)
        if "#" in url:  # otherwise the open page would get a hashchange event and not reload
            self.driver.get("about:blank")
        self.driver.get(url)

    def run_frame(self, elapsed_ms=0):
        """Advance the fake clock by `elapsed_ms`, and run one animation frame."""
        self.run_script("fakeClock.runFrame(arguments[0])", elapsed_ms)

    def wait_until_idle(self):
        """Run animation frames, without advancing the clock, until no element is aria-busy."""
        self.run_script(
            "do fakeClock.runFrame(0); while (document.querySelector('[aria-busy=true]'))"
        )

    def advance_clock(self, duration_ms):
        """Advance the fake clock by `duration_ms`, with an animation frame every 20 ms."""
        script = "for (let ms = 0; ms < arguments[0]; ms += 20) fakeClock.runFrame(20)"
        self.run_script(script, duration_ms)

    def evaluate_all(self, selector, expression):
        """Return the value of the JavaScript `expression` for each match `e` of `selector`."""
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        values = self.run_script(script, selector)
        assert values, f"No element matches the selector {selector!r}"
        return values

    def get_text(self, selector):
        return self.evaluate_all(selector, "e.innerText")[0]

    def get_rect(self, selector):
        return self.evaluate_all(selector, "e.getBoundingClientRect().toJSON()")[0]

    def get_centre(self, selector):
        rect = self.get_rect(selector)
        return rect["x"] + rect["width"] / 2, rect["y"] + rect["height"] / 2

    def scroll_into_view(self, selector):
        self.evaluate_all(selector, "e.scrollIntoView({ block: 'nearest' })")

    def is_disabled(self, selector):
        return self.evaluate_all(selector, "e.getAttribute('aria-disabled')") == ["true"]

    @property
    def generation(self):
        return int(self.get_text("#generation"))

    @property
    def hint(self):
        return self.get_text("#hint")

    def set_value(self, selector, value):
        self.evaluate_all(selector, f"(e.value = {value}, e.dispatchEvent(new Event('input')))")
        self.wait_until_idle()

    def press_keys(self, chords, wait=True):
        """Press the space-separated `chords`, such as "Home Shift+Up x".

        Then wait until the page is idle or, if `wait` is false, run one frame.
        """
        actions = []
        for chord in chords.split():
            keys = chord.split("+") if len(chord) > 1 else [chord]
            codes = [WEBDRIVER_KEY_CODES.get(key, key) for key in keys]
            actions += [{"type": "keyDown", "value": code} for code in codes]
            actions += [{"type": "keyUp", "value": code} for code in reversed(codes)]
        self._perform_actions({"type": "key", "id": "keys", "actions": actions}, wait=wait)

    def click_element(self, selector):
        self.scroll_into_view(selector)
        self.press_mouse(self.get_centre(selector))

    def press_mouse(self, *points):
        """Press the button at the first of `points`, move through the rest, and release it."""
        self._perform_actions(_create_pointer_source("mouse", "mouse", points))

    def touch_screen(self, *paths, delay_ticks=0):
        """Move one touch pointer along each of `paths`, which are lists of points.

        Every pointer but the first starts `delay_ticks` WebDriver actions late.
        """
        sources = [
            _create_pointer_source("touch", f"touch{index}", path)
            for index, path in enumerate(paths)
        ]
        for source in sources[1:]:
            source["actions"][:0] = delay_ticks * [{"type": "pause"}]
        self._perform_actions(*sources)

    def scroll_wheel(self, point, delta_y):
        action = {"type": "scroll", **_round_point(point), "deltaX": 0, "deltaY": delta_y}
        self.run_script(
            "window.hasWheelEvent = false; window.onwheel = () => (window.hasWheelEvent = true)"
        )
        self._perform_actions({"type": "wheel", "id": "wheel", "actions": [action]})
        wait_until(lambda: self.run_script("return window.hasWheelEvent"), "the wheel event")
        self.wait_until_idle()

    def _perform_actions(self, *sources, wait=True):
        self.driver.execute("actions", {"actions": sources})
        if wait:
            self.wait_until_idle()
        else:
            self.run_frame()

    def save_pattern(self):
        """Click Save, move the download to the working directory, and return its path."""
        self.click_element("#save")
        file_name = self.get_text("#file-name")
        path = self._download_directory / file_name
        wait_until(
            lambda: path.exists() and path.read_bytes().endswith(b"!\n"),
            f"the download of {file_name}",
        )
        wait_until(
            lambda: list(self._download_directory.iterdir()) == [path],
            f"{file_name} to be the only file in {self._download_directory}",
        )
        return path.replace(Path(file_name).resolve())


def _round_point(point):
    return {"x": round(point[0]), "y": round(point[1])}


def _create_pointer_source(pointer_type, source_id, points):
    first_move, *later_moves = (
        {"type": "pointerMove", "duration": 0, **_round_point(point)} for point in points
    )
    press, release = ({"type": event, "button": 0} for event in ("pointerDown", "pointerUp"))
    return {
        "type": "pointer",
        "id": source_id,
        "parameters": {"pointerType": pointer_type},
        "actions": [first_move, press, *later_moves, release],
    }


def wait_until(condition, description, timeout_s=20):
    """Poll `condition` every 20 ms, and fail with `description` if it is false after `timeout_s`.

    Use it for what the fake clock does not control: downloads, scrolling and wheel events.
    """
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            pytest.fail(f"Timed out after {timeout_s} s waiting for {description}")
        time.sleep(POLL_INTERVAL_S)


class Screenshot:
    """The canvas's pixels, with cells located by the axis labels.

    Each row is offset `row_shear` cell widths to the left of the row above.
    """

    def __init__(self, tab, row_shear=0):
        labels, data_url, self.canvas_origin = tab.run_script(
            """const canvas = document.querySelector("canvas");
            const { x, y } = canvas.getBoundingClientRect();
            return [axisLabels, canvas.toDataURL(), [x, y]];"""
        )
        png_bytes = base64.b64decode(data_url.partition(",")[2])
        self.image = Image.open(io.BytesIO(png_bytes)).convert("RGB")
        self.row_labels = {int(text): y for axis, text, _, y in labels if axis == "row"}
        self.header_y = next(y for axis, _, _, y in labels if axis == "col")
        col_labels = [(int(text), x, y) for axis, text, x, y in labels if axis == "col"]
        self.col_labels = {col: x for col, x, y in col_labels if y == self.header_y}
        self.bottom_labels = {col: (x, y) for col, x, y in col_labels if y != self.header_y}
        (left_col, left_x), (right_col, right_x) = sorted(self.col_labels.items())[-2:]
        self.pitch = (right_x - left_x) / (right_col - left_col)
        self.row_shear = row_shear
        self.row_pitch = self.pitch * (1 - row_shear**2) ** 0.5  # neighbours are equidistant

    def get_canvas_point(self, row, col):
        """Return the canvas point level with the label of `row`, on the slanted axis of `col`."""
        last_row, y = max(self.row_labels.items())
        last_col, x = max(self.col_labels.items())
        y += (row - last_row) * self.row_pitch
        rows_below_header = (y - self.header_y) / self.row_pitch
        return x + (col - last_col - self.row_shear * rows_below_header) * self.pitch, y

    def get_window_point(self, row, col):
        x, y = self.get_canvas_point(row, col)
        origin_x, origin_y = self.canvas_origin
        return x + origin_x, y + origin_y

    def get_colour(self, cell, offset_x=0, offset_y=0):
        """Return the colour `offset_x`, `offset_y` cell widths from the centre of `cell`.

        Return None if that point is outside the canvas.
        """
        x, y = self.get_canvas_point(*cell)
        x, y = int(x + offset_x * self.pitch), int(y + offset_y * self.pitch)
        if 0 <= x < self.image.width and 0 <= y < self.image.height:
            return self.image.getpixel((x, y))
        return None

    def find_cells(self, colour=ALIVE_RGB, offset_x=0):
        """Return a field of the cells with `colour` at `offset_x` cell widths from their centre."""
        rows, cols = (
            range(min(labels) - 20, max(labels) + 21)
            for labels in (self.row_labels, self.col_labels)
        )
        cells = ((row, col) for row in rows for col in cols)
        return {cell: 1 for cell in cells if self.get_colour(cell, offset_x) == colour}


def load_field(name, *position):
    """Return the pattern `name` as a field, with its top left at `position` if that is given."""
    pattern = load_pattern_file(name).pattern
    return {
        cell[:2]: 1
        for cell in (pattern.move_to(*position) if position else pattern).iterate_cells()
    }
