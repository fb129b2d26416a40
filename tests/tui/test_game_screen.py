"""Tests of the TUI's game screen."""

import re
import shlex
from pathlib import Path

import pytest
from textual import events

from host_sim.backends.circuit.led_matrix import reverse_chain
from host_sim.board.loader import load_board
from host_sim.cli import simulator_commands
from host_sim.cli.console import Console
from host_sim.hardware.matrix_layout import MatrixLayout
from host_sim.payload.builder import PayloadRequest
from host_sim.simulator.session import SimulatorSession
from host_sim.testing import Pico
from host_sim.tui.app import SimulatorApp
from host_sim.tui.led_renderer import render_leds, render_round_leds
from host_sim.tui.pattern_editor import PictureSaver, create_pattern
from support import ROOT
from support.picos import PROGRAM_PREAMBLE, parse_picture
from support.tui_driver import TuiDriver, find_text_offset, parse_leds


@pytest.mark.slow
def test_game_keys_change_mode_and_update_screen():
    driver = TuiDriver(game={"pattern": "glider", "gallery": ["toad", "beacon"]})

    async def drive_screen(pilot):
        text = await driver.render_after(pilot, 0.1)
        assert parse_leds(text) == driver.pico.picture
        assert "generation 0   population 5   stopped" in text
        await pilot.press("s")
        assert "generation 2   population 5   running" in await driver.render_after(pilot, 2.5)
        await pilot.press("space", "space", "s")
        assert "generation 2   population 5   stopped" in await driver.render_after(pilot, 2)
        await pilot.press("r")
        assert parse_leds(await driver.render_after(pilot, 0.2)) == driver.pico.frames[3][1]
        await pilot.press("g")
        assert "population 6   gallery   toad" in await driver.render_after(pilot, 1.5)
        assert "population 8" in await driver.render_after(pilot, 1)
        await pilot.press("g")
        assert "population 8" in await driver.render_after(pilot, 3)
        await pilot.press("a")
        assert "ambient" in await driver.render_after(pilot, 1.2)
        await pilot.press("b")
        assert "settings" in await driver.render_after(pilot, 1.3)
        initial_red_levels = driver.list_red_levels()
        await pilot.press("S")  # as with Caps Lock on
        assert "brightness 4" in await driver.render_after(pilot, 0.2)
        assert max(driver.list_red_levels()) > max(initial_red_levels)
        await pilot.press("question_mark")
        assert "Pause or resume" in await driver.render_after(pilot, 0.1)
        await pilot.press("x")
        assert "Pause or resume" not in await driver.render_after(pilot, 0.1)
        await pilot.press("t")
        assert "test picture" in await driver.render_after(pilot, 1)
        await pilot.press("q")
        assert driver.app.return_code == 0

    driver.run_scenario(drive_screen)


@pytest.mark.slow
def test_mouse_clicks_and_holds_game_buttons():
    driver = TuiDriver()

    async def drive_screen(pilot):
        await pilot.click("#start")
        assert "running" in await driver.render_after(pilot, 0.2)
        await pilot.click("#randomize")
        assert "stopped" in await driver.render_after(pilot, 0.2)
        await pilot.mouse_down("#start")
        assert "ambient" in await driver.render_after(pilot, 1.2)
        await pilot.mouse_up("#leds")
        await driver.render_after(pilot, 0.2)
        assert not driver.pico.breadboard.pressed_pins

    driver.run_scenario(drive_screen)


@pytest.mark.slow
@pytest.mark.parametrize("is_mouse_input", [True, False])
def test_drawing_mode_opens_by_mouse_or_key(is_mouse_input):
    driver = TuiDriver()

    async def drive_screen(pilot):
        await (pilot.mouse_down("#both") if is_mouse_input else pilot.press("d"))
        await driver.render_after(pilot, 3.3)
        if is_mouse_input:
            await pilot.mouse_up("#both")
        assert "drawing" in await driver.render_after(pilot, 0.2)
        await pilot.click("#randomize")
        await driver.render_after(pilot, 0.2)
        await pilot.click("#start")
        await driver.render_after(pilot, 0.2)
        assert driver.pico.picture == (".#......", *7 * ["........"])

    driver.run_scenario(drive_screen)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("across", "down"), [(1, 1), (4, 1), (2, 2), (4, 4), (8, 4), (4, 8), (16, 2)]
)
def test_game_screen_fits_80x24(across, down):
    driver = TuiDriver(display={"across": across, "down": down})

    async def drive_screen(pilot):
        text = await driver.render_after(pilot, 0.1)
        led_lines = render_leds(driver.pico.picture, 76, 16, 2).plain.splitlines()
        for expected_text in (
            *led_lines,
            "Randomize (r)",
            "Start/Stop (s)",
            "population",
            "q quit",
            "LED Life is ready.",
        ):
            assert expected_text in text

    driver.run_scenario(drive_screen)


