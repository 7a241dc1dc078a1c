"""What holds for both English styles, whatever the text and the options."""

import json
import pickle
import random

import pytest
import regex
from generated_texts import documents
from public_data import CORPORA, corpus

import lexmill as lm
from lexmill.splitters import STYLES

SPLITTERS = [
    ("treebank", {}),
    ("treebank", {"keep_contractions": True, "keep_hyphenated": True, "exceptions": ["a|é|1"]}),
    ("sentences", {}),
    ("sentences", {"split_lines": True, "abbreviations": {"é"}}),
]
PIECES = [*"aé1A.....!?'’\"()-@/:_,😀。•\0\u0301\x1c\r\n      "]
PIECES += ["n't", "'s", "Mr", "The", "www.", "com", "cannot", "2.", "non-", "\n\n"]


def random_texts():
    rng = random.Random(0)
    return ["".join(rng.choices(PIECES, k=k)) for k in [*range(40)] * 30 + [5000] * 5]


@pytest.mark.parametrize("real", [False, True], ids=["generated", "real"])
@pytest.mark.parametrize(("style", "options"), SPLITTERS)
def test_every_interface_gives_the_same_slices_and_loses_only_white_space(style, options, real):
    splitter = lm.Splitter(style, **options)
    if real:
        texts = [text for name in CORPORA for text in corpus(name)[::200]]
    else:
        texts = random_texts() + documents(12)
    for text, from_batch in zip(texts, splitter.split_batch(texts).to_pylist(), strict=True):
        spans = splitter.scan(text)
        tokens = [text[start:end] for start, end in zip(spans.starts, spans.ends, strict=True)]
        assert tokens == splitter.split(text) == from_batch
        assert all(token and token == token.strip() for token in tokens)
        assert visible("".join(tokens)) == visible(text)


def visible(text):
    return regex.sub(r"[\s\x1c-\x1f\u200b\ufeff]+", "", text)


@pytest.mark.parametrize(("style", "options"), SPLITTERS)
def test_options_travel_in_the_settings(style, options):
    splitter = lm.Splitter(style, **options)
    assert set(splitter.settings) == {"style", *options}
    text = random_texts()[-1]
    from_json = lm.Splitter.from_settings(json.loads(json.dumps(splitter.settings)))
    for same in (pickle.loads(pickle.dumps(splitter)), from_json):
        assert same.split(text) == splitter.split(text)
        assert same.scanner is splitter.scanner


@pytest.mark.parametrize("style", STYLES)
def test_built_in_rules_are_well_formed_and_need_no_backtracking(style):
    assert all(regex.compile(pattern) for _, pattern, *_ in STYLES[style]().rules)
    assert not lm.Splitter(style).scanner.fallbacks


@pytest.mark.parametrize("style", ["treebank", "sentences"])
@pytest.mark.parametrize(
    "unit", ["a-", "a_", "1,", "n't", "www.(", "!'", "non-", ". ", "\n ", "-("]
)
def test_long_repeats_take_linear_time(style, unit):
    text = unit * 200_000 + "x"
    assert visible("".join(lm.Splitter(style).split(text))) == visible(text)


@pytest.mark.parametrize(
    ("style", "options", "message"),
    [
        ("words", {"split_lines": True}, "no option 'split_lines'; it takes none"),
        ("sentences", {"lines": True}, "its options are abbreviations, split_lines"),
        ("sentences", {"split_lines": "no"}, "True or False"),
        ("sentences", {"abbreviations": "Dr"}, "a list of strings, not a str"),
        ("sentences", {"abbreviations": ["et al"]}, "no white space"),
        ("sentences", {"abbreviations": ["a" * 65]}, "64 characters"),
        ("sentences", {"abbreviations": map(str, range(10**5))}, "entries"),
        ("treebank", {"exceptions": [7]}, "has 7"),
        ("treebank", {"exceptions": ["a||b"]}, "a bar goes between"),
    ],
)
def test_bad_options_are_refused(style, options, message):
    with pytest.raises(ValueError, match=message):
        lm.Splitter(style, **options)
