"""Follows an NFA's threads through all the steps that read no character."""

from array import array
from itertools import chain
from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.building import (
    ACCEPT,
    AHEAD,
    BEHIND,
    END_LOOP,
    ENTER_LOOP,
    FORK,
    Step,
    Visit,
)
from cython.cimports.lexmill.scanner.kernels.memory import resize
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.stdlib import free

# A visit that is remembered in a Python set costs as much as this many others.
FRESH_EFFORT = cython.declare(cython.int, 32)


class Closure:
    """Threads are step numbers, packed in `bytes`. A set of classes is `words` words of bits."""

    def __init__(self, nfa: Any) -> None:
        self.words = nfa.alphabet.size // 64 + 1
        steps: bytes = array("i", chain.from_iterable(nfa.steps)).tobytes()
        masks: bytes = b"".join([mask.to_bytes(8 * self.words, "little") for mask in nfa.masks])
        self._owners = (steps, masks)
        self.steps = cython.cast(cython.pointer[Step], cython.cast(cython.p_char, steps))
        self.masks = cython.cast(cython.pointer[uint64_t], cython.cast(cython.p_char, masks))
        self.reached = array("i", [0]) * len(nfa.steps)
        self.seen = array("q", [0]) * len(nfa.steps)
        self.alike = array("Q", [0]) * self.words

    def __dealloc__(self) -> None:
        free(self.pending)

    def follow(self, threads: bytes, before: cython.int, ahead: cython.int) -> cython.int:
        """List in `reached` the `count` steps that read or accept between two classes, best first.

        `alike` loses the classes that some test tells from `ahead`. As in `re`, an empty round is
        a loop's last.
        """
        depth: cython.Py_ssize_t = _begin(self, threads)
        seen_fresh: set[int] = set()
        self.count = 0
        while depth:
            depth -= 1
            visit: Visit = self.pending[depth]
            step: Step = self.steps[visit.step]
            self.effort += 1
            if visit.fresh and step.action > ACCEPT:
                self.effort += FRESH_EFFORT
                key = cython.cast(uint64_t, visit.fresh) << 32 | visit.step
                if key in seen_fresh:
                    continue
                seen_fresh.add(key)
            elif not _is_new(self, visit.step):
                continue
            if step.action <= ACCEPT:
                self.reached[self.count] = visit.step
                self.count += 1
            elif step.action == FORK:
                depth = _push(self, depth, step.other, visit.fresh)
                depth = _push(self, depth, step.target, visit.fresh)
            elif step.action == ENTER_LOOP:
                depth = _push(self, depth, step.target, visit.fresh + 1)
            elif step.action == END_LOOP:
                target: cython.int = step.other if visit.fresh else step.target
                depth = _push(self, depth, target, max(visit.fresh - 1, 0))
            elif _passes(self, step, before, ahead):
                depth = _push(self, depth, step.target, visit.fresh)
        return 0

    def masks_behind(self, threads: bytes) -> frozenset[int]:
        """The tests that the threads may put to the character before them."""
        depth: cython.Py_ssize_t = _begin(self, threads)
        masks = []
        while depth:
            depth -= 1
            step: Step = self.steps[self.pending[depth].step]
            self.effort += 1
            if step.action > ACCEPT and _is_new(self, self.pending[depth].step):
                depth = _push(self, depth, step.target, 0)
                if step.action in (FORK, END_LOOP):
                    depth = _push(self, depth, step.other, 0)
                elif step.action == BEHIND:
                    masks.append(step.other)
        return frozenset(masks)

    def holds(self, mask: cython.int, column: cython.int) -> cython.bint:
        return self.masks[mask * self.words + (column >> 6)] >> (column & 63) & 1


@cython.cfunc
def _begin(closure: Closure, threads: bytes) -> cython.Py_ssize_t:
    steps = cython.cast(cython.p_int, cython.cast(cython.p_char, threads))
    count: cython.Py_ssize_t = len(threads) // cython.sizeof(cython.int)
    depth: cython.Py_ssize_t
    closure.stamp += 1
    for depth in range(count):
        _push(closure, depth, steps[count - 1 - depth], 0)
    return count


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_new(closure: Closure, step: cython.int) -> cython.bint:
    new: cython.bint = closure.seen[step] != closure.stamp
    closure.seen[step] = closure.stamp
    return new


@cython.cfunc
@cython.inline
def _push(
    closure: Closure, depth: cython.Py_ssize_t, step: cython.int, fresh: cython.int
) -> cython.Py_ssize_t:
    if depth == closure.capacity:
        memory: cython.p_void = resize(closure.pending, (2 * depth + 1) * cython.sizeof(Visit))
        closure.pending = cython.cast(cython.pointer[Visit], memory)
        closure.capacity = 2 * depth + 1
    closure.pending[depth] = Visit(step, fresh)
    return depth + 1


@cython.cfunc
@cython.exceptval(check=False)
def _passes(closure: Closure, test: Step, before: cython.int, ahead: cython.int) -> cython.bint:
    if test.action != AHEAD:
        return closure.holds(test.other, before)
    passes: cython.bint = closure.holds(test.other, ahead)
    word: cython.Py_ssize_t
    for word in range(closure.words):
        classes: uint64_t = closure.masks[test.other * closure.words + word]
        closure.alike[word] &= classes if passes else ~classes
    closure.effort += closure.words
    return passes
