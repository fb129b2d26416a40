"""firmware/ can be installed without the host tools, which preserve a user's edits to it."""

import ast
import json
import os
from pathlib import Path

import pytest

from host_sim.backends.virtual_pico import VirtualPico
from host_sim.board import firmware_config
from host_sim.board.gallery import load_fitting_builtins
from host_sim.board.loader import load_board
from host_sim.board.toml_writer import save_pins
from host_sim.formats.builtin_patterns import BUILTIN_PATTERNS
from host_sim.payload.firmware_files import (
    DRIVER_PATH,
    build_firmware_files,
    encode_pattern,
    find_driver_source,
    get_source_paths,
)
from host_sim.payload.manifest import MANIFEST_PATH, compute_digest
from host_sim.payload.sync_plan import FilesystemSnapshot, create_sync_plan
from host_sim.testing import Pico
from ledlife import patterns
from scripts.generate_firmware_files import generate_package_json, generate_patterns_module
from support import ROOT
from support.boards import create_board
from support.picos import boot_virtual_pico, parse_picture, run_script, wait_for_startup

FIRMWARE_DIRECTORY = ROOT / "firmware"


def create_manual_install(prefix="lib/", driver_path="lib/max7219/__init__.py"):
    """Return a Pico's files after firmware/ and the driver have been copied to it manually."""
    files = {
        driver_path: find_driver_source().read_bytes(),
        "main.py": (FIRMWARE_DIRECTORY / "main.py").read_bytes(),
    }
    for path in (FIRMWARE_DIRECTORY / "ledlife").glob("*.*"):
        files[f"{prefix}ledlife/{path.name}"] = path.read_bytes()
    return files | {
        f"{prefix}ledlife/config.py": firmware_config.render_config(create_config_values())
    }


def create_config_values(**tables):
    board = create_board(**tables)
    return board.get_config_values() | {"gallery": [name for name, _ in board.gallery]}


def boot_with_files(files, **tables):
    pico = VirtualPico(files, create_board(**tables).wiring, seed=1)
    pico.power_up()
    wait_for_startup(pico)
    return pico


def edit_config(firmware_copy, **values):
    """Write the default config.py to `firmware_copy`, replacing the line of each of `values`."""
    path = firmware_copy / "config.py"
    path.write_bytes(firmware_config.render_config(create_config_values()))
    lines = path.read_text().split("\n")
    for name, value in values.items():
        other_lines = [line for line in lines if not line.startswith((f"{name} =", f"{name}:"))]
        lines = [*other_lines, f"{name} = {value}"]
    path.write_text("\n".join(lines))


def test_package_json_lists_every_file():
    """If this fails, run `make lists`."""
    assert (FIRMWARE_DIRECTORY / "package.json").read_text() == generate_package_json()
    for target, source in json.loads(generate_package_json())["urls"]:
        assert (FIRMWARE_DIRECTORY / source).is_file() or f"lib/{target}" == DRIVER_PATH


def test_build_firmware_files_default_board_matches_sources_and_manifest(
    firmware_copy, skip_if_firmware_modified
):
    tree = build_firmware_files(load_board(None))
    if (
        firmware_config.find_edited_values()
        or tree.pop(MANIFEST_PATH) != (FIRMWARE_DIRECTORY / "ledlife/files.txt").read_bytes()
    ):
        skip_if_firmware_modified("firmware/ has changed. Before a release, run `make lists`.")
    assert tree == {path: source.read_bytes() for path, source in get_source_paths().items()}


def test_patterns_module_contains_every_builtin_pattern():
    board = create_board(display={"across": 5, "down": 2})
    builtin_patterns = load_fitting_builtins(BUILTIN_PATTERNS, board.bounds)
    assert len(builtin_patterns) == len(BUILTIN_PATTERNS)
    for name, pattern in builtin_patterns:
        assert patterns.PATTERNS.get(name) == ast.literal_eval(encode_pattern(pattern, board)), name


@pytest.mark.parametrize(
    ("prefix", "driver_path"), [("lib/", "lib/max7219.py"), ("", "max7219.py")]
)
def test_manual_install_runs_and_saves_settings(prefix, driver_path):
    pico = boot_with_files(create_manual_install(prefix, driver_path))
    assert pico.picture == boot_virtual_pico().picture
    run_script(pico, "hold both 1.1; press start" + 3 * "; press randomize" + "; reboot")
    assert pico.brightness == 4
    assert f"{prefix}ledlife/settings.json" in pico.files


def test_builtin_pattern_is_centred_and_clipped_to_display():
    square, pulsar = {"across": 2, "down": 2}, {"pattern": "pulsar"}
    config = firmware_config.render_config(create_config_values(display=square) | pulsar)
    large_pico = boot_with_files(
        create_manual_install() | {"lib/ledlife/config.py": config}, display=square
    )
    assert large_pico.picture[:3] == parse_picture(
        "................ ...###...###.... ................"
    )
    config = firmware_config.render_config(create_config_values() | pulsar)
    small_pico = boot_with_files(create_manual_install() | {"lib/ledlife/config.py": config})
    assert small_pico.picture == tuple(row[4:12] for row in large_pico.picture[4:12])


