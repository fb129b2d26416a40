"""Selection of the files that are uploaded with a user program."""

import os
import re
from pathlib import Path

import pytest

from host_sim.common.errors import UserError
from host_sim.payload.builder import PayloadRequest, build_payload
from host_sim.payload.manifest import MANIFEST_PATH
from host_sim.simulator.session import SimulatorSession
from host_sim.testing import Pico
from support.files import collect_program_files, write_files

UNRELATED_FILES = {
    "letter.doc": "private",
    "diary.txt": "private",
    "2026/marks.csv": "private",
    "Q": "private",
    "other.py": "print 'old'",
    "main.py": "1 / 0",
    "docs/build.jpg": "x" * 1_100_000,
}


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def collect_dependencies(code, program="mine.py"):
    """Write `code` to mine.py, and return the paths that `program` adds to the payload."""
    write_files({"mine.py": code})
    return collect_program_files(Path(program)).keys() - {"main.py", MANIFEST_PATH}


def run_program(code):
    """Run `code` on a virtual Pico, and return its serial output."""
    write_files({"mine.py": code})
    with Pico(program="mine.py") as pico:
        return pico.console.strip()


LOAD_HELPER = "def load(path):\n return open(path).read()\n"
SAVE_HELPER = "def save(path):\n open(path, 'w').close()\n"
DEPENDENCY_CASES = [
    ("import a", {"a.py": "def f():\n import b\nf()", "lib/b.py": "print(5)"}),
    ("from a.b import c", {"a/b/c.py": "from ..d import e", "a/d.py": "e = print(5)"}),
    ("import a", {"lib/a/__init__.py": "from . import b", "lib/a/b.py": "print(5)"}),
    ("import sys\nsys.path.append('/src/')\nimport a", {"src/a.py": "print(5)"}),
    ("import sys\nsys.path += ['src']\nimport a", {"src/a.py": "print(5)"}),
    ("import sys\nLIB = 'src'\nsys.path.append(LIB)\nimport a", {"src/a.py": "print(5)"}),
    ("x = 1", {"boot.py": "import a", "a.py": "print(5)"}),
    ("import a", {"a.py": "if 1:\n\tx = 1\n        import b", "b.py": "print(5)"}),
    ("print(open('n.txt').read())", {"n.txt": "5"}),
    ("print(open('/a/../a/My N').read())", {"a/My N": "5"}),
    ("import a", {"a.py": "print(open('./n').read())", "n": "5"}),
    ("name = 'n'\nprint(open(name).read())", {"n": "5"}),
    ("print(open('n.txt', 'r+').read())", {"n.txt": "5"}),
    ("N = 'n'\nopen(N, 'a').close()\nprint(open(N).read())", {"n": "5"}),
    ("N = 'n'\nopen('n', 'a').close()\nprint(open(N).read())", {"n": "5"}),
    ("import io\nprint(io.open('n').read())", {"n": "5"}),
    ("mode = 'r'\nprint(open('n', mode).read())", {"n": "5"}),
    ("def set():\n global N\n N = 'n'\nset()\nprint(open(N).read())", {"n": "5"}),
    # Names that reach open() through a helper
    (LOAD_HELPER + "print(load('n'))", {"n": "5"}),
    (LOAD_HELPER + "print(load('n'))\nopen('n', 'w').close()", {"n": "5"}),
    (LOAD_HELPER + "LOG = 'diary.txt'\nopen(LOG, 'a').close()\nprint(load('n'))", {"n": "5"}),
    (LOAD_HELPER + "open(f'{1}.csv', 'w').close()\nprint(load('n'))", {"n": "5"}),
    (LOAD_HELPER + SAVE_HELPER + "FILES = ['n']\nsave('diary.txt')\nprint(load('n'))", {"n": "5"}),
    (SAVE_HELPER + "save('diary.txt')\nprint(5)", {}),
    (SAVE_HELPER + "path = 'n'\nsave('diary.txt')\nprint(open(path).read())", {"n": "5"}),
    ("def save(path='diary.txt'):\n open(path, 'w+').close()\nsave()\nprint(5)", {}),
    ("from a import LOG\nopen(LOG, 'a').close()\nprint(5)", {"a.py": "LOG = 'diary.txt'"}),
    ("import os\ndef clear():\n os.remove('diary.txt')\nprint(5)", {}),
    ("PRIVATE = 'diary.txt', 'letter.doc'\nprint(5)", {}),
    ("import os\nprint(5 + ('diary.txt' in os.listdir()))", {}),
    # FILES
    ("FILES = ['frame??.bin']\nprint(open(f'frame{2:02}.bin').read())", {"frame02.bin": "5"}),
    ("FILES = ('art',)\nprint(open('art/old/%d' % 1).read())", {"art/a": "", "art/old/1": "5"}),
    ("FILES: list = ['*/n[1].*']\nprint(open('a/n[1].' + 'x').read())", {"a/n[1].x": "5"}),
    ("import a", {"a.py": "FILES = ['*.dat']\nprint(open('%d.dat' % 1).read())", "1.dat": "5"}),
    ("FILES = ['a.py']\n__import__('a')", {"a.py": "import b", "b.py": "print(5)"}),
    ("FILES = []\nexec(open('a.py').read())", {"a.py": "import b", "b.py": "print(5)"}),
    # Text that only looks like a name, and files that are only written
    ("print(len('**d*y'))", {}),
    ("x = 5\ny = f'{x}diary.txt', f'{x}.txt', 'docs', '2026', ''\nprint(x)", {}),
    ("print(open('note').read()[0])", {"note": "5 is in diary.txt"}),
    ("open('diary.txt', 'a').close()\nprint(5)", {}),
    ("day = 1\nopen(f'{day}.txt', mode='wb').close()\nprint(5)", {}),
    ("day = ''\nopen(f'{day}/diary.txt', 'w').close()\nprint(5)", {}),
    ("name = 'my' + 'diary.txt'\nname += 'letter.doc'\nprint(5)", {}),
    ("open('/'.join(['', 'diary.txt']), 'w').close()\nprint(5)", {}),
    ("LOG = 'diary.txt'\nopen(LOG, 'a').close()\nprint(len(LOG) - 4)", {}),
    ("import os\nif 'Q' not in os.listdir():\n open('Q', 'w').close()\nprint(5)", {}),
    ("FILES = [f'{n}.txt' for n in range(5)]\nprint(len(FILES))", {}),
    ("class Pio:\n def exec(self, n): print(n)\nPio().exec(5)", {}),
]


