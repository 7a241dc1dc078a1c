from libc.stdint cimport int64_t, uint32_t

# In a stream of word numbers: no n-gram runs across this. A stop word is DROPPED.
cdef enum:
    BARRIER = -1
    DROPPED = -2

cdef enum:
    FEW_COLUMNS = 32

ctypedef int64_t ColumnHistogram[(1 << 11) + 1]

# How often a word occurs, in how many rows, and the last of those plus one.
cdef struct Usage:
    uint32_t count
    uint32_t rows
    uint32_t last_row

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
