from libc.stdint cimport uint8_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.scanner.kernels.layout cimport Text
from lexmill.vocabulary.kernels.words cimport WordList

cdef void lower_ascii(const uint8_t* data, Py_ssize_t length, uint8_t* out) noexcept nogil
cdef int lower_text(Text* text, Buffer scratch) except -1 nogil
cpdef WordList fold_words(WordList words, bint lowercase)
