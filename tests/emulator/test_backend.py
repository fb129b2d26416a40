"""Tests of the official MicroPython image on an emulated RP2040, through mpremote.

A boot takes seconds of wall time, so each test covers one long scenario.
"""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from bench.cable import serve_serial_port
from host_sim.board.loader import load_board
from host_sim.diagnostics.calibration import calibrate_display
from host_sim.payload.manifest import add_manifest
from host_sim.toolchain.littlefs_image import bundle_files
from support.boards import create_board
from support.emulator_factories import build_precompiled_firmware
from support.picos import press_with_bounce, record_frames, wait_for_startup
from support.reference_life import step_picture
from support.simulated_user import FakeCalibrationUser


def assert_buttons_control_game(pico):
    pins, rng, frames = pico.board.pins, random.Random(1), record_frames(pico)
    assert "#" in "".join(pico.picture)
    pico.set_button(pins.start_stop, is_pressed=True)
    pico.run(1)
    pico.set_button(pins.start_stop, is_pressed=False)
    pico.run(30)
    assert not pico.led

    for press_count in range(1, 6):
        press_with_bounce(pico, pins.randomize, rng)
        assert len(frames) == press_count
    expected, pressed_ms = pico.picture, pico.now_ms
    frames.clear()
    press_with_bounce(pico, pins.start_stop, rng)
    pico.run(3000)
    assert pico.led
    press_with_bounce(pico, pins.start_stop, rng)
    pico.run(1100)
    assert not pico.led
    assert len(frames) == 3
    for generation, (time_ms, picture) in enumerate(frames, 1):
        expected = step_picture(expected)
        assert picture == expected
        assert 0 <= time_ms - pressed_ms - 1000 * generation <= 25


@pytest.mark.parametrize("model", ["pico-w"])
def test_sim_runs_script_on_pico_w_uf2(image, cli):
    Path("game.uf2").write_bytes(
        bundle_files(image, build_precompiled_firmware(load_board("strip")))
    )
    stdout = cli(
        "sim", "--board", "strip", "--uf2", "game.uf2", "--script", "wait 1; press start; wait 0.5"
    )
    times, pictures = zip(
        *((block.split()[0], tuple(block.split()[1:])) for block in stdout.split("\n\n")[:-1]),
        strict=True,
    )
    assert [time[:5] for time in times] == ["t=0.0", "t=1.2", "t=1.5"]
    assert pictures[1:] == tuple(map(step_picture, pictures[:-1]))


def test_flash_replaces_running_game_despite_shadowing_modules(create_emulated_pico, flash):
    board = load_board("classic")
    user_files = dict.fromkeys(("random.py", "binascii.py", "lib/json.py"), b"1 / 0\n")
    user_files |= dict.fromkeys(("hashlib.py", "max7219.py"), b"mine = 1\n")
    user_files["boot.py"] = b"import hashlib, max7219\nprint('Error: no sensor')\n"
    old_firmware = build_precompiled_firmware(
        replace(board, game=replace(board.game, ambient=True))
    )
    pico = create_emulated_pico(
        board, user_files | add_manifest(old_firmware | {"lib/ledlife/retired.py": b"pass\n"})
    )
    wait_for_startup(pico)
    pico.run(300)
    assert pico.led

    result = flash(pico, build_precompiled_firmware(board), "--board", "classic")
    assert result.exit_code == 0, result.stderr
    assert "Error: no sensor\nLED Life is ready.\nInstalled board" in result.stdout
    assert pico.files == user_files | build_precompiled_firmware(board)
    assert_buttons_control_game(pico)


def test_calibrate_detects_layout_on_pico_without_files(create_emulated_pico, tmp_path):
    actual_display = {
        "across": 2,
        "down": 2,
        "module": "parola",
        "rotate": 90,
        "input": "bottom-left",
        "snake": True,
    }
    pico = create_emulated_pico(create_board(display=actual_display), None)
    path = tmp_path / "mine.toml"
    path.write_text("# mine\n")
    with serve_serial_port(pico) as port:
        calibrate_display(
            load_board(str(path)), port, FakeCalibrationUser(pico.display.render_frame)
        )
    assert load_board(str(path)).display == pico.board.display


def test_sim_uf2_without_game_reports_unlit_display(image, cli):
    assert "never lit the display" in cli.assert_fails("sim", "--uf2", image)


def test_sim_uf2_prints_complete_traceback_once(cli, image):
    Path("a.uf2").write_bytes(
        bundle_files(image, {"main.py": b"import time\ntime.sleep(0.3)\nimport no"})
    )
    stderr = cli.invoke("sim", "--uf2", "a.uf2", "--script", "wait 1").stderr
    assert stderr.count("Traceback") == 1
    assert "line 3, in <module>\nImportError: no module named 'no'" in stderr
