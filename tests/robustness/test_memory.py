"""Memory that runs out, and memory that must come back."""

import ctypes
import gc
import resource
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from robustness.subjects import MAKERS, calls, each_kind, in_child, results, sample
from sanitizers import SANITIZED

import lexmill as lm
from benchmarks.hard_inputs import TRAINED_MODELS

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or SANITIZED,
    reason="these tests watch the allocator of glibc",
)
MB = 1 << 20


class MallocFigures(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_size_t)
        for name in ["arena", "a", "b", "c", "mapped", "d", "e", "used", "free", "f"]
    )


def allocated():
    """Bytes from `malloc`, and blocks from Python's own allocator."""
    gc.collect()
    sys._clear_type_cache()
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocFigures
    figures = mallinfo2()
    return figures.used + figures.mapped, sys.getallocatedblocks()


@contextmanager
def room_for(size):
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    usual = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, usual)


def use_up_free_memory():
    """What earlier tests have freed would serve a call without counting toward its cap."""
    malloc = ctypes.CDLL(None).malloc
    malloc.restype = ctypes.c_void_p
    with room_for(0):
        while malloc(1 << 16):
            pass


def under_rising_caps(call, right):
    """How often the call ran out of memory before it gave the right result."""
    for failures in range(99):
        use_up_free_memory()
        with suppress(MemoryError):
            with room_for(int(MB / 8 * 1.5**failures)):
                found = call()
            assert found == right
            return failures
    raise AssertionError("no cap was high enough")


@each_kind
def test_running_out_of_memory(kind):
    subject, texts = MAKERS[kind](), ["\n".join(sample()) * 4]
    right = results(MAKERS[kind](), texts)

    def each_call():
        return sum(
            under_rising_caps(lambda call=call: call(texts), right[name])
            for name, call in calls(subject, threads=1).items()
        )

    assert in_child(each_call) > 0


def fit():
    return lm.Vectorizer(ngram_range=(1, 3), threads=1).fit_transform(sample()).data.tolist()


def train(model):
    options = {"vocab_size": 1200, "threads": 1, "progress": False}
    return lm.Tokenizer.train(sample(), model=model, **options).to_dict()


@pytest.mark.parametrize("model", ["vectorizer", *TRAINED_MODELS])
def test_running_out_of_memory_while_learning(model):
    learn = fit if model == "vectorizer" else lambda: train(model)
    assert in_child(under_rising_caps, learn, learn()) > 0


def assert_no_growth(call, rounds):
    """A leak of one object, or of 64 bytes, in each round is too much."""

    def growth():
        gc.freeze()
        for _ in range(rounds):
            call()
        before = allocated()
        for _ in range(rounds):
            call()
        return [late - early for early, late in zip(before, allocated(), strict=True)]

    size, blocks = in_child(growth)
    assert size < 64 * rounds
    assert blocks < rounds // 2


@each_kind
def test_calls_leak_nothing(kind):
    subject, text = MAKERS[kind](), "Some “words”, and a_rather_long_one: 1.5 $\n"

    def call():
        results(subject, [text + "x"])
        for failing in calls(subject).values():
            with suppress(TypeError, ValueError, AttributeError):
                failing([text, 7])

    assert_no_growth(call, 200)


@pytest.mark.parametrize("kind", ["flat lexer", "modes", "indentation", "slow rule"])
def test_lexers_leak_nothing(kind):
    assert_no_growth(lambda: results(MAKERS[kind](), ["a = 1"]), 30)


@each_kind
def test_nothing_holds_on_to_a_text(kind):
    subject, text = MAKERS[kind](), sample()[0] + "."
    references = sys.getrefcount(text)
    results(subject, [text])
    gc.collect()
    assert sys.getrefcount(text) == references
