import random
from contextlib import nullcontext
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from types import SimpleNamespace

import pytest

from host_sim.backends.circuit.led_matrix import render_frame
from host_sim.backends.virtual_pico import VirtualPico
from host_sim.board.loader import BUILTIN_BOARDS_DIRECTORY, load_board
from host_sim.board.schema import DisplaySettings
from host_sim.diagnostics.calibration import CalibrationWizard
from host_sim.diagnostics.pin_probe import create_display_program
from host_sim.hardware.matrix_layout import MAX_MODULES
from host_sim.hardware.max7219_registers import REG_SHUTDOWN
from host_sim.transport import raw_repl
from support.boards import iterate_layouts
from support.simulated_user import FakeCalibrationUser

SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    ("shape", "sample_size"),
    [
        ((1, 1), 8),
        ((2, 1), 16),
        ((2, 3), 16),
        *(pytest.param(shape, 64, marks=SLOW) for shape in ((1, 1), (4, 1), (1, 3), (4, 4))),
        pytest.param((3, 2), None, marks=SLOW),
    ],
)
def test_wizard_with_simulated_user_detects_every_layout(shape, sample_size):
    board, rng = load_board("classic"), random.Random(1)
    layouts = list(iterate_layouts([shape]))
    rng.shuffle(layouts)
    for index, actual in enumerate(layouts[:sample_size]):
        pico = VirtualPico({}, replace(board, display=actual).wiring)

        def show_through_spi(digits_by_chip, pico=pico):
            pico.write_or_delete_file(
                "main.py", create_display_program(board, digits_by_chip).encode()
            )
            pico.power_up()
            pico.run(100)

        def write_registers(digits_by_chip, pico=pico):  # much faster than running a program
            chips = pico.display.chain.chips
            for chip, digits in zip_longest(chips, digits_by_chip, fillvalue=bytes(8)):
                # Digits 0 to 7, then Decode Mode, Intensity, Scan Limit and Shutdown.
                chip.registers[1 : REG_SHUTDOWN + 1] = digits + bytes([0, 2, 7, 1])

        show_digits = write_registers if index > 3 else show_through_spi
        wizard = CalibrationWizard(
            show_digits, FakeCalibrationUser(pico.display.render_frame), "check"
        )
        detected = wizard.run(DisplaySettings())
        assert all(pad.output_level is None for pad in pico.pads)
        pico.power_off()
        chain = pico.display.chain
        # Different settings can describe the same wiring, so compare the rendered frames.
        for chip in chain.chips:
            chip.registers[1:9] = rng.randbytes(8)
        assert render_frame(detected, chain) == render_frame(actual, chain), actual


@pytest.fixture
def pico_calls(monkeypatch):
    """Replace the connection with a fake, and return the list that records its calls."""
    calls = []
    fake_connection = SimpleNamespace(
        is_disconnected=False, exec=calls.append, restart=lambda: calls.append("restart")
    )
    monkeypatch.setattr(
        raw_repl, "PicoConnection", lambda serial_port: nullcontext(fake_connection)
    )
    monkeypatch.setattr(raw_repl.serial_ports, "open_port", nullcontext)
    return calls


STRIP_ANSWERS = "4\n1\nLeft\nbottom\nleft\nyes\n"
CUSTOM_BOARD_TEXT = "# Mine, caf\xe9\r\n[display]\r\nacross = 2  # for now\r\nbrightness = 7\r\n"
CUSTOM_BOARD_TEXT += "\r\n[game]\r\nstep_ms = 50\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_calibrate_preserves_comments_keys_and_encoding(cli, pico_calls, encoding):
    Path("b.toml").write_bytes(CUSTOM_BOARD_TEXT.encode(encoding))
    cli("calibrate", "--board", "b.toml", input=STRIP_ANSWERS)
    assert load_board("b.toml").display == DisplaySettings(
        4, 1, "icstation", 0, "top-left", brightness=7
    )
    text = Path("b.toml").read_bytes().decode(encoding)
    assert set(CUSTOM_BOARD_TEXT.replace("= 2", "= 4").split("\r\n")) <= set(text.split("\r\n"))
    assert pico_calls[-1] == "restart"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "utf-16-le"])
def test_calibrate_preserves_byte_order_mark(cli, pico_calls, encoding):
    header = "\ufeff# \u010d\n[display]\n".encode(encoding)
    Path("b.toml").write_bytes(header)
    cli("calibrate", "--board", "b.toml", input=STRIP_ANSWERS)
    assert Path("b.toml").read_bytes().startswith(header + "across = 4\n".encode(encoding))


