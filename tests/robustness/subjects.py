"""One object of each kind, and what all its calls give, as data that can be compared."""

import functools
import io
import multiprocessing
import time
import warnings

import numpy as np
import pyarrow as pa
import pytest
from public_data import CORPORA, corpus, hub_file, public_file
from reference import triples
from sanitizers import SANITIZED

import lexmill as lm
from benchmarks.hard_inputs import FLAT_RULES, LEXERS, SPLITTERS, VECTORIZERS

MODEL_FILES = {
    "gpt2": lambda: hub_file("openai-community/gpt2"),
    "bert": lambda: hub_file("google-bert/bert-base-uncased"),
    "t5": lambda: hub_file("google-t5/t5-small"),
    "mistral": lambda: public_file("tokenizers/mistral/tokenizer.model"),
}
# Only a hang lasts this long.
PATIENCE = 120


@functools.cache
def sample():
    return [text[:1000] for name in CORPORA for text in corpus(name)[::97][:8]]


def _load(name):
    return lm.Tokenizer.load(MODEL_FILES[name]())


MAKERS = {
    "flat lexer": LEXERS["flat"],
    "modes": LEXERS["script.toml"],
    "indentation": LEXERS["python.toml"],
    "slow rule": lambda: lm.Lexer({"DOUBLED": r"(\w)\1\w*", **FLAT_RULES}, errors="token"),
    **{name: SPLITTERS[name] for name in ["words", "treebank", "sentences"]},
    **{name: functools.partial(_load, name) for name in MODEL_FILES},
    "fitted": lambda: VECTORIZERS["1-3-grams"]().fit(sample()),
    "partly fitted": lambda: lm.Vectorizer(weighting="tfidf", min_df=2).partial_fit(sample()),
}
each_kind = pytest.mark.parametrize("kind", MAKERS)


def calls(subject, threads=None):
    """Each call by its name, as a function from a list of texts to plain data."""

    def each(call):
        return lambda texts: [call(text) for text in texts]

    def with_column(name, call):
        return {name: call, f"{name} of a column": lambda texts: call(pa.array(texts))}

    if isinstance(subject, lm.Vectorizer):
        return {
            **with_column("transform", lambda texts: cells(subject.transform(texts))),
            "transform one": each(lambda text: cells(subject.transform([text]))),
        }
    scan = {"scan": each(lambda text: triples(subject.scan(text)))}
    if isinstance(subject, lm.Lexer):
        return {
            **scan,
            "tokenize": each(lambda text: placed(subject.tokenize(text))),
            "tokenize a file": each(lambda text: placed(subject.tokenize(io.StringIO(text)))),
            "find_errors": each(lambda text: [e.offset for e in subject.find_errors(text)]),
        }
    if isinstance(subject, lm.Splitter):
        batch = functools.partial(subject.split_batch, threads=threads)
        return {
            **scan,
            "split": each(subject.split),
            **with_column("split_batch", lambda texts: batch(texts).to_pylist()),
        }
    batch = functools.partial(subject.encode_batch, threads=threads)
    inputs = functools.partial(subject.model_inputs, max_length=32, pad_id=0, threads=threads)
    return {
        **scan,
        "encode": each(subject.encode),
        "count with special tokens": each(functools.partial(subject.count, allow_special=True)),
        "split": each(subject.split),
        "decode": each(lambda text: subject.decode(subject.encode(text))),
        "chunk": each(functools.partial(subject.chunk, max_tokens=64)),
        "model_inputs": lambda texts: inputs(texts)["input_ids"].tolist(),
        **with_column("encode_batch", lambda texts: batch(texts).tolist()),
    }


def results(subject, texts=None):
    return {name: call(texts or sample()) for name, call in calls(subject).items()}


def results_of_all(subjects, texts):
    return {kind: results(subject, texts) for kind, subject in subjects.items()}


@functools.cache
def expected(kind):
    """The results of an object that nothing has disturbed."""
    return results(MAKERS[kind]())


def placed(tokens):
    return [(*token, token.start, token.line, token.column) for token in tokens]


def cells(matrix):
    return matrix.shape, *map(np.ndarray.tolist, (matrix.indptr, matrix.indices, matrix.data))


def _answer(sender, call, arguments):
    sender.send(call(*arguments))


def in_child(call, *arguments, method="fork"):
    """What the call returns in another process. A crash or a hang there fails the test."""
    if SANITIZED:
        time.sleep(0.2)  # A thread that is still ending would leave the child's allocator locked.
    context = multiprocessing.get_context(method)
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_answer, args=(sender, call, arguments))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()
    sender.close()
    try:
        assert receiver.poll(PATIENCE), "the child hangs"
        return receiver.recv()
    except EOFError:
        child.join()
        pytest.fail(f"the child ended with status {child.exitcode}")
    finally:
        child.kill()
        child.join()
