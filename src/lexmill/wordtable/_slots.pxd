cimport cython
from lexmill.core.typedefs cimport *
from lexmill.wordtable.structs cimport Slot

cdef struct Chunk:
    uint64_t used
    uint64_t size  # of the bytes that follow

@cython.final
cdef class Arena:
    cdef uint64_t newest  # the address of a Chunk
    cdef list chunks
    cdef readonly intp_t size

    cdef uint8_t* allocate(self, uint64_t size) except NULL nogil

@cython.final
cdef class Slots:
    cdef Slot* first
    cdef readonly intp_t capacity  # a power of two
    cdef readonly uint64_t reserved  # how many are in use, or promised to a thread
    cdef uint64_t number  # which no other has
    cdef object memory
    cdef readonly Arena arena

    cdef bint reserve(self, uint64_t count) noexcept nogil
    cdef intp_t words_when_grown(self) noexcept
    cdef void release(self, uint64_t count) noexcept nogil
    cdef void copy(self, Slots old) noexcept nogil
