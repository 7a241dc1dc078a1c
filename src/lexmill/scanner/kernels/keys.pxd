from libc.stdint cimport int64_t, uint8_t, uint64_t
from lexmill.scanner.kernels.layout cimport Key, Places

cdef void find_homes(
    const uint8_t* data,
    Py_ssize_t length,
    const int64_t* starts,
    const int64_t* ends,
    Py_ssize_t count,
    Places places,
    Key* keys,
    void** homes,
) noexcept nogil
cdef void* home_of(Key key, Places places) noexcept nogil
