"""The step behind every pre-tokenizer that splits."""

import cython
from cython import bint, pointer
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.subword._steps import Step
from cython.cimports.lexmill.subword.pretokenize.structs import *
from cython.cimports.lexmill.subword.structs import *


class Split(Step):
    """Splits a piece into a scanner's spans; `behavior` joins the delimiters to other spans.

    The delimiters are the matches, or if `inverted`, the gaps.
    As a step it sends each part on. `open` and `read` give a block of them in `reader` instead.
    """

    def __init__(self, tables: Tables, behavior: int = AS_SCANNED, inverted: bool = False) -> None:
        self.reader = Reader(tables)
        self.behavior = behavior
        self.inverted = inverted

    def take(self, piece: pointer[Piece]) -> int_t:
        self.open(piece)
        index: intp_t
        count = self.read()
        while count:
            for index in range(count):
                self.send_part(piece, self.reader.starts[index], self.reader.ends[index], NO_ID)
            count = self.read()
        return 0

    def open(self, piece: pointer[Piece]) -> int_t:
        self.reader.open(Text(piece.data, piece.length, 1, True, False))
        self.length = piece.length
        self.held_start = -1
        return 0

    def read(self) -> intp_t:
        if self.behavior == AS_SCANNED:
            return self.read_unjoined()
        count = self.read_unjoined()
        while count:
            count = _join(self, count)
            if count:
                return count
            count = self.read_unjoined()
        if self.held_start < 0:
            return 0
        self.reader.starts[0] = self.held_start
        self.reader.ends[0] = self.length
        self.held_start = -1
        return 1

    def read_unjoined(self) -> intp_t:
        return self.reader.read()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _join(split: Split, count: intp_t) -> intp_t:
    """Join spans in place. The last is held back, since the next block may lengthen it."""
    starts = split.reader.starts
    ends = split.reader.ends
    joined: intp_t = 0
    index: intp_t
    joins: bint
    for index in range(count):
        start = starts[index]
        delimiter: bint = (split.reader.kinds[index] == split.reader.gap) == split.inverted
        if split.behavior == MERGED_WITH_PREVIOUS:
            joins = delimiter and not split.after_delimiter
        elif split.behavior == MERGED_WITH_NEXT:
            joins = split.after_delimiter and not delimiter
        else:
            joins = delimiter == split.after_delimiter
        split.after_delimiter = delimiter
        if split.held_start < 0:
            split.held_start = start
        elif not joins:
            starts[joined] = split.held_start
            ends[joined] = start
            joined += 1
            split.held_start = start
    return joined
