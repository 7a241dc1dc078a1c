cimport cython
from lexmill.core.typedefs cimport *
from lexmill.wordtable._slots cimport Slots
from lexmill.wordtable.structs cimport Key, Payload, Pending, Slot

cdef struct Word:
    Key key
    bytes_t data
    int64_t size

@cython.final
cdef class WordTable:
    cdef Slots slots
    cdef uint32_t owner  # what marks its own unfinished slots
    cdef uint64_t number  # of the slots that the next three fields are for
    cdef intp_t room  # how many more words it may add
    cdef uint8_t* spare  # bytes of the arena that are its alone
    cdef intp_t spare_size

    cdef void use(self, Slots slots) noexcept
    cdef bint has_room(self, intp_t count) noexcept nogil
    cdef intp_t lookup(
        self, bytes_t data, intp_t length, int64_t* starts, int64_t* ends, intp_t count,
        Payload* payloads, Pending* pending,
    ) except -1 nogil
    cdef void finish(self, Slot* slot, Payload payload) noexcept nogil
    cdef uint8_t* allocate(self, intp_t size) except NULL nogil
