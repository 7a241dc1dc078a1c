"""`lm.read` on each format, and `lexmill count` on a file against the same work in memory."""

import json
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet

import lexmill as lm
from benchmarks.corpora import byte_size
from benchmarks.race import Entrant, Figure, Race, named

TITLE = "Reading"
LARGE_BYTES = 10**9
TOP = 20
FORMATS = {"jsonl": "JSON Lines", "parquet": "Parquet", "csv": "CSV"}
MULTILINE = pyarrow.csv.ParseOptions(newlines_in_values=True)
PEERS = {
    "jsonl": (pyarrow.json.read_json, pl.read_ndjson),
    "parquet": (pyarrow.parquet.read_table, pl.read_parquet),
    "csv": (partial(pyarrow.csv.read_csv, parse_options=MULTILINE), pl.read_csv),
}
# A child's `ru_maxrss` starts from its parent's, so the child reports on itself.
WITH_STATUS = """
import atexit, sys
from lexmill.cli import main
atexit.register(lambda: sys.stderr.write(open("/proc/self/status").read()))
main()
"""


def rows(corpora):
    name = corpora.names(code=False)[-1]
    inputs = {name: corpora.texts(name), f"{name}, a line a row": corpora.lines(name, 10**6)}
    for label, texts in inputs.items():
        size = byte_size(texts)
        table = pa.table({"id": range(len(texts)), "text": pa.array(texts, pa.large_string())})
        repeats = 1 if corpora.megabytes else -(-LARGE_BYTES // size)
        for format in FORMATS:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"documents.{format}")
                yield to_arrow(label, table, path, size)
                if format != "csv":
                    yield from counting(label, table, repeats, path.with_stem("large"), size)


def written(path, table, repeats=1, row_group_size=None):
    """The file is made on first use, since a row may not be run."""
    if path.exists():
        return path
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pa.concat_tables([table] * repeats), path, row_group_size)
    elif path.suffix == ".csv":
        pyarrow.csv.write_csv(pa.concat_tables([table] * repeats), path)
    else:
        lines = pl.from_arrow(table).write_ndjson().encode()
        with path.open("wb") as file:
            file.writelines([lines] * repeats)
    return path


def to_arrow(label, table, path, size):
    def entrant(name, read, result):
        return Entrant(name, lambda: partial(read, written(path, table)), result)

    format = path.suffix[1:]
    arrow, polars = PEERS[format]
    ours = entrant(
        "lexmill",
        lambda path: list(lm.read(path).batches()),
        lambda batches: [text for batch in batches for text in batch.strings()],
    )
    peers = [
        entrant(named("pyarrow"), arrow, lambda table: table["text"].to_pylist()),
        entrant(named("polars"), polars, lambda frame: frame["text"].to_list()),
    ]
    return Race(f"{FORMATS[format]} to Arrow", label, ours, peers, size=size)


def counting(label, table, repeats, path, size):
    def command(*python):
        arguments = ["count", written(path, table, repeats), "--top", TOP, "--format", "json"]
        words = map(str, [sys.executable, *python, *arguments])
        return partial(subprocess.run, list(words), capture_output=True, text=True, check=True)

    def in_memory():
        column = pa.chunked_array(table["text"].chunks * repeats)
        return lambda: lm.Vectorizer(max_features=TOP).partial_fit(column)

    def peak():
        kilobytes = re.search(r"VmHWM:\s*(\d+)", command("-c", WITH_STATUS)().stderr)[1]
        return f"{int(kilobytes) * 1024 / 1e6:,.0f} MB", "", None

    ours = Entrant(
        "lexmill",
        partial(command, "-m", "lexmill"),
        lambda process: {row["term"]: row["count"] for row in json.loads(process.stdout)},
    )
    peer = Entrant(
        "lexmill in memory",
        in_memory,
        lambda fitted: dict(zip(fitted.get_feature_names_out(), fitted.counts_, strict=True)),
    )
    work = f"`lexmill count`, {FORMATS[path.suffix[1:]]}"
    label = f"{label}, {size * repeats / 1e6:,.0f} MB"
    yield Race(work, label, ours, [peer], 0.5, size * repeats, parallel=True)
    yield Figure(f"Peak memory, {work}", label, peak, "under 500 MB", parallel=True)
