class RuleError(ValueError):
    """A rule is malformed, can match empty text, or can never win."""

    __module__ = "lexmill"
