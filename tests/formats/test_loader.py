import re
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.formats import rle
from host_sim.formats.loader import parse_pattern_file
from host_sim.formats.placement import place_pattern, report_file_warnings
from host_sim.life.bounds import Bounds
from host_sim.life.pattern import Pattern
from host_sim.life.rules import Rule

# Asymmetric, to detect a reflection or a transposition.
EXPECTED_CELLS = [(0, 1), (0, 2), (2, 0), (2, 11)]
TEXT_BY_FORMAT = {
    "rle": "#N Shape\n#C caf\xe9\nx = 12, y = 3, rule = B3/S23\nb2o2$o10bo!",
    "rle, bare": "b2o$$o10bo",
    "rle, nonstandard header": "\nX=1,Y=99,RULE=s23/b3\nboo2$o10bo3b4$!",
    "rle, breaks anywhere": "x = 0, y = 0\nb 2\no 2$o1\n#C between\n\n0bo\n!\n3o! and a story",
    "rle, margins": "#X y=22\n5$3b2x2b2$2by10bz!",
    "rle, one line": "x = 12, y = 3, rule = B3/S23 b2o2$o10bo!",
    "rle, one line, no rule": "x = 12, y = 3 b2o2$ o10bo!",
    "rle, one line, comments": "#N Shape #C by me x = 12, y = 3, rule = Life b2o2$o10bo!",
    "rle, letters": ".2A2$A10.A!",
    "rle, history": "x = 1, y = 1, rule = LifeHistory\n3B$BAC$4D$E10FA!",
    "plaintext": "!Name: caf\xe9\n!\n.OO\n\nO..........O",
    "plaintext, bare": "....\n..**.\n.\n.*..........*\n\n",
    "plaintext, lowercase": "# a note\n.oo\n.\no..........o",
    "picture": ".##\n.\n#..........#",
    "life 1.05": "#Life 1.05\n#D note\n#N\n#P -5 -1\n.**\n\n.\n*\n#P -5 1\n...........*",
    "life 1.05, no header": "#P\n.**\n#P 0 2\n*..........*",
    "life 1.06": "#Life 1.06\n#D note\n#N\n6 1\n-4 -1\n-3 -1\n-5 1",
    "list": "   0   1\n   0   2\n   2   0\n   2  11",
    "list, counted": "4\n0 1\n0 2\n2 0\n2 11",
    "list, three leading numbers": "Lab\n20\n10\n4,\n0 1\n0 2\n2 0\n2 11",
    "rle, p to w": "bpw2$t10bs!",
    "list, irregular": "My bacteria, week 2\nrow,col\n0,1\n\n0\t2\n2; 0\n2;11;\n0,1\n,\n# end",
    "list, spreadsheet": '"Row";"Column"\n"0";"1"\n0.0;2.0\n(2, 0)\n2 11 # last',
    "list, from numpy": "Lab 3\n0.0e+00 1.0e+00\n0.0e+00 2.0e+00\n2.0e+00 0.0e+00\n2.0e+00 1.1e+01",
    "list, columns first": "x,y\n1,0\n2,0\n0,2\n11,2",
    "json": '{"rule": "B3/S23",\n"cells": [[0,1,1],[0,2,1],[2,0,1],[2,11,1]]}',
}
JSON_TEMPLATE = '{"rule": "Life", "edges": "%s", "width": 5, "height": 4, "cells": [[2, 3, 1]]}'
ENCODERS = {
    "utf-8": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "whitespace": lambda text: ("  " + text.replace("\n", "  \n  ") + "\n").encode(),
    "dos": lambda text: text.replace("\n", "\r\n").encode() + b"\r\n\x1a",
}


def parse_and_place(data):
    pattern_file = parse_pattern_file(data, "in.txt")
    pattern_file.parse_bounds()
    report_file_warnings(pattern_file, Reporter())
    return place_pattern(pattern_file, pattern_file.parse_rule() or Rule(), None, Reporter())


