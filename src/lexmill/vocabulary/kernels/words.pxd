cimport cython
from libc.stdint cimport int64_t, uint8_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.scanner.kernels.layout cimport Text

@cython.final
cdef class WordList:
    cdef Buffer data
    cdef Buffer offsets
    cdef Py_ssize_t count

    cdef const int64_t* bounds(self) noexcept nogil
    cdef Text word(self, Py_ssize_t index) noexcept nogil
    cdef int append(self, const uint8_t* word, Py_ssize_t size) except -1 nogil
    cdef int append_slice(self, const Text* text, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef int end_word(self, Py_ssize_t size) except -1 nogil
    cdef WordList tail(self, Py_ssize_t first)
