"""The subset construction: finds the states of `dfa.py`, and fills its rows."""

from array import array
from typing import Any

import cython
from cython import address, bint, cast, declare, p_char, pointer, sizeof, void
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.lexmill.core._memory import resize
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.compile._closure import ACCEPT, FALLBACK, READ, Closure, Step
from cython.cimports.lexmill.scanner.structs import *
from cython.cimports.libc.stdlib import free

# Bounds on memory and on time, the second about a second's worth.
MAX_THREADS = declare(int64_t, 1 << 22)
MAX_EFFORT = declare(int64_t, 1 << 27)
LINK_EFFORT = declare(int64_t, 8)


@cython.final
@cython.cclass
class Family:
    """The states that share their threads. `parts[c]` is the place in `states` after class `c`."""

    threads: bytes
    parts: pointer[int_t]
    states: list[int]


@cython.final
@cython.cclass
class Subsets:
    """`states` holds each one's threads, and a class that stands for the character before it.

    `parents` has the state and class that first led to each, and `losses` for a rule one that
    overtook it, with the state.
    """

    states = declare(list, visibility="readonly")
    parents = declare(list, visibility="readonly")
    losses = declare(dict, visibility="readonly")
    starts = declare(object, visibility="readonly")
    targets = declare(object, visibility="readonly")
    accepts = declare(object, visibility="readonly")

    closure: Closure
    first_wins: bint
    width: int_t
    thread_count: int64_t
    families: dict[bytes, Family]
    partitions: dict[frozenset[int], tuple[Any, int]]
    # Of the row in the making: each class's link and accepted rule, and the classes still to do.
    lists: int_t[::1]
    accepted: int_t[::1]
    remaining: uint64_t[::1]
    fell_back: int64_t[::1]  # for each rule, the stamp of the last closure with its FALLBACK
    links: pointer[Link]
    link_count: int_t
    link_capacity: int_t

    def __init__(self, nfa: Any, first_wins: bint) -> None:
        self.closure = Closure(nfa)
        self.first_wins = first_wins
        self.width = nfa.alphabet.size
        self.states = [(b"", 0)]
        self.parents = [None]
        self.losses = {}
        self.families = {}
        self.partitions = {}
        self.lists = array("i", [0]) * self.width
        self.accepted = array("i", [0]) * self.width
        self.remaining = array("Q", [0]) * self.closure.words
        self.fell_back = array("q", [0]) * len(nfa.entries)
        self.targets = array("i")
        self.accepts = array("i")
        family: Family = self._family(array("i", nfa.entries).tobytes())
        self.starts = array("i", [self._state(family, DEAD, c) for c in range(self.width)])

    def __dealloc__(self) -> None:
        free(self.links)

    def explore(self, max_states: intp_t) -> bool:
        """Fill the row of every state; False if that passes a limit."""
        for state, (threads, before) in enumerate(self.states):
            PyErr_CheckSignals()
            too_large: bint = len(self.states) > max_states or self.thread_count > MAX_THREADS
            if too_large or not self._add_row(state, threads, before):
                return False
        return True

    @cython.cfunc
    def _add_row(self, state: int_t, threads: bytes, before: int_t) -> bint:
        """Classes that no look-ahead tells apart share one closure."""
        closure: Closure = self.closure
        column: int_t
        word: intp_t
        self.link_count = 0
        self._new_link(-1, 0)
        self.lists[:] = 0
        self.remaining[:] = ~cast(uint64_t, 0)
        self.remaining[self.width >> 6] = (cast(uint64_t, 1) << (self.width & 63)) - 1
        for column in range(self.width):
            if not self.remaining[column >> 6] >> (column & 63) & 1:
                continue
            for word in range(closure.words):
                closure.alike[word] = self.remaining[word]
            closure.follow(threads, before, column)
            self._accept(self._advance(state))
            if closure.effort > MAX_EFFORT:
                return False

        families: list[Any] = [None] * self.link_count
        for column in range(self.width):
            link = self.lists[column]
            if link:
                if families[link] is None:
                    families[link] = self._family(self._threads(link))
                self.lists[column] = self._state(families[link], state, column)
        self.targets.frombytes(_as_bytes(address(self.lists[0]), self.width))
        self.accepts.frombytes(_as_bytes(address(self.accepted[0]), self.width))
        return True

    @cython.cfunc
    @cython.exceptval(-2)
    def _advance(self, state: int_t) -> int_t:
        """Let the closure's steps read its classes, and return the rule that it accepts.

        A match ends the threads that its own rule likes less; with `first_wins`, all later ones.
        """
        winner = NO_RULE
        ended = NO_RULE
        index: int_t
        for index in range(self.closure.count):
            step: Step = self.closure.steps[self.closure.reached[index]]
            if step.action == FALLBACK:
                self.fell_back[step.rule] = self.closure.stamp
        for index in range(self.closure.count):
            step = self.closure.steps[self.closure.reached[index]]
            if step.rule == ended or self.closure.effort > MAX_EFFORT:
                continue
            if winner != NO_RULE and (step.action == ACCEPT or self.first_wins):
                if step.rule not in self.losses:
                    self.losses[step.rule] = (winner, state)
                ended = step.rule
            elif step.action == ACCEPT:
                winner = step.rule
                ended = step.rule
            elif step.action != READ or self.fell_back[step.rule] != self.closure.stamp:
                self._read(step)
        return winner

    @cython.cfunc
    def _read(self, step: Step) -> void:
        """Add the step's target to the list of each class that it takes."""
        closure: Closure = self.closure
        word: intp_t
        closure.effort += closure.words
        for word in range(closure.words):
            classes = closure.masks[step.other * closure.words + word]
            classes &= closure.alike[word]
            while classes:
                column: int_t = 64 * word + trailing_zeros(classes)
                link = self.lists[column]
                longer = self.links[link].latest
                if self.links[longer].thread != step.target:
                    longer = self._new_link(step.target, link)
                self.lists[column] = longer
                closure.effort += 1
                classes &= classes - 1

    @cython.cfunc
    def _accept(self, rule: int_t) -> void:
        """Finish the closure's classes."""
        word: intp_t
        for word in range(self.closure.words):
            classes = self.closure.alike[word]
            self.remaining[word] &= ~classes
            while classes:
                self.accepted[64 * word + trailing_zeros(classes)] = rule
                classes &= classes - 1

    @cython.cfunc
    def _new_link(self, thread: int_t, earlier: int_t) -> int_t:
        link = self.link_count
        if link == self.link_capacity:
            self.links = cast(pointer[Link], resize(self.links, (2 * link + 1) * sizeof(Link)))
            self.link_capacity = 2 * link + 1
        self.links[link] = Link(thread, earlier, 0)
        self.links[earlier].latest = link
        self.link_count += 1
        self.closure.effort += LINK_EFFORT
        return link

    @cython.cfunc
    def _threads(self, link: int_t) -> bytes:
        """A link's list, with each thread at its first place only."""
        closure: Closure = self.closure
        threads = address(closure.reached[0])
        first: intp_t = len(closure.reached)
        while link:
            first -= 1
            threads[first] = self.links[link].thread
            link = self.links[link].earlier
        closure.stamp += 1
        closure.effort += len(closure.reached) - first
        count: intp_t = 0
        index: intp_t
        for index in range(first, len(closure.reached)):
            thread = threads[index]
            threads[count] = thread
            count += closure.seen[thread] != closure.stamp
            closure.seen[thread] = closure.stamp
        return _as_bytes(threads, count)

    @cython.cfunc
    def _family(self, threads: bytes) -> Family:
        family: Family | None = self.families.get(threads)
        if family is None:
            family = self.families[threads] = Family.__new__(Family)
            parts, count = self._partition(self.closure.masks_behind(threads))
            family.threads = threads
            family.parts = cast(pointer[int_t], cast(p_char, parts))
            family.states = [DEAD] * count
            self.thread_count += len(threads) // sizeof(int_t)
        return family

    @cython.cfunc
    def _partition(self, masks: frozenset[int]) -> tuple[Any, int]:
        """Number the groups of classes that some look-behinds tell apart, and count them."""
        if masks not in self.partitions:
            numbers: dict[bytes, int] = {}
            parts = array("i")
            for column in range(self.width):
                answers = bytes([self.closure.holds(mask, column) for mask in masks])
                parts.append(numbers.setdefault(answers, len(numbers)))
            self.closure.effort += self.width * (len(masks) + LINK_EFFORT) * LINK_EFFORT
            self.partitions[masks] = (parts.tobytes(), len(numbers))
        return self.partitions[masks]

    @cython.cfunc
    def _state(self, family: Family, parent: int_t, column: int_t) -> int_t:
        state: int_t = family.states[family.parts[column]]
        if state == DEAD:
            state = len(self.states)
            family.states[family.parts[column]] = state
            self.states.append((family.threads, column))
            self.parents.append(None if parent == DEAD else (parent, column))
        return state


@cython.cfunc
def _as_bytes(numbers: pointer[int_t], count: intp_t) -> bytes:
    return cast(p_char, numbers)[: count * sizeof(int_t)]


def always_accepting(accepts: int_t[::1], width: intp_t) -> bytes:
    """Whether a token in each state ends there or later, whatever comes next."""
    always = bytearray([True]) * (len(accepts) // width)
    state: intp_t
    cell: intp_t
    for state in range(len(always)):
        for cell in range(state * width, (state + 1) * width):
            if accepts[cell] == NO_RULE:
                always[state] = False
                break
    return bytes(always)


def winning_rules(targets: int_t[::1], accepts: int_t[::1], always: bytes) -> set[int]:
    """The rules whose match is, on some text, not overtaken by a better one."""
    winners: set[int] = set()
    latest = NO_RULE
    cell: intp_t
    for cell in range(len(accepts)):
        if accepts[cell] != NO_RULE and accepts[cell] != latest and not always[targets[cell]]:
            latest = accepts[cell]
            winners.add(latest)
    return winners
