import textwrap

import pytest
from public_data import public_file

import lexmill as lm
from benchmarks.treebanks import f1, golden_cases, passed, sentence_cases


def assert_splits(marked, **options):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert lm.Splitter("sentences", **options).split(marked.replace("|", "")) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "See Fig. 3 and Lee et al. for more.| Then stop.",
        'He left.| "Wait," she said.',
        "Results|\n\nThe line is\nwrapped here.| Next.",
        "  Results |\r\n \t\r\n  the line is\r\nwrapped.|\r\nNext.\r\n",
        "Dr. J. R. Lee paid 3.50 to Acme Inc. on Jan. 5.| Ms. Day did not.",
        "The U.S. Army left the U.S.| It was No. 1.| No.| Nobody came.",
        "At 9 p.m. I slept.| Pens, ink, etc.| Paper too.",
        "It weighs 5 kg.| Bob weighs approx. twice that (e.g. Monday).",
        '"Stop!" Ann said.| "Why?" he asked.| "Because."| (He went.)| Done',
        "Well... I see . . . or not…| Fine?!| Yes (!) Bob [...] Lee.",
        "It fell.[12]| Rome rose.³| So it goes.",
        "Mail Ann.Lee@a.org or see https://a.org/?The.It.| Use os.Path here.",
        "great place.| would go again!| i loved it :)| Thanks! 👍🏽| I ❤ Rome.",
        "Steps:|\n1. Mix.| Stir well|\n2. Bake|\n- hot|\n- long| • cool",
        "a) red| b) blue",
        "1. Count from 1 to 2.| Then rest.",
        "He was aged\n25.| Then he left.",
        "Title\n=====|\nText here.",
        "今日は。|元気？|「はい。」と言った。|次",
        "यह घर है।| वह नहीं।| هل أنت؟| نعم.| Это дом.| Да.",
        "„Geh.“| Er ging.| « Oui. »| ¿Qué?",
    ],
)
def test_sentences(marked):
    assert_splits(marked)


@pytest.mark.parametrize("text", ["", " ", "\n\n", "\x1c\u2029"])
def test_white_space_is_no_sentence(text):
    assert lm.Splitter("sentences").split(text) == []


def test_options():
    assert_splits("Ask Insg.| Lee.| Go\non.")
    assert_splits("Ask Insg. Lee.| It is Insg.| We know.", abbreviations=["insg."])
    assert_splits("Ask Dr.|\nLee.| Go|\r\non|\rand on", split_lines=True)


def test_wrapping_a_story_moves_no_boundary():
    story = public_file("stories/the-verdict.txt").read_text(encoding="utf-8")
    flat = " ".join(story.replace(". . .", "...").split())
    splitter = lm.Splitter("sentences")
    for width in (20, 45, 72):
        wrapped = textwrap.fill(flat, width, break_long_words=False, break_on_hyphens=False)
        assert [s.replace("\n", " ") for s in splitter.split(wrapped)] == splitter.split(flat)


@pytest.mark.parametrize(("name", "least"), [("en_ewt-ud-dev", 85), ("en_pud-ud-test", 99.5)])
def test_agreement_with_treebanks(name, least):
    cases = sentence_cases(public_file(f"treebanks/{name}.conllu"))
    assert f1(lm.Splitter("sentences").split, cases) >= least


def test_golden_rules():
    cases = golden_cases(public_file("treebanks/golden-rules-en.json"))
    assert passed(lm.Splitter("sentences").split, cases) >= 48
