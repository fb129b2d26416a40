"""Tests of the parser of drawings, with hand-typed and program-generated input."""

import json
import pprint
import random
import textwrap

import pytest

from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.formats.loader import parse_pattern_file
from host_sim.formats.placement import report_file_warnings
from support import reference_life

# Asymmetric, with an empty row, to detect a reflection or a dropped line.
ASYMMETRIC_PICTURE = "#..## ..... .#... ###.#"


def parse_cells(text):
    pattern_file = parse_pattern_file(text.encode(), "in")
    report_file_warnings(pattern_file, Reporter(), is_order_known=True)
    return {(row, col): 1 for row, col, _ in pattern_file.pattern.move_to(0, 0).iterate_cells()}


def format_random_drawing(rng, picture):
    """Format `picture` with random symbols, separators, brackets, title, size and indent."""
    separator = rng.choice(["", "", " ", "  ", ",", ", ", ";", "\t"])
    dead_symbol = rng.choice(".-_0" + " " * (" " not in separator or "," in separator))
    live_symbol = (
        "1" if dead_symbol == "0" else rng.choice("*#OoXx@+1" + "0" * (dead_symbol != " "))
    )
    symbols = {".": dead_symbol if dead_symbol != " " or not separator else "", "#": live_symbol}
    rows = [separator.join(symbols[cell] for cell in row) for row in picture]
    if dead_symbol == " " and rng.random() < 0.5:
        rows = [row.rstrip() for row in rows]

    brackets = rng.choice(["", "", "", "[]", "{}", "()"])
    if brackets and "," in separator:
        rows = [brackets[0] + row + brackets[1] for row in rows]
        row_separator = rng.choice([",", ", ", ",\n", ",\n  "])
        prefix = rng.choice(["", "grid = ", "int grid[][9] = "]) + brackets[0]
        rows = (prefix + rng.choice(["", "\n"]) + row_separator.join(rows) + brackets[1]).split(
            "\n"
        )
    elif brackets and not separator:
        rows = ["[", *(f'  "{row}",' for row in rows), "]"]

    width, height = len(picture[0]), len(picture)
    title = rng.choice([[], [], ["My pattern 2"], ["!Name: it"], ["# a note"], ["// a note", ""]])
    size = rng.choice([[], [], [f"{height} {width}"], [f"{width}x{height}"], [height, width]])
    if (dead_symbol, live_symbol) == (" ", "1"):
        size = []  # 11 would be a row
    indent = rng.choice(["", "", "   ", "\t"])
    lines = [f"{indent}{line}" for line in [*title, *size, *rows]]
    return rng.choice(["\n", "\r\n"]).join(lines) + rng.choice(["", "\n", "\n\n"])


@pytest.mark.parametrize("sample_count", [150, pytest.param(3000, marks=pytest.mark.slow)])
def test_parse_random_drawing_round_trips(sample_count):
    rng = random.Random(1)
    for _ in range(sample_count):
        width, height = rng.randint(4, 12), rng.randint(2, 12)
        picture = ["".join(rng.choices("..#", k=width)) for _ in range(height - 1)]
        # With one such row, the picture can be neither a list of pairs nor free of dead cells.
        picture.insert(rng.randrange(min(height, 5)), "#." + "#" * (width - 2))
        text = format_random_drawing(rng, picture)
        top = next(index for index, row in enumerate(picture) if "#" in row)
        assert parse_cells(text) == reference_life.parse_field(picture[top:]), text


def format_random_array(rng, picture):
    """Format `picture` as a random kind of array literal or program output."""
    dead_value, live_value = rng.choice(
        [(0, 1), (0, 1), (0.0, 1.0), (False, True), ".#", " *", "01"]
    )
    grid = [[live_value if cell == "#" else dead_value for cell in row] for row in picture]
    numpy_text = "[" + "\n ".join(str(row).replace(",", "") for row in grid) + "]"
    commented_text = (
        "[\n" + "".join(f"  {row},  # row {index} ]\n" for index, row in enumerate(grid)) + "]"
    )
    variants = [
        json.dumps(grid, indent=rng.choice([None, 0, 2, "\t"])),
        json.dumps(picture, indent=rng.choice([None, 2])),
        pprint.pformat(grid, width=rng.choice([20, 80]), compact=rng.random() < 0.5),
        pprint.pformat(tuple(map(tuple, grid))),
        numpy_text,
        f"array({grid}, dtype=int8)",
        commented_text,
        "\n".join(map(str, grid)),
        "int[][] grid = " + json.dumps(grid).translate(str.maketrans("[]", "{}")) + ";",
    ]
    if dead_value != " ":  # a line must not break inside ' '
        variants += [
            textwrap.fill(variant, rng.randint(12, 40)) for variant in (str(grid), numpy_text)
        ]
    preamble = rng.choice(["", "", "# a glider\n", "import numpy as np\n\n", "/* [[1]] */\n"])
    variant = rng.choice(variants)
    return preamble + rng.choice(["", "" if "=" in variant else "GRID = "]) + variant


