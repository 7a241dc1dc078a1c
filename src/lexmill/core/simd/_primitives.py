"""Holds `simd`, the table of primitives, and asks the processor which paths may fill it."""

from cython.cimports.lexmill.core.typedefs import *


def supported_paths() -> list[str]:
    """Narrowest first. AVX-512 must have its byte shuffles, as from Ice Lake and Zen 4 on."""
    if not (HAS_AVX2 and HAS_BMI2):
        return ["portable"]
    if HAS_AVX512_BW and HAS_AVX512_DQ and HAS_AVX512_VL and HAS_AVX512_VBMI and HAS_AVX512_VBMI2:
        return ["portable", "avx2", "avx512"]
    return ["portable", "avx2"]
