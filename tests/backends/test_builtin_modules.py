"""Tests of the virtual Pico's built-in modules that have no counterpart in the unix port."""

import gc
import random
import re
import subprocess
import sys
from datetime import datetime

import pytest

from host_sim.backends.circuit.max7219 import Max7219Chain
from support.picos import PROGRAM_PREAMBLE


@pytest.mark.parametrize(
    "wait_code",
    [
        "any(False for _ in range(10**12))",
        "[0 for _ in range(10**12) if False]",
        "any(iter(button.value, 0)) or all(iter(button.value, 0)) ; all(iter(button.value, 0))",
        "f = lambda n: n and f(n - 1) + f(n - 1)\nf(99)",
        "import micropython\ndef f(_): micropython.schedule(f, 0)\nf(0)",
        "import _thread\n_thread.start_new_thread(lambda: any(0 for _ in range(10**12)), ())",
        "import _thread\nlock = _thread.allocate_lock()\nlock.acquire()\nlock.acquire()",
        "import asyncio\nasyncio.run(asyncio.ThreadSafeFlag().wait())",
        "while True: time.sleep(0)",
    ],
)
def test_clock_advances_during_any_wait(boot_program, wait_code):
    with boot_program(
        "button.irq(lambda _: print('seen'), Pin.IRQ_FALLING, hard=True)\n" + wait_code
    ) as pico:
        pico.hold("start", 0.01)
        assert pico.console == "seen\n"


def test_clock_advances_while_recursion_error_unwinds(boot_program):
    code = "def f():\n try: f()\n finally: print(time.ticks_ms() // 1000); f()\nf()"
    with boot_program(code) as pico:
        pico.wait(2)
        assert pico.console.split()[-1] == "2"


def test_drawing_consumes_cpu_time_only_in_busy_program(boot_program):
    code = """
def measure_fill_us(count):
    start = time.ticks_us()
    for _ in range(count): display.fill(0)
    print(round((time.ticks_us() - start) / count))
measure_fill_us(100); measure_fill_us(5000); measure_fill_us(100)
time.sleep_ms(1); measure_fill_us(100)
"""
    with boot_program(code) as pico:
        pico.wait(1)
        initial_us, _, busy_us, after_sleep_us = map(int, pico.console.split())
        assert busy_us > 5 * initial_us == 5 * after_sleep_us


