cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.scanner.kernels.layout cimport MAX_SPANS
from lexmill.subword.kernels.layout cimport QUEUE_ROOM, QUEUED_TOKENS, WAITING_WORDS, Piece, Waiting
from lexmill.subword.kernels.model cimport Model, Tokens
from lexmill.subword.kernels.steps cimport Pieces, Step
from lexmill.vocabulary.kernels.layout cimport Slot
from lexmill.vocabulary.kernels.table cimport WordTable

@cython.final
cdef class WordCache:
    cdef WordTable table
    cdef Buffer overflow
    cdef bint keeps_places

    cdef Slot* queue[QUEUE_ROOM]
    cdef Py_ssize_t queued
    cdef Waiting waiting
    cdef Slot* waiting_slots[WAITING_WORDS]
    cdef Slot tokens_as_words[QUEUED_TOKENS]
    cdef Py_ssize_t token_count
    cdef int fresh[MAX_SPANS]
    cdef Slot* unfilled[QUEUE_ROOM]
    cdef int64_t word_counts[QUEUE_ROOM]
    cdef Py_ssize_t unfilled_count

    cdef Model model
    cdef Step back
    cdef Step shortcut
    cdef int32_t refined_kinds
    cdef Pieces words
    cdef Tokens tokens
    cdef Buffer positions
    cdef Buffer placed
    cdef Buffer encoded

    cdef bint is_full(self, Py_ssize_t count) noexcept nogil
    cdef int add_words(
        self,
        const Piece* piece,
        const int64_t* starts,
        const int64_t* ends,
        const int32_t* kinds,
        Py_ssize_t count,
    ) except -1 nogil
    cdef void add_token(self, uint32_t token) noexcept nogil
    cdef int fill(self) except -1 nogil
    cdef void release(self) noexcept nogil
    cdef int copy_ids(self, Py_ssize_t first, Py_ssize_t last, Buffer out) except -1 nogil
    cdef Py_ssize_t encode_once(self, const Piece* piece, int64_t length) except -1 nogil
