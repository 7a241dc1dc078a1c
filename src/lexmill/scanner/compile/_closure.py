"""The epsilon closure: follows an NFA's threads through all steps that read no character."""

from array import array
from itertools import chain
from typing import Any

import cython
from cython import bint, cast, declare, p_char, pointer, sizeof
from cython.cimports.lexmill.core._memory import resize
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.stdlib import free

# A visit that is remembered in a Python set costs as much as this many others.
FRESH_EFFORT = declare(int_t, 32)


class Closure:
    """Threads are step numbers, packed in `bytes`. A set of classes is `words` words of bits."""

    def __init__(self, nfa: Any) -> None:
        self.words = nfa.alphabet.size // 64 + 1
        steps: bytes = array("i", chain.from_iterable(nfa.steps)).tobytes()
        masks: bytes = b"".join([mask.to_bytes(8 * self.words, "little") for mask in nfa.masks])
        self._owners = (steps, masks)
        self.steps = cast(pointer[Step], cast(p_char, steps))
        self.masks = cast(pointer[uint64_t], cast(p_char, masks))
        self.reached = array("i", [0]) * len(nfa.steps)
        self.seen = array("q", [0]) * len(nfa.steps)
        self.alike = array("Q", [0]) * self.words

    def __dealloc__(self) -> None:
        free(self.pending)

    def follow(self, threads: bytes, before: int_t, ahead: int_t) -> int_t:
        """List in `reached` the `count` steps that read or accept between two classes, best first.

        `alike` loses the classes that some test tells from `ahead`. As in `re`, an empty round is
        a loop's last.
        """
        depth = _begin(self, threads)
        seen_fresh: set[int] = set()
        self.count = 0
        while depth:
            depth -= 1
            visit: Visit = self.pending[depth]
            step: Step = self.steps[visit.step]
            self.effort += 1
            if visit.fresh and step.action > ACCEPT:
                self.effort += FRESH_EFFORT
                key = cast(uint64_t, visit.fresh) << 32 | visit.step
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
                target: int_t = step.other if visit.fresh else step.target
                depth = _push(self, depth, target, max(visit.fresh - 1, 0))
            elif _passes(self, step, before, ahead):
                depth = _push(self, depth, step.target, visit.fresh)
        return 0

    def masks_behind(self, threads: bytes) -> frozenset[int]:
        """The tests that the threads may put to the character before them."""
        depth = _begin(self, threads)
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

    def holds(self, mask: int_t, column: int_t) -> bint:
        return self.masks[mask * self.words + (column >> 6)] >> (column & 63) & 1


@cython.cfunc
def _begin(closure: Closure, threads: bytes) -> intp_t:
    steps = cast(pointer[int_t], cast(p_char, threads))
    count: intp_t = len(threads) // sizeof(int_t)
    depth: intp_t
    closure.stamp += 1
    for depth in range(count):
        _push(closure, depth, steps[count - 1 - depth], 0)
    return count


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_new(closure: Closure, step: int_t) -> bint:
    new: bint = closure.seen[step] != closure.stamp
    closure.seen[step] = closure.stamp
    return new


@cython.cfunc
@cython.inline
def _push(closure: Closure, depth: intp_t, step: int_t, fresh: int_t) -> intp_t:
    if depth == closure.capacity:
        memory = resize(closure.pending, (2 * depth + 1) * sizeof(Visit))
        closure.pending = cast(pointer[Visit], memory)
        closure.capacity = 2 * depth + 1
    closure.pending[depth] = Visit(step, fresh)
    return depth + 1


@cython.cfunc
@cython.exceptval(check=False)
def _passes(closure: Closure, test: Step, before: int_t, ahead: int_t) -> bint:
    if test.action != AHEAD:
        return closure.holds(test.other, before)
    passes = closure.holds(test.other, ahead)
    word: intp_t
    for word in range(closure.words):
        classes = closure.masks[test.other * closure.words + word]
        closure.alike[word] &= classes if passes else ~classes
    closure.effort += closure.words
    return passes