@pytest.mark.parametrize("sample_count", [60, pytest.param(1000, marks=pytest.mark.slow)])
def test_parse_random_array_round_trips(sample_count):
    rng = random.Random(2)
    for _ in range(sample_count):
        width, height = rng.randint(3, 12), rng.randint(2, 8)
        picture = ["#." + "#" * (width - 2)]
        picture += ["".join(rng.choices("..#", k=width)) for _ in range(height - 1)]
        text = format_random_array(rng, picture)
        assert parse_cells(text) == reference_life.parse_field(picture), text


@pytest.mark.parametrize(
    "text",
    [
        "#  ##\n\n #\n### #",
        "!a note\n*..**\n! another\n\n.*\n# a third\n***.*",
        "O..OO\n    .....\n    .O...\n    OOO.O",
        "obboo\nbbbbb\nbobbb\nooobo",
        "\u25a0\xa0\xa0\u25a0\u25a0\n\n\xa0\u25a0\n\u25a0\u25a0\u25a0\xa0\u25a0",
        "4 5\n1 0 0 1 1\n0 0 0 0 0\n0 1 0 0 0\n1 1 1 0 1",
        '"1";"";"";"1";"1"\n"";"";"";"";""\n"";"1";"";"";""\n"1";"1";"1";"";"1"',
        "[[1. 0. 0. 1. 1.]\n [0. 0. 0. 0. 0.]\n [0. 1. 0. 0. 0.]\n [1. 1. 1. 0. 1.]]",
        "#Life 1.05\n#P 0 0\n#..##\n.\n.#\n###.#",
        "byte a[8] = {\n B10011000, // top\n B00000000,\n /* a\n 0x11 */ B01000000, B11101000,\n};",
        "a = bytearray([76, 0, 32, 116])",
        "#N Name\n#..##\n.....\n.#...\n###.#",
        "O..OO\n.....\n# a remark\n.O...\nOOO.O",
        "4\n1 0 0 1 1\n0 0 0 0 0\n0 1 0 0 0\n1 1 1 0 1\n\n",
        "TRUE,false,False,true,True\n0,0,0,0,0\n0,1,0,0,0\n1,1,1,0,1",
    ],
)
def test_parse_unambiguous_drawing_reports_no_warning(text, capsys):
    assert parse_cells(text) == reference_life.parse_field(ASYMMETRIC_PICTURE.split())
    assert not capsys.readouterr().err


