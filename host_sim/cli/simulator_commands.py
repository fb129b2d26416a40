"""The `sim` and `wiring` commands."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from host_sim.cli import completion, options
from host_sim.cli.console import Console
from host_sim.cli.progress import show_progress

if TYPE_CHECKING:
    from host_sim.payload.builder import PayloadRequest
    from host_sim.simulator.session import SimulatorSession

_board_option = click.option(
    "--board",
    metavar="B",
    shell_complete=completion.complete_board,
    help="A built-in board or a file. Default: config.py, or whatever wiring PROGRAM uses.",
)


@click.command()
@click.argument("program", required=False, type=Path)
@_board_option
@options.add_game_options
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same random fields.")
@click.option("--script", metavar="TEXT", help='No screen; steps such as "press start; wait 10".')
@click.option("--gif", type=options.FILE, help="Also save the script's pictures as an animation.")
@click.option("--clock", metavar="TIME", help="The time at power-up, such as 2027-03-01T12:00.")
@click.option("--emulate", is_flag=True, help="Use real MicroPython, on an emulated RP2040.")
@click.option("--uf2", type=options.FILE, help="Boot this file on an emulated RP2040.")
def sim(
    request: PayloadRequest,
    *,
    seed: int | None,
    script: str | None,
    gif: Path | None,
    clock: str | None,
    emulate: bool,
    uf2: Path | None,
) -> None:
    """Play the board in the terminal.

    PROGRAM is MicroPython of your own to run in place of the game: a .py file, or a directory
    with a main.py.
    """
    from host_sim.simulator import headless, script_parser
    from host_sim.simulator.session import SimulatorSession

    session = SimulatorSession(request, seed, emulate=emulate, uf2=uf2, clock=clock)
    console = Console()
    actions = script_parser.parse_script(
        script_parser.DEFAULT_SCRIPT if script is None else script, session.wiring
    )
    if session.program.is_emulated and sys.stderr.isatty():
        console.status("Booting the emulated Pico. This takes up to a minute.")
    try:
        if not gif and script is None and sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
            _run_tui(session, console)
            return
        total_s = sum(action.duration_ms for action in actions) // 1000
        with show_progress(total_s, "seconds", shares_terminal=not gif) as session.on_progress:
            if gif:
                headless.record_gif(session, console, actions, gif)
            else:
                headless.print_frames(session, console, actions)
    finally:
        session.pico.power_off()
        console.warning(*(warning.text for warning in session.list_warnings()))


def _run_tui(session: SimulatorSession, console: Console) -> None:
    from host_sim.tui.app import SimulatorApp

    session.pico.power_up()
    app = SimulatorApp(session, is_ascii_only=sys.stdout.encoding.lower() != "utf-8")
    app.run()
    if app.return_code:  # an internal error, which Textual has printed
        sys.exit(app.return_code)
    if instructions := app.controller.picture_saver.instructions:  # repeat them for copying
        console.status(instructions)
    session.raise_if_failed()


@click.command()
@click.argument("program", required=False, type=Path)
@_board_option
@click.option("--svg", type=options.FILE, help="Also draw it.")
def wiring(program: Path | None, board: str | None, svg: Path | None) -> None:
    """Show what to connect where.

    With PROGRAM, a MicroPython file or directory, it shows that program's wiring, not the game's.
    """
    from host_sim.common.files import write_output
    from host_sim.wiring.connections import format_table, list_wiring_hints

    if program:
        from host_sim.payload.builder import PayloadRequest
        from host_sim.simulator.headless import detect_wiring
        from host_sim.simulator.session import SimulatorSession

        session = SimulatorSession(PayloadRequest(board, program))
        circuit = detect_wiring(session, Console())
        input_paths = session.program.list_input_paths()
    else:
        loaded_board = options.load_board(board)
        circuit, input_paths = loaded_board.wiring, set(loaded_board.input_paths)
    if svg:
        from host_sim.wiring.diagram import render_diagram

        write_output(svg, render_diagram(circuit), ".svg", input_paths)
    click.echo(format_table(circuit), nl=False)
    for hint in list_wiring_hints(circuit):
        Console().info(f"\n{hint}")
