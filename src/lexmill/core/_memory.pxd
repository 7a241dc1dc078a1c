cdef void* resize(void* memory, size_t size) except NULL nogil