def test_sync_plan_over_manual_install_backs_up_only_edited_files(firmware_copy):
    installed_files = build_firmware_files(
        load_board(None)
    )  # equal to what mip installs, as tested above
    installed_files["lib/ledlife/icons.py"] += b"# edited on the Pico\n"
    (firmware_copy / "modes.py").write_text("# edited here since\n")
    snapshot = FilesystemSnapshot(
        {path: compute_digest(data) for path, data in installed_files.items()},
        {".": [], "lib": [], "lib/ledlife": [], "lib/ledlife/driver": []},
    )
    plan = create_sync_plan(
        build_firmware_files(load_board("strip")), installed_files[MANIFEST_PATH], snapshot
    )
    assert list(plan.backups) == ["lib/ledlife/icons.py"]
    assert {"lib/ledlife/config.py", "lib/ledlife/modes.py"} < dict(plan.writes).keys()


def test_config_edit_takes_effect_and_is_uploaded_verbatim(cli, firmware_copy):
    edit_config(firmware_copy, across="2 # mine", pattern="'block'", cs=4)
    result = cli.invoke("sim", "--script", "wait 0")
    assert result.stdout.split()[4] == ".......##......."
    assert result.stderr == ""
    assert "GP4" in cli("wiring")
    cli("build", "--out", "out")
    assert (
        "\nacross = 2 # mine\npattern = 'block'\n" in Path("out/lib/ledlife/config.py").read_text()
    )


def test_config_missing_setting_gets_default_value(cli, firmware_copy):
    (firmware_copy / "config.py").write_text("brightness = 9")
    cli("build", "--out", "out")
    exec(Path("out/lib/ledlife/config.py").read_text(), {}, config := {})
    assert config == create_config_values() | {"brightness": 9}


@pytest.mark.parametrize("command", ["sim --script wait", "build --out out", "wiring"])
def test_board_option_overrides_config_edit_with_warning(cli, firmware_copy, command):
    edit_config(firmware_copy, across=4, brightness=9)
    arguments = [argument.replace("wait", "wait 0") for argument in command.split()]
    result = cli.invoke(*arguments, "--board", "strip")
    assert result.stderr == "Note: The board strip overrides config.py's brightness = 9.\n"
    if "build" in arguments:
        assert "brightness = 2" in Path("out/lib/ledlife/config.py").read_text()


@pytest.mark.parametrize(
    ("table", "name", "value"),
    [
        ("display", "brightness", 16),
        ("display", "snake", 0),
        ("pins", "cs", 2),
        ("game", "rule", "'B9'"),
    ],
)
def test_config_invalid_value_gives_same_error_as_board_file(
    cli, firmware_copy, table, name, value
):
    Path("b.toml").write_text(f"[{table}]\n{name} = {value}")
    expected = cli.assert_fails("sim", "--board", "b.toml").removeprefix("Error: b.toml")
    edit_config(firmware_copy, **{name: value})
    assert cli.assert_fails("sim") == f"Error: {firmware_copy / 'config.py'}{expected}"


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ("brightnes = 3", "line 1: There is no setting 'brightnes'. Did you mean brightness?"),
        ("cs = 4\ncs = 6", "line 2: cs is given twice"),
        ("snake = true", "snake must be a literal"),
        ("cs = open('ran', 'w')", "cs must be a literal"),
        ("import os", "A setting is written as name = value"),
        ("cs: int", "A setting is written as name = value"),
        ("\ncs = = 4", "line 2, has a syntax error"),
        ("parts = {'step': 10}", "name it in a board file"),
    ],
)
def test_config_invalid_statement_is_rejected(cli, firmware_copy, text, expected_error):
    (firmware_copy / "config.py").write_text(text)
    assert expected_error in cli.assert_fails("build", "--out", "out")
    assert not os.listdir()


def test_save_pins_includes_config_edits(cli, firmware_copy):
    edit_config(firmware_copy, across=4)
    saved_path = save_pins(load_board(None).path, {"cs": 4})
    board = load_board(str(saved_path))
    assert saved_path.name == "my-pico.toml"
    assert board.pins.cs == 4
    assert board.display.across == 4


def test_patterns_module_edit_takes_effect(cli, firmware_copy):
    with (firmware_copy / "patterns.py").open("a") as file:
        file.write('PATTERNS["block"] = (-4, -4, 3, (0b101,))\n')
    edit_config(firmware_copy, pattern="'block'")
    assert cli("sim", "--script", "wait 0").split()[1] == "#.#....."


def test_generate_patterns_module_includes_new_builtin_pattern(monkeypatch):
    monkeypatch.setitem(BUILTIN_PATTERNS, "test-domino", "2o!")
    exec(generate_patterns_module(), namespace := {})
    assert namespace["PATTERNS"] == patterns.PATTERNS | {"test-domino": (-1, -1, 2, (0b11,))}


@pytest.mark.parametrize("options", [[], ["--board", "strip"]])
def test_build_keeps_users_own_config_constants(cli, firmware_copy, options):
    constants = "show_score = True\nclock_ms = 5 * 60\n"
    config_path = firmware_copy / "config.py"
    config_path.write_text(config_path.read_text() + constants)
    cli("build", "--out", "out", *options)
    assert Path("out/lib/ledlife/config.py").read_text().endswith(constants)


def test_edited_config_from_version_2_still_configures_the_game(firmware_copy):
    sample_path = Path(__file__).parent / "version_2/config.py.txt"
    (firmware_copy / "config.py").write_bytes(sample_path.read_bytes())
    with Pico(seed=1) as pico:
        assert pico.brightness == 9
        assert len(pico.picture[0]) == 32
