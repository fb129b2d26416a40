"""The steps of `led-life run`, which evolves a pattern and prints or saves the result."""

import itertools
import os
import sys
from pathlib import Path
from typing import NamedTuple

from host_sim.cli.progress import show_progress
from host_sim.common.errors import UserError
from host_sim.common.files import validate_output_path, write_output
from host_sim.common.reporter import Reporter
from host_sim.export.text import OutputFormat, format_generation
from host_sim.life.classification import DEFAULT_MAX_GENERATION, find_settled_generation
from host_sim.life.evolution import create_first_generation, select_generations
from host_sim.scenario import Scenario


class RunOptions(NamedTuple):
    generations: int | None
    output_format: OutputFormat
    every: bool
    until_settled: bool
    step: int | None
    fps: int | None
    gif: Path | None
    html: Path | None


class OutputFile(NamedTuple):
    path: Path
    data: bytes
    suffix: str


def run_scenario(scenario: Scenario, options: RunOptions, reporter: Reporter) -> None:
    _validate_options(scenario, options)
    start, rule, bounds = scenario.start_pattern, scenario.rule, scenario.bounds
    output_format = options.output_format
    cycle, last = None, 1 if options.generations is None else options.generations
    if options.until_settled:
        limit = DEFAULT_MAX_GENERATION if options.generations is None else last
        with show_progress(total=None) as on_progress:
            cycle = find_settled_generation(start, rule, bounds, limit, on_progress)
        last = cycle.last_generation.number
    numbers = range(0, last, options.step or 1)

    # Everything that can be refused is computed before a file is written.
    output_files = _render_files(scenario, options, numbers, reporter)
    if options.every:
        write_files(output_files, scenario, reporter)
        with show_progress(last, shares_terminal=True) as on_progress:
            for generation in select_generations(start, rule, bounds, numbers, on_progress):
                sys.stdout.writelines(
                    format_generation(output_format, generation, scenario, cycle, is_in_series=True)
                )
    else:
        if cycle:
            generation = cycle.last_generation
        else:
            with show_progress(last) as on_progress:
                generation = create_first_generation(start, rule, bounds).advance(last, on_progress)
        chunks = format_generation(output_format, generation, scenario, cycle)
        first_chunk = next(chunks)  # this refuses a generation that is too large to print
        write_files(output_files, scenario, reporter)
        sys.stdout.writelines(itertools.chain([first_chunk], chunks))
    sys.stdout.flush()  # so that the warnings follow it

    if cycle and not cycle.period and not bounds:
        reporter.warning(
            "A pattern that grows never settles. `led-life identify` can tell if it does."
        )
    is_cropped = output_format in (OutputFormat.PICTURE, OutputFormat.CELLS) and not bounds
    if options.every and last and is_cropped:
        reporter.warning(
            'Each picture is cropped to its cells, and "top left" gives its row and column. '
            "To see a pattern move, add a grid, as in --size 20x20."
        )
    if options.gif and cycle and not last:
        reporter.warning(
            "The GIF has only generation 0. For more, give -g without --until-settled."
        )
    if options.gif and options.generations is None and not cycle:
        reporter.warning("The GIF has only generations 0 and 1. For more, add -g, as in -g 100.")


def _validate_options(scenario: Scenario, options: RunOptions) -> None:
    gif, html, output_format = options.gif, options.html, options.output_format
    if options.step and not (options.every or gif):
        raise UserError(
            f"--step {options.step} applies only to --every and --gif. Add one of them."
        )
    if options.fps and not gif:
        raise UserError(f"--fps {options.fps} applies only to a GIF. Add --gif FILE.")
    if gif and html and len({os.path.normcase(os.path.realpath(p)) for p in (gif, html)}) == 1:
        raise UserError(f"--gif and --html name the same file, {gif}. Give each its own.")
    if html:
        validate_output_path(html, ".html", scenario.input_paths)
    if gif:
        validate_output_path(gif, ".gif", scenario.input_paths)
    if scenario.rule.states > 2 and output_format in (OutputFormat.CELLS, OutputFormat.COORDS):
        raise UserError(
            f"--format {output_format} cannot hold the states of {scenario.rule}. Use rle or json."
        )


def _render_files(
    scenario: Scenario, options: RunOptions, numbers: range, reporter: Reporter
) -> list[OutputFile]:
    output_files = []
    if options.html:
        from host_sim.export.html_page import render_page

        page = render_page(scenario, numbers.stop, reporter)
        output_files.append(OutputFile(options.html, page, ".html"))
    if options.gif:
        from host_sim.export.gif import render_generations

        with show_progress(numbers.stop) as on_progress:
            animation = render_generations(scenario, numbers, options.fps, on_progress)
        output_files.append(OutputFile(options.gif, animation, ".gif"))
    return output_files


def write_files(output_files: list[OutputFile], scenario: Scenario, reporter: Reporter) -> None:
    for path, data, suffix in output_files:
        write_output(path, data, suffix, scenario.input_paths)
        reporter.status(f"Wrote {path}.")
