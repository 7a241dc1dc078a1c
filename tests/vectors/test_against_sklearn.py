"""Terms and matrices against scikit-learn's, given the same tokens and options."""

import random
import runpy
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import regex
from generated_texts import documents
from public_data import CORPORA, corpus, public_file
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import lexmill as lm
from lexmill.vectors import analyzer, counting, tally

pytestmark = pytest.mark.usefixtures("each_path")

PATTERN = r"\b\w\w+\b"


def nfc(text):
    return unicodedata.normalize("NFC", text)


def oracle(weighting="count", **options):
    options.setdefault("token_pattern", None)
    if weighting == "tfidf":
        return TfidfVectorizer(**options)
    return CountVectorizer(binary=weighting == "binary", **options)


def assert_same(ours, expected):
    ours.check_format(full_check=True)
    assert ours.has_canonical_format
    assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
    assert abs(ours - expected).max() < 1e-12


def assert_agrees(ours, theirs, texts, others):
    try:
        expected = theirs.fit_transform(texts)
    except ValueError:
        with pytest.raises(ValueError, match=r"no terms|no document"):
            ours.fit_transform(texts)
        return
    assert_same(ours.fit_transform(texts), expected)
    expected = theirs.transform(others)
    for fit in (lambda: ours, lambda: ours.fit(iter(texts))):
        assert fit().get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
        assert_same(ours.transform(others), expected)
        assert_same(ours.transform(others[:1]), expected[:1])


def random_options(rng):
    shortest = rng.randint(1, 3)
    options = {
        "ngram_range": (shortest, shortest + rng.randrange(3)),
        "min_df": rng.choice([1, 1, 2, 3, 0.2]),
        "max_df": rng.choice([1.0, 1.0, 0.7, 6]),
        "weighting": rng.choice(["count", "binary", "tfidf"]),
    }
    if options["weighting"] == "tfidf":
        options["norm"] = rng.choice(["l1", "l2", None])
        options |= {name: rng.random() < 0.5 for name in ("smooth_idf", "sublinear_tf")}
    return options


@pytest.fixture(params=[False, True], ids=["whole", "in chunks on threads"])
def threads(request, monkeypatch):
    if not request.param:
        return 1
    monkeypatch.setattr(counting, "MIN_PARTITION_TOKENS", 0)
    monkeypatch.setattr(analyzer, "BATCH_SIZE", 200)
    monkeypatch.setattr(tally, "MAX_HELD_TOKENS", 1000)
    return 3


@pytest.mark.filterwarnings("ignore:Your stop_words")
@pytest.mark.parametrize("pattern", [r"\w+", r"[a-z]+", r"[^ ,]+", r"[^,]+"])
def test_random_texts_and_options(pattern, threads):
    rng = random.Random(pattern)
    find = regex.compile(pattern).findall
    pieces = [*"aaabBéÉΣσİẞȺ\0\t,,     ", "e\u0301", "a\u0323\u0307", "a\u0307\u0323", "long" * 5]
    for _ in range(60):
        texts = ["".join(rng.choices(pieces, k=rng.randrange(60))) for _ in range(24)]
        options = random_options(rng)
        options |= {"lowercase": rng.random() < 0.7, "stop_words": rng.choice([None, ["a", "é"]])}
        theirs = oracle(tokenizer=lambda text: list(map(nfc, find(text))), **options)
        ours = lm.Vectorizer(lm.Splitter.matching(pattern), threads=threads, **options)
        assert_agrees(ours, theirs, texts[:12], texts[8:])


def test_random_character_ngrams(threads):
    rng = random.Random(0)
    for _ in range(60):
        texts = ["".join(rng.choices("aabBé中. \n", k=rng.randrange(60))) for _ in range(24)]
        options = random_options(rng)
        ours = lm.Vectorizer("characters", threads=threads, **options)
        assert_agrees(ours, oracle(analyzer="char", **options), texts[:12], texts[8:])


def test_character_ngrams_keep_marks_with_their_letters_and_stay_sorted():
    texts = [*documents(12), "Re\u0301sume\u0301  İ 👩🏽‍🚀🇳🇴 résumé"]

    def trigrams(text):
        characters = regex.findall(r"\s\s+|\X", text)
        terms = [" " if c.isspace() and len(c) > 1 else nfc(c.lower()) for c in characters]
        return list(map("".join, lm.ngrams(terms, 3)))

    ours = lm.Vectorizer("characters", ngram_range=(3, 3))
    assert_agrees(ours, oracle(analyzer=trigrams), texts, texts[:5])


