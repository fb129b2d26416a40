"""Drawing mode: the cursor, editing cells, and playing the result."""

import json

import pytest

from host_sim.payload.firmware_files import DRAWING_PATH
from support import mark_slow_after_first
from support.picos import RANDOMIZE_PIN, START_PIN, boot_virtual_pico, parse_picture, run_script
from support.reference_life import parse_field, step_picture

OPEN, RIGHT, TOGGLE = "hold both 3.05;", "press randomize;", "press start;"
DOWN = "hold randomize 1.05;"


def measure_duty_cycles(pico):
    """Sample `pico` for 1.2 s, and return {(row, col): duty cycle} for each LED that lights."""
    samples = []
    for _ in range(24):
        pico.run(50)
        samples.append(set(parse_field(pico.picture)))
    return {cell: sum(cell in sample for sample in samples) / 24 for cell in set().union(*samples)}


def test_drawing_opens_after_three_second_hold_with_empty_field_and_cursor_at_origin():
    pico = boot_virtual_pico()
    run_script(pico, "hold both 2.9")
    assert pico.get_status()[1] == "settings"
    run_script(pico, "reboot; hold both 6")
    assert pico.get_status()[1] == "drawing"
    assert pico.led is False
    assert measure_duty_cycles(pico) == {(0, 0): 0.25}


def test_drawing_cursor_duty_cycle_shows_cell_state():
    pico = boot_virtual_pico()
    run_script(pico, OPEN + TOGGLE + RIGHT)
    assert measure_duty_cycles(pico) == {(0, 0): 1, (0, 1): 0.25}
    run_script(pico, TOGGLE)
    assert measure_duty_cycles(pico) == {(0, 0): 1, (0, 1): 0.75}
    run_script(pico, TOGGLE)
    assert measure_duty_cycles(pico) == {(0, 0): 1, (0, 1): 0.25}


@pytest.mark.parametrize(
    ("display", "steps", "cursor"),
    [
        ({}, 9 * RIGHT, (1, 1)),
        ({}, RIGHT + "hold randomize 3.05", (3, 1)),
        ({}, "hold randomize 9.05", (1, 0)),
        ({}, "hold randomize 7.05;" + 8 * RIGHT, (0, 0)),
        ({"across": 5, "down": 2}, "hold randomize 9.05;" + 34 * RIGHT, (9, 34)),
    ],
    ids=["next row", "down", "down and wrap", "last cell", "large"],
)
def test_drawing_cursor_moves_right_on_press_and_down_on_hold(display, steps, cursor):
    pico = boot_virtual_pico(display=display)
    run_script(pico, OPEN + steps)
    assert measure_duty_cycles(pico) == {cursor: 0.25}


@pytest.mark.parametrize("rule", ["Life", "B3/S23/C4"])
def test_drawing_start_hold_undoes_its_press_and_plays_pattern(rule):
    glider = parse_picture(".#...... ..#..... ###....." + 5 * " ........")
    pico = boot_virtual_pico(game={"rule": rule})
    run_script(
        pico, OPEN + RIGHT + TOGGLE + DOWN + RIGHT + TOGGLE + 6 * RIGHT + 3 * (TOGGLE + RIGHT)
    )
    pico.set_button(START_PIN, is_pressed=True)
    pico.run(1100)
    assert pico.picture == glider
    assert pico.led is True
    pico.run(1000)  # continuing the hold does not enter ambient mode
    assert pico.picture == step_picture(glider)
    assert pico.get_status() == (1, "running")


def test_drawing_is_restored_after_settings_menu():
    pico = boot_virtual_pico()
    run_script(pico, OPEN + TOGGLE + RIGHT + "hold both 1.1")
    assert pico.get_status()[1] == "settings"
    run_script(pico, 3 * RIGHT)
    assert measure_duty_cycles(pico) == {(0, 0): 1, (0, 1): 0.25}


