"""Compiles the kernels, which are the modules named like `_table.py`."""

import multiprocessing
import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCE = Path("src")
# `make sanitize` sets this, and tests what is built in build/sanitize/lib.
CHECKED = bool(os.environ.get("LEXMILL_SANITIZE"))
BUILD = "build/sanitize" if CHECKED else "build"
SANITIZERS = ["-fsanitize=address,undefined"] if CHECKED else []
OPTIONS = {
    "extra_compile_args": [
        *(["-O1", "-g1"] if CHECKED else ["-O3", "-g0"]),
        *SANITIZERS,
        "-fno-strict-aliasing",
        "-fwrapv",
    ],
    "extra_link_args": SANITIZERS,
}
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": CHECKED,
    "cdivision": True,
    "infer_types": True,
    "auto_pickle": False,
    "show_performance_hints": not CHECKED,
}
# Cython's support code, compiled once instead of into every kernel.
SUPPORT = "lexmill._cython_support"

X86 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
# The instructions of each vector path. Its kernels are imported only where the processor has them.
INSTRUCTIONS = {
    "_avx2": "avx2 bmi bmi2 popcnt",
    "_avx512": "avx512f avx512bw avx512dq avx512vl avx512vbmi avx512vbmi2 bmi bmi2 popcnt",
}


def kernels():
    for path in sorted(SOURCE.glob("**/_[a-z]*.py")):
        name = ".".join(path.relative_to(SOURCE).with_suffix("").parts)
        needed = [sets for prefix, sets in INSTRUCTIONS.items() if path.name.startswith(prefix)]
        if X86:
            flags = [f"-m{one}" for sets in needed for one in sets.split()]
            # Intrinsics read any memory, though the older ones are declared for vectors.
            flags += ["-Wno-incompatible-pointer-types"] * len(needed)
        elif needed:
            continue
        else:
            flags = ["-D__builtin_cpu_supports(feature)=0"]
        flags += OPTIONS["extra_compile_args"]
        yield Extension(name, [str(path)], **OPTIONS | {"extra_compile_args": flags})


setup(
    ext_modules=cythonize(
        [Extension(SUPPORT, [f"{BUILD}/_cython_support.c"], **OPTIONS), *kernels()],
        build_dir=BUILD,
        include_path=[str(SOURCE)],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SUPPORT,
        # A worker that is not forked would run this script again.
        nthreads=os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0,
    ),
    options={
        "build": {"build_base": BUILD, **({"build_lib": f"{BUILD}/lib"} if CHECKED else {})},
        "build_ext": {"parallel": os.cpu_count()},
    },
)
