"""Compiles every module in a `kernels` package; the rest of the build is in pyproject.toml."""

import multiprocessing
import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCE = Path("src")
# Cython's support code, compiled once instead of into every kernel.
SUPPORT = "lexmill._cython_support"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}

kernels = [
    Extension(
        ".".join(path.relative_to(SOURCE).with_suffix("").parts),
        [str(path)],
        extra_compile_args=["-O3", "-g0", "-fno-strict-aliasing"],
    )
    for path in sorted(SOURCE.glob("**/kernels/*.py"))
    if path.stem != "__init__"
]

setup(
    ext_modules=cythonize(
        [Extension(SUPPORT, ["build/_cython_support.c"]), *kernels],
        build_dir="build",
        include_path=[str(SOURCE)],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SUPPORT,
        # A worker that is not forked would run this script again.
        nthreads=os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
