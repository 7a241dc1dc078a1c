"""Patterns split as in the library that they were written for, or are refused."""

# ruff: noqa: SIM905
import random
import re

import pytest
import regex
import tiktoken
import tokenizers

import lexmill as lm
from lexmill.subword.patterns.dialects import from_oniguruma, to_oniguruma
from lexmill.subword.patterns.named import NAMED_PATTERNS
from lexmill.subword.stages import ReplaceStage, run

LETTERS = [
    *"aabeEfiIkKlpLsssStt19_ \n\n\r\t-^]&<{},.#\x08\x1b\x1c\x85\xa0\u2028",
    *"éÉÃ©ßẞſİıﬁﬆ\u212aσςΣǅŉʼn\u0345ι²½٣\u0301\u200d中あЖ🍵",
]
CHARACTERS = [
    *"abefiIkKlssSt1_ -,<}&#éßſİıσǅŉι中🍵",
    *r"\n \r \t \e \- \. \] \^ \< \x73 \xE9 \xC3\xA9 \x{E9} \u00e9 \U0001F375 \011 \0 \é".split(),
]
CLASSES = r"""\d \D \s \S \w \W \h \H \p{L} \P{L} \p{^L} \pL \PN \p{Lu} \p{Ll} \P{Lu} \p{M} \p{Han}
\p{Greek} \p{Letter} \p{sc=Han} \p{Alphabetic} \p{Lowercase} \p{Punct} \p{Word}
\P{Word} \p{Alnum} \p{XDigit} \p{Graph} \p{InBasicLatin} \p{IsHan}""".split()
MEMBERS = [*CHARACTERS, *CLASSES, *r"a-f A-Z r-t \x00-\x7f \xC0-\xFF - ^ ] \b && -- ~~".split()]
SPECIALS = r". . ^ $ \A \z \Z \b \B \N \O \R \X \K \G \1 \1 \y { {,} (?i) (?-i) (?x) (?#a)".split()
OPENINGS = "( ( (?: (?: (?i: (?i: (?-i: (?m: (?s: (?x: (?> (?= (?! (?<= (?<! (?<n> (?P<m>".split()
COUNTS = "? * + + ?? *? +? ?+ *+ ++ {2} {1,2} {,2} {2,} {2}? {1,2}? {1,2}+ {2}+ {0,2}+ +*".split()


def random_set(generator, depth=0):
    members = (
        random_set(generator, depth + 1)
        if depth < 2 and generator.random() < 0.15
        else generator.choice(MEMBERS)
        for _ in range(generator.randint(1, 4))
    )
    return f"[{'^' * (generator.random() < 0.3)}{''.join(members)}]"


def random_pattern(generator, depth=0):
    def atom():
        kind = generator.choices(range(5), [5, 3, 3, 2, 3 * (depth < 2)])[0]
        if kind == 4:
            return f"{generator.choice(OPENINGS)}{random_pattern(generator, depth + 1)})"
        if kind == 3:
            return random_set(generator)
        return generator.choice([CHARACTERS, CLASSES, SPECIALS][kind])

    def branch():
        atoms = [atom() for _ in range(generator.choice([1, 1, 2, 2, 3]))]
        return "".join(a + generator.choice(COUNTS) * (generator.random() < 0.3) for a in atoms)

    flags = "(?i)" * (not depth and generator.random() < 0.25)
    return flags + "|".join(branch() for _ in range(generator.choice([1, 1, 2])))


def random_texts(seed):
    generator = random.Random(seed)
    pools = [LETTERS, LETTERS, *(generator.sample(LETTERS, 5) for _ in range(8))]
    texts = ["".join(generator.choices(pool, k=25)) for pool in pools]
    return [*texts, "".join(LETTERS) + "\n\n", "ss sS st ffi fi ʼn ſs sß a\r\nb\n"]


def ours_marked(pattern, texts):
    """Each text with a bar in the place of each match."""
    stage = ReplaceStage(from_oniguruma(pattern), "|")
    return ["".join(pieces) for pieces in run([stage], texts)]


def oniguruma_marked(pattern, texts):
    return list(
        map(tokenizers.normalizers.Replace(tokenizers.Regex(pattern), "|").normalize_str, texts)
    )


def ours_matches(pattern, texts):
    scanner = ReplaceStage(from_oniguruma(pattern), "").scanner
    spans = map(scanner.scan, texts)
    return [[s.text[a:b] for a, b in zip(s.starts, s.ends, strict=True)] for s in spans]


