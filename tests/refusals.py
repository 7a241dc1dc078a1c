"""Tells a proper refusal of bad input from a bug that was caught and reworded."""

import traceback
from pathlib import Path


def assert_no_bug_is_behind(error):
    """A TypeError or the like from our own code is no refusal, however it is dressed."""
    while error := error.__cause__ or error.__context__:
        if isinstance(error, TypeError | LookupError | AttributeError | ArithmeticError):
            frame = traceback.extract_tb(error.__traceback__)[-1]
            # A kernel's frame has a relative path.
            assert "lexmill" not in Path(frame.filename).parts[-4:-1], repr(error)
