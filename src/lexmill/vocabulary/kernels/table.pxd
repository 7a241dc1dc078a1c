cimport cython
from libc.stdint cimport int64_t, uint8_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.vocabulary.kernels.layout cimport Slot

@cython.final
cdef class WordTable:
    cdef Slot* slots
    cdef readonly Py_ssize_t count
    cdef readonly Py_ssize_t capacity
    cdef object memory
    cdef Buffer long_words

    cdef Py_ssize_t lookup(
        self,
        const uint8_t* data,
        Py_ssize_t length,
        const int64_t* starts,
        const int64_t* ends,
        Py_ssize_t count,
        Slot** found,
        int* fresh,
    ) except -1 nogil
    cdef void clear(self) noexcept nogil
