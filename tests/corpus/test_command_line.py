import json
import subprocess
import sys

import lexmill as lm


def test_output_shows_each_documents_origin(lexmill, write):
    write("in/a.csv", "Title\n\nid;Body\n1;café\n2;\n".encode("cp1252"))
    write("in/b.txt", "one\n\ntwo\n")
    write("in/c.bin", b"\0")
    result = lexmill("tokenize", "in", "--field", "body", "--encoding", "cp1252", "--per", "line")
    origins = [line.split("\t")[0] for line in result.stdout.splitlines()]
    assert origins == ["in/a.csv:4", "in/b.txt:1", "in/b.txt:3"]
    assert result.stderr.splitlines() == [
        "lexmill: Kept 1 missing value as empty text.",
        "lexmill: Passed over 1 title row at the top of in/a.csv",
        "lexmill: Left out 1 binary file: in/c.bin",
    ]


def test_a_broken_row_fails_the_command_unless_skipped(lexmill):
    rows = '{"text": "a"}\n{oops\n{"text": "b"}\n'
    result = lexmill("tokenize", stdin=rows)
    assert result.returncode == 1
    assert result.stderr.startswith("lexmill: <stdin>, line 2: ")
    result = lexmill("tokenize", "--skip-broken", "--format", "jsonl", stdin=rows)
    origins = [json.loads(line)["origin"] for line in result.stdout.splitlines()]
    assert (result.returncode, origins) == (0, ["<stdin>:1", "<stdin>:3"])
    assert "Skipped 1 broken row" in result.stderr


def test_a_lexing_error_names_the_row(lexmill, write):
    write("rules.toml", "[rules]\nID = '[a-z]+'\n")
    table = write("a.tsv", "skip me\nx\tok\ny\tno$\n")
    options = ["--field", 2, "--no-header", "--no-quotes", "--skip-lines", 1]
    result = lexmill("tokenize", "-t", "rules.toml", table, *options)
    assert "a.tsv:3: line 1, column 3" in result.stderr


def test_a_link(lexmill, server):
    url = server.offer("/a.txt", b"old")
    assert '"old"' in lexmill("tokenize", url).stdout
    server.offer("/a.txt", b"new")
    assert '"new"' in lexmill("tokenize", url, "--refresh").stdout


def test_help_and_text_files_import_neither_arrow_nor_the_download_stack(write):
    for arguments in [["--help"], ["tokenize", write("a.txt", "hi")]]:
        command = [sys.executable, "-X", "importtime", "-m", "lexmill", *arguments]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "click" in modules
        assert not {"pyarrow", "requests", "tqdm"} & modules


def test_kernels_take_a_table_without_a_string_for_each_document(write, monkeypatch):
    monkeypatch.delattr("lexmill.corpus.Batch.strings")
    documents = lm.read(write("a.csv", "text\nred fox\nowl\n"))
    assert lm.Splitter("words").split_batch(documents).to_pylist() == [["red", "fox"], ["owl"]]
