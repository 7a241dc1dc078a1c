"""Tables that let byte-level BPE skip its first steps.

A character whose bytes merge into one token can start out as that token, unless a merge with a
neighbour might come first. Until the character is whole, one of its own merges is always on offer,
so only merges of that rank or lower can happen. It is enough that none of those joins a part at
its edge to a token with the neighbouring byte at its edge, and that none involves the whole.
"""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from cython import address, bint, cast, declare, pointer, sizeof
from cython.cimports.lexmill.core.structs import BASIC_PLANE
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.models.bpe._pairs import Merges
from cython.cimports.lexmill.subword.models.bpe.structs import *
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.libc.stdlib import calloc, free

LEFT = declare(int_t, 0)
RIGHT = declare(int_t, 1)


class Shortcuts:
    def __init__(self, merges: Merges, byte_symbols: Sequence[int], rows: Any, size: int) -> None:
        """`rows` lists each merge's left, right and resulting id, which are below `size`."""
        symbols: int32_t[::1] = np.array(byte_symbols, np.int32)
        byte: int_t
        second: int_t
        for byte in range(ASCII):
            for second in range(ASCII):
                rank = _rank(merges, symbols[byte], symbols[second])
                self.ascii_keys[byte][second] = KEY_BIAS | rank << PLACE_BITS
        for byte in range(256):
            if byte < ASCII:
                self.left_class[byte] = 1 << (byte == 0x20)
                self.right_class[byte] = 1
            elif byte < 0xC0:
                self.left_class[byte] = cast(uint64_t, 4) << byte % (LEFT_CLASSES - 2)
            else:
                self.right_class[byte] = cast(uint32_t, 2) << byte % (RIGHT_CLASSES - 1)
        memory = calloc(BASIC_PLANE, sizeof(CharacterToken))
        self.character_tokens = cast(pointer[CharacterToken], memory)
        if not self.character_tokens:
            raise MemoryError
        _Conflicts(self, merges, symbols, rows, size).fill_tokens()
        for byte in range(256):
            if symbols[byte] == NO_ID:
                # Such a byte is dropped, so the real neighbour could be any.
                self.left_class[byte] = ~cast(uint64_t, 0)
                self.right_class[byte] = ~cast(uint32_t, 0)

    def __dealloc__(self) -> None:
        free(self.character_tokens)


@cython.final
@cython.cclass
class _Conflicts:
    """For each token of one or two bytes, its earliest merge with each class of neighbour."""

    tables: Shortcuts
    merges: Merges
    byte_symbols: int32_t[::1]
    earliest: uint32_t[::1]  # the lowest rank at which each token merges with any other
    rows: int32_t[::1]  # each short token's row of `ranks`
    ranks: uint32_t[:, :, ::1]  # by row, side and class of neighbour

    def __init__(
        self, tables: Shortcuts, merges: Merges, symbols: Any, rows: int32_t[:, ::1], size: int
    ) -> None:
        self.tables = tables
        self.merges = merges
        self.byte_symbols = symbols
        self.earliest = np.full(size, NO_RANK, np.uint32)
        edges: int32_t[:, ::1] = self.edge_bytes(rows, size)
        short = np.asarray(edges[:, 2]) <= 2
        short &= np.asarray(edges[:, LEFT]) >= ASCII
        self.rows = np.where(short, short.cumsum(), 0).astype(np.int32)
        self.ranks = np.full((short.sum() + 1, 2, LEFT_CLASSES), NO_RANK, np.uint32)
        index: intp_t
        for index in range(len(rows)):
            left = rows[index, 0]
            right = rows[index, 1]
            if edges[left, 2] and edges[right, 2]:
                rank = merges.rank(left, right)
                self.record(right, LEFT, tables.left_class[edges[left, RIGHT]], rank)
                self.record(left, RIGHT, tables.right_class[edges[right, LEFT]], rank)

    @cython.cfunc
    def edge_bytes(self, rows: int32_t[:, ::1], size: int) -> object:
        """Each token's first byte, last byte and length; zeros if merges never make it."""
        result = np.zeros((size, 3), np.int32)
        edges: int32_t[:, ::1] = result
        index: intp_t
        for index in range(256):
            if self.byte_symbols[index] != NO_ID:
                result[self.byte_symbols[index]] = index, index, 1
        changed: bint = True
        while changed:
            changed = False
            for index in range(len(rows)):
                left = rows[index, 0]
                right = rows[index, 1]
                made = rows[index, 2]
                if not edges[made, 2] and edges[left, 2] and edges[right, 2]:
                    edges[made, LEFT] = edges[left, LEFT]
                    edges[made, RIGHT] = edges[right, RIGHT]
                    edges[made, 2] = min(edges[left, 2] + edges[right, 2], 3)
                    changed = True
        return result

    @cython.cfunc
    def record(self, token: int32_t, side: int_t, bit: uint64_t, rank: uint32_t) -> int_t:
        self.earliest[token] = min(self.earliest[token], rank)
        if bit:
            lowest = address(self.ranks[self.rows[token], side, trailing_zeros(bit)])
            lowest[0] = min(lowest[0], rank)
        return 0

    @cython.cfunc
    def conflicts(self, token: int32_t, side: int_t, until: uint32_t) -> uint64_t:
        classes: uint64_t = 0
        index: int_t
        for index in range(LEFT_CLASSES):
            classes |= cast(uint64_t, self.ranks[self.rows[token], side, index] <= until) << index
        return classes

    @cython.ccall
    def fill_tokens(self) -> int_t:
        point: int_t
        for point in range(0x80, 0x800):
            lead = self.byte_symbols[0xC0 | point >> 6]
            self.fill(point, lead, self.byte_symbols[0x80 | point & 0x3F], 0, NO_ID, NO_ID)
        for point in range(0x800, BASIC_PLANE):
            lead = self.byte_symbols[0xE0 | point >> 12]
            middle = self.byte_symbols[0x80 | point >> 6 & 0x3F]
            last = self.byte_symbols[0x80 | point & 0x3F]
            first_two = _rank(self.merges, lead, middle)
            last_two = _rank(self.merges, middle, last)
            if last_two < first_two:
                tail: int32_t = self.merges.result(middle, last, last_two)
                self.fill(point, lead, tail, last_two, NO_ID, last)
            elif first_two != NO_RANK:
                head: int32_t = self.merges.result(lead, middle, first_two)
                self.fill(point, head, last, first_two, lead, NO_ID)
        return 0

    @cython.cfunc
    def fill(
        self,
        point: uint32_t,
        head: int32_t,
        tail: int32_t,
        earlier_rank: uint32_t,
        earlier_head: int32_t,
        earlier_tail: int32_t,
    ) -> int_t:
        """A character is made of `head` and `tail`, one of which an earlier merge may have made."""
        rank = _rank(self.merges, head, tail)
        if rank == NO_RANK:
            return 0
        symbol = self.merges.result(head, tail, rank)
        rank = max(rank, earlier_rank)
        if self.earliest[symbol] <= rank:
            return 0
        left = self.conflicts(head, LEFT, rank)
        right = self.conflicts(tail, RIGHT, rank)
        if earlier_head != NO_ID:
            left |= self.conflicts(earlier_head, LEFT, earlier_rank)
        if earlier_tail != NO_ID:
            right |= self.conflicts(earlier_tail, RIGHT, earlier_rank)
        self.tables.character_tokens[point] = CharacterToken(left, right, symbol + 1)
        return 0


@cython.cfunc
def _rank(merges: Merges, left: int32_t, right: int32_t) -> uint32_t:
    return NO_RANK if left == NO_ID or right == NO_ID else merges.rank(left, right)
