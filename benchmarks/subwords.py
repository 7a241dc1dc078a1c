"""Subword tokenizers: batches, single lines, offsets, decoding and loading."""

import functools
import gc
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor

import lexmill as lm
from benchmarks import memory, subword_calls, subword_variants
from benchmarks.corpora import byte_size, fresh
from benchmarks.race import Entrant, Figure, Race, each, on_texts
from benchmarks.subword_peers import MODELS, OURS, TOKENIZERS, tokenizers_1

TITLE = "Subwords"
# The slow peers of these rows would take minutes over a whole corpus.
SAMPLE_BYTES = 2_000_000
LINES = 10_000
BATCHED_LINES = 100_000
PAGES = 1000
MANY_THREADS = 32
MOST_MEGABYTES_LEFT = 200


def rows(corpora):
    tokenizers_1()  # Imported now, so that no row times it.
    for model in MODELS:
        yield load_row(model)
    prose = corpora.names(code=False)[-1]
    for warm in False, True:
        for model in MODELS:
            for name in corpora.names():
                yield batch_row(model, name, corpora.texts(name), warm)
    texts = corpora.texts(prose)
    lines = [text[at : at + 60] for text in texts for at in range(0, len(text) - 60, 240)]
    lines = lines[:BATCHED_LINES]
    for model in MODELS:
        yield batch_row(model, f"{prose}, {len(lines):,} texts of 60 characters", lines, target=1)
    for model in MODELS:
        yield from call_rows(model, prose, corpora)
        if TOKENIZERS in model.peers:
            yield from (scan_row(model, name, corpora) for name in corpora.names())
    yield from subword_calls.rows(corpora)
    yield from subword_variants.rows(corpora)
    for model in MODELS:
        if model.name in ("GPT-2", "BERT"):
            yield from (memory_row(model, name, corpora) for name in corpora.names())


def batch_row(model, name, texts, warm=False, target=None):
    """Each round has a tokenizer that has seen no text; or, if `warm`, these very texts."""

    def entrant(library):
        @functools.cache
        def warmed():
            tokenizer = library.load(model.path)
            library.batch(tokenizer, texts)
            return tokenizer

        def prepare():
            tokenizer, copies = warmed() if warm else library.load(model.path), fresh(texts)
            return lambda: library.batch(tokenizer, copies)

        compared = library.flat and (lambda batch: library.flat(batch).astype("u4").tobytes())
        # gigatoken's SentencePiece differs from both of our readings of a "<s>" in the text.
        alike = not warm and not model.path.endswith(".model")
        return Entrant(library.name, prepare, compared if alike else None)

    peers = [entrant(peer) for peer in model.peers if peer.batch]
    work = f"{model.name}, `encode_batch`{', warmed' * warm}"
    target = target or (model.warm_target if warm else model.target)
    return Race(work, name, entrant(OURS), peers, target, byte_size(texts), parallel=True)


def call_rows(model, name, corpora):
    """One call at a time, on a tokenizer that stays loaded, as in a server."""
    loaded = functools.cache(lambda index: [OURS, *model.peers][index].load(model.path))

    def entrants(call, inputs):
        def entrant(index, library):
            def prepare():
                work, tokenizer, items = getattr(library, call), loaded(index), inputs()
                return lambda: sum(len(work(tokenizer, item)) for item in items)

            return Entrant(library.name, prepare)

        ours, *peers = (entrant(*pair) for pair in enumerate([OURS, *model.peers]))
        return ours, peers

    for label, items in [
        ("a 60-character line", corpora.lines(name, LINES, length=60)),
        ("a 2 KB text", corpora.pieces(name, PAGES, 2000)),
    ]:
        racers = entrants("encode", functools.partial(fresh, items))
        work = f"{model.name}, `encode` to a list"
        yield Race(work, f"{name}, {label}", *racers, 2, calls=len(items))
    texts = sample(corpora.texts(name))
    racers = entrants("decode", lambda: OURS.batch(loaded(0), texts).tolist())
    yield Race(f"{model.name}, `decode`", name, *racers, 1, size=byte_size(texts))


def scan_row(model, name, corpora):
    texts = sample(corpora.texts(name))

    def ours():
        tokenizer = lm.Tokenizer.load(model.path)
        return on_texts("", texts, each(lambda t: tokenizer.scan(t, allow_special=True))).prepare()

    def theirs():
        tokenizer = TOKENIZERS.load(model.path)
        return on_texts(
            "", texts, each(lambda t: tokenizer.encode(t, None, False, False))
        ).prepare()

    racers = Entrant("lexmill", ours, int), [Entrant(TOKENIZERS.name, theirs, int)]
    return Race(f"{model.name}, `scan`", name, *racers, 30, byte_size(texts))


def memory_row(model, name, corpora):
    """Each thread encodes the whole corpus, as a server's threads come to see the same words."""

    def left_behind():
        texts, tokenizer = corpora.texts(name), OURS.load(model.path)

        def count_all(_):
            return sum(map(tokenizer.count, texts))

        def on_threads():
            with ThreadPoolExecutor(MANY_THREADS) as pool:
                list(pool.map(count_all, range(MANY_THREADS)))

        return memory.left_by(on_threads)

    def measure():
        megabytes = memory.in_fork(left_behind) / 1e6
        return f"{megabytes:,.0f} MB" + ", missed" * (megabytes >= MOST_MEGABYTES_LEFT), "", None

    work = f"{model.name}, memory left by {MANY_THREADS} threads"
    return Figure(work, name, measure, f"under {MOST_MEGABYTES_LEFT} MB", parallel=True)


def sample(texts):
    return texts[:: max(byte_size(texts) // SAMPLE_BYTES, 1)]


def load_row(model):
    def measure():
        libraries = [OURS, *model.peers]
        seconds = [min(first_load(library, model) for _ in range(2)) for library in libraries]
        best, peer = min(zip(seconds[1:], (peer.name for peer in model.peers), strict=True))
        return f"{seconds[0] * 1e3:.0f} ms", f"{peer}: {best * 1e3:.0f} ms", best / seconds[0]

    return Figure(f"{model.name}, `load` and a first `encode`", "its file", measure, 1)


def first_load(library, model):
    """In a child process, where no earlier load has left a compiled pattern behind."""
    path = model.path
    context = multiprocessing.get_context("fork")
    seconds = context.Value("d", float("nan"))

    def load():
        gc.freeze()
        start = time.perf_counter()
        tokenizer = library.load(path)
        library.encode(tokenizer, "Hello, world")
        seconds.value = time.perf_counter() - start

    child = context.Process(target=load)
    child.start()
    child.join()
    return seconds.value