@pytest.mark.parametrize("format_name", TEXT_BY_FORMAT)
def test_parse_each_format_in_each_encoding_returns_same_cells(format_name):
    for encoding_name, encode in ENCODERS.items():
        assert [
            cell[:2]
            for cell in parse_and_place(encode(TEXT_BY_FORMAT[format_name]))
            .move_to(0, 0)
            .iterate_cells()
        ] == EXPECTED_CELLS, encoding_name


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("#r 23/36\no!", "B36/S23"),
        ("x = 1, y = 1, rule = B2/S:T9,8\no!", "B2/S"),
        ("x = 1, y = 1, rule = B36/S23 2010, by me\no!", "B36/S23"),
        ("x = 1, y = 1, rule = b36 / s23:T9, 9, made by me\no!", "B36/S23"),
        ("x = 1, y = 1, rule = Day & Night (Nathan Thompson)\no!", "B3678/S34678"),
        ("#r23/36\no!", "B36/S23"),
        ("#Life 1.05\n#R 23/36\n#N\n*", "B3/S23"),
        ("generation 1, population 1, rule B2/S\n#", "B2/S"),
        ("#R 3 4\no!", "None"),
        ("!Name: a\n!Rule: B36/S23\nOO", "B36/S23"),
        ("!Rule B36/S23\n!Rule of thumb\nOO", "B36/S23"),
        ("Rule: HighLife\n.#", "B36/S23"),
        ("# rule = 23/36\n1 2", "B36/S23"),
        ('rule = "B36/S23"\ngrid = [[0, 1, 1]]', "B36/S23"),
        ("#Life 1.05\n#R B234\n#P\n*", "B234/S"),
        ("#Life 1.06\n#R 23/36\n0 0", "B36/S23"),
        ("#Life 1.05\n#N\n*", "B3/S23"),
    ],
)
def test_parse_rule_returns_declared_rule(text, rule):
    assert str(parse_pattern_file(text.encode(), "in.txt").parse_rule()) == rule


@pytest.mark.parametrize(
    "heading",
    ["x_pos,y_pos", "posX posY", "Column number,Row number", "X coordinate,Y coordinate", "# c r"],
)
def test_parse_list_with_heading_uses_its_axis_order(heading, capsys):
    swapped_heading = "{2}{1}{0}".format(
        *heading.removeprefix("# ").partition("," if "," in heading else " ")
    )
    assert list(parse_and_place(f"{heading}\n2,5".encode()).iterate_cells()) == [(5, 2, 1)]
    assert list(parse_and_place(f"{swapped_heading}\n2,5".encode()).iterate_cells()) == [(2, 5, 1)]
    assert not capsys.readouterr().err


@pytest.mark.parametrize("prefix_length", range(1, 5))
def test_format_rle_does_not_wrap_inside_two_letter_state(prefix_length):
    states = bytes([1, 2, 3, 4][:prefix_length] + [25, 25, 60, 255] * 40)
    pattern = Pattern(0, 0, len(states), 1, states)
    text = rle.format_rle(pattern, Rule(states=256), None, "")
    lines = text.splitlines()[3:]
    assert len(lines) > 2
    for line in lines:
        assert len(line) <= 70
        assert re.fullmatch(r"(\d*[p-y]?[A-X])*!?", line)
    assert parse_and_place(text.encode()) == pattern


@pytest.mark.slow
@pytest.mark.parametrize("line", [".O", "1 2"])
def test_parse_short_lines_uses_less_memory_than_one_string_each(line):
    def measure_peak_bytes(line_count):
        tracemalloc.start()
        try:
            parse_and_place(f"{line}\n".encode() * line_count)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert measure_peak_bytes(12_000) - measure_peak_bytes(2_000) < 10_000 * sys.getsizeof("")


