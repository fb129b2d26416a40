"""The settings menu, the settings file, and sleep."""

import json

import pytest

from host_sim.hardware.max7219_registers import REG_SHUTDOWN
from host_sim.payload.firmware_files import SETTINGS_PATH
from host_sim.testing import Pico
from support import mark_slow_after_first
from support.picos import (
    RANDOMIZE_PIN,
    START_PIN,
    boot_virtual_pico,
    parse_picture,
    run_script,
    skip_clock_ahead,
    wait_for_startup,
)

OPEN, NEXT, CHANGE = "hold both 1.1;", "press randomize;", "press start;"
# Version 1 of the file: brightness 8, 250 ms and ambient mode, chosen on the default board.
VERSION_1_FILE = (
    b'{"version": 1, "brightness": {"chosen": 8, "board": 2}, '
    b'"step_ms": {"chosen": 250, "board": 1000}, "ambient": {"chosen": true, "board": false}}'
)


def measure_tick_ms(pico):
    """Return the interval between the next two frames of `pico`, rounded to 10 ms."""
    pico.frames.clear()
    pico.run(4100)
    return round(pico.frames[1][0] - pico.frames[0][0], -1)


def test_brightness_page_cycles_levels_and_choice_survives_reboot():
    with Pico() as pico:
        pico.hold("both", 1)
        assert pico.picture == parse_picture(
            "...#.... .#...#.. ..###... #.###.#. ..###... .#...#.. ...#.... ###....."
        )
        levels, bar_lengths = [], []
        for _ in range(7):
            pico.press("start")
            levels.append(pico.brightness)
            bar_lengths.append(pico.picture[7].count("#"))
        assert levels == [4, 8, 15, 0, 1, 2, 4]
        assert bar_lengths == [4, 5, 6, 1, 2, 3, 4]
        assert SETTINGS_PATH not in pico.files
        pico.wait(10)
        pico.reboot()
        assert pico.brightness == 4


def test_speed_page_animates_at_each_preset_and_board_value():
    pico = boot_virtual_pico(game={"step_ms": 300, "pattern": "glider"})
    run_script(pico, OPEN + NEXT)
    for expected_ms in (250, 100, 50, 2000, 1000, 500, 300, 250):
        run_script(pico, CHANGE)
        assert measure_tick_ms(pico) == expected_ms
    run_script(pico, NEXT + NEXT + "press start")
    assert measure_tick_ms(pico) == 250
    assert pico.get_status()[1] == "running"


def test_ambient_page_on_strip_shows_labels_and_applies_at_reboot():
    with Pico("strip") as pico:
        pico.hold("both", 1)
        pico.press("randomize")
        pico.press("randomize")
        assert pico.picture[1:6] == parse_picture("""
            .##..##....##...#..#.#..##.###..
            .##..##....#.#.#.#.#.#.#...#....
            .##..##....##..###.#.#..#..##...
            .##..##....#...#.#.#.#...#.#....
            .##..##....#...#.#.###.##..###..
        """)
        pico.press("start")
        assert pico.picture[3] == "..####.....###.#.#..#..#.#......"
        pico.wait(0.5)
        assert pico.picture[3].startswith("#..#..#.")
        pico.press("randomize")
        assert not pico.led
        pico.reboot()
        assert pico.led


@pytest.mark.parametrize(
    "setup_steps",
    mark_slow_after_first("", "press start; wait 2.3", "hold start 1.4", "reboot both"),
)
@pytest.mark.parametrize(
    ("first_pin", "second_pin", "delay_ms"),
    mark_slow_after_first(
        (START_PIN, RANDOMIZE_PIN, 0),
        (START_PIN, RANDOMIZE_PIN, 400),
        (RANDOMIZE_PIN, START_PIN, 900),
    ),
)
@pytest.mark.parametrize("exit_steps", mark_slow_after_first(3 * NEXT, "wait 8.5"))
def test_settings_menu_on_exit_restores_previous_mode(
    setup_steps, first_pin, second_pin, delay_ms, exit_steps
):
    pico = boot_virtual_pico(game={"step_ms": 2000})
    run_script(pico, setup_steps)
    initial_frame, initial_status, initial_led = pico.picture, pico.get_status(), pico.led
    states = set()
    for pin, is_pressed, ms in (
        (first_pin, 1, delay_ms),
        (second_pin, 1, 1000),
        (first_pin, 0, 1500),
        (second_pin, 0, 50),
    ):
        pico.set_button(pin, is_pressed=is_pressed)
        pico.run(ms)
        states.add(pico.get_status()[1])
    assert pico.get_status()[1] == "settings"
    assert pico.led is False
    assert "gallery" not in states
    run_script(pico, exit_steps)
    assert pico.picture == initial_frame
    assert pico.get_status() == initial_status
    assert pico.led == initial_led
    assert SETTINGS_PATH not in pico.files


