"""Tests of the TUI controllers without a terminal: reloads, action queues, errors and keys."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from host_sim.backends.circuit.part_models import Knob
from host_sim.common.errors import UserError
from host_sim.payload.builder import PayloadRequest, build_payload
from host_sim.simulator.actions import PowerUp, SetButtons, create_press
from host_sim.simulator.session import SimulatorSession
from host_sim.tui import key_bindings
from host_sim.tui.game_controller import GameController
from host_sim.tui.playback import PlaybackClock
from host_sim.tui.program_controller import ProgramController
from support.picos import PROGRAM_PREAMBLE, wait_for_startup

IDLE_LOOP = "\nwhile True: button(); time.sleep_ms(10)"


class ControllerHarness:
    """A controller for the program `code`, or for the game if it is None, on a fake clock."""

    def __init__(self, code, board=None):
        self.now_s = 0.0
        if code is not None:
            Path("mine.py").write_text(PROGRAM_PREAMBLE + code)
        self.session = SimulatorSession(
            PayloadRequest(board, None if code is None else Path("mine.py")), seed=1
        )
        self.playback = PlaybackClock(lambda: self.now_s)
        self.has_quit = False
        controller_class = GameController if code is None else ProgramController
        self.controller = controller_class(
            self.session, self.playback, lambda: setattr(self, "has_quit", True)
        )
        self.session.pico.power_up()
        wait_for_startup(self.session.pico)
        self.advance_time(0.05)

    def advance_time(self, duration_s):
        self.now_s += duration_s
        session, controller = self.session, self.controller
        self.playback.advance_to_now(session.pico, is_frozen=False)
        controller.warning_tracker.report_new_warnings(has_failed=False)
        controller.parts_panel.set_snapshot(session.get_snapshot(), session.board.pins)
        controller.line_editor.sync_with_pico(session.pico)

    def press_keys(self, *key_names):
        for key_name in key_names:
            self.controller.handle_key(key_name, key_name if len(key_name) == 1 else None)
            self.advance_time(0.25)

    def save_program(self, code):
        Path("mine.py").write_text(PROGRAM_PREAMBLE + code)
        self.session.reload(build_payload(self.session.program.request))
        self.controller.reset_state()
        self.advance_time(0.2)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("intermediate_code", ["if x = 1: pass", "pass"])
def test_reload_keeps_file_modified_by_program(intermediate_code):
    Path("best.txt").write_text("0")
    Path("font.txt").write_text("abc")
    read_code = "print(open('best.txt').read(), open('font.txt').read())\n"
    harness = ControllerHarness(read_code + "with open('best.txt', 'w') as file: file.write('99')")
    harness.save_program(intermediate_code)
    assert harness.session.pico.files["best.txt"] == b"99"
    assert "font.txt" not in harness.session.pico.files
    harness.save_program(read_code)
    assert harness.session.pico.console == "99 abc\n"
    Path("best.txt").write_text("1")
    harness.save_program(read_code)
    assert harness.session.pico.console == "1 abc\n"


@pytest.mark.parametrize("board", [None, "b.toml"])
def test_reload_keeps_knob_position_after_failed_program(board):
    Path("b.toml").write_text("[parts]\nspeed = { knob = 26 }")
    code = "knob = machine.ADC(26)\nwhile True: knob.read_u16(); time.sleep_ms(10)"
    harness = ControllerHarness(code, board)
    harness.press_keys(".", ".", ".", ",")
    for text in (code + " ", "oops", code):
        harness.save_program(text)
    assert harness.session.pico.breadboard.get_part(Knob, 26).position == 0.6


def test_action_queue_when_full_drops_presses_but_not_releases():
    harness = ControllerHarness(IDLE_LOOP)
    for _ in range(50):
        harness.playback.enqueue_part_actions(*create_press((9,)))
    harness.playback.enqueue_part_actions(SetButtons((9,), is_pressed=True))
    harness.playback.enqueue_part_actions(SetButtons((9,), is_pressed=False))
    harness.playback.enqueue_part_actions(SetButtons((9,), is_pressed=True))
    harness.advance_time(2)
    assert harness.session.pico.breadboard.pressed_pins == {9}
    for _ in range(50):
        harness.playback.enqueue_part_actions(
            SetButtons((9,), is_pressed=True), SetButtons((9,), is_pressed=True)
        )
    harness.playback.enqueue_part_actions(SetButtons((9,), is_pressed=False))
    harness.advance_time(2)
    assert not harness.session.pico.breadboard.pressed_pins


def test_error_report_shows_innermost_user_line():
    Path("helper.py").write_text("def dim(display):\n    display.brightness(99)")
    harness = ControllerHarness("import helper\nhelper.dim(display)")
    error = harness.session.get_error()
    assert error.location == "helper.py, line 2"
    assert error.code == "display.brightness(99)"
    assert error.message == "ValueError: Brightness out of range"


def test_layout_keys_do_not_repeat_wiring_warning():
    Path("notes.txt").write_text("")
    harness = ControllerHarness(
        "Pin(14, Pin.IN, Pin.PULL_UP)\ndef read(): open('Notes.txt')" + IDLE_LOOP
    )
    console_text = harness.controller.console.text
    assert "notes.txt" in console_text
    assert "wired itself" in console_text
    harness.press_keys("t", "m", "c")
    assert harness.controller.console.text == console_text


@pytest.mark.parametrize("code", [None, IDLE_LOOP])
def test_bindings_have_unique_keys_and_help_fits_80x24(code):
    bindings = ControllerHarness(code).controller.get_main_bindings()
    key_names = [key_name for binding in bindings for key_name in binding.key_names.split()]
    assert len(key_names) == len(set(key_names))
    lines = key_bindings.format_help(bindings).splitlines()
    assert len(lines) <= 22
    assert max(map(len, lines)) <= 76
    assert any(line.startswith("arrows") and "board file" in line for line in lines)


def test_gif_of_growing_display_keeps_first_module_on_right(cli):
    from PIL import Image

    resize_code = (
        "display.fill(1); display.show(); time.sleep(1)\nmax7219.Matrix8x8(spi, Pin(5), 2).show()"
    )
    Path("mine.py").write_text(PROGRAM_PREAMBLE + resize_code)
    cli("sim", "mine.py", "--script", "wait 2", "--gif", "a.gif")
    with Image.open("a.gif") as gif:
        red_channel = gif.convert("RGB").getchannel("R")
    left, right = (
        red_channel.crop((x, 0, x + red_channel.width // 2, red_channel.height))
        for x in (0, red_channel.width // 2)
    )
    assert left.getextrema()[1] < right.getextrema()[1]


def format_status(harness):
    return " ".join(filter(None, harness.controller.list_status_fields(0)))


def test_game_keys_press_and_hold_buttons():
    harness = ControllerHarness(None)
    for key, wait_s, expected_state in [
        ("S", 0, "running"),
        ("space", 0, "stopped"),
        ("g", 1, "gallery"),
        ("r", 0, "gallery"),
        ("a", 1, "ambient"),
        ("r", 0, "stopped"),
        ("b", 1, "settings"),
        ("t", 1, "test picture"),
        ("s", 0, "running"),
        ("d", 3, "drawing"),
    ]:
        harness.press_keys(key)
        harness.advance_time(wait_s)
        assert expected_state in format_status(harness), f"after key {key}"
        assert harness.session.pico.breadboard.pressed_pins == ({8} if key == "g" else set())
    assert format_status(harness) == "drawing"


def test_gallery_hold_is_released_by_another_key():
    harness = ControllerHarness(None)
    harness.press_keys("g")
    harness.advance_time(1)
    assert format_status(harness) == "generation 0 population 0 gallery glider"
    harness.press_keys("s")
    assert harness.session.pico.breadboard.pressed_pins == set()
    assert "running" in format_status(harness)


def test_pattern_editor_draws_with_arrows_and_plays():
    harness = ControllerHarness(None)
    harness.press_keys("e", "c", "enter")
    assert "Light an LED first" in harness.controller.console.text
    harness.press_keys("space", "left", "space", "up", "space", "space", "down", "down", "space")
    harness.press_keys(*5 * ["right"], "space")
    expected_picture = (*4 * ["........"], "...##...", "#..#....", "........", "........")
    harness.press_keys("w", "enter")
    assert harness.controller.pattern_editor is None
    assert harness.session.pico.picture == expected_picture
    assert Path("picture-1.cells").read_text().split()[-2:] == ["...OO", "O..O."]
    harness.press_keys("e", "c", "escape")
    assert harness.controller.pattern_editor is None
    assert harness.session.pico.picture == expected_picture


def test_playback_keys_pause_step_and_scale_time():
    harness = ControllerHarness(
        "while True: display.scroll(1, 0); display.pixel(0, 0, 1); display.show(); time.sleep(1)"
    )
    pico, playback = harness.session.pico, harness.playback

    def measure_playback(*key_names):
        """Press `key_names`, and return the elapsed virtual time in ms and the playback status."""
        start_ms = pico.now_ms
        harness.press_keys(*key_names)
        return round(pico.now_ms - start_ms), playback.format_status()

    assert measure_playback("p") == (0, "clock paused")
    assert measure_playback("n")[1] == "clock paused"
    assert pico.picture[0] == "##......"
    assert measure_playback("p") == (250, "")
    assert measure_playback("+") == (500, "x2")
    assert measure_playback("-", "-") == (375, "x1/2")
    assert measure_playback(*8 * "-")[1] == "x1/16"
    harness.press_keys("p", "ctrl+r")
    assert not playback.is_paused


def test_ctrl_c_opens_repl_with_line_editing():
    harness = ControllerHarness("x = 12" + IDLE_LOOP)
    console = harness.controller.console
    harness.session.pico.on_print = console.write
    harness.press_keys("ctrl+c")
    harness.press_keys(
        "enter", *"x+4q", "backspace", "left", "left", "left", "delete", "2", "right", "1"
    )
    assert harness.controller.line_editor.render_line(">", 80).plain == ">2+14"
    harness.press_keys("enter", "up", "up", "down", "up", "0", "enter", *"if x:", "enter")
    assert "\n16\n" in console.text
    assert "\n142\n" in console.text
    assert harness.controller.line_editor.render_line(">", 80).plain == ">     "
    harness.controller.handle_paste("print(x)\r\n\r\n")
    harness.press_keys("escape")
    assert console.text.endswith("12\n>>> ")
    assert not harness.has_quit
    harness.press_keys("?", "x", "h", "q")
    assert not harness.controller.is_help_open
    assert harness.has_quit


def test_line_editor_opens_on_input_and_closes_on_enter():
    harness = ControllerHarness("print(input() * 2)" + IDLE_LOOP)
    harness.press_keys("q", " ", "enter")
    assert harness.session.pico.console == "q \nq q \n"
    assert not harness.controller.line_editor.is_open


def test_game_quits_on_second_ctrl_c():
    harness = ControllerHarness(None)
    harness.press_keys("ctrl+c")
    assert not harness.has_quit
    harness.press_keys("ctrl+c")
    assert harness.has_quit


INPUT_LOGGER = """
seen, sticks = None, [machine.ADC(26), machine.ADC(27), machine.ADC(28)]
pins = [button, Pin(14, Pin.IN, Pin.PULL_UP), Pin(15, Pin.IN, Pin.PULL_UP)]
while True:
    now = [1 - pin() for pin in pins] + [stick.read_u16() // 6000 for stick in sticks]
    if now != seen:
        print(*now, sep=",")
    seen = now
    time.sleep_ms(20)
"""


@pytest.mark.parametrize(
    ("key_names", "first_change"),
    [
        ("s", "1,0,0,5,5,5"),
        ("1", "0,1,0,5,5,5"),
        ("2", "0,0,1,5,5,5"),
        ("up", "0,0,1,5,5,5"),
        ("left", "0,0,0,5,0,5"),
        ("down", "0,0,0,5,5,10"),
        ("j down", "0,0,0,5,10,5"),
        ("j j j j left", "0,0,0,5,10,5"),
        ("k .", "0,0,0,5,10,5"),
        ("k k <", "0,0,0,5,5,0"),
    ],
)
def test_part_keys_change_inputs_then_restore_them(key_names, first_change):
    parts = "fire = { button = 14 }\nUp = { button = 15 }\nspeed = { knob = 26 }\n"
    parts += "x = { knob = 27, rest = 0.5 }\ny = { knob = 28, rest = 0.5 }"
    Path("b.toml").write_text("[parts]\n" + parts)
    harness = ControllerHarness(INPUT_LOGGER, "b.toml")
    harness.press_keys(*key_names.split())
    assert harness.session.pico.console.split() == ["0,0,0,5,5,5", first_change, "0,0,0,5,5,5"]


def test_parts_panel_lists_parts_with_keys():
    harness = ControllerHarness(
        "machine.PWM(16, freq=440, duty_u16=99)\nPin(17, Pin.OUT).on()" + INPUT_LOGGER
    )
    assert [line.plain.split() for line in harness.controller.parts_panel.render_rows(80)] == [
        ["s", "GP9", "1", "GP14", "2", "GP15"],
        ["●", "GP16", "440", "Hz", "●", "GP17", ",.", "GP26", "←→", "─────●─────"],
        ["k", "GP27", "↑↓", "─────●─────", "k", "GP28", "─────●─────"],
    ]


def test_board_file_records_layout_and_active_level_changes():
    harness = ControllerHarness("Pin(14, Pin.IN)\nmax7219.Matrix8x8(spi, Pin(5), 2).show()")
    assert format_status(harness) == "0 lit mine.py reached its end"
    assert ("f", "flip inputs") in key_bindings.list_footer_labels(
        harness.controller.get_main_bindings()
    )
    harness.press_keys("f", "c", "m", "b")
    assert format_status(harness) == "module parola input top-left reached its end"
    board_text = Path("my-board-1.toml").read_text()
    assert board_text.split("[display]\n")[1].splitlines() == [
        "across = 2",
        'module = "parola"',
        'input = "top-left"',
        "[parts]",
        "button14 = { button = 14 }",
    ]
    assert "give --board my-board-1.toml" in harness.controller.console.text


def create_mouse_event(x, y=0):
    return SimpleNamespace(x=x, y=y)


def test_mouse_holds_button_and_drags_knob():
    Path("b.toml").write_text("[parts]\nfire = { button = 14 }\nx = { knob = 27, rest = 0.5 }")
    harness = ControllerHarness(INPUT_LOGGER.replace("button, ", ""), "b.toml")
    panel, pico, captures = harness.controller.parts_panel, harness.session.pico, []
    panel.capture_mouse, panel.release_mouse = lambda: captures.append(1), captures.pop
    panel.render_rows(55)  # two parts per row: Start/Stop and fire, then x

    def send_mouse_event(handler, *offset):
        """Call `handler`, and return the pressed pins, knob position and mouse capture count."""
        handler(create_mouse_event(*offset))
        harness.advance_time(0.3)
        return (
            pico.breadboard.pressed_pins,
            pico.breadboard.get_part(Knob, 27).position,
            len(captures),
        )

    assert (
        send_mouse_event(panel.on_mouse_down, 53)
        == send_mouse_event(panel.on_mouse_down, 30, 1)
        == (set(), 0.5, 0)
    )
    assert (
        send_mouse_event(panel.on_mouse_down, 30)
        == send_mouse_event(panel.on_mouse_move, 20)
        == ({14}, 0.5, 1)
    )
    assert send_mouse_event(panel.on_mouse_up, 0) == (set(), 0.5, 0)
    assert send_mouse_event(panel.on_mouse_down, 16, 1) == (set(), 0.2, 1)
    assert send_mouse_event(panel.on_mouse_move, 70) == (set(), 1, 1)
    assert (
        send_mouse_event(panel.on_mouse_up, 0)
        == send_mouse_event(panel.on_mouse_move, 14)
        == (set(), 0.5, 0)
    )


@pytest.mark.parametrize(
    ("board", "expected_path", "expected_text"),
    [(None, "my-board-1.toml", "# The default board suits"), ("b.toml", "b.toml", '"generic"')],
)
def test_write_board_key_creates_or_updates_board_file(board, expected_path, expected_text):
    Path("b.toml").write_text("")
    harness = ControllerHarness(IDLE_LOOP, board)
    harness.press_keys(*"tb" if board else "b")
    assert expected_text in Path(expected_path).read_text()
    assert harness.controller.console.text.startswith(f"Wrote {expected_path}.")


def test_console_message_starts_new_line_without_blank_line():
    console = ControllerHarness(IDLE_LOOP).controller.console
    for text in "", "a", "b\n":
        console.write(text)
        console.write_message("Hi.")
    assert console.text == "Hi.\na\nHi.\nb\nHi.\n"


def test_reset_releases_buttons():
    harness = ControllerHarness(None)
    harness.press_keys("g", "ctrl+r", "enter", "tab", "1")
    assert harness.session.pico.breadboard.pressed_pins == set()
    assert harness.controller.line_editor.render_line("", 80).plain == "    1 "


def test_unsupported_feature_error_has_source_line():
    error = ControllerHarness("machine.lightsleep()").session.get_error()
    assert error.location == "mine.py, line 8"
    assert error.code == "machine.lightsleep()"


def test_power_up_fails_if_firmware_never_enables_display():
    session = SimulatorSession(PayloadRequest())
    session.pico.write_or_delete_file("main.py", b"print('hello')")
    with pytest.raises(UserError, match=r"(?s)never lit the display.* It printed:\nhello"):
        session.run_action(PowerUp())


def test_capture_picture_excludes_blinking_cursor():
    harness = ControllerHarness(None)
    harness.press_keys("d")
    harness.advance_time(3.2)
    harness.press_keys("s", "r")
    assert any(
        harness.advance_time(0.05) or harness.session.pico.picture[0] == "##......"
        for _ in range(12)
    )
    harness.press_keys("e")
    assert harness.controller.pattern_editor.picture[0] == "#......."


def test_knob_click_selects_knob_for_keys():
    Path("b.toml").write_text("[parts]\na = { knob = 26 }\nb = { knob = 27 }")
    harness = ControllerHarness(
        "knobs = machine.ADC(26), machine.ADC(27)\nwhile True: time.sleep(1)", "b.toml"
    )
    panel = harness.controller.parts_panel
    panel.capture_mouse = lambda: None
    panel.on_mouse_down(create_mouse_event(0, len(panel.render_rows(30)) - 1))
    harness.press_keys(".")
    assert harness.session.pico.breadboard.knob_positions == {26: 0.5, 27: 0.55}


def test_status_line_shows_module_rotation():
    harness = ControllerHarness("")
    harness.press_keys("t", "t", "t")
    assert "rotate " in format_status(harness)


def test_reload_powers_off_previous_pico():
    harness = ControllerHarness(IDLE_LOOP)
    old_pico = harness.session.pico
    harness.save_program(IDLE_LOOP + " ")
    assert not old_pico.processor.is_powered
    assert harness.session.pico.processor.is_powered


def test_typed_knob_position_is_exact_and_invalid_one_is_reported():
    harness = ControllerHarness(
        "knob = machine.ADC(26)\nwhile True: knob.read_u16(); time.sleep(0.1)"
    )
    harness.press_keys("v", "7", "enter")
    assert "must be from 0 to 1, not 7" in harness.controller.console.text
    harness.press_keys(*"0.1234", "enter")
    assert harness.session.pico.breadboard.knob_positions == {26: 0.1234}
    assert not harness.controller.line_editor.is_open
