import contextlib
import gzip
import io
import random
import warnings

import pyarrow as pa
import pyarrow.parquet
import pytest

import lexmill as lm


def parquet(columns, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), file, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "kind",
    [
        pa.string(),
        pa.large_string(),
        pa.string_view(),
        pa.binary(),
        pa.binary_view(),
        pa.json_(),
        pa.dictionary(pa.int8(), pa.string()),
    ],
)
def test_text_columns_of_every_type(write, kind):
    name = write(
        "a.PARQUET", parquet({"id": [1, 2, 3], "Text ": pa.array(["é", None, "007"], kind)})
    )
    with pytest.warns(lm.ReadWarning, match="1 missing value "):
        assert list(lm.read(name)) == ["é", "", "007"]
    assert list(lm.read(name, field=1)) == ["1", "2", "3"]


def test_rows_are_numbered_across_groups(write):
    texts = [f"row {number}" for number in range(1, 5001)]
    name = write("a.parquet", parquet({"text": texts}, row_group_size=1500))
    assert [f"row {origin.row}" for origin, _ in lm.read(name).with_origins()] == texts
    assert list(lm.read(name)) == texts


def test_pipes_compression_and_files_without_a_suffix(write, pipe):
    data = parquet({"text": ["one"]})
    inputs = [pipe(data), write("a.parquet.gz", gzip.compress(data)), write("part-0", data)]
    assert list(lm.read(inputs)) == ["one"] * 3


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (parquet({"id": [1], "body": ["a"]}), "fields are: 1 'id', 2 'body'"),
        (parquet({"text": [["a"]]}), "holds lists"),
        (parquet({"text": ["a"]})[:-9], "cannot be read as Parquet"),
        (parquet({"text": [b"a", b"\xff"]}), "row 2: .*--encoding"),
    ],
    ids=["field", "lists", "cut short", "bytes"],
)
def test_errors_name_the_file_and_the_cause(write, data, cause):
    with pytest.raises(lm.ReadError, match=rf"a\.parquet.*{cause}"):
        list(lm.read(write("a.parquet", data)))


def test_a_column_of_nulls_alone(write):
    with pytest.warns(lm.ReadWarning, match="2 missing"):
        assert list(lm.read(write("a.parquet", parquet({"text": [None, None]})))) == ["", ""]


def test_a_field_with_dots_reaches_into_records(write):
    meta = [{"id": 1, "in": {"text": "a"}}, None, {"id": 3, "in": {"text": "c"}}]
    name = write("a.parquet", parquet({"meta": meta, "x.y": ["1", "2", "3"]}))
    with pytest.warns(lm.ReadWarning, match="1 missing"):
        assert list(lm.read(name, field="Meta.in.text")) == ["a", "", "c"]
    assert list(lm.read(name, field="x.y")) == ["1", "2", "3"]
    with pytest.raises(lm.ReadError, match=r"such as 'meta\.id'"):
        list(lm.read(name, field="meta"))


def test_columns_of_one_name_are_told_apart_by_number(write):
    name = write("a.parquet", parquet(pa.table([["a"], ["b"]], names=["text", "text"])))
    assert [list(lm.read(name, field=number)) for number in (1, 2)] == [["a"], ["b"]]


def test_a_page_that_fails_its_checksum_is_refused(write):
    options = {"compression": None, "write_page_checksum": True, "write_statistics": False}
    data = parquet({"text": ["sound"]}, **options).replace(b"sound", b"wound")
    with pytest.raises(lm.ReadError, match="cannot be read as Parquet"):
        list(lm.read(write("a.parquet", data)))


def test_repeated_long_texts_come_a_few_at_a_time(write):
    cells = pa.DictionaryArray.from_arrays([0] * 300, ["a" * 200_000])
    batches = lm.read(write("a.parquet", parquet({"text": cells}))).batches()
    sizes = [len(batch) for batch in batches]
    assert (sum(sizes), max(sizes)) == (300, 20)


def test_random_damage_never_loses_rows_in_silence(write):
    chance = random.Random(3)
    texts = [f"row {number}" for number in range(20)]
    sound = parquet({"text": texts}, row_group_size=8, compression=None, store_schema=False)
    for place in range(len(sound)):
        data = sound[:place] + bytes([chance.choice([0, 1, 2, 255])]) + sound[place + 1 :]
        with contextlib.suppress(lm.ReadError), warnings.catch_warnings(action="ignore"):
            assert len(list(lm.read(write("a.parquet", data)))) == len(texts)
