from lexmill.core.typedefs cimport *
from lexmill.subword.structs cimport NO_SYMBOL

cdef enum:
    RANK_BITS = 22
    NO_RANK = (1 << RANK_BITS) - 1
    TIED = NO_SYMBOL  # for the result of a rank that several merges share
    PLACE_BITS = 6
    LANE_PLACES = 1 << PLACE_BITS
    LANE_SYMBOLS = LANE_PLACES - 2
    NARROW_PLACES = 16
    KEY_PADDING = 32  # enough to fill out a lane of any width
    LANE_COUNT = 256
    KEY_BIAS = 1 << 29  # makes every key an ordinary float, which SSE2 can compare four at a time
    NO_KEY = KEY_BIAS | NO_RANK << PLACE_BITS
    SECOND_WINDOW = 12  # the bit of a pair's hash at which its second slot's 32 bits begin
    MOST_QUERIES = 2 * LANE_COUNT
    ASCII = 128
    LEFT_CLASSES = 64
    RIGHT_CLASSES = 32

# A word being merged, whose symbols stand at places 1 to `count` between two NO_SYMBOLs.
cdef struct Lane:
    uint32_t ends[LANE_PLACES]  # the byte at which each unmerged symbol ends
    uint32_t keys[LANE_PLACES + KEY_PADDING]  # the rank of the pair at a place, above that place
    float least[4]  # the least key in each of four columns
    uint64_t alive  # a bit for each place not yet merged away
    uint32_t best  # the least key of all
    uint16_t count
    uint16_t keyed  # whether the first keys are set already
    uint32_t symbols[LANE_PLACES]

# Where a word's unmerged symbols are written, and the byte at which each ends.
cdef struct Symbols:
    uint32_t* ids
    uint32_t* ends
    intp_t room

# A cuckoo hash table from two symbols to a rank. An entry is left, right and rank, from the top.
cdef struct PairTable:
    uint64_t* entries
    uint64_t size
    uint64_t factor  # of the multiplicative hash

# A look-up whose two slots are being prefetched: the pair's rank is to be added to `key`.
cdef struct Query:
    uint64_t pair
    uint32_t* key
    uint32_t slots[2]

ctypedef Lane* LaneList[LANE_COUNT]
ctypedef Query Queries[MOST_QUERIES + LANE_PLACES]

# A character that byte-level BPE makes one token of, and a bit for each class of neighbouring byte
# that conflicts: beside one, a merge might take one of the character's bytes away first.
cdef struct CharacterToken:
    uint64_t left_conflicts
    uint32_t right_conflicts
    uint32_t symbol  # plus one, so that 0 is none
