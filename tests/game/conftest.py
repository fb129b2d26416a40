"""Fixtures for the firmware tests, and hooks that explain their failures."""

from binascii import crc32
from contextlib import ExitStack

import pytest
from failure_report import format_hint, format_picture_diff

from host_sim.testing import Pico
from support.boards import format_board_file


@pytest.fixture
def create_pico(tmp_path):
    """Provide a factory that creates a public Pico from board-file tables, passed by keyword."""
    with ExitStack() as picos:

        def create(**tables):
            (path := tmp_path / "board.toml").write_text(
                format_board_file(**tables), encoding="utf-8"
            )
            return picos.enter_context(Pico(path, seed=1))

        yield create


@pytest.fixture(autouse=True)
def list_crc32(monkeypatch):
    """Let soup_search checksum a host field, which is a list that crc32 does not accept."""
    monkeypatch.setattr("ledlife.soup_search.crc32", lambda field: crc32(repr(field).encode()))


def pytest_assertrepr_compare(op, left, right):
    return format_picture_diff(left, right) if op == "==" else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and call.excinfo:
        variables = [value for entry in call.excinfo.traceback for value in entry.locals.values()]
        report.sections.append(("What to do", format_hint(item.path, variables)))
    return report


def pytest_terminal_summary(terminalreporter):
    """Summarise the failures in one line: how many are game tests, and how many core tests."""
    failed_ids = [report.nodeid for report in terminalreporter.stats.get("failed", [])]
    game_count = sum(node_id.startswith("tests/game/test_") for node_id in failed_ids)
    core_count = sum(node_id.startswith("tests/game/core/") for node_id in failed_ids)
    if game_count or core_count:
        terminalreporter.write_line(
            f"Firmware failures: {game_count} in game tests, which describe the original game "
            f"and may need updating, and {core_count} in core tests, which must pass."
        )
