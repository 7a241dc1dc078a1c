"""Each subword library behind the same few calls, and the models to race them on."""

import base64
import functools
import importlib
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import awkward as ak
import fastokens
import gigatoken
import nanotoken
import numpy as np
import sentencepiece
import tiktoken
import tokenizers
import tokie
from huggingface_hub import hf_hub_download
from tiktoken_ext import openai_public

import lexmill as lm
from benchmarks.race import named

ROOT = Path(__file__).parents[1]
FILES = ROOT.parent / "shared/data/tokenizers"


@dataclass
class Library:
    """`load(path)` gives a tokenizer; the other calls take it first. `flat` evens out `batch`."""

    name: str
    load: Callable
    encode: Callable
    decode: Callable
    batch: Callable | None = None
    flat: Callable | None = None


@functools.cache
def tokenizers_1():
    """tokenizers 1.0 has the same import name as the 0.23 that tests use, so it is kept apart."""
    folder = ROOT / "build/tokenizers-1"
    if not folder.exists():
        install = ["install", "--quiet", "--no-deps", "--target", folder, "tokenizers>=1,<2"]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    with mock.patch.dict(sys.modules), mock.patch.object(sys, "path", [str(folder), *sys.path]):
        for name in [name for name in sys.modules if name.partition(".")[0] == "tokenizers"]:
            del sys.modules[name]
        return importlib.import_module("tokenizers")


def by_ending(json, **others):
    return lambda path: others.get(Path(path).suffix[1:], json)(path)


def load_tiktoken(path):
    lines = map(bytes.split, Path(path).read_bytes().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    with mock.patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks):
        return tiktoken.Encoding(**getattr(openai_public, Path(path).stem)())


def joined_rows(rows):
    return np.concatenate([np.asarray(row, np.uint32) for row in rows])


# No call adds the model's frame, and each is its library's quickest for the job.
OURS = Library(
    "lexmill",
    lm.Tokenizer.load,
    lambda t, text: t.encode(text, add_special_tokens=False),
    lambda t, ids: t.decode(ids),
    lambda t, texts: t.encode_batch(texts, add_special_tokens=False, allow_special=True),
    lambda batch: batch.ids,
)
GIGATOKEN = Library(
    named("gigatoken"),
    by_ending(
        gigatoken.Tokenizer,
        tiktoken=gigatoken.Tokenizer.from_tiktoken,
        model=gigatoken.Tokenizer.from_sentencepiece,
    ),
    lambda t, text: t.encode(text).tolist(),
    lambda t, ids: t.decode(ids).decode(errors="replace"),
    lambda t, texts: t.encode_batch(texts),
    lambda batch: ak.to_numpy(ak.flatten(batch)),
)
FASTOKENS = Library(
    named("fastokens"),
    by_ending(
        fastokens.Tokenizer.from_file,
        tiktoken=lambda path: fastokens.Tokenizer.from_tiktoken(path, encoding=Path(path).stem),
    ),
    lambda t, text: t.encode(text).ids,
    lambda t, ids: t.decode(ids),
    lambda t, texts: t.encode_batch_flat(texts),
    lambda batch: np.frombuffer(batch[0], np.uint32),
)
TOKENIZERS_1 = Library(
    "tokenizers 1.0",
    lambda path: tokenizers_1().Tokenizer.from_file(path).compile(),
    lambda t, text: t.encode(text, add_special_tokens=False).ids,
    lambda t, ids: t.decode(ids),
    lambda t, texts: t.encode_batch(texts, add_special_tokens=False),
    lambda batch: joined_rows(row.ids for row in batch),
)
NANOTOKEN = Library(
    named("nanotoken"),
    nanotoken.Tokenizer,
    lambda t, text: t.encode(text, add_special_tokens=False).tolist(),
    lambda t, ids: t.decode(ids),
    lambda t, texts: t.encode_batch(texts, add_special_tokens=False),
)
TOKIE = Library(
    named("tokie"),
    tokie.Tokenizer.from_json,
    lambda t, text: t.encode(text, False).ids,
    lambda t, ids: t.decode(ids),
    lambda t, texts: t.encode_batch_flat(texts, False),
)
TOKENIZERS = Library(
    named("tokenizers"),
    tokenizers.Tokenizer.from_file,
    lambda t, text: t.encode(text, add_special_tokens=False).ids,
    lambda t, ids: t.decode(ids),
)
TIKTOKEN = Library(
    named("tiktoken"),
    load_tiktoken,
    lambda t, text: t.encode_ordinary(text),
    lambda t, ids: t.decode(ids),
)
SENTENCEPIECE = Library(
    named("sentencepiece"),
    sentencepiece.SentencePieceProcessor,
    lambda t, text: t.encode(text),
    lambda t, ids: t.decode(ids),
)


@dataclass
class Model:
    """`source` is a path or a name on the hub; the targets are for `encode_batch`."""

    name: str
    source: Path | str
    peers: list[Library]
    target: float = 2
    warm_target: float = 1.3

    @functools.cached_property
    def path(self):
        hub = isinstance(self.source, str)
        return hf_hub_download(self.source, "tokenizer.json") if hub else str(self.source)


JSON_BPE = [GIGATOKEN, FASTOKENS, TOKENIZERS_1]
MODELS = [
    Model("GPT-2", "openai-community/gpt2", [*JSON_BPE, TOKENIZERS]),
    Model("cl100k", FILES / "cl100k_base.tiktoken", [GIGATOKEN, FASTOKENS, TIKTOKEN]),
    Model("o200k", FILES / "o200k_base.tiktoken", [GIGATOKEN, FASTOKENS, TIKTOKEN], 3, 2),
    Model("DeepSeek", FILES / "deepseek/tokenizer.json", JSON_BPE),
    Model("Mistral", FILES / "mistral/tokenizer.model", [GIGATOKEN, SENTENCEPIECE], 2, 2),
    Model(
        "BERT", "google-bert/bert-base-uncased", [NANOTOKEN, TOKIE, TOKENIZERS_1, TOKENIZERS], 2, 2
    ),
    Model("T5", "google-t5/t5-small", [TOKIE, TOKENIZERS_1, TOKENIZERS], 3, 2),
]
