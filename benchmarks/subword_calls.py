"""The subword calls that only some peers have: decoding rows, and padded arrays."""

import functools

from benchmarks.corpora import fresh
from benchmarks.race import Entrant, Race
from benchmarks.subword_peers import FASTOKENS, MODELS, NANOTOKEN, OURS, SENTENCEPIECE, TOKIE

LINES = 10_000
DECODERS = {
    FASTOKENS.name: lambda t, rows: t.decode_batch(rows),
    TOKIE.name: lambda t, rows: t.decode_batch(rows),
    SENTENCEPIECE.name: lambda t, rows: t.decode(rows),
    OURS.name: lambda t, rows: t.decode_batch(rows),
}
PADDERS = {
    NANOTOKEN.name: lambda t, texts: t.encode_batch_padded(texts, max_length=512),
    OURS.name: lambda t, texts: t.model_inputs(texts, max_length=512),
}


def rows(corpora):
    name = corpora.names(code=False)[-1]
    lines = corpora.lines(name, LINES, length=60)
    for model in MODELS:
        if model.name in ("GPT-2", "Mistral", "BERT"):
            yield from model_rows(model, name, lines)


def model_rows(model, name, lines):
    libraries = {library.name: library for library in [OURS, *model.peers]}
    loaded = functools.cache(lambda library: libraries[library].load(model.path))

    def race(work, label, calls, batches):
        def entrant(library):
            def prepare():
                call, tokenizer, items = calls[library], loaded(library), batches()
                return lambda: [call(tokenizer, batch) for batch in items]

            return Entrant(library, prepare)

        ours, *peers = (entrant(library) for library in libraries if library in calls)
        if peers:
            yield Race(
                f"{model.name}, {work}", f"{name}, {label}", ours, peers, 1, calls=len(lines)
            )

    def ids():
        return [OURS.batch(loaded(OURS.name), lines).tolist()]

    many, one = "a batch of 60-character lines", "a 60-character line"
    yield from race("`decode_batch`", many, DECODERS, ids)
    yield from race("`model_inputs`", many, PADDERS, lambda: [fresh(lines)])
    yield from race("`model_inputs`", one, PADDERS, lambda: [[line] for line in fresh(lines)])
