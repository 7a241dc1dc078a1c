import gzip
import io
import os
import pickle
import subprocess
import sys
import traceback
from pathlib import Path

import pyarrow as pa
import pytest

import lexmill as lm

ROWS = b'{"text": "one"}\n{"text": "two"}\n'
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def test_inputs_of_mixed_formats_keep_their_order_and_origins(write):
    inputs = [write("z.csv", "id,text\n1,cell\n"), Path(write("y.txt", "file"))]
    documents = lm.read(inputs, write("x.jsonl", ROWS))
    assert [(str(origin), text) for origin, text in documents.with_origins()] == [
        ("z.csv:2", "cell"),
        ("y.txt", "file"),
        ("x.jsonl:1", "one"),
        ("x.jsonl:2", "two"),
    ]
    assert list(pickle.loads(pickle.dumps(documents))) == list(documents)
    assert documents.report.documents == 4


@pytest.mark.parametrize(
    ("given", "cause"), [("nope.txt", "no such"), ("*.csv", "no file matches"), ("in", "no files")]
)
def test_finding_nothing_is_an_error(write, given, cause):
    write("in/.hidden", "")
    with pytest.raises(FileNotFoundError, match=cause):
        lm.read(given)


def test_a_dangling_link_is_an_error(write):
    write("in/a.txt", "a")
    os.symlink("gone", "in/b.txt")
    with pytest.raises(FileNotFoundError, match=r"b\.txt"):
        list(lm.read("in"))


@pytest.mark.parametrize("format", [None, "text"])
def test_binary_files_in_a_folder_are_named_and_left_out(write, format):
    write("in/a.txt", "text")
    write("in/b.png", PNG)
    write("in/c.pdf", "%PDF-1.4\n")
    os.mkfifo("in/d")
    with pytest.warns(lm.ReadWarning, match="3 binary files: in/b.png, in/c.pdf, in/d"):
        assert list(lm.read("in", format=format)) == ["text"]


def test_a_binary_file_given_by_name_is_an_error(write):
    with pytest.raises(lm.ReadError, match=r"b\.png: this is a binary file"):
        list(lm.read(write("b.png", PNG)))


@pytest.mark.parametrize(
    ("data", "options", "texts"),
    [
        (b"a,b\r\n", {}, ["a,b\n"]),
        (b'{"a": 1}', {}, ['{"a": 1}']),
        (ROWS, {}, ["one", "two"]),
        (ROWS, {"format": "text"}, [ROWS.decode()]),
        (gzip.compress(ROWS * 9000), {}, ["one", "two"] * 9000),
        (b'[{"body": "one"}]', {"field": "body"}, ["one"]),
        (b"id\tbody\n1\tone\n", {"field": "body"}, ["one"]),
        (b"id,text\n1,one\n", {}, ["one"]),
        (b"Yes, text\nme\n", {}, ["Yes, text\nme\n"]),
        (b"user id,text\nx@y.z,a\n", {}, ["a"]),
        (b"\xef\xbb\xbfPrice (EUR);Text\r\n1,5;a\r\n", {}, ["a"]),
        (b",text\n0,a\n", {}, ["a"]),
        (b'{"html": "%s", "text": "a"}\n' % (b"x" * 9000), {}, ["a"]),
        (b'{"html": "%s", "text": "a"}\n{"text": "b"}' % (b"x" * 5_000_000), {}, ["a", "b"]),
        (b'{"text":{"0":"a","1":"b"}}', {}, ["a", "b"]),
        (b"print(a,text,b)\n", {}, ["print(a,text,b)\n"]),
        (b"Hi\nWords, text, sound,\nand a, b, c\n", {}, ["Hi\nWords, text, sound,\nand a, b, c\n"]),
        (b'",' * 40 + b"\n", {}, ['",' * 40 + "\n"]),
        (b'",' * 4000 + b"context!", {}, ['",' * 4000 + "context!"]),
    ],
    ids=range(19),
)
def test_standard_input(pipe, data, options, texts):
    documents = lm.read(pipe(data), **options)
    assert list(documents) == texts
    with pytest.raises(lm.ReadError, match="only once"):
        list(documents)


@pytest.mark.parametrize(
    "text", ["foo(a,text,b)\nbar(c,d,e)", "text;\nmore;", "# Title\n\n|id|text|\n|--|--|\n|1|hi|"]
)
def test_code_on_standard_input_is_text(pipe, text):
    assert list(lm.read(pipe(text.encode()))) == [text]


def test_a_title_on_standard_input(pipe):
    with pytest.warns(lm.ReadWarning, match="1 title row"):
        assert list(lm.read(pipe(b"My export\n\nid;text\n1;a\n"))) == ["a"]