@pytest.mark.parametrize(
    ("text", "top", "left", "bounds"),
    [
        ("#CXRLE Pos=-3,2\nx = 1, y = 1\no!", 2, -3, None),
        ("#Life 1.05\n#P -3 2\n*", 2, -3, None),
        ("#Life 1.05\n#P\n*", 0, 0, None),
        ("#Life 1.06\n-3 2", 2, -3, None),
        ("generation 0, population 1, rule Life, top left 2,-3\n#", 2, -3, None),
        ("!generation 0, population 1, rule Life:T5,4\n..\n.O", 1, 1, Bounds(5, 4, wrap=True)),
        ("!Name\n..\n.O", 1, 1, None),
        ("{0, 0x40}", 1, 1, None),
        (JSON_TEMPLATE % "wrap", 2, 3, Bounds(5, 4, wrap=True)),
        (JSON_TEMPLATE % "dead", 2, 3, Bounds(5, 4, wrap=False)),
    ],
)
def test_parse_returns_declared_position_and_bounds(text, top, left, bounds):
    pattern_file = parse_pattern_file(text.encode(), "in.txt")
    assert list(pattern_file.pattern.iterate_cells()) == [(top, left, 1)]
    assert pattern_file.parse_bounds() == bounds


@pytest.mark.parametrize(
    ("header", "top", "left"),
    [("x = 10, y = 6, rule = ", 7, 5), ("#r ", 10, 10), ("x = 30, y = 6, rule = ", 0, 0)],
)
def test_place_rle_on_declared_grid_starts_at_corner_of_centred_box(header, top, left):
    pattern_file = parse_pattern_file(f"{header}Life:T20,20\n3o!".encode(), "in.txt")
    pattern = place_pattern(pattern_file, Rule(), pattern_file.parse_bounds(), Reporter())
    assert (pattern.top, pattern.left) == (top, left)


def test_parse_rle_with_cells_after_rule_continues_on_next_line():
    assert parse_and_place(b"x = 1, y = 3, rule = Life o$o$\no!").states == b"\1\1\1"


def test_parse_long_file_keeps_all_cells():
    assert parse_and_place(b"O.O\n" * 3000).states == b"\1\0\1" * 3000


def test_parse_unterminated_rle_ending_in_empty_rows_only_warns(capsys):
    assert parse_and_place(b"x = 9, y = 9\n3o8$").population == 3
    assert "Check that the file is complete" in capsys.readouterr().err


def test_parse_life105_leading_space_is_dead_cell():
    assert parse_and_place(b"  #Life 1.05\n  #P 0 0\n   *\n  * *").states == b"\0\1\0\1\0\1"


def test_parse_rle_with_multistate_symbols_returns_states():
    pattern = parse_and_place(b"x = 0, y = 0, rule = /2/256\nAX2pAqBxXyAyO!")
    assert list(pattern.states) == [1, 24, 25, 25, 50, 240, 241, 255]