@pytest.mark.parametrize(("code", "files"), DEPENDENCY_CASES)
def test_single_file_program_includes_only_its_dependencies(code, files):
    write_files(UNRELATED_FILES | files)
    assert collect_dependencies(code) == files.keys()


@pytest.mark.slow
@pytest.mark.parametrize(("code", "files"), DEPENDENCY_CASES)
def test_single_file_program_runs_with_included_dependencies(code, files):
    write_files(UNRELATED_FILES | files)
    assert run_program(code) == "5"


def collect_warnings(code, program="mine.py"):
    write_files({"mine.py": code})
    return "\n".join(build_payload(PayloadRequest(program=Path(program))).warnings)


@pytest.mark.parametrize(
    ("code", "actual_path", "requested_path"),
    [
        ("import font", "Font.py", "font.py"),
        ("from Parts.count import N", "parts/count.py", "Parts/count.py"),
        ("open('Score.txt')", "score.TXT", "Score.txt"),
    ],
)
def test_file_name_with_wrong_case_is_excluded_with_warning(cli, code, actual_path, requested_path):
    write_files({actual_path: ""})
    assert collect_dependencies(code) == set()
    stderr = cli.invoke("build", "mine.py", "--out", "out").stderr
    assert f"The program asks for {requested_path}, but the file is called {actual_path}." in stderr
    write_files({"main.py": code})
    assert f"called {actual_path}." in collect_warnings("", program=".")


def test_class_named_after_its_module_gives_no_case_warning():
    write_files({"snake/__init__.py": "from .snake import Snake", "snake/snake.py": ""})
    assert collect_warnings("from snake import Snake") == ""


def test_directory_without_lowercase_main_py_is_rejected():
    write_files({"Main.py": ""})
    with pytest.raises(UserError, match=r"has no main\.py"):
        collect_program_files(Path())