def tiktoken_matches(pattern, texts):
    """Any part of a text is a token, so each match becomes one."""
    found = []
    parts = {t[a:b].encode() for t in texts for b in range(len(t) + 1) for a in range(b)}
    ranks = {part: rank for rank, part in enumerate(parts)}
    encoding = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    for text in texts:
        found.append([encoding.decode([rank]) for rank in encoding.encode_ordinary(text)])
    return found


def owners_answer(matches, pattern, texts):
    """None if the owner refuses the pattern, or gives up on a text."""
    try:
        return matches(pattern, texts)
    except BaseException as error:  # A panic in Rust is no Exception.
        if isinstance(error, KeyboardInterrupt):
            raise
        return None


def test_random_patterns_of_a_tokenizer_json():
    generator, compared = random.Random(1), 0
    for seed in range(1200):
        pattern, texts = random_pattern(generator), random_texts(seed)
        try:
            ours = ours_marked(pattern, texts)
        except ValueError:
            continue
        if theirs := owners_answer(oniguruma_marked, pattern, texts):
            assert ours == theirs, pattern
            compared += 1
    assert compared > 350


def test_random_patterns_of_a_rank_file():
    generator, compared = random.Random(2), 0
    for seed in range(400):
        pattern, texts = random_pattern(generator), random_texts(seed)
        try:
            saved = to_oniguruma(pattern)
            ours = ours_matches(saved, texts)
        except ValueError:
            continue
        assert ours_marked(saved, texts) == oniguruma_marked(saved, texts), pattern
        if theirs := owners_answer(tiktoken_matches, pattern, texts):
            assert ours == theirs, pattern
            compared += 1
    assert compared > 120


