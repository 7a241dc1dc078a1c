from lexmill.core.structs cimport Text

cdef Text view(object text) except *
