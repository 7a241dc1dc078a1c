cimport cython
from lexmill.core.typedefs cimport *
from lexmill.scanner.compile.structs cimport Step, Visit

@cython.final
cdef class Closure:
    cdef int[::1] reached
    cdef int count
    cdef uint64_t[::1] alike
    cdef int64_t effort

    cdef Step* steps
    cdef uint64_t* masks
    cdef intp_t words
    cdef int64_t[::1] seen
    cdef int64_t stamp
    cdef Visit* pending
    cdef intp_t capacity
    cdef tuple _owners

    cdef int follow(self, bytes threads, int before, int ahead) except -1
    cdef frozenset masks_behind(self, bytes threads)
    cdef bint holds(self, int mask, int column) noexcept
