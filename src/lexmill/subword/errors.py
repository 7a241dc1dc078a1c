from collections.abc import Iterator
from contextlib import contextmanager


class TokenizerError(ValueError):
    """A tokenizer's file is damaged, or describes something that cannot be reproduced exactly."""

    __module__ = "lexmill"


def unsupported(what: str) -> TokenizerError:
    return TokenizerError(
        f"{what[:200]} is not supported, as its results could not be reproduced exactly; "
        "remove it, or use the library that wrote the file"
    )


@contextmanager
def reading(part: str) -> Iterator[None]:
    """Turn whatever a malformed description trips over into an error that names the part."""
    try:
        yield
    except TokenizerError as error:
        raise TokenizerError(f"{part}: {error}") from None
    except KeyError as error:
        raise TokenizerError(f"{part}: {error} is missing; get the file again") from None
    except (
        ValueError,
        TypeError,
        AttributeError,
        IndexError,
        OverflowError,
        RecursionError,
    ) as error:
        # An error with a semicolon already gives its remedy.
        remedy = "" if "; " in str(error) else "; mend the file, or get it again"
        raise TokenizerError(f"{part}: {error}{remedy}") from None