def test_render_leds_falls_back_to_half_blocks_and_braille():
    picture = parse_picture("#..# ##.. .... ...#")
    assert render_leds(picture, 4, 2, 2).plain == "█▄ ▀\n   ▄"
    assert render_leds(picture, 2, 1, 2).plain == "⠓⢈"


@pytest.mark.slow
def test_playback_keys_update_generation_and_status():
    driver = TuiDriver(game={"pattern": "glider"})

    async def drive_screen(pilot):
        await pilot.press("p", "s")
        assert re.search("generation 0 .* paused", await driver.render_after(pilot, 5))
        for generation in (1, 2):
            await pilot.press("n")
            assert re.search(
                f"generation {generation} .* paused", await driver.render_after(pilot, 9)
            )
            assert (
                parse_leds(await driver.render_after(pilot, 9)) == driver.pico.frames[generation][1]
            )
        await pilot.press("P", "plus", "plus")
        assert re.search("generation 6 .* x4", await driver.render_after(pilot, 1.1))
        await pilot.press("minus", "minus", "minus")
        assert re.search("generation 7 .* x1/2", await driver.render_after(pilot, 2))

    driver.run_scenario(drive_screen)


@pytest.mark.slow
def test_edited_pattern_plays_and_saves_to_gallery(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("picture-1.cells").write_text("taken")
    driver = TuiDriver()
    expected_picture = parse_picture(
        "........ .......# ........ ........ ....##.. ....#... ........ ........"
    )

    async def drive_screen(pilot):
        await pilot.press("e", "c", "enter", "w")
        text = await driver.render_after(pilot, 0.1)
        assert "Light an LED first" in text
        assert "nothing to save" in text
        await pilot.press("space", "right", "space", "down", "left", "space", "up", "up")
        await pilot.click("#leds", offset=(14, 1))
        assert parse_leds(await driver.render_after(pilot, 3)) == expected_picture
        await pilot.press("enter")
        text = await driver.render_after(pilot, 0.2)
        assert parse_leds(text) == expected_picture
        assert "generation 0   population 4   stopped" in text
        await pilot.press("w")
        await driver.render_after(pilot, 0.1)
        assert "led-life flash --board my-board-1.toml" in await driver.render_after(pilot, 0.1)
        Path("mine.toml").write_text(
            "\n".join(driver.app.controller.picture_saver.instructions.splitlines()[1:-2])
        )
        await pilot.press("e", "c", "escape", "s")
        assert "generation 1   population 4   running" in await driver.render_after(pilot, 1.2)

    driver.run_scenario(drive_screen)
    assert Path("picture-1.cells").read_text() == "taken"
    with Pico("mine.toml") as pico:
        pico.hold("randomize", 1)
        assert pico.picture == expected_picture


@pytest.mark.slow
def test_editor_cursor_stays_visible_on_large_display():
    driver = TuiDriver(display={"across": 4, "down": 4})

    async def drive_screen(pilot):
        await pilot.press("e", "c", *["down"] * 15, "space")
        await driver.render_after(pilot, 0.1)
        assert "●" in await driver.render_after(pilot, 0.1)

    driver.run_scenario(drive_screen)


@pytest.mark.slow
def test_program_screen_shows_leds_and_escapes_output(tmp_path):
    source = (ROOT / "examples/scroller/scroller.py").read_text()
    (program := tmp_path / "mine.py").write_text("print('[b]\\x1b[2J')\n" + source)
    driver = TuiDriver(program, display={"across": 4})

    async def drive_screen(pilot):
        text = await driver.render_after(pilot, 1)
        assert parse_leds(text) == driver.pico.picture
        assert all(
            expected_text in text
            for expected_text in ("[b]\\x1b[2J", "Scrolling HELLO", "lit   mine.py")
        )
        await pilot.press("n")
        next_picture = parse_leds(await driver.render_after(pilot, 1))
        assert [row[:-1] for row in next_picture] == [row[1:] for row in parse_leds(text)]

    driver.run_scenario(drive_screen)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "expected_message"),
    [("[][0]", "IndexError"), ("machine.I2S(0)", "does not model machine.I2S")],
)
def test_failed_program_shows_error_and_halted_status(tmp_path, code, expected_message):
    (program := tmp_path / "mine.py").write_text(f"import time\ntime.sleep(4)\n{code}")
    driver = TuiDriver(program)

    async def drive_screen(pilot):
        text = await driver.render_after(pilot, 2)
        assert expected_message in text
        assert "halted" in text

    driver.run_scenario(drive_screen)


