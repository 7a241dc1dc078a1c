from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *

cdef object substring(Text* text, intp_t start, intp_t end)
