import json
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import tiktoken
import tokenizers
from generated_texts import documents
from public_data import CORPORA, corpus
from subword_texts import random_texts
from tiktoken.load import load_tiktoken_bpe

import lexmill as lm
from lexmill.subword import training
from lexmill.subword.patterns.named import NAMED_PATTERNS
from lexmill.wordtable._words import WordList

pytestmark = pytest.mark.filterwarnings("ignore:the vocabulary is smaller")


def assert_same_as_oracle(texts, vocab_size, longest_token=None, min_frequency=1, **options):
    ours = lm.Tokenizer.train(
        texts,
        vocab_size=vocab_size,
        longest_token=longest_token,
        min_frequency=min_frequency,
        **options,
    ).to_dict()
    blank = {**ours, "added_tokens": [], "model": {"type": "BPE", "vocab": {}, "merges": []}}
    oracle = tokenizers.Tokenizer.from_str(json.dumps(blank))
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=vocab_size,
        min_frequency=min_frequency,
        special_tokens=options.get("special_tokens", ["<|endoftext|>"]),
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
        # Its limit is one more than its longest token.
        **({"max_token_length": longest_token + 1} if longest_token else {}),
    )
    oracle.train_from_iterator(texts, trainer)
    theirs = json.loads(oracle.to_str())["model"]
    assert ours["model"]["merges"] == theirs["merges"]
    assert ours["model"]["vocab"] == theirs["vocab"]


@pytest.mark.parametrize("name", CORPORA)
def test_merges_are_those_of_tokenizers(name):
    assert_same_as_oracle(corpus(name)[::40], 8000)


@pytest.mark.parametrize(
    "options",
    [
        {"pattern": "gpt2"},
        {"pattern": "cl100k", "lowercase": True},
        {"pattern": r" ?\p{L}+|\d"},
        {"min_frequency": 7},
        {"longest_token": 2},
        {"longest_token": 5},
        {"special_tokens": ["<a>", "<b>"]},
        {"special_tokens": []},
    ],
    ids=str,
)
def test_options_mean_what_they_do_in_tokenizers(options):
    assert_same_as_oracle(documents(100) + random_texts(100), 2500, **options)


def test_runs_and_ties():
    generator = random.Random(0)
    for _ in range(80):
        letters = generator.choice(["a ", "ab ", "aaab", "abc  ", "aaaaé "])
        texts = [
            "".join(generator.choices(letters, k=generator.choice([3, 20, 200])))
            for _ in range(generator.randint(1, 8))
        ]
        size = generator.randint(257, 400)
        assert_same_as_oracle(texts * generator.choice([1, 300]), size, pattern="gpt2")


def plain_merges(counts, wanted):
    words = {tuple(word): count for word, count in counts.items()}
    tokens = sorted(set("".join(counts)))
    for _ in range(wanted):
        pairs = Counter()
        for word, count in words.items():
            for pair in pairwise(word):
                pairs[pair] += count
        left, right = min(pairs, key=lambda pair: (-pairs[pair], *map(tokens.index, pair)))
        yield left, right
        tokens.append(left + right)
        words = {
            tuple(
                f"<{'><'.join(word)}>".replace(f"<{left}><{right}>", f"<{left}{right}>")[
                    1:-1
                ].split("><")
            ): count
            for word, count in words.items()
        }


def test_counts_past_32_bits_and_far_apart():
    generator = random.Random(1)
    counts = {
        "".join(generator.choices("abcd", k=8)): generator.randint(1, 1 << generator.randint(1, 50))
        for _ in range(60)
    }
    counted = training.WordCounts(WordList.of(list(counts)), np.array([*counts.values()]), 1)
    trained = training.learn(training.Settings.checked(vocab_size=257 + 150), counted)
    assert trained.definition["model"]["merges"] == list(plain_merges(counts, 150))


def test_any_text_round_trips():
    tokenizer = lm.Tokenizer.train(["only a few english words"], vocab_size=270)
    for text in random_texts(500):
        assert tokenizer.decode(tokenizer.encode(text)) == text


def test_one_word_of_a_million_letters():
    tokenizer = lm.Tokenizer.train(["a" * 2**20])
    assert tokenizer.vocab_size == 257 + 20
    assert tokenizer.count("a" * 2**20) == 1


def test_a_longest_token_of_one_byte_leaves_the_alphabet():
    assert lm.Tokenizer.train(["banana"], longest_token=1).vocab_size == 257


@pytest.mark.parametrize("pattern", ["gpt2", "o200k"])
def test_rank_file_gives_our_ids_in_tiktoken(pattern, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    texts = documents(300)
    tokenizer = lm.Tokenizer.train(texts, vocab_size=4000, pattern=pattern)
    path = tmp_path / "ranks.tiktoken"
    tokenizer.save(path)
    oracle = tiktoken.Encoding(
        "trained",
        pat_str=NAMED_PATTERNS[pattern],
        mergeable_ranks=load_tiktoken_bpe(str(path)),
        special_tokens=tokenizer.special_tokens,
    )
    loaded = lm.Tokenizer.load(path, pattern=pattern, special_tokens=tokenizer.special_tokens)
    assert oracle.n_vocab == loaded.vocab_size == 4000
    for text in random_texts(300) + documents(330)[300:]:
        assert oracle.encode_ordinary(text) == tokenizer.encode(text) == loaded.encode(text)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"lowercase": True}, "lower-casing"),
        ({"model": "wordpiece"}, "not byte-level"),
        ({"model": "unigram"}, "not byte-level"),
    ],
)
def test_rank_file_refuses_what_it_cannot_hold(options, reason, tmp_path):
    with pytest.raises(ValueError, match=reason):
        lm.Tokenizer.train(["some text"], **options).save(tmp_path / "ranks.tiktoken")
    assert not list(tmp_path.iterdir())


def test_rank_file_refuses_ids_out_of_order(tmp_path):
    definition = lm.Tokenizer.train(["ab ab cd"]).to_dict()
    definition["model"]["merges"].reverse()
    with pytest.raises(ValueError, match="order of its merges"):
        lm.Tokenizer(definition).save(tmp_path / "ranks.tiktoken")