def test_what_may_be_a_table_or_a_sentence_is_asked_about(pipe):
    with pytest.raises(lm.ReadError, match="--input-format csv or text"):
        list(lm.read(pipe(b"Yes, text\nNo, call\n")))


@pytest.mark.parametrize("name", ["part-00000", "dump.1", "a.jsonl-00000-of-00002", "part-0.gz"])
@pytest.mark.parametrize("field", ["text", "body"])
def test_a_nameless_table_in_a_folder(write, name, field):
    rows = f'{{"email": "x@y.z", "{field}": "a"}}\n{{"{field}": "b"}}\n'.encode()
    write(f"in/{name}", gzip.compress(rows) if name.endswith(".gz") else rows)
    write("in/z.csv", f"id,{field}\n1,c\n")
    assert list(lm.read("in", field=field)) == ["a", "b", "c"]


def test_closed_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(OSError, match="standard input is closed"):
        list(lm.read("-"))


@pytest.mark.parametrize(
    "link",
    [
        "s3://name:hush@bucket/x?sig=hush",
        " gs://name:hu/hush?+@bucket/x",
        "hf://hush@bucket/x#hush",
        "https:/name:hush@bucket/x?sig=hush",
        "name:hush@bucket/x?sig=hush",
        "https://name:hush@[bucket/x",
        "https://name:hush/hush@bucket/x",
    ],
)
def test_no_link_shows_its_secrets(cache, link):
    with pytest.raises((OSError, ValueError), match="bucket/x") as caught:
        lm.read(link)
    assert "hush" not in "".join(traceback.format_exception(caught.value))


def test_a_link_with_spaces_around_it(server):
    assert list(lm.read(f" {server.offer('/a.txt?key=hush', b'text')}\n")) == ["text"]


def test_a_field_is_for_the_tables_among_the_inputs(write):
    table, text = write("a.csv", "id,body\n1,cell\n"), write("b.txt", "id,body\n1,line\n")
    assert list(lm.read(table, text, field="body")) == ["cell", "id,body\n1,line\n"]
    assert list(lm.read(text, field="body")) == ["line"]


def test_links(server):
    url = server.offer("/a.csv.gz?key=hush", gzip.compress(b"id,text\n1,old\n"))
    [(origin, text)] = lm.read(url).with_origins()
    assert (str(origin), text) == (url.replace("key=hush", "...:2"), "old")
    server.offer(
        "/a.csv.gz?key=hush", gzip.compress(b"text\nnew\n"), 200, {"Content-Encoding": "gzip"}
    )
    assert list(lm.read(url)) == ["old"]
    assert list(lm.read(url, refresh=True)) == ["new"]


def test_a_web_page_is_read_only_when_asked_for(server):
    assert list(lm.read(server.offer("/a.html", b"<html>"))) == ["<html>"]
    for options in [{}, {"format": "text"}]:
        with pytest.raises(OSError, match="web page"):
            lm.read(server.offer("/a.txt", b"<html>"), **options)


def test_escapes_in_a_name_are_spelled_out(write):
    [(origin, _)] = lm.read(write("a\x1b[2J.txt", "")).with_origins()
    assert str(origin) == r"a\x1b[2J.txt"


@pytest.mark.parametrize(
    "options",
    [
        {"field": 0},
        {"encoding": "hex"},
        {"per": "word"},
        {"format": "xlsx"},
        {"quote": "ab"},
        {"escape": ";"},
    ],
)
def test_bad_options_are_refused_at_once(write, options):
    with pytest.raises(ValueError, match=str(*options.values())):
        lm.read(write("a.txt", ""), **options)


def test_small_files_share_a_batch_and_large_ones_take_several(write):
    for number in range(5):
        write(f"in/{number}.jsonl", ROWS)
    [batch] = lm.read("in").batches()
    assert isinstance(batch.texts, pa.LargeStringArray)
    assert [*batch.origins()][-1] == ("in/4.jsonl", 2)
    big = write("big.jsonl", b'{"text": "%s"}\n' % (b"x" * 1000) * 12_000)
    sizes = [len(batch) for batch in lm.read(big).batches()]
    assert sum(sizes) == 12_000
    assert max(sizes) < 5000


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_shown_only_on_a_terminal(write, monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr("lexmill.core.progress.DELAY_SECONDS", 0)
    list(lm.read(write("a.jsonl", ROWS)))
    assert ("Reading: 100%" in screen.getvalue()) == terminal


def test_text_files_need_no_heavy_imports():
    script = f"import sys, lexmill; list(lexmill.read({__file__!r})); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pyarrow", "requests", "tqdm"} & set(modules)
