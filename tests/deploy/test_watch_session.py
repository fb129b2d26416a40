"""`flash --watch`, with a FakeSerialPico and a fake clock."""

import signal
from pathlib import Path

import pytest
import serial

from host_sim.deploy import serial_terminal
from host_sim.payload.manifest import MANIFEST_PATH
from support.files import collect_program_files, write_files

MAIN_LOOP = "\nimport time\ntime.sleep(1)"


@pytest.fixture
def run_watch(cli, fake_host):
    """Return a function that runs `flash --watch` and returns its output.

    The function calls one of its `steps` per simulated second, and then raises KeyboardInterrupt.
    """

    def run_watch_steps(*steps, arguments=("mine.py",)):
        pending_steps, next_step_time_s = list(steps), fake_host.clock.now_s + 1

        def run_due_step():
            nonlocal next_step_time_s
            if fake_host.clock.now_s >= next_step_time_s:
                next_step_time_s = fake_host.clock.now_s + 1
                if not pending_steps:
                    raise KeyboardInterrupt
                pending_steps.pop(0)()

        fake_host.on_sleep(run_due_step)
        result = cli.invoke("flash", "--watch", *arguments)
        assert not pending_steps
        return result.output

    write_files({"mine.py": "import a" + MAIN_LOOP, "a.py": "print('one')"})
    return run_watch_steps


def assert_installed(pico, other_files=()):
    """Check the files. The manifest may also list the version before the last save."""
    actual, expected = pico.files, collect_program_files(Path("mine.py")) | dict(other_files)
    actual_lines, expected_lines = (
        set(tree.pop(MANIFEST_PATH).splitlines()) for tree in (actual, expected)
    )
    assert actual == expected
    assert actual_lines >= expected_lines
    assert len(actual_lines - expected_lines) <= 1


def create_save_step(name, text):
    """Return a step that writes `text` to the file `name`."""
    return lambda: write_files({name: text})


def disconnect(fake_host):
    def raise_disconnected(*_):
        raise serial.SerialException("device disconnected")

    pico = fake_host.picos.pop("COM3")
    pico.read = pico.write = raise_disconnected
    return pico


def reconnect(fake_host, pico):
    del pico.read, pico.write
    fake_host.picos["COM4"] = pico


def test_watch_shows_output_and_uploads_only_saved_file(run_watch, fake_host):
    pico = fake_host.plug_in()
    before_save, after_save = run_watch(create_save_step("a.py", "print('second')")).split("one\n")
    assert "Watching the Pico" in before_save
    assert after_save.endswith("] a.py\nVerified. Starting it.\nsecond\n")
    assert "main.py" not in after_save
    assert_installed(pico)
    assert fake_host.port_open_count == 1


def test_watch_shows_crash_and_recovers_on_next_save(run_watch, fake_host):
    fake_host.plug_in()
    output = run_watch(
        create_save_step("a.py", "1 / 0"), create_save_step("a.py", "print('fixed')")
    )
    assert output.index("ZeroDivisionError") < output.index("\nfixed\n")


def test_watch_syntax_error_leaves_pico_unchanged(run_watch, fake_host):
    def assert_unchanged():
        assert pico.files["a.py"] == b"print('one')"
        assert pico.soft_reset_count == 2

    pico = fake_host.plug_in()
    output = run_watch(
        create_save_step("a.py", "\nif x"),
        assert_unchanged,
        create_save_step("a.py", "print('fixed')"),
    )
    assert "a.py, line 2, has a syntax error" in output
    assert output.endswith("fixed\n")


def test_watch_lists_uploads_and_watches_new_module(run_watch, fake_host):
    fake_host.plug_in()
    steps = (
        create_save_step("a.py", "import b"),
        create_save_step("b.py", "if"),
        create_save_step("b.py", "print('new')"),
    )
    output = run_watch(*steps)
    assert "Files: main.py, a.py, b.py." in output
    assert output.endswith("new\n")


def test_watch_ignores_unreferenced_file(run_watch, fake_host):
    pico = fake_host.plug_in()
    run_watch(create_save_step("diary.txt", "private"))
    assert pico.soft_reset_count == 2


def test_watch_reflashes_game_when_board_file_is_saved(run_watch, fake_host):
    write_files({"b.toml": ""})
    fake_host.plug_in()
    output = run_watch(
        create_save_step("b.toml", "[game]\nstep_ms = 50"), arguments=["--board", "b.toml"]
    )
    assert output.count("LED Life is ready.") == 2


def test_watch_reconnects_without_interrupting_program(run_watch, fake_host):
    pico = fake_host.plug_in()
    steps = (
        lambda: disconnect(fake_host),
        lambda: reconnect(fake_host, pico),
        lambda: pico._print("again"),
    )
    assert run_watch(*steps).endswith(
        "disconnected. Waiting for it.\nThe Pico reconnected.\nagain\n"
    )
    assert pico.soft_reset_count == 2


def test_watch_uploads_offline_save_after_reconnect(run_watch, fake_host):
    pico = fake_host.plug_in()
    steps = (
        lambda: disconnect(fake_host),
        create_save_step("a.py", "print('late')"),
        lambda: reconnect(fake_host, pico),
    )
    assert run_watch(*steps).endswith("late\n")