@pytest.mark.parametrize("row", ["#......#", "##########"])
def test_parse_short_or_full_row_is_not_treated_as_flattened_grid(row, capsys):
    assert parse_cells(row) == reference_life.parse_field([row])
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "picture"),
    [
        (",,,\n,1,1,\n,1,1,", "## ##"),
        ("\t1\n1", ".# #."),
        ("10 10\n" + "0000000001\n" * 10, "# # # # # # # # # # "),
        ("Rows and columns\n0,1,0\n1,1,1", ".# ###"),
        ("{1, 0, 1}", "#.#"),
        ("11  1\n1    1\n 11111", "##..# #....# .#####"),
        ("3\n3\n110\n101\n111", "##. #.# ###"),
        ("#Life 1.05\n#P 0 0\n##\n#P 3 0\n#", "##.#"),
        ("#Life 1.05\n#P 0 0\n*.\n###\n.*", "#. .#"),
        ("#Life 1.05\n#P 0 0\n***\n#P 0 0\n*.*", "###"),
        ("10 2\n# . # . . . . . . #\n# # . . . . . . . .", "#.#......# ##"),
        ("origin = (0, 0)\n5 5\n5 7", "#.#"),
        ("# Blinker\n# -------\n###", "###"),
        ("#Life 1.05\n#####\n#P 0 0\n.#\n##", ".# ##"),
        ("Glider\n.x\nxx", ".# ##"),
        ("2 2\n.x\nxx", ".# ##"),
        (".O.\r\r\n..O\r\r\nOOO\r\r\n", ".# ..# ###"),
        ("[0, 1, 0],\n[1, 1, 1],\n", ".# ###"),
        ("OOOOO\n.O\n.\n..O", "##### .# . ..#"),
        ("# top\n.#\n##", ".# ##"),
        ("#\n# Name\n#\n.O\nOO", ".# ##"),
        ("#\n# Name\n#\n0 1 0\n1 1 1\n#", ".# ###"),
        ("# 10x10 grid\n#O Me\n.#\n##", ".# ##"),
        ("#---#\n-###-", "#...# .###."),
        ("# -----\n.#\n##", ".# ##"),
        (".#\n##\n# the end", ".# ##"),
        ("#.#\n# middle\n.#.", "#.# .#."),
        ("000\n000", ""),
        ("[0, 1, 0]\n\n[1, 1, 1]", ".# ###"),
        ("{" + "0x80, " * 9 + "}", "# # # # # # # # # "),
        ("Glider\nby me\n.x\nxx", ".# ##"),
        ("size = 2\n.x\nxx", ".# ##"),
        ("#.. top\n.x\nxx", ".# ##"),
        (".#\n##\n#N end", ".# ##"),
        ("  # -----\n  .#\n  ##", ".# ##"),
        ("i,j\n2,3\n2,4", "##"),
        ("x (down),y (across)\n2,3\n2,4", "##"),
        ("#Life 1.05\n#P 0 0\n**\n *", "## .#"),
        ("#Life 1.05\n#P 0 0\n##\n# #", "##. #.#"),
    ],
)
def test_parse_input_resembling_another_format_returns_expected_cells(text, picture, capsys):
    assert parse_cells(text) == reference_life.parse_field(picture.split())
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "picture", "line_number", "expected_message"),
    [
        (" *\n..*\n***", ".# ..# ###", 1, "Leading spaces are read as dead"),
        ("  1\n1 1\n  1", "..# #.# ..#", 1, "A space is a dead cell"),
        (".o\n#o", ".# ##", 1, "# and o are all read as alive"),
        ("0 1 0\n\n1 1 1", ".# ###", 2, "An empty line is skipped"),
        ("*..\n  .*", "#... ...#", 1, "Leading spaces are read as dead"),
        ("* * *\n  *", "#.#.# ..#", 1, "A space is a dead cell"),
        ("[[0, 1], [1, 1]]", ".# ##", 1, "These are read as rows of cells"),
        ("[[0, 1],\n[1, 1]]", ".# ##", 1, "These are read as rows of cells"),
        ("{\n0,1,0,\n1,1,1\n}", ".# ###", 1, "The rows have no brackets of their"),
        ("*.*\n *", "#.# .#", 1, "Leading spaces are read as dead"),
        ("1,0,0,0,0,0,0,0,0,1", "#........#", 1, "This is read as one row of"),
        ("x = 1, y = 1, rule = Life bob\no!", "#", 1, "'bob' after the rule is ignored"),
        ("x = 1, y = 1, rule = Life costs 5$\no!", "#", 1, "'costs 5$' after the rule is ignored"),
        ("x = 1, y = 1, rule = Life by me\no!", "#", 1, "'by me' after the rule is ignored"),
    ],
)
def test_parse_ambiguous_drawing_reports_warning(
    text, picture, line_number, expected_message, capsys
):
    assert parse_cells(text) == reference_life.parse_field(picture.split())
    [warning] = capsys.readouterr().err.splitlines()
    assert warning.startswith(f"Note: in, line {line_number}: ")
    assert expected_message in warning


