"""Tests of how the simulator detects a program's wiring when no board is given."""

from pathlib import Path

import pytest
from PIL import Image

from support.picos import PROGRAM_PREAMBLE

BIT_BANG_SPI_CLASS = """
class BitBangSPI:
    clk, din = Pin(14, Pin.OUT), Pin(0, Pin.OUT)
    def write(self, data):
        for byte in data:
            for bit in range(7, -1, -1):
                self.clk(0); self.din(byte >> bit & 1); self.clk(1)
"""


def create_program(bus="SPI(0, sck=Pin(2), mosi=Pin(3))", cs=5, module_count=1):
    """Return a program that lights the top left LED and the bottom right LED."""
    return f"""from machine import *
import max7219, time
{BIT_BANG_SPI_CLASS if "BitBangSPI" in bus else ""}
d = max7219.Matrix8x8({bus}, Pin({cs}, Pin.OUT), {module_count})
d.pixel(0, 0, 1); d.pixel({8 * module_count - 1}, 7, 1); d.show()
"""


def create_expected_picture(module_count):
    width = 8 * module_count
    return ("#".ljust(width, "."), *["." * width] * 6, "#".rjust(width, "."))


@pytest.mark.parametrize(
    ("bus", "cs", "module_count", "board_toml"),
    [
        ("SPI(0)", 17, 4, "[pins]\nclk = 18\ndin = 19\ncs = 17\n[display]\nacross = 4"),
        ("SPI(1)", 9, 1, "[pins]\nclk = 10\ndin = 11\ncs = 9\nstart_stop = 0"),
        ("SoftSPI(sck=6, mosi=3, miso=4)", 5, 32, "[pins]\nclk = 6\n[display]\nacross = 32"),
        ("BitBangSPI()", 1, 2, "[pins]\nclk = 14\ndin = 0\ncs = 1\n[display]\nacross = 2"),
    ],
)
def test_display_is_detected_and_warning_is_valid_board_file(
    boot_program, capsys, bus, cs, module_count, board_toml
):
    preamble = "print('once')\nwith open('log', 'a') as log: log.write('once')\n"
    with boot_program(create_program(bus, cs, module_count), preamble) as pico:
        pico.wait(1)
        assert pico.picture == create_expected_picture(module_count)
        assert pico.console == "once\n"
        assert pico.files["log"] == b"once"
    stderr = capsys.readouterr().err.partition("\n")[2]
    layout_hint = f"# If the picture is torn, try across = {module_count // 2} and down = 2.\n"
    assert stderr == board_toml + "\n" + (layout_hint if module_count >= 4 else "")
    Path("found.toml").write_text(stderr)
    with boot_program(create_program(bus, cs, module_count), "", board="found.toml") as pico:
        assert pico.picture == create_expected_picture(module_count)
    assert capsys.readouterr().err == ""


def test_default_wiring_does_not_warn(boot_program, capsys):
    with boot_program("Pin(8, Pin.IN, Pin.PULL_UP)\nPin('LED', Pin.OUT)") as pico:
        pico.press("both")
    assert capsys.readouterr().err == ""


def test_inputs_knobs_and_outputs_are_detected_as_parts(boot_program, capsys):
    code = """
pins = Pin(9, Pin.IN, Pin.PULL_DOWN), Pin(10, Pin.IN, Pin.PULL_UP), Pin(11, Pin.IN)
for pin in pins: pin.irq(lambda pin: print(pins.index(pin), pin()))
Pin(8, Pin.OUT); PWM(15); I2C(0, scl=Pin(17), sda=Pin(16))
print(ADC(28).read_u16() >> 12)
"""

    def run_scenario(**options):
        with boot_program(code, create_program(), **options) as pico:
            for button in ("start", 10, 11):
                pico.press(button)
            return pico.console

    assert run_scenario() == "8\n0 1\n0 0\n1 0\n1 1\n2 1\n2 0\n"
    _, wiring_warning, pull_warning = capsys.readouterr().err.split("Note: ")
    assert "no pull to its input on GP11" in pull_warning
    board_toml = wiring_warning.partition("\n")[2]
    assert board_toml.splitlines() == [
        *("[pins]", "randomize = 0", 'pressed = "high"', "[parts]", "output8 = { output = 8 }"),
        *('button10 = { button = 10, pressed = "low" }', "button11 = { button = 11 }"),
        *("output15 = { output = 15 }", "knob28 = { knob = 28 }"),
    ]
    Path("found.toml").write_text(board_toml)
    assert run_scenario(board="found.toml") == run_scenario()


