from lexmill.core.structs cimport MOST_PAIRS, NO_VALUE
from lexmill.core.typedefs cimport *
from lexmill.subword.structs cimport NO_SYMBOL

cdef enum:
    NO_RANK = NO_VALUE
    TIED = NO_SYMBOL  # for the result of a rank that several merges share
    PLACE_BITS = 6
    LANE_PLACES = 1 << PLACE_BITS
    LANE_SYMBOLS = LANE_PLACES - 2
    NARROW_PLACES = 16
    WIDTHS = 3  # of lanes: NARROW_PLACES, twice that, and all
    LANE_COUNT = 256  # a round asks about two pairs for each, which must fit in MOST_PAIRS
    KEY_BIAS = 1 << 29  # makes every key an ordinary float, as `find_least` needs
    NO_KEY = KEY_BIAS | NO_RANK << PLACE_BITS
    ASCII = 128
    LEFT_CLASSES = 64
    RIGHT_CLASSES = 32

# A word being merged, whose symbols stand at places 1 to `count` between two NO_SYMBOLs.
# It fills whole cache lines, and a short word uses only two or three.
cdef struct Lane:
    uint32_t keys[LANE_PLACES]  # the rank of the pair at a place, above that place
    uint64_t alive  # a bit for each place not yet merged away
    uint32_t count
    uint32_t keyed  # whether the first keys are set already
    uint32_t symbols[LANE_PLACES + 12]
    uint32_t ends[LANE_PLACES]  # the byte at which each unmerged symbol ends

# Where a word's unmerged symbols are written, and the byte at which each ends.
cdef struct Symbols:
    uint32_t* ids
    uint32_t* ends
    intp_t room

# Pairs to look up together. Each one's rank is to replace NO_RANK in its key.
cdef struct Queries:
    uint64_t pairs[MOST_PAIRS]
    uint32_t* keys[MOST_PAIRS]
    uint32_t ranks[MOST_PAIRS]

# The lanes of one width that may have merges left, and the least key of each.
cdef struct Active:
    Lane* lanes[LANE_COUNT + 4]
    uint32_t least[LANE_COUNT + 4]
    intp_t count

ctypedef Active ActiveByWidth[WIDTHS]

# A character that byte-level BPE makes one token of, and a bit for each class of neighbouring byte
# that conflicts: beside one, a merge might take one of the character's bytes away first.
cdef struct CharacterToken:
    uint64_t left_conflicts
    uint32_t right_conflicts
    uint32_t symbol  # plus one, so that 0 is none
