"""Makes users' text safe and easy to read in a terminal, a page or a notebook."""

__all__ = ["columns", "counted", "printable"]


def printable(text: str) -> str:
    """The text, with each character that a terminal would act on or hide written as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def counted(amount: int, unit: str) -> str:
    return f"{amount:,} {unit}{'s' * (amount != 1)}"


def columns(text: str) -> int:
    """How many columns of a terminal some printable text takes."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)
