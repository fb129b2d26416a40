"""The API that docs/changing.md documents for modes."""

import json
import random

import pytest
from minimal_game import boot_minimal_game

from ledlife.life import Life
from ledlife.picture import Picture
from ledlife.soup_generator import SoupGenerator
from ledlife.soup_search import SoupSearch
from support import mark_slow_after_first, reference_life
from support.firmware_patches import patch_initial_mode
from support.picos import RANDOMIZE_PIN, START_PIN, parse_picture, run_script


def render_rows(canvas):
    columns = range(canvas.width)
    return tuple("".join(".#"[canvas.get(r, c)] for c in columns) for r in range(canvas.height))


def boot_with_mode(body, **tables):
    """Boot a Pico whose initial mode has the class body `body`."""
    return boot_minimal_game(files=patch_initial_mode("Mode", body), **tables)


def get_printed_lines(pico):
    """Return the lines that `pico` has printed after its start-up message."""
    return pico.console.partition("LED Life is ready.\n")[2].splitlines()


def test_picture_number_draws_every_digit_and_minus_sign():
    canvas = Picture(44, 6)
    canvas.number(-1234567890.4, top=1, left=1)
    assert render_rows(canvas) == parse_picture("""
        ............................................
        ......#..###.###.#.#.###.###.###.###.###.###
        .....##....#...#.#.#.#...#.....#.#.#.#.#.#.#
        .###..#..###.###.###.###.###...#.###.###.#.#
        ......#..#.....#...#...#.#.#...#.#.#...#.#.#
        .....###.###.###...#.###.###...#.###.###.###
    """)


@pytest.mark.parametrize(("top", "left"), mark_slow_after_first((3, 21), (0, 0), (-2, -5)))
def test_picture_text_matches_framebuf(top, left):
    tables = {"display": {"across": 5, "down": 2}}
    actual = boot_with_mode(f"def poll(self): self.picture.text('Wg_', {top}, {left})", **tables)
    expected = boot_with_mode(
        f"""def poll(self):
        import framebuf
        canvas = framebuf.FrameBuffer(bytearray(80), 40, 16, framebuf.MONO_HLSB)
        canvas.text('Wg_', {left}, {top})
        for index in range(640):
            row, col = divmod(index, 40)
            self.picture.set(row, col, canvas.pixel(col, row))""",
        **tables,
    )
    for pico in (actual, expected):
        pico.run(100)
    assert actual.picture == expected.picture
    assert "#" in "".join(actual.picture)


def test_picture_population_excludes_dying_cells():
    canvas = Picture(70, 2)
    canvas.draw(["#" * 70, "#.#"])
    assert canvas.population() == 72
    life = Life(70, 2, wrap=False, rule="B/S/C3")
    canvas.field = life.step(canvas.field)
    assert canvas.population() == 0
    assert any(canvas.field)


def test_life_rule_and_wrap_changes_apply_to_next_step():
    rules = {
        "B3/S23": {},
        "b2/s34h": {"birth": (2,), "survival": (3, 4), "neighbours": "H"},
        "B13/S0/C2V": {"birth": (1, 3), "survival": (0,), "neighbours": "V"},
        "B28/S345/C256": {"birth": (2, 8), "survival": (3, 4, 5), "states": 256},
    }
    life = Life(9, 7, wrap=True)
    canvas = Picture(9, 7, SoupGenerator(9, 7, random.Random(1).getrandbits).generate_soup(0.4))
    for text, parameters in 2 * list(rules.items()):
        life.rule = text
        cells = reference_life.parse_field(render_rows(canvas))
        for wrap in (False, True, False):
            life.wrap = wrap
            canvas.field = life.step(canvas.field)
            cells = reference_life.step_field(cells, (9, 7), wrap, **parameters)
            live_cells = {cell for cell in cells if cells[cell] == 1}
            assert set(reference_life.parse_field(render_rows(canvas))) == live_cells
        assert life.rule == text
        assert life.wrap is False


@pytest.mark.parametrize(
    "text", ["23/3", "S23/B3", "B3S23", "Life", "", "B9/S", "B3/S/C1", "B3/S/C257", "B3/S/C3/C3", 3]
)
def test_life_rule_in_unsupported_form_raises_and_keeps_old_rule(text):
    life = Life(8, 8, wrap=True)
    life.rule = "B36/S23"
    with pytest.raises(ValueError, match="in the form B3/S23"):
        life.rule = text
    assert life.rule == "B36/S23"


