"""Tests of the TUI's program screen (live reload, errors, REPL) and of `wiring PROGRAM`."""

import os
import re
import shutil
from pathlib import Path

import pytest
from textual import events

from host_sim.testing import Pico
from support import ROOT
from support.picos import PROGRAM_PREAMBLE
from support.tui_driver import TuiDriver, find_text_offset, parse_leds

slow = pytest.mark.slow


def create_bar_code(length_expression):
    return f"display.fill(0); display.hline(0, 0, {length_expression}, 1); display.show()\n"


def get_bar_length(text):
    return parse_leds(text)[0].count("#")


@pytest.fixture
def program_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("mine.py")


def test_save_restarts_program_and_recovers_from_error(program_path):
    log_code = "with open('log', 'a') as f: f.write('x')\n"
    program_path.write_text(PROGRAM_PREAMBLE + log_code + create_bar_code(1))
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        assert (
            get_bar_length(
                await driver.render_after_save(
                    pilot, program_path, PROGRAM_PREAMBLE + log_code + create_bar_code("1 + 1")
                )
            )
            == 2
        )
        text = await driver.render_after_save(
            pilot, program_path, PROGRAM_PREAMBLE + "if x = 1: pass"
        )
        assert re.search(r"mine.py, line 8 .*\n.* if x = 1: pass .*\n.*SyntaxError", text)
        text = await driver.render_after_save(
            pilot, program_path, PROGRAM_PREAMBLE + log_code + create_bar_code(3)
        )
        assert get_bar_length(text) == 3
        assert "mine.py, line" not in text
        await pilot.press("ctrl+r")
        await driver.render_after(pilot, 0.1)
        assert driver.pico.files["log"] == b"xxxx"

    driver.run_scenario(drive_screen)


@slow
def test_watcher_reloads_on_module_data_and_board_changes(program_path):
    program_path.write_text(
        PROGRAM_PREAMBLE + "import extra\n" + create_bar_code("extra.N + int(open('n.txt').read())")
    )
    Path("n.txt").write_text("1")
    Path("b.toml").write_text("")
    Path("extra.py").write_text("N = 1")
    driver = TuiDriver(program_path, board="b.toml")

    async def drive_screen(pilot):
        assert (
            get_bar_length(await driver.render_after_save(pilot, Path("extra.py"), "N = 1 + 1"))
            == 3
        )
        assert get_bar_length(await driver.render_after_save(pilot, Path("n.txt"), "2\n")) == 4
        text = await driver.render_after_save(pilot, Path("extra.py"), "import later\nN = later.N")
        assert "Put later.py beside the program" in text
        assert get_bar_length(await driver.render_after_save(pilot, Path("later.py"), "N = 3")) == 5
        assert (
            get_bar_length(await driver.render_after_save(pilot, Path("later.py"), "N = 2 + 2"))
            == 6
        )
        text = await driver.render_after_save(pilot, Path("b.toml"), "[display]\nmodule = 7")
        assert "module must be one of" in text
        text = await driver.render_after_save(pilot, Path("b.toml"), '[display]\nmodule = "parola"')
        assert parse_leds(text)[0] == "..######"
        assert "must be one of" not in text

    driver.run_scenario(drive_screen)


def test_save_by_renaming_restarts_once_and_ignores_other_files(program_path):
    program_path.write_text(PROGRAM_PREAMBLE + "print('hello')\n" + create_bar_code(1))
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        assert "Saved" not in await driver.render_after_save(pilot, Path("mine.py.tmp"), "")
        Path("mine.py.tmp").write_text(PROGRAM_PREAMBLE + create_bar_code(2))
        program_path.rename("mine.py~")
        assert "no program" not in await driver.render_after(pilot, 0.2)
        os.replace("mine.py.tmp", program_path)
        text = await driver.render_after_save(pilot, Path("notes.txt"), "")
        assert get_bar_length(text) == 2
        assert text.count("Saved") == 1
        assert "no program" not in text

    driver.run_scenario(drive_screen)


@slow
def test_file_written_by_program_persists_until_host_copy_changes(program_path):
    code = "import os\nif 'saves' in os.listdir(): print('kept')\nelse: os.mkdir('saves')\n"
    code += "best = int(open('best.txt').read()) + 1\n"
    code += "with open('best.txt', 'w') as f: f.write(str(best))\n" + create_bar_code("best")
    program_path.write_text(PROGRAM_PREAMBLE + code)
    Path("best.txt").write_text("0")
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        text = await driver.render_after_save(pilot, program_path, PROGRAM_PREAMBLE + code + "\n")
        assert get_bar_length(text) == 2
        assert "kept" in text
        assert get_bar_length(await driver.render_after_save(pilot, Path("best.txt"), "6\n")) == 7

    driver.run_scenario(drive_screen)


