"""Tests of standard input, Ctrl-C, the REPL, button polling, I2C and UART."""

import re
from pathlib import Path

import pytest

from host_sim.testing import Pico
from support.picos import PROGRAM_PREAMBLE


def write_board_file(text):
    Path("b.toml").write_text(text)
    return "b.toml"


@pytest.mark.parametrize(
    ("code", "expected_output"),
    [
        ("print(repr(input('Name? ')))", "Name? Ada; B\n'Ada; B'\n"),
        ("print(repr(sys.stdin.readline()))", "'Ada; B\\n'\n"),
        ("print(sys.stdin.read(2), sys.stdin.buffer.read(5))", "Ad b'a; B\\r'\n"),
        ("print(len(select.select([sys.stdin], [], [])[0]), sys.stdin.read(7))", "1 Ada; B\n\n"),
        (
            "p = select.poll()\np.register(sys.stdin, select.POLLIN)\nprint(p.poll(0))\n"
            "print(p.poll()[0] == (sys.stdin, 1), sys.stdin.readline()[0], p.poll(10))",
            "[]\nTrue A []\n",
        ),
    ],
)
def test_typed_line_reaches_stdin(boot_program, code, expected_output):
    with boot_program("import select, sys\n" + code) as pico:
        pico.wait(1)
        pico.type("Ada; B")
        assert pico.console == expected_output


def test_poll_without_input_blocks_until_timeout(boot_program):
    code = "import select, sys\np = select.poll()\np.register(sys.stdin, select.POLLIN)\n"
    with boot_program(
        code + "t = time.ticks_ms()\np.poll(250)\nprint(time.ticks_ms() - t)"
    ) as pico:
        pico.wait(1)
        assert pico.console == "250\n"


def test_type_rejects_control_character(boot_program):
    with boot_program("") as pico, pytest.raises(ValueError, match="use interrupt"):
        pico.type("a\x03")


@pytest.mark.parametrize(
    "blocking_code",
    [
        "while True: pass",
        "while True: x = 1",
        "time.sleep(999)",
        "input()",
        "while True: display.show()",
        "Timer(period=1, callback=lambda t: time.sleep_ms(5)); time.sleep(999)",
        "import asyncio; asyncio.run(asyncio.ThreadSafeFlag().wait())",
        "import _thread; _thread.start_new_thread(time.sleep, (999,)); time.sleep(999)",
    ],
)
def test_interrupt_names_line_and_repl_keeps_globals(boot_program, blocking_code):
    with boot_program(f"score = 5\n{blocking_code}") as pico:
        pico.wait(0.0123)
        pico.interrupt()
        assert '  File "main.py", line 9, in <module>\n' in pico.console
        assert pico.console.endswith("\nKeyboardInterrupt: \n>>> ")
        pico.type("score + 1")
        pico.wait(0.5)
        assert pico.console.endswith(">>> score + 1\n6\n>>> ")


def test_interrupt_stops_task_that_never_yields(boot_program):
    code = "import asyncio\nasync def spin():\n while True: x = 1\n"
    code += "async def main():\n asyncio.create_task(spin())\n await asyncio.sleep(9)\n"
    with boot_program(code + "asyncio.run(main())") as pico:
        pico.interrupt()
        assert pico.console.endswith("line 10, in spin\nKeyboardInterrupt: \n>>> ")


def test_interrupt_handler_runs_and_its_exception_is_failure(boot_program):
    with boot_program("try: time.sleep(9)\nexcept KeyboardInterrupt: print('bye')") as pico:
        pico.interrupt()
        assert pico.console == "bye\n"
    failing_pico = boot_program("try: time.sleep(9)\nexcept KeyboardInterrupt: [][0]")
    with failing_pico as pico, pytest.raises(AssertionError, match="IndexError"):
        pico.interrupt()


def test_caught_interrupt_warns_with_line(boot_program, capsys):
    with boot_program("while True:\n try: time.sleep(0.2)\n except: pass") as pico:
        pico.interrupt()
    assert 'caught Ctrl-C (File "mine.py", line 9)' in capsys.readouterr().err
    with boot_program("time.sleep(9)") as pico:
        pico.interrupt()
    assert capsys.readouterr().err == ""


def test_repl_accepts_blocks_and_survives_errors_and_infinite_loops(boot_program):
    with boot_program("") as pico:
        pico.type("for n in range(2):\n    print(n * 7)\n\n")
        assert pico.console.endswith("... \n0\n7\n>>> ")
        pico.type("nothing")
        assert 'File "<stdin>", line 1, in <module>\nNameError' in pico.console
        pico.type("while True: n += 1\n\n")
        pico.interrupt()
        pico.interrupt()
        pico.type("display.fill(n > 9); display.show()")
        assert pico.picture[0] == "########"
        assert pico.console.count("KeyboardInterrupt") == 1


