"""The `led-life` command. Each subcommand imports what it needs, so that --help is quick."""

import errno
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, override

import click

from host_sim.cli import deploy_commands, diagnostic_commands, pattern_commands, simulator_commands
from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter, escape_control_characters


class _CommandGroup(click.Group):
    @override
    def main(self, args: Sequence[str] | None = None, *others: Any, **named: Any) -> Any:
        _prepare_streams()
        if args is None and os.name == "nt":
            # Passing `args` disables click's expansion of %, $, * and [], which corrupts a script.
            args = [_expand_home_directory(word) for word in sys.argv[1:]]
        return super().main(args, *others, **named)

    @override
    def invoke(self, ctx: click.Context) -> None:
        """Run the subcommand. Turn each expected error into a message and an exit status."""
        try:
            if not sys.stdout:
                raise UserError("Standard output is closed, so there is nowhere to print.")
            super().invoke(ctx)
            sys.stdout.flush()
        except KeyboardInterrupt, click.Abort:
            ctx.exit(130)
        except click.UsageError as error:
            raise click.UsageError(
                escape_control_characters(error.format_message()), error.ctx
            ) from None
        except (UserError, OSError) as error:
            if _is_closed_pipe(error):
                # Python flushes stdout again at exit, which would print a second error.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(141)
            Reporter().error(str(error))
            ctx.exit(1)


def _prepare_streams() -> None:
    # Python has None for a stream that was closed before it started.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    # On Windows, a redirected stdout uses a legacy code page. Other characters are escaped, as in
    # \u0141. The machine-readable formats are ASCII, so they are unaffected.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _expand_home_directory(word: str) -> str:
    """Expand the ~ of `word`, such as ~/glider.rle, which Windows' shells do not."""
    return os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word


def _is_closed_pipe(error: Exception) -> bool:
    """Return whether `error` means that the reader of stdout has exited, as `head` does."""
    if os.name == "nt" and isinstance(error, OSError) and error.filename is None:
        return error.errno in (errno.EPIPE, errno.EINVAL)
    return isinstance(error, BrokenPipeError)


@click.group(
    "led-life", cls=_CommandGroup, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="led-life", prog_name="led-life")
def main() -> None:
    """Conway's Life on a Raspberry Pi Pico with MAX7219 LED modules."""
    from host_sim.common.files import validate_checkout

    validate_checkout()


for _command in (
    simulator_commands.sim,
    simulator_commands.wiring,
    *diagnostic_commands.COMMANDS,
    *deploy_commands.COMMANDS,
    *pattern_commands.COMMANDS,
):
    main.add_command(_command)
