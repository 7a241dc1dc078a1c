cimport cython
from lexmill.core.typedefs cimport *

@cython.final
cdef class Buffer:
    cdef uint8_t* data
    cdef int32_t* int32s  # these three are `data` again, for the usual types of item
    cdef uint32_t* uint32s
    cdef int64_t* int64s
    cdef public intp_t size
    cdef intp_t capacity
    cdef intp_t item_size
    cdef object dtype
    cdef object array  # holds the memory of a large buffer; None while malloc does

    cdef void* reserve(self, intp_t count) except NULL nogil
    cdef int32_t* reserve_int32s(self, intp_t count) except NULL nogil
    cdef uint32_t* reserve_uint32s(self, intp_t count) except NULL nogil
    cdef int64_t* reserve_int64s(self, intp_t count) except NULL nogil
    cdef void* zeros(self, intp_t count) except NULL nogil
    cdef int append(self, const void* items, intp_t count) except -1 nogil
    cpdef finish(self)

cdef Buffer new_buffer(object dtype, intp_t item_size, intp_t capacity)
cdef Buffer bytes_buffer(intp_t capacity)
cdef Buffer int32_buffer(intp_t capacity)
cdef Buffer int64_buffer(intp_t capacity)
cdef void* address_of(object array) except NULL