def test_opened_hidden_file_gives_warning():
    write_files({".env": ""})
    assert ".env was not sent. Hidden files" in collect_warnings("open('.env')")


@pytest.mark.parametrize(
    ("name", "expected_reason"),
    [
        ("/art/n.txt", 'FILES = ["art/n.txt"]'),
        ("parts.count", "parts/count.py is in the program's directory, but was not sent"),
        ("font", "the file is called lib/Font.py"),
        ("mine.py", "is called main.py on the Pico"),
        *((name, None) for name in ("sent.txt", "absent.txt", "art", "", "../mine", "a\0b")),
    ],
)
def test_explain_exclusion_returns_reason_only_for_excluded_file(name, expected_reason):
    write_files(dict.fromkeys(["art/n.txt", "parts/count.py", "lib/Font.py", "sent.txt"], ""))
    write_files({"mine.py": "open('sent.txt')"})
    program = SimulatorSession(PayloadRequest(program=Path("mine.py"))).program
    reason = program.explain_exclusion(name, is_module=name in ("parts.count", "font"))
    assert (expected_reason in reason) if expected_reason else (reason is None)


def test_payload_sources_map_each_file_to_host_path(firmware_copy):
    write_files({"mine.py": "import a, ledlife.grid", "a.py": ""})
    for program in (Path("mine.py"), None):
        _, files, sources, *_ = build_payload(PayloadRequest(program=program))
        assert sources.keys() == files.keys() - {MANIFEST_PATH}
        assert all(source.read_bytes() == files[path] for path, source in sources.items())
        assert sources["lib/ledlife/grid.py"] == firmware_copy / "grid.py"


@pytest.mark.slow
@pytest.mark.parametrize(
    "driver_path", ["max7219.py", "max7219/__init__.py", "lib/max7219.py", "src/max7219.py"]
)
def test_program_driver_overrides_supplied_driver(driver_path):
    write_files({driver_path: "print('own')"})
    assert run_program("import sys\nsys.path.append('src')\nimport max7219") == "own"


@pytest.mark.slow
@pytest.mark.parametrize("code", ["import max7219", "from lib import max7219"])
def test_supplied_driver_is_not_shadowed_by_data_directory(code):
    write_files({"max7219/wiring.txt": "", "old/max7219.py": "1 / 0"})
    code += "\nprint(max7219.Matrix8x8.__name__)"
    assert run_program(code) == "Matrix8x8"


@pytest.mark.slow
def test_lib_directory_does_not_shadow_lib_py():
    write_files({"lib.py": "N = 5"})
    assert run_program("import max7219\nfrom lib import N\nprint(N)") == "5"


def test_lib_directory_does_not_shadow_lib_mpy():
    write_files({"lib.mpy": b"M\x06\0\x1f", "mine.py": "import lib"})
    assert collect_program_files(Path("mine.py"))["lib/__init__.mpy"] == b"M\x06\0\x1f"


@pytest.mark.slow
def test_ledlife_package_is_supplied_unless_program_has_one():
    code = "from ledlife.grid import Grid\nprint(Grid(8, 8).step((0b111 << 8,)))"
    assert run_program(code) == f"({0x020202},)"
    write_files({"ledlife/grid.py": ""})
    assert collect_dependencies(code) == {"ledlife/grid.py"}


def test_ledlife_display_import_includes_driver():
    assert collect_dependencies("import ledlife.display") > {
        "lib/ledlife/display.py",
        "lib/max7219.py",
    }


def test_supplied_library_is_included_only_when_imported():
    assert collect_dependencies("print('like ledlife')  # on a max7219") == set()
    assert collect_dependencies("__import__('max7219')") == {"lib/max7219.py"}


@pytest.mark.parametrize("program", ["mine.py", "."])
def test_hidden_files_environments_and_build_output_are_excluded(program):
    ignored_paths = [".env", ".git/a.txt", "env/pyvenv.cfg", "env/a.txt", "lib/__pycache__/a.pyc"]
    ignored_paths += [
        "pyvenv.cfg",
        "bin/pip",
        "lib/python3.11/site-packages/a.py",
    ]  # python -m venv .
    ignored_paths += ["led-life.uf2", "build/main.py"]
    write_files(dict.fromkeys([*ignored_paths, f"build/{MANIFEST_PATH}", "main.py", "a.txt"], ""))
    assert collect_dependencies(f"FILES = ['*']\nnames = {ignored_paths}", program) - {
        "mine.py"
    } == {"a.txt"}


