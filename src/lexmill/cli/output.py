"""Writes results to standard output."""

import re
import sys

from lexmill.display import printable

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def write_text(text: str) -> None:
    """As UTF-8. A file or pipe gets the text exactly; a terminal is shown its controls."""
    if sys.stdout.isatty():
        text = _CONTROLS.sub(lambda control: printable(control[0]), text)
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
