from lexmill.scanner.kernels.layout cimport Text

cdef object substring(const Text* text, Py_ssize_t start, Py_ssize_t end)
