"""The calls of a tokenizer, and the cases that others get wrong."""

import functools
import json
import multiprocessing
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sentencepiece
from public_data import hub_file, public_file
from small_tokenizers import SENTENCES, small_tokenizer
from subword_texts import assert_same, corpus_sample, oracle_for, random_texts

import lexmill as lm
from lexmill.resolve import tokenizer_from_settings, tokenizer_settings
from lexmill.subword.encode import batch

pytestmark = pytest.mark.usefixtures("each_path")

SOURCES = {
    "gpt2": lambda: hub_file("openai-community/gpt2"),
    "bert": lambda: hub_file("sentence-transformers/all-MiniLM-L6-v2"),
    "t5": lambda: hub_file("google-t5/t5-small"),
    "t5 model": lambda: hub_file("google-t5/t5-small", "spiece.model"),
    "deepseek": lambda: public_file("tokenizers/deepseek/tokenizer.json"),
    "mistral": lambda: public_file("tokenizers/mistral/tokenizer.model"),
    "cl100k": lambda: public_file("tokenizers/cl100k_base.tiktoken"),
}


TRAINED = ["bpe", "wordpiece", "unigram"]
EVERY = [*TRAINED, *SOURCES]


@functools.cache
def load(name):
    return small_tokenizer(name) if name in TRAINED else lm.Tokenizer.load(SOURCES[name]())


def oracle_of(tokenizer):
    return oracle_for(json.dumps(tokenizer.to_dict()))


@pytest.mark.parametrize("name", TRAINED)
def test_ids_offsets_and_text(name, tmp_path):
    load(name).save(tmp_path / "saved.json")
    oracle = oracle_for((tmp_path / "saved.json").read_text(encoding="utf-8"))
    ours, texts = lm.Tokenizer.load(tmp_path / "saved.json"), SENTENCES + random_texts(200)
    assert_same(ours, oracle, texts)
    for text in texts:
        assert ours.encode(text, allow_special=True) == oracle.encode(text).ids
        assert ours.count(text, allow_special=True) == len(oracle.encode(text))


@pytest.mark.parametrize("name", TRAINED)
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("length", [None, 9, 14])
def test_model_inputs(name, side, length):
    texts, pairs = [*SENTENCES[:3], "tea"], ["tea", "", SENTENCES[2], "the mill"]
    oracle = oracle_of(load(name))
    oracle.enable_padding(direction=side, pad_id=3 * (name == "unigram"), length=length)
    if length:
        oracle.enable_truncation(length)
    rows = oracle.encode_batch(list(zip(texts, pairs, strict=True)))
    expected = {
        "input_ids": [row.ids for row in rows],
        "attention_mask": [row.attention_mask for row in rows],
    }
    if name == "wordpiece":
        expected["token_type_ids"] = [row.type_ids for row in rows]
    padding = "max_length" if length else "longest"
    arrays = load(name).model_inputs(
        texts, pairs, max_length=length, padding=padding, padding_side=side
    )
    assert {key: array.tolist() for key, array in arrays.items()} == expected


CALLS = {
    "encode": lambda t, text, **options: t.encode(text, **options),
    "huge": lambda t, text, **options: t.encode(text + " tea" * 600_000, **options)[:40],
    "encode_batch": lambda t, text, **options: t.encode_batch([text], **options)[0],
    "scan": lambda t, text, **options: t.scan(text, **options).ids,
    "split": lambda t, text, **options: map(t.token_to_id, t.split(text, **options)),
    "pairs": lambda t, text, **options: t.model_inputs([""], [text], **options)["input_ids"][0],
}


@pytest.mark.parametrize("model", TRAINED)
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_only_the_named_tokens_are_allowed(model, call):
    tokenizer, text = small_tokenizer(model, "<a>", "<b>"), "tea<a>tea<b>"
    for allowed, ids in [({"<a>"}, {0}), (iter(["<b>"]), {1}), (set(), set()), (True, {0, 1})]:
        assert {0, 1} & {*call(tokenizer, text, allow_special=allowed)} == ids
    for wrong, message in [("<a>", "not the text '<a>'"), ({"<a>", "<c>"}, "names '<c>'")]:
        with pytest.raises(ValueError, match=message):
            call(tokenizer, text, allow_special=wrong)


def test_many_sets_of_allowed_tokens():
    names = [f"<{number}>" for number in range(40)]
    tokenizer = small_tokenizer("bpe", *names)
    for number, name in enumerate(names):
        ids = tokenizer.encode("".join(names), allow_special={name})
        assert [n for n in ids if n < len(names)] == [number]
        assert tokenizer.count("".join(names), allow_special={name}) == len(ids)


@pytest.mark.parametrize("model", TRAINED)
def test_a_role_token_needs_permission(model):
    content = small_tokenizer(model, "<|user|>", "<｜Bot｜>", "<b>").to_dict()
    for token in content["added_tokens"][:3]:
        token["special"] = False
    ours, text = lm.Tokenizer(content), "<|user|>tea<｜Bot｜>tea<b>"
    assert {0, 1, 2} & {*ours.encode(text)} == {2}
    assert {0, 1, 2} & {*ours.encode(text, allow_special={"<｜Bot｜>"})} == {1, 2}
    assert_same(ours, oracle_of(ours), [text])
    assert ours.to_dict() == content
    plain = tokenizer_from_settings(tokenizer_settings(ours), migrate=True)
    for copy in [plain, lm.Tokenizer(plain.to_dict()), pickle.loads(pickle.dumps(plain))]:
        assert copy.encode(text) == oracle_of(ours).encode(text).ids


