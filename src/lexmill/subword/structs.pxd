# What the kernels of several stages share. Each stage has its own structures beside it.

from lexmill.core.typedefs cimport *

cdef enum:
    NO_ID = -1
    ID_BITS = 21
    NO_SYMBOL = (1 << ID_BITS) - 1  # every id is below this
    LONGEST_PIECE = 0x7FFFFFFF  # in bytes, for a word and for a text whose offsets are wanted

ctypedef const uint32_t* ids_t  # ids that are only read

# A stretch of UTF-8 on its way to the model: a text, a part of one, or a word.
cdef struct Piece:
    bytes_t data
    intp_t length
    uint32_t* origins  # each byte's offset before normalization; NULL if offsets are not wanted
    int32_t token  # the id of an added token, which steps pass on untouched; else NO_ID
    intp_t opening  # how many of its first bytes stem from the first character of the text

# A token's text for decoding; a longer one is kept as a `bytes`.
cdef enum:
    SPELLED_BYTES = 15

cdef struct Spelled:
    uint8_t data[SPELLED_BYTES]
    uint8_t size  # the length plus one, so that 0 is not yet known
