"""`flash`, `uf2` and `build` with a user program."""

import itertools
import os
from pathlib import Path

import pytest
import serial

from host_sim.payload.manifest import MANIFEST_PATH
from host_sim.testing import Pico
from support.fake_host import create_fake_game
from support.files import collect_program_files, read_tree, write_files

MAIN_LOOP = "\nimport time\ntime.sleep(1)"
TICKER_SOURCES = {
    "ticker.py": "import font\nprint(open('data/score.txt').read())" + MAIN_LOOP,
    "font.py": "",
    "data/score.txt": "0",
}


@pytest.fixture
def ticker_files(cli):
    write_files(TICKER_SOURCES)
    return collect_program_files(Path("ticker.py"))


def test_flash_build_and_simulator_use_same_files(cli, fake_host, ticker_files):
    pico = fake_host.plug_in()
    for output in cli("flash", "ticker.py"), cli("build", "ticker.py", "--out", "out"):
        assert "Files: main.py, data/score.txt, font.py." in output
    with Pico(program="ticker.py") as virtual_pico:
        assert pico.files == read_tree() == virtual_pico.files
    assert pico.files["main.py"] == TICKER_SOURCES["ticker.py"].encode()


@pytest.mark.slow
def test_flash_game_after_program_keeps_user_files_and_removes_stale_ones(
    cli, fake_host, ticker_files
):
    user_files = {"font.py": b"", "notes.txt": b"mine", "lib/ledlife/settings.json": b"{}"}
    pico = fake_host.plug_in(create_fake_game() | user_files | {"main.py": b"mine = 1"})
    assert "led-life check" in cli("flash", "ticker.py").splitlines()[-2]
    assert "lib/ledlife/loop.py" not in pico.files
    cli("flash")
    assert pico.files == create_fake_game() | user_files | {"main_backup1.py": b"mine = 1"}
    assert "data" not in pico.disk.listdir("/")


@pytest.mark.slow
def test_flash_recovers_from_disconnect_at_any_write(cli, fake_host, ticker_files):
    def disconnect_at_index(data):
        if next(write_counter) >= disconnect_index:
            raise serial.SerialException("device disconnected")
        return data

    for disconnect_index in itertools.count(2):
        pico, write_counter = fake_host.plug_in(create_fake_game()), itertools.count()
        pico.write_filter = disconnect_at_index
        if cli.invoke("flash", "ticker.py").exit_code == 0:
            break
        pico.write_filter = lambda data: data
        cli("flash", *["ticker.py"] * (disconnect_index % 2))
        assert pico.files == (ticker_files if disconnect_index % 2 else create_fake_game())
    assert disconnect_index > 10


def test_flash_keeps_modified_data_until_source_changes(cli, fake_host, ticker_files):
    pico = fake_host.plug_in(ticker_files | {"data/score.txt": b"99"})
    assert "Keeping data/score.txt, which has changed" in cli("flash", "ticker.py")
    assert pico.files == ticker_files | {"data/score.txt": b"99"}
    write_files({"data/score.txt": "1"})
    cli("flash", "ticker.py")
    assert pico.files == collect_program_files(Path("ticker.py")) | {
        "data/score_backup1.txt": b"99"
    }


def test_flash_other_program_in_between_keeps_high_score(cli, fake_host, ticker_files):
    pico = fake_host.plug_in(ticker_files | {"data/score.txt": b"99"})
    write_files({"other.py": ""})
    for arguments in ["other.py"], [], ["ticker.py"]:
        cli("flash", *arguments)
    assert pico.files == ticker_files | {"data/score.txt": b"99"}


@pytest.mark.slow
def test_flash_replaces_data_file_corrupted_in_transit(cli, fake_host, ticker_files):
    write_files({"data/score.txt": "intact"})
    pico = fake_host.plug_in()
    pico.write_filter = lambda data: data.replace(b"intact", b"intakt")
    assert "failed its checksum" in cli.assert_fails("flash", "ticker.py")
    pico.write_filter = lambda data: data
    cli("flash", "ticker.py")
    assert pico.files["data/score.txt"] == b"intact"


@pytest.mark.slow
def test_flash_backs_up_shadowing_modules(cli, fake_host):
    write_files({"mine.py": "import a, b", "lib/a.py": "print('A')", "b.py": "print('B')"})
    pico = fake_host.plug_in({"a.py": b"1 / 0", "b/c.py": b"1", "d.py": b"2"})
    assert "A\nB\n" in cli("flash", "mine.py")
    expected_user_files = {"a_backup1.py": b"1 / 0", "b_backup1/c.py": b"1", "d.py": b"2"}
    assert pico.files == collect_program_files(Path("mine.py")) | expected_user_files


@pytest.mark.slow
def test_flash_reads_entire_manifest_of_two_large_programs(cli, fake_host, ticker_files):
    stale_entries = "".join(
        f"{'0' * 64} animations/fireworks/frame{index}.bin\n" for index in range(512)
    )
    pico = fake_host.plug_in(
        ticker_files | {MANIFEST_PATH: stale_entries.encode() + ticker_files[MANIFEST_PATH]}
    )
    cli("flash")
    assert pico.files == create_fake_game()


