"""A damaged file works, or is refused at load with the place and the remedy."""

import json
import random
from unittest.mock import Mock

import pytest
from damaged_tokenizers import (
    exercise,
    is_deliberate,
    load,
    replace,
    sentencepiece_model,
    sound_folders,
    write_folder,
)
from public_data import hub_file

import lexmill as lm


@pytest.mark.parametrize(
    ("part", "value"),
    [
        ("post_processor", []),
        ("post_processor", {"type": "ByteLevel", "use_regex": "no"}),
        ("pre_tokenizer", {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": "no"}),
    ],
)
def test_a_value_of_the_wrong_type_is_refused_even_where_it_is_unused(part, value):
    content = lm.Tokenizer.train(["ab"], vocab_size=258).to_dict()
    with pytest.raises(lm.TokenizerError, match=part):
        lm.Tokenizer({**content, part: value})


@pytest.mark.parametrize("number", range(len(sound_folders())))
@pytest.mark.filterwarnings("ignore:Saved without some")
def test_random_damage(number, tmp_path):
    files = sound_folders()[number]
    write_folder(tmp_path / "sound", files)
    exercise(load(tmp_path / "sound"), tmp_path)
    refusals = []
    for seed in range(25):
        write_folder(folder := tmp_path / str(seed), files, random.Random(seed))
        try:
            tokenizer = load(folder)
        except lm.TokenizerError as error:
            if not is_deliberate(error):
                raise
            refusals.append(str(error))
        else:
            exercise(tokenizer, folder)
    assert refusals
    assert all(message.startswith(str(tmp_path)) and "; " in message for message in refusals)


@pytest.mark.parametrize("fault", [TypeError, IndexError, KeyError, AttributeError, ValueError])
def test_a_fault_of_ours_is_not_blamed_on_the_file(fault, monkeypatch, tmp_path):
    write_folder(tmp_path / "sound", sound_folders()[0])
    monkeypatch.setattr("lexmill.subword.definition.read_model", Mock(side_effect=fault))
    with pytest.raises(fault):
        load(tmp_path / "sound")


MINIMAL = {"model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]}}
DOUBLING = [replace({"String": "a"}, "aa")] * 40


def changed(**model):
    return {"model": {**MINIMAL["model"], **model}}


def unigram(*pairs):
    return {"model": {"type": "Unigram", "unk_id": 0, "vocab": [["?", 0], *pairs]}}


def normalizers(parts, depth=1):
    for _ in range(depth):
        parts = [{"type": "Sequence", "normalizers": parts}]
    return {"normalizer": parts[0]}


def split(pattern):
    return {
        "pre_tokenizer": {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"}
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"normalizer": {"type": "Novel"}}, "normalizer 'Novel' is not supported"),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, "'UnicodeScripts' is not supported"),
        ({"decoder": {"type": "CTC"}}, "'CTC' is not supported"),
        ({"post_processor": {"type": "Novel"}}, "'Novel' is not supported"),
        ({"version": "3.0"}, "version '3.0'"),
        (split("[[:punct:]]"), "POSIX"),
        (split("a*"), "pre_tokenizer: the pattern can match empty text"),
        (split("(a"), "pre_tokenizer: the pattern is malformed"),
        (split("[" * 50 + "a]"), "a set is empty or not closed"),
        (split("[" * 3000 + "a" + "]" * 3000), "pre_tokenizer"),
        ({"pre_tokenizer": {"type": "Digits"}}, "pre_tokenizer: .*field `individual_digits`"),
        (changed(dropout=0.1), "dropout is not supported"),
        (changed(merges=["a c"]), "merge 1, 'a c', needs 'c'"),
        (changed(merges=["a b", 7]), r"model: merges\[1\]: Expected `str \| array`"),
        (changed(vocab={"a": -1}), r"model: vocab\['a'\]: Expected `int` >= 0"),
        (changed(vocab={"a": 2**40}), r"model: vocab\['a'\]: Expected `int` <= 2097150"),
        (changed(vocab={"a": 0, "b": 0, "ab": 1}), "id 0 is given to two tokens"),
        (changed(unk_token="?"), "unknown token '\\?' is not in"),
        (unigram(["a", "low"]), r"model: vocab\[1\]\[1\]: Expected `float`"),
        (unigram(["a", -1e308]), "token 1 has the score"),
        (unigram(["a", None]), "token 1 has the score nan"),
        (normalizers([{"type": "Strip", "strip_left": 2**40}]), r"normalizers\[0\].strip_left"),
        (normalizers([], depth=100), "nested more than 16 deep"),
        (normalizers([{"type": "NFC"}] * 50_000), "more than 256 steps"),
        (normalizers(DOUBLING), "1,000 times as long"),
        (normalizers([{"type": "ByteLevel"}] * 40), "1,000 times as long"),
        ({"decoder": {"type": "Sequence", "decoders": DOUBLING}}, "1,000 times as long"),
        (normalizers([{"type": "Precompiled", "precompiled_charsmap": "AAQAAA=="}]), "damaged"),
        (
            changed(vocab={"a": 0, "b": 1, "ab": 3})
            | {"post_processor": {"type": "BertProcessing", "cls": ["c", 2], "sep": ["b", 1]}},
            "post_processor: id 2 is not in the vocabulary",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_part(change, message, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps({**MINIMAL, **change}))
    with pytest.raises(lm.TokenizerError, match=f"t.json: .*{message}"):
        lm.Tokenizer.load(tmp_path / "t.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"some words", "lacks \\[UNK\\]"),
        (b'// a note\n{"model": {}}', "before the JSON"),
        (b'{"model": {', "truncated"),
        (b'{"model": ' + b"[" * 100_000, "recursion"),
        (b'{"model_type": "bert"}', "neither a tokenizer nor a vocabulary"),
        ('{"Ġ": 0}'.encode(), "put its merges.txt"),
        (b'{"<pad>": 0, "|": 1, "E": 2}', "not GPT-2's kind"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"YQ== 0\nYg==\n", "line 2"),
        (b"YQ== 0\r\rY?== 1\n", "line 3"),
        ("[UNK]\n".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_no_tokenizer(content, message, tmp_path):
    (tmp_path / "file.json").write_bytes(content)
    with pytest.raises(lm.TokenizerError, match=message):
        lm.Tokenizer.load(tmp_path / "file.json")


@pytest.mark.parametrize(
    ("piece", "message"),
    [
        (b"\n\x03<s>", "tokens 1 and .* are the same"),
        (b"\n\x00", "has no text"),
        (b"\n\x02z\xff", "is not UTF-8"),
        (b"\n\x01z\x15\x00\x00\xc0\x7f", "no proper score"),
        (b"\n\x01z\x18\x02", "one piece for unknown text"),
        (b"\n\x7fz", "damaged or cut short"),
    ],
)
def test_a_bad_piece(piece, message, tmp_path):
    (tmp_path / "m.model").write_bytes(sentencepiece_model("bpe") + b"\n%c%b" % (len(piece), piece))
    with pytest.raises(lm.TokenizerError, match=message):
        lm.Tokenizer.load(tmp_path)


def test_merges_that_are_cut_short(tmp_path):
    for name, size in [("vocab.json", None), ("merges.txt", 1000)]:
        lines = hub_file("openai-community/gpt2", name).read_bytes().splitlines(keepends=True)
        (tmp_path / name).write_bytes(b"".join(lines[:size]))
    with pytest.raises(lm.TokenizerError, match="999 merges cannot make 50,257 tokens"):
        lm.Tokenizer.load(tmp_path)


def test_unknown_keys_are_kept():
    normalizer = {"note": [1], **normalizers([{"type": "NFC", "since": 2}], depth=2)["normalizer"]}
    content = lm.Tokenizer(changed(note="x") | {"normalizer": normalizer}).to_dict()
    assert json.dumps(content["normalizer"]) == json.dumps(normalizer)
    assert list(content["model"]) == ["type", "vocab", "merges", "note"]


def test_merges_that_make_their_own_part():
    vocabulary = {"a": 0, "": 1, "aa": 2}
    tokenizer = lm.Tokenizer(changed(vocab=vocabulary, merges=[["a", ""], ["", ""], ["a", "a"]]))
    assert tokenizer.encode("aaa") == [2, 0]


def test_a_pattern_that_would_backtrack_for_ever():
    explosive = {"decoder": replace({"Regex": "(a|a)+b"}, ""), **split("(a|a)+b")}
    tokenizer = lm.Tokenizer(changed(vocab={"a": 0, "a" * 100: 1}, merges=[]) | explosive)
    assert tokenizer.encode("a" * 100) == [0] * 100
    assert tokenizer.decode([1]) == "a" * 100
