"""The tests' emulated GPU, as an H100. `make emulator` installs what it needs."""

import os
import sys
from pathlib import Path

EMULATOR = Path(__file__).resolve().parents[1] / "tests/emulator"


def emulate_h100(quick=True):
    """Give this process a GPU with CuPy alone, and return that device.

    If `quick`, our kernels run in their host build, on an H100's grids and to the same results.
    """
    os.environ["EMULATED_CARD"] = "H100"
    sys.path.insert(0, os.fspath(EMULATOR))
    sys.modules.update(dict.fromkeys(["cudf", "pylibcugraph"]))
    import gpu_emulator

    from gpucommunity.backend import select_device

    gpu_emulator.plug_in()
    gpu = select_device("gpu")
    type(gpu).compile_ahead = lambda *_: None
    if quick:
        type(gpu)._run = lambda _, *launch: select_device("cpu")._run(*launch)
    return gpu
