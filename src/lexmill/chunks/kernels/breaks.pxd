cimport cython
from lexmill.scanner.kernels.layout cimport Text
from lexmill.scanner.kernels.reader cimport Reader

# The places to cut at, best first.
cdef enum:
    PARAGRAPHS = 0
    SENTENCES
    LINES
    SPACES
    WORDS
    CHARACTERS
    CODE_POINTS

cdef enum:
    NOWHERE = -1
    NEARBY = 64  # how far to look for a word's end, or around a place to judge it

@cython.final
cdef class Breaks:
    cdef Py_ssize_t start
    cdef Py_ssize_t done

    cdef Text text
    cdef Py_ssize_t paragraph_end
    cdef Py_ssize_t searched
    cdef Reader reader
    cdef int level
    cdef Py_ssize_t known_from
    cdef Py_ssize_t known_to
    cdef Py_ssize_t* ends
    cdef Py_ssize_t count
    cdef Py_ssize_t capacity

    cdef Py_ssize_t last_end(self, int level, Py_ssize_t limit) except -2
    cdef Py_ssize_t word_end(self, Py_ssize_t place) noexcept
    cdef Py_ssize_t space_end(self, Py_ssize_t place) noexcept
    cdef Py_ssize_t word_start(self, Py_ssize_t place, Py_ssize_t limit) except -2
    cdef Py_ssize_t sentence_start(self, Py_ssize_t place, Py_ssize_t limit) except -2
