cimport cython
from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *
from lexmill.scanner.run._reader cimport Reader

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
    cdef intp_t start
    cdef intp_t done

    cdef Text text
    cdef intp_t paragraph_end
    cdef intp_t searched
    cdef Reader reader
    cdef int level
    cdef intp_t known_from
    cdef intp_t known_to
    cdef intp_t* ends
    cdef intp_t count
    cdef intp_t capacity

    cdef intp_t last_end(self, int level, intp_t limit) except -2
    cdef intp_t word_end(self, intp_t place) noexcept
    cdef intp_t space_end(self, intp_t place) noexcept
    cdef intp_t word_start(self, intp_t place, intp_t limit) except -2
    cdef intp_t sentence_start(self, intp_t place, intp_t limit) except -2
