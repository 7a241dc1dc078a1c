"""Jobs on real Dask worker processes, on the loopback address."""

import os
import signal

import dask
import distributed
import pytest

import lexmill as lm
from lexmill.shards.journal import JournaledWriter

pytestmark = [
    pytest.mark.usefixtures("small_partitions"),
    pytest.mark.filterwarnings("ignore:Kept . missing"),
]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        # Dask would otherwise call a dead worker for 30 seconds.
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        distributed.Client(n_workers=2, set_as_default=False, **options) as client,
    ):
        yield client


@pytest.fixture
def inputs(saved, texts, tmp_path):
    for name in ["a.jsonl", "b.csv", "c.parquet", "e.jsonl.gz"]:
        saved(f"in/{name}", texts)
    (tmp_path / "in/d.txt").write_text("\n".join(texts * 6), encoding="utf-8")
    return tmp_path / "in"


def test_count(client, inputs, lexmill):
    arguments = "count", inputs, "-n", "1-2", "--top", 500, "--min-df", 2, "--format", "csv"
    remote = lexmill(*arguments, "--scheduler", client.scheduler.address)
    assert remote.stdout.count("\n") == 501
    assert remote.stdout == lexmill(*arguments).stdout
    ours = lm.Vectorizer().partial_fit(lm.read(inputs), scheduler=client)
    plain = lm.Vectorizer().fit(list(lm.read(inputs)))
    assert ours.vocabulary_ == plain.vocabulary_
    assert ours.document_frequencies_.tolist() == plain.document_frequencies_.tolist()


def test_train(client, inputs, lexmill, tmp_path):
    options = "--model", "unigram", "--vocab-size", 3000, "--scheduler", client.scheduler.address
    assert not lexmill("train", inputs / "d.txt", "-o", "a.json", *options).returncode
    local = lm.Tokenizer.train(lm.read(inputs / "d.txt"), model="unigram", vocab_size=3000)
    assert lm.Tokenizer.load(tmp_path / "a.json").to_dict() == local.to_dict()
    remote = lm.Tokenizer.train(lm.read(inputs), vocab_size=900, scheduler=client)
    assert remote.to_dict() == lm.Tokenizer.train(lm.read(inputs), vocab_size=900).to_dict()


def test_pack_command(client, inputs, gpt2, gpt2_file, lexmill, tmp_path, contents):
    address = client.scheduler.address
    assert not lexmill(
        "pack", inputs, "-t", gpt2_file, "-o", "a", "--scheduler", address
    ).returncode
    lm.pack(inputs, gpt2, tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_workers_error_names_the_line(client, saved, texts, gpt2, tmp_path):
    path = saved("a.jsonl", texts)
    path.write_bytes(path.read_bytes() + b"{")
    with pytest.raises(lm.ReadError, match=f"line {len(texts) + 1}:"):
        lm.pack(path, gpt2, tmp_path / "out", scheduler=client)


@pytest.mark.parametrize("remote", [True, False])
def test_a_lexers_error_names_the_document(remote, client, saved):
    documents = lm.read(saved("a.jsonl", ["abc" * 40] * 500 + ["ab$"]))
    vectorizer = lm.Vectorizer(lm.Lexer({"WORD": "[a-z]+"}))
    with pytest.raises(ValueError, match=r"a\.jsonl:501: .*column 3"):
        vectorizer.partial_fit(documents, scheduler=client if remote else None)


def test_documents_must_be_files(client):
    with pytest.raises(TypeError, match=r"lexmill\.read"):
        lm.Vectorizer().partial_fit(["a"], scheduler=client)


def test_a_worker_is_killed(client, inputs, gpt2, tmp_path, contents, monkeypatch):
    lm.pack(inputs, gpt2, tmp_path / "threads", validation=0.2)
    victims = [min(client.run(os.getpid).values())]
    commit = JournaledWriter.commit

    def commit_and_kill(writer, after, report):
        commit(writer, after, report)
        if victims and writer.tokens > 20_000:
            os.kill(victims.pop(), signal.SIGKILL)

    monkeypatch.setattr(JournaledWriter, "commit", commit_and_kill)
    lm.pack(inputs, gpt2, tmp_path / "cluster", validation=0.2, scheduler=client)
    assert not victims
    assert contents(tmp_path / "cluster") == contents(tmp_path / "threads")