def test_path_outside_program_directory_is_excluded(tmp_path):
    write_files({"secret.txt": "", "in/a.py": f"'../secret.txt', {str(tmp_path / 'secret.txt')!r}"})
    assert collect_program_files(Path("in/a.py")).keys() == {"main.py", MANIFEST_PATH}


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_symlinks_are_followed_except_cycles():
    write_files({"shared/a.py": "", "in/main.py": ""})
    for link, target in {"in/lib": "../shared", "in/again": ".", "in/broken": "gone"}.items():
        os.symlink(target, link)
    assert collect_program_files(Path("in")).keys() == {"main.py", "lib/a.py", MANIFEST_PATH}


@pytest.mark.parametrize("program", ["main.py", "."])
def test_program_over_1_mib_is_rejected(cli, program):
    write_files({"main.py": "open('film.bin')", "film.bin": bytes(2**20 - 4096 - 1)})
    assert "film.bin" in collect_program_files(Path(program))
    write_files({"film.bin": bytes(2**20 - 4096)})
    stderr = cli.assert_fails("build", program, "--out", "out")
    assert "film.bin, the program's files exceed the limit of 1 MiB" in stderr
    assert not Path("out").exists()


@pytest.mark.slow
def test_size_limit_counts_each_file_as_at_least_4_kib():
    write_files({f"{n}.bin": "" for n in range(255)})
    assert len(collect_dependencies("FILES = ['*.bin']")) == 255
    write_files({"255.bin": ""})
    with pytest.raises(UserError, match="limit of 1 MiB"):
        collect_dependencies("FILES = ['*.bin']")


def test_large_directory_is_listed_only_along_referenced_paths(monkeypatch):
    write_files({f"album{n}/{n}.txt": "" for n in range(300)} | {"art/cat.pbm": "", "tax.pdf": ""})
    listed_directories, listdir = set(), os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: listed_directories.add(path) or listdir(path))
    assert collect_dependencies("open('art/cat.pbm')") == {"art/cat.pbm"}
    assert len(listed_directories) == 2
    with pytest.raises(UserError, match=r"Not sent: album0, album1, .* and more\."):
        collect_dependencies("import os\nos.listdir()")
    assert len(listed_directories) < 20


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_program_with_byte_order_mark_is_converted_to_utf8(cli, encoding):
    write_files({"a.py": "print('\xe9')\r\n".encode(encoding)})
    assert run_program("import a\r\n".encode(encoding)) == "\xe9"
    cli("build", "mine.py", "--out", "out")
    assert Path("out/main.py").read_bytes() == b"import a\r\n"


PRIVATE_FILES = {
    "secrets.py": "key = 1",
    "notes.txt": "",
    "2026/marks.csv": "",
    "font.mpy": b"M\x06",
}


@pytest.mark.parametrize("command", ["sim", "build --out out", "uf2", "flash --port loop://"])
def test_computed_name_without_files_list_is_rejected(cli, command):
    write_files({"mine.py": "n = 1\nopen(f'n{n}.txt')", "diary.csv": "", "n1.txt": ""})
    assert cli.assert_fails(*command.split(), "mine.py") == (
        "Error: mine.py, line 2, computes a file name at run time. Not sent: diary.csv, n1.txt.\n"
        'List the files that it reads, as in FILES = ["n*.txt"], or write FILES = [].\n'
    )
    assert len(os.listdir()) == 3


@pytest.mark.parametrize(
    "code",
    [
        "open(name + '.txt')",
        "open('{}.txt'.format(name), 'a+')",
        "open(f'{name}.txt', mode)",
        "print(os.listdir())",
        "for entry in ilistdir('2026'): pass",
        "'x' in open(name + '.txt')",
        "exec('x = 1')",
        "__import__(name)",
        "import font",
        "io.open('%d.txt' % n)",
        "path = name + '.txt'\nopen(path)",
    ],
)
def test_computed_name_never_includes_unrelated_file(code):
    assert collect_dependencies(code) == set()  # no error while the directory has no other file
    write_files(PRIVATE_FILES)
    with pytest.raises(UserError, match=r"Not sent: 2026, .*notes\.txt, secrets\.py\."):
        collect_dependencies(code)
    assert collect_dependencies(f"FILES = []\n{code}") <= {"font.mpy"}


