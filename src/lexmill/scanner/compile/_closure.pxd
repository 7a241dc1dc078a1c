cimport cython
from lexmill.core.typedefs cimport *

cdef enum:
    READ = 0
    FALLBACK  # a READ that ends all other threads of its rule
    ACCEPT  # the actions after this one are epsilon transitions
    FORK
    AHEAD
    BEHIND
    ENTER_LOOP
    END_LOOP

# A state of the NFA. READ, AHEAD and BEHIND go to `target` for the classes of mask number `other`.
# FORK prefers `target` to `other`. END_LOOP goes to `target` for another round, `other` to leave.
cdef struct Step:
    int action
    int rule
    int target
    int other

cdef struct Visit:
    int step
    int fresh  # the number of loops entered since the last character

@cython.final
cdef class Closure:
    cdef int[::1] reached
    cdef int count
    cdef uint64_t[::1] alike  # the classes ahead for which `reached` is the same
    cdef int64_t effort  # work done so far, which the caller limits

    cdef Step* steps
    cdef uint64_t* masks
    cdef intp_t words
    cdef int64_t[::1] seen  # for each step, the `stamp` of the last search that visited it
    cdef int64_t stamp
    cdef Visit* pending  # the stack of a depth-first search
    cdef intp_t capacity
    cdef tuple _owners  # of the memory at `steps` and `masks`

    cdef int follow(self, bytes threads, int before, int ahead) except -1
    cdef frozenset masks_behind(self, bytes threads)
    cdef bint holds(self, int mask, int column) noexcept
