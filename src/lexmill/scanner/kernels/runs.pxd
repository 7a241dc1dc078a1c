from lexmill.scanner.kernels.layout cimport Run, Text
from lexmill.scanner.kernels.tables cimport Tables

cdef Py_ssize_t run_machine(
    Tables tables, const Text* text, Py_ssize_t start, Py_ssize_t end, int before, Run* run
) noexcept nogil
