"""Tests of user-declared buttons, knobs and outputs, through `host_sim.testing.Pico`."""

from pathlib import Path

import pytest

from host_sim.testing import Pico

PARTS_TOML = """[parts]
Step = { button = 10 }
touch = { button = 11, pressed = "high" }
speed = { knob = 26 }
click = { output = 15 }
"""


@pytest.fixture
def boot_with_parts(boot_program):
    Path("parts.toml").write_text(PARTS_TOML)
    return lambda code: boot_program("from machine import *\n" + code, board="parts.toml")


def test_button_is_addressable_by_name_or_pin(boot_with_parts):
    code = """
for number, pull in (10, Pin.PULL_UP), (11, Pin.PULL_DOWN), (12, Pin.PULL_UP), (0, Pin.PULL_DOWN):
    Pin(number, Pin.IN, pull).irq(lambda pin, n=number: print(n, pin(), time.ticks_ms() // 100))
"""
    with boot_with_parts(code) as pico:
        pico.press("step")
        pico.hold(10, 1.45)
        pico.press("TOUCH")
        pico.press("GP12")
        pico.press(0)
        assert pico.console.splitlines() == [
            *("10 0 0", "10 1 0", "10 0 1", "10 1 15", "11 1 16", "11 0 16"),
            *("12 0 17", "12 1 17", "0 1 18", "0 0 18"),
        ]


def test_declared_button_keeps_wiring_despite_program_pull(boot_with_parts, capsys):
    with boot_with_parts("Pin(11, Pin.IN, Pin.PULL_UP).irq(print)") as pico:
        pico.press("touch")
        assert pico.console == ""
    assert "joined GP11 to 3V3" in capsys.readouterr().err


def test_knob_starts_centred_and_keeps_position_after_reboot(boot_with_parts):
    with boot_with_parts(
        "while True:\n print(ADC(26).read_u16(), ADC(1).read_u16())\n time.sleep(1)"
    ) as pico:
        for position in (0, 1, 0.25):
            pico.turn("speed", position)
            pico.wait(1)
        pico.turn(27, 1)
        pico.reboot()
        assert pico.console.splitlines() == ["32776 0", "0 0", "65535 0", "16388 0", "16388 65535"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("", (0, 0, 0)),
        ("Pin(15, Pin.OUT).on()", (1, 0, 1)),
        ("Pin(15, Pin.IN, Pin.PULL_UP)", (0, 0, 0)),
        ("for _ in range(6): Pin(15, Pin.OUT).toggle()", (0, 0, 3)),
        ("Signal(Pin(15, Pin.OUT), invert=True).off()", (1, 0, 1)),
        ("PWM(15, freq=440, duty_u16=16384)", (0.25, 440, 1)),
        ("PWM(15, freq=440, duty_u16=16384, invert=True)", (0.75, 440, 1)),
        ("PWM(15, freq=50, duty_ns=1_500_000)", (0.075, 50, 1)),
        ("p = PWM(15, 440)\nfor duty in 9, 99, 0, 65535: p.duty_u16(duty)", (1, 440, 2)),
        ("PWM(15, freq=440, duty_u16=16384).deinit()", (1, 0, 1)),
        ("PWM(15, freq=440, duty_u16=0).deinit()", (0, 0, 0)),
        ("PWM(15, freq=440, duty_u16=9).deinit()\nPin(15, Pin.OUT, value=0)", (0, 0, 1)),
        ("Pin(15, Pin.OUT, value=1)\nPWM(15)", (0, 0, 1)),
        ("PWM(15, freq=440, duty_u16=16384)\nPWM(14).freq(100)", (0.25, 100, 1)),
    ],
)
def test_output_reports_level_frequency_and_pulse_count(boot_with_parts, code, expected):
    with boot_with_parts(code) as pico:
        pico.reboot()  # pulses count from power-up
        pico.wait(0.1)
        output = pico.output("click")
        assert (output.level, output.hz, output.pulses) == pico.output(15) == expected


@pytest.mark.parametrize(
    ("method", "arguments", "error_pattern"),
    [
        ("press", ["stop!"], r"no button 'stop!'.*\[parts\]: Step, touch\."),
        ("press", ["speed"], "the knob on GP26, which is no button"),
        ("press", [5], "the display on GP5"),
        ("press", [23], "No button can be on GP23"),
        ("turn", ["step", 1], "No knob can be on GP10.*26, 27 or 28"),
        ("turn", ["speed", 1.01], "from 0 to 1"),
        ("turn", ["speed", -1], "from 0 to 1"),
        ("output", ["clock"], r"no output 'clock'.*\[parts\]: click\."),
        ("output", ["start"], "the button on GP9"),
    ],
)
def test_invalid_part_argument_raises_value_error(
    boot_with_parts, method, arguments, error_pattern
):
    with boot_with_parts("") as pico, pytest.raises(ValueError, match=error_pattern):
        getattr(pico, method)(*arguments)


def test_game_ignores_declared_parts(tmp_path):
    (tmp_path / "parts.toml").write_text(PARTS_TOML)
    with Pico(tmp_path / "parts.toml", seed=1) as pico, Pico(seed=1) as default_pico:
        pico.press("step")
        pico.turn("speed", 1)
        assert pico.picture == default_pico.picture
        assert pico.console == default_pico.console


@pytest.mark.parametrize(
    "statement",
    [
        "f.update({'b': b'2'}, c=b'3')",
        "f.pop('a')",
        "f.pop('none', None)",
        "f.clear()",
        "f.popitem()",
        "f.setdefault('b', b'2')",
        "f |= {'a': b'2'}",
    ],
)
def test_files_mutation_is_applied_to_pico(boot_program, statement):
    with boot_program("") as pico:
        pico.files["a"] = b"1"
        expected, actual = {"f": dict(pico.files)}, {"f": pico.files}
        exec(statement, expected)
        exec(statement, actual)
        assert pico.files == actual["f"] == expected["f"]
