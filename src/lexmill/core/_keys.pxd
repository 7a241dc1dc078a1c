from lexmill.core.structs cimport Key, Places
from lexmill.core.typedefs cimport *

cdef void find_homes(
    bytes_t data,
    intp_t length,
    int64_t* starts,
    int64_t* ends,
    intp_t count,
    Places places,
    Key* keys,
    void** homes,
) noexcept nogil
cdef void* home_of(Key key, Places places) noexcept nogil
