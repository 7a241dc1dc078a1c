from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *
from lexmill.scanner.run._matcher cimport Matcher
from lexmill.scanner.run._regroup cimport OpenSpan
from lexmill.scanner.run._tables cimport Tables

cdef enum:
    SMALLEST_BLOCK = 48

cdef class Reader:
    cdef int64_t* starts
    cdef int64_t* ends
    cdef int32_t* kinds
    cdef bint may_have_gaps  # among the spans of this read
    cdef intp_t position

    cdef Tables tables
    cdef Text text
    cdef Matcher matcher  # made when first needed
    cdef void* memory  # of the three arrays, unless the caller has pointed them at its own
    cdef intp_t count
    cdef intp_t capacity
    cdef intp_t block_size
    cdef intp_t limit  # no token is taken from here on
    cdef int32_t gap  # this kind and those above it are gaps
    cdef intp_t open_gap  # the start of a gap that is held back since it may grow, or -1
    cdef int32_t open_kind
    cdef OpenSpan joined
    cdef intp_t work_done  # since signals were last checked

    cdef int open(self, Text text) except -1 nogil
    cdef intp_t read(self) except -1 nogil
    cdef int take_block(self) except -1 nogil
    cdef int take_token(self) except -1 nogil
    cdef int reserve(self, intp_t capacity) except -1 nogil
    cdef int use_own_arrays(self) except -1 nogil
    cdef void add(self, int64_t start, int64_t end, int32_t kind) noexcept nogil
