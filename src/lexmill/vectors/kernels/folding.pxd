from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.scanner.kernels.layout cimport Text
from lexmill.vocabulary.kernels.words cimport WordList

cdef int lower_text(Text* text, Buffer scratch) except -1 nogil
cpdef WordList fold_words(WordList words, bint lowercase)
