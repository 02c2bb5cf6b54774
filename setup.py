"""Builds `kernels/` for the host, and ships its sources inside the package for NVRTC.

The host library is loaded by ctypes and has no Python symbols, so one wheel serves every Python.
"""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from setuptools import Extension, find_namespace_packages, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext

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
    extra_link_args=["-pthread"],
)


class BuildLibrary(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return f"{Path(*fullname.split('.'))}.so"

    def run(self) -> None:
        # A leftover that is named for one Python would be loaded in place of this build.
        library = Path(self.get_ext_fullpath(host_kernels.name))
        for leftover in library.parent.glob(f"{library.stem}.*.so"):
            leftover.unlink()
        super().run()


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        *_, platform = super().get_tag()
        return "py3", "none", platform


def has_compiler() -> bool:
    command = shlex.split(os.environ.get("CXX") or sysconfig.get_config_var("CXX") or "c++")
    return shutil.which(command[0]) is not None


# RAPIDS images have no compiler, and the GPU needs none. A compiler that fails stops the build.
is_whole = has_compiler() or bool(os.environ.get("GPUCOMMUNITY_REQUIRE_CPU"))

setup(
    packages=[
        *find_namespace_packages(include=["gpucommunity", "gpucommunity.*"]),
        *(f"gpucommunity.{name}" for name in find_namespace_packages(include=["kernels*"])),
    ],
    package_dir={"gpucommunity.kernels": "kernels"},
    package_data={"": ["py.typed", "*.css", "*.js", "*.j2", "*.cu", "*.cuh"]},
    ext_modules=[host_kernels] if is_whole else [],
    cmdclass={"build_ext": BuildLibrary, "bdist_wheel": WheelForAnyPython},
    # Installers rank such a wheel below a whole one. They would rank a local version above it.
    options={} if is_whole else {"bdist_wheel": {"build_number": "0gpuonly"}},
)
