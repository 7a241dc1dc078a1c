from lexmill.core.typedefs cimport *
from lexmill.subword.structs cimport Waiting

cdef bint hold(
    Waiting* waiting,
    bytes_t data,
    int64_t* starts,
    int64_t* ends,
    int32_t* kinds,
    intp_t count,
    int32_t place,
) noexcept nogil
