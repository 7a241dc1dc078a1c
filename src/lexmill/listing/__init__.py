"""Every token of some documents, as lines of text."""

from lexmill.listing.tokens import write_tokens

__all__ = ["write_tokens"]
