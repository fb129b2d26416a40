"""Module shadowing by an older project's files, and boards with a different on-board LED pin."""

import re
from dataclasses import replace

import pytest

from host_sim.payload.firmware_files import build_firmware_files
from support import mark_slow_after_first
from support.boards import create_board
from support.picos import boot_virtual_pico, create_virtual_pico, run_script, wait_for_startup

FIRMWARE_SOURCE = b"".join(
    data for path, data in build_firmware_files(create_board()).items() if path.endswith(".py")
)
IMPORTED_MODULES = sorted(
    {name.decode() for name in re.findall(rb"(?m)^ *(?:from|import) (\w+)", FIRMWARE_SOURCE)}
)


@pytest.mark.parametrize("directory", mark_slow_after_first("", "lib/"))
@pytest.mark.parametrize("imported_by_boot", mark_slow_after_first(False, True))
def test_startup_with_shadowing_modules_behaves_normally(directory, imported_by_boot):
    assert {"random", "json", "max7219", "ledlife"} <= set(IMPORTED_MODULES)
    shadowing_files = {
        f"{directory}{prefix}{name}.py": b"SHADOWED = 1"
        for name in IMPORTED_MODULES
        for prefix in ("", "u")
    }
    if imported_by_boot:
        shadowing_files["boot.py"] = f"import {', '.join(IMPORTED_MODULES)}".encode()
    pico, clean_pico = boot_virtual_pico(files=shadowing_files), boot_virtual_pico()
    for device in (pico, clean_pico):
        run_script(device, "press start; wait 2; hold both 1.1; press start; wait 11")
    assert pico.console == clean_pico.console
    assert pico.frames == clean_pico.frames
    assert pico.files == clean_pico.files | shadowing_files


def test_firmware_can_import_module_from_root_directory():
    source = build_firmware_files(create_board())["lib/ledlife/loop.py"] + b"\nimport extra\n"
    pico = boot_virtual_pico(files={"lib/ledlife/loop.py": source, "extra.py": b"print('extra')"})
    assert pico.console.startswith("extra\n")


@pytest.mark.parametrize("led_pin", mark_slow_after_first(None, 2, 3, 5, 8, 9))
def test_onboard_led_missing_or_on_used_pin_is_not_driven(led_pin):
    pico, default_pico = create_virtual_pico(), boot_virtual_pico()
    pico.breadboard.wiring = replace(pico.wiring, led_pin=led_pin)
    pico.power_up()
    wait_for_startup(pico)
    for device in (pico, default_pico):
        run_script(device, "press randomize; press start; wait 2; press start; wait 2")
    assert pico.frames == default_pico.frames
