"""What holds for all three models."""

import functools
import inspect
import json
import math
import pickle
import random
import re
import tracemalloc

import pyarrow as pa
import pytest
import tokenizers
from generated_texts import SCRIPTS, documents, prose
from subword_texts import assert_same, random_texts

import lexmill as lm
from lexmill.jobs.running import map_partitions
from lexmill.subword import training
from lexmill.subword.training import counting

pytestmark = pytest.mark.filterwarnings("ignore:the vocabulary is smaller")
each_model = pytest.mark.parametrize("model", training.MODELS)
FIVE_LINES = ["the cat sat", "on the mat", "and the dog", "sat on", "the log"]


@functools.cache
def sample():
    return [*documents(800), inspect.getsource(random)]


@functools.cache
def trained(model, **options):
    return lm.Tokenizer.train(sample(), model=model, vocab_size=5000, **options)


def as_dict(counted):
    return dict(zip(counted.words.strings(), counted.counts.tolist(), strict=True))


@each_model
@pytest.mark.parametrize(
    "options", [{}, {"lowercase": True, "pattern": "gpt2"}, {"pattern": r" ?[^ ]+"}], ids=str
)
def test_saved_file_gives_our_ids_in_tokenizers(model, options, tmp_path):
    tokenizer = trained(model, **options)
    tokenizer.save(tmp_path)
    oracle = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert oracle.get_vocab_size() == tokenizer.vocab_size == len(set(tokenizer.types)) == 5000
    texts = random_texts(200, extra=["<0x41>"]) + documents(820)[800:]
    assert_same(tokenizer, oracle, texts)
    assert_same(lm.Tokenizer.load(tmp_path), oracle, texts[:50])


@each_model
def test_saved_file_gives_our_ids_in_transformers(model, tmp_path):
    from transformers import PreTrainedTokenizerFast

    trained(model).save(tmp_path)
    oracle = PreTrainedTokenizerFast(tokenizer_file=str(tmp_path / "tokenizer.json"))
    texts = random_texts(200)
    ids = trained(model).encode_batch(texts, allow_special=True).tolist()
    assert oracle(texts)["input_ids"] == ids


@each_model
def test_same_bytes_for_any_threads_order_or_container(model, tmp_path):
    texts = sample() * 5
    sources = [(texts, 1), (texts, 4), (reversed(texts), 2), (pa.array(texts), 3)]
    for number, (source, threads) in enumerate(sources):
        tokenizer = lm.Tokenizer.train(source, model=model, vocab_size=5000, threads=threads)
        tokenizer.save(tmp_path / f"{number}.json")
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


@each_model
def test_counts_of_shares_pickle_and_merge_in_any_order(model, monkeypatch):
    settings = training.Settings.checked(model=model, vocab_size=5000)

    def cluster(documents, work, **options):
        for texts in (sample()[2::3], [], sample()[::3], sample()[1::3]):
            yield pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(work))(texts)))

    monkeypatch.setattr("lexmill.jobs.counting.map_partitions", cluster)
    merged = training.count_words(settings, lm.read(__file__), scheduler="any")
    assert merged.text_bytes == len("".join(sample()).encode())
    result = training.learn(settings, merged)
    assert lm.Tokenizer(result.definition).to_dict() == trained(model).to_dict()
    batch = trained(model).encode_batch(sample(), add_special_tokens=False)
    assert result.token_count == len(batch.ids)


