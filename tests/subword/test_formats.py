"""Finding and reading each kind of file, and refusing what cannot be reproduced."""

import base64
import functools
import hashlib
import http.server
import json
import pickle
import shutil
import threading

import pytest
import sentencepiece
import tiktoken
from public_data import hub_file, public_file
from small_tokenizers import SENTENCES
from subword_files import trained_sentencepiece
from subword_texts import assert_same, corpus_sample, oracle_for, random_texts
from tiktoken_ext import openai_public

import lexmill as lm
from lexmill.resolve import load_tokenizer
from lexmill.subword.formats import ranks
from lexmill.subword.patterns.named import GPT2

BYTES = [bytes([byte]) for byte in range(256)]
TOKENS = [*BYTES, b"ab", b"abc", b" a", b"xyz", b"12", b"123", b"1234", b"\xb2 ", b"\x8d "]


def rank_file(tokens=TOKENS):
    return b"".join(b"%b %d\n" % (base64.b64encode(token), n) for n, token in enumerate(tokens))


def oracle(model):
    return oracle_for(hub_file(model).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("model", "names"),
    [
        ("openai-community/gpt2", ["vocab.json", "merges.txt"]),
        ("FacebookAI/roberta-base", ["vocab.json", "merges.txt"]),
        ("google-bert/bert-base-uncased", ["vocab.txt"]),
        ("google-bert/bert-base-cased", ["vocab.txt"]),
        ("sentence-transformers/all-mpnet-base-v2", ["vocab.txt"]),
    ],
)
def test_older_files_as_windows_saves_them(model, names, tmp_path):
    for name in names:
        content = hub_file(model, name).read_bytes().replace(b"\n", b"\r\n")
        (tmp_path / name).write_bytes(b"\xef\xbb\xbf" + content)
    for source in {tmp_path, tmp_path / names[-1]}:
        assert_same(lm.Tokenizer.load(source), oracle(model), random_texts(150))


def test_content_tells_the_format(tmp_path):
    shutil.copy(public_file("tokenizers/mistral/tokenizer.model"), tmp_path / "vocab.json")
    assert lm.Tokenizer.load(tmp_path).split("tea") == ["▁tea"]
    content = public_file("tokenizers/cl100k_base.tiktoken").read_bytes().replace(b"\n", b"\r\n")
    (tmp_path / "tokenizer.model").write_bytes(content)
    assert lm.Tokenizer.load(tmp_path).encode("hello world") == [15339, 1917]


def test_a_rank_file_of_unknown_origin(tmp_path):
    path = tmp_path / "cl100k_base.tiktoken"
    path.write_bytes(rank_file())
    with pytest.raises(lm.TokenizerError, match="pass pattern="):
        lm.Tokenizer.load(path)
    with pytest.raises(lm.TokenizerError, match="no pattern named 'cl200k'"):
        lm.Tokenizer.load(path, pattern="cl200k")
    pattern, specials = (
        r"\p{N}{1,3}+|\s++$| ?[a-z]+\b|\w\W|[^\w\U0001F375]+|(?s:.)",
        {"<|end|>": 300},
    )
    ours = lm.Tokenizer.load(path, pattern=pattern, special_tokens=specials)
    numbered = {token: n for n, token in enumerate(TOKENS)}
    theirs = tiktoken.Encoding(
        "", pat_str=pattern, mergeable_ranks=numbered, special_tokens=specials
    )
    for text in random_texts(300, extra=["xyz", "abc", "1234", "<|end|>"]):
        assert ours.encode(text, allow_special=True) == theirs.encode(text, allowed_special="all")


