import json
from pathlib import Path

import pytest

from host_sim.board.loader import BUILTIN_BOARDS_DIRECTORY, load_board
from host_sim.board.schema import DisplaySettings, GameSettings, Pins
from host_sim.payload import firmware_files
from support.picos import parse_picture


@pytest.mark.parametrize(
    "path", sorted(BUILTIN_BOARDS_DIRECTORY.glob("*.toml")), ids=lambda path: path.stem
)
@pytest.mark.slow
def test_sim_runs_with_each_builtin_board(cli, path):
    assert cli("sim", "--board", path.stem.upper(), "--seed", 1).count("t=") > 10


def test_load_board_pico_matches_schema_defaults():
    board = load_board("pico")
    assert board.pins == Pins()
    assert board.display == DisplaySettings()
    assert board.game == GameSettings()


def test_load_board_classic_has_arduino_pins():
    assert load_board("classic").pins == Pins(clk=11, din=12, cs=10, randomize=8, start_stop=9)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_load_board_ignores_case_encoding_and_line_endings(tmp_path, encoding):
    text = '# caf\xe9\n[display]\nmodule = "Parola"\ninput = "TOP-LEFT"\nsnake = True\n'
    text += '[game]\nedges = "Dead"\nrule = "b3/s23"\npattern = "GLIDER"\n'
    (tmp_path / "b.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    board = load_board(str(tmp_path / "b.toml"))
    assert board.display == DisplaySettings(module="parola", input="top-left", snake=True)
    assert board.bounds.wrap is False
    assert board.pattern.population == 5


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("[display]\nbrightnes = 1", "Did you mean brightness?"),
        ("[dispaly]", "Did you mean display?"),
        ("brightness = 1", "belongs under [display]"),
        ("[game]\nbrightness = 1", "belongs under [display]"),
        ("pins = 3", "not a table"),
        ("[display]\nbrightness = 16", "brightness must be an integer from 0 to 15, not 16"),
        ("[display]\nbrightness = true", "brightness must be"),
        ('[display]\nacross = "4"', "across must be"),
        ("[display]\nacross = 8\ndown = 5", "40 modules"),
        ("[display]\nrotate = 45", "one of 0, 90, 180, 270"),
        ("[display]\nrotate = false", "rotate must be"),
        ("[display]\nsnake = 1", "true or false"),
        ('[display]\nmodule = ["fc16"]', "fc16, parola, icstation, generic"),
        ("[display]\nmodule = fc16", "line 2"),
        ("[display]\nspi_hz = 10000001", "spi_hz must be"),
        ("[pins]\ncs = 25", "0 to 22 or 26 to 28"),
        ("[pins]\ncs = 23", "0 to 22 or 26 to 28"),
        ("[pins]\ncs = 29", "0 to 22 or 26 to 28"),
        ("[pins]\nup = 10", "goes under [parts], as in step = { button = 10 }"),
        ("[parts]\na = { knob = 15 }", "knob must be an ADC pin: 26, 27 or 28"),
        ("[parts]\na = { output = 23 }", "0 to 22 or 26 to 28"),
        ("[parts]\na = { output = 5 }", "[pins] cs and [parts] 'a' are both GP5"),
        ("[parts]\na.output = 26\nb.knob = 26", "[parts] 'a' and 'b' are both GP26"),
        ("[parts]\na = { buton = 10 }", "no key 'buton'. Did you mean button?"),
        ("[parts]\na = { servo = 10 }", "button, knob, output"),
        ("[parts]\na = 10", "as in { button = 10 }"),
        ("[parts]\na = {}", "one kind"),
        ("[parts]\na = { button = 10, output = 11 }", "one kind"),
        ("[parts]\na = { knob = 26, pressed = 'low' }", "only a button"),
        ("[parts]\na = { button = 10, pressed = 'up' }", "low or high"),
        ("[parts]\nStart = { button = 10 }", "'Start' is already the name"),
        ("[parts]\nup.button = 10\nUP.button = 11", "'UP' is already the name"),
        *(
            (f'[parts]\n"{name}" = {{ button = 10 }}', "not a valid part name")
            for name in ("", "a b", "a;b", "12", "GP12", "a\\n", "\\u001b[2J")
        ),
        ("[pins]\ncs = 8", "cs and randomize are both GP8"),
        ("[game]\nstep_ms = 19", "20 to 3600000"),
        ("[game]\ndensity = nan", "density must be"),
        ('[game]\nrule = "B2a/S"', "[game] rule: The rule 'B2a/S'"),
        ('[game]\nrule = "Life:T8,8"', "with no grid"),
        ('[game]\npattern = "pulsar"', "[game] pattern: pulsar is 13x13 and does not fit the 8x8"),
        ('[game]\npattern = "a\\u0000b"', "no pattern file"),
        ('[game]\npattern = "empty.rle"', "no live cells"),
        ('[game]\ngallery = "glider"', "a list of names"),
        ('[game]\ngallery = ["glider", "tod"]', "Did you mean toad?"),
        (f"[game]\ngallery = {['toad'] * 65}", "maximum is 64"),
        ('[pins]\npressed = "up"', "low or high"),
        ('[display]\nchain = "cols"', "rows or columns"),
        ("[display]\nsleep_after_min = -1", "0 to 10080"),
        ('[game]\nambient_plays = "mix"\ngallery = []', 'cannot be "mix"'),
        ('[display]\nacross = 2\n[game]\ngallery = ["copperhead"]', "It would fit if rotated"),
        (
            '[display]\ndown = 2\n[game]\npattern = {pattern="copperhead", rotate=90}',
            "rotate = 0 }",
        ),
        ('[game]\ngallery = [{pattern = "toad", at = [7, 0]}]', "maximum position is [6, 4]"),
        ('[game]\ngallery = [{pattern = "toad", at = [0, 5]}]', "maximum position is [6, 4]"),
        ('[game]\ngallery = [{pattern = "toad", at = [-1, 0]}]', "at must be [row, col]"),
        ('[game]\ngallery = [{pattern = "toad", at = 3}]', "at must be [row, col]"),
        ('[game]\npattern = {pattern = "toad", rotate = 45}', "one of 0, 90, 180, 270"),
        ('[game]\npattern = {pattern = "toad", rotation = 90}', "Did you mean rotate?"),
        ("[game]\npattern = {}", "must name its pattern"),
    ],
)
def test_build_with_invalid_board_fails_without_writing_output(cli, text, expected_message):
    Path("mine.toml").write_text(text)
    Path("empty.rle").write_text("b!")
    message = cli.assert_fails("build", "--board", "mine.toml", "--out", "out")
    assert "mine.toml" in message
    assert expected_message in message
    assert not Path("out").exists()


