"""One object among threads and processes."""

import copy
import io
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from robustness.subjects import (
    MAKERS,
    calls,
    cells,
    each_kind,
    expected,
    in_child,
    results,
    results_of_all,
    sample,
)
from sanitizers import SANITIZED

import lexmill as lm
from benchmarks.hard_inputs import TRAINED_MODELS
from lexmill.core.threads import cached_property

pytestmark = pytest.mark.usefixtures("each_path")

THREADS = 8
BATCH_CALLS = {"words": "split_batch", "gpt2": "encode_batch", "fitted": "transform"}


@pytest.fixture(autouse=True)
def _frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def together(call):
    """The call's result on each of the threads, which start it at one moment."""
    barrier = threading.Barrier(THREADS)

    def run(_):
        barrier.wait()
        return call()

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


@contextmanager
def meanwhile(call):
    """Another thread makes the call over and over."""
    done = threading.Event()

    def repeat():
        while not done.is_set():
            call()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(repeat)
        try:
            yield
        finally:
            done.set()
        running.result()


@each_kind
def test_eight_threads_on_a_new_object(kind):
    for name, call in calls(MAKERS[kind]()).items():
        assert together(lambda call=call: call(sample())) == [expected(kind)[name]] * THREADS, name


@pytest.mark.parametrize("kind", BATCH_CALLS)
def test_eight_threads_whose_batches_start_threads(kind):
    subject = MAKERS[kind]()
    texts = [*sample() * 50, " ".join(sample()) * 100]

    def batch():
        if kind == "fitted":
            return cells(subject.transform(texts))
        method = subject.split_batch if kind == "words" else subject.encode_batch
        rows = method(texts, threads=3)
        return rows if kind == "words" else rows.to_arrow()

    assert together(batch) == [batch()] * THREADS


@pytest.mark.parametrize("model", TRAINED_MODELS)
def test_eight_threads_train_alike(model):
    def trained():
        return lm.Tokenizer.train(sample(), model=model, vocab_size=1200, progress=False).to_dict()

    assert together(trained) == [trained()] * THREADS


@pytest.mark.parametrize("kind", ["flat lexer", "modes", "indentation", "slow rule"])
@pytest.mark.parametrize("source", [str, io.StringIO])
def test_threads_that_share_one_iterator_get_each_token_once(kind, source):
    """Like a generator, it may refuse a thread while it serves another."""
    lexer, text = MAKERS[kind](), "\n".join(sample()) * 3
    tokens = lexer.tokenize(source(text))

    def drain():
        taken = []
        while True:
            try:
                taken.append(next(tokens))
            except StopIteration:
                return taken
            except ValueError as error:
                if "already" not in str(error):
                    raise

    taken = in_child(lambda: [(t.start, *t) for part in together(drain) for t in part])
    assert sorted(taken) == sorted((t.start, *t) for t in lexer.tokenize(text))


@pytest.mark.parametrize("kind", BATCH_CALLS)
@pytest.mark.parametrize("rows", [1, 20])
def test_a_list_that_another_thread_changes(kind, rows):
    """Each row is that of the text, although no text outlives its place in the list."""
    subject = MAKERS[kind]()
    batch = calls(subject)[BATCH_CALLS[kind]]
    halves = ["the first half " * (100_000 // rows), "and the second"]
    texts = ["".join(halves) for _ in range(rows)]
    right = batch(texts)

    def replace():
        texts[:] = ["".join(halves) for _ in range(rows)]
        return ["?" * len(text) for text in texts]

    def check():
        with meanwhile(replace):
            return [batch(texts) == right for _ in range(3)]

    assert all(in_child(check))


forks_mid_call = pytest.mark.skipif(SANITIZED, reason="a fork can leave its allocator locked")


@forks_mid_call
@each_kind
def test_fork_after_use_and_in_the_middle_of_a_call(kind):
    right, subject = expected(kind), MAKERS[kind]()
    with meanwhile(lambda: results(subject)):
        assert in_child(results, subject) == right
    assert in_child(results, subject) == right


@forks_mid_call
def test_fork_while_threads_run_a_batch():
    tokenizer, texts = MAKERS["gpt2"](), sample() * 100

    def batch():
        return tokenizer.encode_batch(texts, threads=3).ids.tobytes()

    right = batch()
    with meanwhile(batch):
        assert [in_child(batch) for _ in range(3)] == [right] * 3


def test_fork_while_a_thread_fills_a_cached_property():
    class Lazy:
        def __init__(self, work):
            self.work = work

        @cached_property
        def value(self):
            return self.work()

    barrier = threading.Barrier(2)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: Lazy(lambda: (barrier.wait(), barrier.wait())).value)
        barrier.wait()
        try:
            assert in_child(lambda: Lazy(lambda: 7).value) == 7
        finally:
            barrier.wait()


def test_spawn():
    subjects = {kind: make() for kind, make in MAKERS.items()}
    found = in_child(results_of_all, subjects, sample(), method="spawn")
    assert found == {kind: expected(kind) for kind in MAKERS}


@each_kind
def test_copies_of_a_used_object(kind):
    subject = MAKERS[kind]()
    results(subject, sample()[:2])
    copies = [pickle.loads(pickle.dumps(subject)), copy.copy(subject), copy.deepcopy(subject)]
    del subject
    for twin in copies:
        assert results(twin) == expected(kind)


@each_kind
def test_numpys_strings_are_texts(kind):
    assert results(MAKERS[kind](), list(np.array(sample()))) == expected(kind)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_fitting_a_copy_leaves_the_original_alone(duplicate):
    original = MAKERS["partly fitted"]()
    duplicate(original).partial_fit(["new words", "new words"])
    assert results(original) == expected("partly fitted")


def test_a_converter_may_use_its_own_lexer():
    def inner(value):
        return [token.value for token in lexer.tokenize(value[1:-1])]

    rules = {"LIST": lm.Rule(r"\[[^]]*\]", convert=inner), "WORD": r"\w+", "SPACE": " "}
    lexer = lm.Lexer(rules, skip=["SPACE"])
    values = [token.value for token in lexer.tokenize("a [b c] " * 1000)]
    assert values == ["a", ["b", "c"]] * 1000


def test_a_converter_may_take_tokens_from_its_own_iterator():
    rules = {"AT": lm.Rule("@", convert=lambda _: next(tokens).value), "WORD": r"\w+", "SPACE": " "}
    tokens = lm.Lexer(rules, skip=["SPACE"]).tokenize("a @b " * 3000)
    assert list(tokens) == [("WORD", "a"), ("AT", "b")] * 3000


def test_documents_may_be_made_with_the_tokenizer_that_reads_them():
    tokenizer = MAKERS["gpt2"]()
    texts = (tokenizer.decode(tokenizer.encode(text)) for text in sample())
    assert tokenizer.encode_batch(texts).tolist() == expected("gpt2")["encode_batch"]


def test_a_batch_after_the_main_thread_has_ended():
    program = """if True:
        import atexit, threading
        import lexmill as lm

        def split():
            print(len(lm.Splitter("whitespace").split_batch(["a b " * 99_999] * 9, threads=2)))

        atexit.register(split)
        threading.Thread(target=lambda: (threading.main_thread().join(), split())).start()
    """
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.stdout.split(), run.stderr) == (["9", "9"], "")