@pytest.mark.parametrize("name", ["gpt2", "GPT-2", "r50k_base", "cl100k_base", "o200k_harmony"])
def test_train_and_load_know_the_same_patterns(name, tmp_path):
    ours = lm.Tokenizer.train(SENTENCES, vocab_size=330, pattern=name)
    ours.save(path := tmp_path / "t.tiktoken")
    again = lm.Tokenizer.load(path, pattern=name, special_tokens=ours.special_tokens)
    assert again.to_dict()["pre_tokenizer"] == ours.to_dict()["pre_tokenizer"]
    assert again.encode_batch(SENTENCES).tolist() == ours.encode_batch(SENTENCES).tolist()


def test_one_id_with_two_names(tmp_path):
    (path := tmp_path / "t.tiktoken").write_bytes(rank_file())
    specials = {"<|end|>": 300, "<|stop|>": 300, "<|go|>": 301}
    ours = lm.Tokenizer.load(path, pattern="gpt2", special_tokens=specials)
    ours.save(tmp_path)
    for copy in [ours, lm.Tokenizer.load(tmp_path), pickle.loads(pickle.dumps(ours))]:
        assert copy.special_tokens == specials
        assert copy.encode("<|end|>a<|stop|>", allow_special=True) == [300, 97, 300]
        assert copy.encode("<|end|><|stop|>", allow_special={"<|stop|>"}) == [*b"<|end|>", 300]
        assert (copy.encode("<|stop|>"), copy.decode([300])) == ([*b"<|stop|>"], "<|end|>")
    assert oracle_for((tmp_path / "tokenizer.json").read_text()).encode("<|go|>").ids == [301]
    with pytest.raises(lm.TokenizerError, match="id 97 is given to two"):
        lm.Tokenizer.load(path, pattern="gpt2", special_tokens={"<|end|>": 97})


@pytest.mark.parametrize("name", ["o200k_harmony", "p50k_edit"])
def test_encodings_that_share_a_file_have_tiktokens_special_tokens(name, monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: {})
    assert ranks.ENCODINGS[name].special_tokens == getattr(openai_public, name)()["special_tokens"]


def test_tekken(tmp_path):
    tokens = [base64.b64encode(token).decode() for token in TOKENS]
    content = {
        "config": {"pattern": GPT2, "default_vocab_size": 290, "default_num_special_tokens": 30},
        "vocab": [{"rank": n, "token_bytes": token} for n, token in enumerate(tokens)],
    }
    (tmp_path / "tekken.json").write_text(json.dumps(content))
    ours = lm.Tokenizer.load(tmp_path)
    numbered = {token: 30 + n for n, token in enumerate(TOKENS[:260])}
    theirs = tiktoken.Encoding("", pat_str=GPT2, mergeable_ranks=numbered, special_tokens={})
    for text in random_texts(100, extra=["xyz", "abc", "1234", "[INST]"]):
        assert ours.encode(text) == [1, *theirs.encode(text)]
    assert ours.encode("[INST]<SPECIAL_29>", allow_special=True) == [1, 3, 29]
    content["special_tokens"] = [{"rank": 1, "token_str": "<s>"}, {"rank": 3, "token_str": "[GO]"}]
    (tmp_path / "tekken.json").write_text(json.dumps(content))
    assert lm.Tokenizer.load(tmp_path).id_to_token(3) == "[GO]"


