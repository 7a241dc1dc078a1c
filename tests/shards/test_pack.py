"""What `pack` writes."""

import hashlib
import inspect
import json
import pickle
import random

import numpy as np
import pytest
import tokenizers
from generated_texts import documents
from public_data import hub_file, public_file

import lexmill as lm
from lexmill.jobs.running import map_partitions
from lexmill.shards.encoding import FRAGMENT_SIZE

pytestmark = [
    pytest.mark.usefixtures("small_partitions"),
    pytest.mark.filterwarnings("ignore:Kept . missing"),
]
END = 0


def rows(shards):
    return [ids.tolist() for ids in shards]


@pytest.fixture(scope="module")
def expected(gpt2_file, texts):
    oracle = tokenizers.Tokenizer.from_file(str(gpt2_file))
    oracle.encode_special_tokens = True
    return [[*row.ids, END] for row in oracle.encode_batch(texts)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.json", "a.csv", "a.parquet"])
def test_formats(name, saved, texts, gpt2, expected, tmp_path, stream, contents):
    path = saved(name, texts)
    shards = lm.pack(path, gpt2, tmp_path / "one", shard_tokens=5000, threads=1)
    assert rows(shards) == expected
    assert stream(tmp_path / "one") == [number for row in expected for number in row]
    lm.pack(path, gpt2, tmp_path / "three", shard_tokens=5000, threads=3)
    assert contents(tmp_path / "one") == contents(tmp_path / "three")


@pytest.mark.parametrize("threads", [1, 2, 9])
def test_many_files(threads, saved, texts, gpt2, expected, tmp_path):
    kinds = ["jsonl.gz", "parquet", "jsonl", "csv"]
    bounds = [0, 1, 2, 90, 91, 150, 260, 262, 330, len(texts)]
    for number in range(len(bounds) - 1):
        saved(f"in/{number}.{kinds[number % 4]}", texts[bounds[number] : bounds[number + 1]])
    assert rows(lm.pack(tmp_path / "in", gpt2, tmp_path / "out", threads=threads)) == expected


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.csv", "a.txt"])
def test_one_file_is_shared(name, saved, texts, tmp_path):
    path = tmp_path / name
    path.write_text("word\n" * 20_000) if name == "a.txt" else saved(name, texts)
    documents = lm.read(path, per="line")

    def work(share):
        return bool(share.extent), [text for batch in share.batches() for text in batch.strings()]

    results = list(map_partitions(documents, work))
    assert len(results) > 3
    assert {is_extent for is_extent, _ in results} == {name != "a.csv"}
    assert [text for _, part in results for text in part] == list(documents)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
def test_lines_as_people_save_them(end, texts, gpt2, expected, tmp_path):
    lines = (json.dumps({"id": 1, "Text": text}, ensure_ascii=False) for text in texts)
    (tmp_path / "a.jsonl").write_bytes(end.join(lines).encode("utf-8-sig"))
    assert rows(lm.pack(tmp_path / "a.jsonl", gpt2, tmp_path / "out")) == expected


def test_manifest(saved, texts, gpt2, expected, tmp_path):
    path = saved("a.jsonl", texts)
    lm.pack(path, gpt2, tmp_path / "out", shard_tokens=30_000)
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    train = manifest["splits"]["train"]
    assert (manifest["version"], manifest["dtype"], manifest["separator"]) == (1, "uint16", END)
    assert [(i["name"], i["bytes"]) for i in manifest["inputs"]] == [
        (str(path), path.stat().st_size)
    ]
    assert (train["documents"], train["tokens"]) == (len(texts), sum(map(len, expected)))
    assert {file["bytes"] for file in train["shards"][:-1]} == {60_000}
    for file in [*train["shards"], train["index"]]:
        data = (tmp_path / "out" / file["name"]).read_bytes()
        assert hashlib.sha256(data).hexdigest() == file["sha256"]
    ends = np.fromfile(tmp_path / "out/train.idx", "<u8")
    assert ends.tolist() == np.cumsum([*map(len, expected)]).tolist()


def test_broken_rows_are_named_by_their_true_lines(saved, texts, gpt2, expected, tmp_path):
    path = saved("a.jsonl", texts)
    lines = path.read_text().splitlines(keepends=True)
    broken = list(range(300, 100, -15))
    for index in broken:
        lines[index] = lines[index][:-3] + "\n"
    path.write_text("".join(lines))
    with pytest.raises(lm.ReadError, match=f"a.jsonl, line {broken[-1] + 1}: not valid JSON"):
        lm.pack(path, gpt2, tmp_path / "out")
    with pytest.warns(lm.ReadWarning, match="Skipped 14 broken rows"):
        shards = lm.pack(lm.read(path, skip_broken=True), gpt2, tmp_path / "out")
    assert rows(shards) == [row for index, row in enumerate(expected) if index not in broken]
    places = [f"{path}, line {index + 1}" for index in sorted(broken)]
    assert shards.manifest.report.first_skipped == places[:10]


@pytest.mark.parametrize(
    ("size", "dtype"), [(256, "<u1"), (257, "<u2"), (65_536, "<u2"), (70_001, "<u4")]
)
def test_smallest_type_holds_the_highest_id(size, dtype, saved, tmp_path, stream):
    vocabulary = lm.Vocabulary([f"w{n:05}" for n in range(1, size)], specials=["</s>"])
    shards = lm.pack(saved("a.jsonl", [f"w00001 w{size - 1:05}"]), vocabulary, tmp_path / "out")
    assert shards.dtype == dtype
    assert stream(tmp_path / "out", dtype) == [1, size - 1, 0]


def test_word_outside_a_closed_vocabulary(saved, tmp_path):
    path = saved("a.jsonl", ["red " * 50] * 300 + ["red owl"])
    with pytest.raises(ValueError, match=r"a.jsonl:301: .*'owl'"):
        lm.pack(path, lm.Vocabulary(["red"], specials=["</s>"]), tmp_path / "out")


def test_separator(saved, gpt2, tmp_path):
    path = saved("a.jsonl", ["tea"])
    bert = lm.Tokenizer.train(["tea"], model="wordpiece", vocab_size=11)
    with pytest.raises(ValueError, match=r"--separator.*\[SEP\]"):
        lm.pack(path, bert, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert rows(lm.pack(path, bert, tmp_path / "a", separator="[SEP]")) == [bert.encode("tea")[1:]]
    assert lm.pack(path, gpt2, tmp_path / "b", separator="\n")[0][-1] == gpt2.token_to_id("Ċ")
    assert lm.pack(path, gpt2, tmp_path / "c", separator=7)[0][-1] == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"separator": 2000}, "is no id"),
        ({"separator": "two words"}, "no single token"),
        ({"dtype": "uint8"}, "need uint16 or uint32"),
        ({"validation": 5}, "share below 1"),
        ({"shard_tokens": 0}, "from 1 up"),
        ({"tokenizer": "words"}, "no vocabulary"),
    ],
)
def test_bad_options(options, message, saved, gpt2, tmp_path):
    with pytest.raises(ValueError, match=message):
        lm.pack(saved("a.jsonl", ["a"]), output=tmp_path / "out", **{"tokenizer": gpt2, **options})


