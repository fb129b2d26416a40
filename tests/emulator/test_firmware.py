"""Tests that need real MicroPython: 32-bit words, interrupts and littlefs."""

import itertools
import json
import random

import pytest

from host_sim.life.bit_planes import pack_field
from host_sim.payload.firmware_files import SETTINGS_PATH, build_firmware_files
from host_sim.testing import Pico
from host_sim.toolchain import image_cache
from support import ROOT, reference_life
from support.boards import create_board
from support.emulator_factories import precompile_files
from support.picos import RANDOMIZE_PIN, START_PIN, run_script, wait_for_startup

STEP_PROGRAM = """
import time
from ledlife.grid import Grid
time.sleep_ms(200)
for size, wrap, parameters, planes in cases:
    grid = Grid(*size, wrap, **parameters)
    print([hex(plane) for plane in grid.step(grid.step(planes))])
"""


# Up to 1.28, viper can corrupt a local that is used as an index, or that follows ~ or -.
@pytest.mark.parametrize("model", ["pico", "pico-w", "pico-1.25"])
def test_rule_engine_with_random_rules_and_widths_matches_reference(create_emulated_pico):
    rng, cases, expected = random.Random(1), [], []
    for width, wrap, neighbours in itertools.product((8, 24, 32, 40, 64, 72), (True, False), " HV"):
        size = width, rng.randint(1, 6)
        field, parameters = reference_life.create_random_field_and_rule(
            rng, size, neighbours.strip()
        )

        def pack_planes(field, size=size, parameters=parameters):
            flat = bytes(field.get(divmod(i, size[0]), 0) for i in range(size[0] * size[1]))
            return tuple(pack_field(flat, len(flat), 1 + (parameters["states"] - 2).bit_length()))

        cases.append((size, wrap, parameters, pack_planes(field)))
        for _ in range(2):
            field = reference_life.step_field(field, size, wrap, **parameters)
        expected.append(str([hex(plane) for plane in pack_planes(field)]))

    board = create_board()
    pico = create_emulated_pico(
        board, build_firmware_files(board) | {"main.py": f"cases = {cases}{STEP_PROGRAM}".encode()}
    )
    while ">>> " not in pico.console:
        pico.run(20)
    assert pico.console.splitlines()[: len(cases)] == expected


def test_settings_save_with_power_cut_keeps_old_or_new_file(create_emulated_pico, image):
    old, new = ({"version": 1, "brightness": {"chosen": level, "board": 2}} for level in (4, 8))
    board = create_board(pins={"pressed": "high"})
    tree = precompile_files(build_firmware_files(board))
    pico = create_emulated_pico(board, tree | {SETTINGS_PATH: json.dumps(old).encode()})
    wait_for_startup(pico)
    assert pico.brightness == 4
    run_script(pico, "wait 0.2; hold both 1.2; press start; press randomize; press randomize")

    # Record the flash memory after every write and erase, and halfway through each.
    flash = pico.mcu.flash
    states = [bytes(flash[: 2**21])]
    pico.set_button(RANDOMIZE_PIN, is_pressed=True)
    pico.run(50)
    pico.set_button(RANDOMIZE_PIN, is_pressed=False)  # leaves the last page, which saves
    for _ in range(3000):
        pico.run(0.05)
        if (now := bytes(flash[: 2**21])) != (before := states[-1]):
            pages = (
                address
                for address in range(0, 2**21, 256)
                if now[address : address + 256] != before[address : address + 256]
            )
            changed = [
                address
                for page in pages
                for address in range(page, page + 256)
                if now[address] != before[address]
            ]
            half = changed[len(changed) // 2]
            states += [now[:half] + before[half:], now]

    documents = []
    for state in states:
        flash[: 2**21] = state
        assert tree.items() <= pico.files.items()
        documents.append(json.loads(pico.files[SETTINGS_PATH]))
    assert len(documents) >= 7
    assert documents == [old] * documents.index(new) + [new] * (
        len(documents) - documents.index(new)
    )

    # Boot from the state in which the committing write is incomplete.
    flash[: 2**21] = states[documents.index(new) - 1]
    pico.power_up()
    wait_for_startup(pico)
    assert pico.brightness == 4
    run_script(
        pico, "wait 0.2; hold both 1.2; press start" + "; press randomize" * 3 + "; wait 0.1"
    )
    assert json.loads(pico.files[SETTINGS_PATH]) == new


def test_game_on_wide_display_survives_interrupt_burst_and_ctrl_c(boot_emulated_game):
    display = {"across": 5, "down": 2, "module": "generic", "snake": True, "chain": "columns"}
    board = create_board(display=display, game={"step_ms": 100})
    pico, rng = boot_emulated_game(board), random.Random(1)
    first = pico.picture
    run_script(pico, "wait 0.3; hold start 0.03; wait 0.07")
    assert pico.picture == reference_life.step_picture(first)

    def bounce_button(edge_count):
        for count in range(edge_count):
            pico.set_button(START_PIN, is_pressed=count % 2 == 0)
            pico.run(rng.uniform(0.01, 0.15))

    bounce_button(1000)
    run_script(pico, "wait 0.1; press randomize")
    assert not pico.led
    run_script(pico, "press start")
    assert pico.led

    bounce_button(100)
    pico.send_bytes(b"\x03")
    bounce_button(300)
    pico.run(100)
    assert "KeyboardInterrupt" in pico.failure_traceback
    assert "IRQ" not in pico.console
    assert not any(pico.mcu.gpio[pin].irq_enable_mask for pin in (RANDOMIZE_PIN, START_PIN))


def test_testing_api_runs_user_program_on_emulator(image, monkeypatch, cli):
    monkeypatch.setattr(image_cache, "fetch_pinned_image", lambda *_, **__: image)
    program = ROOT / "examples/scroller/scroller.py"
    with Pico("strip", program, emulated=True) as pico:
        pico.wait(0.5)
        pico.press("start")
        paused = pico.picture
        pico.wait(0.2)
        assert pico.picture == paused
        assert "#" in "".join(paused)
        assert pico.console == "Scrolling HELLO\n"
        assert pico.files["main.py"] == program.read_bytes()
        pico.files["main.py"] = program.read_bytes().replace(b"HELLO", b"AGAIN")
        pico.reboot()
        pico.wait(0.2)
        assert pico.console.endswith("Scrolling AGAIN\n")

    with open("peek.py", "w") as file:
        file.write("import time\ntime.sleep(0.2)\nmachine.mem32[0]\n[][0]")
    assert "--emulate" in cli.assert_fails("sim", "peek.py")
    result = cli.invoke("sim", "peek.py", "--emulate")
    assert result.exit_code == 1
    assert result.stderr.startswith("Error:")
    assert 'File "peek.py", line 4' in result.stderr
