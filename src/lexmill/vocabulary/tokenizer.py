"""A splitter or lexer joined to a vocabulary."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from lexmill.scanner import Spans
from lexmill.vocabulary.vocabulary import Vocabulary


class WordIds(NamedTuple):
    ids: Any
    offsets: Any  # Where each text's ids begin, and then where the last one's end.


class WordTokenizer:
    """What `-t` makes of a saved vocabulary: a tokenizer's spans, with the vocabulary's ids."""

    def __init__(self, cutter: Any, vocabulary: Vocabulary) -> None:
        self.cutter = cutter
        self.vocabulary = vocabulary
        self.types = vocabulary.tokens

    @property
    def vocab_size(self) -> int:
        return len(self.vocabulary)

    @property
    def special_tokens(self) -> dict[str, int]:
        return {token: self.vocabulary[token] for token in self.vocabulary.specials}

    def encode_batch(self, texts: Iterable[Any], **options: Any) -> WordIds:
        """A subword tokenizer's options do not apply: there is no template, and one thread."""
        import numpy as np

        from lexmill.core.batches import text_batches

        rows = [self.scan(text).ids for batch in text_batches(texts) for text in batch.strings()]
        ids = np.concatenate([np.empty(0, np.int32), *rows]).astype(np.uint32)
        return WordIds(ids, np.cumsum([0, *map(len, rows)]))

    def scan(self, text: str) -> Spans:
        import numpy as np

        spans = self.cutter.scan(text)
        pieces = map(slice, spans.starts.tolist(), spans.ends.tolist())
        ids = self.vocabulary.encode(map(text.__getitem__, pieces))
        return Spans(text, np.array(ids, np.int32), spans.starts, spans.ends)

    def decode(self, ids: Iterable[int]) -> str:
        """The tokens with a space between them; a vocabulary does not know the text's spacing."""
        return " ".join(self.vocabulary.decode(ids))
