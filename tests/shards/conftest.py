import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from generated_texts import documents

import lexmill as lm


@pytest.fixture(scope="session")
def gpt2_file(texts, tmp_path_factory):
    """A small tokenizer of GPT-2's kind, trained on the spot."""
    path = tmp_path_factory.mktemp("gpt2") / "tokenizer.json"
    lm.Tokenizer.train(texts, vocab_size=2000, pattern="gpt2").save(path)
    return path


@pytest.fixture(scope="session")
def gpt2(gpt2_file):
    return lm.Tokenizer.load(gpt2_file)


@pytest.fixture(scope="session")
def texts():
    """Distinct documents in many scripts, with a few odd ones."""
    odd = ["", "a<|endoftext|>b", 'say "hi"\n\n', "🍵"]
    return [f"{number} {text[:700]}" for number, text in enumerate(documents(400))] + odd


@pytest.fixture
def small_partitions(monkeypatch):
    """A few hundred kilobytes then take every road that gigabytes do."""
    for name, size in {
        "corpus.blocks.BLOCK_BYTES": 9_000,
        "corpus.batches.BATCH_BYTES": 9_000,
        "jobs.running.THREAD_PARTITION_BYTES": 20_000,
        "jobs.running.CLUSTER_PARTITION_BYTES": 20_000,
        "shards.encoding.FRAGMENT_SIZE": 3_000,
        "shards.encoding.MOST_HELD_BYTES": 30_000,
    }.items():
        monkeypatch.setattr(f"lexmill.{name}", size)


@pytest.fixture
def saved(tmp_path):
    """Writes texts in the format that the name says."""

    def save(name, texts, row_group_size=20):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if ".jsonl" in name:
            with pa.output_stream(path) as file:
                file.write("".join(json.dumps({"text": text}) + "\n" for text in texts).encode())
        elif name.endswith(".json"):
            path.write_text(json.dumps([{"text": text} for text in texts], indent=1))
        elif name.endswith(".csv"):
            rows = (f'{n},"{text.replace(chr(34), chr(34) * 2)}"\n' for n, text in enumerate(texts))
            path.write_bytes(("id,text\n" + "".join(rows)).encode())
        else:
            table = pa.table({"text": texts})
            pyarrow.parquet.write_table(table, path, row_group_size=row_group_size)
        return path

    return save


@pytest.fixture(scope="session")
def contents():
    return lambda folder: {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


@pytest.fixture(scope="session")
def stream():
    """A split's ids, read with NumPy alone."""

    def read(folder, dtype="<u2", split="train"):
        maps = [np.memmap(path, dtype, "r") for path in sorted(folder.glob(f"{split}-*.bin"))]
        return np.concatenate(maps).tolist()

    return read
