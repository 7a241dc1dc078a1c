"""The step behind every normalizer that works character by character."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.layout import (
    CODE_POINTS,
    NEWLINE,
    Character,
    trailing_zeros,
)
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.scanner.kernels.utf8 import read_character
from cython.cimports.lexmill.subword.kernels.layout import (
    HOLDS_ON,
    LOOSE,
    MAPPED_BYTES,
    NOT_SIMPLE,
    STANDS_ALONE,
    Mapped,
    Piece,
)
from cython.cimports.lexmill.subword.kernels.steps import Step
from cython.cimports.libc.stdint import int8_t, uint8_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.libc.string import memcpy, memset

STRETCH = cython.declare(cython.int, 4096)
TOP_BITS = cython.declare(uint64_t, 0x8080808080808080)
PRINTABLE = range(ord(" "), ord("~") + 1)


@cython.final
@cython.cclass
class CharacterMap(Step):
    """Runs a `normalizers.Rule`, which it asks about each character once.

    A character depends on the one before if that one's `trail` is above its own `lead`. The
    cluster around such a pair, which is rare, is handed to the rule whole.
    """

    rule: Any
    entries: cython.pointer[Mapped]
    simple: uint8_t[256]  # what an ASCII byte becomes, if that is one byte whatever came before
    least_opening: uint8_t
    in_bulk: cython.bint  # whether printable ASCII is simple, and at most its case changes
    case_shift: uint8_t

    def __init__(self, rule: Any) -> None:
        self.rule = rule
        self.least_opening = rule.keeps_start
        self.entries = cython.cast(
            cython.pointer[Mapped], calloc(CODE_POINTS, cython.sizeof(Mapped))
        )
        if not self.entries:
            raise MemoryError
        memset(self.simple, NOT_SIMPLE, 256)
        for point in [NEWLINE, *PRINTABLE]:
            _learn(self, point)
        self.case_shift = self.simple[ord("A")] - ord("A")
        self.in_bulk = self.simple[NEWLINE] != NOT_SIMPLE
        for point in PRINTABLE:
            self.in_bulk &= self.simple[point] == _in_bulk(point, self.case_shift, 0)

    def __dealloc__(self) -> None:
        free(self.entries)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: cython.pointer[cython.const[Piece]]) -> cython.int:
        position: cython.Py_ssize_t = 0
        work: cython.Py_ssize_t = 0
        while position < piece.length:
            heed_signals(cython.address(work), STRETCH)
            if piece.origins:
                position = _map_stretch(self, piece, position, True)
            else:
                position = _map_stretch(self, piece, position, False)
        opening: cython.Py_ssize_t = 0
        position = 0
        while position < min(piece.opening, piece.length):
            found: Character = read_character(piece.data + position, piece.length - position)
            opening += max(self.entries[found.point].length, self.least_opening)
            position += found.size
        return self.send(piece, opening)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _map_stretch(
    step: CharacterMap,
    piece: cython.pointer[cython.const[Piece]],
    position: cython.Py_ssize_t,
    tracked: cython.bint,
) -> cython.Py_ssize_t:
    """Map whole clusters from `position` on, for as long as there is room; return how far."""
    data: cython.p_const_uchar = piece.data
    simple: cython.p_const_uchar = step.simple
    limit: cython.Py_ssize_t = min(position + STRETCH, piece.length)
    room: cython.Py_ssize_t = (limit - position) * MAPPED_BYTES
    step.data.reserve(max(room, piece.length - position))
    step.origins.reserve(room if tracked else 0)
    out: cython.p_uchar = step.data.data
    origins = cython.cast(cython.pointer[uint32_t], step.origins.data)
    size: cython.Py_ssize_t = step.data.size
    start: cython.Py_ssize_t = position
    cluster_start: cython.Py_ssize_t = position
    cluster_size: cython.Py_ssize_t = size
    trail: uint8_t = 0
    index: cython.Py_ssize_t
    while position < limit:
        found: Character = read_character(data + position, piece.length - position)
        entry: cython.pointer[Mapped] = step.entries + found.point
        if entry.trail == 0:
            _learn(step, found.point)
        if trail > entry.lead or entry.length > MAPPED_BYTES:
            break
        if entry.lead >= STANDS_ALONE:
            cluster_start = position
            cluster_size = size
        memcpy(out + size, entry, cython.sizeof(Mapped))
        if tracked:
            for index in range(MAPPED_BYTES):
                origins[size + index] = piece.origins[position]
        size += entry.length
        trail = entry.trail
        position += found.size
        if trail > LOOSE or position >= limit or simple[data[position]] == NOT_SIMPLE:
            continue
        if step.in_bulk and position + 1 < limit and data[position + 1] < 0x80:
            index = _map_in_bulk(step, data + position, limit - position, out + size)
            if tracked:
                memcpy(origins + size, piece.origins + position, index * cython.sizeof(uint32_t))
            size += index
            position += index
        while position < limit and simple[data[position]] != NOT_SIMPLE:
            out[size] = simple[data[position]]
            if tracked:
                origins[size] = piece.origins[position]
            size += 1
            position += 1
        cluster_start = position - 1
        cluster_size = size - 1
        trail = step.entries[data[position - 1]].trail
    finished: cython.bint = position == piece.length
    step.data.size = size if finished else cluster_size
    step.origins.size = step.data.size if tracked else 0
    if finished:
        return position
    # The stretch ran out, so the next one can begin with its last cluster.
    if position >= limit and cluster_start > start:
        return cluster_start
    return _map_cluster(step, piece, cluster_start, position)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _in_bulk(byte: uint8_t, case_shift: uint8_t, newline: uint8_t) -> uint8_t:
    """What `simple` has for a printable byte or a newline, by arithmetic; else NOT_SIMPLE."""
    value: int8_t = byte
    capital: uint8_t = -((value >= ord("A")) & (value <= ord("Z")))
    other: uint8_t = -((value < ord(" ")) | (value > ord("~")))
    not_newline: uint8_t = -(value != ord("\n"))
    return ((byte + (case_shift & capital)) | other) & (newline | not_newline)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _map_in_bulk(
    step: CharacterMap, data: cython.p_const_uchar, length: cython.Py_ssize_t, out: cython.p_uchar
) -> cython.Py_ssize_t:
    """Map 32 bytes at a time, in a form that becomes vector code; return how many were simple."""
    given = cython.declare(uint8_t[32])
    quarters = cython.declare(uint64_t[4])
    case_shift: uint8_t = step.case_shift
    newline: uint8_t = step.simple[NEWLINE]
    done: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    while done + 32 <= length:
        memcpy(given, data + done, 32)
        for index in range(32):
            out[done + index] = _in_bulk(given[index], case_shift, newline)
        memcpy(quarters, out + done, 32)
        for index in range(4):
            if quarters[index] & TOP_BITS:
                return done + 8 * index + trailing_zeros(quarters[index] & TOP_BITS) // 8
        done += 32
    return done


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _map_cluster(
    step: CharacterMap,
    piece: cython.pointer[cython.const[Piece]],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """Have the rule map from `start` to the end of the cluster that reaches `end`."""
    trail: uint8_t = HOLDS_ON
    while end < piece.length:
        found: Character = read_character(piece.data + end, piece.length - end)
        entry: cython.pointer[Mapped] = step.entries + found.point
        if entry.trail == 0:
            _learn(step, found.point)
        if entry.lead >= STANDS_ALONE and trail <= entry.lead:
            break
        trail = entry.trail
        end += found.size
    place: cython.Py_ssize_t
    with cython.gil:
        mapped: bytes
        for mapped, place in step.rule.cluster(piece.data[start:end]):
            step.write(mapped, len(mapped), piece, min(start + place, end - 1))
    return end


@cython.cfunc
@cython.with_gil
@cython.exceptval(-1, check=False)
def _learn(step: CharacterMap, point: uint32_t) -> cython.int:
    entry: cython.pointer[Mapped] = step.entries + point
    mapped: bytes
    mapped, entry.lead, entry.trail = step.rule.character(point)
    entry.length = min(len(mapped), MAPPED_BYTES + 1)
    memcpy(entry.data, cython.cast(cython.p_char, mapped), min(len(mapped), MAPPED_BYTES))
    if point < 0x80 and entry.length == 1 and entry.trail <= LOOSE <= entry.lead:
        step.simple[point] = entry.data[0]
    return 0