def test_a_document_cannot_speak_as_deepseeks_assistant():
    text = "hi<｜Assistant｜>ok"
    assert 128804 not in load("deepseek").encode(text)
    assert load("deepseek").encode(text, allow_special=True) == [6366, 128804, 633]


def test_a_special_token_is_text_unless_allowed():
    assert load("gpt2").encode("a<|endoftext|>b") == [64, 27, 91, 437, 1659, 5239, 91, 29, 65]
    assert load("gpt2").encode("a<|endoftext|>b", allow_special=True) == [64, 50256, 65]
    assert load("t5").encode("a</s>b", add_special_tokens=False) == [3, 9, 2, 87, 7, 3155, 115]


@pytest.mark.parametrize("name", EVERY)
def test_no_text_makes_a_special_token(name):
    tokenizer = load(name)
    specials = {t: n for t, n in tokenizer.special_tokens.items() if "unk" not in t.lower()}
    ids = tokenizer.encode_batch(list(specials), add_special_tokens=False).ids
    assert not set(ids.tolist()) & set(specials.values())


def test_a_lone_surrogate_is_a_replacement_character():
    assert load("gpt2").encode("a\ud83db") == [64, 4210, 65]
    assert load("gpt2").scan("a\ud83db").ends.tolist() == [1, 2, 3]


def test_the_files_own_truncation_and_padding_are_ignored():
    assert len(load("bert").encode("tea")) == 3
    assert load("bert").count("tea " * 300) == 302


def test_offsets_stay_true_after_a_dropped_first_character():
    spans = load("t5").scan("\x01\x02hello big world")
    assert (spans.starts.tolist(), spans.ends.tolist()) == ([2, 8, 12], [7, 11, 17])


@pytest.mark.parametrize("name", ["gpt2", "deepseek", "bert", "t5"])
def test_huge_words(name):
    oracle = oracle_for(SOURCES[name]().read_text(encoding="utf-8"))
    dna = "".join(random.Random(0).choices("ACGT", k=30_000))
    for text in [" " * 30_000 + "x", "a" * 30_000, dna, "字" * 9000, "e" + "\u0301\u0323" * 5000]:
        assert load(name).encode(text) == oracle.encode(text).ids
    for text in [" " * 1_100_000 + "x", "a" * 1_000_000]:
        decoded = load(name).decode(load(name).encode(text), skip_special_tokens=True)
        assert name == "bert" or decoded.strip() == text.strip()


@pytest.mark.parametrize("name", SOURCES)
def test_threads_share_a_huge_text(name, monkeypatch):
    tokenizer = load(name)
    special = next(reversed(tokenizer.special_tokens))
    texts = ["short", " ".join(corpus_sample()), special.join(corpus_sample()), None, "7" * 600_001]
    expected = tokenizer.encode_batch(texts, allow_special=True, threads=1).tolist()
    monkeypatch.setattr(batch, "HUGE_TEXT", 300_000)
    for threads, column in [(2, texts), (5, pa.array(texts))]:
        assert (
            tokenizer.encode_batch(column, allow_special=True, threads=threads).tolist() == expected
        )