@pytest.mark.parametrize(
    ("held_pin", "added_pin", "expected_state"),
    [(RANDOMIZE_PIN, START_PIN, "gallery"), (START_PIN, RANDOMIZE_PIN, "ambient")],
)
def test_settings_menu_undoes_press_but_not_earlier_hold(held_pin, added_pin, expected_state):
    pico = boot_virtual_pico(game={"pattern": "block", "step_ms": 60_000})
    pico.set_button(held_pin, is_pressed=True)
    pico.run(1500)
    initial_frame = pico.picture
    pico.set_button(added_pin, is_pressed=True)
    run_script(pico, "hold both 1.1")
    assert pico.get_status()[1] == "settings"
    run_script(pico, 3 * NEXT)
    assert pico.picture == initial_frame
    assert pico.get_status()[1] == expected_state


def test_settings_menu_times_out_ten_seconds_after_last_press():
    pico = boot_virtual_pico(game={"step_ms": 3_600_000})
    run_script(pico, OPEN + "wait 9;" + NEXT + "wait 9.85")
    assert pico.get_status()[1] == "settings"
    run_script(pico, "wait 0.1")
    assert pico.get_status()[1] == "stopped"


def test_settings_menu_ignores_single_button_holds():
    pico = boot_virtual_pico()
    initial_frame = pico.picture
    run_script(pico, OPEN + "hold start 2; hold randomize 2;" + NEXT + "hold randomize 2")
    assert pico.picture == initial_frame
    assert pico.get_status()[1] == "stopped"
    assert pico.brightness == 4


def test_speed_increase_shortens_pending_tick():
    pico = boot_virtual_pico(game={"step_ms": 3_600_000, "pattern": "glider"})
    run_script(pico, "press start;" + OPEN + NEXT + CHANGE + NEXT + NEXT + "wait 2")
    assert pico.get_status() == (1, "running")


def test_settings_file_version_1_is_read_and_written():
    pico = boot_virtual_pico(files={SETTINGS_PATH: VERSION_1_FILE})
    assert pico.brightness == 8
    assert measure_tick_ms(pico) == 250
    assert pico.get_status()[1] == "ambient"
    writer_pico = boot_virtual_pico()
    run_script(writer_pico, OPEN + 2 * CHANGE + NEXT + 2 * CHANGE + NEXT + CHANGE + NEXT)
    assert json.loads(writer_pico.files[SETTINGS_PATH]) == json.loads(VERSION_1_FILE)


@pytest.mark.slow
def test_settings_file_without_changes_is_not_rewritten():
    pico = boot_virtual_pico(files={SETTINGS_PATH: VERSION_1_FILE + b" "})
    run_script(pico, OPEN + 6 * CHANGE + 3 * NEXT)
    assert pico.files[SETTINGS_PATH] == VERSION_1_FILE + b" "


@pytest.mark.slow
def test_settings_board_change_discards_only_matching_override():
    pico = boot_virtual_pico(files={SETTINGS_PATH: VERSION_1_FILE}, display={"brightness": 5})
    assert pico.brightness == 5
    assert measure_tick_ms(pico) == 250
    reverted_pico = boot_virtual_pico(files={SETTINGS_PATH: pico.files[SETTINGS_PATH]})
    assert reverted_pico.brightness == 2
    assert measure_tick_ms(reverted_pico) == 250


