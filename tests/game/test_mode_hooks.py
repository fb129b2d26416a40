"""The hooks and drawing methods that a mode's author uses, and the last settings page."""

import pytest

from host_sim.payload.firmware_files import SETTINGS_PATH
from ledlife.life import Life
from ledlife.picture import Picture
from support.firmware_patches import patch_initial_mode
from support.picos import RANDOMIZE_PIN, START_PIN, boot_virtual_pico, run_script


def test_on_game_end_is_called_once_before_the_fade():
    body = "def on_game_end(self, count): print('end', count, self.led_level())"
    pico = boot_virtual_pico(files=patch_initial_mode("Ambient", body), game={"pattern": "block"})
    run_script(pico, "wait 6")
    assert pico.console.splitlines()[1:] == ["end 3 2"]
    assert "".join(pico.picture).count("#") > 4


def test_number_draws_text_and_returns_its_width():
    picture = Picture(20, 5)
    assert picture.number("09: -") == 19
    rows = ["".join(".#"[picture.get(row, col)] for col in range(20)) for row in range(5)]
    assert rows == [
        "###.###.............",
        "#.#.#.#..#..........",
        "#.#.###.........###.",
        "#.#...#..#..........",
        "###.###.............",
    ]
    assert picture.number(-1.6) == 7
    with pytest.raises(ValueError, match="'1a2'"):
        picture.number("1a2")


def test_text_returns_its_width():
    body = "def beat(self): print(self.picture.text('Hi!'))"
    pico = boot_virtual_pico(files=patch_initial_mode("Mode", body))
    run_script(pico, "wait 1.1")
    assert pico.console.endswith("24\n")


@pytest.mark.parametrize(("level", "expected"), [(0.5 * 15, 8), (3.2, 3), (99, 15)])
def test_led_level_is_rounded_and_limited(level, expected):
    pico = boot_virtual_pico(
        files=patch_initial_mode("Mode", f"def led_level(self): return {level}")
    )
    assert pico.brightness == expected


def test_named_rule_error_states_host_only_support():
    with pytest.raises(ValueError, match=r"'HighLife'.*only on the computer"):
        Life(8, 8, wrap=True).rule = "HighLife"


@pytest.mark.parametrize("pins", [(RANDOMIZE_PIN, START_PIN), (START_PIN, RANDOMIZE_PIN)])
def test_holding_both_on_last_settings_page_changes_nothing_and_opens_drawing(pins):
    pico = boot_virtual_pico()
    run_script(pico, "hold both 1.1; press randomize; press randomize")
    for pin in pins:
        pico.set_button(pin, is_pressed=True)
        pico.run(30)
    pico.run(1500)
    assert pico.get_status()[1] == "settings"
    pico.run(1600)
    assert pico.get_status()[1] == "drawing"
    assert SETTINGS_PATH not in pico.files