@slow
def test_firmware_save_restarts_game(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "firmware", tmp_path / "firmware")
    monkeypatch.setattr("host_sim.common.files.BUNDLED_DIRECTORY", tmp_path)
    monkeypatch.chdir(tmp_path)
    main_path = tmp_path / "firmware/main.py"
    source = main_path.read_text()
    driver = TuiDriver()

    async def drive_screen(pilot):
        text = await driver.render_after_save(pilot, main_path, "print(oops)\n" + source)
        assert re.search(r"main.py, line 1 .*\n.* print\(oops\) .*\n.*NameError", text)
        text = await driver.render_after_save(pilot, main_path, "print('fixed')\n" + source)
        assert "fixed" in text
        assert "generation 0" in text
        assert ", line 1 " not in text

    driver.run_scenario(drive_screen)


@slow
@pytest.mark.parametrize("board", [None, "wall"])
def test_error_stays_above_footer_despite_many_warnings(program_path, board):
    warning_code = "[Pin(n, Pin.IN) for n in range(10, 23)]; machine.UART(0); print('\\n' * 30)\n"
    program_path.write_text(
        PROGRAM_PREAMBLE + warning_code + "time.sleep(1)\ndisplay.brightness(16)  # too bright"
    )
    driver = TuiDriver(program_path, board=board)

    async def drive_screen(pilot):
        await driver.render_after(pilot, 2)
        rows = [row.strip("│ ") for row in (await driver.render_after(pilot, 0.1)).splitlines()]
        assert rows[-6:-3] == [
            "mine.py, line 10",
            "display.brightness(16)  # too bright",
            "ValueError: Brightness out of range",
        ]

    driver.run_scenario(drive_screen)


@slow
def test_repl_after_ctrl_c_treats_q_as_text(program_path):
    program_path.write_text(PROGRAM_PREAMBLE + "q = 41\nwhile True: pass")
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        await pilot.press("p", "ctrl+c")
        text = await driver.render_after(pilot, 0.1)
        assert 'File "mine.py", line 9' in text
        assert "stopped by Ctrl-C" in text
        await pilot.press("q", "1", "x", "backspace", "left", "plus", "enter")
        assert "42" in await driver.render_after(pilot, 0.1)
        await pilot.press("up", "0", "enter")
        assert "51" in await driver.render_after(pilot, 0.1)
        driver.app.post_message(events.Paste("q = 2\nprint(q * 333)\n"))
        await pilot.pause()
        assert "666" in await driver.render_after(pilot, 0.1)
        await pilot.press(*"if q:", "enter", *"print(q * 444)", "enter", "enter")
        assert "888" in await driver.render_after(pilot, 0.1)
        await pilot.press("escape", "q")
        assert driver.app.return_code == 0

    driver.run_scenario(drive_screen)


@slow
def test_game_screen_quits_on_second_ctrl_c():
    driver = TuiDriver()

    async def drive_screen(pilot):
        await pilot.press("ctrl+c")
        assert ">>>" in await driver.render_after(pilot, 0.1)
        await pilot.press("ctrl+c")
        assert driver.app.return_code == 0

    driver.run_scenario(drive_screen)


@slow
def test_key_bindings_resume_after_input_returns(program_path):
    program_path.write_text(
        PROGRAM_PREAMBLE + create_bar_code("int(input('How many? '))") + "time.sleep(99)"
    )
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        assert "How many?" in await driver.render_after(pilot, 0.1)
        await pilot.press("5", "enter")
        assert get_bar_length(await driver.render_after(pilot, 0.1)) == 5
        await pilot.press("q")
        assert driver.app.return_code == 0

    driver.run_scenario(drive_screen)


@slow
def test_program_screen_shows_program_parts_and_omits_game_keys(program_path):
    code = "fire = Pin(14, Pin.IN, Pin.PULL_UP)\nn, was = 0, 1\nwhile True:\n now = fire()\n"
    program_path.write_text(
        PROGRAM_PREAMBLE
        + code
        + f" n += was > now\n was = now\n {create_bar_code('n')} time.sleep(0.3)"
    )
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        await pilot.press("s", "1", "1", "1")  # GP9 is never read, and must not block GP14
        text = await driver.render_after(pilot, 1.7)
        assert get_bar_length(text) == 3
        assert all(
            expected_text in text
            for expected_text in ("1  GP14", "t turn", "m mirror", "ctrl+c stop")
        )
        await pilot.press("question_mark")
        text += await driver.render_after(pilot, 0.1)
        assert "Any other key closes" in text
        assert not re.search("Randomize|Start/Stop|gallery|ambient", text)

    driver.run_scenario(drive_screen)


JOYSTICK_PROGRAM = """
x, y, across, down = 3, 3, machine.ADC(26), machine.ADC(27)
def read_direction(axis): return (axis.read_u16() > 60000) - (axis.read_u16() < 5000)
while True:
    x, y = x + read_direction(across), y + read_direction(down)
    display.fill(0); display.pixel(x, y, 1); display.show()
    time.sleep(0.4)
"""