@pytest.mark.parametrize(
    ("line", "expected_error"),
    mark_slow_after_first(
        ("world.life.birth = (3, 6)", "AttributeError: Cannot set life.birth to (3, 6)."),
        ("world.life.edges = 'dead'", "AttributeError: Cannot set life.edges to dead."),
        ("world.life.wrap = 'dead'", "TypeError: life.wrap must be True or False, got 'dead'."),
        ("world.life.width = 4", "AttributeError: Cannot set life.width to 4."),
        ("world.life = None", "AttributeError"),
        ("world.settings.speed = 3", "AttributeError: Cannot set settings.speed to 3."),
        ("picture.width = 4", "AttributeError"),
        ("picture.height = 4", "AttributeError"),
    ),
)
def test_mode_assigning_unsupported_attribute_raises(line, expected_error):
    pico = boot_with_mode(f"def poll(self): self.{line}")
    pico.run(100)
    assert "in poll" in pico.console
    assert expected_error in pico.console


@pytest.mark.parametrize(
    ("density", "expected_fraction"), [(0.9, 0.9), (1, 1), (7, 1), (0, 0), (-1, 0)]
)
def test_soup_search_density_change_applies_to_next_soup(density, expected_fraction):
    generator = SoupGenerator(64, 64, random.Random(1).getrandbits)
    soups = SoupSearch(generator, 0.2, lambda: Life(64, 64, True))
    for _ in range(20):
        soups.advance_search()
    soups.density = density
    population = Picture(64, 64, soups.take()).population()
    assert population / 4096 == pytest.approx(expected_fraction, abs=0.02)


def test_settings_save_stores_menu_choices_but_not_assignments():
    pico = boot_with_mode("""usual_holds = ("Randomize+Start/Stop",)
    def poll(self): self.world.settings.brightness, self.world.settings.step_ms = 0, 60""")
    run_script(pico, "wait 0.1; hold both 1.1" + 3 * "; press randomize")
    assert "lib/ledlife/settings.json" not in pico.files
    run_script(pico, "hold both 1.1; press start" + 3 * "; press randomize")
    saved = json.loads(pico.files["lib/ledlife/settings.json"])
    assert saved == {"version": 1, "brightness": {"chosen": 1, "board": 2}}


@pytest.mark.parametrize(
    ("button", "expected_state"),
    [("randomize", "gallery"), ("start", "ambient"), ("both", "settings")],
)
def test_press_that_enters_play_can_become_default_hold(button, expected_state):
    pico = boot_with_mode("def press(self, button): return Play(self.world, self.picture.field)")
    run_script(pico, f"hold {button} 1.1")
    assert pico.get_status()[1] == expected_state


def test_poll_is_scheduled_independently_of_tick():
    pico = boot_with_mode("""def poll(self): print("poll")
    def poll_ms(self): return 300
    def beat(self): print("beat")""")
    pico.run(2050)
    assert get_printed_lines(pico) == 2 * ["poll", "poll", "poll", "beat"]


@pytest.mark.slow
def test_poll_runs_every_50_ms_except_during_sleep():
    pico = boot_with_mode("def poll(self): print('poll')", display={"sleep_after_min": 1})
    pico.run(70_000)
    assert len(get_printed_lines(pico)) == pytest.approx(1200, abs=2)


def test_poll_returning_another_mode_switches_mode():
    pico = boot_with_mode(
        "def poll(self): return Gallery(self.world, self.world.load_next_pattern())"
    )
    pico.run(100)
    assert pico.get_status()[1] == "gallery"


LOGGING_HANDLERS = """def press(self, button): print("press", button)
    def hold(self, button): print("hold", button)
    def release(self, button): print("release", button)"""


def test_mode_receives_each_press_hold_and_release():
    pico = boot_with_mode(LOGGING_HANDLERS)
    run_script(pico, "hold start 2.1")
    pico.set_button(RANDOMIZE_PIN, is_pressed=True)
    run_script(pico, "wait 0.1; hold start 1.1")
    assert get_printed_lines(pico) == [
        *("press Start/Stop", "hold Start/Stop", "hold Start/Stop", "release Start/Stop"),
        *("press Randomize", "press Start/Stop", "hold Randomize+Start/Stop", "release Start/Stop"),
    ]


def test_mode_receives_no_release_without_press():
    pico = boot_with_mode(LOGGING_HANDLERS, display={"sleep_after_min": 1}, held_pins=[START_PIN])
    pico.set_button(START_PIN, is_pressed=False)
    run_script(pico, "wait 62; hold randomize 1.1; press start")
    assert get_printed_lines(pico) == ["press Start/Stop", "release Start/Stop"]


def test_read_knob_with_unknown_name_reports_name():
    pico = boot_with_mode("def poll(self): self.world.read_knob('light')")
    pico.run(100)
    assert "The board file has no light under [parts]." in pico.console
