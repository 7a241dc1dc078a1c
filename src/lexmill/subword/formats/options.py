import re
from collections.abc import Mapping
from typing import NamedTuple

from lexmill.subword.errors import TokenizerError
from lexmill.subword.patterns import NAMED_PATTERNS


class Options(NamedTuple):
    """What the user supplies because a file does not say it."""

    pattern: str | None = None
    special_tokens: Mapping[str, int] | None = None
    lowercase: bool | None = None

    def allow_only(self, form: str, *names: str) -> None:
        for name, value in self._asdict().items():
            if value is not None and name not in names:
                raise TokenizerError(f"{name}= has no meaning for {form}; leave it out")
        # A mistyped name would make a pattern that matches only itself.
        pattern = self.pattern
        if pattern not in (None, *NAMED_PATTERNS) and re.fullmatch(r"[\w -]*", str(pattern)):
            raise TokenizerError(
                f"there is no pattern called {pattern!r}; "
                f"give a regular expression, or one of {', '.join(NAMED_PATTERNS)}"
            )
