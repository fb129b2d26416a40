"""Typical student modifications, each written with only the API in docs/changing.md.

They are spliced into the firmware, and would conflict with a student's own change. They are
therefore marked slow, so that `make test-firmware` skips them.
"""

import re

import pytest

from ledlife.picture import Picture
from support import ROOT, mark_slow_after_first
from support.firmware_patches import patch_firmware_file, patch_initial_mode, read_firmware_source
from support.picos import boot_virtual_pico, parse_picture, run_script
from support.reference_life import step_picture

pytestmark = pytest.mark.slow

# Insertion points: a file, and the anchor text to insert before. "" is the end of the file.
BUTTON = "buttons.py", "BOTH = "
IMPORT = "modes.py", "from ledlife.buttons import"
PLAY_PRESS = "modes.py", "        if button == START_STOP:\n"
PLAY_METHOD = "modes.py", "    def step(self)"
PLAY_BEAT_MS = "modes.py", "        return self.world.settings.step_ms if"
PLAY_BEAT = "modes.py", "        if self.running:\n"
NEW_MODE = "modes.py", ""
FIRST_MODE = "game.py", "    if not world.settings.ambient:\n"
WORLD = "world.py", "        self.ambient_plays ="

THIRD_BUTTON = """\
if "extra" in config.parts:
    BUTTONS.append(("extra", config.parts["extra"]))
"""
PARTS = {"extra": {"button": 11}, "light": {"knob": 27}}

BLANK = ("." * 8,) * 8


def boot_with_inserted_code(insertions, **game):
    """Boot a Pico with `insertions`, {insertion point: code}, and the [game] table `game`."""
    code = "".join(insertions.values())
    assert len(code.splitlines()) < 20
    assert not re.search(r"\b_[a-z]", code, re.IGNORECASE), "The inserted code uses a private name."
    files = {}
    for (name, anchor), lines in insertions.items():
        path = f"lib/ledlife/{name}"
        source = files.get(path) or read_firmware_source(path)
        assert anchor in source, f"{name} must contain the anchor `{anchor.strip()}`."
        files[path] = source.replace(anchor, lines + anchor, 1) if anchor else source + lines
    files = {path: source.encode() for path, source in files.items()}
    return boot_virtual_pico(files=files, parts=PARTS, game=game)


WRAP_TOGGLE = {
    BUTTON: THIRD_BUTTON,
    PLAY_PRESS: """\
        if button == "extra":
            self.world.life.wrap = not self.world.life.wrap
""",
}


def test_third_button_toggles_wrap():
    pico = boot_with_inserted_code(WRAP_TOGGLE)
    run_script(pico, "press start")
    for wrap in (False, True, False):
        previous_frame = pico.picture
        run_script(pico, "press extra; wait 0.9")
        assert pico.picture == step_picture(previous_frame, wrap=wrap)
        assert pico.picture != step_picture(previous_frame, wrap=not wrap)


POPULATION_VIEW = {
    BUTTON: THIRD_BUTTON,
    PLAY_PRESS: """\
        if button == "extra":
            return PopulationView(self)
""",
    NEW_MODE: """\
class PopulationView(Mode):
    def __init__(self, game):
        super().__init__(game.world)
        self.game = game
        self.duration_ms = 2000
        self.picture.number(game.picture.population(), top=1)

    def beat_ms(self):
        return self.duration_ms

    def beat(self):
        return self.game
""",
}


def test_custom_mode_shows_population():
    pico = boot_with_inserted_code(POPULATION_VIEW, pattern="mold")  # it has 12 cells
    game_frame = pico.picture
    run_script(pico, "press extra; wait 1.8")
    assert pico.picture == parse_picture("""
        ........
        .#..###.
        ##....#.
        .#..###.
        .#..#...
        ###.###.
        ........
        ........
    """)
    run_script(pico, "wait 0.2")
    assert pico.picture == game_frame


LIGHT_SENSOR = {
    IMPORT: "from ledlife import config\n",
    PLAY_METHOD: """\
    def poll(self):
        if "light" in config.parts:
            self.world.settings.brightness = 15 * self.world.read_knob("light")
        return self
""",
}


@pytest.mark.parametrize("steps", ["", "press start"], ids=["stopped", "running"])
def test_poll_sets_brightness_from_light_sensor(steps):
    pico = boot_with_inserted_code(LIGHT_SENSOR)
    run_script(pico, steps)
    for light, brightness in ((1, 15), (0, 0), (0.4, 6)):
        run_script(pico, f"turn light {light}; wait 0.01")
        assert pico.brightness == brightness


