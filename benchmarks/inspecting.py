"""`lexmill inspect` against `lexmill count`, as whole processes on the same file."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.corpora import byte_size
from benchmarks.race import Entrant, Race

TITLE = "Inspecting"
TARGET = 0.5
MODEL = "openai-community/gpt2"


def rows(corpora):
    with tempfile.TemporaryDirectory() as folder:
        for name in corpora.names():
            path = Path(folder, f"{name}.jsonl")
            texts = corpora.texts(name)
            with path.open("w", encoding="utf-8") as file:
                file.writelines(json.dumps({"text": t}, ensure_ascii=False) + "\n" for t in texts)
            yield race("words", path, f"{name}, {byte_size(texts) / 1e6:,.0f} MB")
        for tokenizer in ["characters", MODEL]:
            yield race(tokenizer, path, f"{name}, {byte_size(texts) / 1e6:,.0f} MB")
        short = Path(folder, "short.txt")
        short.write_text("\n".join(corpora.lines(name, 100, length=80)), encoding="utf-8")
        yield race("words", short, f"{name}, 100 lines", parallel=False)


def race(tokenizer, path, label, parallel=True):
    def entrant(command, *options):
        words = [sys.executable, "-m", "lexmill", command, path, "-t", tokenizer, *options]
        run = partial(subprocess.run, words, capture_output=True, check=True)
        return Entrant(f"`lexmill {command}`", lambda: run)

    ours = entrant("inspect", "--html", path.with_suffix(".html"))
    work = f"`lexmill inspect --html`, {tokenizer}"
    return Race(work, label, ours, [entrant("count")], TARGET, parallel=parallel)
