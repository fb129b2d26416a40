"""The interactive hardware diagnostics: `check` and `calibrate`."""

import sys

import click

from host_sim.cli import options
from host_sim.cli.console import Console

_ABORT_EXCEPTIONS = KeyboardInterrupt, click.Abort  # Ctrl-C, or the end of the input
_ABORT_MESSAGE = "\nStopped before the end."


@click.command()
@options.board_option
@options.port_option
def calibrate(board: str | None, port: str | None) -> None:
    """Find out how your modules are arranged."""
    from host_sim.board.loader import format_command
    from host_sim.diagnostics.calibration import calibrate_display

    console = Console()
    try:
        saved_path = calibrate_display(options.load_board(board), port, console.choose)
    except _ABORT_EXCEPTIONS:
        console.status(f"{_ABORT_MESSAGE} Nothing was changed.")
        raise
    console.info(f"Saved in {saved_path}. Now run {format_command('flash', saved_path)}.")


@click.command()
@options.board_option
@options.port_option
def check(board: str | None, port: str | None) -> None:
    """Find the wire that is wrong."""
    from host_sim.diagnostics.wiring_check import WiringCheck

    console = Console()
    wiring_check = WiringCheck(options.load_board(board), console)
    try:
        has_passed = wiring_check.run(port)
    except _ABORT_EXCEPTIONS:
        saved_path = wiring_check.saved_path
        outcome = f"The pins are saved in {saved_path}." if saved_path else "Nothing was changed."
        console.status(f"{_ABORT_MESSAGE} {outcome}")
        raise
    sys.exit(0 if has_passed else 1)


COMMANDS = check, calibrate
