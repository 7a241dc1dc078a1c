"""Numbers never wrap, and odd or long input costs what its result needs."""

import random
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from sanitizers import SANITIZED

import lexmill as lm
from lexmill.vectors.counting import Counts
from lexmill.vectors.tally import Tally
from lexmill.wordtable._words import WordList

# Quadratic work on a megabyte would take hours, so the caps need not be close.
CAPPED = """
import random, resource, warnings
import scipy.sparse
import lexmill as lm
warnings.simplefilter("ignore")
random.seed(0)
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 700_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
"""
on_linux = pytest.mark.skipif(
    sys.platform != "linux" or SANITIZED,
    reason="the caps are Linux's, and leave a sanitizer no room",
)


def run_capped(script):
    process = subprocess.run(
        [sys.executable, "-c", CAPPED + script], capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stderr
    return process.stdout.split()


@on_linux
def test_the_longest_ngrams_fit_under_a_cap_or_fail_cleanly():
    output = run_capped("""
vectorizer = lm.Vectorizer("whitespace", ngram_range=(1, 64), threads=1)
for text in ["a " * 100_000, " ".join(map(str, range(3000)))]:
    print(vectorizer.fit_transform([text]).sum(), vectorizer.transform([text]).sum())
try:
    vectorizer.fit_transform([" ".join(map(str, range(300_000)))])
except MemoryError:
    print(len(vectorizer.counts_))
""")
    ngrams = [str(sum(tokens - n for n in range(64))) for tokens in (100_000, 3000)]
    assert output == [ngrams[0]] * 2 + [ngrams[1]] * 3


@on_linux
def test_a_megabyte_of_one_kind_is_vectorized_and_trained_on():
    output = run_capped(r"""
texts = ["a" * 10**6, " " * 10**6, "!" * 10**6, "\0" * 10**6, "e" + "\u0301\u0323" * 250_000]
texts += ["".join(random.choices(letters, k=10**6)) for letters in ("ACGT", "0123456789")]
texts += ["🇳🇴" * 125_000, "\ud83d" * 300_000]
for style, lengths in [("words", (1, 1)), ("characters", (3, 5))]:
    print(lm.Vectorizer(style, ngram_range=lengths, threads=1).fit_transform(texts).shape[0])
for model in ("bpe", "wordpiece", "unigram"):
    print(lm.Tokenizer.train(texts, model=model, vocab_size=330, threads=1).vocab_size)
""")
    assert output == ["9", "9", "330", "330", "330"]


def test_long_runs_of_marks_are_normalized_as_python_would():
    rng = random.Random(0)
    marks = "\u0301\u0323\u0344\u0f73\u0327\u0308\u0903\u0bbe\u0bc6"
    weights = [20, 20, 5, 5, 5, 5, 1, 1, 1]
    words = [rng.choice("eậ") + "".join(rng.choices(marks, weights, k=90)) for _ in range(200)]
    expected = sorted({unicodedata.normalize("NFC", word) for word in words})
    assert lm.Vectorizer().fit([words]).get_feature_names_out().tolist() == expected


def test_counts_pass_32_bits():
    tally = Tally()
    for _ in range(3):
        tally.add(Counts(WordList.of(["a"]), np.array([[2**32 - 1, 2**31]]), 2**31, 2**32 - 1))
    counts = tally.counts()
    assert counts.frequencies.tolist() == [[3 * (2**32 - 1), 3 * 2**31]]
    assert (counts.row_count, counts.token_count) == (3 * 2**31, 3 * (2**32 - 1))


@pytest.mark.parametrize("weighting", ["count", "tfidf"])
def test_a_matrix_too_large_for_32_bits_gets_64(weighting, monkeypatch):
    texts = ["a b c", "b c d"]
    narrow = lm.Vectorizer(weighting=weighting).fit_transform(texts)
    monkeypatch.setattr("lexmill.vectors.model.MAX_INT32", 5)
    wide = lm.Vectorizer(weighting=weighting).fit_transform(texts)
    assert (narrow.indices.dtype, narrow.indptr.dtype) == (np.int32, np.int32)
    assert (wide.indices.dtype, wide.indptr.dtype) == (np.int64, np.int64)
    assert wide.toarray().tolist() == narrow.toarray().tolist()


@pytest.mark.parametrize(
    ("module", "message"), [("dictionary", "a document has more"), ("ngrams", "use partial_fit")]
)
def test_too_many_tokens_are_refused(module, message, monkeypatch):
    monkeypatch.setattr(f"lexmill.vectors._{module}.MAX_TOKENS", 3)
    with pytest.raises(ValueError, match=message):
        lm.Vectorizer(ngram_range=(1, 2)).fit_transform(["a b c d"])


@pytest.mark.parametrize("option", ["min_df", "min_count"])
def test_a_huge_threshold_prunes_everything(option):
    with pytest.raises(ValueError, match="pruning left no terms"):
        lm.Vectorizer(ngram_range=(1, 2), **{option: 10**30}).fit_transform(["a b"])
