from lexmill.vocabulary.kernels.layout cimport Record

cdef void sort_records(Record* records, Record* spare, Py_ssize_t count) noexcept nogil
