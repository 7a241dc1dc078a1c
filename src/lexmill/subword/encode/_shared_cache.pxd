cimport cython
from lexmill.core.typedefs cimport *
from lexmill.wordtable._slots cimport Slots
from lexmill.wordtable._table cimport WordTable

cdef enum:
    # Past either of these the cache starts afresh. So many words take 64 MB of slots.
    MOST_WORDS = 1 << 20
    MOST_BYTES = 56 << 20  # of long words, and of ids that do not fit in their slots

@cython.final
@cython.no_gc_clear
cdef class SharedCache:
    cdef readonly Slots slots

    cdef int expect(self, intp_t size) except -1
    cdef int make_room(self, WordTable table, intp_t count) except -1
    cdef void take_back_room(self, WordTable table) noexcept
    cdef int limit_bytes(self) except -1