FAST_FORWARD = {
    BUTTON: THIRD_BUTTON,
    PLAY_METHOD: """\
    is_fast = False

    def release(self, button):
        if button == "extra":
            self.is_fast = False
        return self
""",
    PLAY_PRESS: """\
        if button == "extra":
            self.is_fast = True
""",
    PLAY_BEAT_MS: """\
        if self.is_fast:
            return 100
""",
}


def test_third_button_while_held_shortens_tick():
    pico = boot_with_inserted_code(FAST_FORWARD, pattern="glider")
    run_script(pico, "press start; hold extra 2.05")
    assert pico.get_status() == (20, "running")
    run_script(pico, "wait 3.1")  # the fast tick that was already scheduled, and three slow ones
    assert pico.get_status() == (24, "running")


GREETING = {
    NEW_MODE: """\
class Greeting(Mode):
    def __init__(self, game):
        super().__init__(game.world)
        self.game, self.left = game, self.picture.width

    def beat_ms(self):
        return 50

    def beat(self):
        self.left -= 1
        self.picture.clear()
        self.picture.text("HI", 0, self.left)
        return self if self.left > -16 else self.game
""",
    FIRST_MODE: """\
    from ledlife.modes import Greeting
    return Greeting(play)
""",
}


def test_custom_initial_mode_scrolls_greeting():
    pico = boot_with_inserted_code(GREETING, pattern="block")
    run_script(pico, "wait 0.42")
    earlier_frame = pico.picture
    run_script(pico, "wait 0.1")
    assert "#" in "".join(earlier_frame)
    assert [row[:6] for row in pico.picture] == [row[2:] for row in earlier_frame]
    run_script(pico, "wait 0.7")
    assert "".join(pico.picture).count("#") == 4
    assert pico.get_status() == (0, "stopped")


EDITOR = {
    BUTTON: THIRD_BUTTON,
    PLAY_PRESS: """\
        if button == "extra":
            return Editor(self.world)
""",
    NEW_MODE: """\
class Editor(Mode):
    index = 0

    def press(self, button):
        row, col = divmod(self.index, self.picture.width)
        if button == RANDOMIZE:
            self.index += 1
        if button == START_STOP:
            self.picture.set(row, col, not self.picture.get(row, col))
        return self

    def hold(self, button):
        return Play(self.world, self.picture.field, True) if button == "extra" else self
""",
}


@pytest.mark.parametrize("rule", ["Life", "B3/S23/C5"])
def test_custom_editor_draws_and_plays_pattern(rule):
    pico = boot_with_inserted_code(EDITOR, rule=rule)
    run_script(
        pico, "press extra;" + 3 * "press start; press randomize;" + "hold extra 1.1; wait 1"
    )
    assert pico.picture == (".#......", ".#......", *5 * ["........"], ".#......")


RULE_SELECTOR = {
    BUTTON: THIRD_BUTTON,
    PLAY_PRESS: """\
        if button == "extra":
            rules = ["B3/S23", "B2/S/C3", "B36/S23"]
            life = self.world.life
            life.rule = rules[(rules.index(life.rule) + 1) % len(rules)]
""",
}


def test_third_button_cycles_three_rules():
    pico = boot_with_inserted_code(RULE_SELECTOR)
    run_script(pico, "press start")
    for parameters in 2 * [{"birth": (2,), "survival": ()}, {"birth": (3, 6)}, {}]:
        previous_frame = pico.picture
        run_script(pico, "press extra; wait 0.9")
        assert pico.picture == step_picture(previous_frame, **parameters)


SCORE = {
    WORLD: "        self.best_score = 0\n",
    PLAY_BEAT: """\
        if self.running and self.picture.population() == 0:
            return Score(self)
""",
    NEW_MODE: """\
class Score(Mode):
    def __init__(self, game):
        super().__init__(game.world)
        self.world.best_score = max(self.world.best_score, game.generation)
        self.picture.number(self.world.best_score)

    def press(self, button):
        return Play(self.world, self.world.pattern("toad"))
""",
}


def test_custom_mode_after_extinction_shows_best_score():
    pico = boot_with_inserted_code(SCORE, rule="B/S2", pattern="blinker")  # populations 3, 1, 0
    run_script(pico, "press start; wait 3")
    assert pico.picture[:5] == parse_picture("###..... ..#..... ###..... #....... ###.....")
    run_script(pico, "press start")
    assert "".join(pico.picture).count("#") == 6


