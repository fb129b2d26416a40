"""Commands that evolve patterns on the host."""

import json
import sys
from collections.abc import Callable
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING

import click

from host_sim.cli import completion, options
from host_sim.cli.progress import show_progress
from host_sim.common.reporter import Reporter
from host_sim.life.bounds import Boundary

if TYPE_CHECKING:
    from host_sim.scenario import Scenario

_one_based_option = click.option(
    "--one-based", "base", flag_value=1, default=0, help="Count from 1 in --at, lists and reports."
)
_html_option = click.option(
    "--html", type=options.FILE, help="Also save a page to play and draw on."
)
_SCENARIO_OPTIONS = [
    click.argument("pattern", shell_complete=completion.complete_pattern),
    click.option(
        "--rule",
        metavar="R",
        shell_complete=completion.complete_rule,
        help="Default: the file's, else the board's, else B3/S23.",
    ),
    click.option(
        "--size", type=options.SIZE, help="A finite grid. Default: the file's, else infinite."
    ),
    click.option("--edges", type=click.Choice(Boundary, case_sensitive=False)),
    click.option(
        "--board",
        metavar="B",
        shell_complete=completion.complete_board,
        help="Use its size, and by default its edges and rule.",
    ),
    click.option("--at", type=options.POSITION, help="Where the top left goes. Default: centred."),
    _one_based_option,
    click.option("--seed", type=options.COUNT, metavar="N", help="Makes `random` repeatable."),
]


def _add_scenario_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add PATTERN and its options, and call `command` with a Scenario in their place."""

    @wraps(command)
    def call_with_scenario(
        pattern: str,
        rule: str | None,
        size: tuple[int, int] | None,
        edges: Boundary | None,
        board: str | None,
        at: tuple[int, int] | None,
        base: int,
        seed: int | None,
        **other_options: object,
    ) -> None:
        from host_sim.formats.precedence import Overrides
        from host_sim.scenario import ScenarioOptions, create_scenario_from_options

        at = at and (at[0] - base, at[1] - base)
        scenario_options = ScenarioOptions(
            pattern, Overrides(rule, size, edges), board, at, base, seed
        )
        command(create_scenario_from_options(scenario_options, Reporter()), **other_options)

    return reduce(
        lambda wrapped, option: option(wrapped), reversed(_SCENARIO_OPTIONS), call_with_scenario
    )


def _create_format_option(
    *format_names: str,
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    choice = click.Choice(format_names, case_sensitive=False)
    return click.option(
        "--format", "format_name", type=choice, default=format_names[0], show_default=True
    )


@click.command()
@click.option(
    "-g", "--generations", type=options.COUNT, metavar="N", help="How far to go. Default: 1."
)
@_add_scenario_options
@_create_format_option("picture", "rle", "cells", "coords", "json", "summary")
@click.option("--every", is_flag=True, help="Print every generation.")
@click.option("--until-settled", is_flag=True, help="Stop once it has settled, or at -g (10,000).")
@click.option(
    "--step",
    type=click.IntRange(1, 10**12),
    metavar="N",
    help="For --every and --gif: take every Nth generation, and the last.",
)
@click.option(
    "--fps",
    type=click.IntRange(1, 50),
    metavar="N",
    help="Frames per second of the GIF. Default: about 8.",
)
@click.option("--gif", type=options.FILE, help="Also save an animation.")
@_html_option
def run(
    scenario: Scenario,
    *,
    generations: int | None,
    format_name: str,
    every: bool,
    until_settled: bool,
    step: int | None,
    fps: int | None,
    gif: Path | None,
    html: Path | None,
) -> None:
    """Evolve a pattern.

    PATTERN is a file, a built-in name, random, or - for standard input.
    """
    from host_sim.cli.run_command import RunOptions, run_scenario
    from host_sim.export.text import OutputFormat

    output_format = OutputFormat(format_name)
    run_options = RunOptions(generations, output_format, every, until_settled, step, fps, gif, html)
    run_scenario(scenario, run_options, Reporter())


@click.command()
@click.argument("file", default="bacteria.txt")
@click.option("-g", "--generations", type=options.COUNT, default=5, metavar="N", help="Default: 5.")
@click.option("--size", type=options.SIZE, help="Default: the file's grid, else 20x20.")
@click.option("--edges", type=options.EDGES, help="Default: the file's, else dead.")
@click.option(
    "--board",
    "board_name",
    metavar="B",
    shell_complete=completion.complete_board,
    help="Use its size, and by default its edges and rule.",
)
@click.option("--row", type=int, help="The row to count. Default: 10, or else the middle one.")
@click.option("--col", type=int, help="The column to count. Default: 10, or else the middle one.")
@_one_based_option
@click.option("--every", is_flag=True, help="Show generation 0 and each one after it.")
@_html_option
def report(
    *,
    file: str,
    generations: int,
    size: tuple[int, int] | None,
    edges: Boundary | None,
    board_name: str | None,
    row: int | None,
    col: int | None,
    base: int,
    every: bool,
    html: Path | None,
) -> None:
    """Print the classroom report for a bacteria.txt."""
    from host_sim.cli.run_command import OutputFile, write_files
    from host_sim.export import classroom_report, html_page
    from host_sim.formats.precedence import Overrides
    from host_sim.life.evolution import select_generations
    from host_sim.scenario import ScenarioOptions

    reporter = Reporter()
    scenario_options = ScenarioOptions(
        file, Overrides(size=size, edges=edges), board=board_name, index_base=base
    )
    scenario, counter = classroom_report.load_exercise(scenario_options, row, col, reporter)
    if html:
        page = html_page.render_page(scenario, generations, reporter, counter)
        write_files([OutputFile(html, page, ".html")], scenario, reporter)
    numbers = range(0 if every else generations, generations)
    with show_progress(generations, shares_terminal=every) as on_progress:
        for generation in select_generations(
            scenario.start_pattern, scenario.rule, scenario.bounds, numbers, on_progress
        ):
            text = classroom_report.format_report(generation.pattern, counter)
            if every:
                sys.stdout.write(f"Generation {generation.number}\n{text}\n")
    if not every:
        print(text, end="", flush=True)
        reporter.warning(f"This is generation {generations}. -g chooses another.")


@click.command()
@click.option(
    "-g",
    "--generations",
    type=options.COUNT,
    metavar="N",
    help="How far to look. Default: 2,000 to 10,000.",
)
@_add_scenario_options
@_create_format_option("text", "json")
def identify(scenario: Scenario, generations: int | None, format_name: str) -> None:
    """Say what a pattern is, or becomes.

    PATTERN is a file, a built-in name, random, or - for standard input.
    """
    from host_sim.export.descriptions import describe_classification, to_json_record
    from host_sim.life.classification import classify_pattern

    with show_progress(total=None) as on_progress:
        result = classify_pattern(
            scenario.start_pattern, scenario.rule, scenario.bounds, generations, on_progress
        )
    if format_name == "json":
        Reporter().info(json.dumps(to_json_record(scenario, result)))
    else:
        Reporter().info(describe_classification(scenario, result))


@click.command()
def patterns() -> None:
    """List the built-in patterns."""
    from host_sim.export.descriptions import format_catalogue

    sys.stdout.writelines(format_catalogue())


COMMANDS = run, report, identify, patterns
