cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from lexmill.scanner.kernels.regroup cimport JoinStep, Piece

@cython.final
cdef class Tables:
    cdef uint16_t* classes
    cdef int width
    cdef int final_newline
    cdef int edge
    cdef int gap
    cdef bint first_wins
    cdef const uint8_t* kept

    cdef const int[::1] starts
    cdef const int[::1] targets
    cdef const int[::1] accepts

    cdef const int64_t[::1] moves
    cdef const uint32_t[::1] first_rows

    cdef const Piece* pieces  # NULL unless matches are cut
    cdef const JoinStep* join_steps  # NULL unless they are joined

    cdef const uint8_t* needs_regex
    cdef list candidates
    cdef tuple _owners

cdef uint16_t* class_table(list runs) except NULL
