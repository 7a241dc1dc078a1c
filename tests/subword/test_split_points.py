"""A text that is split at any of its split points gives the tokens of the whole."""

import json
import random
from functools import partial

import pyarrow as pa
import pytest
import sentencepiece
import tokenizers
from generated_texts import SCRIPTS, documents, prose
from public_data import hub_file, public_file
from subword_texts import FRAGMENTS, oracle_for
from tokenizers import AddedToken, Regex
from tokenizers import normalizers as n
from tokenizers import pre_tokenizers as p

import lexmill as lm
from lexmill.splitters import STYLES
from lexmill.subword.encode import batch
from lexmill.subword.encode.split_points import SplitPoints
from lexmill.subword.patterns.named import NAMED_PATTERNS
from tests.subword import test_components as components

split = components.split
ADDED = [
    AddedToken("a b", normalized=False),
    AddedToken("<left>", lstrip=True, normalized=False),
    AddedToken("<right>", rstrip=True),
    AddedToken("ing", single_word=True),
    AddedToken("one, two, three and four"),
]
# Each reaches further than a window does.
FAR_REACHING = [r"\([^)]*\)|\w+", r"\w+(?=[^!]*!)|\S", r"(?<=\([^)]*)\w+|\w", r"[\s\S]{1,7}"]
PIPELINES = {
    **{
        f"{name} normalizer": lambda make=make: {
            "normalizer": make(),
            "pre_tokenizer": p.Sequence([p.Punctuation(), p.Metaspace(prepend_scheme="first")]),
        }
        for name, make in components.NORMALIZERS.items()
    },
    **{
        f"{number} {str(part)[:50]}": lambda part=part: {"pre_tokenizer": part}
        for number, part in enumerate(
            [*components.PRE_TOKENIZERS, *map(split, [*FAR_REACHING, *NAMED_PATTERNS.values()])]
        )
    },
    **{name: lambda x=x: {"kind": "bytes", **x} for name, x in components.BYTE_LEVELS.items()},
    **{name: lambda parts=parts: parts for name, parts in components.MODELS.items()},
    "added tokens": lambda: {
        "added": ADDED,
        "pre_tokenizer": p.Metaspace(),
        "normalizer": n.NFKC(),
    },
    "added tokens, bytes": lambda: {
        "kind": "bytes",
        "added": ADDED,
        "pre_tokenizer": p.ByteLevel(),
    },
    "far replacement": lambda: {
        "normalizer": n.Replace(Regex(r"\([^)]*\)"), ""),
        "pre_tokenizer": p.Whitespace(),
    },
    "strip each piece": lambda: {
        "normalizer": n.Sequence([n.Strip(), n.Replace(Regex(" {2,}"), " "), n.Prepend(" ")]),
        "pre_tokenizer": split(r"\s|\w"),
        "added": ADDED,
    },
}


def hostile_texts(count, seed=0):
    """Few kinds of piece in each, some in runs that are longer than a window."""
    rng = random.Random(seed)
    added = [token.content for token in ADDED]
    for _ in range(count):
        pool = rng.sample(FRAGMENTS, rng.choice([2, 5, 30])) + rng.sample(added, 1)
        pool += rng.sample([*"a1 \n().!\u0301", " the", "中"], 4)
        yield "".join(x * rng.choice([1] * 12 + [2, 3, 40]) for x in rng.choices(pool, k=60))


def assert_splits_keep(points, encode, texts, tries=25):
    """Returns the number of split points among the places that were tried."""
    rng = random.Random(1)
    found = 0
    for text in texts:
        whole = encode(text)
        for size in rng.choices(range(len(text)), k=tries):
            first, *rest = points.fragments([text], size)
            assert "".join([first, *rest]) == text
            ids = encode(first)
            for fragment in rest:
                ids += encode(fragment.lead + fragment)[len(encode(fragment.lead)) :]
            assert ids == whole, ascii([first, *rest])
            found += len(rest)
    return found


