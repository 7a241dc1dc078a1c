"""Patterns that group digits from the right, and others of which only a part needs `regex`."""

import json
import random
import re
import time

import pytest
import tiktoken
from subword_texts import assert_same, oracle_for
from tokenizers import Regex
from tokenizers import pre_tokenizers as p

import lexmill as lm
from lexmill.subword.patterns.named import NAMED_PATTERNS
from lexmill.subword.pretokenize.pre_tokenizers import pre_tokenizer_stages
from lexmill.subword.stages import run
from tests.subword.test_components import BEHAVIORS, RAW_BYTES, build, split
from tests.subword.test_dialects import with_pattern

FROM_RIGHT = r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))"
BEFORE_GROUPS = r"(?=(\d{3})+(?!\d))"
WORDS = r" ?\p{L}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
O200K = NAMED_PATTERNS["o200k"]
ONE_PATTERN = O200K.replace(r"\p{N}{1,3}", rf"{FROM_RIGHT}|\p{{N}}{{1,2}}")
SEQUENCES = {
    "one pattern": [split(ONE_PATTERN)],
    "in groups": [split(rf"(?:\p{{L}}+|(?:{FROM_RIGHT})|(?:\s)(?:\s)|\(|[)])")],
    "removed gaps": [p.Split(Regex(ONE_PATTERN), "removed", invert=True)],
    "digits first": [split(FROM_RIGHT), split(O200K)],
    "digits first of three": [split(FROM_RIGHT), split("[中文]+"), split(O200K)],
    "digits last": [split(NAMED_PATTERNS["gpt2"]), split(FROM_RIGHT)],
    "word boundary": [split(r"\d{1,3}(?=(?:\d{3})*\b)"), split(O200K)],
    "superbpe, stage 1": [p.Digits(), split(f"{BEFORE_GROUPS}|{WORDS}")],
    "superbpe, stage 2": [p.Digits(), split(BEFORE_GROUPS)],
    "superbpe, then words": [split(r"\p{N}+"), split(BEFORE_GROUPS), split(WORDS)],
    "fewer numerals than digits": [split("[0-9]+"), split(f"{BEFORE_GROUPS}|{WORDS}")],
    "empty matches alone": [split(BEFORE_GROUPS)],
    "empty matches and words": [split(rf"{BEFORE_GROUPS}|\p{{L}}+|\s")],
    "all but the last group": [split(r"\d{1,3}(?=(\d{3})+(?!\d))|\s"), split(r"\p{L}+")],
}


def numeric_texts(count, seed=0):
    """The last has more parts than the kernel hands out at once."""
    rng = random.Random(seed)
    others = [*"aab_ ,.\n\né中²①", "  ", "'s", " the", "0x"]
    for length in [*rng.choices([1, 2, 5, 30], k=count), 2500]:
        digits = rng.choice(["0123456789", "12", "01٣७𝟗", "123²"])
        runs = ("".join(rng.choices(digits, k=rng.randrange(11))) for _ in range(length))
        yield "".join(rng.choice(others) * rng.randrange(3) + number for number in runs)


def stages_of(pre_tokenizer):
    return pre_tokenizer_stages(json.loads(pre_tokenizer.__getstate__()))


def assert_same_parts(pre_tokenizer, texts):
    for text, parts in zip(texts, run(stages_of(pre_tokenizer), texts), strict=True):
        expected = [part for part, _ in pre_tokenizer.pre_tokenize_str(text)]
        assert parts == expected, (pre_tokenizer.__getstate__(), text)


def tokenizer_json(name):
    return build("bytes", pre_tokenizer=p.Sequence([*SEQUENCES[name], RAW_BYTES]))


@pytest.mark.parametrize("name", SEQUENCES)
def test_ids_offsets_and_split_points(name):
    source = tokenizer_json(name)
    ours, texts = lm.Tokenizer(json.loads(source)), list(numeric_texts(150))
    assert_same(ours, oracle_for(source), [*texts, "a" + "1234567" * 1000 + " b"])
    stages = stages_of(p.Sequence(SEQUENCES[name]))
    assert not any(stage.scanner.fallbacks for stage in stages)

    points, text = ours.split_points(), texts[-1][:500] + " one two, three" * 5
    places = [place for place in range(len(text)) if points.holds(text, place)]
    assert places or name in ("superbpe, stage 2", "empty matches alone")
    [whole] = run(stages, [text])
    for place in places:
        left, right = run(stages, [text[:place], text[place:]])
        assert left + right == whole


def random_grouping(rng):
    digit = rng.choice([r"\d", "[0-9]", r"\p{N}", r"\p{Nd}", r"[\d²]"])
    size = rng.choice([1, 2, 3, 3, 4])
    group = rng.choice([f"{digit}{{{size}}}"] * 3 + [digit * size])
    repeated = f"{rng.choice(['(', '(?:', '(?>'])}{group}){rng.choice(['*', '+', '+', '*+', '+?'])}"
    usual = [f"(?!{digit})"] * 4 + [r"\b", "$", r"\z", r"\Z", r"(?:\P{N}|$)", r"(?!\p{N})", ","]
    end = rng.choice(usual * 3 + ["", "(?!1)", r"\B", "a|b", "ab", r"(?<=2)\D", "a)(?=1"])
    first = f"{digit}{{1,{size}}}"
    head = rng.choice([first, first, f"({first})", "", "", f"{digit}{{1,2}}", f" ?{first}"])
    others = [r"\p{L}+", r"\s+(?!\S)", r"a\d", r" ?\d+", "0x", first, f"{digit}+", r"\d", "a(?=b1)"]
    earlier, later = (rng.sample(others, rng.choice([0, 0, 1, 2])) for _ in range(2))
    return "|".join([*earlier, f"{head}(?={repeated}{end})", *later])


