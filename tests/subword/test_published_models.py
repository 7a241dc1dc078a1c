"""Published models give what their own libraries give."""

import base64
import functools

import pytest
import sentencepiece
import tiktoken
from public_data import hub_file, public_file
from subword_texts import assert_same, corpus_sample, oracle_for, random_texts
from tiktoken_ext import openai_public

import lexmill as lm

pytestmark = pytest.mark.usefixtures("each_path")

HUB_MODELS = [
    "openai-community/gpt2",
    "FacebookAI/roberta-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-t5/t5-small",
    "FacebookAI/xlm-roberta-base",
    "google/flan-t5-small",
    "openai/whisper-tiny",
    "sentence-transformers/all-mpnet-base-v2",
    "google-bert/bert-base-multilingual-cased",
]
SENTENCEPIECE_MODELS = {
    "mistral": lambda: public_file("tokenizers/mistral/tokenizer.model"),
    "t5": lambda: hub_file("google-t5/t5-small", "spiece.model"),
}


@pytest.mark.parametrize("model", [*HUB_MODELS, "deepseek"])
def test_tokenizer_json(model):
    path = hub_file(model) if "/" in model else public_file("tokenizers/deepseek/tokenizer.json")
    oracle = oracle_for(path.read_text(encoding="utf-8"))
    added = [token.content for token in oracle.get_added_tokens_decoder().values()]
    texts = random_texts(1500, extra=added[:3] + added[-3:]) + corpus_sample()
    assert_same(lm.Tokenizer.load(path), oracle, texts)


@functools.cache
def tiktoken_oracle(name):
    file = name.replace("harmony", "base")
    lines = public_file(f"tokenizers/{file}.tiktoken").read_bytes().splitlines()
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks)
        return tiktoken.Encoding(**getattr(openai_public, name)())


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base"])
def test_rank_file(name):
    ours, oracle = (
        lm.Tokenizer.load(public_file(f"tokenizers/{name}.tiktoken")),
        tiktoken_oracle(name),
    )
    texts = random_texts(3000) + corpus_sample()
    for text, row in zip(texts, ours.encode_batch(texts).tolist(), strict=True):
        assert row == oracle.encode_ordinary(text), ascii(text)
        assert ours.encode(text, allow_special=True) == oracle.encode(text, allowed_special="all")
        assert ours.decode(row) == text
        assert ours.decode_bytes(row[1:]) == oracle.decode_bytes(row[1:])
    assert ours.special_tokens == oracle._special_tokens


def test_o200k_harmony(monkeypatch):
    path, oracle = public_file("tokenizers/o200k_base.tiktoken"), tiktoken_oracle("o200k_harmony")
    monkeypatch.setattr("lexmill.core.download.download", lambda *_, **__: path)
    given = lm.Tokenizer.load(path, special_tokens=oracle._special_tokens)
    text = "<|start|>user<|message|>tea<|endofprompt|><|reserved_200018|><|end|>"
    for ours in [given, lm.Tokenizer.load("o200k_harmony")]:
        assert ours.encode(text, allow_special=True) == oracle.encode(text, allowed_special="all")
        only = {"<|start|>", "<|reserved_200018|>"}
        expected = oracle.encode(text, allowed_special=only, disallowed_special=())
        assert ours.encode(text, allow_special=only) == expected
        assert (ours.special_tokens, ours.vocab_size) == (oracle._special_tokens, oracle.n_vocab)


def test_saved_rank_file_reads_the_same_in_tokenizers(tmp_path):
    ours = lm.Tokenizer.load(public_file("tokenizers/cl100k_base.tiktoken"))
    ours.save(tmp_path)
    oracle = oracle_for((tmp_path / "tokenizer.json").read_text(encoding="utf-8"))
    texts = random_texts(1000) + corpus_sample()
    assert_same(ours, oracle, texts)
    assert_same(lm.Tokenizer.load(tmp_path), oracle, texts)


@pytest.mark.parametrize("name", SENTENCEPIECE_MODELS)
def test_sentencepiece_model(name, tmp_path):
    path = SENTENCEPIECE_MODELS[name]()
    oracle = sentencepiece.SentencePieceProcessor(model_file=str(path))
    texts = [*random_texts(3000), *corpus_sample(), " ".join(corpus_sample())]
    expected = oracle.encode(texts)
    lm.Tokenizer.load(path).save(tmp_path)
    for ours in map(lm.Tokenizer.load, [path, tmp_path]):
        for text, row, ids in zip(texts, ours.encode_batch(texts).tolist(), expected, strict=True):
            assert row == ids, ascii(text[:500])
            assert ours.scan(text).ids.tolist() == ids
            assert oracle.unk_id() in ids or ours.decode(ids) == oracle.decode(ids), ascii(text)


def test_saved_sentencepiece_bpe_reads_the_same_in_tokenizers(tmp_path):
    ours = lm.Tokenizer.load(SENTENCEPIECE_MODELS["mistral"]())
    ours.save(tmp_path)
    oracle = oracle_for((tmp_path / "tokenizer.json").read_text(encoding="utf-8"))
    assert_same(ours, oracle, random_texts(1000) + corpus_sample())
