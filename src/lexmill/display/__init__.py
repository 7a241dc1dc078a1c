"""Makes users' text safe and easy to read in a terminal, a page or a notebook."""

import re
import unicodedata

__all__ = ["columns", "counted", "printable"]


def printable(text: str) -> str:
    """The text, with each character that a terminal would act on or hide written as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def counted(amount: int, unit: str) -> str:
    return f"{amount:,} {unit}{'s' * (amount != 1)}"


def columns(text: str) -> int:
    """How many cells of a terminal some printable text takes."""
    # Skin tones and joined emoji are drawn within the emoji before them.
    text = re.sub("(?<=[☀-➿🌀-🫶])[🏻-🏿]|\u200d[☀-➿🌀-🫶]\ufe0f?", "", text)
    text = re.sub(".\ufe0f", "🙂", text)
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)
