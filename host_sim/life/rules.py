"""Rule strings such as `B3/S23:T20,20`: the rule before the colon, the grid after it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from typing import override

from host_sim.common.errors import UserError, format_suggestion, quote_value
from host_sim.life.bounds import parse_bounds

_SUFFIX_REGEX = r"(?:/[CG]?(?P<states>\d{1,9}))?(?P<neighbours>[HV]?)"  # /C4, or H, or both
_RULE_SYNTAXES = [
    re.compile(r"B(?P<birth>\d*)(?:/?S(?P<survival>\d*))?" + _SUFFIX_REGEX, re.ASCII),  # B3/S23
    re.compile(r"S(?P<survival>\d*)(?:/?B(?P<birth>\d*))?" + _SUFFIX_REGEX, re.ASCII),  # S23/B3
    re.compile(r"(?P<survival>\d*)/(?P<birth>\d*)" + _SUFFIX_REGEX, re.ASCII),  # 23/3
]
_NON_TOTALISTIC = re.compile(r"[BS/]*\d[-\d/BSCEKAINYQJRTWZ]*[HV]?")  # B2C3C/S
_PUNCTUATION = re.compile(r"[-\s_'\u2019]")
NAMED_RULES = {
    "Life": "B3/S23",
    "Conway's Life": "B3/S23",
    "Conway's Game of Life": "B3/S23",
    "LifeHistory": "B3/S23",
    "HighLife": "B36/S23",
    "Seeds": "B2/S",
    "Day & Night": "B3678/S34678",
    "Life without Death": "B3/S012345678",
    "Replicator": "B1357/S1357",
    "Maze": "B3/S12345",
    "Mazectric": "B3/S1234",
    "Coral": "B3/S45678",
    "Diamoeba": "B35678/S5678",
    "Morley": "B368/S245",
    "Anneal": "B4678/S35678",
    "2x2": "B36/S125",
    "34 Life": "B34/S34",
    "Brian's Brain": "B2/S/C3",
    "Star Wars": "B2/S345/C4",
}


class Neighbourhood(StrEnum):
    """The value is the suffix of a rule string."""

    MOORE = ""
    HEXAGONAL = "H"
    VON_NEUMANN = "V"

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """The rows down and the columns right from a cell to each of its neighbours."""
        diagonals = {"": [(-1, -1), (-1, 1), (1, -1), (1, 1)], "H": [(-1, -1), (1, 1)], "V": []}
        return [(-1, 0), (0, -1), (0, 1), (1, 0), *diagonals[self]]


@dataclass(frozen=True)
class Rule:
    birth: tuple[int, ...] = (3,)
    survival: tuple[int, ...] = (2, 3)
    states: int = 2
    neighbours: Neighbourhood = Neighbourhood.MOORE
    history: bool = field(default=False, compare=False)  # LifeHistory: odd states are alive

    @override
    def __str__(self) -> str:
        states = f"/C{self.states}" if self.states > 2 else ""
        birth, survival = _format_counts(self.birth), _format_counts(self.survival)
        return f"B{birth}/S{survival}{states}{self.neighbours}"

    @property
    def plane_count(self) -> int:
        """The number of bit planes in the rule core's field."""
        return 1 + (self.states - 2).bit_length()

    def format_for_golly(self) -> str:
        """Return the rule string in the only multi-state spelling that Golly 3 reads."""
        if self.states == 2:
            return str(self)
        birth, survival = _format_counts(self.birth), _format_counts(self.survival)
        return f"{survival}/{birth}/{self.states}{self.neighbours}"


def parse_rule(text: str) -> Rule:
    """Return the rule that `text` spells or names, ignoring a grid suffix. Raise UserError."""
    name = text.partition(":")[0].strip()
    known_name = _RULE_NAME_BY_NORMALISED_NAME.get(_normalise_name(name))
    spelling = NAMED_RULES[known_name] if known_name else "".join(name.upper().split())
    match = next(filter(None, (syntax.fullmatch(spelling) for syntax in _RULE_SYNTAXES)), None)
    if not match:
        kind = "is non-totalistic, which is" if _NON_TOTALISTIC.fullmatch(spelling) else "is"
        raise UserError(
            f"The rule {quote_value(name)} {kind} not supported.{_suggest_name(name)} "
            "Rules look like B3/S23, B2/S34H, B1/S1V, B2/S/C3 or HighLife."
        )
    rule = Rule(
        birth=_parse_counts(match["birth"] or ""),
        survival=_parse_counts(match["survival"] or ""),
        states=int(match["states"] or 2),
        neighbours=Neighbourhood(match["neighbours"]),
        history=known_name == "LifeHistory",
    )
    neighbour_count = len(rule.neighbours.offsets)
    if max(rule.birth + rule.survival, default=0) > neighbour_count:
        raise UserError(
            f"The rule {quote_value(name)} counts more than a cell's {neighbour_count} neighbours."
        )
    if not 2 <= rule.states <= 256:
        raise UserError(f"The rule {quote_value(name)} must have 2 to 256 states.")
    return rule


def split_trailing_text(text: str) -> tuple[str, str]:
    """Split `text` into a rule and the text after it. Unlike Golly, accept `B3 / S23`."""
    word_ends = [word.end() for word in re.finditer(r"\S+", text[:100])]
    for end in reversed(word_ends):  # the longest start that is a rule
        rule, trailing_text = text[:end].rstrip(",; "), text[end:].strip()
        includes_number = re.search(r"\d\s+\d", rule)  # the year in `B3/S23 2010`
        truncates_rule = trailing_text.startswith((":", "/"))
        if not includes_number and not truncates_rule:
            with suppress(UserError):
                parse_rule(rule)
                parse_bounds(rule)
                return rule, trailing_text
    return text.rstrip(", "), ""


def _suggest_name(name: str) -> str:
    """Return a hint for a misspelt `name`. One such as HexLife is another rule, and gets none."""
    candidates = [
        known_name
        for normalised_name, known_name in _RULE_NAME_BY_NORMALISED_NAME.items()
        if normalised_name not in _normalise_name(name)
    ]
    return format_suggestion(name, candidates, min_similarity=0.75)


def _normalise_name(name: str) -> str:
    """Return `name` in a form for comparison: `Day & Night` becomes `dayandnight`."""
    return _PUNCTUATION.sub("", name.lower().replace("&", "and"))


_RULE_NAME_BY_NORMALISED_NAME = {_normalise_name(name): name for name in NAMED_RULES}


def _parse_counts(digits: str) -> tuple[int, ...]:
    return tuple(sorted({int(digit) for digit in digits}))


def _format_counts(counts: tuple[int, ...]) -> str:
    return "".join(map(str, counts))
