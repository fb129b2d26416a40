"""Tests that the code follows the rules in docs/architecture.md."""

import ast
import graphlib
import re

import pytest

from host_sim.hardware.parts import PART_SPECS, PartSpec
from support import ROOT

HOST_FILES = sorted((ROOT / "host_sim").rglob("*.py"))


def find_imports(path):
    """Return the dotted name of everything that the file at `path` imports, at any depth."""
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return names


def get_package(path):
    return path.relative_to(ROOT / "host_sim").parts[0].removesuffix(".py")


def test_host_packages_import_only_from_lower_layers():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = re.search(r"```text\n(.*?)```", page, re.DOTALL)[1].splitlines()
    layers = {package: index for index, row in enumerate(rows) for package in row.split()}
    files = [path for path in HOST_FILES if not get_package(path).startswith("__")]
    assert layers.keys() == set(map(get_package, files)) | {"ledlife"}
    for path in files:
        package = get_package(path)
        for name in find_imports(path):
            if name.startswith(("host_sim.", "ledlife")):
                imported = name.removeprefix("host_sim.").partition(".")[0]
                assert imported == package or layers[imported] > layers[package], f"{path}: {name}"


def test_click_is_imported_only_by_cli():
    importers = [
        path for path in HOST_FILES if any(name.startswith("click") for name in find_imports(path))
    ]
    assert set(map(get_package, importers)) == {"cli"}


def test_library_code_writes_to_terminal_only_through_reporter():
    def is_terminal_write(node):
        names = ("print", "sys.stdout.write", "sys.stdout.writelines", "sys.stderr.write")
        return isinstance(node, ast.Call) and ast.unparse(node.func) in names

    writers = {
        path.name
        for path in HOST_FILES
        if get_package(path) != "cli"
        and any(map(is_terminal_write, ast.walk(ast.parse(path.read_bytes()))))
    }
    assert writers == {"reporter.py", "serial_terminal.py"}  # the second is itself a terminal


def test_firmware_never_imports_host():
    for path in (ROOT / "firmware").rglob("*.py"):
        assert not any(name.startswith("host_sim") for name in find_imports(path)), path


@pytest.mark.slow
def test_new_part_kind_needs_only_part_spec(cli, monkeypatch, tmp_path):
    relay = PartSpec("output", "IN", {"VCC": "high", "GND": "low"}, ("Inductor",))
    monkeypatch.setitem(PART_SPECS, "relay", relay)
    (tmp_path / "b.toml").write_text("[parts]\npump = { relay = 15 }")
    table = cli("wiring", "--board", "b.toml", "--svg", "a.svg")
    assert re.search(r"pump relay, IN +\| GP15 .*\n.*pump relay, VCC +\| 3V3", table)
    assert "GP15, pin 20" in (tmp_path / "a.svg").read_text()
    assert cli("sim", "--board", "b.toml", "--script", "wait 0").startswith("t=0.000")


def test_firmware_import_graph_including_deferred_imports_is_acyclic(skip_if_firmware_modified):
    imports = {}
    for path in (ROOT / "firmware/ledlife").glob("*.py"):
        nodes = [
            node
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.ImportFrom)
        ]
        names = [f"{node.module}.{alias.name}".split(".") for node in nodes for alias in node.names]
        imports[path.stem] = {name[1] for name in names if name[0] == "ledlife"}
    try:
        order = list(graphlib.TopologicalSorter(imports).static_order())
    except graphlib.CycleError as error:
        skip_if_firmware_modified(
            f"{error.args[1]} import each other, which works only if one import is deferred"
        )
    assert order.index("life") < order.index("modes") < order.index("game") < order.index("loop")
