"""The `lexmill` command."""

import importlib
import os
import sys

import click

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
    try:
        status = lexmill.main(prog_name="lexmill", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:
        # The interpreter flushes once more on its way out, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" (see {context.command_path} --help)" if context else ""
        status = _fail(error.format_message() + hint, error.exit_code)
    except click.Abort:
        status = 130
    except OSError as error:
        status = _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        status = _fail(str(error))
    sys.exit(status)


def _fail(message: str, status: int = 1) -> int:
    click.echo(f"lexmill: {printable(message)}", err=True)
    return status