@pytest.mark.slow
@pytest.mark.parametrize(("across", "down"), [(1, 1), (4, 4), (4, 8)])
def test_ascii_mode_renders_only_ascii(across, down):
    driver = TuiDriver(is_ascii_only=True, display={"across": across, "down": down})

    async def drive_screen(pilot):
        for key in "xeh":
            await pilot.press(key)
            text = await driver.render_after(pilot, 0.1)
            assert text.isascii()
            assert text.count("?") <= 1  # from "? help" in the footer
            assert key == "h" or "#" in text

    driver.run_scenario(drive_screen)


@pytest.mark.slow
def test_snake_is_steered_by_arrows_digits_and_mouse():
    snake = ROOT / "examples/snake"
    driver = TuiDriver(snake / "snake.py", board=snake / "snake.toml")

    def get_snake_cells():
        return {
            (x, y)
            for y, row in enumerate(driver.pico.picture)
            for x, led in enumerate(row)
            if led == "#"
        } - {(5, 4)}

    async def drive_screen(pilot):
        await pilot.press("up")
        text = await driver.render_after(pilot, 0.85)
        assert get_snake_cells() == {(2, 4), (2, 3), (2, 2)}
        await pilot.press("4")
        await driver.render_after(pilot, 0.8)
        assert get_snake_cells() == {(2, 2), (3, 2), (4, 2)}
        await pilot.click(offset=find_text_offset(text, "down"))
        await driver.render_after(pilot, 0.8)
        assert get_snake_cells() == {(4, 2), (4, 3), (4, 4)}

    driver.run_scenario(drive_screen)


PARTS_PROGRAM = """
from machine import ADC, PWM
knobs, flash, tone = [ADC(26), ADC(27)], Pin(14, Pin.OUT), PWM(Pin(15), freq=440, duty_u16=0)
more = Pin(10, Pin.IN, Pin.PULL_UP)
button.irq(lambda _: (flash.on(), flash.off()), Pin.IRQ_FALLING)
while True:
    display.fill(0)
    for row, knob in enumerate(knobs):
        display.hline(0, row, round(knob.read_u16() / 65535 * 8), 1)
    display.show()
    tone.duty_u16(0 if more.value() else 30000)
    time.sleep_ms(10)
"""


@pytest.mark.slow
@pytest.mark.parametrize("has_board_file", [True, False])
def test_parts_panel_turns_knobs_and_shows_outputs(tmp_path, has_board_file):
    (program := tmp_path / "mine.py").write_text(PROGRAM_PREAMBLE + PARTS_PROGRAM)
    kinds = {10: "button", 14: "output", 15: "output", 26: "knob", 27: "knob"}
    parts = {f"my-GP{pin}": {kind: pin} for pin, kind in kinds.items()}
    driver = TuiDriver(program, parts=parts) if has_board_file else TuiDriver(program)

    def get_bar_lengths():
        return [row.count("#") for row in driver.pico.picture[:2]]

    async def drive_screen(pilot):
        text = await driver.render_after(pilot, 0.1)
        assert get_bar_lengths() == [4, 4]
        await pilot.press(*["full_stop"] * 5, "k", *["comma"] * 12)
        text = await driver.render_after(pilot, 0.1)
        assert get_bar_lengths() == [6, 0]
        x, y = find_text_offset(text, "●──────────")
        await pilot.click(offset=(x + 10, y))
        text = await driver.render_after(pilot, 0.1)
        assert get_bar_lengths() == [6, 8]

        assert re.search("(?s)○ [^●○]*GP14 .*○ [^●○]*GP15", text)
        await pilot.press("s")
        assert re.search("● [^○]*GP14", await driver.render_after(pilot, 0.2))
        await pilot.mouse_down(offset=find_text_offset(text, "GP10"))
        for _ in range(5):
            text = await driver.render_after(pilot, 0.03)
        assert re.search("(?s)○ [^●○]*GP14 .*● [^●○]*GP15 440 Hz", text)

    driver.run_scenario(drive_screen)


