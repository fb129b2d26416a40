"""Tests that mpremote alone can install firmware/, without `led-life`."""

import json
import re
import shlex
import shutil
import subprocess
import sys

from bench.cable import serve_serial_port
from host_sim.board.loader import load_board
from host_sim.payload.firmware_files import build_firmware_files, find_driver_source
from support import ROOT
from support.picos import run_script, wait_for_startup

README = (ROOT / "README.md").read_text(encoding="utf-8")


def run_mpremote(port, args, directory):
    command = [sys.executable, "-m", "mpremote", "connect", port, *args]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=900)
    # A reset closes the port, which mpremote can report as a failure on a socket.
    assert result.returncode == 0 or args[-1] == "reset", result.stdout + result.stderr


def test_readme_mpremote_commands_install_game_and_flash_updates_it(
    create_emulated_pico, flash, tmp_path
):
    shutil.copytree(ROOT / "firmware", tmp_path / "firmware")
    shutil.copy(find_driver_source(), tmp_path / "driver.py")
    package_json = tmp_path / "firmware/package.json"
    # Replace the driver's URL with a local path, to avoid the network.
    package_json.write_text(re.sub(r'https://[^"]+', "../driver.py", package_json.read_text()))
    assert "../driver.py" in dict(json.loads(package_json.read_text())["urls"]).values()

    user_files = {"lib/max7219.py": b"MINE = 1\n"}
    pico = create_emulated_pico(load_board("pico"), user_files)
    commands = re.findall(r"(?m)^mpremote (.*)", README)
    assert len(commands) == 2
    with serve_serial_port(pico) as port:
        for command in commands:
            run_mpremote(port, shlex.split(command, comments=True), tmp_path)
    pico.power_up()
    wait_for_startup(pico)
    initial_picture = pico.picture
    run_script(pico, "press start; wait 1.5")
    assert pico.picture != initial_picture
    assert "LED Life is ready." in pico.console

    strip_firmware = build_firmware_files(load_board("strip"))
    result = flash(pico, strip_firmware, "--board", "strip")
    assert result.exit_code == 0, result.stderr
    assert pico.files == user_files | strip_firmware  # no backup was created
