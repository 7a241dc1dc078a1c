from lexmill.scanner.kernels.layout cimport Run
from lexmill.scanner.kernels.tables cimport Tables

cdef Py_ssize_t run_machine(
    Tables tables,
    const void* units,
    int width,
    Py_ssize_t length,
    int before,
    bint ends_text,
    Run* run,
) noexcept nogil