@slow
@pytest.mark.parametrize("rest", [None, 0.4])
def test_arrow_keys_deflect_joystick_then_recentre(program_path, rest):
    program_path.write_text(PROGRAM_PREAMBLE + JOYSTICK_PROGRAM)
    axes = {"x": {"knob": 26, "rest": rest}, "y": {"knob": 27, "rest": rest}}
    driver = TuiDriver(program_path, parts=axes) if rest else TuiDriver(program_path)

    async def find_pixel_after_keys(pilot, *keys):
        await pilot.press(*keys)
        y, x = divmod("".join(parse_leds(await driver.render_after(pilot, 1.2))[:8]).index("#"), 8)
        return x, y

    async def drive_screen(pilot):
        assert "←→" in await driver.render_after(pilot, 0.05)
        assert await find_pixel_after_keys(pilot, "right") == (4, 3)
        assert await find_pixel_after_keys(pilot, "up", "left") == (3, 2)
        assert await find_pixel_after_keys(pilot, "j", "down") == (4, 2)
        assert driver.pico.breadboard.read_adc(26) == round(4095 * (rest or 0.5))
        if rest:
            x, y = find_text_offset(await driver.render_after(pilot, 0), "────●")
            await pilot.click(offset=(x + 10, y))
            assert await find_pixel_after_keys(pilot) == (5, 2)
            assert driver.pico.breadboard.read_adc(26) == round(4095 * rest)

    driver.run_scenario(drive_screen)


@slow
def test_arrow_tap_is_one_sample_at_10_hz_polling(program_path):
    counter_code = "import machine\nstick, x = machine.ADC(26), 0\n"
    counter_code += "while True:\n x += stick.read_u16() > 60000\n "
    program_path.write_text(
        PROGRAM_PREAMBLE + counter_code + create_bar_code("x") + " time.sleep(0.1)"
    )
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        await driver.render_after(pilot, 0.5)
        for tap_count in range(1, 8):
            await pilot.press("right")
            assert get_bar_length(await driver.render_after(pilot, 0.33)) == tap_count

    driver.run_scenario(drive_screen)


@slow
def test_status_line_fits_layout_changes_and_sys_exit_notice(program_path):
    program_path.write_text(
        TWO_MODULE_PROGRAM + "time.sleep(0.1); print('Game over'); import sys; sys.exit()"
    )
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        await driver.render_after(pilot, 0.5)
        await pilot.press("t", "m", "c")
        status_pattern = r"module \w+ +rotate \d+ +input [\w-]+ +sys.exit\(\) restarts it"
        assert re.search(status_pattern, await driver.render_after(pilot, 3))

    driver.run_scenario(drive_screen)


TWO_MODULE_PROGRAM = (
    PROGRAM_PREAMBLE.replace("Pin(5), 1)", "Pin(5), 2)")
    + "display.hline(0, 0, 3, 1); display.show()\n"
)


def get_lit_pixels(picture):
    return {(x, y) for y, row in enumerate(picture) for x, led in enumerate(row) if led == "#"}


@slow
@pytest.mark.parametrize("board_toml", [None, "[display]\nacross = 2  # mine\n"])
def test_layout_keys_transform_picture_and_persist_in_board_file(program_path, board_toml):
    program_path.write_text(TWO_MODULE_PROGRAM)
    Path("b.toml").write_text(board_toml or "")
    driver = TuiDriver(program_path, board=board_toml and "b.toml")

    async def drive_screen(pilot):
        for key, expected_pixels in [
            ("m", {(5, 0), (6, 0), (7, 0)}),
            ("t", {(7, 5), (7, 6), (7, 7)}),
            ("m", {(0, 5), (0, 6), (0, 7)}),
            ("c", {(8, 5), (8, 6), (8, 7)}),
        ]:
            await pilot.press(key)
            assert (
                get_lit_pixels(parse_leds(await driver.render_after(pilot, 0.1))) == expected_pixels
            )
        assert "rotate =" not in await driver.render_after(pilot, 0.1)
        assert (
            get_lit_pixels(
                parse_leds(
                    await driver.render_after_save(pilot, program_path, TWO_MODULE_PROGRAM + "\n")
                )
            )
            == expected_pixels
        )
        await pilot.press("b")
        assert "Wrote" in await driver.render_after(pilot, 0.1)

    driver.run_scenario(drive_screen)
    with Pico("b.toml" if board_toml else "my-board-1.toml", program_path) as pico:
        assert get_lit_pixels(pico.picture) == {(8, 5), (8, 6), (8, 7)}
    assert ("# mine" in Path("b.toml").read_text()) == bool(board_toml)


