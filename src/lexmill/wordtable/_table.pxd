cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.wordtable.structs cimport Slot

@cython.final
cdef class WordTable:
    cdef Slot* slots
    cdef readonly intp_t count
    cdef readonly intp_t capacity
    cdef object memory
    cdef Buffer long_words

    cdef intp_t lookup(
        self,
        bytes_t data,
        intp_t length,
        int64_t* starts,
        int64_t* ends,
        intp_t count,
        Slot** found,
        int* fresh,
    ) except -1 nogil
    cdef void clear(self) noexcept nogil