def test_an_encoding_by_name_is_downloaded_once(tmp_path, monkeypatch):
    (tmp_path / "tiny.tiktoken").write_bytes(rank_file())
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    encoding = ranks.Encoding(
        hashlib.sha256(rank_file()).hexdigest(), len(TOKENS), "gpt2", {"<|end|>": 300}
    )
    monkeypatch.setenv("LEXMILL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(ranks.ENCODINGS, "tiny", encoding)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(
            ranks, "ADDRESS", f"http://127.0.0.1:{server.server_port}/{{}}.tiktoken"
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        assert lm.Tokenizer.load("tiny").encode("abc") == [257]
        server.shutdown()
    assert lm.Tokenizer.load("tiny").special_tokens == {"<|end|>": 300}
    chat = encoding._replace(special_tokens={"<|end|>": 300, "<|go|>": 301}, file="tiny")
    monkeypatch.setitem(ranks.ENCODINGS, "tiny_chat", chat)
    assert lm.Tokenizer.load("tiny_chat").special_tokens == chat.special_tokens


def test_files_of_tokenizers_1():
    """The parts that differ, as tokenizers 1.0.1 saves them."""
    t5 = json.loads(hub_file("google-t5/t5-small").read_bytes())
    t5["version"] = "2.0"
    t5["piece_normalizer"] = {"type": "Metaspace", "replacement": "▁", "prepend": "always"}
    t5["piece_normalizer"]["whitespace_match"] = "any_unicode"
    t5["pre_tokenizer"] = {
        "type": "Split",
        "pattern": {"String": "▁"},
        "behavior": "MergedWithNext",
    }
    single = [{"seq": "A"}, {"ids": [1]}]
    pair = [*single, {"seq": "B"}, {"ids": [1]}]
    t5["post_processor"] = {"type": "TemplateProcessing", "single": single, "pair": pair}
    assert_same(lm.Tokenizer(t5), oracle("google-t5/t5-small"), random_texts(150))

    old = json.loads(hub_file("openai-community/gpt2").read_bytes())
    old["pre_tokenizer"]["add_prefix_space"] = True
    new = {
        **old,
        "version": "2.0",
        "post_processor": None,
        "piece_normalizer": {"type": "PrefixSpace"},
    }
    new["model"] = {**old["model"], "type": "BPE", "byte_level": True}
    pattern = {"Regex": {"pattern": GPT2, "syntax": "fancy_regex"}}
    new["pre_tokenizer"] = {"type": "Split", "pattern": pattern}
    ours = lm.Tokenizer(new)
    for source in (old, ours.to_dict()):
        assert_same(ours, oracle_for(json.dumps(source)), random_texts(150))


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "byte_fallback": True,
            "normalization_rule_name": "nmt_nfkc_cf",
            "add_dummy_prefix": False,
        },
        {"split_by_whitespace": False, "split_by_unicode_script": False},
        {"user_defined_symbols": ["<b>", "▁▁", "ing"], "remove_extra_whitespaces": False},
        {"user_defined_symbols": ["<b>", "tion"], "control_symbols": ["[CLS]"]},
    ],
    ids=str,
)
def test_sentencepiece_options(model_type, options, tmp_path):
    lines = [line for text in corpus_sample()[:12] for line in text.splitlines()]
    model = trained_sentencepiece(lines, vocab_size=600, model_type=model_type, **options)
    (tmp_path / "m.model").write_bytes(model)
    theirs = sentencepiece.SentencePieceProcessor(str(tmp_path / "m.model"))
    ours = lm.Tokenizer.load(tmp_path)
    for text in random_texts(300, extra=["<b>"]) + corpus_sample()[:20]:
        assert ours.encode(text) == theirs.encode(text), ascii(text)
    # Rounding decides near ties only once the sum of the scores is large.
    texts = [*random_texts(300, extra=["<b>"]), " ".join(corpus_sample())]
    assert ours.encode_batch(texts).tolist() == theirs.encode(texts)
    marked = "</s>".join(texts)
    assert (
        ours.encode(marked, allow_special=True)
        == ours.scan(marked, allow_special=True).ids.tolist()
    )


@pytest.mark.parametrize("load", [lm.Tokenizer.load, load_tokenizer])
@pytest.mark.parametrize("name", ["t.json?sig=secret", "t.toml"])
def test_a_link_is_refused_without_its_secrets(load, name):
    with pytest.raises((ValueError, OSError), match=r"127\.0\.0\.1") as caught:
        load(f"https://me:secret@127.0.0.1/{name}")
    assert "secret" not in str(caught.value)


def test_a_missing_file_is_not_looked_for_on_the_hub():
    with pytest.raises(FileNotFoundError, match="No such file or folder"):
        lm.Tokenizer.load("models/tokenizer.json")
