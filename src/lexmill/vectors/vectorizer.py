import copy
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from lexmill.core.errors import InputError
from lexmill.core.files import written_whole
from lexmill.core.threads import cached_property
from lexmill.resolve import migrated_tokenizer
from lexmill.vectors import fitting, storage
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.counting import DF, TOTAL
from lexmill.vectors.estimator import Estimator
from lexmill.vectors.model import Model, learn
from lexmill.vectors.settings import checked
from lexmill.vectors.tally import Tally, count_terms

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class NotFitted(InputError, AttributeError):
    """Also an AttributeError, so that `hasattr` works on what fitting sets."""


class Vectorizer(Estimator):
    """Turns documents into a sparse matrix with a row a document and a column a term.

    >>> vectorizer = Vectorizer(ngram_range=(1, 2), min_df=2)
    >>> vectorizer.fit_transform(["The red fox.", "A red fox, a red owl."]).toarray().tolist()
    [[1, 1, 1], [1, 2, 1]]
    >>> vectorizer.get_feature_names_out().tolist()
    ['fox', 'red', 'red fox']

    Args:
        tokenizer: A tokenizer, any name that `-t` takes, or a function from a text to its tokens.
        lowercase: Whether to ignore case. None does, except with a subword tokenizer.
        ngram_range: The shortest and the longest n-gram.
        stop_words: Words removed before n-grams are formed; "english" is scikit-learn's list.
        min_df, max_df: Keep terms in this many documents (int), or this fraction of them (float).
        min_count: Keep terms that occur this often in all.
        max_features: Keep this many of the most frequent terms.
        vocabulary: Fixed terms, in the order of their columns. Nothing is pruned then.
        weighting: Whether the matrix holds counts, ones or TF-IDF.
        norm, smooth_idf, sublinear_tf: For TF-IDF only, as in scikit-learn.
        threads: How many to use; None is all cores. The result does not depend on it.
    """

    __module__ = "lexmill"

    def __init__(
        self,
        tokenizer: Any = "words",
        *,
        lowercase: bool | None = None,
        ngram_range: tuple[int, int] = (1, 1),
        stop_words: Iterable[str] | Literal["english"] | None = None,
        min_df: int | float = 1,
        max_df: int | float = 1.0,
        min_count: int = 1,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        weighting: Literal["count", "binary", "tfidf"] = "count",
        norm: Literal["l2", "l1"] | None = "l2",
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
        threads: int | None = None,
    ) -> None:
        self.tokenizer = tokenizer
        self.lowercase = lowercase
        self.ngram_range = ngram_range
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
        self.min_count = min_count
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.weighting = weighting
        self.norm = norm
        self.smooth_idf = smooth_idf
        self.sublinear_tf = sublinear_tf
        self.threads = threads
        self._adopt(None)

    def fit(self, documents: Iterable[Any], y: object = None) -> Self:
        """Learn the terms, forgetting any earlier ones. `y` is ignored.

        `documents` are texts or lists of tokens: in a list, a generator, an Arrow, pandas or Polars
        column, or from `read`. A missing one is an empty row.

        >>> Vectorizer().fit(["Red fox", "red owl"]).vocabulary_
        {'fox': 0, 'owl': 1, 'red': 2}
        """
        analyzer = self._new_analyzer()
        return self._adopt(analyzer, fitting.fit(analyzer, documents, self.threads))

    def fit_transform(self, documents: Iterable[Any], y: object = None) -> "csr_array":
        """`fit` and `transform`, reading `documents` once. `y` is ignored.

        >>> Vectorizer().fit_transform(["red fox", "red, red"]).toarray().tolist()
        [[1, 1], [0, 2]]
        """
        model, matrix = fitting.fit_transform(self._new_analyzer(), documents, self.threads)
        self._adopt(model.analyzer, model)
        return matrix

    def partial_fit(
        self, documents: Iterable[Any], y: object = None, *, scheduler: Any = None
    ) -> Self:
        """Learn from more `documents`, with the result of one `fit` on them all. Columns may move.

        `scheduler` is a Dask address or `Client`, whose workers then count what `read` names.

        >>> Vectorizer(min_df=2).partial_fit(["red fox"]).partial_fit(["red owl"]).vocabulary_
        {'red': 0}
        """
        analyzer = self._analyzer or self._new_analyzer()
        self._check_resumable()
        # Counted apart, so that a bad document leaves the vectorizer as it was.
        addition = count_terms(analyzer, documents, self.threads, scheduler)
        if self._tally:
            self._tally.add(addition.counts())
        elif self._model:
            addition.add(self._model.kept)
        return self._adopt(analyzer, tally=self._tally or addition)

    def transform(self, documents: Iterable[Any]) -> "csr_array":
        """The matrix for `documents`, as `fit` takes them. Terms not learnt are left out.

        >>> Vectorizer().fit(["red fox"]).transform(["red, red owl"]).toarray().tolist()
        [[0, 2]]
        """
        return self._fitted().transform(documents, self.threads)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The term of each column, as an array of `str`. `input_features` is ignored."""
        return np.array(self._fitted().kept.terms.strings(), dtype=object)

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each term."""
        return {term: column for column, term in enumerate(self._fitted().kept.terms.strings())}

    @property
    def counts_(self) -> NDArray[np.int64]:
        """How often each column's term occurred in fitting."""
        return np.array(self._fitted().kept.frequencies[:, TOTAL])

    @property
    def document_frequencies_(self) -> NDArray[np.int64]:
        """In how many documents each column's term occurred in fitting."""
        return np.array(self._fitted().kept.frequencies[:, DF])

    @property
    def idf_(self) -> NDArray[np.float64]:
        """Each column's inverse document frequency."""
        return np.array(self._fitted().idf)

    def save(self, path: str | os.PathLike[str], *, resumable: bool = False) -> None:
        """Write the options, the tokenizer and the columns' terms to `path`; it is no pickle.

        With `resumable`, the file also holds the pruned terms, so that `partial_fit` can go on.

        >>> Vectorizer().fit(["red fox"]).save("terms.vectorizer")  # doctest: +SKIP
        """
        if resumable:
            self._check_resumable()
        counts = self._tally.counts() if self._tally and not self._has_fixed_terms() else None
        if self._analyzer and counts and (resumable or not counts.token_count):
            # Sorted, since the order in which terms first came would spell out the documents.
            counted = counts.in_order(np.flatnonzero(counts.frequencies[:, TOTAL]))
            contents = self._analyzer, counts.take(counted)
        else:
            contents = self._fitted().analyzer, self._fitted().kept
        with written_whole(path) as file:
            storage.write(file, *contents)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The vectorizer that `save` wrote to `path`. A damaged file is an `InputError`."""
        analyzer, counts = storage.read(path)
        vectorizer = cls(analyzer.tokenizer, **analyzer.settings._asdict())
        if not counts.is_complete:
            return vectorizer._adopt(analyzer, Model(analyzer, counts))
        tally = Tally()
        tally.add(counts)
        return vectorizer._adopt(analyzer, tally=tally)

    def __copy__(self) -> Self:
        """The counts are copied too, since `partial_fit` adds to them in place."""
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _tally=copy.deepcopy(self._tally))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Words outside a fixed vocabulary can never become columns, so no pickle needs them."""
        fixed = {"_model": self._fitted(), "_tally": None} if self._has_fixed_terms() else {}
        return {**vars(self), **fixed, "_version": storage.VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if vars(self).pop("_version", 1) == 1:
            self.tokenizer = migrated_tokenizer(self.tokenizer)
            if analyzer := self._analyzer:
                # In place, since the model and the tally hold it too.
                Analyzer.__init__(
                    analyzer, migrated_tokenizer(analyzer.tokenizer), analyzer.settings
                )

    def __sklearn_is_fitted__(self) -> bool:
        needs_no_fit = self.vocabulary is not None and self.weighting != "tfidf"
        return self._analyzer is not None or needs_no_fit

    def _adopt(
        self, analyzer: Analyzer | None, model: Model | None = None, tally: Tally | None = None
    ) -> Self:
        self._analyzer, self._model, self._tally = analyzer, model, tally
        vars(self).pop("vocabulary_", None)
        return self

    def _has_fixed_terms(self) -> bool:
        return self._analyzer is not None and self._analyzer.settings.vocabulary is not None

    def _check_resumable(self) -> None:
        if self._tally is None and self._model and not self._model.kept.is_complete:
            raise InputError(
                "this Vectorizer lacks the counts of its pruned terms, so it cannot be continued; "
                "give every part to partial_fit of a new one, and save that with resumable=True"
            )

    def _new_analyzer(self) -> Analyzer:
        return Analyzer(self.tokenizer, checked(vars(self)))

    def _fitted(self) -> Model:
        """Pruning waits until now, so that many calls of `partial_fit` stay cheap."""
        if self._model is None:
            if not self.__sklearn_is_fitted__():
                raise NotFitted("this Vectorizer has no terms yet; call fit or fit_transform first")
            analyzer = self._analyzer or self._new_analyzer()
            self._model, _ = learn(analyzer, (self._tally or Tally()).counts())
        return self._model
