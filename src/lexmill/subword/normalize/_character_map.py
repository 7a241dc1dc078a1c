"""The step behind every normalizer that works character by character."""

from typing import Any

import cython
from cython import address, bint, cast, declare, p_char, pointer, sizeof
from cython.cimports.lexmill.core._memory import allocate_zeros
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core._utf8 import read_character
from cython.cimports.lexmill.core.atomics import *
from cython.cimports.lexmill.core.structs import CODE_POINTS, NEWLINE, TOP_BITS, Character
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Step
from cython.cimports.lexmill.subword.normalize.structs import *
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.libc.stdint import int8_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset

STRETCH = declare(int_t, 4096)
NON_ASCII = declare(uint64_t, TOP_BITS)
PRINTABLE = range(ord(" "), ord("~") + 1)


@cython.final
@cython.cclass
class CharacterTable:
    """What a `character_rules.Rule` makes of each character, asked once. Threads share it."""

    rule: Any
    entries: pointer[Mapping]  # by code point
    simple: uint8_t[256]  # what an ASCII byte becomes, if that is one byte whatever came before
    least_opening: uint8_t  # 1 if a text still has its start when its first character is dropped
    uses_simd: bint  # whether printable ASCII is simple, and at most its case changes
    case_shift: uint8_t

    def __init__(self, rule: Any) -> None:
        self.rule = rule
        self.least_opening = rule.keeps_start
        self.entries = cast(pointer[Mapping], allocate_zeros(CODE_POINTS * sizeof(Mapping)))
        memset(self.simple, NOT_SIMPLE, 256)
        point: uint8_t
        for point in range(0x80):
            _learn(self, point)
            entry = self.entries + point
            if entry.length == 1 and entry.trail_class <= SIMPLE_CLASS <= entry.lead_class:
                self.simple[point] = entry.data[0]
        self.case_shift = self.simple[ord("A")] - ord("A")
        self.uses_simd = self.simple[NEWLINE] != NOT_SIMPLE
        for point in PRINTABLE:
            self.uses_simd &= self.simple[point] == _simple_byte(point, self.case_shift, 0)

    def __dealloc__(self) -> None:
        free(self.entries)


