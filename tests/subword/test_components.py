"""Small generated tokenizers, which cover each component and option, against `tokenizers`."""

import functools
import json
import random

import pytest
import tokenizers
from public_data import hub_file
from subword_texts import assert_same, oracle_for, random_texts
from tokenizers import AddedToken, Regex, decoders, models, processors, trainers
from tokenizers import normalizers as n
from tokenizers import pre_tokenizers as p

import lexmill as lm
from lexmill.subword.characters import BYTE_CHARACTERS
from lexmill.subword.formats import metadata
from lexmill.subword.normalize.normalizers import normalizer_stages
from lexmill.subword.patterns.named import NAMED_PATTERNS
from lexmill.subword.stages import run

pytestmark = pytest.mark.usefixtures("each_path")

BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
BEHAVIORS = ["removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous"]
SPECIALS = ["<unk>", "<s>", "</s>"]
RAW_BYTES = p.ByteLevel(add_prefix_space=False, use_regex=False)
LLAMA2 = n.Sequence([n.Prepend("▁"), n.Replace(" ", "▁")])
LLAMA_DECODER = decoders.Sequence(
    [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1)]
)


def build(kind="bpe", added=(), seed=1, options=None, **parts):
    """Train a tokenizer with these parts on random text, and return its tokenizer.json."""
    options = {"unk_token": "<unk>", **(options or {})}
    shared = {"vocab_size": 700, "special_tokens": SPECIALS, "show_progress": False}
    if kind in ("bpe", "bytes"):
        affixes = {key: value for key, value in options.items() if key.endswith("fix")}
        alphabet = {"initial_alphabet": list(BYTE_CHARACTERS)} if kind == "bytes" else {}
        alphabet = alphabet or {"limit_alphabet": 120}
        model, trainer = models.BPE(**options), trainers.BpeTrainer(**shared, **affixes, **alphabet)
    elif kind == "wordpiece":
        model, trainer = models.WordPiece(**options), trainers.WordPieceTrainer(**shared)
    elif kind == "wordlevel":
        model, trainer = models.WordLevel(**options), trainers.WordLevelTrainer(**shared)
    else:
        shared["vocab_size"] = 2000
        model, trainer = models.Unigram(), trainers.UnigramTrainer(**shared, unk_token="<unk>")
    tokenizer = tokenizers.Tokenizer(model)
    for name, part in parts.items():
        setattr(tokenizer, name, part)
    texts = [text.replace("<", "") for text in random_texts(150, seed)]
    tokenizer.train_from_iterator(texts, trainer)
    spec = json.loads(tokenizer.to_str())
    if options.get("byte_fallback"):
        vocabulary = spec["model"]["vocab"]
        spec["model"]["byte_fallback"] = True
        if kind == "unigram":
            vocabulary += [[token, 0.0] for token in BYTES]
        else:
            vocabulary.update({token: len(vocabulary) + i for i, token in enumerate(BYTES)})
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(spec))
    tokenizer.add_tokens(list(added))
    return tokenizer.to_str()


def check(source, extra=()):
    ours = lm.Tokenizer(json.loads(source))
    assert_same(ours, oracle_for(source), random_texts(250, 2, extra))
    return ours


@functools.cache
def precompiled():
    return tokenizers.Tokenizer.from_file(str(hub_file("google-t5/t5-small"))).normalizer


CHARACTER_NORMALIZERS = {
    "nfc": n.NFC,
    "nfd": n.NFD,
    "nfkc": n.NFKC,
    "nfkd": n.NFKD,
    "lowercase": n.Lowercase,
    "strip accents": n.StripAccents,
    "nmt": n.Nmt,
    "bert": n.BertNormalizer,
    "bert cased": lambda: n.BertNormalizer(lowercase=False),
    "precompiled": precompiled,
}
NORMALIZERS = {
    **CHARACTER_NORMALIZERS,
    "bert uncleaned": lambda: n.BertNormalizer(False, False, True, False),
    "bert with accents": lambda: n.BertNormalizer(strip_accents=False),
    "bytes": n.ByteLevel,
    "strip": n.Strip,
    "strip left": lambda: n.Strip(right=False),
    "strip right": lambda: n.Strip(left=False),
    "prepend": lambda: n.Prepend("▁x"),
    "replace": lambda: n.Replace("``", '"'),
    "replace by more": lambda: n.Replace("e", "é!"),
    "delete": lambda: n.Replace(Regex(r"\s+"), ""),
    "squeeze": lambda: n.Replace(Regex(" {2,}"), "▁"),
    "albert": lambda: n.Sequence([n.Replace("''", '"'), n.NFKD(), n.StripAccents(), n.Lowercase()]),
}


