from lexmill.core.errors import InputError


class RuleError(InputError):
    """A rule is malformed, can match empty text, can never win, or costs too much.

    >>> lm.Lexer({"SPACE": " *"})
    Traceback (most recent call last):
    lexmill.RuleError: rule SPACE can match empty text; ...
    """

    __module__ = "lexmill"


def too_deep(label: str) -> RuleError:
    return RuleError(f"{label} nests its groups too deeply; flatten or split it")
