from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *

# String i of an Arrow array is data[offsets[i]:offsets[i + 1]].
cdef struct ArrowStrings:
    bytes_t data
    int64_t* offsets

cdef Text view(object text) except *
cdef ArrowStrings view_arrow(object strings) except *
