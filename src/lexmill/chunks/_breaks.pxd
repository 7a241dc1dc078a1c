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
    cdef Text text
    cdef intp_t start  # of the chunk in the making
    cdef intp_t done  # what lies before this is in earlier chunks
    cdef intp_t paragraph_end  # the last one up to `searched`
    cdef intp_t searched
    cdef int level  # whose style `reader` has
    cdef Reader reader
    cdef intp_t known_from
    cdef intp_t known_to
    cdef intp_t* ends  # of that style's tokens between `known_from` and `known_to`
    cdef intp_t count
    cdef intp_t capacity

    cdef intp_t last_end(self, int level, intp_t limit) except -2
    cdef intp_t word_end(self, intp_t place) noexcept
    cdef intp_t space_end(self, intp_t place) noexcept
    cdef intp_t word_start(self, intp_t place, intp_t limit) except -2
    cdef intp_t sentence_start(self, intp_t place, intp_t limit) except -2
