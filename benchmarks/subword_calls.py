"""The subword calls that only some peers have: decoding rows, padded arrays and truncation."""

import functools

from benchmarks.corpora import fresh
from benchmarks.race import Entrant, Figure, Race, on_texts
from benchmarks.subword_peers import FASTOKENS, MODELS, NANOTOKEN, OURS, SENTENCEPIECE, TOKIE

LINES = 10_000
LONG_TEXTS = 50
# How many times as long as 4 KB a megabyte may take.
MOST_SLOWDOWN = 2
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
        if model.name in ("GPT-2", "Mistral", "BERT", "T5"):
            yield from (truncation_row(model, corpus, corpora) for corpus in corpora.names())


def truncation_row(model, name, corpora):
    """The peer is our own call on the first 4 KB of each text, so a lower ratio is better."""
    work = f"{model.name}, a megabyte cut to 512 ids"

    def measure():
        call = functools.partial(PADDERS[OURS.name], OURS.load(model.path))
        long, short = (
            on_texts("4 KB", texts, lambda texts: [call([text]) for text in texts])
            for texts in (corpora.pieces(name, LONG_TEXTS, size) for size in (1_000_000, 4000))
        )
        ours, peer, ratio = Race(work, name, long, [short], calls=LONG_TEXTS).run(rounds=5)
        return ours + ", missed" * (1 / ratio > MOST_SLOWDOWN), peer, 1 / ratio

    return Figure(work, name, measure, f"at most {MOST_SLOWDOWN}x")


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
