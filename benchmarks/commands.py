"""The commands as whole processes, each against a short script that does the same."""

import compileall
import json
import shutil
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

import lexmill as lm
from benchmarks.corpora import byte_size
from benchmarks.race import Entrant, Race, named

TITLE = "Commands"
START_TARGET = 0.33
SAMPLES = 100_000
WINDOW = 1024
READ = """
import json, sys
model, path = sys.argv[1:]
out = open(1, "w", encoding="utf-8")
texts = (json.loads(line)["text"] for line in open(path, encoding="utf-8"))
"""
WORDS = """
import re
pattern = re.compile(r"(?P<word>\\w+)|(?P<punctuation>\\S)")
for row, text in enumerate(texts, 1):
    out.write("".join([
        f"{path}:{row}\\t{number}:{m.start() + 1}\\t{m.lastgroup}\\t{json.dumps(m[0])}\\n"
        for number, line in enumerate(text.splitlines(), 1) for m in pattern.finditer(line)
    ]))
"""
IDS = """
import gigatoken
for ids in gigatoken.Tokenizer(model).encode_batch_list(list(texts)):
    out.write(" ".join(map(str, ids)) + "\\n")
"""
DECODE = """
import gigatoken
decode = gigatoken.Tokenizer(model).decode
for line in open(path):
    out.buffer.write(decode(list(map(int, line.split()))) + b"\\n")
"""


def rows(corpora):
    compileall.compile_dir(Path(lm.__file__).parent, quiet=1)  # As an install does.
    model = hf_hub_download("openai-community/gpt2", "tokenizer.json")
    name = corpora.names(code=False)[-1]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from starting(folder, corpora.lines(name, 100))
        inputs = {name: corpora.texts(name), f"{name}, short rows": corpora.lines(name, length=20)}
        for label, texts in inputs.items():
            path = folder / "documents.jsonl"
            path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
            yield from listing(label, path, model, byte_size(texts))
            yield from sampling(label, path, model)


def process(name, *arguments, compared=False, before=None):
    """Output that is compared is read from a pipe, and any other is thrown away."""

    def prepare():
        if before:
            before()
        stdout = subprocess.PIPE if compared else subprocess.DEVNULL
        command = [sys.executable, *map(str, arguments)]
        return partial(subprocess.run, command, stdout=stdout, check=True)

    return Entrant(name, prepare, (lambda done: done.stdout) if compared else None)


ours = partial(process, "lexmill", "-m", "lexmill")


def starting(folder, lines):
    path = folder / "small.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    peers = [process("`import numpy`", "-c", "import numpy")]
    yield Race("`lexmill --help`", "", ours("--help"), peers, START_TARGET)
    yield Race("`lexmill tokenize`", "100 lines", ours("tokenize", path), peers, START_TARGET)


def listing(label, path, model, size):
    def script(name, body, path, **options):
        return [process(name, "-c", READ + body + "out.flush()", model, path, **options)]

    for form in ("text", "jsonl"):
        entrant = ours("tokenize", path, "--format", form)
        yield Race(
            f"`lexmill tokenize`, {form}", label, entrant, script("re", WORDS, path), size=size
        )
    arguments = "tokenize", path, "-t", model, "--format", "ids"
    to_ids = ours(*arguments, compared=True)
    peers = script(named("gigatoken"), IDS, path, compared=True)
    yield Race("`lexmill tokenize`, GPT-2's ids", label, to_ids, peers, size=size)
    ids = path.with_suffix(".ids")
    options = {
        "compared": True,
        "before": cache(lambda: ids.write_bytes(to_ids.prepare()().stdout)),
    }
    peers = script(named("gigatoken"), DECODE, ids, **options)
    yield Race(
        "`lexmill decode`", label, ours("decode", ids, "-t", model, **options), peers, size=size
    )


def sampling(label, path, model):
    """`Shards` against the slices of a `numpy.memmap` that a training script takes."""
    folder = path.with_name("shards")
    shutil.rmtree(folder, ignore_errors=True)
    packed = cache(partial(lm.pack, path, model, folder))

    def entrant(name, open_items):
        def prepare():
            count, item = open_items(packed())
            numbers = np.random.default_rng(0).integers(count, size=SAMPLES).tolist()
            return lambda: sum(item(number).item(0) for number in numbers)

        return Entrant(name, prepare, int)

    def by_shards(items):
        return len(items), items.__getitem__

    def documents(shards):
        ids = np.memmap(folder / "train-000000.bin", "<u2", "r")
        bounds = np.append(0, np.fromfile(folder / "train.idx", "<i8"))
        return len(shards), lambda number: np.array(ids[bounds[number] : bounds[number + 1]])

    def windows(shards):
        ids = np.memmap(folder / "train-000000.bin", "<u2", "r")
        return len(ids) // WINDOW, lambda n: ids[n * WINDOW : (n + 1) * WINDOW].astype(np.int64)

    for work, open_ours, open_peer in [
        ("`Shards[i]`", by_shards, documents),
        (f"Windows of {WINDOW:,}", lambda shards: by_shards(shards.windows(WINDOW)), windows),
    ]:
        peers = [entrant("numpy.memmap", open_peer)]
        yield Race(work, label, entrant("lexmill", open_ours), peers, calls=SAMPLES)
