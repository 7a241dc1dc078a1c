from lexmill.core.simd.x86 cimport m256

ctypedef m256 ClassRows[8]