def encoder(tokenizer, allow_special):
    return lambda text: tokenizer.encode(
        text, add_special_tokens=False, allow_special=allow_special
    )


@pytest.fixture
def any_place(monkeypatch):
    """Every place is a candidate, and not only the likely ones."""
    monkeypatch.setattr("lexmill.subword.encode.split_points.CANDIDATES", ["(?s:.)"])
    monkeypatch.setattr("lexmill.subword.encode.split_points.MOST_TRIES", 30)


@pytest.mark.usefixtures("any_place")
@pytest.mark.parametrize("name", PIPELINES)
def test_generated_pipelines(name):
    tokenizer = lm.Tokenizer(json.loads(components.build(**PIPELINES[name]())))
    for allowed in (False, True):
        texts = hostile_texts(12, seed=f"{name} {allowed}")
        assert_splits_keep(tokenizer.split_points(allowed), encoder(tokenizer, allowed), texts, 4)


@pytest.mark.usefixtures("any_place")
@pytest.mark.parametrize("style", STYLES)
def test_styles(style):
    splitter = lm.Splitter(style)
    found = assert_splits_keep(SplitPoints([splitter.scanner]), splitter.split, hostile_texts(60))
    assert bool(found) == (style != "sentences")


def random_pattern(rng):
    atoms = ["a", "b", " ", r"\n", "[ab]", "[^a]", "(?:ab|b )"]
    counts = ["", "", "+", "+?", "{2}", "{1,3}"]
    tests = [
        *[""] * 8,
        r"\b",
        r"\B",
        "$",
        "^",
        r"\Z",
        "(?m:$)",
        "(?=a)",
        "(?! )",
        "(?<=b)",
        "(?<!a)",
    ]

    def branch():
        parts = (rng.choice(atoms) + rng.choice(counts) for _ in range(rng.randint(1, 2)))
        return rng.choice(tests) + "".join(part + rng.choice(tests) for part in parts)

    return "|".join(branch() for _ in range(rng.randint(1, 3)))


def test_every_place_of_random_patterns():
    rng = random.Random(0)
    found = 0
    for _ in range(600):
        pattern = random_pattern(rng)
        splitter = lm.Splitter.at(pattern, keep=True)
        splitter = rng.choice([splitter, lm.Splitter.matching(pattern)])
        points = SplitPoints([splitter.scanner])
        text = "".join(rng.choices("aab -\n", k=150))
        whole = splitter.split(text)
        for place in filter(partial(points.holds, text), range(len(text))):
            assert splitter.split(text[:place]) + splitter.split(text[place:]) == whole, pattern
            found += 1
    assert found > 10_000


@pytest.mark.parametrize(
    "name", ["llama 2", "llama 3", "mistral", "gemma", "qwen", "falcon", "clip", "added tokens"]
)
def test_common_pipelines_are_split(name):
    tokenizer = lm.Tokenizer(json.loads(components.build(**PIPELINES[name]())))
    fragments = tokenizer.split_points(True).fragments([prose("latin", 500)], 1000)
    assert max(map(len, fragments)) < 2000


