cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *

@cython.final
cdef class Texts:
    cdef Text* items
    cdef intp_t count
    cdef readonly intp_t size
    cdef readonly intp_t first_row
    cdef readonly object source

    cdef int utf8(self, intp_t index, Buffer scratch, Text* out) except -1 nogil

cdef int as_utf8(Text* text, Buffer scratch, Text* out) except -1 nogil
