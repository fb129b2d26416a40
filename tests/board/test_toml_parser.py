from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        ("rule = \u201cB3/S23\u201d", "curly quotes"),
        ('rule = "B3/S23\u201d', "curly quotes"),
        ('pattern = "C:\\Users\\me\\a.rle"', "backslash"),
        ('pattern = "games\\a.rle"', "backslash"),
        ("density = 0.5", "given twice"),
        ("[game]", "given twice"),
        ("step_ms\xa0= 50", "no-break space"),
        ("step_ms = 50\u200b", "invisible"),
        ("edges = dead  # it\u2019s a\xa0wall", "String values need quotes"),
        ("rule = 23/3", "String values need quotes"),
        ('gallery = ["toad", glider]', "String values need quotes"),
        ('edges = "dead', "not closed"),
        ("step_ms: 50", "name = value"),
        ("step_ms =", "no value"),
        ("step_ms = 50ms", "without a prefix or unit"),
        ("step = { button = GP11 }", "without a prefix or unit"),
        ("step_ms = 050", "start with 0"),
        ("step_ms = 0,5", "as in 0.35"),
        ("ambient = yes", "true or false"),
        ("; a comment", "starts with #"),
        ("[pins", "ends with ]"),
        ('gallery = ["toad" "glider"]', "Unclosed array"),
        pytest.param("a." * 2000 + "a = 1", "dotted parts", id="dotted key"),
        pytest.param("x = {" + '"a" . ' * 2000 + "a = 1}", "dotted parts", id="inline key"),
    ],
)
@pytest.mark.parametrize("line_ending", ["", "\n"])
def test_parser_with_invalid_toml_reports_line_and_cause(cli, line, expected_message, line_ending):
    Path("b.toml").write_text(f"[game]\ndensity = 0.2\n{line}{line_ending}", encoding="utf-8")
    message = cli.assert_fails("wiring", "--board", "b.toml")
    assert "b.toml, line 3: " in message
    assert expected_message in message
    assert ("need quotes" in message) == ("need quotes" in expected_message)


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        ("step_ms = 0x" + "f" * 5000, "step_ms must be"),
        ("step_ms = " + "9" * 5000, "too many digits"),
        ("gallery = " + "[" * 5000, "nested brackets"),
        ('pattern = "C:\\temp\\new.rle"', "backslash"),
    ],
    ids=lambda text: text[:20],
)
def test_parser_with_unprintable_value_reports_cause(cli, line, expected_message):
    Path("b.toml").write_text(f"[game]\n{line}")
    assert expected_message in cli.assert_fails("wiring", "--board", "b.toml")
