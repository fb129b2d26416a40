"""Tests of coordinate lists: multiple pairs on a line, JSON points, headings and sizes."""

import pytest

from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.formats.loader import parse_pattern_file
from host_sim.formats.placement import place_pattern, report_file_warnings
from host_sim.life.bounds import Bounds
from host_sim.life.rules import Rule

GRID = Bounds(8, 8, wrap=True)


def parse_and_place(text, bounds=GRID):
    pattern_file = parse_pattern_file(text.encode(), "in")
    report_file_warnings(pattern_file, Reporter(), is_order_known=True)
    pattern = place_pattern(pattern_file, Rule(), bounds, Reporter())
    return [(row, col) for row, col, _ in pattern.iterate_cells()]


@pytest.mark.parametrize(
    "text",
    [
        "0,1 1,0 1,3",
        "0,1; 1,0;\t1,3;",
        "Just three cells\n3\n0,1  1,0\n1,3",
        "x,y\n1,0 0,1 3,1",
        '[{"x": 1, "y": 0}, {"y": 1, "x": 0},\n {"x": 3.0, "y": 1}]',
        '[\n {\n  "row": 0,\n  "col": 1\n },\n {"row": 1, "col": 0}, {"row": 1, "col": 3}\n]',
        '// {three}\n[{"x": 1, "y": 0}, {"x": 0, "y": 1}, {"x": 3, "y": 1}] // cells',
        "col (0-7),row (0-7)\n1,0\n0,1\n3,1",
        "Column x Row y\n1 0\n0 1\n3 1",
        "The x position of it;The y position of it\n1;0\n0;1\n3;1",
        "row,col\nx,y\n1,0\n0,1\n3,1",
        "x,y\n# 3 cells\n3\n1,0\n0,1\n3,1",
        "My three cells\n0 1\n1 0\n1 3",
        "Plan c for r\n0 1\n1 0\n1 3",
        "!my cells\n0 1\n1 0\n1 3",
        "# my cells\n0 1\n1 0\n1 3",
        "4\n0 1\n1 0\n1 3\n1 3",
        "3\n0 1\n1 0\n1 3\n1 3",
    ],
)
def test_place_list_keeps_listed_coordinates(text, capsys):
    assert parse_and_place(text) == [(0, 1), (1, 0), (1, 3)]
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "expected_cells"),
    [
        ("0,1 1,0 1,1", [(0, 1), (1, 0), (1, 1)]),
        ("-1,2 3,-4", [(-1, 2), (3, -4)]),
        ("-1 1\n1 1", [(-1, 1), (1, 1)]),
        ("1 1", [(1, 1)]),
        ("1 11\n11 1", [(1, 11), (11, 1)]),
        ("0 1\n# --\n1 0", [(0, 1), (1, 0)]),
        ("1\n0 1", [(0, 1)]),
        ("2 1\n2 1\n0 0", [(0, 0), (2, 1)]),
        ("0 2\n0 2", [(0, 2)]),
        ("row,col", []),
        ("0\nrow,col", []),
        ("#Life 1.06\ni,j\n1 2", [(2, 1)]),
    ],
)
def test_parse_list_resembling_another_format_returns_expected_cells(text, expected_cells, capsys):
    assert parse_and_place(text, None) == expected_cells
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "expected_cells", "expected_warning"),
    [
        ("8 8\n1 2", [(1, 2)], "line 1: The pair 8 8 is outside the grid"),
        ("\n1 1\n0 0", [(0, 0), (1, 1)], "line 2: The pair 1 1 is read as a cell"),
        ("5 5\n5 2", [(5, 2), (5, 5)], ""),
        ("5 5\n2 5", [(2, 5), (5, 5)], ""),
        ("5 5", [(5, 5)], ""),
        ("2\n5 5\n1 2", [(1, 2), (5, 5)], ""),
        ("x,y\n2,3  # (x, y)\n0,4", [(3, 2), (4, 0)], ""),
        ("# (x, y)\ng = [(2, 3), (0, 4)]", [(3, 2), (4, 0)], ""),
    ],
)
def test_place_list_warns_only_if_first_pair_may_be_size(
    text, expected_cells, expected_warning, capsys
):
    assert parse_and_place(text) == expected_cells
    stderr_text = capsys.readouterr().err
    assert (
        stderr_text.startswith(f"Note: in, {expected_warning}")
        if expected_warning
        else not stderr_text
    )


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("1,2\n3,4 5,8", "line 2: Row 5, column 8 is outside"),
        ("1,2 3,4\n5,6 7", "line 2: Expected two whole numbers, found '5,6 7'."),
        ("1\n1,2 3,4", "line 1: The list has 2 pairs, but its count is 1."),
        ("9\n9\n40\n2 3", "line 3: The list has 1 pairs, but its count is 40. If the"),
        ("add(5 6,\n0 7,\n2 3)", "line 1: Expected two whole numbers"),
        ("\n1 0\n1 0", "line 2: These lines may be pairs or a drawing."),
        ("3 2\n0 0\n0 0\n0 1", "line 1: These lines may be pairs or a drawing."),
        ("4 7\n1", "line 2: Expected two whole numbers, found '1'."),
        ('[{"x": 1, "y": 2}, {"x": 2, "y": 2},\n\n{"x": 8, "y": 0}]', "line 3: Row 0, column 8"),
        ('[{"x": 1, "y": 2},\n{"x": 1.5, "y": 2}]', "line 2: Expected two whole numbers"),
        ('[{"x": 1, "y": true}]', "line 1: Expected two whole numbers"),
        ('[{"x": "1", "y": 2}]', "line 1: Expected two whole numbers"),
        ('[{"x": 1e999, "y": NaN}]', "line 1: Expected two whole numbers"),
        ('[{"x": 1e30, "y": 2}]', "line 1: Expected two whole numbers"),
        ('[{"x": 1, "y": 2, "alive": false}]', "line 1: Expected two whole numbers"),
        ('[{"x": 1}]', "line 1: Expected two whole numbers"),
        ('[\n{"x": 1, "y": 2}, 3]', "line 2: Expected two whole numbers"),
        ('[{"x": 1, "y": 2},\n{"x": 1', "line 2: Expected a single JSON list"),
        ('[{"x": ' + "9" * 5000 + "}]", "line 1: Expected a single JSON list"),
        ("10\n11\n11\n12", "line 1: Each line holds only one number."),
        ("3\n4", "line 1: Each line holds only one number."),
        ("# cells\nMy cells\n1\n2\n3\n4\n1\n0", "line 2: Each line holds only one number."),
        ("x,y,alive\n2,3,1\n0,1,1", "line 1: This list has more than two columns."),
        ("Row;Column;Colour\n1;0;red", "line 1: This list has more than two columns."),
        ("x,y,z\n1,0,1\n0,1,1", "line 1: This list has more than two columns."),
        ("7", "line 1: Expected RLE"),
        ("0 1\n2 3\nThe end", "line 3: Expected two whole numbers, found 'The end'."),
        ("1 2\n3 4.5", "line 2: Expected two whole numbers"),
    ],
    ids=lambda text: text[:40],
)
def test_parse_invalid_list_raises_error_with_line_number_and_cause(text, expected_message):
    with pytest.raises(UserError) as error_info:
        parse_and_place(text)
    assert str(error_info.value).startswith(f"in, {expected_message}")
