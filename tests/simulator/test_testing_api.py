"""Tests of user programs on `host_sim.testing.Pico`. tests/emulator checks parity."""

import gc
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import greenlet
import pytest

from host_sim.testing import Pico
from support import ROOT
from support.picos import PROGRAM_PREAMBLE

BLANK_PICTURE = ("." * 8,) * 8


def count_lit_leds(pico):
    return "".join(pico.picture).count("#")


@pytest.mark.parametrize(
    "wait_code",
    [
        "while True: pass",
        "while True: machine.idle()",
        "while True: x = 1",
        "for _ in range(10**12): pass",
        "while 1:\n try: time.sleep(9)\n except: pass",
        "",
    ],
)
def test_irq_and_timer_fire_during_any_wait(boot_program, wait_code):
    code = """
def draw(source):
    display.pixel(source is button, 0, 1)
    display.show()
button.irq(draw, Pin.IRQ_FALLING)
Timer(period=300, mode=Timer.ONE_SHOT, callback=draw)
"""
    with boot_program(code + wait_code) as pico:
        pico.press("start")
        assert pico.picture[0] == ".#......"
        pico.wait(0.3)
        assert pico.picture[0] == "##......"


def test_polling_loop_advances_clock(boot_program):
    code = "while button(): pass\nstart = time.ticks_ms()\nwhile not button(): pass\n"
    with boot_program(code + "print(time.ticks_diff(time.ticks_ms(), start))") as pico:
        pico.hold("start", 0.25)
        assert pico.console == "250\n"


@pytest.mark.parametrize(
    ("bus", "expected_ms"),
    [
        ("SPI(0, 100_000)", 80),
        ("SPI(0, 8_000_000)", 1),
        ("machine.SoftSPI(9_000_000, sck=2, mosi=3, miso=4)", 23),
    ],
)
def test_spi_write_advances_clock_by_transfer_time(boot_program, bus, expected_ms):
    code = f"start = time.ticks_us()\n{bus}.write(bytes(1000))\nprint(time.ticks_us() - start)"
    with boot_program(code) as pico:
        pico.wait(1)
        assert round(int(pico.console) / 1000) == expected_ms


def test_continuous_spi_traffic_yields_complete_frames(boot_program):
    with boot_program(
        "while True:\n display.fill(time.ticks_ms() // 33 % 2)\n display.show()"
    ) as pico:
        assert {pico.wait(0.007) or count_lit_leds(pico) for _ in range(40)} == {0, 64}


def test_single_row_write_updates_picture(boot_program):
    with boot_program(
        "time.sleep(1)\nPin(5).off()\nspi.write(b'\\3\\x81')\nPin(5).on()\nx = 1"
    ) as pico:
        assert pico.picture == BLANK_PICTURE
        pico.wait(1.01)
        assert pico.picture == (*BLANK_PICTURE[:2], "#......#", *BLANK_PICTURE[3:])


def test_files_are_isolated_from_host_and_survive_reboot(boot_program):
    code = "with open('/log.txt', 'a') as log: log.write('up\\n')\nprint(open('log.txt').read())"
    with boot_program(code) as pico:
        pico.reboot()
        assert pico.files["log.txt"] == b"up\nup\n"
    assert [path.name for path in Path().iterdir()] == ["mine.py"]


def test_reboot_skips_finally_blocks_and_unflushed_writes(boot_program):
    code = """
try:
    with open("half", "w") as file:
        file.write("lost")
        time.sleep(99)
finally:
    print("cleanup")
    open("cleaned", "w").close()
    while True:
        display.show()
"""
    with boot_program(code) as pico:
        pico.reboot()
        assert pico.console == ""
        assert pico.files["half"] == b""
        assert "cleaned" not in pico.files


def test_close_leaves_no_threads_or_greenlets(boot_program):
    def count_threads_and_greenlets():
        gc.collect()
        return threading.active_count(), sum(
            type(instance) is greenlet.greenlet and bool(instance) for instance in gc.get_objects()
        )

    initial_counts = count_threads_and_greenlets()
    with boot_program("while 1:\n try:\n  while 1: time.sleep(1)\n except BaseException: pass"):
        assert count_threads_and_greenlets() != initial_counts
    assert count_threads_and_greenlets() == initial_counts


