import json
import random

import pandas as pd
import pytest
from public_data import corpus, public_file

import lexmill as lm

ONE, TWO = '{"id": 1, "text": "one"}', '{"id": 2, "text": "two"}'


@pytest.mark.parametrize("name", ["a.jsonl", "a.JSON"])
@pytest.mark.parametrize(
    "content",
    [
        f"{ONE}\n{TWO}",
        f"\ufeff{ONE}\n\ufeff{TWO}\n",
        f"\n{ONE}\n\n  \n{TWO} \n\n",
        f"{ONE}\r\n{TWO}\r\n",
        f"{ONE}\r{TWO}\r",
        f"\ufeff [{ONE},{TWO}]",
        f"[\n{ONE},\n{TWO},\n]\n",
        '{\n  "text": "one"\n}\n{\n  "text": "two"\n}\n',
        '{"Text ": "one"}\n{"Text ": "two"}\n',
        '{"text": "one"}\n{"TEXT": "two"}\n',
        '{"text": "one", "x": 1}\n{"x": [NaN], "text": "two"}\n',
        '["one", "two"]',
        '"one"\n"two"\n',
    ],
)
def test_variants_read_like_a_clean_file(write, name, content):
    assert list(lm.read(write(name, content))) == ["one", "two"]


def test_a_real_corpus():
    assert list(lm.read(public_file("corpora/multilingual.jsonl.gz"))) == corpus("multilingual")


@pytest.mark.filterwarnings("ignore::lexmill.ReadWarning")
def test_random_records_read_as_json_reads_them(write, block_bytes):
    chance = random.Random(4)
    for _ in range(200):
        texts = ["".join(chance.choices('a é🍵"\\\n\r\0{}[],\u2028', k=9)) for _ in range(6)]
        texts[chance.randrange(6)] = None
        records = [{"n": -1.5e-7, "meta": {"text": [True]}, "text": text} for text in texts]
        escape, end = chance.random() < 0.5, chance.choice(["\n", "\r\n", "\r", "\n\n"])
        lines = end.join(json.dumps(record, ensure_ascii=escape) for record in records)
        array = json.dumps(records, ensure_ascii=escape, indent=chance.choice([None, 1]))
        block_bytes(chance.randint(1, 400))
        for name, content, step in [("a.jsonl", lines, 1 + (end == "\n\n")), ("a.json", array, 1)]:
            assert list(lm.read(write(name, content)).with_origins()) == [
                ((name, 1 + step * index), text or "") for index, text in enumerate(texts)
            ]


def test_one_broken_row_among_many(write):
    name = write("a.jsonl", f"{ONE}\n" * 70_000 + '{"text": "cut\n' + f"{TWO}\n" * 29_999)
    with pytest.raises(lm.ReadError, match=r"a\.jsonl, line 70001: .*--skip-broken"):
        list(lm.read(name))
    with pytest.warns(lm.ReadWarning, match=r"Skipped 1 broken row: a\.jsonl, line 70001"):
        assert len(list(lm.read(name, skip_broken=True))) == 99_999


@pytest.mark.parametrize("line", [1, 2])
@pytest.mark.parametrize(
    "row",
    [ONE + TWO, f"{ONE},", "null", "7", '"bare"', "[1]", '{"text": ["a"]}', '{"text":', "{", "x"],
)
def test_broken_rows_stop_the_job_or_are_counted(write, row, line):
    rows = [ONE, TWO]
    rows.insert(line - 1, row)
    name = write("a.jsonl", "\n".join(rows))
    with pytest.raises(lm.ReadError, match=f"line {line}: "):
        list(lm.read(name))
    documents = lm.read(name, skip_broken=True)
    with pytest.warns(lm.ReadWarning):
        assert list(documents) == ["one", "two"]
    assert documents.report.skipped == 1


@pytest.mark.parametrize("size", [1, 100])
@pytest.mark.parametrize(
    "tail", ['{"text": oops}]', f"{TWO} {TWO}]", TWO, "]]", "[" * 10**5], ids=len
)
def test_a_broken_array_names_the_line(write, block_bytes, size, tail):
    block_bytes(size if len(tail) < 100 else 10**6)
    with pytest.raises(lm.ReadError, match=r"a\.json, line 3: "):
        list(lm.read(write("a.json", f"[\r\n{ONE},\r\n{tail}"), skip_broken=True))


def test_values_are_never_retyped(write):
    values = ['"007"', '"2024-05-01"', "1.50", "true", '"null"', '"cut \\ud83d"']
    name = write("a.jsonl", "".join(f'{{"text": {value}}}\n' for value in values))
    assert list(lm.read(name)) == ["007", "2024-05-01", "1.50", "true", "null", "cut \ufffd"]


@pytest.mark.parametrize("nothing", ["null", "NaN"])
def test_missing_values_are_empty_and_counted(write, nothing):
    name = write("a.jsonl", f'{{"id": 1}}\n{ONE}\n{{"text": {nothing}}}\n')
    with pytest.warns(lm.ReadWarning, match="2 missing values"):
        assert list(lm.read(name)) == ["", "one", ""]


@pytest.mark.parametrize("content", [f"{ONE}\n{TWO}", f"[{ONE}, {TWO}]"])
def test_picking_the_field(write, content):
    name = write("a.json", content)
    assert list(lm.read(name, field=2)) == ["one", "two"]
    assert list(lm.read(name, field="ID")) == ["1", "2"]
    with pytest.raises(lm.ReadError, match=r"no field 'body'. The fields are: 1 'id', 2 'text'"):
        list(lm.read(name, field="body"))