CAUGHT_EXCEPTION_SOURCE = (
    "import sys\ntry: 1 / 0\nexcept Exception as error: sys.print_exception(error)"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "max_duration_s"),
    [(MAIN_LOOP, 4), (CAUGHT_EXCEPTION_SOURCE + MAIN_LOOP, 4), ("pass", 1)],
)
def test_flash_accepts_program_without_ready_message(cli, fake_host, code, max_duration_s):
    write_files({"mine.py": code})
    fake_host.plug_in()
    assert "Installed mine.py" in cli("flash", "mine.py")
    assert fake_host.clock.now_s < max_duration_s


def test_flash_shows_traceback_of_startup_crash(cli, fake_host):
    write_files({"mine.py": "import a", "a.py": "\n1 / 0"})
    fake_host.plug_in()
    result = cli.invoke("flash", "mine.py")
    assert result.exit_code == 1
    assert 'a.py", line 2, in <module>\nZeroDivisionError' in result.stderr


@pytest.mark.slow
def test_flash_tolerates_program_that_disconnects_usb(cli, fake_host):
    def read(size):
        if pico.soft_reset_count == 2 and not pico.in_waiting:
            raise serial.SerialException("device disconnected")
        return original_read(size)

    write_files({"mine.py": MAIN_LOOP})
    pico = fake_host.plug_in()
    original_read, pico.read = pico.read, read
    assert "disconnected from USB" in cli("flash", "mine.py")


def test_flash_disables_watchdog(cli, fake_host):
    pico = fake_host.plug_in(
        {"main.py": b"import umachine\numachine.mem32[0x40058000] = 0x47000123"}
    )
    cli("flash")
    assert pico.registers == {0x40058000: 0x07000123}


@pytest.mark.slow
def test_flash_ignores_chdir_in_removed_boot_py(cli, fake_host):
    write_files({"mine.py": "", "boot.py": "import os\nos.chdir('lib')"})
    fake_host.plug_in(collect_program_files(Path("mine.py")))
    assert "Installed board" in cli("flash")


@pytest.mark.parametrize("command", ["build --out out", "flash --port loop://", "uf2"])
@pytest.mark.parametrize(
    ("program", "invalid_path"),
    [("main.py", "main.py"), ("main.py", "lib/a.py"), (".", "lib/a.py")],
)
def test_deploy_commands_reject_syntax_error_before_writing(cli, command, program, invalid_path):
    write_files({"main.py": "import a", "lib/a.py": ""} | {invalid_path: "x = 1\nif x\n"})
    output = cli.assert_fails(*command.split(), program)
    assert f"{Path(invalid_path)}, line 2, has a syntax error" in output
    assert sorted(os.listdir()) == ["lib", "main.py"]


MATCH_STATEMENT_SOURCE = "x = 1\nmatch x:\n    case 1: pass"


def test_build_rejects_syntax_that_micropython_lacks(cli):
    pytest.importorskip("mpy_cross")
    write_files({"mine.py": MATCH_STATEMENT_SOURCE})
    output = cli.assert_fails("build", "mine.py", "--out", "out")
    assert "mine.py, line 2, has a syntax error for MicroPython" in output


def test_build_skips_syntax_check_of_unimported_file(cli):
    write_files({"in/main.py": "", "in/tool.py": MATCH_STATEMENT_SOURCE})
    assert "tool.py" in cli("build", "in", "--out", "out")


def test_build_without_mpy_cross_uses_cpython_parser_and_warns(cli, monkeypatch):
    monkeypatch.setattr("host_sim.toolchain.compiler._MPY_CROSS_PATH", None)
    write_files({"mine.py": "x = 1", "broken.py": "if x"})
    assert "checked only as ordinary" in cli.invoke("build", "mine.py", "--out", "out").stderr
    assert "line 1, has a syntax error" in cli.assert_fails("build", "broken.py", "--out", "out")


def test_build_accepts_micropython_only_syntax(cli):
    write_files({"mine.py": "def f():\n global n\n n = 1\n global n\n await n"})
    assert "Files: main.py." in cli("build", "mine.py", "--out", "out")


def test_build_rejects_source_directory_as_output(cli):
    write_files({"main.py": "mine = 1"})
    assert "program's source directory" in cli.assert_fails("build", "main.py", "--out", ".")
    assert os.listdir() == ["main.py"]


def test_build_does_not_overwrite_modified_data(cli, ticker_files):
    cli("build", "ticker.py", "--out", "out")
    write_files({"out/data/score.txt": "99"})
    assert "score.txt is in the way" in cli.assert_fails("build", "ticker.py", "--out", "out")


def test_build_includes_board_config_if_program_imports_it(cli):
    write_files({"mine.py": "from ledlife import config"})
    cli("build", "mine.py", "--board", "strip", "--out", "out")
    assert b"across = 4" in read_tree()["lib/ledlife/config.py"]
    assert b"config.py" in read_tree()[MANIFEST_PATH]