def test_no_documents(saved, gpt2, tmp_path):
    with pytest.raises(ValueError, match="no documents"):
        lm.pack(saved("a.jsonl", []), gpt2, tmp_path / "out")


def test_special_tokens_on_request(saved, gpt2, tmp_path):
    path = saved("a.jsonl", ["a<|endoftext|>b"])
    a, b = map(gpt2.token_to_id, "ab")
    assert rows(lm.pack(path, gpt2, tmp_path / "out", allow_special=True)) == [[a, END, b, END]]


def test_validation_split_depends_on_the_text_alone(saved, texts, gpt2, expected, tmp_path):
    train = rows(lm.pack(saved("a.jsonl", texts), gpt2, tmp_path / "a", validation=0.25))
    held = rows(lm.Shards(tmp_path / "a", split="validation"))
    assert 70 < len(held) < 130
    assert train == [row for row in expected if row not in held]
    lm.pack(saved("b.json", texts[::-1] * 2), gpt2, tmp_path / "b", validation=0.25)
    assert rows(lm.Shards(tmp_path / "b", split="validation")) == held[::-1] * 2


@pytest.mark.parametrize(
    "model",
    [
        "openai-community/gpt2",
        "google-bert/bert-base-uncased",
        "google-t5/t5-small",
        "FacebookAI/xlm-roberta-base",
        "tokenizers/mistral/tokenizer.model",
        "tokenizers/o200k_base.tiktoken",
        "google-t5/t5-small spiece.model",
        "bpe",
        "wordpiece",
        "unigram",
        "words",
    ],
)
def test_huge_text_gives_the_ids_of_the_whole(model, texts, tmp_path):
    pick = random.Random(2)
    parts = [*texts, inspect.getsource(random)]
    parts += [" " * 5000, "1234567" * 2000, "漢字。" * 4000, "!\n\n/" * 2000]
    text = "\n\n".join(pick.sample(parts, len(parts)))
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "b.txt").write_text("the end")
    if model == "words":
        text = "\n\n".join(texts)
        (tmp_path / "a.txt").write_bytes(text.encode())
        split = lm.Splitter().split
        tokenizer = lm.Vocabulary(split(text + " the end"))
        wanted = [tokenizer.encode(split(whole)) for whole in (text, "the end")]
    else:
        if "/" in model:
            path = public_file(model) if model.startswith("tok") else hub_file(*model.split())
            tokenizer = lm.Tokenizer.load(path)
        else:
            tokenizer = lm.Tokenizer.train(texts, model=model, vocab_size=2000)
        wanted = tokenizer.encode_batch([text, "the end"], add_special_tokens=False).tolist()
    files = lm.read(tmp_path / "*.txt", keep_line_ends=True)
    shards = lm.pack(files, tokenizer, tmp_path / "out", separator=1)
    assert rows(shards) == [[*row, 1] for row in wanted]
    assert shards.manifest.report.documents == 2


