from lexmill.core.structs cimport BLOCK, Text
from lexmill.core.typedefs cimport *
from lexmill.scanner.run._tables cimport Tables
from lexmill.scanner.structs cimport Run

cdef union Units:
    uint8_t bytes[BLOCK]
    uint32_t points[BLOCK]

cdef intp_t run_machine(
    Tables tables, Text* text, intp_t start, intp_t end, int before, Run* run
) noexcept nogil
