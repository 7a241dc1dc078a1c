import functools
import inspect
import json
import random
from itertools import pairwise

import pytest
import tokenizers
from generated_texts import documents, prose
from public_data import hub_file

import lexmill as lm

PUBLISHED = [
    "openai-community/gpt2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-t5/t5-small",
]
# The trained models have a token for each of these, with a space before it or without.
WORDS = "One two Three three Four four Five five six one Ask Dr Lee now He is in Go tea ok"
WORDS += " Thé hot It green a b c d e f g h 一 二 三 四 五 六"
PIECES = [
    "tea",
    " green",
    " It",
    ".",
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "🍵",
    "中文。",
    "e\u0301",
    "x" * 90,
]


@functools.cache
def model(name):
    if name in PUBLISHED:
        return lm.Tokenizer.load(hub_file(name))
    texts = [WORDS, *WORDS.split(), "\n\n"] * 200 + documents(60)
    pattern = "gpt2" if name == "bpe" else None
    return lm.Tokenizer.train(texts, model=name, vocab_size=1500, pattern=pattern)


def texts_of(text, max_tokens, overlap=0, name="bpe"):
    return [chunk.text for chunk in model(name).chunk(text, max_tokens=max_tokens, overlap=overlap)]


@pytest.mark.parametrize("name", ["bpe", "wordpiece", "unigram", *PUBLISHED])
@pytest.mark.parametrize(("max_tokens", "overlap"), [(9, 0), (12, 5), (40, 37), (128, 32)])
def test_chunks_fit_and_cover_the_text(name, max_tokens, overlap):
    oracle = tokenizers.Tokenizer.from_str(json.dumps(model(name).to_dict()))
    oracle.no_truncation()
    oracle.no_padding()
    rng = random.Random(max_tokens)
    texts = ["".join(rng.choices(PIECES, k=k)) for k in [*range(1, 40), 300]]
    texts += [*documents(12), inspect.getsource(random)[:3000]]
    for text in texts:
        chunks = model(name).chunk(text, max_tokens=max_tokens, overlap=overlap)
        assert (chunks[0].start, chunks[-1].end) == (0, len(text))
        for chunk in chunks:
            assert chunk.text == text[chunk.start : chunk.end]
            assert len(oracle.encode(chunk.text)) == chunk.tokens <= max_tokens
        for first, second in pairwise(chunks):
            assert first.start < second.start <= first.end < second.end
            shared = text[second.start : first.end]
            assert len(oracle.encode(shared, add_special_tokens=False)) <= overlap


@pytest.mark.parametrize(
    ("max_tokens", "marked"),
    [
        (99, "One two. Three.\n\nFour."),
        (10, "One two.\n\n|Three four. Five six."),
        (9, "Ask Dr. Lee now. |He is in. Go."),
        (6, "one two\n|  three four five"),
        (4, "one two three four| five six"),
        (4, "tea |🍵| ok"),
    ],
)
def test_the_best_place_is_cut(max_tokens, marked):
    assert texts_of(marked.replace("|", ""), max_tokens) == marked.split("|")


def test_a_cluster_that_fits_is_kept_whole():
    astronaut = "👩🏽‍🚀"
    budget = model("bpe").count(astronaut) + 4
    assert texts_of(astronaut * 3, budget) == [astronaut] * 3


@pytest.mark.parametrize("overlap", [0, 3, 4, 7])
def test_a_surrogate_pair_is_kept_whole(overlap):
    for max_tokens in range(overlap + 4, 20):
        for text in texts_of("\ud83d\udc4d" * 9, max_tokens, overlap):
            assert not text.replace("\ud83d\udc4d", "")


def test_overlap_repeats_whole_words_with_or_without_spaces():
    assert texts_of("a b c d e f g h", 6, 2, "wordpiece") == ["a b c d ", "c d e f ", "e f g h"]
    assert texts_of("一二三四五六", 6, 2, "wordpiece") == ["一二三四", "三四五六"]


@pytest.mark.parametrize("name", ["bpe", "wordpiece"])
@pytest.mark.parametrize("unit", ["a", " ", "\n", "!", "中", "a "])
def test_long_runs_take_linear_time(name, unit):
    text = "wow " + unit * 200_000
    assert "".join(texts_of(text, 128, name=name)) == text


def test_an_empty_text_has_no_chunks():
    assert texts_of("", 5) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tea", 2, 0, "wordpiece"), "at least 3, since the model adds 2"),
        (("tea", 8, 6, "wordpiece"), "from 0 to 5"),
        (("tea", 8, -1), "from 0 to 7"),
        (("tea🍵", 2), "'🍵' at offset 3 takes 4 tokens; raise max_tokens"),
    ],
)
def test_an_impossible_budget_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        texts_of(*arguments)


def test_the_command(lexmill, tmp_path):
    model("bpe").save(tmp_path / "bpe.json")
    text = "Thé is hot. It is green."
    result = lexmill("chunk", "-t", "bpe.json", "--max-tokens", 7, stdin=text)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["text"] for row in rows] == ["Thé is hot. ", "It is green."]
    assert [text[row["start"] : row["end"]] for row in rows] == [row["text"] for row in rows]
    assert "no subword tokenizer" in lexmill("chunk", "-t", "words", stdin=text).stderr


@pytest.mark.parametrize("name", ["bpe", "wordpiece"])
def test_a_chunk_takes_every_sentence_that_fits(name):
    text = " ".join(prose("latin", 1000).split())
    ends = lm.Splitter("sentences").scan(text).ends
    for chunk in model(name).chunk(text, max_tokens=200)[:-1]:
        following = ends[ends > chunk.end][0]
        assert model(name).count(text[chunk.start : following]) > 200
        assert (
            chunk.start + len(chunk.text.rstrip()) in ends
            or ends[ends > chunk.start][0] > chunk.end
        )
