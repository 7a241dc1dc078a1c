from cpython.object cimport PyObject
from lexmill.core.structs cimport Key, Text
from lexmill.core.typedefs cimport *

cdef enum:
    CACHE_BITS = 15
    BATCH = 64

# A slot of the cache, which is direct-mapped: a new string evicts the one before.
cdef struct CachedString:
    Key key  # of the token's first units
    int64_t shape  # their number and width
    PyObject* string

cdef struct Batch:
    int64_t starts[BATCH]  # in bytes
    int64_t ends[BATCH]
    Key keys[BATCH]
    CachedString* slots[BATCH]

cdef object substring(Text* text, intp_t start, intp_t end)
