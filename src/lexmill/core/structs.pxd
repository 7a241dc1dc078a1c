# The structures and constants of the kernels in this package.

from lexmill.core.typedefs cimport *

# A borrowed view. Positions count units of `width` bytes: characters of a `str`, bytes of UTF-8.
cdef struct Text:
    bytes_t data
    intp_t length
    int width
    bint encoded  # UTF-8 that may hold characters of several bytes
    bint ascii

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    CODE_POINTS = 0x110000
    BASIC_PLANE = 0x10000
    REPLACEMENT_CHARACTER = 0xFFFD
    LEAD = 0xC0  # the least of the lead bytes of UTF-8
    NEWLINE = 10
    CARRIAGE_RETURN = 13
    # A Buffer may be read and written this many bytes past what was reserved.
    SLACK = 64
    CACHE_LINE = 64
    BLOCK = 4096  # units scanned at a time

# Too wide for an enum. SWAR is SIMD within a register: a uint64_t as eight bytes or four uint16_t.
cdef extern from *:
    uint64_t TOP_BITS "0x8080808080808080ULL"  # SWAR: the top bit of each byte
    uint64_t UINT16_ONES "0x0001000100010001ULL"  # SWAR: 1 in each uint16_t
    uint64_t GOLDEN_RATIO "0x9E3779B97F4A7C15ULL"  # the multiplier of Fibonacci hashing

# The `count` characters of a block of UTF-8. Those that are not ASCII are wide.
cdef struct Decoded:
    uint8_t ascii[BLOCK + SLACK]  # each character, or 0 for a wide one
    uint16_t offsets[BLOCK + SLACK]  # where each begins, and then where the block ends
    uint16_t wide[BLOCK + SLACK]  # the numbers of the wide ones
    uint32_t points[BLOCK + SLACK]  # and their code points
    intp_t count
    intp_t wide_count

cdef struct Character:
    uint32_t point
    uint32_t size  # in bytes

# A word of up to KEY_BYTES is its own key: its bytes, padded with zeros, and in the last byte its
# length plus one. A longer word has its hash in `low`, and LONG_TAG in the last byte. So `high` is
# never 0. This layout is for little-endian machines.
cdef struct Key:
    uint64_t low
    uint64_t high

cdef enum:
    KEY_BYTES = 15
    TAG_SHIFT = 56
    LONG_TAG = 0x7F
    BLOCK_WORDS = 512  # the most that are given keys at a time

cdef struct Payload:
    uint32_t values[4]

# A slot of the word table. `key.high` is 0 only if it is empty, and then so is the payload.
cdef struct Slot:
    Key key
    Payload payload

# A cuckoo hash table from a pair of ids to a value. An entry is the pair, above the value.
cdef struct PairSlots:
    uint64_t* entries
    uint64_t size
    uint64_t factor  # of the multiplicative hash

cdef enum:
    VALUE_BITS = 22
    NO_VALUE = (1 << VALUE_BITS) - 1
    MOST_PAIRS = 640  # that are looked up at a time
    SECOND_WINDOW = 12  # the bit of a pair's hash at which its second slot's 32 bits begin

# The slots of a hash table, whose number is a power of two.
cdef struct SlotArray:
    char* first
    intp_t count
