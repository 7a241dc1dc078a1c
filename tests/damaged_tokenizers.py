"""Small tokenizer files of every format, and seeded ways to damage them."""

import base64
import binascii
import dis
import functools
import json
import pickle
import tempfile
import traceback
from pathlib import Path

import msgspec
from subword_files import trained_sentencepiece
from subword_texts import FRAGMENTS

import lexmill as lm
from lexmill.subword.characters import BYTE_CHARACTERS

TEXT = "the theme of <s>tea, then 12 teas <mask> ab " + "".join(FRAGMENTS)
ODD_VALUES = [
    *[None, True, False, 0, 1, -1, 2, 255, 2**21 - 2, 2**21, 2**31, 2**63, 2**70, -(2**40), 0.5],
    *[1e308, -1e308, "", " ", "a", "ab", "▁", "\0", "<s>", "(", "a*"],
    *["a" * 300, "\U0010ffff", "NaN"],
    *[[], [[]], [0], ["a"], ["a", "a"], ["", ""], [-1, 2**40], {}, {"a": 1}, {"type": "Sequence"}],
]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]


@functools.cache
def sentencepiece_model(model_type):
    options = {"vocab_size": 28, "hard_vocab_limit": False, "user_defined_symbols": ["<b>"]}
    sentences = [TEXT[:44], "green tea and other themes"] * 5
    return trained_sentencepiece(sentences, model_type=model_type, **options)


def numbered(tokens):
    return {token: number for number, token in enumerate(tokens)}


def replace(old, new):
    return {"type": "Replace", "pattern": old, "content": new}


def tokenizer_jsons():
    options = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], True)
    text, start = {"Sequence": {"id": "A", "type_id": 0}}, {"id": "<s>", "type_id": 1}
    shared = {
        "version": "1.0",
        "padding": {"pad_id": 0},
        "added_tokens": [{"content": "<s>", "special": True}, {"content": "<mask>", **options}],
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [{"SpecialToken": start}, text],
            "pair": [text, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {"<s>": {"ids": [1]}},
        },
    }
    words = ["<unk>", "<s>", *"▁theam", "th", "the", "▁the", "▁t"]
    merges = [["t", "h"], "th e", ["▁", "the"], ["▁", "t"]]
    bytes_part = {"type": "ByteLevel", "add_prefix_space": True, "use_regex": False}
    split = {"type": "Split", "pattern": {"Regex": r" ?[a-z]+|\d{1,3}"}, "behavior": "Isolated"}
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": True}
    strip = {"type": "Strip", "content": " ", "start": 1, "stop": 0}
    bert = dict.fromkeys(["clean_text", "handle_chinese_chars", "lowercase"], True)
    byte_words = [*BYTE_CHARACTERS[:245], "th", "the", "Ã©"]
    yield shared | {
        "normalizer": {"type": "NFC"},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, bytes_part]},
        "post_processor": {"type": "RobertaProcessing", "cls": ["a", 0], "sep": ["b", 2]},
        "decoder": bytes_part,
        "model": {
            "vocab": numbered(byte_words),
            "merges": [*merges[:2], "Ã ©"],
            "ignore_merges": True,
        },
    }
    yield shared | {
        "normalizer": {
            "type": "Sequence",
            "normalizers": [{"type": "Prepend", "prepend": "▁"}, replace({"String": " "}, "▁")],
        },
        "decoder": {
            "type": "Sequence",
            "decoders": [
                replace({"Regex": "▁+"}, " "),
                {"type": "ByteFallback"},
                {"type": "Fuse"},
                strip,
            ],
        },
        "model": {
            "type": "BPE",
            "vocab": numbered(words + BYTES),
            "merges": merges,
            "unk_token": "<unk>",
            "byte_fallback": True,
            "fuse_unk": True,
            "end_of_word_suffix": None,
        },
    }
    yield shared | {
        "normalizer": {"type": "Strip", "strip_left": True, "strip_right": True},
        "pre_tokenizer": metaspace,
        "decoder": metaspace,
        "model": {
            "type": "Unigram",
            "unk_id": 0,
            "vocab": [[word, -len(word) / 3] for word in words],
        },
    }
    steps = [{"type": "FixedLength", "length": 9}, {"type": "CharDelimiterSplit", "delimiter": " "}]
    yield shared | {
        "normalizer": {"type": "BertNormalizer", **bert},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        "model": {
            "vocab": numbered([*words, "##e", "##a"]),
            "unk_token": "<unk>",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 9,
        },
    }


@functools.cache
def sound_folders():
    """For each format, its files' names and contents, as bytes or as data for JSON."""
    tokens = [base64.b64encode(bytes([byte])).decode() for byte in range(256)] + ["dGg=", "dGhl"]
    sizes = {"default_vocab_size": 262, "default_num_special_tokens": 4, "pattern": r"\w+"}
    entries = [{"rank": rank, "token_bytes": token} for rank, token in enumerate(tokens)]
    listed = {"added_tokens_decoder": {"300": {"content": "<b>"}}, "mask_token": {"content": "<m>"}}
    folders = [{"tokenizer.json": content} for content in tokenizer_jsons()]
    folders += [
        {"tekken.json": {"config": sizes, "vocab": entries}},
        {"a.tiktoken": "".join(f"{token} {n}\n" for n, token in enumerate(tokens)).encode()},
        {
            "vocab.json": numbered([*BYTE_CHARACTERS, "th", "the"]),
            "merges.txt": b"#version: 0.2\nt h\nth e\n",
            "tokenizer_config.json": {**listed, "add_bos_token": True, "bos_token": "a"},
        },
        {
            "vocab.txt": b"[PAD]\n[UNK]\n[CLS]\n[SEP]\nthe\n##me\n",
            "added_tokens.json": {"tea": 6},
            "special_tokens_map.json": {"cls_token": "[CLS]", "additional_special_tokens": ["<s>"]},
        },
    ]
    for model_type, name in [("bpe", "LlamaTokenizer"), ("unigram", "T5Tokenizer")]:
        config = {**listed, "tokenizer_class": name, "extra_ids": 2}
        folders.append(
            {"spiece.model": sentencepiece_model(model_type), "tokenizer_config.json": config}
        )
        folders.append({"tokenizer.json": saved(folders[-1])})
    configuration = {
        "tokenizer_config.json": {"pad_token": {"content": "<s>"}, "model_input_names": ["a"]},
        "special_tokens_map.json": {"extra_special_tokens": {"image_token": "<mask>"}},
        "config.json": {"model_type": "bert"},
        "chat_template.jinja": b"{{ messages }}",
    }
    return [*folders, folders[3] | configuration, {"tokenizer.json": second_version()}]


