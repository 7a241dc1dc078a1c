from libc.stdint cimport uint8_t, uint32_t
from lexmill.scanner.kernels.layout cimport Character, Decoded, Text

cdef bint is_ascii(const uint8_t* data, Py_ssize_t length) noexcept nogil
cdef Py_ssize_t count_characters(const uint8_t* data, Py_ssize_t length) noexcept nogil
cdef Py_ssize_t character_start(const Text* text, Py_ssize_t position) noexcept nogil
cdef Py_ssize_t character_end(const Text* text, Py_ssize_t position) noexcept nogil
cdef uint32_t code_point(const Text* text, Py_ssize_t position) noexcept nogil
cdef Character read_character(const uint8_t* data, Py_ssize_t available) noexcept nogil
cdef void decode(const Text* text, Py_ssize_t start, Py_ssize_t end, Decoded* out) noexcept nogil
cdef Py_ssize_t encode(const Text* text, Py_ssize_t start, Py_ssize_t end, uint8_t* out) noexcept nogil
