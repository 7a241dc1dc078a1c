"""Signals reach long calls, and leave the object as good as new."""

import functools
import gc
import itertools
import os
import signal
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from robustness.subjects import MAKERS, calls, each_kind, expected, in_child, results, sample

import lexmill as lm
from benchmarks.hard_inputs import TRAINED_MODELS
from lexmill.core.threads import map_in_order, stop_if_abandoned


@contextmanager
def ticking(handler):
    """Calls the handler at each millisecond of processor time, as signals allow."""
    busy = False

    def on_signal(*_):
        nonlocal busy
        if not busy:
            busy = True
            handler()
            busy = False

    usual = signal.signal(signal.SIGPROF, on_signal)
    signal.setitimer(signal.ITIMER_PROF, 1e-3, 1e-3)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, usual)


def is_interrupted(call, tick):
    """Makes the call, with Ctrl-C at that tick if it lasts so long."""
    ticks = itertools.count(1)

    def handler():
        if next(ticks) == tick:
            raise KeyboardInterrupt

    # A collection runs finalizers, in which Python drops any exception.
    gc.disable()
    try:
        with suppress(KeyboardInterrupt), ticking(handler):
            call()
            return False
        return True
    finally:
        gc.enable()


def interrupt(call, tick):
    """Now and then the signal meets the finalizer of a `Thread`, and Python drops it there."""
    assert any(is_interrupted(lambda: [call() for _ in range(100)], tick) for _ in range(3))


@each_kind
def test_an_object_is_right_after_ctrl_c(kind):
    subject, texts = MAKERS[kind](), [*sample() * 20, "\n".join(sample()) * 100]
    for name, call in calls(subject).items():
        for tick in (1, 3):
            interrupt(functools.partial(call, texts), tick)
        assert call(sample()) == expected(kind)[name], name


@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit"])
def test_fitting_happens_wholly_or_not_at_all(method):
    documents = [" ".join(map(str, range(start, start + 500))) for start in range(0, 99_999, 500)]

    def state(vectorizer):
        return vectorizer.get_feature_names_out().tolist(), vectorizer.counts_.tolist()

    def fitted():
        return lm.Vectorizer(ngram_range=(1, 2)).partial_fit(["a b", "1 2"])

    finished = fitted()
    getattr(finished, method)(documents)
    allowed = [state(fitted()), state(finished)]
    for tick in itertools.count(1):
        vectorizer = fitted()
        interrupted = is_interrupted(lambda v=vectorizer: getattr(v, method)(documents), tick)
        assert state(vectorizer) in allowed, tick
        if not interrupted:
            break


@pytest.mark.parametrize("model", TRAINED_MODELS)
def test_training_is_the_same_after_ctrl_c(model):
    def trained():
        return lm.Tokenizer.train(sample(), model=model, vocab_size=1200, progress=False).to_dict()

    right = trained()
    for tick in (1, 2, 4, 8):
        interrupt(trained, tick)
    assert trained() == right


@each_kind
def test_a_signal_handler_may_use_the_object(kind):
    subject, short = MAKERS[kind](), sample()[:1]
    right, inner = results(subject, short), []
    # Each tick that the handler takes leaves the call less time, so it takes only some.
    with ticking(lambda: len(inner) < 5 and inner.append(results(subject, short))):
        while not inner:
            assert results(subject) == expected(kind)
    assert all(found == right for found in inner)


LONG_CALLS = {
    "flat lexer": "scan",
    "modes": "scan",
    "indentation": "scan",
    "words": "scan",
    "gpt2": "count",
    "bert": "count",
    "t5": "count",
    "mistral": "count",
}


@pytest.mark.parametrize("kind", LONG_CALLS)
def test_signals_are_heard_inside_one_long_kernel_call(kind):
    """A kernel that is deaf lets the handler run just once, at its end."""
    subject, text = MAKERS[kind](), ("x" * 63 + "\n") * (1 << 21)
    call = getattr(subject, LONG_CALLS[kind])
    call(text[:1000])
    ticks = []

    def count_ticks():
        # On one core, the main thread itself runs the kernel.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        with ticking(lambda: ticks.append(None)):
            call(text)
        return len(ticks)

    assert in_child(count_ticks) >= 5


def test_workers_stop_when_their_caller_leaves():
    started = threading.Barrier(5)

    def endless(_):
        started.wait()
        while True:
            stop_if_abandoned()

    def nested(item):
        return item and list(map_in_order(endless, "ab", 2))

    def leave_early():
        work = map_in_order(nested, range(3), 3)
        next(work)
        started.wait()
        work.close()
        return [thread.name for thread in threading.enumerate()]

    assert in_child(leave_early) == ["MainThread"]


def test_ctrl_c_that_reaches_a_worker_ends_the_call():
    def endless(item):
        if item:
            time.sleep(0.05)  # The caller is waiting by now.
            signal.pthread_kill(threading.get_ident(), signal.SIGINT)
        while True:
            stop_if_abandoned()

    def interrupted():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            list(map_in_order(endless, range(2), 2))
        return threading.active_count()

    assert in_child(interrupted) == 1


def test_ctrl_c_at_any_moment_of_waiting_leaves_no_worker_stuck():
    def interrupted_often():
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for microseconds in range(1, 1000):
            with suppress(KeyboardInterrupt):
                for number in map_in_order(abs, itertools.count(), 2):
                    if number == 10:
                        signal.setitimer(signal.ITIMER_REAL, microseconds / 1e6)
        gc.collect()
        return threading.active_count()

    assert in_child(interrupted_often) == 1
