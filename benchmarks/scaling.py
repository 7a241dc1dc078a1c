"""How time and memory grow when a hard text is ten times as long."""

import contextlib
import functools
import gc
import time
from typing import NamedTuple

import lexmill as lm
from benchmarks import hard_inputs
from benchmarks.memory import in_fork, peak_during
from benchmarks.race import Figure
from benchmarks.subword_peers import MODELS

TITLE = "Scaling"
SHORT, LONG = 25_000, 250_000
MODEL_OF_EACH_KIND = ["GPT-2", "Mistral", "BERT", "T5"]
# Smaller costs are mostly noise, and count as these.
LEAST_SECONDS, LEAST_BYTES = 1e-3, 1e6
# A case whose time grows more than this is timed again, and its best times count.
SUSPECT_GROWTH = 13


class Cost(NamedTuple):
    seconds: float
    memory: float


def rows(corpora):
    def of(make):
        return lambda: hard_inputs.calls(make())

    groups = {
        "Lexer": hard_inputs.LEXERS,
        "Splitter": hard_inputs.SPLITTERS,
        "Vectorizer": hard_inputs.VECTORIZERS,
    }
    for kind, makers in groups.items():
        yield from (row(f"{kind}, {name}", of(make)) for name, make in makers.items())
    for model in (model for model in MODELS if model.name in MODEL_OF_EACH_KIND):
        yield row(model.name, of(lambda model=model: lm.Tokenizer.load(model.path)))
    for name in hard_inputs.TRAINED_MODELS:
        yield row(f"Training, {name}", functools.partial(_training_calls, name))


def _training_calls(model):
    def call(text):
        hard_inputs.train(model, [text, "a word"])

    return {"train": call}


@functools.cache
def _text(name, length):
    return hard_inputs.TEXTS[name](length)


def row(work, make_calls):
    def measure():
        costs = {}
        for call_name, call in make_calls().items():
            call("Imports and tables are made now.")
            for name in hard_inputs.TEXTS:
                costs[f"`{call_name}`, {name}"] = _costs(call, name)
        worst = [
            _worst(costs, "time {:.0f}x", lambda short, long: long.seconds / short.seconds),
            _worst(costs, "memory {:.0f}x", lambda short, long: long.memory / short.memory),
            _worst(costs, "at most {:,.0f} ms", lambda _, long: long.seconds * 1e3),
            _worst(costs, "{:,.0f} MB", lambda _, long: long.memory / 1e6),
        ]
        return "; ".join(worst), "", None

    return Figure(work, f"{len(hard_inputs.TEXTS)} hard texts", measure, "about 10x")


def _worst(costs, shown, figure):
    value, case = max((figure(*pair), case) for case, pair in costs.items())
    return f"{shown.format(value)} ({case})"


def _costs(call, name):
    def both():
        return [in_fork(_cost, call, _text(name, length)) for length in (SHORT, LONG)]

    short, long = both()
    if long.seconds > SUSPECT_GROWTH * short.seconds:
        short, long = map(min, (short, long), both())
    return short, long


def _cost(call, text):
    def timed():
        start = time.process_time()
        # Text that nests too deeply is refused, and that too must be quick.
        with contextlib.suppress(lm.LexError):
            call(text)
        return time.process_time() - start

    gc.freeze()  # Else a collection would copy the pages of all that the parent holds.
    memory, seconds = peak_during(timed)
    return Cost(max(seconds, LEAST_SECONDS), max(memory, LEAST_BYTES))
