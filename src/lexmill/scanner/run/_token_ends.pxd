from lexmill.core.structs cimport BLOCK, SLACK, Text
from lexmill.core.typedefs cimport *
from lexmill.scanner.run._tables cimport Tables
from lexmill.scanner.structs cimport Run

# What a block goes through. Each has room for a vector past its end.
cdef struct Block:
    uint16_t columns[BLOCK + SLACK]
    uint16_t codes[BLOCK + SLACK]
    uint64_t alignment

cdef intp_t run_machine(
    Tables tables, Text* text, intp_t start, intp_t end, int before, Run* run
) noexcept nogil
