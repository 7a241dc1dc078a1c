"""Compiles every module in a `kernels` package; the rest of the build is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCE = Path("src")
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
        kernels, build_dir="build", include_path=[str(SOURCE)], compiler_directives=DIRECTIVES
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
