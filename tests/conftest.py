"""Shared fixtures, and the --require option for optional tools."""

import gc
import importlib.util
import itertools
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import ledlife
from host_sim.backends import factory
from host_sim.board import firmware_config
from host_sim.cli import main
from host_sim.common.errors import UserError
from host_sim.testing import Pico
from support import ROOT
from support.fake_host import FakeHost
from support.picos import PROGRAM_PREAMBLE

collect_ignore = ["emulator"]  # it takes minutes, so it runs only when given on the command line

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--require",
        action="append",
        default=[],
        choices=[
            "micropython",
            "bgolly",
            "chromium",
            "chromedriver",
            "firefox-esr",
            "geckodriver",
            "littlefs",
            "emulator",
            "rp2350js",
            "unchanged",  # an unmodified firmware
        ],
        help="fail rather than skip without this tool; the emulator's images are downloaded",
    )


def pytest_configure(config):
    if {"littlefs", "emulator"} & set(config.getoption("require")):
        try:
            importlib.import_module("host_sim.toolchain.littlefs_image")
        except UserError as error:
            raise pytest.UsageError(error) from None


def pytest_collection_finish():
    gc.freeze()  # otherwise every full collection traverses all collected test items


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("markexpr") == "not slow":
        terminalreporter.write_line("The slow tests are separate: `make test-slow`, or `-m slow`.")
    else:
        for browser, driver in ("chromium", "chromedriver"), ("firefox-esr", "geckodriver"):
            if not (shutil.which(browser) and shutil.which(driver)):
                terminalreporter.write_line(f"The page's tests need {browser} and {driver}.")
    if not importlib.util.find_spec("littlefs"):
        terminalreporter.write_line(
            "Tests of uf2, flash and check skipped: they need littlefs-python."
        )
    if not any("emulator" in arg for arg in config.args):
        terminalreporter.write_line(
            "The emulator's tests are separate: `make test-pico`, or "
            "`pytest tests/emulator --require emulator`."
        )


@pytest.fixture(scope="session")
def find_tool(pytestconfig):
    def find_executable(name):
        if path := shutil.which(name):
            return path
        skip_or_fail = pytest.fail if name in pytestconfig.getoption("require") else pytest.skip
        return skip_or_fail(f"{name} is not on PATH")

    return find_executable


@pytest.fixture
def skip_if_firmware_modified(pytestconfig):
    """Return the function to call if the firmware is modified, as a student's may be.

    It skips the test, or fails it under `--require unchanged`.
    """
    return pytest.fail if "unchanged" in pytestconfig.getoption("require") else pytest.skip


@pytest.fixture(autouse=True)
def ignore_config_edits(request, monkeypatch):
    """Use the default board regardless of edits to config.py, except with `firmware_copy`."""
    if "firmware_copy" not in request.fixturenames:
        monkeypatch.setattr(firmware_config, "find_edited_values", dict)


@pytest.fixture(autouse=True)
def seed_all_picos(monkeypatch):
    """Seed every Pico, because the soup search affects timing even when a pattern is loaded."""
    create_options, seeds = factory.create_options, itertools.count(1000)

    def create_seeded_options(seed, clock, **options):
        return create_options(next(seeds) if seed is None else seed, clock, **options)

    monkeypatch.setattr(factory, "create_options", create_seeded_options)


class CliDriver:
    """Runs `led-life` in this process."""

    def invoke(self, *args, input=None):
        return CliRunner().invoke(main, list(map(str, args)), input=input, catch_exceptions=False)

    def __call__(self, *args, input=None):
        result = self.invoke(*args, input=input)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    def assert_fails(self, *args, input=None):
        result = self.invoke(*args, input=input)
        assert result.exit_code != 0
        assert result.stderr.count("Error:") == 1
        return result.stderr


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CliDriver()


@pytest.fixture
def fake_host(monkeypatch, tmp_path):
    return FakeHost(monkeypatch, tmp_path)


@pytest.fixture
def firmware_copy(tmp_path_factory, monkeypatch):
    """Return the path of a writable copy of the firmware package, which the commands then use."""
    package_directory = tmp_path_factory.mktemp("firmware") / "ledlife"
    shutil.copytree(ROOT / "firmware/ledlife", package_directory)
    monkeypatch.setattr(ledlife.__spec__, "origin", str(package_directory / "__init__.py"))
    return package_directory


@pytest.fixture
def boot_program(tmp_path, monkeypatch):
    """Return a function that boots a Pico with `preamble + code` as its program."""
    monkeypatch.chdir(tmp_path)

    def boot(code, preamble=PROGRAM_PREAMBLE, **options):
        Path("mine.py").write_text(preamble + code)
        return Pico(program="mine.py", **options)

    return boot
