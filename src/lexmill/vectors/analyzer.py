"""Turns documents into the ids of their terms, in the fastest way that the tokenizer allows."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

from lexmill.core._texts import Texts
from lexmill.core.batches import (
    check_container,
    is_arrow_column,
    python_value,
    text_batches,
    values_of,
)
from lexmill.core.protocols import is_document_source
from lexmill.core.threads import thread_count
from lexmill.lexer import Lexer, LexError
from lexmill.resolve import load_tokenizer
from lexmill.scanner.protocols import supports_ids
from lexmill.splitters import Splitter, unicode
from lexmill.splitters.styles import Style, scanner_for
from lexmill.vectors._dictionary import (
    AS_BARRIER,
    AS_SPACE,
    ITSELF,
    TermDictionary,
    TermIds,
    ids_of_texts,
    ids_of_tokens,
)
from lexmill.vectors._folding import fold_words
from lexmill.vectors.settings import Settings
from lexmill.vectors.token_lists import arrow_token_batches, is_token_column, token_batches
from lexmill.vocabulary import WordTokenizer
from lexmill.wordtable._index import WordIndex
from lexmill.wordtable._words import WordList

# Texts, or else tokens with the ends of their rows.
Batch: TypeAlias = Texts | tuple[WordList, Any]

# In characters; small enough for a batch's ids to stay in the processor's cache.
BATCH_SIZE = 1 << 18
# As in scikit-learn's character n-grams, a run of white space counts as one space.
CHARACTER_TERMS = Style((("spaces", unicode.SPACE + "{2,}"), ("character", unicode.GRAPHEME)))
STYLES_WITH_BARRIERS = ("words", "treebank")


class Analyzer:
    """`spaced` says whether a space stands between the words of an n-gram."""

    def __init__(self, tokenizer: Any, settings: Settings) -> None:
        self.tokenizer: Any = tokenizer if callable(tokenizer) else load_tokenizer(tokenizer)
        has_subwords = _has_subwords(self.tokenizer)
        if settings.lowercase is None:
            settings = settings._replace(lowercase=not has_subwords)
        self.settings = settings
        self.spaced = True
        self.tokenize: Callable[[TermDictionary, Texts], TermIds] = self._by_spans
        self._lowers_terms = bool(settings.lowercase)
        if isinstance(self.tokenizer, Splitter):
            self._adopt_splitter(self.tokenizer)
        elif isinstance(self.tokenizer, Lexer) and self.tokenizer.scanner:
            self.tokenize = self._by_flat_lexer
        elif callable(self.tokenizer):
            self.tokenize = self._by_function
        elif has_subwords:
            # The text is lowered, not the tokens, in which a capital such as Ġ may be a marker.
            self._lowers_terms = False
            self._subwords = WordList.of(list(self.tokenizer.types))
            self.tokenize = self._by_ids
        stop_words = settings.stop_words
        self._stop_words = WordIndex.of(self.terms_of(stop_words)) if stop_words else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Analyzer, (self.tokenizer, self.settings)

    def terms_of(self, strings: list[str]) -> WordList:
        """The user's strings, folded as terms are."""
        terms: WordList = fold_words(WordList.of(strings), self._lowers_terms)
        return terms

    def new_dictionary(self) -> TermDictionary:
        return TermDictionary(self._lowers_terms, self._stop_words)

    def threads(self, asked: int | None) -> int:
        """How many may tokenize at once. The user's own function may not be fit for threads."""
        count = thread_count(asked)
        return 1 if callable(self.tokenizer) else count

    def batches(self, documents: Iterable[Any]) -> Iterator[Batch]:
        check_container(documents)
        if is_token_column(documents):
            return arrow_token_batches(documents)
        first, documents = _first_present(documents)
        if isinstance(first, Iterable) and not isinstance(first, str | bytes):
            return token_batches(documents)
        return text_batches(documents, BATCH_SIZE)

    def term_ids(self, dictionary: TermDictionary, batch: Batch) -> TermIds:
        if isinstance(batch, Texts):
            return self.tokenize(dictionary, batch)
        return ids_of_tokens(dictionary, *batch)

    def _adopt_splitter(self, splitter: Splitter) -> None:
        style = splitter.settings.get("style")
        scanner, roles = splitter.scanner, b""
        if style == "characters":
            scanner, roles = scanner_for(CHARACTER_TERMS), bytes([AS_SPACE, ITSELF])
            self.spaced = False
        elif style in STYLES_WITH_BARRIERS:
            roles = bytes(AS_BARRIER if t == "punctuation" else ITSELF for t in splitter.types)
        # A user's pattern sees lowered text, as in scikit-learn; a style may need the capitals.
        lower_first = self.settings.lowercase and style is None
        self.tokenize = partial(ids_of_texts, scanner.tables, roles, lower_first, False)

    def _by_flat_lexer(self, dictionary: TermDictionary, texts: Texts) -> TermIds:
        """Only the lexer itself knows what to say about text that it cannot match."""
        ids = ids_of_texts(self.tokenizer.scanner.tables, b"", False, True, dictionary, texts)
        return ids or self._by_spans(dictionary, texts)

    def _by_spans(self, dictionary: TermDictionary, texts: Texts) -> TermIds:
        tokens = WordList()
        row_ends = []
        for row, text in enumerate(texts.strings(), texts.first_row):
            try:
                tokens.add_spans(self.tokenizer.scan(text))
            except LexError as error:
                error.problem = f"in row {row}, {error.problem}"
                raise
            row_ends.append(len(tokens))
        return ids_of_tokens(dictionary, tokens, row_ends)

    def _by_function(self, dictionary: TermDictionary, texts: Texts) -> TermIds:
        token_lists = map(self.tokenizer, self._lowered(texts))
        (batch,) = token_batches(token_lists, texts.first_row, size=None)
        return ids_of_tokens(dictionary, *batch)

    def _by_ids(self, dictionary: TermDictionary, texts: Texts) -> TermIds:
        strings = self._lowered(texts)
        batch = self.tokenizer.encode_batch(strings, add_special_tokens=False, threads=1)
        return ids_of_tokens(dictionary, self._subwords.take(batch.ids), batch.offsets[1:])

    def _lowered(self, texts: Texts) -> list[str]:
        return list(map(str.lower, texts.strings())) if self.settings.lowercase else texts.strings()


def _has_subwords(tokenizer: object) -> bool:
    """A `WordTokenizer` has ids too, but of whole words."""
    has_words = callable(tokenizer) or isinstance(tokenizer, Splitter | Lexer | WordTokenizer)
    return not has_words and supports_ids(tokenizer)


def _first_present(documents: Iterable[Any]) -> tuple[Any, Iterable[Any]]:
    """The first document that is not missing, and all the documents, none of them used up."""
    if is_document_source(documents) or is_arrow_column(documents):
        return "", documents
    remaining = iter(values_of(documents))
    seen = []
    first = None
    for document in remaining:
        seen.append(document)
        if (first := python_value(document, len(seen) - 1)) is not None:
            break
    return first, documents if hasattr(documents, "__len__") else chain(seen, remaining)
