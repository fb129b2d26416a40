import re
import sys
from pathlib import Path

import pytest
from PIL import Image

from host_sim.backends.factory import create_options
from host_sim.cli import main, simulator_commands
from support import ROOT


def test_sim_script_prints_each_new_frame(cli):
    stdout = cli("sim", "--pattern", "blinker", "--script", "Press Start\n wait 1.5;;")
    assert re.sub(r"t=1\.0[0-4]\d", "t=1.0..", stdout) == (
        "t=0.000\n........\n........\n........\n..###...\n........\n........\n........\n........\n\n"
        "t=1.0..\n........\n........\n...#....\n...#....\n...#....\n........\n........\n........\n\n"
    )


def test_sim_reboot_prints_only_changed_frames(cli):
    stdout = cli(
        "sim", "--pattern", "toad", "--script", "reboot; wait 1; reboot both; wait 1; reboot"
    )
    times_s = [float(time_s) for time_s in re.findall("t=(.*)", stdout)]
    assert times_s == pytest.approx([0, 1.25, 2.5], abs=0.1)  # startup takes about 0.2 s


@pytest.mark.slow
def test_sim_without_terminal_runs_ten_seconds_determined_by_seed(cli, monkeypatch):
    # Undo the seed_all_picos fixture, so that a run without --seed is random.
    monkeypatch.setattr("host_sim.backends.factory.create_options", create_options)
    assert cli("sim", "--seed", 5) == cli("sim", "--seed", 5, "--script", "press start; wait 10")
    assert len({cli("sim", "--seed", 5), cli("sim", "--seed", 6), cli("sim"), cli("sim")}) == 4


@pytest.mark.parametrize(
    "step",
    [
        "jump",
        "press",
        "press reset",
        "hold start",
        "wait -1",
        "wait nan",
        "wait 1e9",
        "wait 99999999",
    ],
)
def test_sim_invalid_script_step_is_rejected_before_running(cli, step):
    result = cli.invoke("sim", "--script", f"press start; {step}")
    assert result.exit_code == 1
    assert result.stdout == ""
    assert repr(step) in result.stderr


def test_sim_gif_frame_durations_match_script(cli):
    script = "wait 0.49; press start; wait 2.7"
    cli("sim", "--pattern", "glider", "--seed", 1, "--script", script, "--gif", "a.gif")
    with Image.open("a.gif") as gif:
        durations_ms = [gif.seek(index) or gif.info["duration"] for index in range(gif.n_frames)]
    assert 1490 <= durations_ms[0] <= 1540
    assert durations_ms[1:] == [1000, 790]


@pytest.mark.slow
def test_sim_gif_over_frame_limit_is_not_written(cli):
    assert "2,000 frames" in cli.assert_fails(
        "sim", "--pattern", "toad", "--script", "press start; wait 9999", "--gif", "a.gif"
    )
    assert not Path("a.gif").exists()


def test_sim_uf2_without_emulator_gives_install_hint(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "host_sim.backends.emulated_pico", raising=False)
    monkeypatch.setitem(sys.modules, "rp2040py.boards", None)
    assert '".[emulator]"' in cli.assert_fails("sim", "--uf2", "game.uf2")


def test_sim_program_writes_frames_to_stdout_and_prints_to_stderr(cli):
    program = ROOT / "examples/scroller/scroller.py"
    result = cli.invoke("sim", program, "--board", "strip", "--script", "wait 1")
    assert result.exit_code == 0
    assert result.stderr == "Scrolling HELLO\n"
    assert result.stdout.count("t=") > 20


PROGRAM_TEMPLATE = (
    "from machine import *\nimport max7219\nd = max7219.Matrix8x8({}, Pin(5), 1)\nd.show()\n"
)
DEFAULT_PROGRAM = PROGRAM_TEMPLATE.format("SPI(0, sck=Pin(2), mosi=Pin(3))")


@pytest.mark.parametrize(
    "settings", ["10_000_000, polarity=1, phase=0", "20_000_000", "20_000_000, polarity=1"]
)
def test_sim_spi_out_of_spec_works_with_one_warning(cli, settings):
    spi = f"SPI(0, {settings}, sck=Pin(2), mosi=Pin(3))"
    Path("a.py").write_text(PROGRAM_TEMPLATE.format(spi) + "d.fill(1)\nd.show()")
    result = cli.invoke("sim", "a.py")
    assert result.exit_code == 0
    assert result.stdout.count("#") == 64
    assert result.stderr.count("Note:") == 1


