import io
import itertools
from pathlib import Path

import pytest

import lexmill as lm

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def python():
    return lm.Lexer.load(EXAMPLES / "python.toml")


@pytest.fixture(scope="session")
def script():
    return lm.Lexer.load(EXAMPLES / "script.toml")


class Trickle(io.StringIO):
    """A file that gives only a few characters at a time."""

    def __init__(self, text, sizes):
        super().__init__(text, newline="")
        self.sizes = itertools.cycle(sizes)

    def read(self, size):
        return super().read(min(size, next(self.sizes)))


@pytest.fixture
def trickle():
    return Trickle


@pytest.fixture(params=["tokenize", "scan", "file"])
def lex(request):
    """Lexes in each of the three ways, to (type, text) pairs."""

    def run(lexer, text):
        if request.param == "scan":
            spans = lexer.scan(text)
            places = zip(spans.ids, spans.starts, spans.ends, strict=True)
            return [(lexer.types[kind], text[start:end]) for kind, start, end in places]
        source = Trickle(text, [1, 7, 300]) if request.param == "file" else text
        return [(token.type, text[token.start : token.end]) for token in lexer.tokenize(source)]

    return run


@pytest.fixture
def types(lex):
    return lambda lexer, text: " ".join(kind for kind, _ in lex(lexer, text))
