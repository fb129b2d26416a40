import re
from pathlib import Path
from xml.etree import ElementTree

import pytest


def run_wiring(cli, board="b.toml", board_text=""):
    """Run `wiring`, with `board_text` in b.toml. Return the table rows, stdout and SVG labels."""
    Path("b.toml").write_text(board_text, encoding="utf-8")
    stdout = cli("wiring", "--board", board, "--svg", "a.svg")
    rows = [
        tuple(re.split(r" *\| *", line)[1:-1]) for line in stdout.splitlines() if line[:1] == "|"
    ]
    return (
        rows,
        stdout,
        [label.strip() for label in ElementTree.parse("a.svg").getroot().itertext()],
    )


def test_wiring_custom_pins_lists_physical_pin_numbers(cli):
    board_text = "[pins]\ndin = 0\ncs = 15\nclk = 16\nrandomize = 22\nstart_stop = 28"
    rows, _, labels = run_wiring(cli, board_text=board_text)
    pins = " ".join(f"{name}={pin}" for _, name, pin in rows[2:])
    assert pins == "VBUS=40 GND=38 GP0=1 GP15=20 GP16=21 GP22=29 GP28=34 GND=28"
    assert {"DIN", "Randomize", "GP28", "34"} <= set(labels)


def test_wiring_wall_board_shows_all_modules_links_and_supply(cli):
    rows, stdout, labels = run_wiring(cli, "wall")
    assert rows[2:4] == [
        ("Module 1 VCC", "5 V supply, +", ""),
        ("Module 1 GND", "5 V supply, -", ""),
    ]
    assert not any("VBUS" in row for row in rows)
    assert rows[-16] == ("1", "row 1, column 4", "no", "the Pico")
    assert rows[-12] == ("5", "row 2, column 1", "180 degrees", "Module 4 DOUT")
    assert rows[-1] == ("16", "row 4, column 4", "180 degrees", "Module 15 DOUT")
    assert "5.3 A" in stdout
    assert labels.count("DOUT") == 15
    assert labels.count("turned 180") == 8
    assert labels.count("5 V supply") == 1


@pytest.mark.parametrize("board", ["strip", "square"])
def test_wiring_four_modules_uses_usb_power(cli, board):
    rows, stdout, labels = run_wiring(cli, board)
    assert ("Module 1 VCC", "VBUS", "40") in rows
    assert "supply" not in stdout
    assert labels.count("DOUT") == 3


def test_wiring_active_high_buttons_connect_to_3v3(cli):
    rows, stdout, _ = run_wiring(cli, board_text='[pins]\npressed = "high"')
    assert rows[-1] == ("Both buttons, opposite leg", "3V3", "36")
    assert "On a Pico 2" in stdout


def test_wiring_parts_are_listed_and_drawn(cli):
    board_text = """[parts]
        step = { button = 10 }
        pad = { button = 16, pressed = "high" }
        speed = { knob = 26 }
        click = { output = 15 }"""
    rows, stdout, labels = run_wiring(cli, board_text=board_text)
    assert rows[10:] == [
        ("step button, one leg", "GP10", "14"),
        ("step button, opposite leg", "GND", "13"),
        ("pad button, one leg", "GP16", "21"),
        ("pad button, opposite leg", "3V3", "36"),
        ("speed knob, middle leg", "GP26", "31"),
        ("speed knob, one outer leg", "3V3", "36"),
        ("speed knob, other outer leg", "GND", "28"),
        ("click output, + leg, through a resistor", "GP15", "20"),
        ("click output, - leg", "GND", "18"),
    ]
    assert all(hint in stdout for hint in ("never VBUS", "330 ohms", "On a Pico 2"))
    assert [label for label in labels if ", pin " in label] == [
        f"{name}, pin {pin}" for _, name, pin in rows[10:]
    ]
    assert {"step", "pad", "speed", "click", "330 ohms"} <= set(labels)


def test_wiring_pipe_in_part_name_is_escaped(cli):
    _, stdout, _ = run_wiring(cli, board_text="[parts]\n'a|b' = { button = 10 }")
    assert "| a\\|b button" in stdout


def test_wiring_markup_in_part_name_is_shown_literally(cli):
    names = ["<script>", "a&b", "&amp", "$x_1$", "$\\Omega$", '"]]>', "größe", "{0}%s"]
    board_text = "".join(f"'{name}' = {{ output = {pin} }}\n" for pin, name in enumerate(names, 10))
    _, stdout, labels = run_wiring(cli, board_text=f"[parts]\n{board_text}")
    assert all(f"| {name} output" in stdout and name in labels for name in names)
