"""Calls and allocations that fail on a Pico must fail on the virtual one."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.parity_programs import BUILTIN_CASES, format_builtin_program


@pytest.mark.parametrize(("statement", "expected"), BUILTIN_CASES)
def test_builtin_statement_has_outcome_of_pico(boot_program, statement, expected):
    with boot_program(format_builtin_program([statement])) as pico:
        pico.wait(1)
        assert pico.console == f"{expected}\n"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("command", ["sim", "wiring"])
@pytest.mark.parametrize(
    "statement",
    ["log.append(bytearray(100_000))", "table[len(table)] = line[:]", "log = [log, line[:2000]]"],
)
def test_growth_without_end_raises_memory_error_under_500_mb(cli, command, statement):
    setup = "log, table, line = [], {}, bytearray(200_000)"
    Path("grow.py").write_text(f"{setup}\nwhile True:\n    {statement}\n")
    code = "import atexit, host_sim.cli as cli; "
    code += "atexit.register(lambda: print(open('/proc/self/status').read())); cli.main()"
    result = subprocess.run(
        [sys.executable, "-c", code, command, "grow.py"], capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    assert "MemoryError" in result.stderr
    assert int(result.stdout.partition("VmHWM:")[2].split()[0]) < 500_000
