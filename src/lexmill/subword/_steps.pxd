from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.subword.structs cimport Piece

# Where `Pieces` holds its copy of a piece.
cdef struct PieceEntry:
    int64_t start
    int64_t end
    int32_t token
    int32_t opening

cdef class Step:
    cdef Step next
    cdef Buffer data  # the piece being built, and its origins
    cdef Buffer origins

    cdef int feed(self, Piece* piece) except -1 nogil
    cdef int take(self, Piece* piece) except -1 nogil
    cdef int keep(self, Piece* piece, intp_t start, intp_t end) except -1 nogil
    cdef int write(self, bytes_t data, intp_t length, Piece* piece, intp_t place) except -1 nogil
    cdef int send(self, Piece* piece, intp_t opening) except -1 nogil
    cdef int send_part(self, Piece* piece, intp_t start, intp_t end, int32_t token) except -1 nogil

cdef class Pieces(Step):
    cdef Buffer entries

    cdef int feed(self, Piece* piece) except -1 nogil
    cdef void clear(self) noexcept nogil
    cdef Piece piece(self, intp_t index) noexcept nogil

cdef intp_t previous_character(Piece* piece, intp_t position) noexcept nogil
cdef intp_t run_end(Piece* piece, intp_t start, const uint8_t[::1] members) noexcept nogil
cdef intp_t run_start(Piece* piece, intp_t end, intp_t floor, const uint8_t[::1] members) noexcept nogil
cdef int text_piece(object text, Buffer scratch, Piece* piece) except -1