def test_game_restarts_after_interrupt_and_reboot():
    with Pico() as pico:
        pico.interrupt()
        pico.type("6 * 7")
        assert pico.console.endswith("42\n>>> ")
        pico.reboot()
        pico.press("start")
        assert pico.led


def test_script_types_and_interrupts(cli):
    Path("a.py").write_text(PROGRAM_PREAMBLE + "name = input()\nwhile True: pass")
    script = "TYPE  Two  Blanks; interrupt; type print(repr(name))"
    result = cli.invoke("sim", "a.py", "--script", script)
    assert result.exit_code == 0
    assert 'File "a.py", line 9' in result.stderr
    assert "' Two  Blanks'" in result.stderr


POLLING_PROGRAM = """
previous_level = 1
while True:
    level = button()
    if previous_level and not level:
        time.sleep_ms({debounce_ms})
        print("press" if not button() else "bounce")
    previous_level = level
    time.sleep({period_s})
"""


@pytest.mark.parametrize("period_s", [0.005, 0.1, 0.23, 0.9])
def test_press_is_detected_at_any_polling_period(boot_program, capsys, period_s):
    with boot_program(POLLING_PROGRAM.format(period_s=period_s, debounce_ms=0)) as pico:
        for index in range(10):
            pico.wait(0.013 * index)
            pico.press("start")
        assert pico.console == "press\n" * 10
    assert capsys.readouterr().err == ""


def test_press_detected_late_outlasts_debounce(boot_program):
    with boot_program(POLLING_PROGRAM.format(period_s=0.5, debounce_ms=20)) as pico:
        pico.wait(0.1)
        pico.press("start")
        assert pico.console == "press\n"


def test_press_is_detected_by_timer_after_program_ends(boot_program):
    with boot_program("Timer(period=300, callback=lambda t: button() or print('press'))") as pico:
        pico.wait(0.4)
        pico.press("start")
        assert pico.console == "press\n"


@pytest.mark.parametrize(
    "code",
    [
        "button.irq(lambda pin: print(time.ticks_ms()))\ntime.sleep(9)",
        "for level in 1, 0:\n while button() == level: pass\n print(time.ticks_ms())",
    ],
)
def test_press_detected_promptly_lasts_50_ms(boot_program, code):
    with boot_program(code) as pico:
        pico.press("start")
        pressed_ms, released_ms = map(int, pico.console.split())
        assert released_ms - pressed_ms == 50


def test_hold_is_not_extended_when_missed(boot_program, capsys):
    with boot_program(POLLING_PROGRAM.format(period_s=1, debounce_ms=0)) as pico:
        pico.wait(0.2)
        pico.hold("start", 0.05)
        pico.wait(2)
        assert pico.console == ""
        assert capsys.readouterr().err == ""


def test_press_with_failing_hard_handler_does_not_warn(boot_program, capsys):
    with boot_program("button.irq(lambda pin: [pin], hard=True)\ntime.sleep(9)") as pico:
        pico.press("start")
        assert "MemoryError" in pico.console
    assert "never read" not in capsys.readouterr().err


def test_press_unread_for_one_second_warns(boot_program, capsys):
    with boot_program("time.sleep(1.5)\nprint(button())\ntime.sleep(9)") as pico:
        pico.press("start")
        assert pico.console == "1\n"
    assert "never read GP9 in the second after it was pressed" in capsys.readouterr().err


def test_active_low_button_without_pull_gets_external_resistor(boot_program, capsys):
    code = "b = Pin(14, Pin.IN)\nprint(b())\nb.irq(lambda pin: print(pin()))"
    with boot_program(code, board=write_board_file("[parts]\nfire = { button = 14 }")) as pico:
        pico.press("fire")
        assert pico.console == "1\n0\n1\n"
    assert "a resistor holds it high" in capsys.readouterr().err


def test_knob_starts_at_rest_position(boot_program):
    board_path = write_board_file(
        "[parts]\nkeys = { knob = 28, rest = 1 }\nx = { knob = 26, rest = 0.25 }"
    )
    with boot_program(
        "for n in 28, 26: print(machine.ADC(n).read_u16() >> 12)", board=board_path
    ) as pico:
        assert pico.console == "15\n4\n"


I2C_SETUP = "bus = machine.I2C(0, scl=Pin(17), sda=Pin(16))\n"
I2C_WRITE = "bus.writeto(0x3C, b'ab')"


@pytest.mark.parametrize(
    ("code", "is_added"),
    [
        (I2C_WRITE, True),
        ("bus.writevto(0x3C, [b'a', bytearray(9)])", True),
        ("bus.writeto_mem(0x3C, 1, b'a')", True),
        (f"try: {I2C_WRITE}\nexcept KeyboardInterrupt: pass", True),
        (f"try: {I2C_WRITE}\nexcept OSError: raise", True),
        (f"try: pass\nexcept OSError: pass\nelse: {I2C_WRITE}", True),
        (f"try: {I2C_WRITE}\nexcept OSError: pass", False),
        (f"def send(): {I2C_WRITE}\ntry: send()\nexcept (ValueError, Exception): pass", False),
        (f"try: {I2C_WRITE}\nexcept: pass", False),
        ("", False),
    ],
)
def test_i2c_part_is_added_only_for_unhandled_write_error(boot_program, capsys, code, is_added):
    with boot_program(f"{I2C_SETUP}{code}\nprint(bus.scan())") as pico:
        pico.wait(0.1)
        assert pico.console == ("[60]\n" if is_added else "[]\n")
    assert ("i2c_3c = { i2c = 0x3c }" in capsys.readouterr().err) == is_added


