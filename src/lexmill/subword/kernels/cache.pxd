cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.scanner.kernels.layout cimport MAX_SPANS
from lexmill.subword.kernels.layout cimport Piece
from lexmill.subword.kernels.model cimport Model, Tokens
from lexmill.subword.kernels.steps cimport Pieces, Step
from lexmill.vocabulary.kernels.layout cimport Slot
from lexmill.vocabulary.kernels.table cimport WordTable

@cython.final
cdef class WordCache:
    cdef WordTable table
    cdef Buffer overflow
    cdef Slot* found[MAX_SPANS]
    cdef int fresh[MAX_SPANS]
    cdef int64_t word_counts[MAX_SPANS]
    cdef bint keeps_places

    cdef Model model
    cdef Step back
    cdef Step shortcut
    cdef int32_t refined_kinds
    cdef Pieces words
    cdef Tokens tokens
    cdef Buffer positions
    cdef Buffer placed
    cdef Buffer encoded

    cdef int look_up(
        self,
        const Piece* piece,
        const int64_t* starts,
        const int64_t* ends,
        const int32_t* kinds,
        Py_ssize_t count,
    ) except -1 nogil
    cdef uint32_t* values(self, Py_ssize_t index) noexcept nogil
    cdef int copy_ids(self, Py_ssize_t count, Buffer out) except -1 nogil
    cdef Py_ssize_t encode_once(self, const Piece* piece, int64_t length) except -1 nogil
