# The primitives, and the structures of the scanner that they work on.

from lexmill.core.structs cimport BLOCK, BLOCK_WORDS, MOST_PAIRS
from lexmill.core.structs cimport Decoded, Key, PairSlots, Payload, Slot, SlotArray, Text
from lexmill.core.typedefs cimport *

# An output code of the scanner's machine is a kind above a step; see scanner/structs.pxd.
cdef enum:
    ADVANCE = 1
    STEP_MASK = 7
    KIND_SHIFT = 3
    SPARE_SPANS = 32  # how many more than it reports a primitive may write
    FEW_TOKENS = 12  # so few were only just stored, and a vector would wait to load them
    RUN_ROOM = BLOCK + 4 + SPARE_SPANS

# The tokens of a block, from 1 to `count`. Ends are in units from its start, and `ends[0]` is 0.
cdef struct Run:
    uint16_t ends[RUN_ROOM]
    uint16_t kinds[RUN_ROOM]  # may be left unwritten if there is an `only_kind`
    intp_t count
    bint gave_up  # whether the machine stopped short of the end
    int only_kind  # that of every token, if they have one and it is kept; else -1

cdef struct SpanArrays:
    int64_t* starts
    int64_t* ends
    int32_t* kinds

# Scratch for the vector paths.
ctypedef int RareWords[BLOCK_WORDS + 8]
ctypedef uint32_t PairPlaces[2 * MOST_PAIRS]

cdef struct Primitives:
    # These two are those of core/_utf8.py.
    intp_t (*encode)(Text* text, intp_t start, intp_t end, uint8_t* out) noexcept nogil
    void (*decode)(Text* text, intp_t start, intp_t end, Decoded* out) noexcept nogil

    # And these of core/_keys.py. What they write needs room for a multiple of eight.
    void (*find_homes)(
        bytes_t data, intp_t length, int64_t* starts, int64_t* ends, intp_t count,
        SlotArray slots, Key* keys, void** homes,
    ) noexcept nogil
    intp_t (*read_homes)(
        Key* keys, Slot** homes, intp_t count, Payload* payloads, int* displaced
    ) noexcept nogil

    # Takes a payload for up to three values and their count, and writes the values end to end.
    # Returns how many payloads it did, which may be none: it stops before a larger count. It
    # may write 64 bytes past them.
    intp_t (*pack_payloads)(
        Payload* payloads, intp_t count, uint32_t* out, intp_t* written
    ) noexcept nogil

    # And this of core/_pair_table.py. Both arrays need room for a multiple of eight.
    void (*find_pairs)(PairSlots* slots, uint64_t* pairs, intp_t count, uint32_t* values) noexcept nogil

    # `least[i] = min(rows[i][:width])`, for a width of 16, 32 or 64 and numbers whose bits are those
    # of ordinary positive floats. Both arrays need room for a multiple of four.
    void (*find_least)(uint32_t** rows, intp_t count, intp_t width, uint32_t* least) noexcept nogil

    # `columns[i] = classes[units[i]]`. Returns how many were done, which are ASCII: all of them
    # if they are bytes of ASCII, and else perhaps none.
    intp_t (*classify_ascii)(
        const void* units, int width, intp_t count, const uint16_t* classes, uint16_t* columns
    ) noexcept nogil

    # Turns each pair of 16-bit columns into one of 32 bits: the first times `width`, plus the second.
    void (*pair_columns)(uint32_t* pairs, intp_t count, uint16_t width) noexcept nogil

    # Goes on from `codes[index]` while the next code's step is 0 or ADVANCE, and returns the index
    # before one that is neither. Before each ADVANCE, it adds a token to `run` with that code's
    # kind, which ends at its index, or at `offsets[index]` if those are given.
    intp_t (*take_advances)(
        const uint16_t* codes, intp_t index, const uint16_t* offsets, Run* run
    ) noexcept nogil

    # Writes the tokens of a run that begins at `base`, less those whose kind is not `kept`, and
    # returns their number. `kept` has a flag for each of `kinds` kinds.
    intp_t (*write_spans)(
        Run* run, int64_t base, bytes_t kept, intp_t kinds, SpanArrays out
    ) noexcept nogil
