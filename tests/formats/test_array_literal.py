"""Tests of array literals copied from source code."""

from pathlib import Path

import pytest

from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.formats.loader import parse_pattern_file
from host_sim.formats.placement import report_file_warnings
from support import reference_life

VALID_SAMPLE_PATHS = sorted((Path(__file__).parent / "samples").glob("*.txt"))
INVALID_SAMPLE_PATHS = sorted((Path(__file__).parent / "samples/refused").glob("*.txt"))
GLIDER = ".#. ..# ###"


def parse_cells(text):
    pattern_file = parse_pattern_file(text.encode(), "in")
    report_file_warnings(pattern_file, Reporter(), is_order_known=True)
    return {(row, col): 1 for row, col, _ in pattern_file.pattern.move_to(0, 0).iterate_cells()}


def parse_picture(picture):
    return reference_life.parse_field(picture.split())


def test_sample_directories_contain_all_samples():
    assert len(VALID_SAMPLE_PATHS) + len(INVALID_SAMPLE_PATHS) >= 26


@pytest.mark.parametrize("path", INVALID_SAMPLE_PATHS, ids=lambda path: path.stem)
def test_parse_malformed_or_unsupported_array_raises_error(path):
    with pytest.raises(UserError, match="in, line "):
        parse_cells(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        "g = [[0, 1, 0],\n     [0, 0, 1],\n     [1, 1, 1]]",
        '[\n  ".#.",\n  "..#",\n  "###"\n]',
        "byte g[] = {0x40,\n0x20,\n0xE0}",
        "[(0, 1), (1, 2), (2, 0), (2, 1), (2, 2)]",
    ],
)
def test_parse_array_truncated_at_any_offset_raises_error(text):
    assert parse_cells(text) == parse_picture(GLIDER)
    for end in range(2, len(text)):
        with pytest.raises(UserError):
            parse_cells(text[:end])


@pytest.mark.parametrize("path", VALID_SAMPLE_PATHS, ids=lambda path: path.stem)
def test_parse_sample_accepted_by_earlier_release_returns_same_cells(path):
    assert parse_cells(path.read_text(encoding="utf-8")) == parse_picture("#..## ..... .#... ###.#")


