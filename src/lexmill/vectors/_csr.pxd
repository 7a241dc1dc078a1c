cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *

cdef enum:
    NO_ENTRY = -1  # fills the end of a row from which sorting has dropped entries
    FEW_COLUMNS = 32
    WIDEST_DIGIT = 11  # in bits, of the radix sort

ctypedef int32_t FewColumns[FEW_COLUMNS]
ctypedef int64_t ColumnHistogram[1 << WIDEST_DIGIT]

@cython.final
cdef class CsrBuilder:
    cdef Buffer entries
    cdef Buffer offsets

    cdef int end_row(self) except -1 nogil
    cdef int sort_range(self, intp_t first, intp_t last, int32_t* columns) except -1
    cpdef compact(self)
