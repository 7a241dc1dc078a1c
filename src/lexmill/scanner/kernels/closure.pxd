cimport cython
from libc.stdint cimport int64_t, uint64_t
from lexmill.scanner.kernels.building cimport Step, Visit

@cython.final
cdef class Closure:
    cdef int[::1] reached
    cdef int count
    cdef uint64_t[::1] alike
    cdef int64_t effort

    cdef const Step* steps
    cdef const uint64_t* masks
    cdef Py_ssize_t words
    cdef int64_t[::1] seen
    cdef int64_t stamp
    cdef Visit* pending
    cdef Py_ssize_t capacity
    cdef tuple _owners

    cdef int follow(self, bytes threads, int before, int ahead) except -1
    cdef frozenset masks_behind(self, bytes threads)
    cdef bint holds(self, int mask, int column) noexcept
