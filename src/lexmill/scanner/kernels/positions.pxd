from lexmill.scanner.kernels.layout cimport Eighth

cdef Eighth* eighths() noexcept nogil