def test_press_on_unconfigured_pin_warns(boot_program, capsys):
    with boot_program("") as pico:
        pico.press("randomize")
        assert capsys.readouterr().err == ""
        pico.press(12)
    assert "GP12 to 3V3, which the program is not set up to see" in capsys.readouterr().err


@pytest.mark.parametrize("second_bus", ["SPI(0, sck=Pin(2), mosi=Pin(3))", "SPI(1)"])
def test_second_chain_is_ignored_with_warning(boot_program, capsys, second_bus):
    code = f"e = max7219.Matrix8x8({second_bus}, Pin(13, Pin.OUT), 3)\ne.fill(1)\ne.show()"
    with boot_program(code, create_program()) as pico:
        pico.wait(1)
        assert pico.picture == create_expected_picture(1)
    assert capsys.readouterr().err.count("CS on GP13. Only the first is shown") == 1


def test_led_toggled_during_write_is_not_chip_select(boot_program, capsys):
    code = "led = Pin(15, Pin.OUT)\nPin(5).off(); spi.write(b'\\1\\1'); led.on(); Pin(5).on()"
    with boot_program(code) as pico:
        assert pico.picture[0] == ".......#"
    assert "second chain" not in capsys.readouterr().err


def test_display_detected_late_widens_gif(cli):
    Path("a.py").write_text("import time\ntime.sleep(5)\n" + create_program(module_count=2))
    assert cli("sim", "a.py", "--gif", "a.gif").split()[-8:] == list(create_expected_picture(2))
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 2
        assert gif.width > 1.5 * gif.height


@pytest.mark.parametrize(
    ("code", "expected_text"),
    [
        ("import board", "This is a CircuitPython program"),
        ("from adafruit_max7219 import matrices", "This is a CircuitPython program"),
        ("import tm1637", "Put tm1637.py beside the program"),
        ("import deflate\ndeflate.DeflateIO()", "real MicroPython. A deflate.py of your own"),
        (
            "import network, deflate\ndeflate.DeflateIO()",
            "in the program. A deflate.py of your own",
        ),
        ("import _thread\nhelp()", "in the program. --emulate cannot help with _thread"),
        ("import time\ntime.sleep(None)", "TypeError: can't convert NoneType to float"),
        (
            PROGRAM_PREAMBLE + "Pin(5).off(); spi.write(b'\\x09\\xff'); Pin(5).on()",
            "for seven-segment digits",
        ),
        (
            "from machine import *\ncs = Pin(5, Pin.OUT)\nSPI(0).write(b'\\1\\1')\ncs.on()",
            "on the right pins, but never wakes it",
        ),
    ],
)
def test_sim_with_inactive_display_reports_cause(cli, code, expected_text):
    Path("a.py").write_text(code)
    assert expected_text in cli.invoke("sim", "a.py").stderr


def create_other_chip_code(cs_idle_level, *messages):
    """Return code that sends `messages` to an SPI device other than the display."""
    return f"""from machine import *
other, select = SPI(1, polarity=1), Pin(13, Pin.OUT, value={cs_idle_level})
for message in {messages}:
    select(0); other.write(message); select(1); select({cs_idle_level})
"""


@pytest.mark.parametrize("board", [None, "pico"])
@pytest.mark.parametrize(
    "preamble",
    [
        create_other_chip_code(1, b"\x02\x0f"),  # an RC522's soft reset
        create_other_chip_code(
            0, b"\x02\x0f\x01\x01\x03\x03"
        ),  # six 74HC595s, whose latch idles low
    ],
)
def test_other_spi_chip_is_not_detected_as_display(boot_program, capsys, preamble, board):
    with boot_program(create_program(), preamble, board=board) as pico:
        assert pico.picture == create_expected_picture(1)
    stderr = capsys.readouterr().err
    assert not any(text in stderr for text in ("cs =", "second chain", "the board has", "mode 0"))


def test_full_initialisation_takes_precedence_over_single_shutdown_write(boot_program):
    with boot_program(
        create_program(module_count=2), create_other_chip_code(1, b"\x0c\x01")
    ) as pico:
        pico.wait(0.1)
        assert pico.picture == create_expected_picture(2)


def test_warning_never_suggests_pin_outside_header(boot_program, capsys):
    with boot_program(create_program(cs=25, module_count=2), "") as pico:
        assert pico.picture == create_expected_picture(2)
    stderr = capsys.readouterr().err
    assert "= 25" not in stderr
    assert "GP25, which is not on the Pico's header" in stderr
