"""`Tokenizer.train` and `lexmill train` against gigabpe, tokenizers and sentencepiece."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import gigabpe

import lexmill as lm
from benchmarks.corpora import byte_size
from benchmarks.memory import compare_peaks
from benchmarks.race import Entrant, Figure, Race, named, on_texts
from benchmarks.subword_peers import tokenizers_1
from benchmarks.training_peers import PEERS, set_aside, train_ours
from lexmill.subword.training import MODELS

TITLE = "Training"
SIZE = 32000
NAMES = {"wordpiece": "WordPiece", "unigram": "Unigram"}
QUALITY_TARGETS = {"wordpiece": 1, "unigram": 0.99}
GIGABPE_SCRIPT = (
    "import gigabpe, sys; "
    f"gigabpe.train_tokenizer([sys.argv[1]], {SIZE}, sys.argv[2], pretokenizer='bytelevel')"
)


def our_bpe(path, **options):
    return lm.Tokenizer.train(lm.read(path), vocab_size=SIZE, special_tokens=[], **options)


def their_bpe(path):
    threads = len(os.sched_getaffinity(0))
    return gigabpe.train_bpe([str(path)], SIZE, pretokenizer="bytelevel", threads=threads)[1]


def check_merges(texts, folder):
    """gigabpe takes each line as a text, where we read a file as one: so we are given its lines."""
    path = folder / "sample.txt"
    path.write_bytes("\n".join(texts[:: len(texts) // 300 + 1]).encode())
    lines = lm.read(path, per="line", keep_line_ends=True)
    ours = lm.Tokenizer.train(lines, vocab_size=2000, special_tokens=[], pattern="gpt2")
    theirs = gigabpe.train_bpe([str(path)], 2000, pretokenizer="bytelevel")[1]
    merges = ours.to_dict()["model"]["merges"]
    # It leaves unseen bytes out of its alphabet, and so has room for some more merges.
    if merges != list(map(list, theirs[: len(merges)])):
        raise SystemExit("gigabpe's merges are not ours")


def check_tokenizers_1(texts):
    """The tests have tokenizers 0.23, and only the benchmark installs 1.0."""
    sample = texts[:: len(texts) // 100 + 1]
    for model in MODELS:
        ours = lm.Tokenizer.train(sample, model=model, vocab_size=8000)
        theirs = tokenizers_1().Tokenizer.from_str(json.dumps(ours.to_dict())).compile()
        for text in texts[1 :: len(texts) // 100 + 1]:
            if list(theirs.encode(text).ids) != ours.encode(text, allow_special=True):
                raise SystemExit(f"tokenizers 1.0 disagrees with a trained {model} tokenizer")


def calling(name, work, *arguments, **options):
    return Entrant(name, lambda: partial(work, *arguments, **options))


def started_up(name, work, path, **options):
    """It first trains on a sentence, so that loading its code does not count as its memory."""
    sentence = path.with_name("sentence.txt")
    sentence.write_text("Start me up.")

    def prepare():
        with warnings.catch_warnings(action="ignore"):
            work(sentence, **options)
        return partial(work, path, **options)

    return Entrant(name, prepare)


def running(name, *arguments):
    command = [sys.executable, *map(str, arguments)]
    return calling(name, subprocess.run, command, check=True, capture_output=True)


def bpe_rows(name, texts, folder):
    check_merges(texts, folder)
    check_tokenizers_1(texts)
    path, output = folder / "corpus.txt", folder / "tokenizer.json"
    with path.open("wb") as file:
        file.writelines(f"{text}\n".encode() for text in texts)
    size = path.stat().st_size
    peer = named("gigabpe")
    theirs = calling(peer, their_bpe, path)
    same = calling("lexmill", our_bpe, path, pattern="gpt2")
    usual = calling("lexmill", our_bpe, path)
    yield Race("BPE, the peer's pattern", name, same, [theirs], 2, size, parallel=True)
    yield Race("BPE, default pattern", name, usual, [theirs], 2, size)
    entrants = (
        started_up("lexmill", our_bpe, path, pattern="gpt2"),
        started_up(peer, their_bpe, path),
    )
    yield Figure("BPE, peak memory beyond start-up", name, partial(compare_peaks, *entrants), 1)
    command = running("lexmill", "-m", "lexmill", "train", path, "--pattern", "gpt2", "-o", output)
    script = running(peer, "-c", GIGABPE_SCRIPT, path, output)
    yield Race("BPE, whole process", name, command, [script], size=size)


def pruned_rows(name, texts, model):
    """The peer is slow, so it trains once, for both rows."""
    seen, held_out = set_aside(texts)
    package, train_theirs = PEERS[model]
    counters = {}

    def entrant(label, train):
        return on_texts(label, seen, lambda copies: counters.update({label: train(copies, SIZE)}))

    ours, theirs = (
        entrant("lexmill", partial(train_ours, model)),
        entrant(named(package), train_theirs),
    )
    race = Race(NAMES[model], name, ours, [theirs], size=byte_size(seen))

    def quality():
        if not counters:
            race.run(1)
        our_count, their_count = (counters[each.name](held_out) for each in (ours, theirs))
        return f"{our_count:,}", f"{theirs.name}: {their_count:,}", their_count / our_count

    yield Figure(race.work, name, partial(race.run, 1), 5)
    yield Figure(f"{race.work}, tokens of unseen text", name, quality, QUALITY_TARGETS[model])


def rows(corpora):
    compileall.compile_dir(Path(lm.__file__).parent, quiet=1)  # As an install does.
    with tempfile.TemporaryDirectory() as folder:
        for name in corpora.names():
            yield from bpe_rows(name, corpora.texts(name), Path(folder))
    for model in PEERS:
        for name in corpora.names():
            yield from pruned_rows(name, corpora.texts(name), model)
