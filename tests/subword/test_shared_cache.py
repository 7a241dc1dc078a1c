"""One word cache for all threads: while it grows, while it is cleared, and what it keeps."""

import random
import string
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tokenizers
from small_tokenizers import small_tokenizer

import lexmill as lm

THREADS = 8


def new_tokenizer():
    return lm.Tokenizer(small_tokenizer("bpe").to_dict())


def slots_of(tokenizer, allow_special=False):
    return tokenizer._pipelines.allowing(allow_special).cache.slots


def random_words(count, length, seed=0):
    letters = np.random.default_rng(seed).integers(97, 123, (count, length + 1), np.uint8)
    letters[:, 0] = ord(" ")
    return letters.tobytes().decode()


@pytest.mark.usefixtures("each_path")
def test_threads_that_learn_the_same_words_at_once(tmp_path):
    rng = random.Random(0)
    letters = string.ascii_lowercase + "é水"
    words = ["".join(rng.choices(letters, k=rng.choice([2, 5, 9, 30]))) for _ in range(20_000)]
    texts = [" ".join(rng.choices(words, k=1500)) for _ in range(40)]
    new_tokenizer().save(tmp_path / "tokenizer.json")
    oracle = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    expected = [row.ids for row in oracle.encode_batch(texts)]
    for _ in range(5):
        tokenizer = new_tokenizer()
        with ThreadPoolExecutor(THREADS) as pool:
            for found in pool.map(lambda t: list(map(t.encode, texts)), [tokenizer] * THREADS):
                assert found == expected


def test_words_that_one_thread_has_learned_serve_the_others():
    tokenizer, text = new_tokenizer(), random_words(100_000, 8)
    tokenizer.encode_batch([text] * 16, threads=THREADS)
    # Threads that meet a word at the same moment may each add it.
    assert slots_of(tokenizer).reserved < 400_000
    learned = slots_of(tokenizer).reserved
    tokenizer.encode_batch([text] * 16, threads=THREADS, allow_special=True)
    assert slots_of(tokenizer, allow_special=True) is slots_of(tokenizer)
    assert 100_000 <= slots_of(tokenizer).reserved < learned + 100_000


@pytest.mark.parametrize(("count", "length"), [(40_000, 7), (6000, 60)], ids=["words", "bytes"])
def test_a_full_cache_starts_afresh_under_running_threads(count, length):
    tokenizer = new_tokenizer()
    texts = [random_words(count, length, seed) for seed in range(64)]
    batch = tokenizer.encode_batch(texts, threads=THREADS)
    assert tokenizer.decode_batch(batch) == texts
    assert batch[63].tolist() == new_tokenizer().encode(texts[63])
    slots = slots_of(tokenizer)
    assert slots.reserved < 64 * count
    assert 32 * slots.capacity + slots.arena.size <= 120 << 20
