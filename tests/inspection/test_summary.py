"""The statistics, against counting each token as a Python object."""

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
from lexmill.inspection import unknown
from lexmill.inspection.page import draw_page
from lexmill.inspection.summary import summarize
from lexmill.inspection.terminal import TerminalView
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


def ranked(counts):
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def arrow(texts):
    return pa.array(texts, pa.large_string())


@pytest.mark.parametrize("container", [list, arrow])
@pytest.mark.parametrize("style", STYLES)
def test_styles(style, container):
    rng = random.Random(style)
    texts = ["", " "] + ["".join(rng.choices(PIECES, k=rng.randrange(40))) for _ in range(200)]
    rows = list(map(lm.Splitter(style).split, texts))
    tokens = [token for row in rows for token in row]
    counts = ranked(Counter(tokens))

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
    assert findings.length_quantile(0.5) == statistics.median_low(map(len, rows))


def check_model(path, texts):
    oracle = tokenizers.Tokenizer.from_file(str(path))
    rows = oracle.encode_batch(texts, add_special_tokens=False)
    counts = Counter(number for row in rows for number in row.ids)
    stand_ins = {oracle.token_to_id("[UNK]"), oracle.token_to_id("<unk>")}
    unknown_texts = Counter(
        text[start:end][:80]
        for text, row in zip(texts, rows, strict=True)
        for (start, end), number in zip(row.offsets, row.ids, strict=True)
        if number in stand_ins
    )

    (findings,) = summary_of(texts, path, container=arrow).findings
    assert findings.frequencies.tolist() == sorted(counts.values(), reverse=True)
    assert findings.unknown == unknown_texts.total()
    assert findings.unknown_texts == ranked(unknown_texts)[:15]
    assert not findings.is_estimate
    expected = zip(rows[0].offsets, rows[0].ids, strict=True)
    assert [((t.start, t.end), t.id) for t in findings.samples[0].tokens] == [
        token for token in expected if token[0][0] < 300
    ]
    return findings


@pytest.mark.parametrize("kind", ["bpe", "wordpiece", "unigram"])
def test_subword_models(models, kind):
    rng = random.Random(kind)
    texts = ["".join(rng.choices(PIECES, k=rng.randrange(20))) for _ in range(200)]
    findings = check_model(models[kind], ["word 🙂 " * 5000, *texts])
    assert bool(findings.unknown) == (kind == "wordpiece")


@pytest.mark.parametrize("model", ["google-bert/bert-base-uncased", "google-t5/t5-small"])
def test_public_models(model):
    texts = [text[:500] for text in corpus("multilingual")[::40]]
    assert check_model(hub_file(model), ["word 🙂 " * 5000, *texts]).unknown


@pytest.mark.parametrize("documents", [1, 2000])
def test_unknown_texts_beyond_the_budget_are_estimated(models, monkeypatch, documents):
    monkeypatch.setattr(unknown, "FULL_BUDGET", 20_000)
    monkeypatch.setattr(unknown, "WINDOW", 100)
    monkeypatch.setattr(unknown, "CALL_COST", 0)
    scanned = []
    scan = lm.Tokenizer.scan
    monkeypatch.setattr(lm.Tokenizer, "scan", lambda t, s: scanned.append(len(s)) or scan(t, s))
    # The most frequent comes last, where a sample of the start alone would miss it.
    lines = ["the mill é " * 20] * 600 + ["the mill 数 " * 20] * 1400
    texts = lines if documents > 1 else ["".join(lines)]

    summary = summary_of(texts, models["wordpiece"], sample_size=0)
    (findings,) = summary.findings
    assert sum(scanned) < summary.characters / 5
    assert findings.unknown == 40_000
    assert dict(findings.unknown_texts) == pytest.approx({"数": 28_000, "é": 12_000}, rel=0.3)
    assert "Estimate  Share  Text" in TerminalView(80, colour=False).draw(summary, 0)
    assert "<th>Estimate</th>" in draw_page(summary)
    (alone,) = summary_of(texts, models["wordpiece"], threads=1).findings
    assert alone.unknown_texts == findings.unknown_texts


def test_rare_unknown_texts_are_forgotten(models, monkeypatch):
    monkeypatch.setattr(unknown, "MOST_TEXTS", 10)
    (findings,) = summary_of([f"é é{n}" for n in range(500)], models["wordpiece"]).findings
    assert findings.unknown_texts[0] == ("é", 500)
    assert len(findings.unknown_texts) <= 10
    assert findings.is_estimate


@pytest.mark.parametrize(("spelling", "stand_in"), [("<unk>", 0), (None, None)])
def test_words_outside_a_vocabulary_are_unknown(spelling, stand_in):
    vocabulary = lm.Vocabulary(["a", "b", "unused"], unknown=spelling)
    (findings,) = summary_of(["a c b c d"], WordTokenizer(lm.Splitter(), vocabulary)).findings
    assert (findings.tokens, findings.unknown) == (5, 3)
    assert findings.unknown_texts == [("c", 2), ("d", 1)]
    first, second = findings.first_tokens[:2]
    assert (first.id, first.unknown) == (vocabulary["a"], False)
    assert (second.id, second.unknown) == (stand_in, True)


def test_text_that_no_rule_matches_is_unknown():
    (findings,) = summary_of(["[1, @]", "", "[1]"], EXAMPLES / "json.toml").findings
    assert (findings.tokens, findings.unknown) == (8, 1)
    assert findings.unknown_texts == [("@", 1)]
    assert findings.most_frequent[0] == ("1", 2)
    assert [token.label for token in findings.first_tokens if token.unknown] == ["@"]


def test_tokens_without_text_do_not_shift_the_unknown_ones():
    text = "if a:\n  b\nc ? d\n"
    (findings,) = summary_of([text, text], EXAMPLES / "python.toml").findings
    assert "" in [token.label for token in findings.first_tokens]
    assert findings.unknown_texts == [("?", 2)]


@pytest.mark.parametrize("tokenizer", ["whitespace", EXAMPLES / "json.toml"])
def test_a_token_far_longer_than_the_sample_keeps_its_end(tokenizer):
    (findings,) = summary_of(['"' + "a" * 200_000 + '" 1'], tokenizer).findings
    assert [(token.start, token.end) for token in findings.samples[0].tokens] == [(0, 200_002)]
    assert findings.first_tokens[1].label == "1"


def test_first_tokens_are_found_after_any_number_of_blanks():
    (findings,) = summary_of([" "] * 100 + [" " * 100_000 + "late"], "words").findings
    assert [token.label for token in findings.first_tokens] == ["late"]
    assert len(findings.samples) == 3
