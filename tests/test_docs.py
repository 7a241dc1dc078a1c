"""Every example in the manual and in docstrings runs, and prints what it shows."""

import doctest
import os
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import pytest
from public_data import hub_file

import lexmill as lm

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
HUB_MODEL = re.compile(r"(?:openai-community|google-bert|sentence-transformers)/[\w-]+")
FAILS = "# fails"  # Ends a command whose status is not 0.
# A command is judged even inside a pipe, so one that `head` cuts short must not be.
PRELUDE = """set -e -o pipefail
lexmill() { "$PYTHON" -m lexmill "$@"; }
head() { command head "$@"; cat >/dev/null; }"""


def run_python(source, names, label):
    test = doctest.DocTestParser().get_doctest(source, names, label, label, 0)
    failed, _ = doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False)
    names.update(test.globs)
    assert not failed


def run_console(source):
    environment = {**os.environ, "PYTHON": sys.executable}
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", source, re.MULTILINE):
        script = f"{PRELUDE}\n{{ {command}\n}} 2>&1"
        result = subprocess.run(
            ["bash", "-c", script], input=b"", capture_output=True, env=environment
        )
        output = result.stdout.decode()
        assert doctest.OutputChecker().check_output(expected, output, FLAGS), (command, output)
        should_fail = command.endswith(FAILS)
        assert bool(result.returncode) == should_fail, (command, result.returncode)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    """`pycon` and `console` blocks are run, in order; a block with a file's name is that file."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    text = page.read_text(encoding="utf-8")
    for language, file_name, source in BLOCK.findall(text):
        for model in HUB_MODEL.findall(source):
            hub_file(model)  # Skips the rest if it is out of reach.
        if file_name:
            Path(file_name).write_text(source, encoding="utf-8")
        elif language == "console":
            run_console(source)
        elif source.startswith(">>>"):
            run_python(source, names, page.name)
    for link in re.findall(r"\]\((?!http|#)([\w./-]+\.\w+)[)#]", BLOCK.sub("", text)):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("name", lm.__all__)
def test_docstring(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    item = getattr(lm, name)
    assert item.__doc__
    names = {"lm": lm, name: item}
    members = vars(item) if isinstance(item, type) else {}
    for key, member in members.items():
        is_call = callable(member) or isinstance(member, property | classmethod | cached_property)
        assert key.startswith("_") or not is_call or member.__doc__, f"{key} has no docstring"
    for documented in (item, *members.values()):
        run_python(getattr(documented, "__doc__", None) or "", names, name)