@pytest.mark.parametrize(
    ("text", "line_number", "expected_message"),
    [
        ("1 1\n1 1", 1, "These lines may be pairs or a"),
        ("101\n00001101101\n00000000011", 2, "This row has 11 cells"),
        ("1000\n00001101101\n00000000011", 2, "This row has 11 cells"),
        ("#####\n. x .\nx x x\n# end", 1, "Expected one symbol for each cell"),
        ("10\n11\n111", 3, "This row has 3 cells"),
        ("byte a[] = {1, 0, 1};", 1, "These may be bytes or cells"),
        ("1.0e+00,0,1E+00", 1, "Expected RLE, a drawing"),
        ("11 1\n1 111", 1, "These lines may be pairs or a"),
        ("2 3\n[X][ ][X]\n[ ][X][ ]", 2, "Expected two whole numbers"),
        ("narrow = [0 1;\n1 1;\n1 0]", 1, "Expected one symbol for each cell"),
        ("#.#\n.#.\n### last", 3, "'l' is not a cell"),
        ("010\n11", 2, "This row has 2 cells"),
        ("0 1\n0 1\n0 1", 1, "These lines may be pairs or a"),
        ("{\n0x80, 0x40,\n0x20, 0x00\n}", 2, "Two numbers on each line may be"),
        (". . x\nx x .\n# - # - #", 3, "This row has 5 cells"),
        ("#.#\n#ah\n#?#?#\n.#.", 3, "'?' is not a cell"),
        ("11\n0 1 0\n1 1 1", 1, "Expected one symbol for each cell"),
        ("10\n1 1 1\n11 1 1", 1, "Expected one symbol for each cell"),
        ("\n010001111", 2, "These 9 cells may be a whole"),
        ("1" + "0" * 255, 1, "These 256 cells may be a whole"),
        ("9 9\n1\n2 2", 2, "Expected two whole numbers"),
        ("##.\n#.# <- here\n.#.", 2, "'<' is not a cell"),
        ("##. top row\n#.#", 1, "'t' is not a cell"),
        (".o. ! top\nooo", 1, "'!' is not a cell"),
        ("Glider\n.x.\nand more\nxxx", 3, "'a' is not a cell"),
        ("NaN,1,0\n1,1,1", 1, "'N' is not a cell"),
        ("#DIV/0!,1,0\n1,1,1", 1, "'D' is not a cell"),
        ("Notes\n-----", 1, "There are no cells in this file"),
        ("010\n021\n111", 2, "'2' is not a cell"),
        ("[[0,1,0],\n[0,2,0]]", 2, "'2' is not a cell"),
        ("0,1,0\n0,11,0", 2, "one symbol for each cell"),
        ("0,1;1,0\n0,1;1,1", 1, "one symbol for each cell"),
        (". # .\n..#", 2, "Expected one symbol for each cell"),
        ("**\n\t***", 1, "Expected one symbol for each cell"),
        ("!\nx o x\no o x", 2, "unclear which of o and x is alive"),
        ("0X0\n00X", 1, "unclear which of 0 and X is alive"),
        ("..-\n---", 1, "unclear which of - and . is alive"),
        ("generation 1, population 2, rule B2/S/C3, top left 0,0\n#\n+", 3, "dying"),
        ("a = {0x01, 0x02};\nb = {0x03, 0x04};", 2, "second array"),
        ("a = [[0,1,0],\n[1,1,1]]\nb = [[1,1,1]]", 3, "second array"),
        ("[[0,1,0]]\n\n[\n[1,1,1]]", 3, "second array"),
        ("[[[0,1,0]],\n[[1,1,1]]]", 2, "second array"),
        ("[[2,3],\n[4,5]]\n[[6,7]]", 3, "second array"),
        ("[[0,1,0],\n?,\n[1,1,1]]", 2, "A second array starts here"),
        ("#.#\n#?#", 2, "'?' is not a cell"),
        ("#.#..\n#.# here", 2, "'h' is not a cell"),
        (".x\n3x3\nxx", 2, "'3' is not a cell"),
        ("Top\n.x\nTop", 3, "'T' is not a cell"),
        ("foo(0, 1, 0,\n1, 1, 1)", 1, "'f' is not a cell"),
        ("NaN 1 0\n1 1 1", 1, "'N' is not a cell"),
        ("x, -, - // row\n-, x, x", 1, "'/' is not a cell"),
        ("* top\n***", 1, "'t' is not a cell"),
        ("O top\nOOO", 1, "'t' is not a cell"),
        ("7a\n.x\nxx", 1, "'7' is not a cell"),
        ("\ngeneration 0, population 1, rule Life\n#\n" * 2, 5, "second generation"),
        ("#\ngeneration 1, population 1, rule Life\n#", 2, "second generation"),
        ("\ngeneration 1, population 1, rule Nope\n?", 3, "'?' is not a cell"),
        ("#Life 1.05\n#P 0 0\n.*\n.X*", 4, "'X' is not a cell"),
        ("#Life 1.05\n#P 0 0\n.*\n.?*", 4, "'?' is not a cell"),
        ('[["Title"],\n[".#."]]', 1, "This is not a complete row of"),
        pytest.param("[" * 10**6, 1, "Expected RLE, a drawing", id="deep", marks=pytest.mark.slow),
        pytest.param("[[0, 1, 0]," * 10**4, 1, "second array", id="deep, with rows"),
        ("x = 3, y = 1, rule = B3/S233o!", 1, "not separated from the cells"),
        ("{0x01,\n0x100}", 2, "'0x100'"),
        ("{32,\n256}", 2, "'256'"),
        ("{32, 010}", 1, "'010'"),
        ("9 9\n.x\nxx", 1, "The size 9x9 does not match"),
        ("11\n.x\nxx", 1, "The size 11 does not match"),
        ("3x3\n.O.\n..O\n\n", 1, "has 2 rows of 3 cells"),
        ("3x3\n.O.\n..O\nOO", 1, "has 3 rows of up to 3 cells"),
        ("3 3\n[0, 1, 0],\n[0, 0, 1],", 1, "The size 3x3 does not match"),
        ("generation 0, population 5, rule Life\n.#.\n..#", 1, "population 5, but the file has 2"),
        ('{"rule": "Life", "population": 2, "cells": [[0, 0, 1]]}', 1, '"population" is 2'),
        (".*.\n..*\n***\n\n******", 5, "banner"),
        ("1,1,0\n,,\n0,1,1", 2, "only separators"),
        (".#.\n#l#\n###", 2, "'l' is not a cell"),
        ("P1\n3 2\n0 1 0\n1 1 1", 1, "PBM"),
        ("#MCell 4.20\n#L .A$..A$3A", 1, "MCell"),
        ("uint64_t F[] = {\n  0x0000000000070402\n};", 2, "64-bit"),
        ("#C a glider\nxq4_153", 2, "apgcode"),
        ("[M2] (golly 3.3)\n#R B3/S23", 1, "macrocell"),
    ],
)
def test_parse_invalid_drawing_raises_error_with_line_number(
    text, line_number, expected_message, capsys
):
    with pytest.raises(UserError) as error_info:
        parse_cells(text)
    assert str(error_info.value).startswith(f"in, line {line_number}: ")
    assert expected_message in str(error_info.value)
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        "(0,1), (1,2), (2,0), (2,1), (2,2)",
        "ship = [(0,1), (1,2),\n(2,0),\n(2,1), (2,2)]",
        "glider = [(0,1),\n(1,2),\n(2,0),\n(2,1),\n(2,2)]",
        "cells = np.array([[0, 1],\n [1, 2],\n [2, 0],\n [2, 1],\n [2, 2]])",
    ],
)
def test_parse_bracketed_pairs_returns_glider(text):
    assert parse_cells(text) == reference_life.parse_field([".#.", "..#", "###"])


