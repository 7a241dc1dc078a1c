"""Each vector path, on texts that put every kind of character and word at every offset."""

import os
import random
import subprocess
import sys

import pyarrow as pa
import pytest
import regex

import lexmill as lm
from lexmill.core import simd

ALPHABETS = {
    "ascii": "ab 1\n\0\x7f",
    "latin-1": "ab é\xff1",
    "two bytes": "a жЖ\x80\u07ff",
    "three bytes": "a 中\u0800\uffffж",
    "four bytes": "a 😀\U00010000\U0010ffff中é",
}
PATTERN = r" ?\p{L}+|\d|[^\s\p{L}\d]+"
on_each_path = pytest.mark.usefixtures("each_path")


def texts_of(alphabet):
    """Of every length up to a few vectors, and near a block's; dense, or with long ASCII runs."""
    rng = random.Random(alphabet)
    for length in [*range(200), *range(4090, 4100), 9000]:
        weights = [rng.choice([1, 300]), 1, rng.choice([1, 30]), *[1] * (len(alphabet) - 3)]
        yield "".join(rng.choices(alphabet, weights, k=length))


@on_each_path
@pytest.mark.parametrize("name", ALPHABETS)
def test_strings_and_utf8_split_as_in_regex(name):
    texts, splitter = list(texts_of(ALPHABETS[name])), lm.Splitter.matching(PATTERN)
    expected = [regex.findall(PATTERN, text) for text in texts]
    assert list(map(splitter.split, texts)) == expected
    assert splitter.split_batch(texts).to_pylist() == expected
    assert splitter.split_batch(pa.array(texts)).to_pylist() == expected


@on_each_path
@pytest.mark.parametrize("offset", [0, 15, 16, 31, 32, 70])
def test_surrogates_at_any_offset(offset):
    tokenizer = lm.Tokenizer.train(["ab"], vocab_size=257, progress=False)
    text = "a" * offset + "\ud83d\udc4d" + "é" * offset + "\ud800"
    assert tokenizer.decode(tokenizer.encode(text)) == f"{'a' * offset}👍{'é' * offset}\ufffd"


@on_each_path
@pytest.mark.parametrize("count", [3, 31, 32, 63, 64, 127, 128, 300])
def test_any_number_of_kinds_and_classes(count):
    rng = random.Random(count)
    # The sets of the first rules push the classes of ASCII up.
    letters = [*map(chr, range(0x100, 0x100 + count - 3)), "a", "b", "c"]
    rules = {f"R{number}": f"{letter}+" for number, letter in enumerate(letters)}
    skipped = list(rules)[1::3]
    text = "".join(rng.choices(letters, k=3000) + rng.choices("abc", k=3000))
    runs = [(letters.index(run[1]), *run.span()) for run in regex.finditer(r"(.)\1*", text)]
    spans = lm.Lexer(rules, skip=skipped).scan(text)
    found = zip(spans.ids.tolist(), spans.starts.tolist(), spans.ends.tolist(), strict=True)
    assert list(found) == [run for run in runs if f"R{run[0]}" not in skipped]


def run_with_setting(value, *arguments):
    return subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | {simd.SETTING: value},
        input="two words",
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize("path", simd.supported_paths())
def test_no_wider_path_is_loaded_than_the_setting_names(path):
    script = "import sys, lexmill; lexmill.Splitter('words').split('a'); print(*sys.modules)"
    modules = run_with_setting(path.upper(), "-c", script).stdout
    loaded = [name for name in simd.KERNELS if f"simd._{name}" in modules]
    assert loaded[-1] == path


def test_a_wrong_setting_names_the_choices():
    result = run_with_setting("sse9", "-m", "lexmill", "tokenize")
    assert result.returncode
    assert "LEXMILL_SIMD is 'sse9', but this processor runs only portable" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_second_call_after_a_failed_import_fails_alike():
    script = """
import lexmill
for _ in range(2):
    try:
        lexmill.Splitter("words").split("a")
    except ValueError:
        print("refused")
"""
    assert run_with_setting("sse9", "-c", script).stdout.split() == ["refused"] * 2
