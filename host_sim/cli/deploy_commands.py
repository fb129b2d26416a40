"""Commands that deploy the game or a program: `build`, `flash` and `uf2`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from host_sim.cli import options
from host_sim.cli.console import Console
from host_sim.common.errors import UserError
from host_sim.hardware.pico_models import PICO, PICO_MODELS, PicoModel

if TYPE_CHECKING:
    from host_sim.payload.builder import Payload, PayloadRequest

_program_argument = click.argument("program", required=False, type=Path)
_PROGRAM_HELP = """PROGRAM is a MicroPython program to use instead of the game: a .py file,
deployed with the files that it references, or a directory with a main.py."""


def _create_model_option(help_text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--model",
        type=click.Choice(list(PICO_MODELS), case_sensitive=False),
        callback=lambda _, __, key: PICO_MODELS.get(key),
        help=help_text,
    )


@click.command(epilog=_PROGRAM_HELP)
@_program_argument
@options.board_option
@options.add_game_options
@_create_model_option("Which Pico it is for. Default: any.")
@click.option(
    "--out",
    "output_directory",
    required=True,
    metavar="DIR",
    type=Path,
    help="The directory to write.",
)
def build(request: PayloadRequest, model: PicoModel | None, output_directory: Path) -> None:
    """Write the Pico's files to a directory."""
    from host_sim.deploy.directory_target import write_directory

    console = Console()
    payload = _build_valid_payload(request, model, console)
    program_files = payload.program_files
    if program_files and output_directory.resolve() == program_files.directory.root.resolve():
        raise UserError(
            f"{output_directory} is the program's source directory. Choose another --out."
        )
    write_directory(payload.files, output_directory)
    console.info(f"Wrote {output_directory}. Copy its contents to the Pico.")


def _build_valid_payload(
    request: PayloadRequest, model: PicoModel | None, console: Console
) -> Payload:
    """Return the payload for `request`, after reporting its warnings and a program's files."""
    from host_sim.payload import builder, program_files, validation

    payload = builder.build_payload(request)
    validation.validate_for_model(payload, model, console)
    if payload.program_files:
        console.info(program_files.format_file_list(payload.program_files))
    return payload


@click.command(epilog=_PROGRAM_HELP)
@_program_argument
@options.board_option
@options.add_game_options
@options.port_option
@_create_model_option("Which Pico it is. Default: ask, if it is in BOOTSEL mode.")
@click.option("--yes", "assume_yes", is_flag=True, help="Install MicroPython without prompting.")
@click.option(
    "--watch",
    "is_watch_mode",
    is_flag=True,
    help="Stay connected: show its output, and flash each save.",
)
@click.option(
    "--rescue",
    "is_rescue_mode",
    is_flag=True,
    help="Recover a Pico that Ctrl-C cannot stop. Hold BOOTSEL.",
)
def flash(
    request: PayloadRequest,
    *,
    port: str | None,
    model: PicoModel | None,
    assume_yes: bool,
    is_watch_mode: bool,
    is_rescue_mode: bool,
) -> None:
    """Install the game on a Pico, and MicroPython if required."""
    console = Console()
    # Validate before importing `flashing`, which imports the firmware.
    payload = _build_valid_payload(request, model, console)
    from host_sim.deploy import flashing, rescue
    from host_sim.deploy.watch_session import WatchSession
    from host_sim.transport.raw_repl import PicoConnection

    # Create the session before connecting, so that it detects files saved in the meantime.
    watch_session = WatchSession(request, payload, model, console) if is_watch_mode else None
    if is_rescue_mode:
        port = rescue.rescue_pico(port, model, console, assume_yes=assume_yes)
    serial_port = flashing.open_pico_port(port, model, console, assume_yes=assume_yes)
    with PicoConnection(serial_port) as pico:
        flashing.validate_connection(pico, console)
        if watch_session:
            watch_session.run(pico)
        elif request.program:
            flashing.flash_program(pico, payload, str(request.program), console)
        else:
            flashing.flash_game(pico, payload, console)


@click.command(epilog=_PROGRAM_HELP)
@_program_argument
@options.board_option
@options.add_game_options
@_create_model_option("Which Pico it is for. Default: pico.")
@click.option(
    "--micropython",
    "image_path",
    type=options.FILE,
    help="An official image to use instead of the pinned one.",
)
@click.option(
    "--out",
    "output_path",
    default="led-life.uf2",
    show_default=True,
    type=options.FILE,
    help="The file to write.",
)
def uf2(
    request: PayloadRequest, model: PicoModel | None, image_path: Path | None, output_path: Path
) -> None:
    """Build one drag-and-drop file of MicroPython and the game."""
    from host_sim.common import files
    from host_sim.deploy.uf2_builder import build_uf2
    from host_sim.payload import builder, program_files
    from host_sim.toolchain.image_cache import get_cache_path

    console, payload = Console(), builder.build_payload(request)
    data, board_name = build_uf2(payload, model, image_path, console)
    input_paths = [
        image_path or get_cache_path(model or PICO),
        *builder.list_input_paths(request, payload),
    ]
    files.write_output(output_path, data, ".uf2", input_paths)
    file_list = (
        program_files.format_file_list(payload.program_files) if payload.program_files else ""
    )
    console.info(
        f"Wrote {output_path} for the {board_name}. Plug it in with BOOTSEL held, and drag the "
        "file onto the drive that appears.\n"
        f"This replaces all the files on the board. {file_list}".strip()
    )
    if not (model or image_path):
        console.info("For a Pico W, Pico 2 or Pico 2 W, add --model (MODEL= with make).")


COMMANDS = build, flash, uf2