UPPER, LOWER = r"\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}", r"\p{Ll}\p{Lm}\p{Lo}\p{M}"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
# Shapes that published models use, which mean the same in both dialects.
PUBLISHED = [
    *NAMED_PATTERNS.values(),
    rf"[^\r\n\p{{L}}\p{{N}}]?[{UPPER}]*[{LOWER}]+|\p{{N}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{SPACES}",
    rf"[\p{{Han}}]+|[{UPPER}&&[^\p{{Han}}]]*[{LOWER}&&[^\p{{Han}}]]+(?i:'s|'t|'re|'ll)?|{SPACES}",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+""",
    r"\s?[!-/:-~！-／：-～‘-‟　-。]+|[一-龥぀-ゟ゠-ヿ]+",
    r" ?[^(\s|[.,!?…。，、।۔،])]+",
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\s*[\r\n]",
    r"<\|startoftext\|>|(?:\p{L}\p{M}*(?: \p{L}\p{M}*)*)+|\d{1,3}(?=(?:\d{3})*\z)",
]


@pytest.mark.parametrize("pattern", PUBLISHED)
def test_a_published_pattern_is_saved_as_it_is(pattern):
    texts = [*random_texts(0), "it's I'LL 'ſ 1234567 中文a"]
    assert to_oniguruma(pattern) == pattern
    assert ours_marked(pattern, texts) == oniguruma_marked(pattern, texts)
    assert ours_matches(pattern, texts) == tiktoken_matches(pattern, texts)


def with_pattern(pattern, part):
    kinds = {"pre_tokenizer": "Split", "normalizer": "Replace", "decoder": "Replace"}
    options = {"behavior": "Isolated"} if kinds[part] == "Split" else {"content": "|"}
    model = {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}
    spec = {"type": kinds[part], "pattern": {"Regex": pattern}, **options}
    return lm.Tokenizer({"model": model, part: spec})


@pytest.mark.parametrize(
    "pattern",
    r"[\W] [^\W\d_]+ \N (?i)ss (?i)first (?i)i (?i)[\w]b a(?i)b|e s{,2}t{e<=1} \R".split(),
)
def test_what_oniguruma_reads_in_its_own_way(pattern):
    texts = [*random_texts(0), "firﬆ ﬁrst ssb aB ae e st{e<=1}"]
    assert ours_marked(pattern, texts) == oniguruma_marked(pattern, texts)


@pytest.mark.parametrize("part", ["pre_tokenizer", "normalizer", "decoder"])
@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (r"\pL", r"write \\p\{L\}"),
        (r"a\Kb", r"\\K in the pattern"),
        (r"\xC3\xA9", r"write \\x\{C3\}"),
        (r"(?x)\xC3\xA9 # \xE9", r"write \\x\{C3\}"),
        (r"[\x80-\xff]", r"write \\x\{80\}"),
        (r"(?i)ß", "write each as a set"),
        (r"\p{PosixPunct}", "general category or a script"),
        (r"(?:a*)+b", "can match empty text"),
        (r"(a)\1|(?=b)", "a match of empty text"),
    ],
)
def test_what_is_not_known_to_mean_the_same_is_refused(pattern, message, part):
    with pytest.raises(lm.TokenizerError, match=f"{part}: .*{message}"):
        with_pattern(pattern, part)


@pytest.mark.parametrize("pattern", [r"[\xC0-\xFF]+", r"(?P<name>[À-ÿ]+)", r"[\p{sc=Latin}&&À-ÿ]+"])
def test_patterns_that_only_an_earlier_release_saved(pattern):
    assert ours_marked(pattern, ["déjà"]) == ["d|j|"]


@pytest.mark.parametrize(
    "pattern",
    r"[\p{L}--\p{Han}]+ \pL+ [^\W\d]+ [\xC0-\xFF]+ (?i)ss|st|\p{Lu} \p{sc=Greek}+ .\Z".split(),
)
@pytest.mark.filterwarnings("ignore:the vocabulary is smaller")
def test_a_pattern_means_the_same_in_each_file_that_training_saves(pattern, tmp_path):
    pattern, texts = f"{pattern}|(?s:.)", random_texts(3)
    ours = lm.Tokenizer.train(texts, vocab_size=2000, pattern=pattern)
    expected = ours.encode_batch(texts).tolist()
    ours.save(tmp_path / "a.json")
    oracle = tokenizers.Tokenizer.from_file(str(tmp_path / "a.json"))
    assert [oracle.encode(text).ids for text in texts] == expected

    ours.save(tmp_path / "a.tiktoken")
    ranks = {ours.id_to_bytes(number): number for number in range(1, ours.vocab_size)}
    encoding = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    assert list(map(encoding.encode, texts)) == expected
    loaded = lm.Tokenizer.load(tmp_path / "a.tiktoken", pattern=pattern)
    assert loaded.encode_batch(texts).tolist() == expected


@pytest.mark.parametrize(
    "name",
    "Alnum Word ^Word XDigit Blank Graph Print InCJKUnifiedIdeographs In_Basic_Latin".split(),
)
def test_posix_properties_and_blocks(name):
    texts = ["".join(LETTERS)]
    for pattern in (rf"\p{{{name}}}", rf"[a\P{{{name}}}]"):
        assert ours_marked(pattern, texts) == oniguruma_marked(pattern, texts)


@pytest.mark.parametrize("pattern", [r"\X", r"(?m:.)\X", r"\X\p{M}"])
def test_grapheme_clusters(pattern):
    generator = random.Random(0)
    letters = "a\r\n\x00\u0301\u200d\u200d👩👩🇩🇪\u0600\u1100\u1161\u11a8가각क\u094d\u093f"
    texts = ["".join(generator.choices(generator.sample(letters, 4), k=9)) for _ in range(1500)]
    assert ours_marked(pattern, texts) == oniguruma_marked(pattern, texts)


@pytest.mark.parametrize(
    "pattern", r"\xC3\xA9|\xE9 (?u)\b\w\w+\b (?a)\w+ \p{IsHan} \p{scx=Han} \p{L&} [[\]]|a".split()
)
def test_what_oniguruma_refuses_and_an_earlier_release_saved(pattern):
    texts = ["the café Ã© 中、"]
    assert owners_answer(oniguruma_marked, pattern, texts) is None
    assert ours_marked(pattern, texts) == [regex.sub(pattern, "|", texts[0])]


@pytest.mark.parametrize(
    "pattern",
    [
        *r"""(?u)\b\w\w+\b (?i)'s|'t|\p{L}+|\P{L} \X \p{IsHan} \p{scx=Han}+ \p{L&}+ \p{Alnum}+
        [^\p{InGreek}a]+ \p{Word}+ \P{XDigit}+ (?a)\w+ (?a)\b[^\W\d]\S (?m)^.|.$""".split(),
        re.compile(r"(?i)k\w | \d  # one digit", re.ASCII | re.VERBOSE),
        re.compile(r"^a.|.$", re.MULTILINE | re.DOTALL),
        regex.compile(r"[\p{L}--\p{Lu}]+", regex.V1),
    ],
)
@pytest.mark.filterwarnings("ignore:the vocabulary is smaller")
def test_training_takes_pythons_patterns(pattern):
    texts = [*random_texts(4), "Ka \u212aa ké 、\na\n"]
    tokenizer = lm.Tokenizer.train(texts, vocab_size=300, pattern=pattern)
    saved = tokenizer.to_dict()["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    # Whether this mark is a letter when case is ignored is a matter on which we follow tiktoken.
    texts = [text.replace("\u0345", "") for text in texts]
    compiled = regex.compile(pattern) if isinstance(pattern, str) else pattern
    expected = [compiled.sub("|", text) for text in texts]
    assert ours_marked(saved, texts) == oniguruma_marked(saved, texts) == expected
