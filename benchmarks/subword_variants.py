"""lexmill against itself: on narrower vector paths, and with digits grouped from the right."""

import os
from unittest import mock

import lexmill as lm
from benchmarks.corpora import byte_size
from benchmarks.race import Entrant, Race, on_texts
from benchmarks.subword_peers import MODELS
from lexmill.core import simd
from lexmill.subword.patterns.named import NAMED_PATTERNS

FROM_THE_LEFT = r"\p{N}{1,3}"
O200K = NAMED_PATTERNS["o200k"]
FROM_THE_RIGHT = O200K.replace(FROM_THE_LEFT, FROM_THE_LEFT + r"(?=(?:\p{N}{3})*(?!\p{N}))")


def rows(corpora):
    o200k = next(model for model in MODELS if model.name == "o200k")
    paths = simd.supported_paths()
    *narrower, widest = paths[: paths.index(simd.choose()) + 1]
    for name in corpora.names():
        texts = corpora.texts(name)
        size = byte_size(texts)
        usual = entrant("from the left", o200k, texts, widest)
        ours = entrant("lexmill", o200k, texts, widest, FROM_THE_RIGHT)
        yield Race("o200k, digits grouped from the right", name, ours, [usual], size=size)
        for path in narrower:
            racers = [entrant(one, o200k, texts, one, compared=True) for one in (path, widest)]
            yield Race(f"o200k, on the `{path}` path", name, racers[0], racers[1:], size=size)


def entrant(name, model, texts, path, pattern=None, compared=False):
    """A cold `encode_batch`. The widest path goes last in each round, and so is left in place."""

    def prepare():
        with mock.patch.dict(os.environ, {simd.SETTING: path}):
            simd.choose()
        return on_texts(
            name, texts, lm.Tokenizer.load(model.path, pattern=pattern).encode_batch
        ).prepare()

    return Entrant(name, prepare, (lambda batch: batch.ids.tobytes()) if compared else None)
