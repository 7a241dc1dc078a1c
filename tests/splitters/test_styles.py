import random
import re

import pytest
import regex
from generated_texts import documents
from public_data import CORPORA, corpus, public_file

import lexmill as lm
from lexmill.splitters import STYLES

PUNCTUATION = re.compile(r"""([,.:;?_!"()'*]|--|\s)""")


def split_at_punctuation(text):
    return [piece for piece in map(str.strip, PUNCTUATION.split(text)) if piece]


def break_tests(name):
    for line in public_file(f"unicode/{name}").read_text(encoding="utf-8").splitlines():
        if case := line.partition("#")[0].strip("÷ \t"):
            yield [
                "".join(chr(int(point, 16)) for point in segment.split("×"))
                for segment in case.split("÷")
            ]


def test_characters_pass_unicodes_break_tests():
    cases = list(break_tests("GraphemeBreakTest.txt"))
    splitter = lm.Splitter("characters")
    assert len(cases) > 800
    assert [case for case in cases if splitter.split("".join(case)) != case] == []


def test_words_pass_unicodes_break_tests():
    cases = list(break_tests("WordBreakTest.txt"))
    splitter = lm.Splitter("words")
    assert len(cases) > 1800
    for case in cases:
        assert splitter.split("".join(case)) == [word for word in case if not word.isspace()]


def test_characters_agree_with_the_regex_package():
    rng = random.Random(0)
    parts = "a \r\n\u0301\u200d👩🏽🚀🇳🇴\ufe0f각각क्षि"
    for _ in range(1000):
        text = "".join(rng.choices(parts, k=8))
        assert lm.Splitter("characters").split(text) == regex.findall(r"\X", text)


@pytest.mark.parametrize(
    ("story", "tokens", "distinct"),
    [("the-queen-of-spades.txt", 11_883, 2_192), ("the-verdict.txt", 4_690, 1_130)],
)
def test_punctuation_counts_of_the_stories(story, tokens, distinct):
    text = public_file(f"stories/{story}").read_text(encoding="utf-8")
    found = lm.Splitter("punctuation").split(text)
    assert (len(found), len(set(found))) == (tokens, distinct)


@pytest.mark.parametrize(
    ("style", "oracle"), [("whitespace", str.split), ("punctuation", split_at_punctuation)]
)
def test_simple_styles_agree_with_the_standard_library(style, oracle):
    rng = random.Random(1)
    every_character = "x".join(map(chr, range(0x3100)))
    texts = ["".join(rng.choices("ab--- .'é\x1c\n", k=rng.randrange(40))) for _ in range(2000)]
    for text in [every_character, *texts]:
        assert lm.Splitter(style).split(text) == oracle(text)


@pytest.mark.parametrize("name", ["generated", *CORPORA])
def test_words_lose_only_white_space(name):
    splitter = lm.Splitter("words")
    texts = documents(24) if name == "generated" else corpus(name)[::100]
    words = [splitter.split(text) for text in texts]
    assert splitter.split_batch(texts).to_pylist() == words
    for text, found in zip(texts, words, strict=True):
        assert "".join("".join(found).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't panic!", ["Don't", "panic", "!"]),
        ("किताब पानी", ["किताब", "पानी"]),
        ("re\u0301sume\u0301", ["re\u0301sume\u0301"]),
        ("ok 👩🏽‍🚀🇳🇴!", ["ok", "👩🏽‍🚀", "🇳🇴", "!"]),
        ("a\ud83db \0", ["a", "\ud83d", "b", "\0"]),
    ],
)
def test_words(text, words):
    assert lm.Splitter("words").split(text) == words


@pytest.mark.parametrize(
    ("kind", "tokens"),
    [
        ("word", "can't 3rd snake_case 中 カタカナ ש' U.S.A"),
        ("number", "7 3.14 1,000 1_000 ٣ ½"),
        ("punctuation", ". _ — “ 。 #"),
        ("emoji", "👩🏽‍🚀 🇳🇴 ❤ ❤\ufe0f 1\ufe0f\u20e3 ©\ufe0f"),
        ("other", "$ + © \0"),
    ],
)
def test_kinds_of_words(kind, tokens):
    splitter = lm.Splitter("words")
    assert splitter.split(tokens) == tokens.split()
    assert {splitter.types[number] for number in splitter.scan(tokens).ids} == {kind}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("unit", ["!", "a", " ", "\u0301", "🇳", "a.", "\0"])
def test_a_million_of_one_thing_is_no_trouble(style, unit):
    text = "wow" + unit * 1_000_000
    spans = lm.Splitter(style).scan(text)
    covered = int((spans.ends - spans.starts).sum())
    assert covered == (3 if unit == " " and style != "characters" else len(text))