@pytest.mark.parametrize(
    "data",
    mark_slow_after_first(
        *(VERSION_1_FILE[:length] for length in (0, 1, 40, -1)),
        b"\xff\xfe\0",
        b"[" * 5000,
        b"null",
        b'"brightness"',
        b'["brightness"]',
        VERSION_1_FILE.replace(b'"version": 1', b'"version": 2'),
        VERSION_1_FILE.replace(b"8", b"99"),
        VERSION_1_FILE.replace(b"250", b"0"),
        VERSION_1_FILE.replace(b"8", b"[8]"),
        VERSION_1_FILE.replace(b"board", b"bored"),
    ),
    ids=lambda data: data[:45].hex(),
)
def test_settings_file_if_corrupt_is_ignored_and_replaced(data):
    pico = boot_virtual_pico(files={SETTINGS_PATH: data})
    assert pico.brightness == 2
    assert pico.get_status() == (0, "stopped")
    assert pico.console == "LED Life is ready.\n"
    run_script(pico, OPEN + CHANGE + 3 * NEXT + "reboot")
    assert pico.brightness == 4


@pytest.mark.parametrize(
    "files",
    mark_slow_after_first({"log": bytes(1408 * 1024)}, {SETTINGS_PATH + "/blocking-file": b""}),
)
def test_settings_write_failure_does_not_stop_game(files):
    pico = boot_virtual_pico(files=files)
    run_script(pico, OPEN + CHANGE + 3 * NEXT + "press start")
    assert pico.brightness == 4
    assert pico.get_status()[1] == "running"
    assert pico.console.count("\n") == 1


@pytest.mark.slow
def test_sleep_keeps_chips_shut_down_until_press_that_only_wakes():
    pico = boot_virtual_pico(
        display={"sleep_after_min": 2, "across": 2}, game={"pattern": "glider"}
    )
    run_script(pico, "wait 30; press start; wait 119.4")
    assert pico.get_status() == (119, "running")
    run_script(pico, "wait 3")
    assert "#" not in "".join(pico.picture)
    assert pico.led is False
    assert pico.get_status()[1] == "asleep"
    generation, frame_count = pico.get_status()[0], len(pico.frames)
    skip_clock_ahead(pico, 3_600_000)
    pico.run(5000)
    assert len(pico.frames) == frame_count
    pico.display.chain.chips[1].registers[REG_SHUTDOWN] = 1
    pico.run(1600)
    assert [chip.registers[REG_SHUTDOWN] for chip in pico.display.chain.chips] == [0, 0]

    run_script(pico, "hold randomize 2.5")
    assert "".join(pico.picture).count("#") == 5
    assert pico.get_status() in ((generation + 2, "running"), (generation + 3, "running"))
    run_script(pico, "press start; wait 119")
    assert pico.get_status()[1] == "stopped"


@pytest.mark.slow
def test_sleep_is_postponed_while_button_is_held():
    pico = boot_virtual_pico(display={"sleep_after_min": 1})
    run_script(pico, "hold randomize 70; wait 59")
    assert pico.get_status()[1] == "gallery"
    run_script(pico, "wait 3")
    assert pico.get_status()[1] == "asleep"


def test_sleep_is_disabled_by_default():
    pico = boot_virtual_pico()
    skip_clock_ahead(pico, 5 * 24 * 3_600_000)
    pico.run(2000)
    assert "#" in "".join(pico.picture)


def test_config_edited_on_pico_takes_effect():
    pico = boot_virtual_pico(display={"across": 2})
    config = pico.files["lib/ledlife/config.py"].decode()
    for old, new in (("brightness = 2", "brightness = 9"), ("None = None", 'None = "block"')):
        config = config.replace(old, new)
    pico.filesystem.files["lib/ledlife/config.py"] = config.replace("B3/S23", "b3/s2").encode()
    pico.power_up()
    wait_for_startup(pico)
    assert pico.brightness == 9
    assert pico.picture[3] == ".......##......."
    run_script(pico, "press start; wait 1")
    assert "#" not in "".join(pico.picture)


def test_settings_write_failure_keeps_old_file():
    pico = boot_virtual_pico(files={SETTINGS_PATH: VERSION_1_FILE, "log": bytes(1408 * 1024)})
    run_script(pico, OPEN + CHANGE + 3 * NEXT)
    assert pico.files[SETTINGS_PATH] == VERSION_1_FILE
