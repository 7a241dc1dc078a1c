from lexmill.core._buffer cimport Buffer
from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *
from lexmill.wordtable._words cimport WordList

cdef void lower_ascii(bytes_t data, intp_t length, uint8_t* out) noexcept nogil
cdef int lower_text(Text* text, Buffer scratch) except -1 nogil
cpdef WordList fold_words(WordList words, bint lowercase)
