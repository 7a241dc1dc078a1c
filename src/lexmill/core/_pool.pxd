cdef class Pool:
    cdef list idle

    cpdef take(self)