@pytest.mark.parametrize(
    ("text", "line_number", "expected_message"),
    [
        ("", 1, "no cells"),
        ("#C only a comment", 1, "no cells"),
        ("#C x = 3, y = 3", 1, "no cells"),
        ("\n\nDear reader,\nhello", 3, "Dear reader"),
        ("x = 3, y = 3\nbo$\n2b?$\n3o!", 3, "'?'"),
        ("x = 3, y = 3\nbo$2bo$\n3o2!", 3, "count"),
        ("x = 3, y = 3\n\n0o!", 3, "count of 0"),
        ("x = three\no!", 1, "header"),
        ("x = 1, y = 1\no$\nyP!", 3, "'yP'"),
        ("x = 1, y = 1\no$\nB!", 3, "state 2"),
        ("#N name\nx = 1, y = 1, rule = B2a/S\no!", 2, "B2a/S"),
        ("#N name\nx = 1, y = 1, rule = Life:K4,4*\no!", 2, ":K4,4*"),
        ("!Name\n.O\n.Y", 3, "'Y'"),
        ("#Life 1.05\n#P 1\n*", 2, "#P"),
        ("#Life 1.06\n1 2\n3 4\n5", 4, "two whole numbers"),
        ("1 2\n3 4 5", 2, "'3 4 5'"),
        ("1 2\n3.5 4", 2, "'3.5 4'"),
        ("1 2\nthree 4", 2, "'three 4'"),
        ("3\n1 2\n3 4", 1, "has 2 pairs, but its count is 3"),
        ("row,col\n1,\n3,4", 2, "'1,'"),
        (",2\n1,2\n3,4", 1, "',2'"),
        ("20\n20\n1 2\n3 4", 2, "such as a size, delete them"),
        ("NaN 2\n3 4", 1, "'NaN 2'"),
        ("about 1,2\n3,4", 1, "'about 1,2'"),
        ("row,col\nten 2\n3,4", 2, "'ten 2'"),
        ("1,2\n#DIV/0!,4", 2, "'#DIV/0!,4'"),
        ("O 2\n3 4", 1, "'O 2'"),
        ("x = 1, y = 1\n" + "o$\n" * 9 + "99999999o!", 11, "limit"),
        ("\ngeneration 1, population 1, rule Nope\n#", 2, "'Nope'"),
        ("#Life 1.05\n\n#R Nope\n*", 3, "'Nope'"),
        ("x = 1, y = 1\n// remark\n?", 2, "'/'"),
        ('{"rule": "Life", "cells": [[1, 2, 256]]}', 1, "256"),
        ('{"rule": "Life", "cells": [[1, 2, 0]]}', 1, "[1, 2, 0]"),
        ('{"cells": [[0, 1, 1], [1, 0, 1]]}', 1, '"rule" and "cells"'),
        ('{"rule":\n[}', 2, "JSON"),
        ('{"title": "bar", "points": [{"x": 0, "y": 1}]}', 1, "a single JSON list of points"),
        ("x = 3, y = 3\nbo$\n2bo$\n", 3, "stops after 2 of its 3 rows"),
        ("x = 3, y = 3\nbo$2b", 2, "stops after 2 of its 3 rows"),
        ('{"rule": "Life", "width": null, "height": 4, "cells": []}', 1, "or both null"),
        (";oops;1;;\n1;;;1;", 1, "'p' is not a cell"),
        ("x = 3", 1, "stops after 0 of its 1 rows"),
        ("!Rule: Nope\nOO", 1, "'Nope'"),
        ("from machine import Pin\nheights = [3, 5, 2]", 1, "led-life sim"),
        ("import helper\nhelper.main()", 1, "led-life sim"),
        ('{"rule": "Life", "cells": [[1, 2, 300]]}', 1, "300"),
    ],
)
def test_parse_invalid_file_raises_error_with_location_and_cause(
    text, line_number, expected_message
):
    with pytest.raises(UserError) as error_info:
        parse_and_place(text.encode())
    assert str(error_info.value).startswith(f"in.txt, line {line_number}: ")
    assert expected_message in str(error_info.value)


@pytest.mark.parametrize(
    "text",
    [
        "99999999999o!",
        "9" * 5000 + "o!",
        "o99999999999$o!",
        "o99999999999bo!",
        "4097o4095$o!",
        "0 0\n4096 4095",
        "#Life 1.05\n*\n#P 99999 99999\n*",
        "x = 1, y = 1, rule = Life:T4097,4096\no!",
    ],
    ids=lambda text: text[:20],
)
def test_parse_oversized_pattern_raises_error_before_allocating(text):
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="limit of 16,777,216 cells"):
            parse_and_place(text.encode())
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_size_limit_excludes_empty_margins_and_is_inclusive():
    assert parse_and_place(b"99999999999$99999999999bo99999999999b!").population == 1
    assert len(parse_and_place(b"0 0\n4095 4095").states) == 2**24


FUZZ_TOKENS = [
    *"bo$!.O*#ApxyX019 ,-:\n{",
    "x = ",
    "rule = ",
    "#P ",
    "#r ",
    "#Life 1.05\n",
    "#Life 1.06\n",
]
FUZZ_TOKENS += [
    "#CXRLE Pos=",
    "B3/S23",
    ":T",
    "generation 1, population 1, rule ",
    "\x00",
    "\u00b2",
]
FUZZ_TOKENS += [*"[]}()'\"\t;_+", "0x20", "B00100000", "/*", "10", "1 1\n", "Title"]


@pytest.mark.slow
@settings(max_examples=1500)
@given(
    st.binary(max_size=40)
    | st.lists(st.sampled_from(FUZZ_TOKENS)).map(lambda tokens: "".join(tokens).encode())
)
def test_parse_arbitrary_bytes_returns_pattern_or_raises_user_error(data):
    try:
        pattern = parse_and_place(data)
    except UserError as error:
        assert str(error).startswith("in.txt, line ")
    else:
        assert len(pattern.states) == pattern.width * pattern.height