def test_other_encodings(write):
    name = write("a.jsonl", f'{ONE}\n{{"text": "café"}}'.encode("cp1252"))
    with pytest.raises(lm.ReadError, match=r"line 2: .*--encoding"):
        list(lm.read(name))
    assert list(lm.read(name, encoding="cp1252")) == ["one", "café"]


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", ""), ("a.json", "[]"), ("a.csv", "text")]
)
def test_a_file_without_documents_is_named(write, name, content):
    with pytest.warns(lm.ReadWarning, match=f"no documents in {name}"):
        assert list(lm.read(write(name, content))) == []


@pytest.mark.parametrize(
    ("name", "start"), [("a.jsonl", '{"text": "'), ("a.json", '["'), ("a.csv", 'id,text\n1,"')]
)
def test_an_endless_row_is_refused(write, block_bytes, monkeypatch, name, start):
    block_bytes(100)
    monkeypatch.setattr("lexmill.corpus.blocks.MAX_ROW_BYTES", 1000)
    with pytest.raises(lm.ReadError, match="longer than the limit"):
        list(lm.read(write(name, start + ("x\n" if name == "a.csv" else "x") * 5000)))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("odd", [[], [{"Meta": {"TEXT": 7}}]], ids=["regular", "irregular"])
def test_a_field_with_dots_reaches_into_objects(write, name, odd):
    rows = [{"meta": {"text": "a"}}, {"meta": None}, {"meta": {}}, {"text": "no"}, *odd]
    write(name, json.dumps(rows) if name == "a.json" else "\n".join(map(json.dumps, rows)))
    with pytest.warns(lm.ReadWarning, match="3 missing"):
        assert list(lm.read(name, field="meta.text")) == ["a", "", "", "", *["7"] * len(odd)]
    with pytest.raises(lm.ReadError, match=r"The fields are: 1 'meta', 2 'meta\.text'"):
        list(lm.read(name, field="meta.body"))
    with pytest.raises(lm.ReadError, match=r"holds an object.*'meta\.text'"):
        list(lm.read(name, field="meta"))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("index", [[0, 1], ["x", "y"]])
@pytest.mark.parametrize(("orient", "field"), [(None, None), ("table", "data.text")])
def test_a_table_that_pandas_wrote(write, orient, field, index, indent):
    frame = pd.DataFrame({"id": [7, 8], "Text": ["red fox", "old owl"]}, index)
    name = write("a.json", frame.to_json(orient=orient, indent=indent))
    assert list(lm.read(name, field=field).with_origins()) == [
        ((name, 1), "red fox"),
        ((name, 2), "old owl"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        '{"id": 1, "text": {"0": "a"}}',
        '{"text": {"0": "a"}}\n{}',
        '{"text": {"en": "a"}, "meta": {"n": 1}}',
        '{"text": ["New", "York"], "tags": ["B", "I"]}',
    ],
)
def test_a_record_is_not_taken_for_a_table(write, content):
    with pytest.raises(lm.ReadError, match="line 1: the field 'text' holds a"):
        list(lm.read(write("a.json", content)))


def test_a_field_with_dots_reaches_into_lists(write):
    page = '{"next": null, "data": [{"text": "tea"}, {"text": "milk"}]}\n'
    assert list(lm.read(write("a.json", page), field="data.text")) == ["tea", "milk"]
    pages = lm.read(write("a.jsonl", page * 2), field="data.text").with_origins()
    assert [(row, text) for (_, row), text in pages] == [
        (row, text) for row in (1, 2) for text in ("tea", "milk")
    ]
    with pytest.raises(lm.ReadError, match=r"Perhaps it is 'data\.text'"):
        list(lm.read("a.json"))


def test_a_broken_item_of_a_list_costs_only_itself(write):
    name = write("a.json", '{"data": [{"text": "tea"}, 7, {"text": "milk"}]}')
    with pytest.warns(lm.ReadWarning, match=r"1 broken row: a\.json, record 2"):
        assert list(lm.read(name, field="data.text", skip_broken=True)) == ["tea", "milk"]


def test_a_key_with_a_dot_comes_before_a_nested_one(write):
    name = write("a.jsonl", '{"a": {"b": "inner"}, "a.b": "own"}\n')
    assert list(lm.read(name, field="a.b")) == ["own"]
    with pytest.raises(lm.ReadError, match="line 2: the field 'a' is not a JSON object"):
        list(lm.read(write("b.jsonl", '{"a": {"b": "x"}}\n{"a": "y"}\n'), field="a.b"))


@pytest.mark.parametrize("row", [b'{"text": "\xe9"}', b'{"text": "a", "b": "\xed\xa0\x80"}'])
@pytest.mark.parametrize("before", [0, 50])
def test_bad_bytes_are_found_in_any_field(write, block_bytes, row, before):
    block_bytes(100)
    with pytest.raises(lm.ReadError, match=f"line {before + 1}: byte .*--encoding"):
        list(lm.read(write("a.jsonl", b'{"text": "a"}\n' * before + row + b"\n"), skip_broken=True))


def test_lines_longer_than_arrows_step_stay_in_arrow(write):
    texts = ["a" * size for size in (10, 900_000, 10, 700_000, 600_000)]
    name = write("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    (batch,) = lm.read(name).batches()
    assert batch.texts.to_pylist() == texts
