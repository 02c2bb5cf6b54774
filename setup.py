"""Builds `kernels/` for the host, and ships its sources inside the package for NVRTC."""

import os
from pathlib import Path

from setuptools import Extension, find_namespace_packages, setup

KERNELS = Path("kernels")

host_kernels = Extension(
    "gpucommunity.backend._host_kernels",
    sources=[str(KERNELS / "host.cpp")],
    include_dirs=[str(KERNELS)],
    depends=[str(path) for path in sorted(KERNELS.glob("*/*.cu*"))],
    extra_compile_args=[
        *("-std=c++17", "-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"),
        "-fvisibility=hidden",
        *(f"-include{path}" for path in sorted(KERNELS.glob("*/*.cu"))),
        *os.environ.get("CXXFLAGS", "").split(),  # last, so that they win
    ],
    # RAPIDS images have no compiler, and the GPU needs none.
    optional=not os.environ.get("GPUCOMMUNITY_REQUIRE_CPU"),
)

setup(
    packages=[
        *find_namespace_packages(include=["gpucommunity", "gpucommunity.*"]),
        *(f"gpucommunity.{name}" for name in find_namespace_packages(include=["kernels*"])),
    ],
    package_dir={"gpucommunity.kernels": "kernels"},
    package_data={"": ["py.typed", "*.css", "*.js", "*.j2", "*.cu", "*.cuh"]},
    ext_modules=[host_kernels],
)