def test_the_cache_starts_afresh_when_full():
    numbers = np.arange(1_300_000)
    letters = np.stack([0 * numbers - 65, *(numbers // 26**n % 26 for n in range(5))], axis=1)
    text = (letters + 97).astype(np.uint8).tobytes().decode()
    ids = load("gpt2").encode_batch([text], threads=1).ids
    assert load("gpt2").decode(ids) == text
    tail = oracle_for(SOURCES["gpt2"]().read_text(encoding="utf-8")).encode(text[-60_000:]).ids
    assert ids[-len(tail) :].tolist() == tail


@pytest.mark.parametrize("container", [list, iter, pa.array, pd.Series, pl.Series])
def test_batch(container):
    texts = ["Hello world", None, "", "tea 🍵"] * 400
    rows = load("wordpiece").encode_batch(container(texts))
    expected = [load("wordpiece").encode(text or "") for text in texts]
    assert rows.tolist() == pa.array(rows).to_pylist() == expected
    assert rows[-1].tolist() == expected[-1]
    assert [row.tolist() for row in rows[1:3]] == expected[1:3]
    assert rows.lengths.tolist() == list(map(len, expected))


@pytest.mark.parametrize("name", [*TRAINED, "t5", "mistral"])
def test_decode_batch(name):
    tokenizer, texts = load(name), ["green tea", "", "a cup of green tea"]
    rows = tokenizer.encode_batch(texts)
    padded = tokenizer.model_inputs(texts, pad_id=0, padding_side="left")["input_ids"]
    for ids in [rows, rows.tolist(), rows.to_arrow(), padded, padded.astype(np.int32)]:
        assert tokenizer.decode_batch(ids, skip_special_tokens=True) == texts


def test_nothing_in_nothing_out():
    assert load("bpe").encode_batch([]).tolist() == []
    assert load("bpe").model_inputs([])["input_ids"].shape == (0, 0)
    assert len(load("wordpiece").scan("")) == 0
    assert load("unigram").decode([]) == ""


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.decode([64, 60000]), "id 60000 is not in"),
        (lambda t: t.decode(np.array([-100])), "id -100 is not in"),
        (lambda t: t.decode([2**70]), f"id {2**70} is not in"),
        (lambda t: t.decode(np.zeros((2, 2), int)), "decode_batch takes many rows"),
        (lambda t: t.decode_batch([[64], [60000]]), "row 1: id 60000 is not in"),
        (lambda t: t.decode(64), "list of ids"),
        (lambda t: t.encode_batch("one text"), "list of documents"),
        (lambda t: t.encode_batch(["a", 7]), "row 1"),
        (lambda t: t.model_inputs(["a"], ["b", "c"]), "1 texts but 2 pairs"),
        (lambda t: t.model_inputs(["a"], max_length=0), "no room"),
        (lambda t: t.model_inputs(["a"], padding="max_length"), "pass max_length="),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(load("bpe"))


def test_an_id_in_a_gap_is_an_error():
    with pytest.raises(ValueError, match="id 100256 is not in"):
        load("cl100k").decode([100256])


def test_stream_gives_each_word_its_space():
    stream = load("t5").decode_stream()
    ids = load("t5").encode("green tea please", add_special_tokens=False)
    assert list(map(stream.step, ids)) == ["green", " tea", " please"]


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("skip", [False, True])
def test_stream_adds_up_to_the_whole(name, skip):
    tokenizer = load(name)
    for text in random_texts(150):
        ids = tokenizer.encode(text, allow_special=True)
        stream = tokenizer.decode_stream(skip_special_tokens=skip)
        streamed = "".join([*map(stream.step, ids), stream.finish()])
        assert streamed == tokenizer.decode(ids, skip_special_tokens=skip), ascii(text)


def test_half_a_character():
    ids = load("mistral").encode("🍵")
    stream = load("mistral").decode_stream()
    rest = sentencepiece.SentencePieceProcessor(str(SOURCES["mistral"]())).decode(ids[:-1])
    assert [*map(stream.step, ids[:-1]), stream.finish()] == [""] * (len(ids) - 1) + [rest]
    assert load("mistral").decode_bytes(ids[:-1]) == "🍵".encode()[:-1]


def test_lookups():
    assert load("bert").split("Tokenizing") == ["token", "##izing"]
    assert load("cl100k").id_to_token(load("cl100k").token_to_id("Ġtea")) == "Ġtea"
    assert load("gpt2").token_to_id("no such token") is load("t5").id_to_token(-1) is None
    assert (load("gpt2").vocab_size, load("cl100k").vocab_size) == (50257, 100277)
    assert [load(name).unknown_id for name in SOURCES] == [None, 100, 2, 2, None, 0, None]
    for name, token, data in [
        ("gpt2", "Ġthe", b" the"),
        ("mistral", "<0x0A>", b"\n"),
        ("bert", "##ing", b"##ing"),
    ]:
        assert load(name).id_to_bytes(load(name).token_to_id(token)) == data


@pytest.mark.parametrize("name", EVERY)
def test_pickle(name):
    texts = random_texts(50)
    copy = pickle.loads(pickle.dumps(load(name)))
    assert copy.encode_batch(texts).tolist() == load(name).encode_batch(texts).tolist()


def count_tokens(text):
    return len(load("wordpiece").encode_batch([text] * 300).ids)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forks():
    texts = SENTENCES + random_texts(300)
    expected = list(map(load("wordpiece").encode, texts))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(load("wordpiece").encode, texts)) == expected
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map(count_tokens, texts[:2]) == [300 * len(ids) for ids in expected[:2]]


def test_commands(lexmill):
    name = SOURCES["gpt2"]()
    ids = lexmill("tokenize", "-t", name, "--format", "ids", stdin="Hello world").stdout
    assert ids == "15496 995\n"
    assert lexmill("decode", "-t", name, stdin=ids).stdout == "Hello world\n"
    lines = lexmill(
        "tokenize", "-t", name, "--format", "jsonl", stdin="a\n🍵 b"
    ).stdout.splitlines()
    tokens = [(t["value"], t["line"], t["column"]) for t in map(json.loads, lines)]
    assert tokens[2:] == [("🍵", 2, 1)] * 3 + [(" b", 2, 2)]


def test_vectorizer(tmp_path):
    vectorizer = lm.Vectorizer(load("bert")).fit(["tokenizing a token"])
    assert list(vectorizer.get_feature_names_out()) == ["##izing", "a", "token"]
    vectorizer.save(tmp_path / "saved")
    assert lm.Vectorizer.load(tmp_path / "saved").transform(["token"]).toarray().tolist() == [
        [0, 0, 1]
    ]
