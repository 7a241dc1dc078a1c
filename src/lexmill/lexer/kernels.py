"""Pickles of 0.1.0 look for `Token` in a module below this name."""

import sys

from lexmill.lexer import _tokens

sys.modules[f"{__name__}.tokens"] = _tokens
