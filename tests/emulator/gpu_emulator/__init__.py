"""An NVIDIA driver for a machine without a GPU, under which CuPy's own wheel runs unchanged.

CuPy has NVRTC compile each kernel to PTX, NVIDIA's assembly language, and hands that to the driver.

    ptx.py           reads the PTX
    instructions.py  says in C what each instruction does
    translate.py     makes a C file of a kernel
    builds.py        compiles and caches those, and the driver
    entry_points.py  leads CuPy's calls to the driver
    cusparse.py      does the one thing that we need of cuSPARSE
    meter.py         counts what the driver is asked to do
    driver/          runs the lanes, keeps the memory and checks each access

These variables are read when CuPy is imported:

    EMULATED_CUPY    newest (the default) or oldest, of the two that `make emulator` installs
    EMULATED_CARD    small (the default) or H100
"""

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

HOME = Path(__file__).resolve().parents[3] / "build/emulator"
TOOLKIT, CACHE = HOME / "toolkit", HOME / "cache"


def plug_in() -> None:
    """Give this process the GPU. It costs nothing until CuPy is imported."""
    if not TOOLKIT.exists():
        raise RuntimeError("the emulated GPU needs CuPy and NVRTC: run `make emulator`")
    if str(TOOLKIT) not in sys.path:
        sys.path[:0] = str(HOME / os.environ.get("EMULATED_CUPY", "newest")), str(TOOLKIT)
        sys.meta_path.insert(0, _AheadOfCuPy())


class _AheadOfCuPy:
    """An import hook, which connects the driver before CuPy looks for one."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name == "cupyx.cusparse":
            return spec_from_file_location(name, Path(__file__).with_name("cusparse.py"))
        if name == "cupy_backends":
            from .entry_points import connect

            os.environ.update(
                CUDA_PATH=str(TOOLKIT / "nvidia/cu13"),
                CUPY_CACHE_DIR=str(CACHE / "ptx"),
                CUPY_CACHE_SAVE_CUDA_SOURCE="1",  # for the lines in a fault's report
                CUPY_COMPILE_WITH_PTX="1",
            )
            connect()
        return None