def enter_custom_mode(body, **tables):
    """Boot the game, and enter a custom mode whose beat() is the statement `body`."""
    source = (ROOT / "firmware/ledlife/modes.py").read_text(encoding="utf-8")
    source += f"class CustomMode(Mode):\n  def beat(self): {body}\n"
    source += "Play.press = lambda self, button: CustomMode(self.world)\n"
    pico = boot_virtual_pico(files={"lib/ledlife/modes.py": source.encode()}, **tables)
    run_script(pico, "press start")
    return pico


def boot_with_assignment(name, value):
    """Boot the game with a poll() that assigns `value` to the setting `name`."""
    pico = boot_virtual_pico(
        files=patch_initial_mode("Play", f"def poll(self): self.world.settings.{name} = {value}")
    )
    pico.run(60)
    return pico


def test_picture_modified_in_place_is_displayed():
    pico = enter_custom_mode("self.picture.set(1, 2, not self.picture.get(1, 2))")
    dot = (BLANK[0], "..#.....", *BLANK[2:])
    for expected in (dot, BLANK, dot):
        run_script(pico, "wait 1")
        assert pico.picture == expected


@pytest.mark.parametrize("rule", mark_slow_after_first("Life", "B2/S/C9"))
@pytest.mark.parametrize(
    "rows", mark_slow_after_first('["#.#", " O "]', '"#.# .#."', '"""\n  #.#\n  .#.\n"""')
)
def test_picture_draw_across_word_boundary_is_displayed(rows, rule):
    pico = enter_custom_mode(
        f"self.picture.draw({rows}, 6, 30)", display={"across": 5}, game={"rule": rule}
    )
    run_script(pico, "wait 1")
    assert [row[29:34] for row in pico.picture[5:]] == [".....", ".#.#.", "..#.."]
    assert "".join(pico.picture).count("#") == 3


def test_picture_outside_bounds_is_unlit_and_ignores_writes():
    canvas = Picture(3, 2)
    canvas.draw(["#####"] * 4, top=-1, left=-1)
    canvas.draw(["."], 0, 1)
    rows = ["".join(".#"[canvas.get(row, col)] for col in range(-1, 4)) for row in range(-1, 3)]
    assert tuple(rows) == parse_picture("..... .#.#. .###. .....")
    assert canvas.lit() == [0b101, 0b111]
    canvas.clear()
    assert canvas.lit() == [0, 0]


def test_picture_assignment_error_names_handler_and_fix():
    pico = enter_custom_mode("self.picture = [0] * 8")
    run_script(pico, "wait 1")
    assert "in beat" in pico.console
    assert "self.picture.draw(rows)" in pico.console


@pytest.mark.parametrize("mode", ["Gallery", "Gallery.__new__(Gallery)"])
def test_uninitialised_mode_error_names_class_and_fix(mode):
    pico = enter_custom_mode(f"return {mode}")
    run_script(pico, "wait 1")
    assert re.search(r"Gallery.* or super\(\).__init__\(\) missing", pico.console)


@pytest.mark.parametrize(
    ("assigned", "step_ms", "bar_length"),
    mark_slow_after_first((1e9, 3_600_000, 1), (60, 60, 6), (333.4, 333, 4), (0, 1, 7)),
)
def test_speed_page_shows_any_assigned_step_ms(assigned, step_ms, bar_length):
    pico = boot_with_assignment("step_ms", assigned)
    run_script(pico, "hold both 1; press randomize")
    assert pico.picture[7].count("#") == bar_length
    assert pico.get_local_variable("game").world.settings.step_ms == step_ms


@pytest.mark.parametrize(
    ("assigned", "level", "next_level"),
    mark_slow_after_first((3, 3, 4), (6.7, 7, 8), (99, 15, 0), (-1, 0, 1)),
)
def test_brightness_page_shows_and_cycles_any_assigned_level(assigned, level, next_level):
    pico = boot_with_assignment("brightness", assigned)
    run_script(pico, "hold both 1")
    assert pico.brightness == level
    run_script(pico, "press start")
    assert pico.brightness == next_level


@pytest.mark.parametrize("pressed", mark_slow_after_first("low", "high"))
def test_third_entry_in_buttons_table_changes_no_frame(pressed):
    row = "(START_STOP, config.start_stop),"
    files = patch_firmware_file("lib/ledlife/buttons.py", row, row + '("Third", 10),')
    modified_pico = boot_virtual_pico(files=files, pins={"pressed": pressed})
    default_pico = boot_virtual_pico(pins={"pressed": pressed})
    for pico in (modified_pico, default_pico):
        run_script(pico, "reboot both; wait 1; press start; wait 2; hold both 1; press randomize")
    expected = [frame for _, frame in default_pico.frames]
    assert [frame for _, frame in modified_pico.frames] == expected
