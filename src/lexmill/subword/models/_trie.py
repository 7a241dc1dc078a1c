"""A double-array trie from byte strings to ids; _trie.pxd describes its nodes."""

import cython
import numpy as np
from cython import address, bint, cast, declare, pointer, sizeof
from cython.cimports.lexmill.core._buffer import Buffer, address_of
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Pieces
from cython.cimports.lexmill.subword.structs import *

from lexmill.core.errors import InputError
from lexmill.core.huge_pages import on_huge_pages

BYTES = declare(int_t, 256)


class Trie:
    """Node 0 is the root. Of equal keys the last counts; one whose value is NO_ID is left out."""

    def __init__(self, keys: Pieces, values: cython.const[int32_t][::1] = None) -> None:
        """Without `values`, the keys are numbered from 0."""
        if values is None:
            values = np.arange(len(keys), dtype=np.int32)
        assert len(keys) == len(values), "each key needs a value"
        builder: _Builder = _Builder(keys, values)
        builder.build()
        self.memory = on_huge_pages(builder.nodes.size, np.uint64)
        self.memory[:] = builder.nodes.finish()
        self.nodes = cast(pointer[Node], address_of(self.memory))

    def walk(self, data: bytes_t, length: intp_t) -> intp_t:
        """The node that these bytes lead to, or -1."""
        node: intp_t = 0
        index: intp_t
        for index in range(length):
            byte: uint32_t = data[index]
            node = (self.nodes[node].link >> LABEL_BITS) + byte
            if self.nodes[node].link & LABEL_MASK != byte + 1:
                return -1
        return node

    def longest(
        self, node: intp_t, data: bytes_t, length: intp_t, value: pointer[int32_t]
    ) -> intp_t:
        """How many bytes lead from `node` to the furthest key, whose value is stored; 0 if none."""
        nodes = self.nodes
        link = nodes[node].link
        best_length: intp_t = 0
        best_value: intp_t = NO_ID
        index: intp_t
        for index in range(length):
            byte: uint32_t = data[index]
            child: Node = nodes[(link >> LABEL_BITS) + byte]
            link = child.link
            if link & LABEL_MASK != byte + 1:
                break
            absent: intp_t = child.value >> 31
            best_length = (best_length & absent) | ((index + 1) & ~absent)
            best_value = (best_value & absent) | (child.value & ~absent)
        value[0] = best_value
        return best_length


@cython.final
@cython.cclass
class _Builder:
    """Goes depth first. The keys under a node are a linked list, distributed by their next byte."""

    keys: Pieces
    values: cython.const[int32_t][::1]
    next_key: int32_t[::1]
    pending: Buffer  # a stack of branches
    nodes: Buffer
    base_taken: Buffer
    first_free: intp_t
    last_base: intp_t
    heads: int32_t[256]  # the first key for each next byte, or -1
    labels: uint8_t[256]  # the bytes that have one
    label_count: int_t

    def __init__(self, keys: Pieces, values: cython.const[int32_t][::1]) -> None:
        self.keys = keys
        self.values = values
        self.next_key = np.arange(-1, len(keys), dtype=np.int32)
        self.pending = Buffer(np.dtype(f"V{sizeof(Branch)}"))
        self.nodes = Buffer(np.uint64, keys.data.size // 2)
        self.base_taken = Buffer(np.uint8, keys.data.size // 2)
        self.first_free = 1
        self.heads = np.full(BYTES, -1).tolist()

    @cython.cfunc
    def build(self) -> int_t:
        self.extend(BYTES)
        branch: Branch = Branch(0, len(self.keys) - 1, 0)
        self.pending.append(address(branch), 1)
        index: int_t
        while self.pending.size:
            self.pending.size -= 1
            branch = cast(pointer[Branch], self.pending.data)[self.pending.size]
            value = self.distribute(branch)
            base: intp_t = self.find_base() if self.label_count else 0
            nodes = cast(pointer[Node], self.nodes.data)
            nodes[branch.node].link |= base << LABEL_BITS
            nodes[branch.node].value = value
            children = cast(pointer[Branch], self.pending.reserve(BYTES))
            for index in range(self.label_count):
                byte = self.labels[index]
                nodes[base + byte].link = byte + 1
                children[index] = Branch(base + byte, self.heads[byte], branch.depth + 1)
                self.heads[byte] = -1
            self.pending.size += self.label_count
        return 0

    @cython.cfunc
    def distribute(self, branch: Branch) -> int32_t:
        """Sort a node's keys into `heads`, and return the value of the one that ends there."""
        self.label_count = 0
        ending: int32_t = -1
        key = branch.first_key
        while key >= 0:
            following = self.next_key[key]
            piece: Piece = self.keys.piece(key)
            if self.values[key] == NO_ID:
                pass
            elif piece.length == branch.depth:
                ending = max(ending, key)
            else:
                byte = piece.data[branch.depth]
                if self.heads[byte] < 0:
                    self.labels[self.label_count] = byte
                    self.label_count += 1
                self.next_key[key] = self.heads[byte]
                self.heads[byte] = key
            key = following
        return NO_ID if ending < 0 else self.values[ending]

    @cython.cfunc
    def find_base(self) -> intp_t:
        """A base of its own, at which every label has a free node. Base 0 is for the childless."""
        lone: bint = self.label_count == 1
        # Lone children fill the holes; siblings look only near the end, which bounds the search.
        base = self.first_free - self.labels[0]
        base = max(base if lone else self.last_base - 32, 1)
        index: int_t
        while True:
            if base + BYTES > self.nodes.size:
                self.extend(base + 2 * BYTES)
            nodes = cast(pointer[Node], self.nodes.data) + base
            index = 0
            while index < self.label_count and nodes[self.labels[index]].link == 0:
                index += 1
            if index == self.label_count and not self.base_taken.data[base]:
                break
            base += 1
        self.base_taken.data[base] = True
        self.last_base = max(self.last_base, base)
        if lone:
            self.first_free = base + self.labels[0] - 8
        return base

    @cython.cfunc
    def extend(self, size: intp_t) -> int_t:
        if size > MAX_NODES:
            raise InputError(f"the vocabulary needs more than {MAX_NODES:,} trie nodes; shorten it")
        count = size - self.nodes.size
        nodes = cast(pointer[Node], self.nodes.reserve(count))
        taken = cast(pointer[uint8_t], self.base_taken.reserve(count))
        index: intp_t
        for index in range(count):
            nodes[index] = Node(0, NO_ID)
            taken[index] = False
        self.nodes.size = size
        self.base_taken.size = size
        return 0
