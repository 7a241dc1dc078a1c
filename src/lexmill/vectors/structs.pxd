from lexmill.core.typedefs cimport *

cdef enum:
    # In place of a word's id: a barrier, which no n-gram runs across; and a stop word.
    BARRIER = -1
    STOP_WORD = -2
    # A loop over all of a huge document checks for signals at every so many tokens.
    CHECK_EVERY = 1 << 16
    # An entry of a matrix row is an int64: its column above its count.
    COLUMN_SHIFT = 32

# A word's place in a `PositionalIndex`.
cdef struct Occurrence:
    uint32_t row
    uint32_t position

# A document that has a term, and how often.
cdef struct Posting:
    uint32_t row
    uint32_t count

# A row of `Counts.frequencies`, as `NgramCounter` makes it.
cdef struct TermCounts:
    int64_t total
    int64_t df  # its document frequency, which is the number of its postings
    int64_t first_posting
