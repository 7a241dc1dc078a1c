"""Counts one tokenizer's tokens over many batches, with no Python object for a token."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lexmill.core._texts import Texts
from lexmill.core.threads import PerThread
from lexmill.display.samples import ShownToken
from lexmill.inspection._counting import count_tokens
from lexmill.inspection.unknown import UnknownTexts
from lexmill.lexer import Lexer
from lexmill.resolve import AnyTokenizer
from lexmill.scanner import Spans
from lexmill.scanner.protocols import SupportsScan
from lexmill.splitters import Splitter
from lexmill.vocabulary.tokenizer import WordTokenizer
from lexmill.vocabulary.vocabulary import Vocabulary
from lexmill.wordtable._counter import WordCounter, joined
from lexmill.wordtable._words import WordList

if TYPE_CHECKING:
    from lexmill.subword import Tokenizer

Numbers: TypeAlias = NDArray[np.int64]

# Tokens this far from where a text was cut are taken to be those of the whole text.
MARGIN = 1 << 12
NO_ROWS: Numbers = np.zeros(0, np.int64)


class Counts(NamedTuple):
    """`counts` has one for each distinct token; `labels` gives the tokens at some of its places.

    `order` sorts such places, so that ties fall the same way however the threads ran.
    """

    counts: Numbers
    labels: Callable[[Numbers], list[str]]
    order: Callable[[Numbers], Numbers]

    @staticmethod
    def of(counter: WordCounter) -> "Counts":
        words = counter.index.words
        return Counts(
            counter.counts().ravel(),
            labels=lambda places: words.take(places).strings(),
            order=lambda places: places[words.take(places).argsort()],
        )

    def most_frequent(self, top: int) -> list[tuple[str, int]]:
        if not (top := min(top, int(np.count_nonzero(self.counts)))):
            return []
        least = np.partition(self.counts, -top)[-top]
        places = self.order(np.flatnonzero(self.counts >= least))
        places = places[np.argsort(-self.counts[places], kind="stable")[:top]]
        return list(zip(self.labels(places), self.counts[places].tolist(), strict=True))


class Totals(NamedTuple):
    """`unknown` is always exact, and `is_estimate` is about `unknown_texts`."""

    tokens: Counts
    unknown: int
    unknown_texts: Counts
    is_estimate: bool = False


class BatchCounts(NamedTuple):
    """The number of tokens in each text of a batch, and the rows to pass to `add_unknown`."""

    lengths: Numbers
    unknown_rows: Numbers = NO_ROWS


class TokenCounter(ABC):
    """Each thread counts by itself, and `totals` joins their counts."""

    _tokenizer: SupportsScan

    @abstractmethod
    def add(self, texts: Texts) -> BatchCounts: ...

    def add_unknown(self, column: Any, sizes: Numbers, rows: Numbers) -> None:  # noqa: B027
        """Called for each batch in order, after `add`. Only a model's ids hide their texts."""

    @abstractmethod
    def totals(self) -> Totals: ...

    @abstractmethod
    def token(self, text: str, start: int, end: int, number: int) -> ShownToken: ...

    def scan_start(self, text: str, size: int) -> Spans:
        return self._tokenizer.scan(text[:size])

    def first_tokens(self, text: str, *, count: int = 0, before: int = 0) -> list[ShownToken]:
        """The first `count` tokens, or those that start `before` a place."""
        size = before + 4 * MARGIN
        while True:
            spans = self.scan_start(text, size)
            wanted = len(spans) if before >= len(text) else int((spans.starts < before).sum())
            wanted = max(count, wanted)
            is_settled = wanted <= len(spans) and spans.ends[:wanted].max(initial=0) < size - MARGIN
            if is_settled or len(spans.text) == len(text):
                columns = (a[:wanted].tolist() for a in (spans.starts, spans.ends, spans.ids))
                return [self.token(text, *row) for row in zip(*columns, strict=True)]
            size *= 4


class SplitterCounter(TokenCounter):
    """A `vocabulary` says which of the tokens are known."""

    def __init__(self, splitter: Splitter, vocabulary: Vocabulary | None = None) -> None:
        self._tokenizer = splitter
        self._tables = splitter.scanner.tables
        self._vocabulary = vocabulary
        self._counters = PerThread(WordCounter)

    def add(self, texts: Texts) -> BatchCounts:
        return BatchCounts(count_tokens(self._counters.own(), self._tables, texts))

    def totals(self) -> Totals:
        counter = joined(self._counters.take_all())
        tokens, unknown = Counts.of(counter), NO_ROWS
        if self._vocabulary is not None:
            known = counter.index.find(WordList.of(list(self._vocabulary)))
            unknown = tokens.counts.copy()
            unknown[known[known >= 0]] = 0
        return Totals(tokens, int(unknown.sum()), tokens._replace(counts=unknown))

    def token(self, text: str, start: int, end: int, number: int) -> ShownToken:
        token = ShownToken(start, end, None, text[start:end], self._tokenizer.types[number])
        if (vocabulary := self._vocabulary) is None:
            return token._replace(type_id=number)
        if token.label in vocabulary:
            return token._replace(id=vocabulary[token.label])
        unknown_id = None if vocabulary.unknown is None else vocabulary[vocabulary.unknown]
        return token._replace(id=unknown_id, unknown=True)


