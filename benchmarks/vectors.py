"""`Vectorizer` against scikit-learn's vectorizers."""

from functools import partial

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import lexmill as lm
from benchmarks.corpora import byte_size, fresh
from benchmarks.memory import compare_peaks
from benchmarks.race import Entrant, Figure, Race, named, on_texts

TITLE = "Vectors"
PEER = named("scikit-learn")
SAME_PATTERN = lm.Splitter.matching(r"\b\w\w+\b")
TRIGRAMS = {"ngram_range": (1, 3), "min_df": 2}
CHARACTERS = {"ngram_range": (3, 5)}

# The work, our options, the peer, the target, and whether the terms are the same on ASCII.
CONTESTS = [
    ("words", {}, CountVectorizer, 10, False),
    ("words, the peer's pattern", {"tokenizer": SAME_PATTERN}, CountVectorizer, 10, True),
    (
        "1-3-grams, `min_df=2`",
        {"tokenizer": SAME_PATTERN, **TRIGRAMS},
        partial(CountVectorizer, **TRIGRAMS),
        15,
        True,
    ),
    (
        "character 3-5-grams, TF-IDF",
        {"tokenizer": "characters", "weighting": "tfidf", **CHARACTERS},
        partial(TfidfVectorizer, analyzer="char", **CHARACTERS),
        15,
        True,
    ),
]


def fitting(name, make, texts):
    return on_texts(name, texts, lambda copies: make().fit_transform(copies))


def transforming(name, make, texts, lines):
    def prepare():
        transform = make().fit(texts).transform
        copies = fresh(lines)
        return lambda: [transform([line]).nnz for line in copies]

    return Entrant(name, prepare)


def rows(corpora):
    for name in corpora.names(code=False):
        texts = corpora.texts(name)
        sample = [text.encode("ascii", "ignore").decode() for text in texts[:50]]
        for work, options, peer, target, comparable in CONTESTS:
            make = partial(lm.Vectorizer, **options)
            if comparable:
                assert (
                    abs(make().fit_transform(sample) - peer().fit_transform(sample)).max() < 1e-12
                )
            ours, theirs = fitting("lexmill", make, texts), fitting(PEER, peer, texts)
            size = byte_size(texts)
            yield Race(
                f"`fit_transform`, {work}", name, ours, [theirs], target, size, parallel=True
            )
            if "min_df" in options:
                yield Figure(f"Peak memory, {work}", name, partial(compare_peaks, ours, theirs), 4)
    lines = corpora.lines(name, 5000, length=80)
    for weighting, peer in [("count", CountVectorizer), ("tfidf", TfidfVectorizer)]:
        ours = transforming(
            "lexmill", partial(lm.Vectorizer, weighting=weighting), texts[:1000], lines
        )
        theirs = transforming(PEER, peer, texts[:1000], lines)
        label = f"{name}, one 80-character document"
        yield Race(f"`transform`, {weighting}", label, ours, [theirs], 5, calls=len(lines))
