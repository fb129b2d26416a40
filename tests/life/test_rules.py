import pytest

from host_sim.common.errors import UserError
from host_sim.life.bounds import Bounds, parse_bounds
from host_sim.life.rules import parse_rule


@pytest.mark.parametrize(
    ("canonical", "spellings"),
    [
        (
            "B3/S23",
            ["b3/s23", "B3S23", "S23/B3", "23/3", "Life", " LIFEHISTORY ", "B3 / S32", "23/3/2"],
        ),
        ("B36/S23", ["HighLife", "high life:T9"]),
        ("B2/S", ["seeds"]),
        ("B3678/S34678", ["Day & Night", "DayAndNight", "day-and-night"]),
        ("B2/S/C3", ["Brian's Brain", "Brian\u2019s Brain", "BriansBrain"]),
        ("B234/S", ["B234", "/234"]),
        ("B/S012345678", ["S012345678"]),
        ("B2/S34H", ["34/2h"]),
        ("B1/S1V", ["b1s1v:T5"]),
        ("B2/S345/C4", ["345/2/4", "B2/S345/4"]),
        ("B2/S/C256H", ["/2/256H"]),
    ],
)
def test_parse_rule_accepts_each_spelling(canonical, spellings):
    assert {str(parse_rule(text)) for text in [canonical, *spellings]} == {canonical}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("B2c3c/S", "'B2c3c/S' is non-totalistic"),
        ("WireWorld", "'WireWorld' is not supported"),
        ("HiLife", "Did you mean HighLife"),
        ("", "not supported"),
        ("B\u0663/S", "not supported"),
        ("B9/S", "8 neighbours"),
        ("B7/SH", "6 neighbours"),
        ("B1/S5V", "4 neighbours"),
        ("/2/1", "2 to 256"),
        ("/2/257", "2 to 256"),
    ],
)
def test_parse_rule_rejects_unsupported_rule(text, expected_message):
    with pytest.raises(UserError, match=expected_message):
        parse_rule(text)


def test_parse_bounds_reads_torus_and_dead_edges():
    assert parse_bounds("Life") is None
    assert parse_bounds("Life:T31,20") == Bounds(31, 20, wrap=True)
    assert parse_bounds("Life:p20") == Bounds(20, 20, wrap=False)


@pytest.mark.parametrize(
    "grid", [":K10,10*", ":C10,10", ":S10", ":T10+1,10", ":T0,7", ":P7,0", ":"]
)
def test_parse_bounds_error_names_unsupported_grid(grid):
    with pytest.raises(UserError) as error:
        parse_bounds("B3/S23" + grid)
    assert repr(grid) in str(error.value)
