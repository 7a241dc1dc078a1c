from libc.stdint cimport int32_t, int64_t, uint8_t
from lexmill.subword.kernels.layout cimport Waiting

cdef bint hold(
    Waiting* waiting,
    const uint8_t* data,
    const int64_t* starts,
    const int64_t* ends,
    const int32_t* kinds,
    Py_ssize_t count,
    int32_t place,
) noexcept nogil
