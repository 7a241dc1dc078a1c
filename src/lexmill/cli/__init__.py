"""The `lexmill` command."""

import contextlib
import importlib
import io
import os
import re
import sys

import click

from lexmill.core.errors import InputError
from lexmill.core.links import without_secrets
from lexmill.display import printable

# Each is the function `command` in the module of that name, imported when it is wanted.
COMMANDS = [
    "tokenize",
    "decode",
    "count",
    "vectorize",
    "chunk",
    "train",
    "inspect",
    "pack",
    "verify",
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            raise click.UsageError(
                f"there is no command {cmd_name!r}; choose one of {', '.join(COMMANDS)}", ctx
            )
        command: click.Command = importlib.import_module(f"lexmill.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lexmill")
def lexmill() -> None:
    """Text in; tokens, ids and vectors out.

    Results go to standard output. `lexmill COMMAND --help` explains a command.
    """


def main() -> None:
    if sys.stdout is None:
        sys.exit(_fail("standard output is closed; send it to a file, a pipe or /dev/null"))
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # With PYTHONUNBUFFERED, a write that a signal or a full disk cut short would go unnoticed.
        sys.stdout = open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    try:
        status = _run()
        sys.stdout.flush()
    except (KeyboardInterrupt, click.Abort):
        status = _without_output(130)
    except BrokenPipeError:
        status = _without_output(1)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        status = _without_output(_fail(cause or str(error)))
    sys.exit(status)


def _run() -> int | None:
    try:
        status: int | None = lexmill.main(prog_name="lexmill", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" (see {context.command_path} --help)" if context else ""
        return _fail(error.format_message() + hint, error.exit_code)
    except (InputError, UnicodeError) as error:  # Text that cannot be encoded is input too.
        return _fail(str(error))
    except MemoryError as error:
        return _fail(str(error) or "out of memory; a text file is held whole, so try --per line")
    return status


def _without_output(status: int) -> int:
    """The interpreter flushes once more on its way out, where it would complain or wait."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def _fail(message: str, status: int = 1) -> int:
    # Any option may be given a link, which then comes back in someone's message.
    for argument in sys.argv[1:]:
        if link := re.search(r"\w+://.*", argument):
            for spelling in (link[0], os.path.normpath(link[0])):
                message = message.replace(spelling, without_secrets(link[0]))
    click.echo(f"lexmill: {printable(message)}", err=True)
    return status