@pytest.mark.parametrize(
    ("pattern", "marked", "holds"),
    [
        ("gpt2", "the ﬁle| is 12", True),
        ("gpt2", "a |b", False),
        ("gpt2", "a\n\n|b", False),
        ("o200k", "a\n\n|b", True),
        ("o200k", "123|456", False),
        ("qwen2", "123|456", True),
        ("o200k", "पानी| पानी", True),
        ("o200k", "茶|，茶", True),
        ("o200k", "it|'s", False),
        (r"\S", "\ud83d|\udc4d", False),
        (r"\([^)]*\)|\w+", "one| two", False),
        (r"\w+$|\w", "a|\n", False),
    ],
)
def test_places(pattern, marked, holds):
    tokenizer = lm.Tokenizer.train(["tea"], vocab_size=257, pattern=pattern)
    text = "-" * 50 + marked + "-" * 50
    assert tokenizer.split_points().holds(text.replace("|", ""), text.index("|")) == holds


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ({"normalizer": n.Replace(Regex("a+b"), "y")}, "x" + "a" * 99 + "b"),
        ({"normalizer": n.NFC()}, "xe" + "\u0334" * 99 + "\u0301"),
        ({"added": ADDED}, "<right>" + " " * 199),
    ],
)
def test_what_lies_beyond_the_window_changes_nothing(parts, text):
    words = split(r"x[yé]|\S|\s")
    source = components.build(
        "bytes", pre_tokenizer=p.Sequence([words, p.ByteLevel(False, use_regex=False)]), **parts
    )
    tokenizer = lm.Tokenizer(json.loads(source))
    points, text = tokenizer.split_points(), "-" * 99 + text + "-" * 99
    assert points.holds(text, 50)
    assert not points.holds(text, 200 if "added" in parts else 100)


@pytest.mark.parametrize(
    "source",
    [
        "openai-community/gpt2",
        "google-bert/bert-base-uncased",
        "google-t5/t5-small",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "tokenizers/deepseek/tokenizer.json",
        "tokenizers/mistral/tokenizer.model",
        "tokenizers/cl100k_base.tiktoken",
        "tokenizers/o200k_base.tiktoken",
    ],
)
def test_published_models_are_split_in_every_script(source):
    tokenizer = lm.Tokenizer.load(public_file(source) if "." in source else hub_file(source))
    for allowed in (False, True):
        points, encode = tokenizer.split_points(allowed), encoder(tokenizer, allowed)
        assert assert_splits_keep(points, encode, hostile_texts(30), 4)
        for script in SCRIPTS:
            text = prose(script, 1000)
            assert assert_splits_keep(points, encode, [text], 1)
            assert max(map(len, points.fragments([text], 1000))) < 5000, script


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batch, "BATCH_SIZE", 500)
    monkeypatch.setattr(batch, "HUGE_TEXT", 5000)
    monkeypatch.setattr("lexmill.subword.tokenizer.HUGE_TEXT", 5000)


def assert_huge_text_gives(tokenizer, text, oracle):
    ids = oracle(text)
    assert tokenizer.encode(text, allow_special=True) == ids
    assert tokenizer.count(text, allow_special=True) == len(ids)
    for container in (list, pa.array):
        rows = tokenizer.encode_batch(container(["a", text, "b"]), allow_special=True, threads=3)
        assert rows.tolist() == [oracle("a"), ids, oracle("b")]


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("name", ["mistral", "gemma", "uncut unigram", "added tokens", "falcon"])
def test_a_huge_text_on_threads(name):
    oracle = oracle_for(components.build(**PIPELINES[name]()))
    oracle.post_processor = tokenizers.processors.BertProcessing(("</s>", 2), ("<s>", 1))
    tokenizer = lm.Tokenizer(json.loads(oracle.to_str()))
    text = "".join([*hostile_texts(60), *documents(20)])
    assert_huge_text_gives(tokenizer, text, lambda text: oracle.encode(text).ids)


@pytest.mark.usefixtures("small_batches")
def test_a_rounded_sum_is_never_split(tmp_path):
    with (tmp_path / "a.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(documents(60)), model_writer=file, vocab_size=900, minloglevel=2
        )
    tokenizer = lm.Tokenizer.load(tmp_path / "a.model")
    text = " ".join(documents(400)) + " " + " ".join("1" * (n % 9) for n in range(20_000))
    assert list(tokenizer.split_points().fragments([text], 1000)) == [text]
    oracle = sentencepiece.SentencePieceProcessor(str(tmp_path / "a.model"))
    assert_huge_text_gives(tokenizer, text, oracle.encode)
    with pytest.raises(ValueError, match="over 5,000 characters with no place"):
        list(tokenizer.split_points().fragments([text], 1000, limit=5000))
