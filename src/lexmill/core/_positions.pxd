from lexmill.core.structs cimport Eighth

cdef Eighth* eighths() noexcept nogil
