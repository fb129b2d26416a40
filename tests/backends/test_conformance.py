"""Tests that the virtual Pico prints the same output as MicroPython, or warns of a difference."""

import pytest

from host_sim.backends.virtual_pico import VirtualPico
from host_sim.hardware.parts import Wiring
from host_sim.hardware.pinout import DisplayBus
from support.conformance_programs import (
    CONFORMANCE_PREAMBLE,
    CONFORMANCE_PROGRAMS,
    HARD_HANDLER_OUTPUT,
    HARD_HANDLER_PROGRAM,
    Reference,
    record_hard_handler_output,
    select_programs,
)
from support.picos import list_warnings


def run_for_one_second(code):
    pico = VirtualPico({"main.py": code.encode()}, Wiring(DisplayBus(2, 3, 5)))
    pico.power_up()
    pico.run(1000)
    return pico


@pytest.mark.parametrize("name", select_programs(Reference.EMULATOR))
def test_program_output_matches_micropython(name):
    _, code, expected_output = CONFORMANCE_PROGRAMS[name]
    assert (
        run_for_one_second(CONFORMANCE_PREAMBLE + code).console.split() == expected_output.split()
    )


def test_hard_irq_handler_cannot_allocate():
    pico = run_for_one_second(CONFORMANCE_PREAMBLE + HARD_HANDLER_PROGRAM)
    assert record_hard_handler_output(pico) == HARD_HANDLER_OUTPUT
    assert ["hard=True" in warning for warning in list_warnings(pico)] == [True]


@pytest.mark.parametrize(("hard", "expected_prefix"), [(True, "MemoryError"), (False, "0.5")])
def test_timer_callback_cannot_allocate_only_when_hard(hard, expected_prefix):
    code = "def tick(timer):\n    total = 0\n    total += 0.5\n    print(total)\n"
    pico = run_for_one_second(code + f"machine.Timer(period=600, callback=tick, hard={hard})")
    assert pico.console.splitlines()[-1].startswith(expected_prefix)


@pytest.mark.parametrize(
    ("code", "module"),
    [
        ("machine.Pin(2)", "machine"),
        ("rp2.bootsel_button()", "rp2"),
        ("from machine import *\nmachine.freq()", "machine"),
    ],
)
def test_module_used_without_import_warns(code, module):
    pico = run_for_one_second(code)
    assert not pico.failure_traceback
    assert [f"Add the line: import {module}" in warning for warning in list_warnings(pico)] == [
        True
    ]
    assert list_warnings(run_for_one_second(f"import {module}\n{code}")) == []


@pytest.mark.parametrize(
    ("code", "expected_warning"),
    [
        ("sorted([('Al', 5), ('Bo', 5)], key=lambda score: score[1])", "keys are equal"),
        ("['ab', 'cd'].sort(reverse=True, key=len)", "keys are equal"),
        (
            "import _thread, machine\n_thread.start_new_thread(machine.Pin(9).irq, (print,))",
            "second core",
        ),
    ],
)
def test_incompatible_feature_warns_once(code, expected_warning):
    pico = run_for_one_second(code)
    [warning] = list_warnings(pico)
    assert expected_warning in warning
    assert "--emulate" in warning
    assert pico.console == ""


def test_sort_without_equal_keys_does_not_warn():
    pico = run_for_one_second("print(sorted([3, 1, 1], key=abs), sorted([2, 1], key=None))")
    assert pico.console.strip() == "[1, 1, 3] [1, 2]"
    assert list_warnings(pico) == []


def test_user_attribute_named_like_missing_method_does_not_warn():
    pico = run_for_one_second("class Song:\n    title = 'x'\nprint(Song().title.upper())")
    assert pico.console == "X\n"
    assert list_warnings(pico) == []


def test_deepsleep_restarts_program_and_advances_ntp_time():
    code = "import ntptime\nprint(ntptime.time() % 1000)\nmachine.deepsleep(60_000)\nprint('on')"
    pico = run_for_one_second(code)
    pico.run(130_000)
    first_time_s, *later_times_s = map(int, pico.console.split())
    assert later_times_s == [first_time_s + 60, first_time_s + 120]


def test_errno_values_are_independent_of_host(monkeypatch):
    monkeypatch.setattr("errno.EHOSTUNREACH", 65)  # as on macOS
    code = "import errno, requests\nprint(errno.EHOSTUNREACH)\nrequests.get('')"
    lines = run_for_one_second(code).console.splitlines()
    assert lines[0] == "113"
    assert lines[-1] == "OSError: [Errno 113] EHOSTUNREACH"


def test_syntax_error_prevents_start_and_names_line():
    pico = run_for_one_second("print('started')\nmatch 1:\n    case 1: pass")
    assert pico.console == pico.failure_traceback
    assert pico.failure_traceback.endswith('main.py", line 2\nSyntaxError: invalid syntax\n')


def test_regex_that_overflows_stack_is_unsupported():
    pico = run_for_one_second("import re\nre.compile('(a*)+')")
    assert "repeats what can be empty" in pico.unsupported_feature
