"""A vectorizer's options, checked."""

import math
from collections.abc import Hashable, Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any, NamedTuple

from lexmill.core.batches import values_of
from lexmill.core.errors import InputError

MAX_NGRAM = 64
# More than any count reaches, and the sum of two fits in 64 bits.
MAX_COUNT = 2**61
CHOICES = {"weighting": ("count", "binary", "tfidf"), "norm": ("l2", "l1", None)}


class Settings(NamedTuple):
    """Everything but the tokenizer, as data that JSON can hold.

    `Analyzer` resolves a `lowercase` of None, once it knows the tokenizer.
    """

    lowercase: bool | None
    ngram_range: tuple[int, int]
    stop_words: list[str] | None
    min_df: int | float
    max_df: int | float
    min_count: int
    max_features: int | None
    vocabulary: list[str] | None
    weighting: str
    norm: str | None
    smooth_idf: bool
    sublinear_tf: bool

    def df_limits(self, row_count: int) -> tuple[int, int]:
        """The fewest and the most documents that a kept term may be in."""
        least, most = (
            limit if isinstance(limit, int) else limit * row_count
            for limit in (self.min_df, self.max_df)
        )
        return math.ceil(least), math.floor(most)

    @property
    def has_ngrams(self) -> bool:
        return self.ngram_range[1] > 1

    @property
    def drops_rare_terms(self) -> bool:
        lowest_df = 1 if isinstance(self.min_df, int) else 0
        return self.vocabulary is None and (self.min_df > lowest_df or self.min_count > 1)


def checked(options: Mapping[str, Any]) -> Settings:
    for name, choices in CHOICES.items():
        if options[name] not in choices:
            raise InputError(f"{name} must be one of {choices}, not {options[name]!r}")
    features = options["max_features"]
    return Settings(
        lowercase=None if options["lowercase"] is None else bool(options["lowercase"]),
        ngram_range=_ngram_range(options["ngram_range"]),
        stop_words=_stop_words(options["stop_words"]),
        min_df=_frequency("min_df", options["min_df"]),
        max_df=_frequency("max_df", options["max_df"]),
        min_count=_positive("min_count", options["min_count"]),
        max_features=None if features is None else _positive("max_features", features),
        vocabulary=_vocabulary(options["vocabulary"]),
        weighting=options["weighting"],
        norm=options["norm"],
        smooth_idf=bool(options["smooth_idf"]),
        sublinear_tf=bool(options["sublinear_tf"]),
    )


def _positive(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of 1 or more, not {value!r}")
    return min(int(value), MAX_COUNT)


def _frequency(name: str, value: Any) -> int | float:
    if isinstance(value, Integral) and int(value) >= 0:
        return min(int(value), MAX_COUNT)
    if isinstance(value, Real) and not isinstance(value, Integral) and 0 <= float(value) <= 1:
        return float(value)
    raise InputError(
        f"{name} must be a number of documents, or a float from 0 to 1 for their fraction, "
        f"not {value!r}"
    )


def _ngram_range(value: Any) -> tuple[int, int]:
    match list(value) if isinstance(value, Iterable) else None:
        case [Integral() as low, Integral() as high] if 1 <= int(low) <= int(high) <= MAX_NGRAM:
            return int(low), int(high)
    raise InputError(
        f"ngram_range must be the shortest and the longest length, from 1 to {MAX_NGRAM}, "
        f"as in (1, 2), not {value!r}"
    )


def _strings(name: str, values: Any) -> list[str]:
    is_list = isinstance(values, Iterable) and not isinstance(values, str)
    strings = list(values_of(values)) if is_list else None
    if strings is None or not all(isinstance(string, str) for string in strings):
        raise InputError(f"{name} must be a list of strings")
    return list(map(str, strings))


def _stop_words(words: Any) -> list[str] | None:
    if isinstance(words, str) and words == "english":
        try:
            from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
        except ImportError:
            raise InputError(
                "stop_words='english' is scikit-learn's list; install it, or pass your own list"
            ) from None
        words = ENGLISH_STOP_WORDS
    return None if words is None else sorted(_strings("stop_words", words))


def _vocabulary(terms: Any) -> list[str] | None:
    if terms is None:
        return None
    ordered = _strings("vocabulary", terms)
    if isinstance(terms, Mapping):
        columns = {column for column in terms.values() if isinstance(column, Hashable)}
        if columns != set(range(len(terms))):
            raise InputError("vocabulary must give its terms the columns 0, 1, 2 and so on")
        ordered.sort(key=terms.__getitem__)
    elif isinstance(terms, Set):
        ordered.sort()
    if not ordered:
        raise InputError("vocabulary is empty; list some terms, or pass None to learn them")
    return ordered
