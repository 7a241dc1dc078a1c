cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *

@cython.final
cdef class WordList:
    cdef Buffer data
    cdef Buffer offsets  # int64: the `count + 1` bounds of the words in `data`
    cdef intp_t count

    cdef int64_t* bounds(self) noexcept nogil
    cdef Text word(self, intp_t index) noexcept nogil
    cdef int append(self, bytes_t word, intp_t size) except -1 nogil
    cdef int append_slice(self, Text* text, intp_t start, intp_t end) except -1 nogil
    cdef int end_word(self, intp_t size) except -1 nogil
    cpdef extend(self, WordList other, intp_t first=*)
    cdef WordList tail(self, intp_t first)

cdef str decoded(Text text)
