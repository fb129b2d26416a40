"""The file that --html writes. These tests need no browser."""

import re
from pathlib import Path

import pytest

from host_sim.export import html_page


@pytest.mark.parametrize(
    ("rule", "expected_regex"),
    [
        ("B3/S23", "8 cells around.* exactly 3 live neighbours is born.* with 2 or 3 live"),
        ("B1/S0V", "4 cells above.* exactly 1 live neighbour is born.* with exactly 0 live"),
        ("B/S135H", "6 cells that it touches. No cell is ever born.* with 1, 3 or 5 live.* slant"),
        ("B2/S/C4", "No live cell survives.* dying for 2 generations"),
    ],
)
def test_rule_description_for_each_rule_matches_expected_text(cli, rule, expected_regex):
    cli("run", "glider", "--rule", rule, "--html", "page.html")
    assert re.search(f'id="rule">.*{expected_regex}', Path("page.html").read_text())


def test_page_size_with_more_generations_is_unchanged(cli):
    cli("run", "acorn", "-g", 100, "--html", "short.html")
    cli("run", "acorn", "-g", 200, "--html", "long.html")
    assert Path("long.html").stat().st_size == Path("short.html").stat().st_size < 100_000


def test_html_export_warns_above_step_limit_and_fails_above_display_limit(cli, monkeypatch):
    monkeypatch.setattr(html_page, "MAX_STEPPED_CELLS", 5)
    monkeypatch.setattr(html_page, "MAX_DISPLAYED_CELLS", 7)
    assert "Note" not in cli.invoke("run", "glider", "--html", "a.html").stderr
    for args, cell_count in (["acorn"], 7), (["blinker", "--rule", "B0", "--size", "3x2"], 6):
        stderr_text = cli.invoke("run", *args, "--html", "a.html").stderr
        assert (
            f"only generation 0. It steps at most 5 cells, and this has {cell_count}."
            in stderr_text
        )
    assert "limit of 7 live cells" in cli.assert_fails("run", "pulsar", "--html", "b.html")
    assert not Path("b.html").exists()