@pytest.mark.slow
@pytest.mark.parametrize("is_ascii_only", [False, True])
def test_parts_panel_fits_twelve_parts_and_scrolls_more(is_ascii_only):
    pins = [0, 1, 4, 6, 7, *range(10, 22)]
    parts = {f"part-{pin}-": {"button" if pin % 2 else "output": pin} for pin in pins}
    knobs = {f"knob-{pin}": {"knob": pin} for pin in (26, 27, 28)}
    twelve_parts = knobs | dict(list(parts.items())[:9])
    driver, overflow_driver = (
        TuiDriver(is_ascii_only=is_ascii_only, parts=twelve_parts),
        TuiDriver(parts=knobs | parts),
    )

    async def fit_scenario(pilot):
        text = await driver.render_after(pilot, 0.1)
        assert all(
            expected_text in text
            for expected_text in (*twelve_parts, "Start/Stop", "is ready", "q quit")
        )
        assert text.isascii() if is_ascii_only else parse_leds(text)[:8] == driver.pico.picture

    async def scroll_scenario(pilot):
        assert "part-21-" not in await overflow_driver.render_after(pilot, 0.1)
        overflow_driver.app.query_one("#parts-viewport").scroll_end(animate=False, immediate=True)
        await pilot.mouse_down(
            offset=find_text_offset(await overflow_driver.render_after(pilot, 0.1), "part-21-")
        )
        await overflow_driver.render_after(pilot, 0.1)
        assert overflow_driver.pico.breadboard.pressed_pins == {21}

    driver.run_scenario(fit_scenario)
    overflow_driver.run_scenario(scroll_scenario)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "is_help_expected"), [("hxx", False), ("???", True), ("???x", False), ("hxxh", True)]
)
def test_help_toggles_correctly_on_batched_keys(keys, is_help_expected):
    driver = TuiDriver()

    async def drive_screen(pilot):
        for key in keys:
            driver.app.post_message(events.Key("question_mark" if key == "?" else key, key))
        await pilot.pause()
        assert ("Pause or resume" in await driver.render_after(pilot, 0.1)) == is_help_expected
        await pilot.press("q")
        assert driver.app.return_code == 0

    driver.run_scenario(drive_screen)


@pytest.mark.slow
def test_tui_crash_exits_with_status_1(monkeypatch):
    original_run = SimulatorApp.run
    monkeypatch.setattr(SimulatorApp, "run", lambda app: original_run(app, headless=True))
    monkeypatch.setattr(SimulatorApp, "update_frame", lambda app: 1 / 0)
    with pytest.raises(SystemExit) as exit_info:
        simulator_commands._run_tui(SimulatorSession(PayloadRequest()), Console())
    assert exit_info.value.code == 1


@pytest.mark.parametrize(
    "initial_toml",
    [None, "[pins]\ncs = 6\n", "[game]\nstep_ms = 500\n", '[game]\ngallery = ["toad"]\n'],
)
def test_save_instructions_extend_gallery_and_keep_settings(tmp_path, monkeypatch, initial_toml):
    monkeypatch.chdir(tmp_path)
    Path("my boards").mkdir()
    Path("my boards/b.toml").write_text(initial_toml or "")
    board = load_board("my boards/b.toml" if initial_toml else "strip")
    saver, picture = PictureSaver(board), ("." * 8,) * 7 + (".##.#...",)
    saver.save_picture(picture)

    _, *toml_lines, _, command = saver.instructions.splitlines()
    *command_words, path = shlex.split(command)
    assert command_words == ["led-life", "flash", "--board"]
    Path(path).write_text(re.sub("gallery.*", "", initial_toml or "") + "\n".join(toml_lines))
    updated_board = load_board(path)
    assert updated_board.pins == board.pins
    assert updated_board.display == board.display
    assert updated_board.game.step_ms == board.game.step_ms
    assert updated_board.gallery[1:] == board.gallery
    with Pico(path) as pico:
        pico.hold("randomize", 1)
        assert tuple(row[:8] for row in pico.picture) == picture


