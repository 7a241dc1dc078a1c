
from lexmill.core.typedefs cimport *

# The distinct words lie end to end, a cell for each letter, with an EDGE between two words. A cell
# holds a symbol above its word's weight, which is one byte of the word's count and that byte's
# place: so a word is laid out once for each byte of its count that is not zero. A symbol of
# several letters is written in its first cell and its last.
cdef enum:
    EDGE = 0
    WEIGHT_BITS = 11  # which leaves room for 2**21 symbols
    WEIGHT_MASK = (1 << WEIGHT_BITS) - 1

cdef enum:
    PREFETCH_DISTANCE = 16
    PAIRS_AHEAD = 3

# Two symbols side by side. `size` entries of the pool, from `start`, list in rising order where
# they stood when last looked at; `count` is the sum of the weights there.
cdef struct Pair:
    int64_t count
    uint64_t symbols  # the left above the right
    int64_t start
    int64_t size

# One place of a pair whose one symbol is known: where it starts, and the other symbol's cell.
cdef struct Sighting:
    uint32_t position
    uint32_t neighbour

# The sightings beside one neighbour, and then where the next of them goes in the pool.
cdef struct Tally:
    int64_t count
    uint32_t size
    uint32_t step