@pytest.mark.parametrize(
    ("code", "last_line"),
    [
        ("class Stop(BaseException): pass\nraise Stop('now')", "Stop: now"),
        ("class Odd(Exception):\n def __str__(self): 1 / 0\nraise Odd", "Odd:"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt:"),
        ("raise GeneratorExit", "GeneratorExit:"),
        ("def f(): f()\nf()", "RuntimeError: maximum recursion depth exceeded"),
    ],
)
def test_uncaught_exception_is_reported_without_host_frames(boot_program, code, last_line):
    with pytest.raises(AssertionError) as failure:
        boot_program(code)
    assert str(failure.value).endswith(last_line)
    assert "host_sim" not in str(failure.value)


@pytest.mark.slow  # gc.collect() also frees the garbage of all earlier tests
@pytest.mark.parametrize("cleanup_code", ["time.sleep(1)", "yield", "1 / 0", "print('late')"])
def test_power_off_finalizes_objects_silently(boot_program, monkeypatch, cleanup_code):
    monkeypatch.setattr(sys, "unraisablehook", (unraisable_errors := []).append)
    code = f"def g():\n try: yield\n finally: {cleanup_code}\ngenerator = g()\nnext(generator)\n"
    code += "class A:\n def __del__(self): 1 / 0\na = A()\n"
    with boot_program(code) as pico:
        pico.reboot()
        gc.collect()
        pico.wait(2)
        assert pico.console == ""
        assert unraisable_errors == []


@pytest.mark.parametrize(
    ("trigger", "expected_output"),
    [("Pin.IRQ_FALLING", "0 4"), ("Pin.IRQ_RISING", "1 8"), ("12", "0 4 1 8")],
)
def test_pin_irq_fires_only_on_trigger_edges(boot_program, trigger, expected_output):
    with boot_program(
        f"button.irq(lambda pin: print(pin(), pin.irq().flags()), {trigger})"
    ) as pico:
        pico.press("start")
        assert pico.console.split() == expected_output.split()


def test_disable_irq_defers_handlers_until_outermost_enable(boot_program):
    code = """
button.irq(lambda pin: print("irq"), hard=True)
outer = machine.disable_irq()
machine.enable_irq(machine.disable_irq())
time.sleep(1)
print("still off")
machine.enable_irq(outer)
"""
    with boot_program(code) as pico:
        pico.hold("start", 0.1)
        pico.wait(1)
        assert pico.console == "still off\nirq\n"


@pytest.mark.parametrize(("hard", "error_count"), [(True, 1), (False, 4)])
def test_irq_exception_disables_only_hard_handler(boot_program, hard, error_count):
    with boot_program(f"button.irq(lambda pin: 1 // 0, hard={hard})") as pico:
        pico.press("start")
        pico.press("start")
        assert pico.console.count("ZeroDivisionError") == error_count


def test_ticks_arithmetic_wraps_at_period(boot_program):
    code = (
        "print(time.ticks_add(2**30 - 1, 3), time.ticks_add(0, -1), time.ticks_diff(2, 2**30 - 1))"
    )
    with boot_program(code + "\ntime.sleep_ms(2**30 + 500)\nprint(time.ticks_ms() // 100)") as pico:
        pico.wait(2**30 / 1000 + 1)
        assert pico.console.split() == ["2", str(2**30 - 1), "3", "5"]


def test_watchdog_resets_program_when_not_fed(boot_program, capsys):
    code = """
print(machine.reset_cause() == machine.WDT_RESET, end=" ")
watchdog = machine.WDT(timeout=1000)
while button():
    watchdog.feed()
    time.sleep_ms(20)
"""
    with boot_program("display.fill(1)\ndisplay.show()" + code) as pico:
        pico.wait(5)
        pico.press("start")
        pico.wait(0.8)
        assert pico.console == "False "
        pico.wait(0.4)
        assert pico.console == "False True "
    assert "watchdog was not fed" in capsys.readouterr().err


def test_reset_keeps_files_and_releases_pins(boot_program):
    code = (
        "import os\nif 'x' not in os.listdir():\n open('x', 'w').close()\n Pin(15, Pin.OUT).on()\n"
    )
    with boot_program(
        code + " try: machine.reset()\n finally: print('never')\nprint('again')"
    ) as pico:
        pico.wait(1)
        assert pico.console == "again\n"
        assert pico.output(15) == (0, 0, 1)


def test_thread_runs_concurrently_on_second_core(boot_program):
    code = """
import _thread
lock = _thread.allocate_lock()
def work(name, ms):
    for _ in range(2):
        with lock:
            time.sleep_ms(ms)
            print(name, time.ticks_ms() // 100)
_thread.start_new_thread(work, ("second", 100))
try: _thread.start_new_thread(print, ())
except OSError as error: print(error)
work("first", 300)
"""
    with boot_program(code) as pico:
        pico.wait(1)
        assert pico.console == "core1 in use\nfirst 3\nsecond 4\nfirst 7\nsecond 8\n"


def test_irq_wakes_asyncio_task_immediately(boot_program):
    code = """
import asyncio
flag = asyncio.ThreadSafeFlag()
button.irq(lambda _: flag.set(), Pin.IRQ_FALLING, hard=True)
async def main():
    while True:
        await flag.wait()
        print(time.ticks_ms() // 100)
asyncio.run(main())
"""
    with boot_program(code) as pico:
        for _ in range(2):
            pico.wait(3600)
            pico.press("start")
        assert pico.console.split() == ["36000", "72001"]


@pytest.mark.parametrize(
    ("code", "expected_output", "expected_warning"),
    [
        ("print(machine.I2C(0).scan())\nmachine.I2C(0).writeto(60, b'')", "[] 5", "nothing on its"),
        ("machine.SoftI2C(scl=1, sda=0).readfrom(60, 1)", "19", "nothing on its I2C bus"),
        ("import dht\ns = dht.DHT22(13)\ns.measure()\nprint(s.temperature())", "21.0", "is a stub"),
        (
            "import neopixel as n\np = n.NeoPixel(Pin(7), 2)\np.fill((1, 2, 3))\nprint(p[1][2])",
            "3",
            "not shown",
        ),
        ("import socket\nsocket.getaddrinfo('example.invalid', 80)", "113", "no internet"),
        ("import urequests\nurequests.get('http://example.invalid')", "113", "no internet"),
        (
            "import socket\ns = socket.socket()\ns.settimeout(0.1)\ns.recv(9)",
            "110",
            "never provides",
        ),
    ],
)
def test_peripheral_stub_prints_expected_output_and_warns_once(
    boot_program, capsys, code, expected_output, expected_warning
):
    with boot_program(f"try: exec({code!r})\nexcept OSError as error: print(error.errno)") as pico:
        pico.wait(1)
        assert pico.console.split() == expected_output.split()
    assert capsys.readouterr().err.count(expected_warning) == 1


@pytest.mark.parametrize(
    ("clock", "time_at_boot", "time_after_ntp"),
    [
        (None, (2021, 1, 1, 0, 0), (2026, 1, 1, 12, 1)),
        ("2027-03-01T12:00", (2027, 3, 1, 12, 0), (2027, 3, 1, 12, 1)),
        ("2027-03-01 12:00+02:00", (2027, 3, 1, 10, 0), (2027, 3, 1, 10, 1)),
        (datetime(2030, 12, 31, 23, 59), (2030, 12, 31, 23, 59), (2031, 1, 1, 0, 0)),
    ],
)
def test_rtc_starts_at_clock_option_and_syncs_with_ntp(
    boot_program, clock, time_at_boot, time_after_ntp
):
    code = """
import network, ntptime
print(time.localtime()[:5])
machine.RTC().datetime((2000, 1, 1, 0, 0, 0, 0, 0))
radio = network.WLAN(network.STA_IF)
radio.active(True)
assert not radio.isconnected()
radio.connect("home", "secret")
assert radio.status() == network.STAT_GOT_IP
time.sleep(60)
ntptime.settime()
print(time.localtime()[:5])
"""
    with boot_program(code, clock=clock) as pico:
        pico.wait(61)
        assert pico.console == f"{time_at_boot}\n{time_after_ntp}\n"


@pytest.mark.parametrize(
    "options", ["--clock noon", "--clock 1900-01-01", "--clock 2027-03-01 --emulate"]
)
def test_sim_rejects_invalid_clock_option(cli, options):
    assert "clock" in cli.assert_fails("sim", *options.split())


def test_wlan_ipconfig_returns_address_and_netmask(boot_program):
    code = "import network\nw = network.WLAN()\nw.connect('a')\nprint(w.ipconfig('addr4'))"
    with boot_program(code) as pico:
        assert pico.console == "('192.168.0.2', '255.255.255.0')\n"


@pytest.mark.parametrize(
    ("wait_code", "expected_ms"),
    [("time.sleep(2)", 2000), ("time.sleep_us(7000)", 7), ("machine.idle()", 1)],
)
def test_sleep_advances_all_clocks_equally(boot_program, wait_code, expected_ms):
    code = f"""
def read(): return time.ticks_us(), time.ticks_cpu(), time.time_ns() // 1000
machine.RTC().datetime((2030, 1, 1, 0, 0, 0, 0, 0))
before = read()
{wait_code}
print(*[(b - a) // 1000 for a, b in zip(before, read())], time.time() % 60)
"""
    with boot_program(code) as pico:
        pico.wait(3)
        assert pico.console == f"{expected_ms} {expected_ms} {expected_ms} {expected_ms // 1000}\n"


@pytest.mark.parametrize(
    ("code", "expected_output"),
    [
        ("print(time.ticks_diff(2**29 - 1, 0), time.ticks_diff(2**29, 0))", "536870911 -536870912"),
        ("print(round(27 - (machine.ADC(4).read_u16() * 3.3 / 65535 - 0.706) / 0.001721))", "27"),
        (
            "import _thread\nl = _thread.allocate_lock()\nprint(l.acquire(0), l.acquire(0))",
            "True False",
        ),
        (
            "import micropython as m\nmachine.disable_irq()\nfor n in range(9): m.schedule(str, 0)",
            "RuntimeError: schedule queue full",
        ),
        ("open('none')", "OSError: [Errno 2] ENOENT"),
        ("SPI(0, miso=Pin(8))", "ValueError: bad MISO pin"),
        ("@micropython.viper\ndef f() -> uint: return uint(-1)\nprint(f())", "4294967295"),
    ],
)
def test_limits_and_errors_match_micropython(boot_program, code, expected_output):
    code = f"import sys\ntry: exec({code!r})\nexcept Exception as e: sys.print_exception(e)"
    with boot_program(code) as pico:
        pico.wait(0.1)
        assert pico.console.splitlines()[-1] == expected_output


def test_max7219_latches_only_on_cs_rising_edge():
    chain = Max7219Chain(1, random.Random(1))
    for word, cs_level, expected in ((0x0A05, True, 5), (0x0A07, True, 5), (0x0A09, False, 5)):
        chain.shift(word, 16)
        chain.set_cs(is_high=cs_level)
        assert chain.chips[0].brightness == expected


@pytest.mark.slow
def test_sim_prints_program_output_and_warnings_on_separate_lines(tmp_path):
    code = "import dht\ndht.DHT11(4)\nasync def f(): pass\nf()\nprint('so far', end='')"
    (program := tmp_path / "mine.py").write_text(PROGRAM_PREAMBLE + code)
    command = [sys.executable, "-m", "host_sim", "sim", program, "--script", "wait 1"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert re.fullmatch("so far\nNote: The DHT .*\n", result.stderr)
