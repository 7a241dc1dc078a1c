"""The few primitives that have vector versions, and the choice among those at run time.

Kernels call them through the table `simd` of _primitives.py; structs.pxd says what each must do.
A path fills in the primitives that it does better than the path before it, and all give the same
results. Only a path's own kernels are compiled for its instructions, so one build runs anywhere.
"""

import os
import sys
from importlib import import_module

from lexmill.core.errors import InputError
from lexmill.core.simd._primitives import supported_paths

SETTING = "LEXMILL_SIMD"
KERNELS = {
    "portable": ["_portable"],
    "avx2": ["_avx2_scanner", "_avx2_words"],
    "avx512": ["_avx512_merges", "_avx512_scanner", "_avx512_utf8", "_avx512_words"],
}


def choose() -> str:
    """Take the path that the environment names, or else the widest, and say which."""
    paths = supported_paths()
    path = os.environ.get(SETTING, "").strip().lower() or paths[-1]
    if path not in paths:
        raise InputError(
            f"{SETTING} is {path!r}, but this processor runs only {', '.join(paths)}; "
            "set it to one of those, or unset it"
        )
    for step in paths[: paths.index(path) + 1]:
        for kernel in KERNELS[step]:
            import_module(f"{__name__}.{kernel}").install()
    return path


try:
    choose()
except BaseException:
    # Otherwise a second import would find the table, and call through it, before it is filled.
    del sys.modules[f"{__name__}._primitives"]
    raise
