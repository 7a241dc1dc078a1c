from lexmill.core.simd.structs cimport Primitives

cdef Primitives simd

# On other architectures, setup.py defines this builtin as 0.
cdef extern from *:
    bint HAS_AVX2 '__builtin_cpu_supports("avx2")'
    bint HAS_BMI2 '__builtin_cpu_supports("bmi2")'
    bint HAS_AVX512_BW '__builtin_cpu_supports("avx512bw")'
    bint HAS_AVX512_DQ '__builtin_cpu_supports("avx512dq")'
    bint HAS_AVX512_VL '__builtin_cpu_supports("avx512vl")'
    bint HAS_AVX512_VBMI '__builtin_cpu_supports("avx512vbmi")'
    bint HAS_AVX512_VBMI2 '__builtin_cpu_supports("avx512vbmi2")'
