cdef int heed_signals(Py_ssize_t* work_done, Py_ssize_t work) except -1 nogil