@pytest.mark.parametrize("inner_brackets", ["[]", "{}", "()"])
@pytest.mark.parametrize("outer_brackets", ["[]", "{}", "()"])
@pytest.mark.parametrize(
    "prefix", ["", "int g[3][3] = ", "g = new int[][] ", "return ", "load(0, ", '"glider": ']
)
def test_parse_array_with_any_brackets_and_prefix_returns_rows(
    prefix, outer_brackets, inner_brackets, capsys
):
    array = "<(0, 1, 0), (0, 0,\n 1),\n (1, 1, 1)>"
    array = array.translate(str.maketrans("<>()", outer_brackets + inner_brackets))
    assert parse_cells(prefix + array + ");") == parse_picture(GLIDER)
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "picture"),
    [
        ('{"glider": [[0, 1, 0], [0, 0, 1], [1, 1, 1]]}', GLIDER),
        ('{"glider": [".#.", "..#", "###"]}', GLIDER),
        ('[[".#."], ["..#"], ["###"]]', GLIDER),
        ('[[".#.", "..#", "###"]]', GLIDER),
        ('["010", "001", "111"]', GLIDER),
        ('[["#", " ", "#"], ["#", "#", " "]]', "#.# ##"),
        ("[['True', 'False', 'True']]", "#.#"),
        ("[[1, 0,\n1, 1]]", "#.##"),
        ("[[\n1,\n0,\n1\n]]", "#.#"),
        ("[[\n1, 0, 0,\n1, 1\n]]", "#..##"),
        ("[101]", "#.#"),
        ("[101]\n[110]", "#.# ##"),
        ("[#.#]\n[.#.]", "#.# .#"),
        ("array([[0, 1, 0], [1, 1, 1]], dtype='<U1')", ".# ###"),
        ("g = [  # ---\n[0, 1, 0],\n[1, 1, 1],\n# ],\n]", ".# ###"),
        ("g = [[0, 1, 0],\n! remark\n\n[1, 1, 1]] // end", ".# ###"),
        ("(3, 3)\n.#.\n..#\n###", GLIDER),
        ("{{2, 3}, {2, 5}}", "#.#"),
        ("{2, 3},\n{2, 5}", "#.#"),
        ("[[2, 3]]", "#"),
        ("[[10, 10], [10, 11]]", "##"),
        ("[[-1, 1], [-1, -1]]", "#.#"),
        ("return [(2, 3), (2, 5),\n(3, 4)]", "#.# .#"),
        ("# x y\n[[2, 3],\n[2, 4]]", "# #"),
        ("2\n[[2, 3], [2, 4]]", "##"),
        ("2 3\n[0, 1, 0] [1, 1, 1]", ".# ###"),
        ("byte a[] = {\n5,\n2\n};", "#.# .#"),
        ("(3x3)\n.#.\n..#\n###", GLIDER),
        ("{0x05, 0x02, 0, 0, 0, 0, 0, 0XFF}", ".....#.# ......# . . . . . ########"),
        ("uint8_t a[] = {5, 255};", ".....#.# ########"),
        ("var g: [[Int]] = {2, 1, 7}", GLIDER),
        ('{"cells": [[0, 1, 0], [0, 0, 1], [1, 1, 1]]}', GLIDER),
        ("[3, 3]\n.O.\n..O\nOOO", GLIDER),
        ("g = np.array(\n[01101]\n, dtype=int)", "##.#"),
        ('"glider": [0, 1, 0],\n[0, 0, 1],\n[1, 1, 1]', GLIDER),
        ("load(0, [0, 1, 0] [0, 0, 1]\n[1, 1, 1])", GLIDER),
        ("vec!{\n0, 1, 0}, {0, 0, 1},\n{1, 1, 1}\n};", GLIDER),
        ('"cells": [2 3],\n[2 5],\n[3 4]', "#.# .#"),
        ("[ , 1, ], [ , , 1],\n[1, 1, ]", ".# ..# ##"),
        ("[\n[ * ]\n[  * \n]\n]", "# .#"),
        ("P = {\n'g': [[2, 3], [2, 5]]}", "#.#"),
        ("x,y\nfor i in range(10):\n  g = [[3, 2], [5, 2]]", "#.#"),
        ("g = [\n' ,1, ,1, '\n]", "#.#"),
        ("var g: [[Int]] = {5, 2}", "#.# .#"),
        ("2 2\n[[2, 3], [2, 5]]", "##.#"),
        ("[[0, 1, 0],\n#, ., #,\n[1, 1, 1]]", ".# ###"),
        ("{\n'g': [[0, 1, 0], [1, 1, 1]]}", ".# ###"),
        ("(3, 3) Glider\n[0, 1, 0]\n[1, 1, 1]", ".# ###"),
        ("(b) A glider\n.#.\n###", ".# ###"),
    ],
)
def test_parse_unambiguous_array_reports_no_warning(text, picture, capsys):
    assert parse_cells(text) == parse_picture(picture)
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "picture", "line_number", "expected_warning"),
    [
        ("{{0, 1},\n{1, 1}}", ".# ##", 1, "These are read as rows of cells"),
        ("g = [[0, 1],\n[1, 1]]", ".# ##", 1, "These are read as rows of cells"),
        ("\ng = [\n[0, 1],\n[1, 1]]", ".# ##", 3, "These are read as rows of cells"),
        ("[[0, 1],\n\n[1, 1]]", ".# ##", 1, "These are read as rows of cells"),
        ("g =\n[0, 1],\n[1, 1]", ".# ##", 2, "These are read as rows of cells"),
        ("g = [0, 1],\n[1, 1]", ".# ##", 1, "These are read as rows of cells"),
        ("return [0, 1, 0,\n1, 1, 1]", ".# ###", 1, "The rows have no brackets of their"),
        ("[\n.#.\n..#\n###\n]", GLIDER, 1, "The rows have no brackets of their"),
        ("byte a[] = {\n0, 1, 0,\n1, 1, 1\n};", ".# ###", 1, "The rows have no brackets of their"),
    ],
)
def test_parse_ambiguous_array_reports_warning(
    text, picture, line_number, expected_warning, capsys
):
    assert parse_cells(text) == parse_picture(picture)
    [warning] = capsys.readouterr().err.splitlines()
    assert warning.startswith(f"Note: in, line {line_number}: ")
    assert expected_warning in warning


