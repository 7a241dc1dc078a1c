# Atomic operations, for memory that threads share without the GIL.

from lexmill.core.typedefs cimport *

cdef extern from * nogil:
    int ACQUIRE "__ATOMIC_ACQUIRE"
    int RELEASE "__ATOMIC_RELEASE"
    uint64_t atomic_load "__atomic_load_n"(uint64_t* place, int order)
    void atomic_store "__atomic_store_n"(uint64_t* place, uint64_t value, int order)
    uint8_t atomic_load_byte "__atomic_load_n"(uint8_t* place, int order)
    void atomic_store_byte "__atomic_store_n"(uint8_t* place, uint8_t value, int order)
    void compiler_fence "__atomic_signal_fence"(int order)
    uint64_t fetch_add "__sync_fetch_and_add"(uint64_t* place, uint64_t amount)
    bint compare_and_swap "__sync_bool_compare_and_swap"(uint64_t* place, uint64_t old, uint64_t new)
