
from lexmill.core.typedefs cimport *

# In a stream of word numbers: no n-gram runs across this. A stop word is DROPPED.
cdef enum:
    BARRIER = -1
    DROPPED = -2

# A loop over all of a huge document heeds signals at every so many tokens.
cdef enum:
    HEED_EVERY = 1 << 16

# A cell of the matrix, in its row's list, is an int64: its column above its count.
cdef enum:
    COLUMN_SHIFT = 32
    NO_ENTRY = -1

cdef enum:
    FEW_COLUMNS = 32
    WIDEST_DIGIT = 11

ctypedef int32_t FewColumns[FEW_COLUMNS]
ctypedef int64_t ColumnHistogram[1 << WIDEST_DIGIT]

# A word's place in a corpus.
cdef struct Occurrence:
    uint32_t row
    uint32_t position

# A cell of the matrix, in its term's list.
cdef struct Entry:
    uint32_t row
    uint32_t count

# What is known of a code point: its lower case, flags, and in the top byte its combining class.
cdef enum:
    POINT_MASK = 0x1FFFFF
    KNOWN = 1 << 21
    ODD_CASE = 1 << 22  # its lower case has another length, or depends on its neighbours
    MAY_COMPOSE = 1 << 23
    CLASS_SHIFT = 24
    TABLE_SIZE = 0x110000

ctypedef uint32_t FoldTable[TABLE_SIZE]