@slow
def test_flip_key_inverts_unpulled_input(program_path):
    program_path.write_text(
        PROGRAM_PREAMBLE + f"b = Pin(14, Pin.IN)\nwhile True: {create_bar_code('1 + b()')}"
    )
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        text = await driver.render_after(pilot, 0.05)
        assert get_bar_length(text) == 1
        assert "no pull" in text
        assert "f flip" in text
        await pilot.press("f")
        assert get_bar_length(await driver.render_after(pilot, 0.05)) == 2
        await pilot.press("b", "1")
        assert get_bar_length(await driver.render_after(pilot, 0.04)) == 1

    driver.run_scenario(drive_screen)
    with Pico("my-board-1.toml", program_path) as pico:
        assert pico.picture[0] == "##......"


def test_wiring_draws_program_parts_and_omits_game_buttons(cli):
    output = cli("wiring", ROOT / "examples/snake/snake.py", "--svg", "a.svg")
    for row in (r"GP10 button, one leg +\| GP10 +\| 14", r"GP15 output, \+ leg.*\| GP15 +\| 20"):
        assert re.search(row, output)
    svg_text = Path("a.svg").read_text()
    assert "Randomize" not in output + svg_text
    assert "GP13, pin 17" in svg_text


def test_wiring_detects_display_pins_or_fails_without_display(cli):
    Path("a.py").write_text(TWO_MODULE_PROGRAM.replace("Pin(5)", "Pin(17)"))
    assert re.search(r"Module 1 CS +\| GP17 +\| 22", cli("wiring", "a.py"))
    Path("a.py").write_text("x = 1")
    assert "never lit the display" in cli.assert_fails("wiring", "a.py")


@slow
def test_documented_program_responds_to_joystick_and_repl(program_path):
    manual_text = (ROOT / "docs/programs.md").read_text(encoding="utf-8")
    program_path.write_text(re.search(r"```py\n(.*?)```", manual_text, re.DOTALL)[1])
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        await driver.render_after(pilot, 0.1)
        await pilot.press("right")
        assert parse_leds(await driver.render_after(pilot, 1))[4] == "....#..."
        await pilot.press("ctrl+c")
        await driver.render_after(pilot, 0.1)
        await pilot.press("x", "enter")
        assert re.search(r">>> x *\n 4 ", await driver.render_after(pilot, 0.1))

    driver.run_scenario(drive_screen)


def test_wiring_warns_about_non_display_bus(cli):
    Path("a.py").write_text(PROGRAM_PREAMBLE)
    assert "not drawn" not in cli.invoke("wiring", "a.py").stderr
    Path("a.py").write_text(PROGRAM_PREAMBLE + "SPI(1, sck=Pin(10), mosi=Pin(11), miso=Pin(12))")
    assert "for a part that is not drawn" in cli.invoke("wiring", "a.py").stderr


def test_wiring_suggests_resistor_for_unpulled_input(cli):
    Path("a.py").write_text(PROGRAM_PREAMBLE + "Pin(15, Pin.IN)")
    assert "resistor of 4.7 k from that pin to GND" in cli.invoke("wiring", "a.py").stderr


def test_screen_reports_missing_show_and_callback_error(program_path):
    program_path.write_text(PROGRAM_PREAMBLE.replace("display.show()", "display.fill(1)"))
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        assert "has sent no picture yet" in await driver.render_after(pilot, 1.5)
        code = "def on_timer(timer):\n    score += 1\nt = Timer(period=50, callback=on_timer)"
        text = await driver.render_after_save(pilot, program_path, PROGRAM_PREAMBLE + code)
        assert re.search(r"mine.py, line 9 .*\n.* score \+= 1 ", text)
        assert "reached its end" in text

    driver.run_scenario(drive_screen)


def test_wiring_detects_pins_of_slow_starting_program(cli):
    Path("a.py").write_text(PROGRAM_PREAMBLE + "time.sleep(8)\nlamp = Pin(15, Pin.OUT)")
    assert "GP15" in cli("wiring", "a.py")


@slow
def test_console_shows_last_line_after_save_changes_its_height(program_path):
    module_path = Path("part.py")
    module_path.write_text("count = 1")
    code = "import part\nfor n in range(30): print('line', n)\n"
    code += "for n in range(part.count): Pin(10 + n, Pin.OUT)\nwhile True: time.sleep(1)"
    program_path.write_text(PROGRAM_PREAMBLE + code)
    driver = TuiDriver(program_path)

    async def drive_screen(pilot):
        await driver.render_after_save(pilot, module_path, "count = 9")
        console = driver.app.controller.console
        console.styles.max_height = console.outer_size.height - 1  # as a later layout pass can
        for _ in range(3):
            await driver.render_after(pilot, 0.05)
        assert console.scroll_y == console.max_scroll_y > 0

    driver.run_scenario(drive_screen)
