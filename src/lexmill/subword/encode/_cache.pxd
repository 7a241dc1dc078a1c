cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.subword._steps cimport Pieces, Step
from lexmill.subword.encode._shared_cache cimport SharedCache
from lexmill.subword.encode.structs cimport *
from lexmill.subword.models._model cimport ModelKernel, Tokens
from lexmill.subword.structs cimport Piece
from lexmill.wordtable._table cimport WordTable
from lexmill.wordtable.structs cimport Payload, Pending

@cython.final
@cython.no_gc_clear
cdef class WordCache:
    cdef WordTable table
    cdef SharedCache shared
    cdef bint with_offsets

    cdef Payload queue[QUEUE_ROOM]  # of each word, in the order of the text
    cdef intp_t queued
    cdef DeferredWords deferred
    cdef Pending pending[QUEUE_ROOM]  # each `span` is a place in the queue
    cdef intp_t pending_count
    cdef int64_t word_counts[QUEUE_ROOM]  # the size of `words` after each of those, if it is new
    cdef uint32_t* gaps[QUEUE_ROOM]  # scratch for `copy_ids`

    cdef ModelKernel model
    cdef Step back
    cdef Step after_refining
    cdef int32_t refined_kinds
    cdef Pieces words  # what the model is to encode
    cdef Tokens tokens
    cdef Buffer positions  # 0, 1, 2 and so on: the origins of a new word's bytes
    cdef Buffer triples
    cdef Buffer encoded  # `triples` with offsets, else `tokens.ids`

    cdef void open(self) noexcept
    cdef int close(self) except -1
    cdef bint is_full(self, intp_t count) noexcept nogil
    cdef int make_room(self, intp_t count) except -1 nogil
    cdef int add_words(self, WordSpans words) except -1 nogil
    cdef void add_token(self, uint32_t token) noexcept nogil
    cdef int fill(self) except -1 nogil
    cdef int copy_ids(self, intp_t first, intp_t last, Buffer out) except -1 nogil
    cdef intp_t list_values(self, uint32_t** out) noexcept nogil
    cdef intp_t encode_once(self, Piece* piece, int64_t length) except -1 nogil
