"""Tests that docs/windows.md gives an equivalent command for each make target."""

import re

from support import ROOT

MAKEFILE = (ROOT / "Makefile").read_text(encoding="utf-8")
WINDOWS_PAGE = (ROOT / "docs/windows.md").read_text(encoding="utf-8")


def test_windows_page_lists_every_make_target():
    targets = re.findall(r"^([\w-]+):.*## ", MAKEFILE, re.MULTILINE)
    assert "test-slow" in targets
    assert [target for target in targets if f"`make {target}`" not in WINDOWS_PAGE] == []


def test_windows_page_matches_makefile_pytest_arguments():
    pytest_arguments = re.findall(r"\t\$\(PYTEST\) (.*)", MAKEFILE)
    assert pytest_arguments
    assert [
        arguments for arguments in pytest_arguments if f"`pytest {arguments}`" not in WINDOWS_PAGE
    ] == []
