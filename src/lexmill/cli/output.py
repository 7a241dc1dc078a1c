"""Where results go: to standard output, or to files."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from lexmill.corpus import check_local, read, without_outputs
from lexmill.display import printable

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
OPENING_BYTES = 4096


def write_text(text: str) -> None:
    """As UTF-8. A file or pipe gets the text exactly; a terminal is shown its controls."""
    if sys.stdout.isatty():
        text = _CONTROLS.sub(lambda control: printable(control[0]), text)
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def check_folder(output: str) -> None:
    """Before the work, which may be long."""
    check_local(output)
    if not Path(os.path.dirname(output)).is_dir():
        raise click.UsageError(f"{output} names no file in a folder that exists; change -o")


def check_spared(outputs: list[str], names: Iterable[Any]) -> None:
    """Files that options name, such as a tokenizer's, are inputs too."""
    if files := [name for name in names if isinstance(name, str) and os.path.isfile(name)]:
        without_outputs(read(files), outputs, lambda _: False)


def opens_with(pattern: bytes, path: str) -> bool:
    """Whether a file is there, and starts as one of our outputs does."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return re.match(pattern, file.read(OPENING_BYTES), re.DOTALL) is not None