def counted_in_fragments(settings, text, path):
    """What is counted in a file with this text, and the lengths of the fragments."""
    path.write_bytes(text.encode())
    lengths = []

    def watching(documents, work, cut, **options):
        def watched(blocks):
            for fragment in cut(blocks):
                lengths.append(len(fragment))
                yield fragment

        return map_partitions(documents, work, cut=watched, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lexmill.jobs.counting.map_partitions", watching)
        counted = training.count_words(settings, lm.read(path, keep_line_ends=True), threads=2)
    assert counted.text_bytes == len(text.encode())
    return as_dict(counted), lengths


@each_model
@pytest.mark.parametrize("pattern", [None, "gpt2", "cl100k", "llama3", "o200k", r" ?\w+"])
def test_fragments_hold_the_words_of_the_whole(model, pattern, monkeypatch, tmp_path):
    monkeypatch.setattr(counting, "FRAGMENT_SIZE", 1)
    settings = training.Settings.checked(model=model, pattern=pattern, lowercase=True)
    text = "".join(random_texts(1500, extra=["a ", "中 ", "1,", "İ.", "s\n"])).replace("\0", "")
    counts, lengths = counted_in_fragments(settings, "a" * 9000 + text, tmp_path / "a.txt")
    assert len(lengths) > 300
    assert counts == as_dict(training.count_words(settings, ["a" * 9000 + text]))


@each_model
@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("change", [str, str.upper, lambda text: text.replace("\n", "")])
def test_every_script_is_streamed(model, script, change, monkeypatch, tmp_path):
    monkeypatch.setattr(counting, "FRAGMENT_SIZE", 1000)
    settings = training.Settings.checked(model=model)
    text = change(prose(script, 500))
    counts, lengths = counted_in_fragments(settings, text, tmp_path / "a.txt")
    assert max(lengths) < 2000 < len(text) / 5
    assert counts == as_dict(training.count_words(settings, [text]))


def test_a_huge_file_is_streamed_and_no_line_is_dropped(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_bytes(b"one two " * 8_000_000 + b"end\r\n" * 1_000_000)
    source = lm.read(path)
    tracemalloc.start()
    counted = training.count_words(training.Settings.checked(), source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert as_dict(counted) == {
        "one": 1,
        " one": 7_999_999,
        " two": 8_000_000,
        " end": 1,
        "end": 999_999,
        "\n": 1_000_000,
    }
    assert source.report.documents == 1
    assert peak < path.stat().st_size / 2


@pytest.mark.parametrize("container", [list, pa.array])
@pytest.mark.parametrize(
    ("model", "others"), [("bpe", {"tea": 2}), ("unigram", {" ": 1, " tea": 1_000_002})]
)
def test_a_huge_text_is_counted_whole(container, model, others):
    texts = container(["tea", " é tea" * 1_000_000, "tea"])
    counted = training.count_words(training.Settings.checked(model=model), texts, threads=2)
    assert as_dict(counted) == {" é": 1_000_000, " tea": 1_000_000, **others}


@each_model
def test_little_text_gives_a_smaller_vocabulary_and_a_warning(model):
    with pytest.warns(UserWarning, match=r"smaller than asked.* of 1,000 entries") as notes:
        tokenizer = lm.Tokenizer.train(FIVE_LINES, model=model, vocab_size=1000)
    assert f"only {tokenizer.vocab_size} of" in str(notes[0].message)
    assert notes[0].filename == __file__
    assert len(tokenizer.split("the cat sat")) == 3


@each_model
def test_every_size_from_the_alphabets_is_met_exactly(model):
    with pytest.raises(ValueError, match="cannot hold the alphabet") as error:
        lm.Tokenizer.train(FIVE_LINES, model=model, vocab_size=10)
    least = int(re.search(r"at least (\d+)", str(error.value))[1])
    with pytest.raises(ValueError, match="cannot hold the alphabet"):
        lm.Tokenizer.train(FIVE_LINES, model=model, vocab_size=least - 1)
    for size in range(least, least + 8):
        assert lm.Tokenizer.train(FIVE_LINES, model=model, vocab_size=size).vocab_size == size


@each_model
def test_odd_little_corpora_load_in_tokenizers(model):
    generator = random.Random(0)
    for seed in range(25):
        texts = random_texts(generator.choice([1, 4, 30]), seed, extra=["##", "##a", "<0x41>"])
        pattern = generator.choice([None, r"\S+"])
        tokenizer = lm.Tokenizer.train(texts, model=model, vocab_size=900, pattern=pattern)
        assert len(set(tokenizer.types)) == tokenizer.vocab_size
        oracle = tokenizers.Tokenizer.from_str(json.dumps(tokenizer.to_dict()))
        assert_same(tokenizer, oracle, texts)


@each_model
def test_special_tokens_come_first_and_are_never_learned(model):
    specials = ["<unk>", "<sep>", "cat"]
    texts = ["a,cat,<sep>"] * 9
    tokenizer = lm.Tokenizer.train(texts, model=model, special_tokens=specials, pattern=r"[^,]+")
    assert tokenizer.special_tokens == {"<unk>": 0, "<sep>": 1, "cat": 2}
    assert min(tokenizer.encode(texts[0])) > 2
    assert tokenizer.encode("<sep>", allow_special=True) == [1]


def test_an_unknown_token_is_added_where_the_model_needs_one():
    for model, unknown in [("wordpiece", "[UNK]"), ("unigram", "<unk>")]:
        tokenizer = lm.Tokenizer.train(FIVE_LINES, model=model, special_tokens=["<x>"])
        assert tokenizer.special_tokens == {"<x>": 0, unknown: 1}


@each_model
def test_longest_token_and_min_frequency(model):
    tokenizer = lm.Tokenizer.train(
        ["abcdefgh"] * 3 + ["xyz"], model=model, longest_token=4, min_frequency=2
    )
    learned = [token.removeprefix("##") for token in tokenizer.types if token[0] not in "<["]
    assert max(map(len, learned)) == 4
    assert not any("xy" in token or "yz" in token for token in learned)


@each_model
def test_lowercase(model):
    tokenizer = lm.Tokenizer.train(["Été ÉTÉ"], model=model, lowercase=True)
    assert tokenizer.decode(tokenizer.encode("ÉTÉ"), skip_special_tokens=True) == "été"


def test_wordpiece_has_berts_frame_and_keeps_vowel_marks():
    tokenizer = lm.Tokenizer.train(["किताब पानी"], model="wordpiece", lowercase=True)
    assert tokenizer.decode(tokenizer.encode("पानी")) == "[CLS] पानी [SEP]"


def test_unigram_round_trips_and_its_scores_are_probabilities():
    tokenizer = trained("unigram")
    for text in random_texts(500):
        assert tokenizer.decode(tokenizer.encode(text)) == text
    scores = [score for _, score in tokenizer.to_dict()["model"]["vocab"][4:]]
    assert sum(map(math.exp, scores)) == pytest.approx(1, abs=1e-3)


@each_model
@pytest.mark.parametrize("texts", [[], [""], ["", None]])
def test_empty_input(model, texts):
    with pytest.raises(ValueError, match="nothing to train on: the input is empty"):
        lm.Tokenizer.train(texts, model=model)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([" \n"], {"model": "wordpiece"}, "holds no words"),
        ("corpus.txt", {}, "not one string"),
        (["a", 7], {}, "row 1"),
        (["a"], {"model": "ngram"}, "choose one of bpe, wordpiece, unigram"),
        (["a"], {"vocab_size": 1e4}, "vocab_size must be a whole number"),
        (["a"], {"vocab_size": 10**9}, "at most 2,000,000"),
        (["a"], {"min_frequency": -1}, "min_frequency"),
        (["a"], {"longest_token": 0}, "longest_token"),
        (["a"], {"special_tokens": "<s>"}, "must be a list"),
        (["a"], {"special_tokens": [""]}, "is no text"),
        (["a"], {"special_tokens": ["a"]}, "also a letter"),
        (["a"], {"pattern": "gpt5"}, "no pattern named 'gpt5'"),
        (["a"], {"pattern": "(a"}, "malformed"),
        (["a"], {"pattern": "a*"}, "empty text"),
        (["a"], {"threads": 0}, "threads"),
    ],
)
def test_bad_input(texts, options, message):
    with pytest.raises(ValueError, match=message):
        lm.Tokenizer.train(texts, **options)
