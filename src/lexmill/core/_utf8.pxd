from lexmill.core.structs cimport BASIC_PLANE, Character, Decoded, Text
from lexmill.core.typedefs cimport *

ctypedef uint32_t EncodingTable[BASIC_PLANE]

cdef bint is_ascii(bytes_t data, intp_t length) noexcept nogil
cdef intp_t count_characters(bytes_t data, intp_t length) noexcept nogil
cdef intp_t character_start(Text* text, intp_t position) noexcept nogil
cdef intp_t character_end(Text* text, intp_t position) noexcept nogil
cdef uint32_t code_point(Text* text, intp_t position) noexcept nogil
cdef Character read_character(bytes_t data, intp_t available) noexcept nogil
cdef void decode(Text* text, intp_t start, intp_t end, Decoded* out) noexcept nogil
cdef void decode_wide(bytes_t data, intp_t available, Decoded* out) noexcept nogil
cdef intp_t encode(Text* text, intp_t start, intp_t end, uint8_t* out) noexcept nogil
