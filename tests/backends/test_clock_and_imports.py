"""Tests of timer drift, tick wraparound, repeated imports and the brightness of a chain."""

from pathlib import Path

import pytest

from host_sim.backends.virtual_pico import VirtualPico
from host_sim.hardware.parts import Wiring
from host_sim.hardware.pinout import DisplayBus
from support.picos import PROGRAM_PREAMBLE


def test_periodic_timer_does_not_drift_with_late_callbacks(boot_program):
    code = """
times = []
first = Timer(period=10, callback=lambda _: None)  # its callback delays that of the second timer
time.sleep_us(5)
second = Timer(period=10, callback=lambda _: times.append(time.ticks_us()))
third = Timer(freq=7001, callback=lambda _: None)
time.sleep(3)
print(times[-1] - times[0] - 10_000 * (len(times) - 1))
"""
    with boot_program(code) as pico:
        pico.wait(3.1)
        assert abs(int(pico.console)) < 100


def test_brightness_is_maximum_over_modules(boot_program):
    code = "cs = Pin(5)\ncs(0); spi.write(bytes([10, 9, 10, 3])); cs(1)"
    with boot_program(code, preamble=PROGRAM_PREAMBLE.replace("Pin(5), 1", "Pin(5), 2")) as pico:
        assert pico.brightness == 9


def test_import_reruns_module_that_failed(boot_program):
    Path("failing.py").write_text("print('run')\nraise KeyError")
    code = "for _ in 1, 2:\n    try: import failing\n    except KeyError: print('failed')"
    with boot_program(code) as pico:
        assert pico.console.split() == ["run", "failed", "run", "failed"]


@pytest.mark.parametrize(("unit", "period_s"), [("us", 2**30 / 1e6), ("ms", 2**30 / 1e3)])
def test_ticks_wrap_after_period(unit, period_s):
    code = f"import time\ntime.sleep_ms({round(period_s * 1000) + 500})\nprint(time.ticks_{unit}())"
    pico = VirtualPico({"main.py": code.encode()}, Wiring(DisplayBus(2, 3, 5)))
    pico.power_up()
    pico.run(period_s * 1000 + 1000)
    assert int(pico.console) == pytest.approx(0.5 * 2**30 / period_s, rel=0.01)
