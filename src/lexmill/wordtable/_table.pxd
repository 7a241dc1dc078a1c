cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.wordtable.structs cimport Slot

@cython.final
cdef class WordTable:
    cdef Slot* slots
    cdef readonly intp_t count
    cdef readonly intp_t capacity  # in slots; a power of two
    cdef object memory  # owns `slots`
    cdef Buffer long_words  # each word that is too long for a key: 8 bytes of length, then its own

    cdef intp_t lookup(
        self, bytes_t data, intp_t length, int64_t* starts, int64_t* ends, intp_t count,
        Slot** found, int* added,
    ) except -1 nogil
    cdef void clear(self) noexcept nogil
