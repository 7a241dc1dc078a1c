from lexmill.core.typedefs cimport *
from lexmill.subword.models.bpe._pairs cimport Merges

cdef int merge_long(Merges merges, uint32_t* symbols, intp_t count, uint32_t* sizes, uint64_t* tree) except -1 nogil
