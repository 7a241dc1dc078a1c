"""The base of all errors that are the input's fault."""

__all__ = ["InputError"]


class InputError(ValueError):
    """A text, file or option cannot be taken. The message names the place and the remedy.

    `LexError`, `ReadError`, `RuleError`, `ShardError` and `TokenizerError` are kinds of it.
    """

    __module__ = "lexmill"
