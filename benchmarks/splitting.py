"""The styles, to lists of `str` and to Arrow."""

import re

import pyarrow as pa
import pyarrow.compute as pc
import unicode_segmentation_rs as segmentation

import lexmill as lm
from benchmarks.corpora import byte_size
from benchmarks.race import Entrant, Race, each, measured, named, on_texts

TITLE = "Splitting"
MARKS = re.compile(r"""([,.:;?_!"()'*]|--|\s)""")
WORD = re.compile(r"[a-zA-Z0-9]+")
RUST = named("unicode-segmentation-rs")


def split_at_marks(text):
    return [piece.strip() for piece in MARKS.split(text) if piece.strip()]


def rust_graphemes(text):
    return segmentation.graphemes(text, True)


def rows(corpora):
    # The peer's `unicode_words` leaves out punctuation, and its Unicode version is not ours.
    rust_words = [segmentation.unicode_words, segmentation.split_word_bounds]
    contests = [
        ("`words`", lm.Splitter("words"), RUST, rust_words, None, 2),
        ("`punctuation`", lm.Splitter("punctuation"), "`re.split`", [split_at_marks], int, 5),
        ("`whitespace`", lm.Splitter("whitespace"), "`str.split`", [str.split], int, None),
        ("`characters`", lm.Splitter("characters"), RUST, [rust_graphemes], None, None),
        ("`matching`", lm.Splitter.matching(WORD), "`re.findall`", [WORD.findall], int, None),
    ]
    prose = corpora.names(code=False)
    inputs = [(name, corpora.texts(name), False) for name in prose]
    inputs.append((f"{prose[-1]}, a 20-character line", corpora.lines(prose[-1], length=20), True))
    for style, splitter, peer, splits, result, target in contests:
        for label, texts, short in inputs:
            ours = on_texts("lexmill", texts, each(splitter.split), result)
            peers = [on_texts(peer, texts, each(split), result) for split in splits]
            goal = None if short else target
            yield Race(f"{style} to a list", label, ours, peers, goal, **measured(texts, short))
    for name in prose:
        yield from batches(name, corpora.texts(name))
    yield from batches(f"{prose[-1]}, short lines", corpora.lines(prose[-1], length=40))


def batches(name, texts):
    size = byte_size(texts)
    ours = on_texts("lexmill", texts, lm.Splitter("words").split_batch)
    rust = on_texts(RUST, texts, each(segmentation.unicode_words))
    yield Race("`words`, `split_batch` of a list", name, ours, [rust], size=size, parallel=True)
    column = pa.array(texts)
    ours = Entrant("lexmill", lambda: lambda: lm.Splitter("whitespace").split_batch(column))
    arrow = Entrant(named("pyarrow"), lambda: lambda: pc.utf8_split_whitespace(column))
    work = "`whitespace`, `split_batch` of a column"
    yield Race(work, name, ours, [arrow], size=size, parallel=True)
