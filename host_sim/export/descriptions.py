"""Describes rules, grids, classifications and the built-in patterns in English."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import zip_longest

from host_sim.formats import builtin_patterns, loader, plaintext
from host_sim.life.bounds import Bounds
from host_sim.life.classification import Classification, ClassificationResult, search_for_cycle
from host_sim.life.pattern import SIZE_LIMIT_TEXT, Pattern
from host_sim.life.rules import Neighbourhood, Rule
from host_sim.scenario import Scenario

_MAX_BUILTIN_PERIOD = 30
_IRREGULAR_PLURALS = {"loaf": "loaves", "mango": "mangoes"}
_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


_NEIGHBOURHOOD_DESCRIPTIONS = {
    Neighbourhood.MOORE: "the 8 cells around it",
    Neighbourhood.HEXAGONAL: "the 6 cells that it touches",
    Neighbourhood.VON_NEUMANN: "the 4 cells above, below and beside it",
}


def describe_bounds(bounds: Bounds | None) -> str:
    if not bounds:
        return "infinite plane"
    edges = "wrapping" if bounds.wrap else "dead"
    return f"{bounds.width}x{bounds.height}, {edges} edges"


def describe_rule(rule: Rule) -> str:
    sentences = [
        f"A cell's neighbours are {_NEIGHBOURHOOD_DESCRIPTIONS[rule.neighbours]}.",
        f"A dead cell with {_describe_neighbour_counts(rule.birth)} is born."
        if rule.birth
        else "No cell is ever born.",
        f"A live cell survives only with {_describe_neighbour_counts(rule.survival)}."
        if rule.survival
        else "No live cell survives.",
    ]
    if rule.states > 2:
        duration = "1 generation" if rule.states == 3 else f"{rule.states - 2} generations"
        sentences.append(
            f"A cell that does not survive is dying for {duration}: "
            "it does not count as alive, and cannot be born."
        )
    if rule.neighbours == Neighbourhood.HEXAGONAL:
        sentences.append("Columns slant along the grey lines.")
    return " ".join(sentences)


def _describe_neighbour_counts(counts: tuple[int, ...]) -> str:
    """Return a phrase such as "1, 3 or 5 live neighbours"."""
    *others, final = map(str, counts)
    listed = f"{', '.join(others)} or {final}" if others else f"exactly {final}"
    noun = "neighbour" if counts == (1,) else "neighbours"
    return f"{listed} live {noun}"


def format_catalogue() -> Iterator[str]:
    for name in builtin_patterns.BUILTIN_PATTERNS:
        pattern = loader.load_builtin_pattern(name).pattern
        kind = builtin_patterns.OTHER_KINDS.get(name) or _describe_kind(pattern)
        labels = [f"{name}, {pattern.width}x{pattern.height}", f"  {kind}"]
        picture = plaintext.format_plaintext(pattern, None, "#").splitlines()
        for left, right in zip_longest(labels, picture, fillvalue=""):
            yield f"{left:30}{right}".rstrip() + "\n"
        yield "\n"


def _describe_kind(pattern: Pattern) -> str:
    result = search_for_cycle(pattern, Rule(), None, _MAX_BUILTIN_PERIOD)
    return result.kind if result.period == 1 else f"{result.kind}, period {result.period}"


def to_json_record(scenario: Scenario, result: ClassificationResult) -> dict[str, object]:
    record: dict[str, object] = {
        "kind": result.kind,
        "settled_at": result.settled_at,
        "period": result.period,
        "moves": result.moves,
    }
    if not scenario.bounds:
        record["objects"] = result.object_counts
    if result.trend:
        record["population"] = asdict(result.trend)
    return record


def describe_classification(scenario: Scenario, result: ClassificationResult) -> str:
    name, bounds, counts = scenario.name, scenario.bounds, result.object_counts or {}
    if bounds:
        edges = "wrapping" if bounds.wrap else "dead-edged"
        name = f"On the {edges} {bounds.width}x{bounds.height} grid, {name}"
    match result.kind:
        case Classification.UNKNOWN:
            return f"{name} {_describe_unsettled(result)}"
        case Classification.DIES if not result.settled_at:
            return f"{name} has no live cells."
        case Classification.DIES:
            return f"{name} dies out: generation {result.settled_at:,} is the first with no cells."
        case Classification.STABLE:
            return (
                f"{name} stabilises at generation {result.settled_at:,}, as "
                f"{_format_object_counts(counts)}. Its population {result.trend}."
            )
        case Classification.GUN:
            noun = f"a gun of period {result.period} that emits {_format_object_counts(counts)}"
            noun, counts = f"{noun} in each period", {}
        case Classification.OSCILLATOR:
            noun = f"an oscillator of period {result.period}"
        case _ if result.moves:
            motion = _describe_displacement(*result.moves)
            noun = f"a spaceship of period {result.period} that moves {motion}"
        case _:
            noun = "a still life"
    verb = f"becomes, at generation {result.settled_at:,}," if result.settled_at else "is"
    has_census = counts and (result.settled_at or sum(counts.values()) > 1)
    return f"{name} {verb} {noun}." + (
        f" It is {_format_object_counts(counts)}." if has_census else ""
    )


def _format_object_counts(counts: dict[str, int]) -> str:
    """Return a phrase such as "8 blocks, 2 loaves and 1 still life of 14 cells"."""
    phrases = []
    for name, count in counts.items():
        noun, separator, size = name.partition(" of ")
        plural = _IRREGULAR_PLURALS.get(noun, noun if noun.endswith("wss") else f"{noun}s")
        phrases.append(f"{count:,} {noun if count == 1 else plural}{separator}{size}")
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def _describe_unsettled(result: ClassificationResult) -> str:
    text = f"has not repeated by generation {len(result.populations) - 1:,}"
    if result.is_too_large:
        text += f", where it outgrows {SIZE_LIMIT_TEXT}"
    if result.trend:
        return f"{text}. So far, its population {result.trend}."
    if result.is_too_large:
        return f"{text}. Its population is then {result.populations[-1]:,}."
    return f"{text}. A larger -g looks further."


def _describe_displacement(rows: int, cols: int) -> str:
    """Return a phrase such as "one cell down and two left"."""
    vertical = "down" if rows > 0 else "up"
    horizontal = "right" if cols > 0 else "left"
    if not rows:
        return f"{_describe_cell_count(abs(cols))} {horizontal}"
    if not cols:
        return f"{_describe_cell_count(abs(rows))} {vertical}"
    return (
        f"{_describe_cell_count(abs(rows))} {vertical} and {_spell_number(abs(cols))} {horizontal}"
    )


def _describe_cell_count(count: int) -> str:
    return "one cell" if count == 1 else f"{_spell_number(count)} cells"


def _spell_number(count: int) -> str:
    return _NUMBER_WORDS[count] if count < len(_NUMBER_WORDS) else str(count)