@pytest.mark.parametrize(("code", "board"), [("bus.readfrom(0x3C, 1)", None), (I2C_WRITE, "pico")])
def test_i2c_read_or_explicit_board_raises_eio(boot_program, code, board):
    with pytest.raises(AssertionError, match=r"OSError: \[Errno 5\] EIO"):
        boot_program(I2C_SETUP + code, board=board).wait(0.1)


def test_declared_i2c_part_accepts_writes_and_reads_zeros(boot_program):
    code = f"b = bytearray(b'xy')\nbus.readfrom_mem_into(60, 0, b)\nprint({I2C_WRITE}, bytes(b))"
    with boot_program(
        I2C_SETUP + code, board=write_board_file("[parts]\noled = { i2c = 0x3c }")
    ) as pico:
        pico.wait(0.1)
        assert pico.console == "2 b'\\x00\\x00'\n"


@pytest.mark.parametrize(
    ("code", "expected_error"),
    [
        ("I2C(0, scl=Pin(15), sda=Pin(14))", "bad SCL pin"),
        ("I2C(1, scl=Pin(15), sda=Pin(16))", "bad SDA pin"),
        ("I2C(2)", "I2C(2) doesn't exist"),
        ("UART(0, tx=Pin(4))", "bad TX pin"),
        ("UART(1, rx=Pin(1))", "bad RX pin"),
    ],
)
def test_bus_rejects_invalid_pin_or_id(boot_program, code, expected_error):
    with pytest.raises(AssertionError, match=re.escape(f"ValueError: {expected_error}")):
        boot_program(f"machine.{code}")


def test_uart_reads_nothing_and_writes_to_console(boot_program, capsys):
    code = "u = machine.UART(0, 9600)\nprint(u.write('AT\\r\\n'), u.any(), u.readline())"
    with boot_program(code) as pico:
        pico.wait(0.1)
        assert pico.console == "AT\n4 0 None\n"
    assert "UART has nothing on its other end" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("code", "has_hint"),
    [
        ("display.set_rotation(90)", True),
        ("max7219.Max7219(32, 8, spi, Pin(5))", True),
        ("from max7219 import Matrix", True),
        ("max7219.Matrix8x8(spi, Pin(5))", True),
        ("button.set_rotation(90)", False),
    ],
)
def test_missing_driver_api_error_has_hint(boot_program, code, has_hint):
    with pytest.raises(AssertionError) as failure:
        boot_program(code)
    assert ("written for another driver" in str(failure.value)) == has_hint


def test_user_driver_error_has_no_hint(boot_program):
    Path("max7219.py").write_text("class Matrix: pass")
    with pytest.raises(AssertionError, match=r"has no attribute 'Matrix8x8'$"):
        boot_program("")


def test_excluded_file_warns_even_if_error_is_caught(boot_program, capsys):
    Path("tune.dat").write_text("1")
    with boot_program("FILES = []\ntry: open(''.join(reversed('tad.enut')))\nexcept OSError: pass"):
        assert "tune.dat" in capsys.readouterr().err


@pytest.mark.parametrize("exit_call", ["sys.exit()", "machine.soft_reset()"])
def test_exit_restarts_program_without_resetting_clock(boot_program, capsys, exit_call):
    code = "import os, sys\nprint(time.ticks_ms() // 1000)\nif 'again' not in os.listdir():\n"
    with boot_program(code + f" open('again', 'w').close(); time.sleep(2); {exit_call}") as pico:
        pico.wait(3)
        assert pico.console == "0\nMPY: soft reboot\n2\n"
    assert "start its program again" in capsys.readouterr().err


def test_print_is_limited_to_usb_rate_and_console_is_truncated(boot_program):
    code = "n = 0\nwhile True:\n n += 1\n print('x' * 100_000, n)"
    with boot_program(code) as pico:
        pico.wait(2)
        assert len(pico.console) == 2**20
        assert 15 < int(pico.console.split()[-1]) < 25


def test_display_test_register_lights_all_leds_until_cleared(boot_program):
    with boot_program("display.test()\ntime.sleep(1)\ndisplay.test(False)") as pico:
        assert set("".join(pico.picture)) == {"#"}
        assert pico.brightness == 15
        pico.wait(1.1)
        assert set("".join(pico.picture)) == {"."}
        assert pico.brightness == 0
