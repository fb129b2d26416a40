"""Tests of the documentation's links, examples and images, and of --help and --version."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageSequence

from support import ROOT, reference_life

README = (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_readme_wiring_table_and_images_are_current(cli):
    """If this fails, run `make pictures` and copy the output of `led-life wiring` to README.md."""

    def read_gif_frames(path):
        with Image.open(path) as gif:
            return [frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(gif)]

    Path("docs").mkdir()
    for command in re.findall(r"/led-life (.* docs/.*)", (ROOT / "Makefile").read_text()):
        cli(*shlex.split(command))
    assert cli("wiring") in README
    assert Path("docs/wiring.svg").read_text() == (ROOT / "docs/wiring.svg").read_text()
    assert read_gif_frames("docs/life.gif") == read_gif_frames(ROOT / "docs/life.gif")


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))],
    ids=lambda path: path.name,
)
@pytest.mark.slow
def test_page_links_resolve_and_examples_run(cli, page):
    text = page.read_text(encoding="utf-8")
    for target, heading in re.findall(r'(?:\]\(|src=")(?!https:)([^)"#]+)#?([\w-]*)', text):
        assert (page.parent / target).exists(), target
        if heading:
            heading_pattern = rf"(?im)^#+ {heading.replace('-', ' ')}$"
            assert re.search(heading_pattern, (page.parent / target).read_text(encoding="utf-8")), (
                heading
            )
    for index, toml in enumerate(re.findall(r"```toml\n(.*?)```", text, re.DOTALL)):
        Path(f"{index}.toml").write_text(toml)
        cli("wiring", "--board", f"{index}.toml")
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})
    for line in re.findall(
        r"^led-life ((?:sim|run|report|identify|patterns|build|wiring)\b.*)", text, re.MULTILINE
    ):
        if "--uf2" not in line and "--emulate" not in line:
            args = shlex.split(line, comments=True)
            cli(*(ROOT / arg if arg.startswith("examples/") else arg for arg in args))


@pytest.mark.slow
def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "host_sim", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "calibrate" in result.stdout
    assert not re.search(
        r"textual|PIL|schemdraw|rp2040py|littlefs|mpremote|tomlkit|tqdm", result.stderr
    )


def test_docs_are_within_word_limit():
    pages = [page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md")]
    assert sum(len(page.split()) for page in [README, *pages]) < 8000


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="The script needs a POSIX shell")
def test_classroom_script_writes_distinct_fields_and_correct_answer_keys(tmp_path):
    page = (ROOT / "docs/patterns.md").read_text(encoding="utf-8")
    script = re.search(r"mkdir keys.*?done", page, re.DOTALL)[0].replace("seq 30", "seq 2")
    script = script.replace("led-life", f"{shlex.quote(sys.executable)} -m host_sim")
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, check=True, capture_output=True)
    student_files = [(tmp_path / f"student{n}/bacteria.txt").read_text() for n in (1, 2)]
    assert student_files[0] != student_files[1]
    field = {tuple(map(int, line.split())): 1 for line in student_files[1].splitlines()}
    for _ in range(5):
        field = reference_life.step_field(field, (20, 20), wrap=False)
    answer_key = (tmp_path / "keys/student2.txt").read_text()
    assert f"Total alive = {len(field)}\n" in answer_key
    assert f"alive in row 10 = {sum(row == 10 for row, _ in field)}\n" in answer_key


def test_version_option_prints_version(cli):
    assert re.fullmatch(r"led-life, version \d+\.\d+\.\d+\n", cli("--version"))