def test_characters_that_join_to_spell_another_are_one_term(threads):
    rng = random.Random(0)
    for _ in range(30):
        texts = ["".join(rng.choices("x\u0301   ", k=rng.randrange(12))) for _ in range(24)]
        options = random_options(rng)
        shortest, longest = options["ngram_range"]

        def analyze(text, shortest=shortest, longest=longest):
            units = [" " if c.isspace() else c for c in regex.findall(r"\s\s+|\X", text)]
            return [
                "".join(gram) for n in range(shortest, longest + 1) for gram in lm.ngrams(units, n)
            ]

        ours = lm.Vectorizer("characters", threads=threads, **options)
        theirs = oracle(analyzer=analyze, **options | {"ngram_range": (1, 1)})
        assert_agrees(ours, theirs, texts[:16], texts[8:])


@pytest.mark.parametrize("name", ["generated", *CORPORA])
@pytest.mark.parametrize(
    "options", [{}, {"ngram_range": (1, 3), "min_df": 2, "weighting": "tfidf"}], ids=str
)
def test_the_corpora(name, options, threads):
    find = regex.compile(PATTERN).findall
    everything = documents(600) if name == "generated" else corpus(name)
    texts = everything[:: 60 if options else 12]
    theirs = oracle(tokenizer=lambda text: list(map(nfc, find(text))), **options)
    ours = lm.Vectorizer(lm.Splitter.matching(PATTERN), threads=threads, **options)
    assert_agrees(ours, theirs, texts, everything[1::200])


def test_every_code_point_is_folded_as_python_would():
    points = [
        chr(p) for p in range(0x110000) if unicodedata.category(chr(p)) not in ("Cn", "Co", "Cs")
    ]
    tokens = [*points, *(f"A{point}\u0323" for point in points[:9000])]
    for lowercase in (True, False):
        terms = lm.Vectorizer(lowercase=lowercase).fit([tokens]).get_feature_names_out()
        assert terms.tolist() == sorted({nfc(t.lower() if lowercase else t) for t in tokens})


@pytest.mark.parametrize("weighting", ["count", "binary"])
def test_max_features_without_ties(weighting):
    texts = ["aa " * 9 + "cc", "bb cc dd", "bb cc bb"]
    ours = lm.Vectorizer(max_features=2, weighting=weighting)
    theirs = oracle(weighting, max_features=2, tokenizer=str.split)
    texts[1] += " bb" * (weighting == "count")
    assert_agrees(ours, theirs, texts, texts)


@pytest.mark.parametrize("weighting", ["count", "tfidf"])
@pytest.mark.parametrize(
    "vocabulary", [["red fox", "owl", "absent", "a"], {"owl", "a"}, {"owl": 1, "red": 0}], ids=str
)
def test_a_fixed_vocabulary(vocabulary, weighting):
    texts = ["a red fox", "a red owl owl", "none"]
    options = {"vocabulary": vocabulary, "weighting": weighting, "ngram_range": (1, 2), "min_df": 2}
    assert_agrees(lm.Vectorizer(**options), oracle(tokenizer=str.split, **options), texts, texts)


def test_english_stop_words_and_idf():
    texts = ["The owl and the fox", "an owl"]
    ours = lm.Vectorizer(stop_words="english").fit(texts)
    theirs = TfidfVectorizer(stop_words="english").fit(texts)
    assert ours.vocabulary_ == theirs.vocabulary_
    assert np.allclose(ours.idf_, theirs.idf_)


@pytest.mark.filterwarnings("ignore:Your stop_words")
@pytest.mark.parametrize("lowercase", [True, False, None])
def test_subword_terms_are_the_vocabularys_tokens(lowercase):
    texts = documents(24)
    tokenizer = lm.Tokenizer.train(texts, vocab_size=600, progress=False)
    options = {"ngram_range": (1, 2), "stop_words": ["Ġ"]}
    ours = lm.Vectorizer(tokenizer, lowercase=lowercase, **options)
    theirs = oracle(tokenizer=tokenizer.split, lowercase=bool(lowercase), **options)
    assert_agrees(ours, theirs, texts, texts[:2])


def test_the_example_is_as_accurate_as_with_scikit_learn():
    table = public_file("tables/SMSSpamCollection.tsv")
    accuracy = runpy.run_path(Path(__file__).parents[2] / "examples/classify.py")["accuracy"]
    assert (
        accuracy(table, lm.Vectorizer(weighting="tfidf"))
        >= accuracy(table, TfidfVectorizer())
        > 0.97
    )