class LexerCounter(TokenCounter):
    """Text that no rule matches is an unknown token, since seeing it is the point."""

    def __init__(self, lexer: Lexer) -> None:
        self._tokenizer = Lexer.from_settings({**lexer.settings, "errors": "token"})
        self._error = lexer.types.index("ERROR")
        self._counters = PerThread(WordCounter)
        self._errors = PerThread(WordCounter)

    def add(self, texts: Texts) -> BatchCounts:
        words = WordList()
        lengths, kinds = [], []
        for spans in map(self._tokenizer.scan, texts.strings()):
            before = len(words)
            words.add_spans(spans)
            # A token with no text adds no word.
            has_all = len(words) - before == len(spans)
            lengths.append(len(spans))
            kinds.append(spans.ids if has_all else spans.ids[spans.starts < spans.ends])
        self._counters.own().count_words(words)
        errors = np.concatenate(kinds) == self._error
        self._errors.own().count_words(words.take(np.flatnonzero(errors)))
        return BatchCounts(np.array(lengths, np.int64))

    def totals(self) -> Totals:
        tokens, errors = (Counts.of(joined(c.take_all())) for c in (self._counters, self._errors))
        return Totals(tokens, int(errors.counts.sum()), errors)

    def token(self, text: str, start: int, end: int, number: int) -> ShownToken:
        token = ShownToken(start, end, None, text[start:end], self._tokenizer.types[number], number)
        return token._replace(unknown=number == self._error)

    def scan_start(self, text: str, size: int) -> Spans:
        """All of it, since a string or a comment may close at any distance."""
        return self._tokenizer.scan(text)


class SubwordCounter(TokenCounter):
    """Counts ids, without the special tokens that the model adds."""

    def __init__(self, tokenizer: "Tokenizer") -> None:
        self._tokenizer: Tokenizer = tokenizer
        self._unknown = tokenizer.unknown_id
        self._counts = PerThread(lambda: np.zeros(tokenizer.vocab_size, np.int64))
        self._unknown_texts = UnknownTexts(tokenizer)

    def add(self, texts: Texts) -> BatchCounts:
        batch = self._tokenizer.encode_batch(texts.source, add_special_tokens=False, threads=1)
        np.add.at(self._counts.own(), batch.ids, 1)
        if self._unknown is None:
            return BatchCounts(batch.lengths)
        before_rows = np.flatnonzero(batch.ids == self._unknown).searchsorted(batch.offsets)
        return BatchCounts(batch.lengths, np.flatnonzero(np.diff(before_rows)))

    def add_unknown(self, column: Any, sizes: Numbers, rows: Numbers) -> None:
        self._unknown_texts.add(column, sizes, rows)

    def totals(self) -> Totals:
        counts = np.sum(self._counts.take_all(), axis=0)
        used = np.flatnonzero(counts)
        return Totals(
            Counts(counts[used], lambda at: list(map(self._label, used[at].tolist())), np.sort),
            0 if self._unknown is None else int(counts[self._unknown]),
            Counts.of(self._unknown_texts.counter),
            self._unknown_texts.is_estimate,
        )

    def token(self, text: str, start: int, end: int, number: int) -> ShownToken:
        spelling = self._tokenizer.id_to_token(number) or ""
        token = ShownToken(start, end, number, self._label(number), spelling=spelling)
        return token._replace(unknown=number == self._unknown)

    def _label(self, number: int) -> str:
        """The vocabulary's spelling, unless it is a code for bytes, like `Ġthe` or `<0x0A>`."""
        return (self._tokenizer.id_to_bytes(number) or b"").decode(errors="surrogateescape")


def counter_for(tokenizer: AnyTokenizer) -> TokenCounter:
    """Each kind of tokenizer has its own idea of an unknown token."""
    if isinstance(tokenizer, WordTokenizer):
        return SplitterCounter(tokenizer.cutter, tokenizer.vocabulary)
    if isinstance(tokenizer, Splitter):
        return SplitterCounter(tokenizer)
    if isinstance(tokenizer, Lexer):
        return LexerCounter(tokenizer)
    return SubwordCounter(tokenizer)
