"""`lexmill pack` against a script on gigatoken, and against itself on more workers."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa
from huggingface_hub import hf_hub_download

import lexmill as lm
from benchmarks.corpora import byte_size
from benchmarks.race import Entrant, Figure, Race, named
from benchmarks.reading import FORMATS, LARGE_BYTES, WITH_STATUS, written

TITLE = "Shards"
GROUP_ROWS = 1000
OWN_ROUNDS = 2  # For lexmill against itself.
PEER = """
import sys
import awkward as ak, gigatoken, numpy as np
tokenizer, path, folder = sys.argv[1:]
source = gigatoken.JsonlFileSource if path.endswith(".jsonl") else gigatoken.ParquetFileSource
rows = gigatoken.Tokenizer(tokenizer).encode_files(source([path]))
ids = ak.to_numpy(ak.flatten(rows)).astype("<u2")
np.insert(ids, np.cumsum(ak.to_numpy(ak.num(rows))), 50256).tofile(folder + "/train.bin")
"""


def rows(corpora):
    texts = [text for name in corpora.names() for text in corpora.texts(name)]
    repeats = 1 if corpora.megabytes else -(-LARGE_BYTES // byte_size(texts))
    size = byte_size(texts) * repeats
    label = f"all corpora, {size / 1e6:,.0f} MB"
    with tempfile.TemporaryDirectory() as folder:
        runs = Runs(Path(folder), texts, repeats)
        for format in ("jsonl", "parquet"):
            peer = Entrant(named("gigatoken"), partial(runs.peer, format), runs.digest)
            ours = Entrant("lexmill", partial(runs.command, format), runs.digest)
            work = f"`lexmill pack`, {FORMATS[format]}"
            yield Race(work, label, ours, [peer], 1.5, size, parallel=True)
        if len(cores := sorted(os.sched_getaffinity(0))) < 2:
            return
        one, two = (
            Entrant(name, partial(runs.command, "jsonl", cores=cores[:count]), runs.digest)
            for count, name in [(1, "one core"), (2, "two cores")]
        )
        on_cores = partial(Race("", "", two, [one], size=size).run, OWN_ROUNDS)
        yield Figure("Two cores", label, on_cores, 1.7, parallel=True)
        on_dask = partial(runs.on_dask, size)
        yield Figure("Two Dask workers", label, on_dask, 0.8, parallel=True)
        for format, kind in [*list(FORMATS.items())[:2], ("txt", "one text")]:
            peak = partial(runs.peak, format)
            yield Figure(f"Peak memory, {kind}", label, peak, "under 1 GB", parallel=True)


class Runs:
    """Each method clears the output folder and gives a call that fills it."""

    def __init__(self, folder, texts, repeats):
        self.folder = folder
        self.output = folder / "shards"
        self.texts = texts
        self.repeats = repeats
        self.tokenizer = hf_hub_download("openai-community/gpt2", "tokenizer.json")

    def input(self, format):
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir()
        path = self.folder / f"documents.{format}"
        if format == "txt":
            with path.open("wb") as file:
                file.writelines(["\n".join(self.texts).encode()] * self.repeats)
            return path
        table = pa.table({"text": pa.array(self.texts, pa.large_string())})
        return written(path, table, self.repeats, row_group_size=GROUP_ROWS)

    def command(self, format, python=("-m", "lexmill"), cores=None):
        arguments = ["pack", self.input(format), "-t", self.tokenizer, "-o", self.output]
        pin = partial(os.sched_setaffinity, 0, cores) if cores else None
        return partial(_python, *python, *arguments, preexec_fn=pin)

    def peer(self, format):
        return partial(_python, "-c", PEER, self.tokenizer, self.input(format), self.output)

    def function(self, **options):
        return partial(lm.pack, self.input("jsonl"), self.tokenizer, self.output, **options)

    def on_dask(self, size):
        import distributed

        options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with distributed.Client(n_workers=2, **options) as client:
            ours = Entrant("lexmill", partial(self.function, scheduler=client), self.digest)
            threads = Entrant("two threads", partial(self.function, threads=2), self.digest)
            return Race("", "", ours, [threads], size=size).run(OWN_ROUNDS)

    def peak(self, format):
        status = self.command(format, ("-c", WITH_STATUS))().stderr
        kilobytes = re.search(r"VmHWM:\s*(\d+)", status)[1]
        return f"{int(kilobytes) * 1024 / 1e6:,.0f} MB", "", None

    def digest(self, _):
        digest = hashlib.sha256()
        for path in sorted(self.output.glob("*.bin")):
            digest.update(path.read_bytes())
        return digest.digest()


def _python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options)
