"""Compares the virtual Pico's tables of built-ins with real MicroPython."""

import builtins
from array import array
from collections import OrderedDict

from host_sim.backends.virtual_pico import VirtualPico
from support.boards import create_board
from support.parity_programs import BUILTIN_CASES, format_builtin_program

SAMPLE_VALUES = [
    *("'a'", "b'a'", "bytearray(1)", "1", "1.5", "True", "1j", "[]", "()", "{}", "set()"),
    *("frozenset()", "range(1)", "memoryview(b'a')", "OrderedDict()", "(x for x in ())"),
    *("{}.keys()", "{}.items()", "ValueError()", "array('b')"),
]
# For each name: whether it exists, and if it is callable, whether it takes any keyword.
PROBE_PROGRAM = """
import builtins, time
from array import array
from collections import OrderedDict
time.sleep_ms(200)
def probe(label, owner, names):
    for name in names.split():
        if hasattr(owner, name):
            value, takes_keywords = getattr(owner, name), True
            try:
                if callable(value):
                    value(unknown=1)
            except Exception as error:
                takes_keywords = "doesn't take keyword" not in str(error)
            print(label, name, takes_keywords)
"""
# The simulator rejects a keyword to these in other words.
REPLACED_FUNCTIONS = "compile eval exec getattr hasattr help input reversed setattr slice"


def run_to_prompt(pico):
    while not pico.is_at_prompt:
        pico.run(20)
    return pico.console.partition("MicroPython v")[0].splitlines()


def test_builtin_attributes_and_keywords_match_micropython(create_emulated_pico):
    program = PROBE_PROGRAM
    for source in SAMPLE_VALUES:
        value = eval(source, {"OrderedDict": OrderedDict, "array": array})
        names = " ".join(name for name in dir(value) if name[0] != "_")
        program += f"probe({source!r}, {source}, {names!r})\n"
    functions = [n for n in dir(builtins) if n[0].islower() and n not in REPLACED_FUNCTIONS.split()]
    program += f"probe('builtins', builtins, {' '.join(functions)!r})\n"
    board, files = create_board(), {"main.py": program.encode()}
    virtual_pico = VirtualPico(files, board.wiring)
    virtual_pico.power_up()
    expected = run_to_prompt(create_emulated_pico(board, files))
    assert len(expected) > 200
    assert set(run_to_prompt(virtual_pico)) == set(expected)


def test_builtin_cases_have_expected_outcome_on_micropython(create_emulated_pico):
    statements, expected = zip(*BUILTIN_CASES, strict=True)
    program = "import time\ntime.sleep_ms(200)\n" + format_builtin_program(statements)
    pico = create_emulated_pico(create_board(), {"main.py": program.encode()})
    assert run_to_prompt(pico) == list(expected)
