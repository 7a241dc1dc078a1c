from lexmill.core.typedefs cimport *

# The distinct words lie end to end, an entry for each letter, with a SEPARATOR between two words.
# An entry holds a symbol above its word's weight, which is one byte of the word's count and that
# byte's place: so a word seen 0x0305 times is laid out twice, with the weights 0x05 and 0x0300.
# A symbol of several letters is written in its first entry and its last.
cdef enum:
    SEPARATOR = 0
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

# One place of a pair whose one symbol is known: where it starts, and the other symbol's entry.
cdef struct Occurrence:
    uint32_t position
    uint32_t neighbour

# For a counting sort of occurrences by neighbour: their weight and number. Then `count` is where
# the next of them goes in the pool, and `step` is 0 if the pair is not kept.
cdef struct Bucket:
    int64_t count
    uint32_t size
    uint32_t step