def test_a_huge_text_without_a_split_point_is_refused(gpt2, tmp_path, monkeypatch):
    monkeypatch.setattr("lexmill.shards.encoding.MAX_ROW_BYTES", 50_000)
    (tmp_path / "a.txt").write_text("tea " * 50_000)
    assert len(lm.pack(tmp_path / "a.txt", gpt2, tmp_path / "a")) == 1
    (tmp_path / "b.txt").write_text("tea" * 50_000)
    with pytest.raises(lm.ReadError, match=r"b.txt.* over 50,000 characters.*--per paragraph"):
        lm.pack(tmp_path / "b.txt", gpt2, tmp_path / "b")


def test_fragments_fall_in_the_split_of_the_whole_text(saved, gpt2, tmp_path, monkeypatch):
    monkeypatch.setattr("lexmill.shards.encoding.FRAGMENT_SIZE", FRAGMENT_SIZE)
    books = [text * (1_200_000 // len(text)) for text in documents(12)[::2]]
    for number, book in enumerate(books):
        (tmp_path / f"{number}.txt").write_bytes(book.encode())
    files = lm.pack(tmp_path / "*.txt", gpt2, tmp_path / "a", validation=0.5)
    whole = lm.pack(saved("a.jsonl", books), gpt2, tmp_path / "b", validation=0.5)
    assert 0 < len(files) < len(books)
    assert files.manifest.splits == whole.manifest.splits


def test_a_huge_text_stays_in_one_split(texts, gpt2, tmp_path):
    books = [" ".join(texts[start : start + 40]).replace("\r", "") for start in range(0, 400, 40)]
    for number, book in enumerate(books):
        (tmp_path / f"{number}.txt").write_bytes(book.encode())
    train = rows(lm.pack(tmp_path / "*.txt", gpt2, tmp_path / "out", validation=0.5, threads=1))
    held = rows(lm.Shards(tmp_path / "out", split="validation"))
    assert train
    assert held
    assert sorted(train + held) == sorted([*gpt2.encode(book), END] for book in books)


def test_reading(saved, texts, gpt2, expected, tmp_path):
    shards = lm.pack(saved("a.jsonl", texts), gpt2, tmp_path / "out", shard_tokens=700)
    flat = [number for row in expected for number in row]
    assert shards[np.int64(-1)].tolist() == expected[-1]
    with pytest.raises(IndexError):
        shards[len(texts)]
    windows = pickle.loads(pickle.dumps(shards.windows(1025, stride=1024)))
    starts = range(0, len(flat) - 1024, 1024)
    assert len(windows) == len(starts)
    assert [window.tolist() for window in windows] == [flat[at : at + 1025] for at in starts]
    assert windows[0].dtype == np.int64
    assert len(shards.windows(len(flat) + 1)) == 0
    with pytest.raises(lm.ShardError, match="no split 'validation'"):
        lm.Shards(tmp_path / "out", split="validation")


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("train-000001.bin", lambda data: data[:-1] + b"\xff", "000001.bin does not match"),
        ("train-000000.bin", lambda data: data[:-2], "has 19,998 bytes"),
        ("train.idx", lambda data: b"\xff" + data[1:], "train.idx does not match"),
        ("other.bin", lambda data: b"", "other.bin is not in the manifest"),
        ("manifest.json", lambda data: data[:-9], "no intact lexmill manifest"),
        ("manifest.json", lambda data: data.replace(b'ion": 1', b'ion": 2'), "upgrade"),
        ("manifest.json", lambda data: data.replace(b'"tokens": ', b'"tokens": 1'), "do not fit"),
        ("manifest.json", lambda data: data.replace(b'"train.', b'"../train.'), "no intact"),
    ],
)
def test_verify(name, change, message, saved, texts, gpt2, tmp_path):
    lm.pack(saved("a.jsonl", texts), gpt2, tmp_path / "out", shard_tokens=10_000).verify()
    path = tmp_path / "out" / name
    path.write_bytes(change(path.read_bytes() if path.exists() else b""))
    with pytest.raises(lm.ShardError, match=message):
        lm.Shards(tmp_path / "out").verify()


def test_commands(lexmill, gpt2, gpt2_file, tmp_path, stream):
    lines = '{"text": "a1b"}\n{"text": "a"}\n'
    arguments = "pack", "-t", gpt2_file, "-o", "out", "--shard-tokens", "0.003k"
    assert lexmill(*arguments, stdin=lines).stderr == (
        "out: train: 2 documents, 6 uint16 tokens, 2 shards\n"
    )
    assert stream(tmp_path / "out") == [*gpt2.encode("a1b"), END, *gpt2.encode("a"), END]
    assert "output of a pipe" in lexmill(*arguments, stdin=lines).stderr
    assert lexmill("verify", "out", "-t", gpt2_file).returncode == 0
    lm.Vocabulary(["a"]).save(tmp_path / "words.json")
    refusal = lexmill("verify", "out", "-t", "words.json")
    assert (refusal.returncode, "another tokenizer" in refusal.stderr) == (1, True)


def test_progress(saved, texts, gpt2, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("lexmill.core.progress.DELAY_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    lm.pack(saved("a.jsonl", texts), gpt2, tmp_path / "out")
    shown = capsys.readouterr().err
    assert all(part in shown for part in ("Packing", "k/", "<", " tokens"))