def test_random_spellings_and_near_misses():
    rng, texts = random.Random(0), list(numeric_texts(40))[:-1]
    grouped = 0
    for _ in range(500):
        pattern, behavior = random_grouping(rng), rng.choice(BEHAVIORS + ["isolated"] * 6)
        pre_tokenizer = p.Split(Regex(pattern), behavior, invert=rng.random() < 0.3)
        try:
            assert_same_parts(pre_tokenizer, texts)
        except (lm.RuleError, lm.TokenizerError) as error:
            assert re.search("can match empty text|a Split of its own", str(error))  # noqa: PT017
        else:
            grouped += stages_of(pre_tokenizer)[0].digit_groups is not None
    assert grouped > 100


@pytest.mark.parametrize(
    "pattern",
    [
        r"[0-9]{1,4}(?=([0-9]{4})*(?![0-9]))",
        r"\p{Nd}{1,2}(?=(?:\p{Nd}{2})*$)",
        r"\p{N}{1,3}(?=(?:\p{N}{3})*(?:\P{N}|$))",
        r"(\d{1,3})(?=(\d\d\d)+(?!\d))|\d+",
        r"(?=(?:\d{3})+\b)",
        rf"[\p{{L}}&&[^\p{{Han}}]]+|{FROM_RIGHT}",
    ],
)
def test_other_spellings_need_no_backtracking(pattern):
    [stage] = stages_of(split(pattern))
    assert not stage.scanner.fallbacks
    assert_same_parts(split(pattern), list(numeric_texts(60)))


@pytest.mark.parametrize("behavior", BEHAVIORS)
def test_each_group_is_a_delimiter(behavior):
    for invert in (False, True):
        pre_tokenizer = p.Split(Regex(rf"{FROM_RIGHT}|\s"), behavior, invert)
        assert_same_parts(pre_tokenizer, list(numeric_texts(30)))


@pytest.mark.parametrize("behavior", BEHAVIORS)
@pytest.mark.parametrize(
    ("pattern", "slow_rules"),
    [
        (r"\p{L}+|\d+(?=, )|\d|\s+", [r"\d+(?=, )"]),
        (r"[|(]|(\d)\1+|\w", [r"(\d)\1+"]),
        (r"(a)b|(\d)\2+|\S", [r"(a)b|(\d)\2+|\S"]),
    ],
)
def test_only_the_alternative_that_needs_regex_gets_it(pattern, slow_rules, behavior):
    for invert in (False, True):
        pre_tokenizer = p.Split(Regex(pattern), behavior, invert)
        assert_same_parts(pre_tokenizer, list(numeric_texts(30)))
        [stage] = stages_of(pre_tokenizer)
        assert [stage.patterns[kind] for kind in stage.scanner.fallbacks] == slow_rules


@pytest.mark.parametrize("other", [r"(?u)[\xZZ]", r"(?u)\p{Foo}", "a{%s}" % ("9" * 5000), "a*"])
def test_a_bad_alternative_beside_the_digits_is_refused(other):
    with pytest.raises(lm.TokenizerError, match="the pattern"):
        with_pattern(f"{other}|{FROM_RIGHT}", "pre_tokenizer")


def test_a_flag_of_an_earlier_release_reaches_later_alternatives():
    pattern = {"Regex": r"(?u)(?i)a(?=bc)|d"}
    stages = pre_tokenizer_stages({"type": "Split", "pattern": pattern, "behavior": "Removed"})
    assert list(run(stages, ["ABC D"])) == [["BC "]]


@pytest.mark.parametrize("name", SEQUENCES)
def test_a_million_digits_take_linear_time(name):
    ours = lm.Tokenizer(json.loads(tokenizer_json(name)))
    start = time.process_time()
    for text in ("7" * 1_000_000, "٣" * 1_000_000 + "a"):
        assert ours.count(text) > 300_000
    assert time.process_time() - start < 20


@pytest.mark.filterwarnings("ignore:the vocabulary is smaller")
@pytest.mark.parametrize("pattern", [ONE_PATTERN, f"{BEFORE_GROUPS}|{WORDS}"])
def test_training(pattern, tmp_path):
    ours = lm.Tokenizer.train(["1234 1234 1234"], vocab_size=300, pattern=pattern)
    assert {ours.id_to_bytes(n) for n in ours.encode("1234")} == {b"1", b"234"}

    texts = list(numeric_texts(100))
    ours = lm.Tokenizer.train(texts, vocab_size=900, pattern=pattern)
    assert_same(ours, oracle_for(json.dumps(ours.to_dict())), texts)
    if pattern == ONE_PATTERN:
        ours.save(tmp_path / "a.tiktoken")
        ranks = {ours.id_to_bytes(number): number for number in range(1, ours.vocab_size)}
        oracle = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
        loaded = lm.Tokenizer.load(tmp_path / "a.tiktoken", pattern=pattern)
        assert loaded.encode_batch(texts).tolist() == list(map(oracle.encode, texts))


def test_enclosing_groups_do_not_hide_the_alternative():
    [stage] = stages_of(p.Sequence(SEQUENCES["in groups"]))
    assert stage.digit_groups.size == 3


def test_a_refusal_of_the_look_ahead_names_its_conditions():
    source = build("bytes", pre_tokenizer=p.Sequence([split(rf"{BEFORE_GROUPS}|\w+"), RAW_BYTES]))
    with pytest.raises(lm.TokenizerError, match="a Split of its own"):
        lm.Tokenizer(json.loads(source))