@pytest.mark.parametrize("name", NORMALIZERS)
def test_normalizer(name):
    check(build(normalizer=NORMALIZERS[name](), pre_tokenizer=p.Metaspace(prepend_scheme="first")))


@pytest.mark.parametrize("pattern", ["(?<!\n)^", r"\A"])
def test_a_replacement_at_the_start(pattern):
    source = build(normalizer=n.Sequence([n.Replace(Regex(pattern), "▁"), n.Replace(" ", "▁")]))
    ours, oracle = lm.Tokenizer(json.loads(source)), oracle_for(source)
    for text in random_texts(100):
        assert ours.encode(text, allow_special=True) == oracle.encode(text).ids, ascii(text)


@pytest.mark.parametrize("name", CHARACTER_NORMALIZERS)
def test_every_code_point(name):
    oracle = CHARACTER_NORMALIZERS[name]()
    # Planes 4 to 13 are unassigned and 15 and 16 private, so a sample stands for them.
    points = [*range(0xD800), *range(0xE000, 0x40000), *range(0xE0000, 0xE1000)]
    characters = list(map(chr, [*points, *range(0x40000, 0x110000, 257), 0x10FFFF]))
    texts = ["a".join(characters[i : i + 64]) for i in range(0, len(characters), 64)]
    stages = normalizer_stages(json.loads(oracle.__getstate__()))
    for text, pieces in zip(texts, run(stages, texts), strict=True):
        assert "".join(pieces) == oracle.normalize_str(text), ascii(text)


def split(pattern, behavior="isolated", invert=False):
    return p.Split(Regex(pattern), behavior, invert)


PRE_TOKENIZERS = [
    None,
    p.BertPreTokenizer(),
    p.Whitespace(),
    p.WhitespaceSplit(),
    p.CharDelimiterSplit("-"),
    p.Digits(),
    p.Digits(individual_digits=True),
    p.FixedLength(3),
    p.Split(" ", "merged_with_previous"),
    p.Split(".", "removed"),
    *(p.Punctuation(behavior) for behavior in BEHAVIORS),
    *(split(r"[aeé]|\s+", behavior, invert) for behavior in BEHAVIORS for invert in (False, True)),
    *(
        p.Sequence([*before, p.Metaspace(prepend_scheme=scheme, split=splits)])
        for scheme in ("always", "first", "never")
        for splits in (False, True)
        for before in ([], [p.WhitespaceSplit()], [p.Digits()])
    ),
    p.Sequence([p.Metaspace("_"), p.Punctuation()]),
    p.Sequence([p.Digits(), p.Punctuation(), split(r"[a-e](?=\S)|\s+(?!\S)|(?i:t.)")]),
    p.Sequence([p.Digits(True), split(r"\w++$|\b\S")]),
    *map(split, [r"^\w+|\W$", r"\h+|\x{4E2D}.", r"[\w[.,]]+", r"\d{1,2}+", r"(?m:a.)|\s\Z"]),
    split(r" ?[^(\s|[.,!?…。，、।۔،])]+"),
    split(r"[\p{Han}]+|[\p{Lu}\p{Lo}&&[^\p{Han}]]*[\p{Ll}&&[^ae]&&[a-t]]+"),
    *map(split, [r"[^a-z&&[^e]]+", r"[.[^\s\p{L}]]+|[^[^]a]]", r"[a^[\^b]]+", ""]),
    split(r"(\p{L})\1|(?<=th)e"),
]


@pytest.mark.parametrize("pre_tokenizer", PRE_TOKENIZERS, ids=lambda part: str(part)[:70])
def test_pre_tokenizer(pre_tokenizer):
    check(build(pre_tokenizer=pre_tokenizer))