def test_calibrate_read_only_file_reports_settings_without_writing(cli, pico_calls):
    Path("b.toml").write_text("")
    Path("b.toml").chmod(0o444)
    message = cli.assert_fails("calibrate", "--board", "b.toml", input=STRIP_ANSWERS)
    assert "across = 4" in message
    assert "write-protected" in message
    assert Path("b.toml").read_text() == ""


@pytest.mark.parametrize(
    "text",
    [
        "display = {brightness = 7}",
        "display.brightness = 7\ndisplay.snake = True\n[game]\nstep_ms = 50",
        "[display]\nbrightness = 7",
    ],
)
def test_calibrate_updates_every_toml_table_syntax(cli, pico_calls, text):
    Path("b.toml").write_text(text)
    cli("calibrate", "--board", "b.toml", input=STRIP_ANSWERS)
    assert load_board("b.toml").display == DisplaySettings(
        4, 1, "icstation", 0, "top-left", brightness=7
    )


def test_calibrate_writes_and_resets_optional_layout_keys(cli, pico_calls):
    Path("b.toml").write_text("")
    answers = "2 2 other left top top right top no yes"
    cli("calibrate", "--board", "b.toml", input="\n".join(answers.split()) + "\n")
    expected = DisplaySettings(
        2, 2, input="top-left", snake=True, chain="columns", snake_turned=False
    )
    assert load_board("b.toml").display == expected
    cli("calibrate", "--board", "b.toml", input=STRIP_ANSWERS)
    assert load_board("b.toml").display == DisplaySettings(4, 1, "icstation", 0, "top-left")


def test_calibrate_builtin_board_saves_copy_without_overwriting(cli, pico_calls):
    original = (BUILTIN_BOARDS_DIRECTORY / "classic.toml").read_bytes()
    Path("my-classic.toml").write_text("# taken")
    assert "my-classic-2.toml" in cli("calibrate", "--board", "classic", input=STRIP_ANSWERS)
    assert (BUILTIN_BOARDS_DIRECTORY / "classic.toml").read_bytes() == original
    assert Path("my-classic.toml").read_text() == "# taken"
    copied_board = load_board("my-classic-2.toml")
    assert copied_board.pins == load_board("classic").pins
    assert replace(copied_board.display, module="fc16", input="top-right") == DisplaySettings(
        across=4
    )


@pytest.mark.parametrize(
    ("answers", "expected_message"),
    [
        ("1 1 top bottom", "answers are inconsistent"),
        ("1 2 top top left right", "answers are inconsistent"),
        ("1 1 top left no", "answers are inconsistent"),
        ("2 1 other", "not as expected"),
        ("1 1 top left yes", "across = 1, down = 1"),  # the pattern would no longer fit
        ("1 1 nothing", "led-life check --board b.toml"),
        ("1 2 nothing", "led-life check"),
        ("1 1 top left nothing_is_lit", "led-life check"),
        ("1 1 top", "Stopped before the end"),  # Ctrl-C or Ctrl-D
    ],
)
def test_calibrate_failure_leaves_board_file_unchanged(cli, pico_calls, answers, expected_message):
    original_text = CUSTOM_BOARD_TEXT + 'pattern = "tumbler"\n'
    Path("b.toml").write_bytes(original_text.encode())
    stdin_text = answers.replace(" ", "\n").replace("_", " ") + "\n"
    result = cli.invoke("calibrate", "--board", "b.toml", input=stdin_text)
    assert result.exit_code != 0
    assert expected_message in result.stderr
    assert Path("b.toml").read_bytes() == original_text.encode()
    assert pico_calls[-1] == "restart"


def test_calibrate_rejects_module_count_out_of_range(cli, pico_calls):
    Path("b.toml").write_text("")
    count_answers = f"{MAX_MODULES + 1}\n0\n{MAX_MODULES}\n2\n"  # the last is one row too many
    output = cli(
        "calibrate", "--board", "b.toml", input=count_answers + "1\nleft\ntop\nright\nyes\n"
    )
    assert output.count("is not") == 3
    assert load_board("b.toml").display == DisplaySettings(across=MAX_MODULES, input="top-left")


def test_calibrate_rotated_module_saves_rotation(cli, pico_calls):
    Path("b.toml").write_text("")
    cli("calibrate", "--board", "b.toml", input="1\n1\nleft\ntop\nyes\n")
    assert load_board("b.toml").display.rotate in (90, 180, 270)
