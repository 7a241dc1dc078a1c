"""The one place where commands take their input."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import click


def takes_documents(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the INPUT arguments, and pass it `documents`: pairs of origin and text."""

    @click.argument("inputs", metavar="INPUT...", nargs=-1)
    @functools.wraps(command)
    def with_documents(inputs: tuple[str, ...], **options: Any) -> None:
        command(documents=_read(inputs or ("-",)), **options)

    return with_documents


def _read(inputs: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for name in inputs:
        with click.open_file(name, encoding="utf-8-sig") as file:
            try:
                yield name, file.read()
            except UnicodeDecodeError as error:
                raise ValueError(f"{name}: byte {error.start} is not UTF-8; convert it") from None