def test_exception_raises_assertion_error_with_program_traceback(boot_program):
    with (
        pytest.raises(AssertionError) as failure,
        boot_program("time.sleep(1)\ndisplay.brightness(16)") as pico,
    ):
        pico.wait(2)
    assert str(failure.value).splitlines()[1:] == [
        "Traceback (most recent call last):",
        '  File "mine.py", line 9, in <module>',
        '  File "lib/max7219.py", line 61, in brightness',
        "ValueError: Brightness out of range",
    ]


def test_syntax_error_names_line(boot_program):
    with pytest.raises(AssertionError, match=r'"mine.py", line 8\nSyntaxError'):
        boot_program("if x = 1: pass")


def test_callback_exception_is_printed_and_program_continues(boot_program):
    with boot_program(
        "Timer(period=9, mode=0, callback=lambda t: 1 / 0)\ntime.sleep(1)\nprint(7)"
    ) as pico:
        pico.wait(2)
        assert "ZeroDivisionError: divide by zero\n7\n" in pico.console


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("from machine import I2S, UART\ntry: I2S(0)\nexcept: pass", "machine.I2S"),
        ("import uplatform\nx = 1\nuplatform.platform()", "platform.platform"),
        ("\n\nmachine.mem32[0]", "machine.mem32"),
        ("import select\n\nselect.poll().register(open('a', 'w'))", "sys.stdin or a UART"),
    ],
)
def test_unsupported_feature_raises_runtime_error_with_location(boot_program, code, name):
    with pytest.raises(
        RuntimeError, match=r"not a fault in the program\. Add --emulate"
    ) as failure:
        boot_program(code)
    assert re.search(re.escape(name) + r' \(File "mine.py", line (9|10)\)', str(failure.value))


@pytest.mark.parametrize("code", ["import numpy", "import threading", "from machine import Pen"])
def test_nonexistent_module_raises_import_error(boot_program, code):
    with pytest.raises(AssertionError, match="ImportError"):
        boot_program(code)


def test_module_changes_are_isolated_between_picos(boot_program):
    with (
        boot_program("import math as m\nm.pi = 3\nPin.OUT = 7"),
        boot_program("import math\nprint(math.pi)") as other_pico,
    ):
        assert other_pico.console.startswith("3.14")
        assert other_pico.picture == BLANK_PICTURE


def test_program_file_uploads_imports_and_directory_uploads_all(boot_program):
    for name, text in {
        "boot.py": "import sys\nprint('boot')",
        "main.py": "print(open('data/text').read())",
        "beside.py": "from deep.er import word",
        "lib/deep/__init__.py": "",
        "lib/deep/er.py": "from . import last\nword = last.WORD",
        "lib/deep/last.py": "WORD = 'found'",
        "max7219.py": "NAME = 'own driver'",
        "data/text": "data",
        ".git/huge": "x" * 2**21,
    }.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    with boot_program(
        "import beside, max7219\nprint(beside.word, max7219.NAME, __name__)", ""
    ) as pico:
        assert pico.console == "boot\nfound own driver __main__\n"
        assert not {"data/text", "lib/max7219.py"} & set(pico.files)
    with Pico(program=".") as pico:
        assert pico.console == "boot\ndata\n"


def test_press_unknown_button_raises_value_error():
    with Pico() as pico, pytest.raises(ValueError, match="randomize, start or both"):
        pico.press("reset")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize(
    "loop_body",
    [
        " try: x = [0] * 9999\n except: pass",
        " with Suppress():\n  while 1: x = 1",
        " for x in generate(): break",
    ],
)
def test_sigint_cannot_be_caught_by_program_and_names_line(boot_program, loop_body):
    definitions = """
class Suppress:
    def __enter__(self): pass
    def __exit__(self, *_): return True
def generate():
    try: yield
    finally: [0] * 9999
print(1)
while 1:
"""
    Path("mine.py").write_text(PROGRAM_PREAMBLE + definitions + loop_body)
    command = [sys.executable, "-m", "host_sim", "sim", "mine.py", "--script", "wait 9999"]
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130
        assert re.search(rb'"mine.py", line 1[5-8], in <module>', process.stderr.read())


