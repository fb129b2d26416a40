"""Tests of the simulator's hints and warnings for faulty programs, and of false positives."""

from pathlib import Path

import pytest

from support.picos import PROGRAM_PREAMBLE


def test_unread_press_warns_only_after_program_stops_polling(boot_program, capsys):
    with boot_program(
        "while button(): time.sleep_ms(10)\nprint('go')\nwhile 1: time.sleep(1)"
    ) as pico:
        pico.press("start")
        assert pico.console == "go\n"
        assert capsys.readouterr().err == ""
        pico.press("start")
        assert "never read GP9 in the second after it was pressed" in capsys.readouterr().err


def test_detected_parts_are_addressable_by_reported_names(boot_program, capsys):
    code = "knob, other = machine.ADC(26), Pin(14, Pin.IN, Pin.PULL_UP)\nPin(15, Pin.OUT).on()\n"
    with boot_program(
        code + "other.irq(lambda _: print(knob.read_u16()), Pin.IRQ_FALLING)"
    ) as pico:
        pico.turn("knob26", 1)
        pico.press("button14")
        assert pico.console == "65535\n"
        assert pico.output("output15").level == 1
    stderr = capsys.readouterr().err
    assert all(f"\n{name} = " in stderr for name in ("knob26", "button14", "output15"))


@pytest.mark.parametrize(
    ("pins", "hint_pattern"),
    [
        ("1, sck=14, mosi=13", r"MOSI, SPI\(0\) has GP3, GP7, GP19, and .* has GP11, GP15, GP27\."),
        ("0, sck=10", r"SCK, SPI\(0\) has GP2, GP6, GP18, GP22, and .* has GP10, GP14, GP26\."),
        ("0, miso=1", r"MISO, SPI\(0\) has GP0, GP4, GP16, GP20, and .* has GP8, GP12, GP28\."),
    ],
)
def test_invalid_spi_pin_error_lists_valid_pins(boot_program, pins, hint_pattern):
    with pytest.raises(AssertionError, match=hint_pattern):
        boot_program(f"SPI({pins})")


@pytest.mark.parametrize("code", [PROGRAM_PREAMBLE, "from max7219 import Matrix8x8"])
@pytest.mark.parametrize("driver_source", ["", "\r\n"])
def test_empty_driver_error_names_file(boot_program, code, driver_source):
    Path("max7219.py").write_text(driver_source)
    with pytest.raises(AssertionError, match=r"max7219\.py is empty"):
        boot_program("", preamble=code)


def test_dunder_import_with_fromlist_returns_submodule(boot_program):
    Path("apps").mkdir()
    Path("apps/clock.py").write_text("N = 5")
    code = "FILES = ['apps']\nfor fromlist in ['clock'], True, None:\n"
    with boot_program(
        code + "    print(__import__('apps.clock', None, None, fromlist).__name__)"
    ) as pico:
        assert pico.console.split() == ["apps.clock", "apps.clock", "apps"]


def test_pwm_deinit_with_pin_high_warns(boot_program, capsys):
    with boot_program("machine.PWM(15, freq=500, duty_u16=9000).deinit()"):
        assert "only freezes GP15" in capsys.readouterr().err
