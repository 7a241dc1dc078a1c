from lexmill.core.typedefs cimport *
from lexmill.wordtable.structs cimport Record

cdef void sort_records(Record* records, Record* spare, intp_t count) noexcept nogil
