from lexmill.core.typedefs cimport *
from lexmill.scanner.structs cimport Machine

cdef object pair_up(Machine* single, intp_t cells, intp_t columns, Machine* paired)
