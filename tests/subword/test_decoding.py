"""Decoding of any ids, and surrogates, with small tokenizers that are trained here."""

import json
import random

import numpy as np
import pytest
import sentencepiece
import tiktoken
from public_data import public_file
from subword_files import trained_sentencepiece

import lexmill as lm
from lexmill.subword.patterns.named import GPT2

WORDS = ["tea", "the", "mill", "turns", "all", "day", "green", "été", "чай", "a", "x"]
PAIR = "\ud83d\udc4d"


def sentences():
    generator = random.Random(0)
    return [" ".join(generator.choices(WORDS, k=8)) for _ in range(200)]


def trained_model(folder, **options):
    model = trained_sentencepiece(sentences(), vocab_size=320, hard_vocab_limit=False, **options)
    (folder / "m.model").write_bytes(model)
    return folder / "m.model"


def random_rows(oracle, count=400):
    """Markers, words, and the bytes of whole, cut and impossible characters."""
    generator = random.Random(1)
    plain = [n for n in range(len(oracle)) if not (oracle.is_control(n) or oracle.is_unknown(n))]
    runs = [[oracle.piece_to_id(piece)] for piece in ("▁", "▁", "▁", "▁▁")]
    if oracle.is_byte(oracle.piece_to_id("<0x00>")):
        for data in [*map(str.encode, " \né▁\ufffd🍵"), b"\xed\xa0\x80", b"\xc0\x80", b"\xf4\x90"]:
            ids = [oracle.piece_to_id(f"<0x{byte:02X}>") for byte in data]
            runs += [ids, ids[:-1], ids[1:]]
    rows = []
    for _ in range(count):
        pool = [runs[0], *generator.choices(runs, k=4), *zip(generator.sample(plain, 2))]
        rows.append([n for run in generator.choices(pool, k=generator.randrange(8)) for n in run])
    return rows


def assert_decodes_like_sentencepiece(path):
    oracle = sentencepiece.SentencePieceProcessor(str(path))
    rows = random_rows(oracle)
    expected = [oracle.decode(row) for row in rows]
    loaded = lm.Tokenizer.load(path)
    for ours in (loaded, lm.Tokenizer(loaded.to_dict())):
        assert ours.decode_batch(rows) == expected
        for row, text in zip(rows, expected, strict=True):
            with_specials = [1, *row, 2]
            assert ours.decode(np.array(with_specials), skip_special_tokens=True) == text, row
            stream = ours.decode_stream(skip_special_tokens=True)
            assert "".join(map(stream.step, with_specials)) + stream.finish() == text, row
            assert "\ufffd" in text or ours.decode_bytes(row) == text.encode(), row


@pytest.mark.parametrize(("model_type", "bytes_too"), [("bpe", True), ("unigram", False)])
@pytest.mark.parametrize("prefix", [False, True])
@pytest.mark.parametrize("trimming", [False, True])
def test_any_ids_of_a_sentencepiece_model(model_type, bytes_too, prefix, trimming, tmp_path):
    path = trained_model(
        tmp_path,
        model_type=model_type,
        byte_fallback=bytes_too,
        add_dummy_prefix=prefix,
        remove_extra_whitespaces=trimming,
        user_defined_symbols=["▁▁", *["<0x41>"] * (not bytes_too)],
    )
    assert_decodes_like_sentencepiece(path)


def test_mistral():
    path = public_file("tokenizers/mistral/tokenizer.model")
    assert_decodes_like_sentencepiece(path)
    mistral = lm.Tokenizer.load(path)
    assert mistral.decode(mistral.encode("Tea\n\n🍵🫖")[:-1]) == "Tea\n\n🍵" + "\ufffd" * 3


def test_the_command_keeps_what_precedes_a_cut_character(lexmill, tmp_path):
    path = trained_model(tmp_path, model_type="bpe", byte_fallback=True)
    tokenizer = lm.Tokenizer.load(path)
    ids = [tokenizer.token_to_id("▁"), *tokenizer.encode("tea🍵🫖")[:-1]]
    assert (
        lexmill("decode", "-t", path, stdin=json.dumps(ids)).stdout == "tea🍵\ufffd\ufffd\ufffd\n"
    )


@pytest.fixture(scope="module")
def small():
    return lm.Tokenizer.train([*sentences(), "👍 " * 50], vocab_size=299, pattern="gpt2")


class Emptying:
    """Empties the list that it is in, when it is read as an id or as a merge."""

    def __init__(self, victim, value):
        self.victim, self.value = victim, value

    def __index__(self):
        self.victim.clear()
        return self.value

    def __len__(self):
        self.victim.clear()
        return len(self.value)

    def __getitem__(self, index):
        return self.value[index]


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("place", [0, 500])
@pytest.mark.parametrize("value", [70, 10**6])
def test_a_list_that_is_emptied_while_it_is_decoded(small, skip, place, value):
    for decode in (small.decode, small.decode_bytes):
        ids = [70] * 1000
        ids[place] = Emptying(ids, value)
        with pytest.raises(ValueError, match=r"shrank|id 1000000 is not in"):
            decode(ids, skip_special_tokens=skip)


def test_merges_that_are_emptied_while_they_are_read(small):
    content = small.to_dict()
    merges = content["model"]["merges"]
    merges[0] = Emptying(merges, merges[0])
    assert lm.Tokenizer(content).to_dict() == small.to_dict()


def joined(text):
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def surrogate_texts():
    generator = random.Random(2)
    parts = [PAIR, PAIR, *PAIR, "\udbff\udfff", "\ud800\udc00", "tea", " ", "é", "x" * 15]
    pools = [parts, [*parts, "🍵"]] * 100
    return ["".join(generator.choices(pool, k=generator.randrange(12))) for pool in pools]


def test_surrogates_give_the_ids_of_tiktoken(small, tmp_path):
    small.save(tmp_path / "a.tiktoken")
    ours = lm.Tokenizer.load(tmp_path / "a.tiktoken", pattern="gpt2")
    ranks = {small.id_to_bytes(number): number for number in range(1, small.vocab_size)}
    oracle = tiktoken.Encoding("", pat_str=GPT2, mergeable_ranks=ranks, special_tokens={})
    texts = surrogate_texts()
    expected = list(map(oracle.encode, texts))
    assert list(map(ours.encode, texts)) == expected
    assert list(map(ours.count, texts)) == list(map(len, expected))
    assert ours.encode_batch(texts).tolist() == expected
    assert ours.encode(f"tea {PAIR}" * 400_000) == ours.encode("tea 👍" * 400_000)


def test_a_token_spans_both_halves_of_a_surrogate_pair(small):
    def covered(text):
        spans = small.scan(text)
        places = zip(spans.ids, spans.starts, spans.ends, strict=True)
        return [(number, joined(text[start:end])) for number, start, end in places]

    for text in surrogate_texts():
        assert covered(text) == covered(joined(text)), ascii(text)
