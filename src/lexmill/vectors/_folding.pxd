from lexmill.core._buffer cimport Buffer
from lexmill.core.structs cimport CODE_POINTS, Text
from lexmill.core.typedefs cimport *
from lexmill.wordtable._words cimport WordList

# A code point's properties: its lower case, flags, and in the top byte its combining class.
cdef enum:
    POINT_MASK = 0x1FFFFF
    KNOWN = 1 << 21
    SPECIAL_CASING = 1 << 22  # its lower case has another length, or depends on its neighbours
    MAY_COMPOSE = 1 << 23  # it fails the NFC quick check
    CLASS_SHIFT = 24

ctypedef uint32_t PropertyTable[CODE_POINTS]

cdef void lower_ascii(bytes_t data, intp_t length, uint8_t* out) noexcept nogil
cdef int lower_text(Text* text, Buffer scratch) except -1 nogil
cpdef WordList fold_words(WordList words, bint lowercase)
