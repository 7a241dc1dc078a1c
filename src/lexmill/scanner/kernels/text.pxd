from lexmill.scanner.kernels.layout cimport Text

cdef Text view(object text) except *
