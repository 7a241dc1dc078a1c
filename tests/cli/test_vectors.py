import csv
import io
import json

import pytest
import scipy.sparse

import lexmill as lm

LINES = "The red fox.\nA red fox, a red owl.\n"


def test_count_as_a_table(lexmill):
    result = lexmill("count", "--per", "line", "-n", "1-2", "--top", "3", stdin=LINES)
    rows = [line.split(None, 2) for line in result.stdout.splitlines()]
    assert rows == [
        ["count", "documents", "term"],
        ["3", "2", "red"],
        ["2", "1", "a"],
        ["2", "1", "a red"],
    ]


def test_count_as_json_with_stop_words(lexmill, tmp_path):
    (tmp_path / "stop.txt").write_text("\ufeffThe\r\n\r\na, owl\r\n")
    result = lexmill("count", "--stop-words", "stop.txt", "--format", "json", stdin=LINES)
    assert json.loads(result.stdout) == [
        {"term": "red", "count": 3, "documents": 1},
        {"term": "fox", "count": 2, "documents": 1},
    ]


def test_a_subword_model_counts_the_tokens_of_the_text_as_it_is(lexmill, tmp_path):
    lm.Tokenizer.train(["Tea tea"], vocab_size=261, progress=False).save(tmp_path / "bpe.json")

    def counted(*options):
        result = lexmill("count", "-t", "bpe.json", "--format", "json", *options, stdin="Tea tea")
        return {row["term"] for row in json.loads(result.stdout)}

    assert counted() == {"Tea", "Ġtea"}
    assert "Tea" not in counted("--lowercase")
    lexmill("vectorize", "-t", "bpe.json", "-o", "m.npz", stdin="Tea tea")
    lexmill("vectorize", "--using", "m.vectorizer", "-o", "n.npz", stdin="Tea")
    assert scipy.sparse.load_npz(tmp_path / "n.npz").toarray().tolist() == [[1, 0]]


def test_terms_stay_text_in_a_spreadsheet_and_a_terminal(lexmill):
    arguments = ["count", "-t", "whitespace", "--keep-case"]
    text = "=SUM(A1) +1 -2 @x 'q a;=b \x1b[2J"
    rows = csv.DictReader(io.StringIO(lexmill(*arguments, "--format", "csv", stdin=text).stdout))
    assert {row["term"] for row in rows} >= {"'=SUM(A1)", "'+1", "'-2", "'@x", "''q", "a;=b"}
    assert r"\x1b[2J" in lexmill(*arguments, stdin=text).stdout


def test_vectorize_and_apply_to_new_text(lexmill, tmp_path):
    lexmill("vectorize", "--per", "line", "--min-df", "2", "-o", "train.npz", stdin=LINES)
    (tmp_path / "new.csv").write_text("text\nfox fox\nno\n")
    lexmill("vectorize", "new.csv", "--using", "train.vectorizer", "-o", "new")
    assert scipy.sparse.load_npz(tmp_path / "train.npz").toarray().tolist() == [[1, 1], [1, 2]]
    assert scipy.sparse.load_npz(tmp_path / "new.npz").toarray().tolist() == [[2, 0], [0, 0]]
    assert json.loads((tmp_path / "new.terms.json").read_text()) == ["fox", "red"]
    assert not any(b"owl" in path.read_bytes() for path in tmp_path.glob("train.*"))
    origins = json.loads((tmp_path / "new.rows.json").read_text())
    assert [origin.partition(":")[0] for origin in origins] == ["new.csv"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["vectorize", "-o", "out.npz", "--min-df", "9"], "pruning left no terms"),
        (["vectorize", "-o", "missing/out.npz"], "change -o"),
        (["vectorize", "-o", "out.npz", "--using", "x", "-n", "2"], "leave out --ngrams"),
        (["count", "-n", "two"], "such as 1-3"),
        (["decode", "-t", "words"], "no vocabulary"),
    ],
)
def test_errors_leave_no_files(lexmill, tmp_path, arguments, message):
    result = lexmill(*arguments, stdin=LINES)
    assert result.returncode > 0
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_ids_with_a_saved_vocabulary(lexmill, tmp_path):
    lm.Vocabulary(["a", "b", "b!", "!"]).save(tmp_path / "v.json")
    ids = ["tokenize", "--format", "ids"]
    assert lexmill(*ids, "-t", "v.json", stdin="a b!").stdout == "1 2 0\n"
    assert (
        lexmill(*ids, "-t", "whitespace", "--vocabulary", "v.json", stdin="a b!").stdout == "1 3\n"
    )
    assert "'zebra', is not in" in lexmill(*ids, "-t", "v.json", stdin="zebra").stderr
    assert lexmill("decode", "-t", "v.json", stdin="1 2 0\n\n[1, 3]\n").stdout == "a b !\n\na b!\n"
    assert "line 2: id 9" in lexmill("decode", "-t", "v.json", stdin="1\n9").stderr
    assert "'x' is no id" in lexmill("decode", "-t", "v.json", stdin="1 x").stderr