BYTE_LEVELS = {
    "gpt2": {"pre_tokenizer": p.ByteLevel(add_prefix_space=False)},
    "prefix space": {"pre_tokenizer": p.ByteLevel(add_prefix_space=True)},
    "uncut": {"pre_tokenizer": RAW_BYTES},
    "llama 3": {
        "pre_tokenizer": p.Sequence([split(NAMED_PATTERNS["llama3"]), RAW_BYTES]),
        "options": {"ignore_merges": True},
    },
    "qwen": {
        "normalizer": n.NFC(),
        "pre_tokenizer": p.Sequence([split(NAMED_PATTERNS["qwen2"]), RAW_BYTES]),
    },
    "falcon": {
        "pre_tokenizer": p.Sequence(
            [p.Punctuation("contiguous"), p.ByteLevel(False), p.Digits(), split("[0-9][0-9][0-9]")]
        )
    },
    "clip": {
        "normalizer": n.Sequence([n.NFC(), n.Replace(Regex(r"\s+"), " "), n.Lowercase()]),
        "pre_tokenizer": p.Sequence(
            [split(r"'s|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+", "removed", True), p.ByteLevel(False)]
        ),
        "options": {"end_of_word_suffix": "</w>"},
    },
    "prefix on each piece": {"pre_tokenizer": p.Sequence([p.Digits(), p.ByteLevel(True)])},
}


@pytest.mark.parametrize("name", BYTE_LEVELS)
@pytest.mark.parametrize("first_space", [False, True])
def test_byte_level(name, first_space):
    trimming = processors.ByteLevel(add_prefix_space=first_space, trim_offsets=True)
    check(
        build("bytes", decoder=decoders.ByteLevel(), post_processor=trimming, **BYTE_LEVELS[name])
    )


FALLBACK = {"byte_fallback": True, "fuse_unk": True}
MODELS = {
    "llama 2": {"normalizer": LLAMA2, "options": FALLBACK, "decoder": LLAMA_DECODER},
    "mistral": {
        "pre_tokenizer": p.Metaspace(prepend_scheme="first", split=False),
        "options": FALLBACK,
        "decoder": LLAMA_DECODER,
    },
    "gemma": {
        "normalizer": n.Replace(" ", "▁"),
        "pre_tokenizer": p.Split(" ", "merged_with_previous"),
        "options": FALLBACK,
        "added": [AddedToken(text, normalized=False) for text in ("\n", "\n\n", "▁▁", "<b>")],
    },
    "fused unknowns": {"normalizer": LLAMA2, "options": {"fuse_unk": True}},
    "no unknown": {"pre_tokenizer": p.Whitespace(), "options": {"unk_token": None}},
    "prefix": {"pre_tokenizer": p.Whitespace(), "options": {"continuing_subword_prefix": "##"}},
    "suffix": {
        "pre_tokenizer": p.Whitespace(),
        "options": {"end_of_word_suffix": "</w>"},
        "decoder": decoders.BPEDecoder(),
    },
    "wordpiece": {"kind": "wordpiece", "pre_tokenizer": p.Whitespace()},
    "short wordpiece": {
        "kind": "wordpiece",
        "pre_tokenizer": p.WhitespaceSplit(),
        "options": {"max_input_chars_per_word": 4},
        "decoder": decoders.WordPiece(cleanup=False),
    },
    "wordlevel": {"kind": "wordlevel", "pre_tokenizer": p.Whitespace()},
    "unigram": {"kind": "unigram", "pre_tokenizer": p.Metaspace(), "decoder": decoders.Metaspace()},
    "uncut unigram": {"kind": "unigram", "normalizer": LLAMA2},
    "unigram with bytes": {"kind": "unigram", "pre_tokenizer": p.Metaspace(), "options": FALLBACK},
    "unigram of bytes": {"kind": "unigram", "pre_tokenizer": p.ByteLevel()},
}


@pytest.mark.parametrize("name", MODELS)
def test_model(name):
    check(build(**MODELS[name]))


def test_a_letter_in_the_place_of_its_byte():
    spec = json.loads(build(**MODELS["gemma"]))
    vocabulary = spec["model"]["vocab"]
    assert "a" in vocabulary
    vocabulary["<spare>"] = vocabulary.pop("<0x61>")
    check(json.dumps(spec))


def test_metaspace_options_that_are_null():
    spec = json.loads(build(pre_tokenizer=p.Metaspace()))
    spec["pre_tokenizer"] |= {"add_prefix_space": None, "split": None}
    check(json.dumps(spec))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("ignore_merges", [False, True])
