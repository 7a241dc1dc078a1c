cdef void* resize(void* memory, size_t size) except NULL nogil
cdef void* allocate_zeros(size_t size) except NULL nogil
