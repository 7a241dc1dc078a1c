from libc.stdint cimport int32_t, int64_t
from lexmill.lexer.kernels.layout cimport Batch, Stack

cdef int reserve_levels(Stack* stack, Py_ssize_t count) except -1 nogil
cdef int reserve_spans(Batch* batch, Py_ssize_t count) except -1 nogil
cdef void add_span(Batch* batch, int64_t start, int64_t end, int32_t kind) noexcept nogil
cdef void* _resize(void* memory, size_t size) except NULL nogil
