# Structures, constants and builtins that the kernels share.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef extern from "Python.h":
    int PyUnicode_KIND(object text) noexcept
    void* PyUnicode_DATA(object text) noexcept
    bint PyUnicode_IS_ASCII(object text) noexcept
    int PyUnicode_READY(object text) except -1
    object PyUnicode_New(Py_ssize_t length, uint32_t largest)
    object PyUnicode_FromKindAndData(int kind, const void* data, Py_ssize_t length)

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)
    int leading_zeros "__builtin_clzll"(unsigned long long value)
    unsigned long long swap_bytes "__builtin_bswap64"(unsigned long long value)
    int trailing_zeros "__builtin_ctzll"(unsigned long long value)

# A borrowed view. Positions count units of `width` bytes: characters of a `str`, bytes of UTF-8.
cdef struct Text:
    const uint8_t* data
    Py_ssize_t length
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
    CONTINUATION = 0x80  # the least of the further bytes of a UTF-8 character
    LEAD = 0xC0  # and of the first
    NEWLINE = 10
    CARRIAGE_RETURN = 13
    # A Buffer may be read and written this many bytes past what was reserved.
    SLACK = 64

cdef enum:
    BLOCK = 4096  # units scanned at a time
    SMALLEST_BLOCK = 48
    LANES = 8
    LEG = 8  # units between the places at which a lane's guess is checked
    MOST_LEGS = 64  # BLOCK / (LANES * LEG)
    ENOUGH_SPANS = 256
    MAX_SPANS = BLOCK + ENOUGH_SPANS + 2  # the most that one `Reader.read` gives
    CHECKPOINT_SHIFT = 5

# A machine's table has a row of moves for each state, with a column for each class of unit.
cdef struct Machine:
    const uint64_t* moves
    const uint16_t* classes
    const uint32_t* first_rows  # where a token begins, after a unit of each class

# A move holds the offset of the next row above a note of 16 bits: the kind of the token that may
# end here, above a step of the output cursor. A step above GIVE_UP goes back by the difference.
#
# A last column, for the further bytes of a UTF-8 character, changes nothing. In its note, and in
# that of a GIVE_UP, the place of the kind holds how many slots of the output are unfinished.
cdef enum:
    ADVANCE = 1
    GIVE_UP = 2
    STEP_MASK = 7
    KIND_SHIFT = 3
    MACHINE_KINDS = 1 << (16 - KIND_SHIFT)
    NOTE_BITS = 16
    STOP_SHIFT = 16  # the token does end here, and is of a kind that stops the machine
    ROW_SHIFT = 32

ctypedef fused Note:
    uint16_t
    uint32_t

ctypedef uint64_t LaneRows[LANES]
ctypedef uint32_t LegRows[MOST_LEGS][LANES]

# The machine's run over a block. Token k ends at `marks[k + 1]`, and the note there has its kind.
cdef struct Run:
    uint16_t notes[BLOCK + 4]
    uint16_t marks[BLOCK + 12]
    uint64_t alignment

cdef union Units:
    uint8_t bytes[BLOCK]
    uint32_t points[BLOCK]

# The characters of a block of UTF-8 that are not ASCII, each with its place and its bytes.
cdef struct Decoded:
    uint32_t points[BLOCK]
    uint16_t offsets[BLOCK + 8]
    uint8_t sizes[BLOCK]
    Py_ssize_t count

cdef struct Character:
    uint32_t point
    uint32_t size

ctypedef uint32_t Spellings[BASIC_PLANE]

cdef struct Eighth:
    uint16_t places[8]
    Py_ssize_t count
    Py_ssize_t padding

# In a DFA's tables, and in the machine's lists of its states.
cdef enum:
    DEAD = 0
    NO_RULE = -1
    BLIND = -1
    MAX_DEPTH = 5

cdef struct State:
    int start  # the DFA state for a fresh entry
    int cursor  # the entry whose slot was written last
    int depth
    int entries[MAX_DEPTH + 1]

# A word of up to KEY_BYTES is its own key: its bytes, padded with zeros, and in the last byte its
# length plus one. A longer word has its hash in `low`, and LONG_TAG in the last byte. So `high` is
# never 0. This layout is for little-endian machines.
cdef struct Key:
    uint64_t low
    uint64_t high

cdef enum:
    KEY_BYTES = 15
    TAG_SHIFT = 56
    LONG_TAG = 0xFF
    SLOT_BYTES = 32

cdef struct KeyShape:
    Key mask
    uint64_t tag
    uint64_t padding

# The slots of a hash table, whose number is a power of two.
cdef struct Places:
    char* first
    Py_ssize_t count

cdef enum:
    STRING_CACHE_BITS = 15
    STAGED_STRINGS = 64

cdef struct CachedString:
    Key key  # of the token's first units
    int64_t shape  # their number and width
    PyObject* string

cdef struct StringStage:
    int64_t starts[STAGED_STRINGS]  # in bytes
    int64_t ends[STAGED_STRINGS]
    Key keys[STAGED_STRINGS]
    CachedString* slots[STAGED_STRINGS]
