from libc.stdint cimport int32_t, uint8_t, uint32_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.subword.kernels.layout cimport Piece, Stored

cdef class Step:
    cdef Step next
    cdef Buffer data
    cdef Buffer origins

    cdef int feed(self, const Piece* piece) except -1 nogil
    cdef int take(self, const Piece* piece) except -1 nogil
    cdef int keep(self, const Piece* piece, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef int write(self, const uint8_t* data, Py_ssize_t length, const Piece* piece, Py_ssize_t place) except -1 nogil
    cdef int send(self, const Piece* piece, Py_ssize_t opening) except -1 nogil
    cdef int send_part(self, const Piece* piece, Py_ssize_t start, Py_ssize_t end, int32_t token) except -1 nogil

cdef class Pieces(Step):
    cdef Buffer stored

    cdef int feed(self, const Piece* piece) except -1 nogil
    cdef void clear(self) noexcept nogil
    cdef Piece piece(self, Py_ssize_t index) noexcept nogil

cdef Py_ssize_t previous_character(const Piece* piece, Py_ssize_t position) noexcept nogil
cdef Py_ssize_t run_end(const Piece* piece, Py_ssize_t start, const uint8_t[::1] members) noexcept nogil
cdef Py_ssize_t run_start(const Piece* piece, Py_ssize_t end, Py_ssize_t floor, const uint8_t[::1] members) noexcept nogil
cdef int text_piece(object text, Buffer scratch, Piece* piece) except -1
