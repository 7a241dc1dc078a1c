from lexmill.scanner.kernels.layout cimport Machine

cdef object pair_up(const Machine* single, Py_ssize_t cells, Py_ssize_t columns, Machine* paired)
