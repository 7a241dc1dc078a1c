"""A splitter or lexer joined to a vocabulary."""

from collections.abc import Iterable
from typing import Any

from lexmill.scanner import Spans
from lexmill.vocabulary.vocabulary import Vocabulary


class WordTokenizer:
    """What `-t` makes of a saved vocabulary: the cutter's spans, with the vocabulary's ids."""

    def __init__(self, cutter: Any, vocabulary: Vocabulary) -> None:
        self.cutter = cutter
        self.vocabulary = vocabulary
        self.types = vocabulary.tokens

    def scan(self, text: str) -> Spans:
        import numpy as np

        spans = self.cutter.scan(text)
        pieces = map(slice, spans.starts.tolist(), spans.ends.tolist())
        ids = self.vocabulary.encode(map(text.__getitem__, pieces))
        return Spans(text, np.array(ids, np.int32), spans.starts, spans.ends)

    def decode(self, ids: Iterable[int]) -> str:
        """The tokens with a space between them; a vocabulary does not know the text's spacing."""
        return " ".join(self.vocabulary.decode(ids))