@pytest.mark.parametrize("last_released", [RANDOMIZE_PIN, START_PIN])
def test_drawing_ignores_button_still_held_from_opening(last_released):
    pico = boot_virtual_pico()
    pico.set_button(last_released, is_pressed=True)
    run_script(pico, f"hold {RANDOMIZE_PIN + START_PIN - last_released} 3.05; wait 3")
    assert measure_duty_cycles(pico) == {(0, 0): 0.25}


def test_drawing_opened_on_second_attempt_changes_no_setting():
    pico = boot_virtual_pico()
    files, brightness = dict(pico.files), pico.brightness
    run_script(pico, "hold both 2.5;" + OPEN)
    assert measure_duty_cycles(pico).keys() == {(0, 0)}
    assert pico.files == files
    assert pico.brightness == brightness


PLAY = "hold start 1.05;"
VERSION_1_FILE = b'{"version": 1, "rows": ["........", ".##.....", ".##....#"]}'
VERSION_1_CELLS = {(1, 1), (1, 2), (2, 1), (2, 2), (2, 7)}


def get_gallery_cells(pico):
    run_script(pico, "hold randomize 1.05")
    return set(parse_field(pico.picture))


def test_played_drawing_persists_across_reboot_and_reopens_for_editing():
    pico = boot_virtual_pico()
    run_script(pico, OPEN + RIGHT + TOGGLE + PLAY + "reboot;" + OPEN)
    assert json.loads(pico.files[DRAWING_PATH]) == {
        "version": 1,
        "rows": [".#......"] + ["........"] * 7,
    }
    assert measure_duty_cycles(pico) == {(0, 0): 0.25, (0, 1): 1}


def test_gallery_starts_with_saved_drawing_and_returns_to_it():
    pico = boot_virtual_pico(files={DRAWING_PATH: VERSION_1_FILE}, game={"gallery": ["blinker"]})
    assert [len(get_gallery_cells(pico)) for _ in range(2)] == [5, 3]
    assert get_gallery_cells(pico) == VERSION_1_CELLS
    run_script(pico, OPEN + TOGGLE + PLAY)
    assert get_gallery_cells(pico) == VERSION_1_CELLS | {(0, 0)}


def test_empty_gallery_shows_saved_drawing():
    pico = boot_virtual_pico(files={DRAWING_PATH: VERSION_1_FILE}, game={"gallery": []})
    assert get_gallery_cells(pico) == get_gallery_cells(pico) == VERSION_1_CELLS


def test_cleared_drawing_replaces_file_only_when_played():
    pico = boot_virtual_pico(files={DRAWING_PATH: VERSION_1_FILE})
    run_script(pico, OPEN + OPEN)
    assert measure_duty_cycles(pico) == {(0, 0): 0.25}
    run_script(pico, TOGGLE)
    assert pico.files[DRAWING_PATH] == VERSION_1_FILE
    run_script(pico, PLAY)
    assert get_gallery_cells(pico) == {(0, 0)}


def test_drawing_from_larger_display_is_cropped_and_file_is_unchanged():
    data = json.dumps(
        {"version": 1, "rows": [".##" + "." * 12 + "#"] * 2 + ["." * 16] * 14}
    ).encode()
    pico = boot_virtual_pico(files={DRAWING_PATH: data})
    run_script(pico, OPEN + PLAY)
    assert set(parse_field(pico.picture)) == {(0, 1), (0, 2), (1, 1), (1, 2)}
    assert pico.files[DRAWING_PATH] == data


@pytest.mark.parametrize(
    "data",
    mark_slow_after_first(
        VERSION_1_FILE[:30],
        b"",
        b"\xff\xfe",
        b"[]",
        b'{"version": 2, "rows": ["#"]}',
        b'{"version": 1, "rows": "#"}',
        b'{"version": 1, "rows": [1]}',
        b'{"version": 1, "rows": ["#x#"]}',
    ),
)
def test_damaged_drawing_counts_as_none(data):
    pico = boot_virtual_pico(files={DRAWING_PATH: data}, game={"gallery": ["blinker"]})
    assert len(get_gallery_cells(pico)) == 3
    run_script(pico, OPEN)
    assert measure_duty_cycles(pico) == {(0, 0): 0.25}