@pytest.mark.parametrize(
    ("code", "options", "expected_error"),
    [
        (
            DEFAULT_PROGRAM + "print('\\x1b[2J')\n[][0]",
            "",
            "\\x1b[2J\nError: The program failed:\nTraceback",
        ),
        (DEFAULT_PROGRAM + "I2S(0)", "", "Add --emulate"),
        (PROGRAM_TEMPLATE.format("SPI(0)"), "--board pico", "with CLK on GP18, DIN on GP19"),
        (
            "import machine; machine.SPI(0)",
            "--board pico",
            "never lit the display, which the board wires with CLK on GP2",
        ),
        ("import machine; machine.SPI(0)", "", "nothing was sent to a MAX7219 on any pin"),
        (DEFAULT_PROGRAM, "--pattern glider", "--pattern is for the game"),
        (DEFAULT_PROGRAM, "--uf2 a.uf2", "its own program"),
        (DEFAULT_PROGRAM, "--gif a.py", "would overwrite"),
    ],
)
def test_sim_program_failure_is_reported_once(cli, code, options, expected_error):
    Path("a.py").write_text(code)
    result = cli.invoke("sim", "a.py", "--seed", 1, *options.split())
    assert result.exit_code == 1
    assert result.stderr.count(expected_error) == 1


def test_sim_invalid_program_path_is_rejected(cli):
    Path("a.rle").write_text("o!")
    assert "no program b.py" in cli.assert_fails("sim", "b.py")
    assert "after --pattern" in cli.assert_fails("sim", "a.rle")
    assert "has no main.py" in cli.assert_fails("sim", ".")
    Path("main.py").write_text(DEFAULT_PROGRAM)
    Path("max7219.pdf").write_text("not a driver")
    assert "t=0.000" in cli("sim", ".")
    Path("film.mp4").write_bytes(bytes(2**20))
    assert "limit of 1 MiB" in cli.assert_fails("sim", ".")


def test_sim_game_exception_exits_with_one_traceback(cli, firmware_copy):
    loop_path = firmware_copy / "loop.py"
    loop_path.write_text(loop_path.read_text().replace('print("LED Life is ready.")', "1 / 0"))
    assert cli.invoke("sim").exit_code == 1
    assert cli.invoke("sim").stderr.count("ZeroDivisionError") == 1


def test_sim_gif_shows_brightness(cli):
    Path("a.py").write_text(
        DEFAULT_PROGRAM + "import time\nd.fill(1)\nd.show()\n"
        "for level in (0, 1, 4, 15):\n d.brightness(level)\n time.sleep(1)"
    )
    assert cli("sim", "a.py", "--gif", "a.gif").count("t=") == 1
    with Image.open("a.gif") as gif:
        red_levels = [
            gif.seek(index) or gif.convert("RGB").getpixel((16, 16))[0]
            for index in range(gif.n_frames)
        ]
    assert red_levels == sorted(set(red_levels))
    assert len(red_levels) == 4


def test_sim_script_reports_brightness_changes(cli):
    assert cli.invoke("sim", "--script", "press start; wait 1").stderr == ""
    stderr = cli.invoke("sim", "--script", "hold both 1.1; press start; press start").stderr
    assert "The brightness moved between 2 and 8, and ended at 8." in stderr


def test_sim_assignment_to_pin_value_gives_hint(cli):
    Path("a.py").write_text("from machine import Pin\nPin(15, Pin.OUT).value = 1")
    assert "Write .value(...), with no =." in cli.invoke("sim", "a.py", "--script", "wait 1").stderr


def test_sim_invalid_gif_path_is_rejected_before_running(cli):
    Path("dot.py").write_text("mine")
    Path("fails.py").write_text("1 / 0")
    result = cli.invoke("sim", "fails.py", "--script", "wait 1", "--gif", "dot.py")
    assert result.exit_code == 1
    assert result.stdout == ""
    assert Path("dot.py").read_text() == "mine"
    assert "dot.py" in result.stderr
    assert "ZeroDivisionError" not in result.stderr


@pytest.mark.parametrize(("script", "expected_call_count"), [(None, 1), ("wait 0.1", 0)])
def test_sim_in_terminal_opens_tui_unless_script_is_given(monkeypatch, script, expected_call_count):
    tui_calls = []
    monkeypatch.setattr(
        simulator_commands, "_run_tui", lambda *arguments: tui_calls.append(arguments)
    )
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    main(["sim", *(["--script", script] if script else [])], standalone_mode=False)
    assert len(tui_calls) == expected_call_count
