cimport cython
from lexmill.core.typedefs cimport *
from lexmill.subword.models.bpe.structs cimport ASCII, CharacterToken

@cython.final
cdef class Shortcuts:
    cdef uint32_t ascii_keys[ASCII][ASCII]  # the lane key of each pair of ASCII bytes
    cdef CharacterToken* character_tokens  # by code point
    cdef uint64_t left_class[256]  # the bit of a byte's class, as a neighbour on that side
    cdef uint32_t right_class[256]