def test_board_option_with_unknown_name_suggests_closest_builtin(cli):
    assert "Did you mean classic?" in cli.assert_fails("wiring", "--board", "clasic")


def test_board_patterns_resolve_relative_to_board_file_and_are_centred(cli):
    Path("far").mkdir()
    Path("far/b.toml").write_text('[game]\npattern = "Mine.txt"\ngallery = ["high.rle"]')
    Path("far/Mine.txt").write_text("40 40\n41 42")
    Path("far/high.rle").write_text("x = 2, y = 1, rule = B36/S23\n2o!")
    result = cli.invoke("sim", "--board", "far/b.toml", "--script", "hold randomize 1")
    frames = [parse_picture(block)[1:] for block in result.stdout.split("\n\n")]
    assert frames[0][3:5] == ("..#.....", "....#...")
    assert frames[2][3] == "...##..."
    assert "high.rle is made for the rule B36/S23, but the board plays B3/S23" in result.stderr


@pytest.mark.parametrize(
    ("placement_keys", "expected"),
    [
        ("at = [0, 0]", ".#...... ..#..... ###..... ........"),
        ("at = [1, 5], rotate = 90", "........ .....#.. .....#.# .....##."),
        ("at = [0, 1], rotate = 180", ".###.... .#...... ..#..... ........"),
        ("rotate = 270", "........ ........ ...##... ..#.#..."),
    ],
)
@pytest.mark.parametrize("template", ["pattern = {}", "gallery = [{}]"])
def test_pattern_entry_with_rotate_and_at_is_rotated_clockwise_and_positioned(
    cli, template, placement_keys, expected
):
    Path("b.toml").write_text(
        "[game]\n" + template.format(f'{{ pattern = "glider", {placement_keys} }}')
    )
    output = cli(
        "sim", "--board", "b.toml", "--script", "hold randomize 1" * ("gallery" in template)
    )
    assert parse_picture(output)[-8:-4] == parse_picture(expected)


def test_load_board_accepts_pattern_that_fits_only_when_rotated(cli):
    text = '[display]\nacross = 4\n[game]\npattern = { pattern = "copperhead", rotate = 90 }'
    Path("b.toml").write_text(text)
    pattern = load_board("b.toml").pattern
    assert (pattern.top, pattern.left) == (0, 10)
    assert (pattern.width, pattern.height) == (12, 8)


def test_rendered_config_preserves_special_characters_in_part_names(tmp_path):
    names = ["step", 'a\'"+x+"\\', "dr\xfccken", "\U0001f3b2"]
    lines = [
        f"{json.dumps(name, ensure_ascii=False)}.button = {10 + index}"
        for index, name in enumerate(names)
    ]
    (path := tmp_path / "b.toml").write_text("\n".join(["[parts]", *lines]), encoding="utf-8")
    exec(firmware_files.render_config_and_patterns(load_board(str(path)))[0], namespace := {})
    assert namespace["parts"] == dict(zip(names, range(10, 14), strict=True))


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("[[parts]]\nstep = { button = 10 }", "Write [parts], with one pair"),
        ("[[display]]\nacross = 2", "Write [display], with one pair"),
        ("[parts]\nx = { knob = 26, rest = 1.5 }", "rest must be a number from 0 to 1"),
        ("[parts]\nx = { button = 10, rest = 1 }", "only a knob takes"),
        ("[parts]\noled = { i2c = 0x78 }", "an address from 0x08 to 0x77"),
    ],
)
def test_board_with_invalid_table_or_part_reports_fix(cli, text, expected_message):
    Path("b.toml").write_text(text)
    assert expected_message in cli.assert_fails("wiring", "--board", "b.toml")
