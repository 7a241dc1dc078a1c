# The structures and constants of the scanner's kernels.

from cpython.object cimport PyObject
from lexmill.core.structs cimport BLOCK, Key
from lexmill.core.typedefs cimport *

cdef enum:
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
    uint16_t* classes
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
