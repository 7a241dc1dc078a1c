"""Pickles of 0.1.0 look for two classes in modules below this name."""

import sys

from lexmill.wordtable import _counter, _words

sys.modules[f"{__name__}.counter"], sys.modules[f"{__name__}.words"] = _counter, _words
