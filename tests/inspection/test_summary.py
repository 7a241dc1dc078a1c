"""The figures, against counting each token as a Python object."""

import random
import statistics
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest
import tokenizers
from public_data import corpus, hub_file

import lexmill as lm
from lexmill.corpus.batches import Batch
from lexmill.inspection.summary import summarize
from lexmill.splitters import STYLES
from lexmill.vocabulary.tokenizer import WordTokenizer

EXAMPLES = Path(__file__).parents[2] / "examples"
PIECES = [
    "The",
    "the",
    "é",
    "e\u0301",
    "数据",
    "🙂",
    " ",
    " ",
    "\n",
    ". ",
    ",",
    "x" * 20,
    "4",
    "\0",
]


def summary_of(texts, tokenizer, *, container=list, threads=2, sample_size=300):
    parts = [texts[start : start + 7] for start in range(0, len(texts), 7)]
    batches = [Batch(container(part), [("test", range(len(part)))]) for part in parts]
    chosen = {"t": lm.load_tokenizer(tokenizer)}
    return summarize("", batches, chosen, top=15, sample_size=sample_size, threads=threads)


def arrow(texts):
    return pa.array(texts, pa.large_string())


@pytest.mark.parametrize("container", [list, arrow])
@pytest.mark.parametrize("style", STYLES)
def test_styles(style, container):
    rng = random.Random(style)
    texts = ["", " "] + ["".join(rng.choices(PIECES, k=rng.randrange(40))) for _ in range(200)]
    rows = list(map(lm.Splitter(style).split, texts))
    tokens = [token for row in rows for token in row]
    counts = sorted(Counter(tokens).items(), key=lambda pair: (-pair[1], pair[0]))

    summary = summary_of(texts, style, container=container)
    (findings,) = summary.findings
    whole = "".join(texts)
    assert (summary.documents, summary.characters) == (len(texts), len(whole))
    assert summary.size == len(whole.encode())
    assert findings.tokens == len(tokens)
    assert findings.frequencies.tolist() == [count for _, count in counts]
    assert findings.most_frequent == counts[:15]
    assert [token.label for token in findings.first_tokens] == tokens[:30]
    assert findings.lengths == Counter(map(len, rows))
    assert findings.length_at(0.5) == statistics.median_low(map(len, rows))


@pytest.mark.parametrize(
    ("model", "unknown"),
    [
        ("openai-community/gpt2", None),
        ("google-bert/bert-base-uncased", "[UNK]"),
        ("google-t5/t5-small", "<unk>"),
    ],
)
def test_subword_models(model, unknown):
    texts = [text[:500] for text in corpus("multilingual")[::40]] + ["word 🙂 " * 5000]
    oracle = tokenizers.Tokenizer.from_file(str(hub_file(model)))
    rows = oracle.encode_batch(texts, add_special_tokens=False)
    counts = Counter(number for row in rows for number in row.ids)

    (findings,) = summary_of(texts[::-1], hub_file(model), container=arrow).findings
    assert findings.frequencies.tolist() == sorted(counts.values(), reverse=True)
    assert findings.unknown == (counts[oracle.token_to_id(unknown)] if unknown else 0)
    assert bool(findings.unknown) == bool(unknown)
    expected = zip(rows[-1].offsets, rows[-1].ids, strict=True)
    assert [((t.start, t.end), t.id) for t in findings.samples[0].tokens] == [
        token for token in expected if token[0][0] < 300
    ]


@pytest.mark.parametrize(("unknown", "stand_in"), [("<unk>", 0), (None, None)])
def test_words_outside_a_vocabulary_are_unknown(unknown, stand_in):
    vocabulary = lm.Vocabulary(["a", "b", "unused"], unknown=unknown)
    (findings,) = summary_of(["a c b c d"], WordTokenizer(lm.Splitter(), vocabulary)).findings
    assert (findings.tokens, findings.unknown) == (5, 3)
    first, second = findings.first_tokens[:2]
    assert (first.id, first.unknown) == (vocabulary["a"], False)
    assert (second.id, second.unknown) == (stand_in, True)


def test_text_that_no_rule_matches_is_unknown():
    (findings,) = summary_of(["[1, @]", "", "[1]"], EXAMPLES / "json.toml").findings
    assert (findings.tokens, findings.unknown) == (8, 1)
    assert findings.most_frequent[0] == ("1", 2)
    assert [token.label for token in findings.first_tokens if token.unknown] == ["@"]


@pytest.mark.parametrize("tokenizer", ["whitespace", EXAMPLES / "json.toml"])
def test_a_token_far_longer_than_the_sample_keeps_its_end(tokenizer):
    (findings,) = summary_of(['"' + "a" * 200_000 + '" 1'], tokenizer).findings
    assert [(token.start, token.end) for token in findings.samples[0].tokens] == [(0, 200_002)]
    assert findings.first_tokens[1].label == "1"


def test_first_tokens_are_found_after_any_number_of_blanks():
    (findings,) = summary_of([" "] * 100 + [" " * 100_000 + "late"], "words").findings
    assert [token.label for token in findings.first_tokens] == ["late"]
    assert len(findings.samples) == 3
