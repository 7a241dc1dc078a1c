import os

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import lexmill as lm


def test_folders_are_recursive_and_sorted_without_hidden_files(write):
    for name in ["b.txt", "a/z.txt", "a.txt", "a/b/c.md", ".git/x", "a/.DS_Store", "_SUCCESS"]:
        write(f"in/{name}", name)
    os.symlink("..", "in/a/up")
    assert list(lm.read("in")) == ["a/b/c.md", "a/z.txt", "a.txt", "b.txt"]


def test_globs(write):
    for name in ["in/b.txt", "in/sub/a.txt", "in/c.md", "in/[1].md"]:
        write(name, name)
    assert list(lm.read("in/**/*.txt")) == ["in/b.txt", "in/sub/a.txt"]
    assert list(lm.read("in/**")) == list(lm.read("in"))
    assert list(lm.read("in/[1].md")) == ["in/[1].md"]


@pytest.mark.parametrize("given", ["lp", "lp/**", "lp/**/*", "lp/**/*.txt", "l*/**/**/*.txt"])
def test_links_give_no_file_twice(write, given):
    write("beside.txt", "not asked for")
    write("lp/v2/a.txt", "one")
    for link, target in {"up": "..", "v2/up": "..", "latest": "v2", "b.txt": "v2/a.txt"}.items():
        os.symlink(target, f"lp/{link}")
    assert list(lm.read(given).with_origins()) == [(("lp/v2/a.txt", None), "one")]


def test_links_to_elsewhere_are_followed(write):
    write("store/blob", "blob")
    write("more/c.txt", "more")
    os.mkdir("in")
    for link, target in {
        "a.txt": "../store/blob",
        "b.txt": "../store/blob",
        "m": "../more",
    }.items():
        os.symlink(target, f"in/{link}")
    assert list(lm.read("in")) == list(lm.read("in/**/*.txt")) == ["blob", "blob", "more"]


@pytest.mark.parametrize("given", ["_t", "_t/**/*.parquet", "_t/*"])
def test_a_table_of_spark_reads_as_in_arrow(write, given):
    for name in ["part-0", "day=1/part-1", "_temporary/0/part-0", "_staging/part-0", "_old"]:
        pyarrow.parquet.write_table(pa.table({"text": [name]}), write(f"_t/{name}.parquet", ""))
    for name in ["_committed_123", "_started_123", "_SUCCESS", ".part-0.parquet.crc"]:
        write(f"_t/{name}", '{"added": []}')
    expected = pyarrow.parquet.read_table("_t", partitioning=None)["text"].to_pylist()
    assert list(lm.read(given)) == expected == ["day=1/part-1", "part-0"]
    assert list(lm.read("_t/_temporary")) == ["_temporary/0/part-0"]


def test_other_names_with_an_underscore_are_read(write):
    kept = ["__init__.py", "_posts/a.md", "main.py"]
    for name in [*kept, "_temporary/0/a.txt", "_committed_1"]:
        write(f"in/{name}", name)
    assert list(lm.read("in")) == kept
    chapters = ["_metadata/a.md", "_preface.md", "part-1.md"]
    for name in chapters:
        write(f"book/{name}", name)
    assert list(lm.read("book")) == chapters


def test_a_glob_passes_a_link_to_itself(write):
    write("in/a.txt", "one")
    os.symlink("b", "in/b")
    assert list(lm.read("in/**/*.txt")) == ["one"]


def test_tables_as_dask_writes_them(write):
    frame = dd.from_pandas(pd.DataFrame({"text": ["a", "b"], "email": "x@y.z"}), npartitions=2)
    with dask.config.set(scheduler="synchronous"):
        frame.to_csv("csv")
        frame.to_json("json")
    assert list(lm.read("csv")) == list(lm.read("json")) == ["a", "b"]


def test_a_part_without_the_field_is_not_read_as_text(write):
    write("in/part-00000", '{"email": "x@y.z"}\n')
    with pytest.raises(lm.ReadError, match="no field 'text'"):
        list(lm.read("in"))


def test_notes_and_settings_without_an_extension_stay_text(write):
    texts = [
        "The columns are\nid,text,label\n1,hello,ham\n",
        "Images, text, and sound\nare red, green, and blue.\n",
        '{"colors": {"text": "red"}}',
    ]
    for number, text in enumerate(texts):
        write(f"in/file{number}", text)
    assert list(lm.read("in")) == texts
