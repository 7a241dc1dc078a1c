# Structures and constants that the subword kernels share.

from lexmill.core.structs cimport SLACK
from lexmill.core.typedefs cimport *
from lexmill.scanner.structs cimport MAX_SPANS

cdef enum:
    NO_ID = -1
    ID_BITS = 21
    NO_SYMBOL = (1 << ID_BITS) - 1  # every id is below this
    RANK_BITS = 22
    NO_RANK = (1 << RANK_BITS) - 1
    LONGEST_PIECE = 0x7FFFFFFF  # in bytes, for a word and for a text whose offsets are wanted

# A stretch of UTF-8 on its way to the model.
cdef struct Piece:
    bytes_t data
    intp_t length
    uint32_t* origins  # where each byte came from; NULL if nobody asks
    int32_t token  # the id of an added token, which steps pass on untouched; else NO_ID
    intp_t opening  # how many of its first bytes stem from the first character of the text

# A piece that `Pieces` holds a copy of.
cdef struct Stored:
    int64_t start
    int64_t end
    int32_t token
    int32_t opening

# What one character is normalized to, and how it binds to its neighbours; see `CharacterMap`.
cdef enum:
    MAPPED_BYTES = 13
    NOT_SIMPLE = 0xFF
    WIDEST_CHARACTER = 4

cdef struct Mapped:
    uint8_t data[MAPPED_BYTES]
    uint8_t length
    uint8_t lead
    uint8_t trail

cdef enum:
    BINDS = 0  # the lead of a character that always depends on the one before
    STANDS_ALONE = 254  # a lead at which a cluster may begin
    HOLDS_ON = 255  # the trail of a character that always affects the one after
    LOOSE = 2  # no trail up to this binds a lead from this up
    LETS_GO = 1

# What a split does with its delimiters.
cdef enum:
    AS_SCANNED
    MERGED_WITH_PREVIOUS
    MERGED_WITH_NEXT
    CONTIGUOUS

# The options of an added token.
cdef enum:
    IGNORED = 1
    SINGLE_WORD = 2
    STRIPS_LEFT = 4
    STRIPS_RIGHT = 8

# A node of a double-array trie. `link` holds the base of its children above its own label, which
# is its byte plus one. The child for a byte is at base + byte, if the label there agrees.
cdef struct Node:
    uint32_t link
    int32_t value

cdef enum:
    LABEL_BITS = 9
    LABEL_MASK = (1 << LABEL_BITS) - 1
    MAX_NODES = 1 << (32 - LABEL_BITS)

cdef struct Branch:
    int32_t node
    int32_t first_key
    int32_t depth

# The best way found to a place in a word: its score and its last token.
cdef struct Path:
    double score
    int32_t token
    uint32_t length

# A word being merged. Its symbols stand at places 1 to n between two NO_SYMBOLs; `alive` has a bit
# for each place not yet merged away. A place's key is its next merge's rank above its own number.
cdef enum:
    PLACE_BITS = 6
    LANE_PLACES = 1 << PLACE_BITS
    LANE_SYMBOLS = LANE_PLACES - 2
    NARROW_PLACES = 16
    KEY_PADDING = 32  # enough to fill out a lane of any width
    LANE_COUNT = 256
    KEY_BIAS = 1 << 29  # makes every key an ordinary float, which SSE2 can compare four at a time
    TIED = NO_SYMBOL  # for the result of a rank that several merges share
    NO_KEY = KEY_BIAS | NO_RANK << PLACE_BITS

cdef struct Lane:
    uint32_t ends[LANE_PLACES]
    uint32_t keys[LANE_PLACES + KEY_PADDING]
    float least[4]
    uint64_t alive
    uint32_t best
    uint16_t count
    uint16_t keyed  # whether the first keys are set already
    uint32_t symbols[LANE_PLACES]

ctypedef Lane* LaneList[LANE_COUNT]

# A cuckoo table from two symbols to a rank. An entry is left, right and rank, from the top bit down.
cdef struct PairTable:
    uint64_t* entries
    uint64_t size
    uint64_t factor

# A look-up that is under way: the pair's rank is to be added to `key`.
cdef struct Query:
    uint64_t pair
    uint32_t* key
    uint32_t slots[2]

cdef enum:
    SECOND_WINDOW = 12
    MOST_QUERIES = 2 * LANE_COUNT

ctypedef Query Queries[MOST_QUERIES + LANE_PLACES]

# A character that byte-level BPE makes one token of, and the neighbouring bytes, by class, beside
# which a merge might take one of its bytes away first.
cdef struct Whole:
    uint64_t left_thieves
    uint32_t right_thieves
    uint32_t symbol  # plus one, so that 0 is none

cdef enum:
    ASCII = 128
    LEFT_CLASSES = 64
    RIGHT_CLASSES = 32

# A token's text for decoding; a longer one is kept as a `bytes`.
cdef enum:
    SPELLED_BYTES = 15

cdef struct Spelled:
    uint8_t data[SPELLED_BYTES]
    uint8_t size  # the length plus one, so that 0 is not yet known

# A cached word's payload is its values, or their place in the overflow, and last their count.
# A token is one value, its id; or three, with the first and the last byte of the word that it covers.
cdef enum:
    INLINE_VALUES = 3
    VALUE_COUNT = 3
    PLACED_VALUES = 3
    QUEUED_WORDS = 8192  # how many wait for their tokens, so that the model gets many at once
    QUEUED_TOKENS = 512
    QUEUE_ROOM = QUEUED_WORDS + MAX_SPANS
    FEW_WORDS = 64
    WAITING_WORDS = 512
    WAITING_BYTES = 4096

# Where the next token and its place in the text are written.
cdef struct Placed:
    uint32_t* ids
    int64_t* starts
    int64_t* ends

# Copies of words that came a few at a time, each with its place in the queue. They are looked up
# together, since a look-up is mostly a wait for memory, and many can share one.
cdef struct Waiting:
    uint8_t data[WAITING_BYTES + SLACK]
    int64_t starts[WAITING_WORDS]
    int64_t ends[WAITING_WORDS]
    int32_t kinds[WAITING_WORDS]
    int32_t places[WAITING_WORDS]
    intp_t size
    intp_t count
