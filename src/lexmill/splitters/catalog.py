"""The styles by name. Each is a function from its options to its table of rules."""

from collections.abc import Callable

from lexmill.splitters import unicode
from lexmill.splitters.english.sentences import sentences
from lexmill.splitters.english.treebank import treebank
from lexmill.splitters.styles import Style


def whitespace() -> Style:
    return Style((("word", r"[^\s\x1c-\x1f]+"),))


def punctuation() -> Style:
    return Style(
        (
            ("word", r"""(?:[^\s\x1c-\x1f,.:;?_!"()'*-]|-(?!-))+"""),
            ("punctuation", r"""--|[,.:;?_!"()'*]"""),
        )
    )


def words() -> Style:
    return Style(
        (
            ("space", unicode.SPACE_SEGMENT),
            ("emoji", unicode.EMOJI),
            ("punctuation", unicode.PUNCTUATION),
            ("number", unicode.NUMBER),
            ("word", unicode.WORD),
            ("other", unicode.WORD_SEGMENT),
        ),
        skip=("space",),
    )


def characters() -> Style:
    return Style((("character", unicode.GRAPHEME),))


STYLES: dict[str, Callable[..., Style]] = {
    "whitespace": whitespace,
    "punctuation": punctuation,
    "words": words,
    "characters": characters,
    "treebank": treebank,
    "sentences": sentences,
}
