from collections.abc import Iterator
from contextlib import contextmanager

from lexmill.core.errors import InputError


class TokenizerError(InputError):
    """A tokenizer's file is damaged, or describes something that cannot be reproduced exactly."""

    __module__ = "lexmill"


def unsupported(what: str) -> TokenizerError:
    return TokenizerError(
        f"{what[:200]} is not supported, as its results could not be reproduced exactly; "
        "remove it, or use the library that wrote the file"
    )


@contextmanager
def reading(part: str) -> Iterator[None]:
    """Name the part in a refusal. A TypeError or the like is a fault of ours, and passes."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        # An error with a semicolon already gives its remedy.
        remedy = "" if "; " in str(error) else "; mend the file, or get it again"
        cause = error.__cause__ if isinstance(error, TokenizerError) else error
        raise TokenizerError(f"{part}: {error}{remedy}") from cause
