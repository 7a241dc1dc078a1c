"""Gold words and sentences from CoNLL-U files, and the scores of a splitter on them."""

import json
from itertools import accumulate


def read_paragraphs(path):
    """Paragraphs, as lists of (sentence, its words). A file that marks none has one a document."""
    paragraphs = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        if not paragraphs or any(line.startswith(("# newpar", "# newdoc")) for line in lines):
            paragraphs.append([])
        text = next(line for line in lines if line.startswith("# text = "))
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        words = [row[1] for row in rows if row[0].isdigit()]
        paragraphs[-1].append((text.removeprefix("# text = "), words))
    return paragraphs


def word_cases(path):
    return [case for paragraph in read_paragraphs(path) for case in paragraph]


def sentence_cases(path):
    paragraphs = ([text for text, _ in paragraph] for paragraph in read_paragraphs(path))
    return [(" ".join(sentences), sentences) for sentences in paragraphs]


def golden_cases(path):
    return [(case["text"], case["sentences"]) for case in json.loads(path.read_bytes())]


def spans(pieces):
    """Places counted without white space, so that a peer needs no offsets of its own."""
    ends = list(accumulate(len("".join(piece.split())) for piece in pieces))
    return {(start, end) for start, end in zip([0, *ends], ends, strict=False) if start < end}


def f1(split, cases):
    """The F1 of exact spans, in percent."""
    pairs = [(spans(split(text)), spans(gold)) for text, gold in cases]
    right = sum(len(found & gold) for found, gold in pairs)
    return 200 * right / sum(len(found) + len(gold) for found, gold in pairs)


def passed(split, cases):
    return sum([piece.strip() for piece in split(text)] == gold for text, gold in cases)
