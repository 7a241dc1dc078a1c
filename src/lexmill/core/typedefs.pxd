# The C types and builtins that all kernels use.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

ctypedef Py_ssize_t intp_t  # a size or an index
ctypedef int int_t  # C's int, since in a kernel `int` is Python's
ctypedef float float32_t
ctypedef double float64_t
ctypedef const uint8_t* bytes_t  # bytes that are only read
ctypedef const uint16_t* uint16s_t

cdef extern from "Python.h":
    int PyUnicode_KIND(object text) noexcept
    void* PyUnicode_DATA(object text) noexcept
    bint PyUnicode_IS_ASCII(object text) noexcept
    int PyUnicode_READY(object text) except -1
    object PyUnicode_New(Py_ssize_t length, uint32_t largest)
    object PyUnicode_FromKindAndData(int kind, const void* data, Py_ssize_t length)

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)
    int leading_zeros "__builtin_clzll"(unsigned long long value)
    unsigned long long swap_bytes "__builtin_bswap64"(unsigned long long value)
    int count_ones "__builtin_popcountll"(unsigned long long value)
    int trailing_zeros "__builtin_ctzll"(unsigned long long value)
