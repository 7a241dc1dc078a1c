"""The error for a tokenizer that cannot be read, and helpers that word it."""

import binascii
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from lexmill.core.errors import InputError

_FILE_FAULTS = InputError, msgspec.DecodeError, binascii.Error, UnicodeError, RecursionError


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
    """Name the part in a refusal. Any other error is a fault of ours, and passes."""
    try:
        yield
    except _FILE_FAULTS as error:
        # An error with a semicolon already gives its remedy.
        remedy = "" if "; " in str(error) else "; mend the file, or get it again"
        cause = error.__cause__ if isinstance(error, TokenizerError) else error
        raise TokenizerError(f"{part}: {error}{remedy}") from cause
