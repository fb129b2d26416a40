"""A beginner's programs and their common mistakes, under `sim --script`."""

from pathlib import Path

import pytest

SPI_SETUP = "from machine import *\nspi, cs = SPI(0, sck=Pin(2), mosi=Pin(3)), Pin(5, Pin.OUT)\n"


@pytest.mark.parametrize(
    "code",
    [
        "print(2 + 2)",
        "import time\nfrom machine import Pin\nled = Pin('LED', Pin.OUT)\n"
        "while True:\n    led.toggle()\n    time.sleep(0.5)",
        "import rp2\n@rp2.asm_pio(set_init=rp2.PIO.OUT_LOW)\ndef idle():\n    nop()",
    ],
)
def test_sim_program_without_display_succeeds(cli, code):
    Path("first.py").write_text(code)
    assert "never lit" not in cli.invoke("sim", "first.py", "--script", "wait 2").stderr
    cli("sim", "first.py", "--script", "wait 2")


@pytest.mark.parametrize(
    ("code", "expected_message"),
    [
        (SPI_SETUP, "never lit the display"),
        (
            SPI_SETUP + "for byte in b'\\x0c\\x01':\n    cs(0); spi.write(bytes([byte])); cs(1)",
            "CS rose after 8 bits, but a MAX7219 takes 16",
        ),
        ("import shapes", "Rename it shapes.py."),
        ("import rp2\nrp2.StateMachine(0, rp2.asm_pio()(print))", "rp2.StateMachine"),
    ],
)
def test_sim_program_with_common_mistake_fails_with_its_cause(cli, code, expected_message):
    Path("first.py").write_text(code)
    Path("shapes").write_text("SIDE = 5")
    result = cli.invoke("sim", "first.py", "--script", "wait 2")
    assert result.exit_code == 1
    assert expected_message in result.stderr
    assert "FILES" not in result.stderr