@cython.final
@cython.cclass
class CharacterMap(Step):
    """Runs a rule by its table.

    Where combining classes say that two characters interact, as `e` and U+0301 do in NFC, the
    cluster around them is handed to the rule whole. That is rare.
    """

    table: CharacterTable

    def __init__(self, table: CharacterTable) -> None:
        self.table = table

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: pointer[Piece]) -> int_t:
        position: intp_t = 0
        work: intp_t = 0
        while position < piece.length:
            check_signals(address(work), STRETCH)
            if piece.origins:
                position = _map_stretch(self, piece, position, True)
            else:
                position = _map_stretch(self, piece, position, False)
        opening: intp_t = 0
        position = 0
        while position < min(piece.opening, piece.length):
            found: Character = read_character(piece.data + position, piece.length - position)
            opening += max(self.table.entries[found.point].length, self.table.least_opening)
            position += found.size
        return self.send(piece, opening)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _map_stretch(
    step: CharacterMap, piece: pointer[Piece], position: intp_t, with_offsets: bint
) -> intp_t:
    """Map whole clusters from `position` on, for as long as there is room; return how far."""
    data: bytes_t = piece.data
    simple: bytes_t = step.table.simple
    limit = min(position + STRETCH, piece.length)
    room = (limit - position) * MAPPED_BYTES
    step.data.reserve(max(room, piece.length - position))
    step.origins.reserve(room if with_offsets else 0)
    out = step.data.data
    origins = step.origins.uint32s
    size: intp_t = step.data.size
    start = position
    cluster_start = position
    cluster_size: intp_t = size
    trail: uint8_t = 0
    index: intp_t
    while position < limit:
        found: Character = read_character(data + position, piece.length - position)
        _learn_if_new(step.table, found.point)
        entry = step.table.entries + found.point
        if trail > entry.lead_class or entry.length > MAPPED_BYTES:
            break
        if entry.lead_class >= STARTER:
            cluster_start = position
            cluster_size = size
        memcpy(out + size, entry, sizeof(Mapping))
        if with_offsets:
            for index in range(MAPPED_BYTES):
                origins[size + index] = piece.origins[position]
        size += entry.length
        trail = entry.trail_class
        position += found.size
        if trail > SIMPLE_CLASS or position >= limit or simple[data[position]] == NOT_SIMPLE:
            continue
        if step.table.uses_simd and position + 1 < limit and data[position + 1] < 0x80:
            index = _map_simd(step, data + position, limit - position, out + size)
            if with_offsets:
                memcpy(origins + size, piece.origins + position, index * sizeof(uint32_t))
            size += index
            position += index
        while position < limit and simple[data[position]] != NOT_SIMPLE:
            out[size] = simple[data[position]]
            if with_offsets:
                origins[size] = piece.origins[position]
            size += 1
            position += 1
        cluster_start = position - 1
        cluster_size = size - 1
        trail = step.table.entries[data[position - 1]].trail_class
    finished: bint = position == piece.length
    step.data.size = size if finished else cluster_size
    step.origins.size = step.data.size if with_offsets else 0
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
def _simple_byte(byte: uint8_t, case_shift: uint8_t, newline: uint8_t) -> uint8_t:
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
def _map_simd(step: CharacterMap, data: bytes_t, length: intp_t, out: pointer[uint8_t]) -> intp_t:
    """Map 32 bytes at a time, in a form that compiles to SIMD; return how many were simple."""
    given = declare(uint8_t[32])
    quarters = declare(uint64_t[4])
    case_shift = step.table.case_shift
    newline = step.table.simple[NEWLINE]
    done: intp_t = 0
    index: intp_t
    while done + 32 <= length:
        memcpy(given, data + done, 32)
        for index in range(32):
            out[done + index] = _simple_byte(given[index], case_shift, newline)
        memcpy(quarters, out + done, 32)
        for index in range(4):
            if quarters[index] & NON_ASCII:
                return done + 8 * index + trailing_zeros(quarters[index] & NON_ASCII) // 8
        done += 32
    return done


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _map_cluster(step: CharacterMap, piece: pointer[Piece], start: intp_t, end: intp_t) -> intp_t:
    """Have the rule map from `start` to the end of the cluster that reaches `end`."""
    trail = COMBINES_FORWARD
    while end < piece.length:
        found: Character = read_character(piece.data + end, piece.length - end)
        _learn_if_new(step.table, found.point)
        entry = step.table.entries + found.point
        if entry.lead_class >= STARTER and trail <= entry.lead_class:
            break
        trail = entry.trail_class
        end += found.size
    place: intp_t
    with cython.gil:
        mapped: bytes
        for mapped, place in step.table.rule.cluster(piece.data[start:end]):
            step.write(mapped, len(mapped), piece, min(start + place, end - 1))
    return end


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _learn_if_new(table: CharacterTable, point: uint32_t) -> int_t:
    known = atomic_load_byte(address(table.entries[point].trail_class), ACQUIRE)
    return 0 if known else _learn(table, point)


@cython.cfunc
@cython.with_gil
@cython.exceptval(-1, check=False)
def _learn(table: CharacterTable, point: uint32_t) -> int_t:
    entry = table.entries + point
    mapped: bytes
    trail: uint8_t
    mapped, entry.lead_class, trail = table.rule.character(point)
    entry.length = min(len(mapped), MAPPED_BYTES + 1)
    memcpy(entry.data, cast(p_char, mapped), min(len(mapped), MAPPED_BYTES))
    atomic_store_byte(address(entry.trail_class), trail, RELEASE)
    return 0
