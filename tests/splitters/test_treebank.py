import pytest
from public_data import public_file

import lexmill as lm
from benchmarks.treebanks import f1, word_cases


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("We don’t know", "We do n’t know"),
        ("isn't/wasn't", "is n't / was n't"),
        ("I'M SURE YOU CAN'T, Ann's dog'll", "I 'M SURE YOU CA N'T , Ann 's dog 'll"),
        ("shouldn't've, won't, cannot", "should n't 've , wo n't , can not"),
        ("gonna dunno y'all 'tis dont", "gon na du n no y' all 't is do nt"),
        ("user id, we wed, its ill", "user id , we wed , its ill"),
        ("O'Neil's dogs' o'clock ma'am", "O'Neil 's dogs ' o'clock ma'am"),
        ("the U.S.'s co-worker's 'sad' café’s", "the U.S. 's co-worker 's ' sad ' café ’s"),
        ('Say "hi" now', 'Say " hi " now'),
        ("ok 👩🏽‍🚀🇳🇴!", "ok 👩🏽‍🚀 🇳🇴 !"),
        ("well-known e-mail, mid-1980s F-16", "well - known e-mail , mid-1980s F-16"),
        ("Dr. J. Lee, Ph.D., left at 5pm.", "Dr. J. Lee , Ph.D. , left at 5 pm ."),
        ("He sat. It was ill. So was I. No. Jan.", "He sat . It was ill . So was I . No . Jan ."),
        ("$1,200.50 (12%) or 1,2,3 in 1990-95", "$ 1,200.50 ( 12 % ) or 1 , 2 , 3 in 1990 - 95"),
        ("wait...what?! no--_yes_", "wait ... what ?! no -- _ yes _"),
        ("(see https://a.org/b_(c)?d=1).", "( see https://a.org/b_(c)?d=1 ) ."),
        ("<josé.p+x@mail.co.uk>, end.Next", "< josé.p+x@mail.co.uk > , end . Next"),
        ("\ufeffकिताब re\u0301sume\u0301 hy\u00adphen", "किताब re\u0301sume\u0301 hy\u00adphen"),
    ],
)
def test_words(text, words):
    assert lm.Splitter("treebank").split(text) == words.split()


@pytest.mark.parametrize(
    ("kind", "tokens"),
    [
        ("word", "cat AT&T non-stop MP3 3D snake_case notes.txt C++ 中文"),
        ("clitic", "'s ’ll n't"),
        ("abbreviation", "Mr. e.g. U.S. etc. Jan. J. a.m."),
        ("number", "7 3.14 1,000 .5 10:30 1/2 3rd 1990s '90s 555-0134 ½"),
        ("date", "2024-02-29 2/29/2024 29.02.2024 29-Feb-24 2024-02-29T10:00:00Z"),
        ("money", "$ US$ € ¥"),
        ("url", "https://a.org/b?c=d www.a.pl example.com/x"),
        ("email", "ann.lee@example.org"),
        ("mention", "@ann_1"),
        ("hashtag", "#NoFilter2"),
        ("emoticon", ":) ;-) :D <3 ^_^"),
        ("emoji", "👩🏽‍🚀 🇳🇴 1\ufe0f\u20e3"),
        ("punctuation", ". ... ?! -- “ 。 %"),
        ("other", "+ = © \0"),
    ],
)
def test_kinds(kind, tokens):
    splitter = lm.Splitter("treebank")
    assert splitter.split(tokens) == tokens.split()
    assert {splitter.types[number] for number in splitter.scan(tokens).ids} == {kind}


def test_a_cut_word_has_a_kind_and_a_place_for_each_piece():
    splitter = lm.Splitter("treebank")
    spans = splitter.scan("😀 don’t")
    assert [splitter.types[number] for number in spans.ids] == ["emoji", "word", "clitic"]
    assert (spans.starts.tolist(), spans.ends.tolist()) == ([0, 2, 4], [1, 4, 7])


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        (
            {"keep_contractions": True},
            "I'd've gonna O'Neil's U.S.'s ex-wife's well-fed",
            "I'd've gonna O'Neil's U.S.'s ex-wife's well - fed",
        ),
        (
            {"keep_hyphenated": True},
            "a 10-year-old's well-fed O'Neil-Lee--1990-95",
            "a 10-year-old 's well-fed O'Neil-Lee -- 1990 - 95",
        ),
        ({"abbreviations": ["Zool.", "z.B"]}, "zool. z.B. ZOOL.", "zool . z.B. ZOOL."),
        (
            {"exceptions": ["Yahoo!", "cannot", "sort|a", "wha|t’|cha", "(x)", "->"]},
            "Yahoo! yahoo! Cannot Sorta sortable what'cha f(x)y",
            "Yahoo! yahoo ! Cannot Sort a sortable wha t' cha f (x) y",
        ),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_options(options, text, words):
    assert lm.Splitter("treebank", **options).split(text) == words.split()


def test_the_vectorizer_counts_the_same_words():
    vectorizer = lm.Vectorizer("treebank", ngram_range=(2, 2)).fit(["We don’t... Dr. Lee does"])
    assert list(vectorizer.get_feature_names_out()) == ["do n’t", "dr. lee", "lee does", "we do"]


@pytest.mark.parametrize(("name", "least"), [("en_ewt-ud-dev", 98.5), ("en_pud-ud-test", 99.7)])
def test_agreement_with_treebanks(name, least):
    cases = word_cases(public_file(f"treebanks/{name}.conllu"))
    assert f1(lm.Splitter("treebank").split, cases) >= least