def saved(files):
    """The tokenizer.json that lexmill makes of these files, with its extra keys."""
    with tempfile.TemporaryDirectory() as scratch:
        write_folder(folder := Path(scratch, "model"), files)
        load(folder).save(folder / "saved.json")
        return json.loads((folder / "saved.json").read_bytes())


def second_version():
    pattern = {"Regex": {"pattern": r"\w+", "syntax": "fancy_regex"}}
    single = [{"ids": [1]}, {"seq": "A"}]
    return {
        "version": "2.0",
        "piece_normalizer": {"type": "Metaspace", "replacement": "▁", "prepend": "always"},
        "pre_tokenizer": {"type": "Split", "pattern": pattern},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, {"seq": "B", "type_id": 1}],
        },
        "model": {
            "vocab": numbered([*BYTE_CHARACTERS, "th"]),
            "merges": ["t h"],
            "byte_level": True,
        },
    }


def damaged_bytes(data, generator):
    # Most of a SentencePiece model is its character map, whose first part matters most.
    place = generator.randrange(min(len(data), generator.choice([500, 3000, len(data)])))
    size = generator.choice([1, 1, 1, 4, 40])
    before, after = data[:place], data[place + size :]
    changes = [generator.randbytes(size), b"\xff" * size, b"", data[place : place + size] * 2]
    return before if generator.random() < 0.1 else before + generator.choice(changes) + after


def damaged_data(value, generator):
    """A copy in which one value is replaced, dropped, doubled, or swapped for a neighbour."""
    if not isinstance(value, dict | list) or not value or generator.random() < 0.08:
        return generator.choice(ODD_VALUES)
    copy = value.copy()
    keys = list(copy) if isinstance(copy, dict) else list(range(len(copy)))
    key, other = generator.choices(keys + ["model"] * 3 * ("model" in keys), k=2)
    chance = generator.random()
    if chance < 0.06:
        del copy[key]
    elif chance < 0.12:
        copy[key] = copy[other]
    elif chance < 0.16 and isinstance(copy, dict):
        copy[str(generator.choice(ODD_VALUES))] = copy.pop(key)
    else:
        copy[key] = damaged_data(copy[key], generator)
    return copy


def write_folder(folder, files, generator=None):
    """With a generator, one of the files is damaged."""
    folder.mkdir()
    victim = generator and generator.choice(list(files))
    for name, content in files.items():
        is_data = not isinstance(content, bytes)
        by_bytes = name == victim and (not is_data or generator.random() < 0.15)
        if name == victim and not by_bytes:
            content = damaged_data(content, generator)
        data = json.dumps(content).encode() if is_data else content
        (folder / name).write_bytes(damaged_bytes(data, generator) if by_bytes else data)


def load(folder):
    return lm.Tokenizer.load(folder, pattern="gpt2" if (folder / "a.tiktoken").exists() else None)


def is_deliberate(refusal):
    """Whether a check of ours or a parser gave the refusal, and not some code that tripped."""
    error = refusal
    while error.__cause__:
        error = error.__cause__
    parsers = msgspec.DecodeError, json.JSONDecodeError, binascii.Error, UnicodeError
    if isinstance(error, (lm.TokenizerError, RecursionError, *parsers)):
        return True
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    ours = frame.f_globals["__name__"].startswith("lexmill.")
    step = dis.opname[frame.f_code.co_code[frame.f_lasti]]
    raised = step == "RAISE_VARARGS" or "._" in frame.f_globals["__name__"]
    return isinstance(error, ValueError) and ours and raised


def exercise(tokenizer, folder):
    """Whatever loads must work in every call, and give the same ids when saved or pickled."""
    ids = tokenizer.encode(TEXT, allow_special=True)
    assert tokenizer.encode_batch([TEXT], allow_special=True).tolist() == [ids]
    spans = tokenizer.scan(TEXT, allow_special=True)
    assert ((spans.starts >= 0) & (spans.starts <= spans.ends) & (spans.ends <= len(TEXT))).all()
    assert len(tokenizer.split(TEXT)) == len(tokenizer.scan(TEXT))
    tokenizer.decode(ids), tokenizer.decode_bytes(ids), repr(tokenizer), tokenizer.unknown_id
    tokenizer.model_inputs([TEXT], ["tea"])
    tokenizer.save(folder / "saved.json")
    tokenizer.save(f"{folder}/saved/")
    copies = [lm.Tokenizer.load(folder / name) for name in ("saved.json", "saved")]
    for copy in [*copies, pickle.loads(pickle.dumps(tokenizer))]:
        assert copy.encode(TEXT, allow_special=True) == ids
