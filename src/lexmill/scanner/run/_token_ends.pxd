from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *
from lexmill.scanner.run._tables cimport Tables
from lexmill.scanner.structs cimport Run

cdef intp_t run_machine(
    Tables tables, Text* text, intp_t start, intp_t end, int before, Run* run
) noexcept nogil