@pytest.mark.parametrize(
    ("text", "line_number", "expected_message"),
    [
        ("[3, 3]\n{0x02, 0x01, 0x07}", 2, "Expected two whole numbers"),
        ("[\n  #  #,\n]", 1, "Expected one symbol for each cell"),
        ("bo2\nbo", 1, "'2' is not a cell"),
        ("[[0, 1, 0,\n0, 0, 1,\n1, 1, 1]]", 1, "These 9 cells may be a whole"),
        ("[[\n ,1, ,\n , ,1,\n1,1,1\n]]", 1, "These 9 cells may be a whole"),
        ("char g[] = {1, 0, 1}", 1, "These may be bytes or cells"),
        ("char g[] = [1, 0, 1;", 1, "The array stops here without its closing"),
        ("g: 1, 1], [0, 1, 0],\n[1, 1, 1]", 1, "This is not a complete row of"),
        ("[array([0, 1, 0]), #, ., #\narray([1, 1, 1])]", 2, "A second array starts here"),
        ("Glider (3, 3)\n[0, 1, 0]\n[1, 1, 1]", 2, "Expected two whole numbers"),
        ("[[0, 1, 0],\n[1, 1, 1]", 2, "The array stops here without its closing"),
        ("\n\n[1, 0, 1\n", 3, "The array stops here without its closing"),
        ("[[0,1,0],\n0,0,1,\n1,1,1,\n[0,0,0]]", 2, "A second array starts here"),
        ("\n0, 1, 0],\n[1, 1, 1]", 2, "This is not a complete row of"),
        ("0, 1, 0,\n1, 1, 1];", 2, "']' is not a cell"),
        (".#.\n###\n};", 3, "'}' is not a cell"),
        ("a = [0, 1, 0]\nb = [1, 1, 1]", 2, "A second array starts here"),
        ("a = [101]\nb = [110]", 2, "A second array starts here"),
        ("\n[[2, 3,\n2, 5]]", 2, "Two numbers on each line may be"),
        ("g = f([2 3,\n2 5,\n3 4])", 1, "Two numbers on each line may be"),
        ("cells =\n[2 3,\n2 5,\n3 4]", 2, "Two numbers on each line may be"),
        ("[[., #, .],\n#, #, #]]", 1, "The array stops here without its closing"),
        ("}\n#\n#", 1, "'}' is not a cell"),
        ("[10]\n[0, 1, 0]\n[1, 1, 1]", 1, "Expected one symbol for each cell"),
        ("\n[0, 1, 0, 0, 0, 1, 1, 1, 1]", 2, "These 9 cells may be a whole"),
        ("[[0, 1, 0],\n[0,\n0, 1],\n\n[1, 2, 1]]", 5, "'2' is not a cell"),
        ("[\n[0,1,0], [0,0,1],\n[0,1,1], [1,?,1]\n]", 3, "'?' is not a cell"),
        ('[\n".#.",\n\n"..?"\n]', 4, "'?' is not a cell"),
        ("[[\n0 1 0\n\n0 ? 0\n]]", 1, "'?' is not a cell"),
        ("[[2,\n3],\n[4, 5],\n[6, 7, 8]]", 4, "Expected two whole numbers"),
        ("{{0, 1, 0},\n{1, 1, 1}};\n\n{{1, 1, 1}};", 4, "A second array"),
        ("[[0, 1, 0],\n[1, 1, 1]]\n\nprint(grid)", 4, "A second array"),
        ("[[0, 1, 0],\n[1, 1, 1],\n[[1, 1, 1]]]", 3, "A second array"),
        ("[0, 1, 0]\n[1, 1, 1] 1", 2, "A second array"),
        ("[0, 1, 0]\nthen\n[1, 1, 1]", 2, "A second array"),
        ("[0, 1, 0]\nb = [1, 1, 1]", 2, "A second array"),
        ('[[".#.", "###"],\n\n["#..", "###"]]', 1, "Expected one symbol for each cell"),
        ('[".#.",\n###x,\n0, "###"]', 1, "Put all of a row's cells in"),
        ("a = {0x01, 0x02};\n\nb = {0x03, 0x04};\nc = {5, 6};", 3, "A second array"),
        ("{0x01,\n0x02,\n0xZZ}", 3, "Expected a byte"),
        ("[[0, 1, 0], /* a\nremark */\n[1, 2, 1]]", 3, "'2' is not a cell"),
    ],
)
@pytest.mark.parametrize("preamble", ["", "# a comment\n\nTitle\n"])
def test_parse_invalid_array_raises_error_with_original_line_number(
    preamble, text, line_number, expected_message
):
    with pytest.raises(UserError) as error_info:
        parse_cells(preamble + text)
    line_number += preamble.count("\n")
    assert str(error_info.value).startswith(f"in, line {line_number}: {expected_message}")
