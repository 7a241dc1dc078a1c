cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.scanner.structs cimport MAX_SPANS
from lexmill.subword._steps cimport Pieces, Step
from lexmill.subword.models._model cimport Model, Tokens
from lexmill.subword.structs cimport QUEUE_ROOM, QUEUED_TOKENS, WAITING_WORDS, Piece, Waiting
from lexmill.wordtable._table cimport WordTable
from lexmill.wordtable.structs cimport Slot

@cython.final
cdef class WordCache:
    cdef WordTable table
    cdef Buffer overflow
    cdef bint keeps_places

    cdef Slot* queue[QUEUE_ROOM]
    cdef intp_t queued
    cdef Waiting waiting
    cdef Slot* waiting_slots[WAITING_WORDS]
    cdef Slot tokens_as_words[QUEUED_TOKENS]
    cdef intp_t token_count
    cdef int fresh[MAX_SPANS]
    cdef Slot* unfilled[QUEUE_ROOM]
    cdef int64_t word_counts[QUEUE_ROOM]
    cdef intp_t unfilled_count

    cdef Model model
    cdef Step back
    cdef Step shortcut
    cdef int32_t refined_kinds
    cdef Pieces words
    cdef Tokens tokens
    cdef Buffer positions
    cdef Buffer placed
    cdef Buffer encoded

    cdef bint is_full(self, intp_t count) noexcept nogil
    cdef int add_words(
        self,
        Piece* piece,
        int64_t* starts,
        int64_t* ends,
        int32_t* kinds,
        intp_t count,
    ) except -1 nogil
    cdef void add_token(self, uint32_t token) noexcept nogil
    cdef int fill(self) except -1 nogil
    cdef void release(self) noexcept nogil
    cdef int copy_ids(self, intp_t first, intp_t last, Buffer out) except -1 nogil
    cdef intp_t encode_once(self, Piece* piece, int64_t length) except -1 nogil
