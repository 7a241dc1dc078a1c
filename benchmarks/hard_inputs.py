"""Texts that make tokenizers slow or wrong, and each way to call one. The tests use these too."""

import random
import warnings
from collections import deque
from functools import partial
from pathlib import Path

import lexmill as lm
from lexmill.splitters import STYLES

EXAMPLES = Path(__file__).parents[1] / "examples"


def _repeated(unit):
    return lambda length: (unit * (length // len(unit) + 1))[:length]


def _drawn(characters):
    return lambda length: "".join(random.Random(0).choices(characters, k=length))


# Each makes a text of so many characters.
TEXTS = {
    "one letter": _repeated("a"),
    "spaces": lambda length: " " * (length - 1) + "x",
    "newlines": _repeated("\n"),
    "digits": _drawn("0123456789"),
    "one mark": _repeated("!"),
    "full stops": _repeated("A. "),
    "punctuation": _drawn("!\"#$%&'*+,-./:;<=>?@\\^_`|~"),
    "combining marks": lambda length: "e" + _repeated("\u0301\u0323")(length - 1),
    "flags": _repeated("🇳🇴"),
    "joined emoji": _repeated("👩🏽\u200d"),
    "CJK": _drawn([chr(point) for point in range(0x4E00, 0x5E00)]),
    "DNA": _drawn("ACGT"),
    "special tokens": _repeated("<|endoftext|>[CLS]</s><s>"),
    "NUL": _repeated("\0"),
    "lone surrogates": _repeated("a\ud83d \udc00"),
}

FLAT_RULES = {
    "NAME": r"[^\W\d]\w*",
    "NUMBER": r"\d+(?:\.\d+)?",
    "STRING": r'"(?:[^"\\]|\\.)*"',
    "COMMENT": r"(?s)/\*.*?\*/",
    "MARK": r"[-+*/=<>!.]",
    "SPACE": r"\s+",
}


def _example(name):
    """A rules file of examples/, which goes on past errors."""
    settings = lm.Lexer.load(EXAMPLES / name).settings
    return lm.Lexer.from_settings({**settings, "errors": "token"})


LEXERS = {
    "flat": partial(lm.Lexer, FLAT_RULES, errors="token"),
    **{path.name: partial(_example, path.name) for path in sorted(EXAMPLES.glob("*.toml"))},
}
SPLITTERS = {
    **{style: partial(lm.Splitter, style) for style in STYLES},
    "matching": partial(lm.Splitter.matching, r"\w+"),
    "at": partial(lm.Splitter.at, r"\s*[,;]\s*"),
}
VECTORIZERS = {
    "1-3-grams": partial(lm.Vectorizer, ngram_range=(1, 3)),
    "characters": partial(lm.Vectorizer, "characters", ngram_range=(2, 4), weighting="tfidf"),
    "pattern": lambda: lm.Vectorizer(lm.Splitter.matching(r"\w+")),
}
TRAINED_MODELS = ["bpe", "wordpiece", "unigram"]


def train(model, texts, **options):
    """A hard text has few words, so the warning of a small vocabulary is expected."""
    with warnings.catch_warnings(action="ignore"):
        return lm.Tokenizer.train(texts, model=model, vocab_size=10_000, progress=False, **options)


def calls(subject):
    """Each call of a lexer, splitter, tokenizer or vectorizer, as a function of one text."""
    if isinstance(subject, lm.Lexer):
        return {"tokenize": lambda text: deque(subject.tokenize(text), 1), "scan": subject.scan}
    if isinstance(subject, lm.Splitter):
        return {
            "split": subject.split,
            "scan": subject.scan,
            "split_batch": lambda text: subject.split_batch([text]),
        }
    if isinstance(subject, lm.Tokenizer):
        return {
            "encode_batch": lambda text: subject.encode_batch([text]),
            "encode and decode": lambda text: subject.decode(subject.encode(text)),
            "scan": subject.scan,
            "chunk": subject.chunk,
        }
    return {
        "fit_transform": lambda text: subject.fit_transform([text, "a word"]),
        "fit and transform": lambda text: subject.fit([text, "a word"]).transform([text]),
    }