def test_partly_included_directory_is_reported_as_not_sent():
    write_files({"art/a": "", "art/b": ""})
    assert collect_dependencies("open(f(['art/a', 'art/b']))") == {"art/a", "art/b"}
    with pytest.raises(UserError, match=r"Not sent: art\."):
        collect_dependencies("open(f(['art/a']))")


def test_read_helper_gives_no_warning_about_other_files():
    write_files({"best.txt": "", "test_pet.py": ""})
    assert collect_warnings(LOAD_HELPER + "load('best.txt')") == ""


@pytest.mark.parametrize(
    "code", [LOAD_HELPER + SAVE_HELPER, "def use(path, mode):\n open(path, mode)\n"]
)
def test_variable_read_and_written_is_rejected_with_file_names(code):
    write_files({"marks.csv": "private", "font.txt": "", "diary.txt": "private"})
    with pytest.raises(UserError, match=r"whether to send font\.txt, marks\.csv\.") as error:
        collect_dependencies(code + "names = 'marks.csv', 'font.txt'")
    assert 'FILES = ["' not in str(error.value)


def test_computed_name_with_no_fixed_part_suggests_no_entry():
    write_files({"marks.csv": "private"})
    with pytest.raises(UserError, match="computes a file name") as error:
        collect_dependencies("open(input())")
    assert 'FILES = ["' not in str(error.value)


@pytest.mark.parametrize("program", ["in", "in/main.py"])
def test_empty_directory_reaches_every_target(cli, fake_host, program):
    code = "FILES = ['logs']\nopen('logs/old/a', 'w').close()\nprint('written')"
    write_files({"in/main.py": code, "in/logs/old/.gitkeep": ""})
    with Pico(program=program) as virtual_pico:
        assert virtual_pico.console == "written\n"
    cli("build", program, "--out", "out")
    assert os.listdir("out/logs/old") == []
    fake_host.plug_in()
    assert "written" in cli("flash", program)


@pytest.mark.parametrize("literal", [b"'caf\xe9'", b"f'{1}\xe9'"])
def test_invalid_utf8_in_string_is_rejected_with_line(literal):
    with pytest.raises(UserError, match="line 2, has a string with a byte that is not UTF-8"):
        collect_dependencies(b"# caf\xe9\nprint(" + literal + b")")


def test_invalid_utf8_in_comment_or_real_replacement_character_is_accepted():
    assert run_program(b"print(5)  # caf\xe9") == "5"
    assert run_program("print('\ufffd')") == "\ufffd"


@pytest.mark.parametrize("entry", ["frme*.txt", "Frame1.txt", "", ".", "..", ".env"])
def test_files_entry_without_match_is_rejected(entry):
    write_files({"frame1.txt": "", ".env": ""})
    with pytest.raises(UserError, match=f"mine.py has '{re.escape(entry)}' in FILES, but no file"):
        collect_dependencies(f"FILES = ['frame*.txt', {entry!r}]")


def test_files_entry_with_many_wildcards_matches_quickly():
    write_files({"a" * 100: "", "a" * 99 + "b": ""})
    assert collect_dependencies(f"FILES = ['{'*a' * 25}b']") == {"a" * 99 + "b"}


def test_file_list_shows_count_only_for_files_entry(cli):
    frames = sorted(f"frame{n}.txt" for n in range(12))
    write_files(dict.fromkeys([*frames, "art/a", "diary.txt"], ""))
    write_files({"main.py": "FILES = ['frame*.txt', 'art']"})
    assert "Files: main.py, art/a, frame*.txt (12 files)." in cli("build", "main.py", "--out", "a")
    assert f"diary.txt, {', '.join(frames)}." in cli("build", ".", "--out", "b")


def test_sim_missing_file_error_explains_exclusion(cli):
    write_files({"mine.py": "FILES = []\nopen('n' + '.txt')", "n.txt": ""})
    assert "n.txt is in the program's directory" in cli.invoke("sim", "mine.py").stderr