@pytest.mark.parametrize(
    ("text", "line_number"),
    [
        ("Glider\n******\n..*...\n...*..\n.***..", 2),
        ("My glider\n#####\n.#.\n..#\n###", 2),
        ("# Glider\n********\n..*.....\n...*....", 2),
        ("#\n# Glider\n#\n.#.\n..#\n###", 2),
        ("#####\n# Top\n#####\n.#...\n..#..", 3),
        ("#########\n# Glider\n# 5 cells\n#########\n.#.\n..#\n###", 4),
        ("# Glider\n#------\n.#.\n..#\n###", 2),
        (".#.\n..#\n###\n#\n# The end", 5),
    ],
)
def test_parse_possible_underline_or_border_raises_error(text, line_number):
    with pytest.raises(UserError, match=f"in, line {line_number}: .*(underline|border)"):
        parse_cells(text)


@pytest.mark.parametrize(
    ("text", "picture"),
    [
        ("Blinker\n***", "###"),
        ("Block\n**\n**", "## ##"),
        ("Line\n****", "####"),
        ("Hat\n#####\n#...#", "##### #...#"),
        ("!Ring\n#####\n#...#", "##### #...#"),
        ("Glider\n------\n *\n  *\n***", ".# ..# ###"),
        ("10\n  #\n #" + "\n" * 8, ".# #"),
        ("1 1 1\n1 1 1", "### ###"),
    ],
)
def test_parse_row_below_title_keeps_row(text, picture):
    assert parse_cells(text) == reference_life.parse_field(picture.split())


def test_caption_with_no_break_spaces_keeps_rule_and_position():
    caption = "!generation 3, population 3, rule B36/S23, top left 4,5".replace(" ", "\xa0")
    pattern_file = parse_pattern_file(f"{caption}\nOOO\n".encode(), "in")
    assert str(pattern_file.parse_rule()) == "B36/S23"
    assert pattern_file.pattern.bounding_box == (4, 5, 3, 1)
