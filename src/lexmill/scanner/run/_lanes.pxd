from lexmill.core.structs cimport BLOCK
from lexmill.core.typedefs cimport *
from lexmill.scanner.structs cimport Machine

cdef enum:
    LANES = 8
    SYNC_INTERVAL = 8  # steps between the places at which a lane's guess is checked
    MIN_INTERVALS = 2  # in a lane; less text than that is followed in one
    MAX_INTERVALS = BLOCK // (LANES * SYNC_INTERVAL)

ctypedef uint64_t LaneRows[LANES]
ctypedef uint32_t SyncRows[MAX_INTERVALS][LANES]

# A character's column and output code, or those for a pair of characters.
ctypedef fused Code:
    uint16_t
    uint32_t

cdef uint32_t follow(
    Machine* machine, uint16_t* columns, intp_t length, uint32_t row, uint16_t* codes,
    bytes_t upcoming,
) noexcept nogil
cdef uint32_t follow_pairs(
    Machine* machine, uint32_t* pairs, intp_t count, uint32_t row, uint16_t* codes,
    bytes_t upcoming,
) noexcept nogil
