cimport cython
from lexmill.core.typedefs cimport *
from lexmill.scanner.run._regroup cimport JoinStep, Piece
from lexmill.scanner.structs cimport Machine

@cython.final
cdef class Tables:
    cdef uint16_t* classes  # of each code point
    cdef int width  # the number of classes, the last two of which follow
    cdef int final_newline
    cdef int edge
    cdef int gap  # the kind of unmatched text
    cdef bint first_wins
    cdef bytes_t kept  # for each kind, whether its spans are wanted

    cdef const int[::1] starts  # these three are the `Dfa`'s
    cdef const int[::1] targets
    cdef const int[::1] accepts

    cdef const uint64_t[::1] moves  # these two hold the memory of `machine`
    cdef const uint32_t[::1] first_rows
    cdef Machine machine
    cdef Machine paired  # takes two characters at a step; its moves are NULL if it would be large
    cdef object _paired_memory
    cdef int only_kind  # of all the machine's tokens, if they have one kind and it is kept; else -1

    cdef Piece* pieces  # NULL unless matches are cut
    cdef JoinStep* join_steps  # NULL unless they are joined

    cdef bytes_t needs_regex  # for each class, whether it has `candidates`
    cdef list candidates
    cdef tuple _owners  # of the memory that the pointers above borrow

    cdef int set_alphabet(self, object alphabet) except -1
    cdef int set_machine(self, object moves, object first_rows) except -1