def test_watch_resumes_interrupted_upload_after_reconnect(run_watch, fake_host):
    def disconnect_during_upload(data):
        if b"late" in data:
            pico.write_filter = lambda data: data
            disconnect(fake_host).write()
        return data

    pico = fake_host.plug_in()
    pico.write_filter = disconnect_during_upload
    output = run_watch(
        create_save_step("a.py", "print('late')"), lambda: reconnect(fake_host, pico)
    )
    assert output.endswith("late\n")
    assert_installed(pico)


def test_watch_keeps_data_modified_by_program(run_watch, fake_host):
    write_files(
        {"a.py": "open('best').close()\nwith open('best', 'w') as f: f.write('99')", "best": "0"}
    )
    pico = fake_host.plug_in()
    run_watch(create_save_step("a.py", "print(open('best').read())"))
    assert pico.files["best"] == b"99"


def test_watch_backs_up_file_edited_on_pico(run_watch, fake_host):
    def edit_on_pico():
        with pico.disk.open("a.py", "wb") as file:
            file.write(b"there = 1")

    pico = fake_host.plug_in()
    run_watch(edit_on_pico, create_save_step("a.py", "here = 1"))
    assert_installed(pico, {"a_backup1.py": b"there = 1"})


def test_watch_reports_full_disk_and_continues(run_watch, fake_host):
    fake_host.plug_in({"log": bytes(900 * 1024)})
    output = run_watch(
        create_save_step("a.py", "#" * 200_000), create_save_step("a.py", "print('small')")
    )
    assert "full" in output
    assert output.endswith("small\n")


def test_watch_many_saves_keep_manifest_small_and_make_no_backup(cli, run_watch, fake_host):
    pico, sleep = fake_host.plug_in(), fake_host.clock.sleep
    run_watch(*(create_save_step("a.py", "#" * length) for length in range(1, 6)))
    assert_installed(pico)
    fake_host.clock.sleep = sleep
    cli("flash", "mine.py")
    assert pico.files == collect_program_files(Path("mine.py"))


def test_watch_never_reattaches_to_another_pico(run_watch, fake_host):
    pico, other_picos = fake_host.plug_in(), []
    output = run_watch(
        lambda: disconnect(fake_host),
        lambda: other_picos.append(fake_host.plug_in({"main.py": b"other = 1"})),
        create_save_step("a.py", "print('late')"),
        lambda: reconnect(fake_host, pico),
    )
    assert output.endswith("late\n")
    assert other_picos[0].files == {"main.py": b"other = 1"}


def test_watch_usb_dropped_at_soft_reset_still_sends_save(run_watch, fake_host):
    def drop_usb_once(data):
        if data.endswith(b"\x04\x04"):
            pico.write_filter = lambda data: data
            pico.write(data)
            fake_host.picos["COM4"] = fake_host.picos.pop("COM3")
            raise serial.SerialException("device disconnected")
        return data

    pico = fake_host.plug_in()
    output = run_watch(
        lambda: setattr(pico, "write_filter", drop_usb_once),
        create_save_step("a.py", "print('new')"),
    )
    assert output.endswith("new\n")
    assert "machine.reset()" not in output
    assert pico.port == "COM4"


class FakeConsole:
    """A fake of mpremote's Console."""

    def __init__(self):
        self.pending_keys, self.is_raw = [], False

    def enter(self):
        self.is_raw = True

    def exit(self):
        self.is_raw = False
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # as mpremote does on Windows

    def readchar(self):
        return self.pending_keys.pop(0) if self.pending_keys else None


@pytest.fixture
def fake_console(monkeypatch):
    console = FakeConsole()
    monkeypatch.setattr(serial_terminal, "Console", lambda: console)
    monkeypatch.setattr(serial_terminal, "_is_stdin_terminal", lambda: True)
    return console


@pytest.mark.parametrize("quit_key", [b"\x11", b"\x1d", b"\x18"])
def test_watch_forwards_keys_until_quit_key(run_watch, fake_host, fake_console, quit_key):
    pico, sent = fake_host.plug_in(), []
    pico.write_filter = lambda data: sent.append(data) or data
    output = run_watch(
        lambda: fake_console.pending_keys.extend([b"\x03", b"x"]),
        lambda: fake_console.pending_keys.append(quit_key),
    )
    assert "Ctrl-C opens its >>> prompt, and Ctrl-X quits." in output
    assert sent[-1] == b"\x03x"
    assert not fake_console.is_raw


def test_terminal_passes_line_editing_and_escapes_other_sequences(fake_console, capfd):
    terminal = serial_terminal.SerialTerminal()
    for byte in "é\b\x1b[K\x1b[12D\x1b]0;title\x07\x1b[2J".encode():
        terminal.write_output(bytes([byte]))
    assert capfd.readouterr().out == "é\b\x1b[K\x1b[12D\\x1b]0;title\\x07\\x1b[2J"


def test_terminal_restores_interrupt_handler_after_raw_mode(fake_console):
    handler = signal.getsignal(signal.SIGINT)
    with serial_terminal.SerialTerminal().enter_raw_mode():
        pass
    assert signal.getsignal(signal.SIGINT) is handler