@pytest.mark.slow
def test_documented_example_fails_then_passes_after_patch(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)

    def run_pytest():
        command = [sys.executable, "-m", "pytest", "-q"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    page = (ROOT / "docs/programs.md").read_text()
    shutil.copytree(ROOT / "examples/scroller", tmp_path, dirs_exist_ok=True)
    with (tmp_path / "test_scroller.py").open("a") as test_file:
        test_file.write(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    assert "1 failed, 2 passed" in run_pytest()

    diff, program = re.search(r"```diff\n(.*?)```", page, re.DOTALL)[1], tmp_path / "scroller.py"
    old, new = re.sub(r"(?m)^ |^\+.*\n", "", diff), re.sub(r"(?m)^[ +]", "", diff)
    program.write_text(program.read_text().replace(old, new))
    assert "3 passed" in run_pytest()


@pytest.mark.parametrize(
    ("code", "expected_output"),
    [
        ("b = bytearray(2)[1:] + bytearray(1)\nb[0] = 255\nb[0] <<= 1\nprint(b[0])", "254"),
        ("b = bytearray()\nb.extend('ab')\nprint(b)", "bytearray(b'ab')"),
        ("if 1:\n\tx = 1\n        print(x)", "1"),
        ("class A:\n N = const(3)\n def f(self): return N\nprint(A().f(), A.N)", "3 3"),
        ("class B(Pin):\n def down(self): return not self()\nprint(B(9).down())", "False"),
        ("exec('t = time.time()\\nwhile time.time() == t: pass')\nprint(time.time() - t)", "1"),
        ("Timer(period=9, callback=lambda t: time.sleep_ms(12))\ntime.sleep(1)\nprint(7)", "7"),
        ("import sys\nTimer(period=9, mode=0, callback=sys.exit)\ntime.sleep(1)\nprint(7)", "7"),
    ],
)
def test_micropython_specific_code_runs(boot_program, code, expected_output):
    with boot_program(code) as pico:
        pico.wait(1.1)
        assert pico.console.splitlines()[-1] == expected_output


def test_unsupported_function_as_callback_raises_runtime_error(boot_program):
    with pytest.raises(RuntimeError, match=r"not model machine\.bootloader\. "):
        boot_program("Timer(period=1, callback=machine.bootloader)").wait(1)


def test_turn_of_unread_knob_warns(boot_program, capsys):
    with boot_program("knob = machine.ADC(26)") as pico:
        pico.turn(26, 1)
        assert "turned" not in capsys.readouterr().err
        pico.turn(27, 1)
        assert "GP27 was turned. The program measures GP26." in capsys.readouterr().err


def test_files_can_be_written_and_deleted(boot_program):
    with boot_program(
        "import os\nprint(os.listdir('/'), 'a' in os.listdir() and open('a/b').read())"
    ) as pico:
        initial_files = pico.files
        pico.files["a/b"] = b"text"
        pico.reboot()
        assert pico.console.endswith(" text\n")
        assert "a/b" not in initial_files
        del pico.files["a/b"]
        assert pico.files == initial_files


@pytest.mark.parametrize(
    ("old", "new", "expected_warning"),
    [
        ("", "", ""),
        ("Pin(5), 1)", "Pin(5), 4)", "writes to 4 modules, but the board has 1"),
        ("PULL_UP", "PULL_DOWN", "joined GP9 to GND"),
        ("Pin(9,", "Pin(14,", "joined GP9 to GND"),
        ("button =", "#", ""),
        (", sck=Pin(2), mosi=Pin(3)", "", "with CLK on GP18, DIN on GP19 and CS on GP5, but"),
    ],
)
def test_board_mismatch_warns_once(boot_program, capsys, old, new, expected_warning):
    with boot_program("", PROGRAM_PREAMBLE.replace(old, new), board="pico") as pico:
        pico.press("start")
        pico.press("start")
    stderr = capsys.readouterr().err
    assert expected_warning in stderr
    assert stderr.count("Note:") == bool(expected_warning)


def test_const_accepts_errno_expression(boot_program):
    with boot_program("import errno\nFAILED = const(errno.EIO + 1)\nprint(FAILED)") as pico:
        assert pico.console == "6\n"