def test_merges_in_any_order(seed, ignore_merges):
    """Shuffled merges leave tokens out of reach, and let neighbours break up characters."""
    pre_tokenizer = p.Sequence([p.Split("\n", "isolated"), RAW_BYTES])
    spec = json.loads(build("bytes", seed=seed, pre_tokenizer=pre_tokenizer))
    merges = spec["model"]["merges"]
    generator = random.Random(seed)
    for _ in range(10 * seed**2):
        merges.insert(
            generator.randrange(len(merges)), merges.pop(generator.randrange(len(merges)))
        )
    spec["model"]["ignore_merges"] = ignore_merges
    source = json.dumps(spec)
    words = [decoders.ByteLevel().decode([token]) for token in spec["model"]["vocab"]]
    assert_same(check(source), oracle_for(source), random_texts(150, seed) + words)


@pytest.mark.parametrize(
    "decoder",
    [
        decoders.WordPiece(),
        decoders.Metaspace(prepend_scheme="never"),
        decoders.Metaspace(prepend_scheme="first"),
        decoders.ByteFallback(),
        decoders.Fuse(),
        decoders.Strip("▁", 2, 0),
        decoders.Replace(Regex("[▁a]+"), "_"),
        decoders.Sequence([]),
        decoders.Sequence([decoders.ByteFallback(), decoders.Metaspace()]),
        decoders.Sequence([decoders.Fuse(), decoders.Replace("e▁", "!"), decoders.ByteFallback()]),
        decoders.Sequence([decoders.ByteLevel(), decoders.Replace("▁", " ")]),
    ],
    ids=str,
)
def test_decoder(decoder):
    check(build(pre_tokenizer=p.Metaspace(), options=FALLBACK, decoder=decoder))


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("style", ["bytes", "llama"])
def test_added_tokens(normalized, special, style):
    spellings = {
        "Tea": {},
        "Teapot": {},
        "ot!": {},
        "中zz": {"single_word": True},
        "<l>": {"lstrip": True},
        "<r>": {"rstrip": True},
        "<b>": {"lstrip": True, "rstrip": True, "single_word": True},
        "two words": {},
    }
    added = [
        AddedToken(text, normalized=normalized, **options) for text, options in spellings.items()
    ]
    parts = {"kind": "bytes", "normalizer": n.Lowercase(), "pre_tokenizer": p.ByteLevel()}
    parts["post_processor"] = processors.RobertaProcessing(("</s>", 2), ("<s>", 1))
    spec = json.loads(build(added=added, **(parts if style == "bytes" else MODELS["llama 2"])))
    for token in spec["added_tokens"][3::2]:
        token["special"] = special
    extra = [*spellings, "tea", " ", "p"]
    ours, oracle = check(json.dumps(spec), extra), oracle_for(json.dumps(spec))
    oracle.encode_special_tokens = True
    for text in random_texts(250, 3, extra):
        assert ours.encode(text) == oracle.encode(text).ids, ascii(text)


TEMPLATE = processors.TemplateProcessing(
    "<s> <s> $A </s>", "<s>:1 $B:2 </s> $A:0 </s>:3", [("<s>", 1), ("</s>", 2)]
)


@pytest.mark.parametrize(
    "post_processor",
    [
        None,
        TEMPLATE,
        processors.BertProcessing(("</s>", 2), ("<s>", 1)),
        processors.RobertaProcessing(("</s>", 2), ("<s>", 1)),
        processors.Sequence([processors.ByteLevel(trim_offsets=False), TEMPLATE]),
    ],
    ids=lambda part: type(part).__name__,
)
@pytest.mark.parametrize("max_length", [None, 9, 20])
def test_model_inputs(post_processor, max_length):
    source = build("bytes", pre_tokenizer=p.ByteLevel(), post_processor=post_processor)
    spec = json.loads(source)
    spec["model"][metadata.EMBEDDED] = {"model_input_names": metadata.INPUT_NAMES}
    ours, oracle = lm.Tokenizer(spec), oracle_for(source)
    texts, pairs = random_texts(100, 4), random_texts(100, 5)
    if max_length:
        oracle.enable_truncation(max_length)
    for side, inputs in [("right", [texts]), ("left", [texts, pairs])]:
        oracle.enable_padding(pad_id=2, direction=side)
        expected = oracle.encode_batch(list(zip(*inputs, strict=True)) if inputs[1:] else texts)
        arrays = ours.model_inputs(
            *inputs, max_length=max_length, padding_side=side, allow_special=True
        )
        assert arrays["input_ids"].tolist() == [row.ids for row in expected]
        assert arrays["attention_mask"].tolist() == [row.attention_mask for row in expected]
        assert arrays["token_type_ids"].tolist() == [row.type_ids for row in expected]
