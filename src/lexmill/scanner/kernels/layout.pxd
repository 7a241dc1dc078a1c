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
    REPLACEMENT_CHARACTER = 0xFFFD
    NEWLINE = 10
    CARRIAGE_RETURN = 13
    # A Buffer may be read and written this many bytes past what was reserved.
    SLACK = 64

cdef enum:
    BLOCK = 2048  # units scanned at a time
    SMALLEST_BLOCK = 48
    LANES = 8
    SHORTEST_LANE = 24
    ENOUGH_SPANS = 256
    MAX_SPANS = BLOCK + ENOUGH_SPANS + 2  # the most that one `Reader.read` gives
    CHECKPOINT_SHIFT = 5

ctypedef uint32_t LaneRows[LANES]

# The machine's run over a block. Token k ends at `marks[k + 1]`, and the move made there,
# `trace[marks[k + 1]]`, tells its kind.
cdef struct Run:
    int64_t trace[BLOCK + 1]
    uint16_t marks[BLOCK + 2]

# A block of UTF-8: each character, its distance from the block's start, and which are not ASCII.
cdef struct Decoded:
    uint32_t points[BLOCK + 1]
    uint16_t offsets[BLOCK + 1]
    uint16_t wide[BLOCK + 1]
    Py_ssize_t wide_count

# A move of the machine, in 64 bits: the offset of the next row, the kind of the token that may
# end here with some flags about it, and the signed step of the output cursor.
cdef enum:
    KIND_SHIFT = 32
    KIND_MASK = 0xFFFFF
    KEPT_SHIFT = 52
    GAP_SHIFT = 53
    STOP_SHIFT = 54  # the token does end here, and is of a kind that stops the machine
    STEP_SHIFT = 56
    GIVE_UP = 2  # in place of a step, which is never more than 1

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

cdef enum:
    STRING_CACHE_BITS = 15
    STRING_KEY_BYTES = 16
    STAGED_STRINGS = 64

cdef struct CachedString:
    uint64_t key[2]  # the token's units, padded with zeros
    uint64_t shape  # their number and width
    PyObject* string

ctypedef CachedString StringCache[1 << STRING_CACHE_BITS]

cdef struct StringStage:
    CachedString wanted[STAGED_STRINGS]
    CachedString* slots[STAGED_STRINGS]
