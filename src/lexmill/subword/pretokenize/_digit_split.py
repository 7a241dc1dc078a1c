"""The split for a pattern that groups digits from the right; see `patterns/digit_groups.py`."""

import cython
from cython import address, bint, declare, pointer, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.subword.pretokenize._split import Split
from cython.cimports.lexmill.subword.pretokenize.structs import *
from cython.cimports.lexmill.subword.structs import *

CAPACITY = declare(intp_t, 1024)


@cython.final
@cython.cclass
class DigitSplit(Split):
    """Cuts each span of one `kind` into groups of `size` characters, counted from its end.

    A run can have more groups than a reader has room for. So `source` scans, and `reader` only
    holds the parts.
    """

    source: Reader
    kind: int32_t
    size: intp_t
    matched: int_t
    available: intp_t  # the spans in `source`, of which so many are `taken`
    taken: intp_t
    digits_left: intp_t  # in the run that is being cut

    def __init__(
        self, tables: Tables, behavior: int, inverted: bool, kind: int, size: int, matched: int
    ) -> None:
        super().__init__(tables, behavior, inverted)
        self.source = Reader(tables)
        self.kind = kind
        self.size = size
        self.matched = matched

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def open(self, piece: pointer[Piece]) -> int_t:
        self.reader.reserve(CAPACITY)
        Split.open(self, piece)
        self.reader.count = 0
        self.available = self.taken = self.digits_left = 0
        return self.source.open(self.reader.text)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def read_unjoined(self) -> intp_t:
        """The part that fills `reader` is held back, since the next span may lengthen it."""
        held: bint = self.reader.count == CAPACITY
        self.reader.count = 0
        if held:
            last = CAPACITY - 1
            start, end = self.reader.starts[last], self.reader.ends[last]
            _add(self, start, end, self.reader.kinds[last], False)
        while self.reader.count < CAPACITY:
            if self.taken == self.available:
                self.available = self.source.read()
                self.taken = 0
                if not self.available:
                    return self.reader.count
            if self.source.kinds[self.taken] == self.kind:
                _take_groups(self)
            else:
                _take_other(self)
            if not (self.digits_left or _ends_unmatched(self)):
                _copy_whole_spans(self)
        return CAPACITY - 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take_groups(split: DigitSplit) -> void:
    """Cut the next span, as far as there is room."""
    text = address(split.source.text)
    start, end = split.source.starts[split.taken], split.source.ends[split.taken]
    is_first: bint = not split.digits_left
    left: intp_t = split.digits_left or utf8.count_characters(text.data + start, end - start)
    length: intp_t = (left - 1) % split.size + 1
    while start < end and split.reader.count < CAPACITY:
        cut = start + length
        if left <= length:
            cut = end
        elif left != end - start:
            cut = start
            for _ in range(length):
                cut = min(utf8.character_end(text, cut), end)
        if split.matched == EMPTY_BEFORE_GROUPS:
            _add(split, start, cut, split.source.gap, length < split.size)
        elif split.matched == ALL_BUT_LAST_GROUP and cut == end:
            _add(split, start, cut, split.source.gap, is_first)
        else:
            _add(split, start, cut, split.kind, False)
        start, left, length, is_first = cut, left - length, split.size, False
    split.source.starts[split.taken] = start
    split.digits_left = left if start < end else 0
    split.taken += start == end


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take_other(split: DigitSplit) -> void:
    start, end = split.source.starts[split.taken], split.source.ends[split.taken]
    kind = split.source.kinds[split.taken]
    _add(split, start, end, kind, kind == split.source.gap)
    split.taken += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add(split: DigitSplit, start: int64_t, end: int64_t, kind: int32_t, joins: bint) -> void:
    """A part that `joins` lengthens the unmatched text before it, if there is any."""
    count = split.reader.count
    if joins and _ends_unmatched(split):
        split.reader.ends[count - 1] = end
    else:
        split.reader.starts[count] = start
        split.reader.ends[count] = end
        split.reader.kinds[count] = kind
        split.reader.count += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ends_unmatched(split: DigitSplit) -> bint:
    """Whether the latest part is a gap that may go on, as it can only beside unmatched digits."""
    count = split.reader.count
    if split.matched == EVERY_GROUP or not count:
        return False
    return split.reader.kinds[count - 1] == split.source.gap


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_whole_spans(split: DigitSplit) -> void:
    """The loop for prose: take the spans up to the next run that may be cut or joined."""
    starts = split.source.starts + split.taken
    ends = split.source.ends + split.taken
    kinds = split.source.kinds + split.taken
    new_starts = split.reader.starts + split.reader.count
    new_ends = split.reader.ends + split.reader.count
    new_kinds = split.reader.kinds + split.reader.count
    most = min(split.available - split.taken, CAPACITY - split.reader.count)
    longest: intp_t = split.size if split.matched == EVERY_GROUP else 0
    run_kind = split.kind
    count: intp_t = 0
    while count < most:
        start, end, kind = starts[count], ends[count], kinds[count]
        # One test, so that a short number costs no mispredicted branch.
        if (end - start) * (kind == run_kind) > longest:
            break
        new_starts[count], new_ends[count], new_kinds[count] = start, end, kind
        count += 1
    split.taken += count
    split.reader.count += count