@pytest.mark.slow
def test_save_instructions_include_detected_wiring(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    driver = TuiDriver(ROOT / "examples/scroller/scroller.py")

    async def drive_screen(pilot):
        await driver.render_after(pilot, 1)
        await pilot.press("w")

    driver.run_scenario(drive_screen)
    Path("b.toml").write_text(
        "\n".join(driver.app.controller.picture_saver.instructions.splitlines()[1:-2])
    )
    with Pico("b.toml") as pico:
        pico.hold("randomize", 1)
        assert pico.picture == driver.pico.picture


def test_restart_with_pattern_keeps_knob_positions():
    session = SimulatorSession(PayloadRequest(str(ROOT / "examples/changes/board.toml")))
    session.pico.breadboard.set_knob(26, 1)
    session.restart_with_pattern(create_pattern(("#",)))
    assert session.pico.breadboard.read_adc(26) == 4095


def test_game_screen_handles_mouse_editor_and_interrupt():
    """Cover briefly what the slow tests in this module check in detail."""
    driver = TuiDriver(game={"pattern": "blinker"})

    async def drive_screen(pilot):
        def press_keys(*key_names):
            for key_name in key_names:
                driver.app.controller.handle_key(key_name, key_name if len(key_name) == 1 else None)

        await driver.render_after(pilot, 0)
        await pilot.mouse_down("#start")
        press_keys("+")
        text = await driver.render_after(pilot, 0.1)
        assert driver.pico.breadboard.pressed_pins == {9}
        assert driver.app.query_one("#start").has_class("pressed")
        assert "running   blinker   x2" in text
        assert "brightness 2" in text
        assert "e draw" in text
        await pilot.mouse_up("#start")
        await driver.render_after(pilot, 0.1)
        press_keys("e")
        await driver.render_after(pilot, 0)
        await pilot.mouse_down("#leds", offset=(4, 1))
        text = await driver.render_after(pilot, 0)
        assert parse_leds(text)[1] == "..#....."
        assert driver.pico.breadboard.pressed_pins == set()
        assert "drawing   row 1, column 2   population 4" in text
        press_keys("ctrl+c")
        text = await driver.render_after(pilot, 0.2)
        assert "stopped by Ctrl-C" in text
        assert ">>>" in text
        assert "enter send" in text

    driver.run_scenario(drive_screen)


@pytest.mark.parametrize(
    ("columns", "rows", "expected_size"),
    [(31, 16, (31, 16)), (30, 16, (16, 8)), (31, 15, (16, 8)), (16, 8, (16, 8)), (16, 7, (8, 4))],
)
def test_render_leds_uses_largest_style_that_fits(columns, rows, expected_size):
    lines = render_leds(("#" * 16,) * 16, columns, rows, 2).plain.splitlines()
    assert (len(lines[0]), len(lines)) == expected_size


def test_leds_shrink_when_line_editor_opens():
    driver = TuiDriver(display={"across": 2, "down": 2})

    async def drive_screen(pilot):
        assert len(parse_leds(await driver.render_after(pilot, 0))) == 16
        driver.app.controller.handle_key("enter", None)
        text = await driver.render_after(pilot, 0)
        assert parse_leds(text) == ()
        assert "input:" in text
        assert "is ready" in text

    driver.run_scenario(drive_screen)


@pytest.mark.parametrize(
    ("layout", "expected_corner"),
    [
        ({"across": 2, "down": 2}, "top-left"),
        ({"across": 2, "down": 2, "chain": "columns"}, "bottom-right"),
        ({"across": 2, "chain": "columns"}, "top-left"),
        ({"down": 2}, "bottom-right"),
    ],
)
def test_reverse_chain_moves_input_along_first_row_or_column(layout, expected_corner):
    assert reverse_chain(MatrixLayout(**layout)).input == expected_corner


def test_render_round_leds_highlights_cursor():
    text = render_round_leds(("...", "...", ".#."), 2, cursor=(2, 1))
    assert text.spans[-1].start == text.plain.index("●")


def test_save_instructions_wrap_gallery_within_80_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saver = PictureSaver(load_board("pico"))
    saver.save_picture(("#" * 8,) * 8)
    lines = saver.instructions.splitlines()
    assert lines[1:3] == ["[game]", "gallery = ["]
    entries = lines[lines.index("gallery = [") + 1 : lines.index("]")]
    assert len(entries) == 3
    assert max(map(len, entries)) < 80
