"""A scanner's tokens as a stream, with no Python object for a token or a document."""

from typing import Any

import cython
from cython import address, bint, cast, declare, pointer, void
from cython.cimports.lexmill.core._buffer import Buffer, bytes_buffer, int32_buffer, int64_buffer
from cython.cimports.lexmill.core._texts import Texts
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.vectors._folding import lower_ascii, lower_text
from cython.cimports.lexmill.vectors._lexicon import Lexicon
from cython.cimports.lexmill.vectors.structs import BARRIER
from cython.cimports.lexmill.wordtable._index import WordIndex

# What a kind of token stands for: itself, a barrier to n-grams, or a single space.
ITSELF, AS_BARRIER, AS_SPACE = range(3)
_SPACE_ROLE = declare(int_t, AS_SPACE)
_BARRIER_ROLE = declare(int_t, AS_BARRIER)


def stream_of_texts(
    tables: Tables,
    roles: bytes,
    lower_first: bint,
    stop_at_gap: bint,
    lexicon: Lexicon,
    texts: Texts,
) -> Any:
    """A stream; or with `stop_at_gap`, None if there may be text that no rule matches.

    `roles` has a byte for each kind of token, or is empty if each stands for itself.
    """
    reader: Reader = Reader(tables)
    index: WordIndex = lexicon.counter.index
    role_of: bytes_t = roles
    has_roles: bint = len(roles) > 0
    scratch: Buffer = bytes_buffer(0)
    lowered: Buffer = bytes_buffer(0)
    numbers: Buffer = int32_buffer(texts.size // 3 + texts.count)
    row_ends: Buffer = int64_buffer(texts.count)
    bounds = declare(int64_t[2], [0, 1])
    space: int32_t = 0
    barrier: int32_t = BARRIER
    index.number_spans(b" ", 1, bounds, bounds + 1, 1, True, address(space))
    text = declare(Text)
    row: intp_t
    with cython.nogil:
        for row in range(texts.count):
            texts.utf8(row, scratch, address(text))
            if lower_first:
                lower_text(address(text), scratch)
            spelling: bytes_t = text.data
            if lexicon.lowercase and not lower_first:
                # The lexicon would lower each word, but would then hold both forms.
                copy = cast(pointer[uint8_t], lowered.reserve(text.length))
                lower_ascii(text.data, text.length, copy)
                spelling = copy
            reader.open(text)
            while reader.read():
                if stop_at_gap and reader.may_have_gaps:
                    with cython.gil:
                        return None
                out = numbers.reserve_int32s(reader.count)
                index.number_spans(
                    spelling, text.length, reader.starts, reader.ends, reader.count, True, out
                )
                if has_roles:
                    _apply_roles(reader, role_of, space, out)
                numbers.size += reader.count
            numbers.append(address(barrier), 1)
            end: int64_t = numbers.size
            row_ends.append(address(end), 1)
    return lexicon.settle(numbers, row_ends)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _apply_roles(reader: Reader, roles: bytes_t, space: int32_t, numbers: pointer[int32_t]) -> void:
    choices = declare(int32_t[3])
    choices[_BARRIER_ROLE] = BARRIER
    choices[_SPACE_ROLE] = space
    kinds = reader.kinds
    index: intp_t
    for index in range(reader.count):
        choices[0] = numbers[index]
        numbers[index] = choices[roles[kinds[index]]]
