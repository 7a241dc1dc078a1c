import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet
import pytest

from lexmill.cli import COMMANDS

HEAVY = {"huggingface_hub", "numpy", "pyarrow", "requests", "scipy"}
RUN_ALL = """
import sys
from lexmill.cli import lexmill
for line in sys.argv[1:]:
    lexmill.main(line.split(), standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


@pytest.fixture
def imported(tmp_path):
    def run(*lines):
        command = [sys.executable, "-c", RUN_ALL, *lines]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
        return set(done.stderr.split())

    return run


def test_help_imports_nothing_heavy_and_not_the_scanner(imported):
    modules = imported("--help", *(f"{command} --help" for command in COMMANDS))
    assert "lexmill.cli.pack" in modules
    assert modules & {*HEAVY, "lexmill.scanner", "regex"} == set()


def test_tokenizing_a_text_file_imports_nothing_heavy(imported, tmp_path):
    (tmp_path / "a.txt").write_text("one two\nthree\n")
    (tmp_path / "a.toml").write_text("skip = ['WS']\n[rules]\nID = '[a-z]+'\nWS = '\\s+'\n")
    options = ["", "--format jsonl", "--format ids", "--per line", "-t sentences", "-t a.toml"]
    modules = imported(*(f"tokenize a.txt {option}" for option in options))
    assert "lexmill.scanner" in modules
    assert modules & HEAVY == set()


def test_reading_tables_never_imports_pandas(imported, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text": null}\n')
    (tmp_path / "a.csv").write_text("id,text\n1,a\n2,\n")
    pyarrow.parquet.write_table(pa.table({"text": ["a", None]}), tmp_path / "a.parquet")
    modules = imported("tokenize a.jsonl a.csv a.parquet")
    assert modules & {"pandas", "pyarrow"} == {"pyarrow"}
