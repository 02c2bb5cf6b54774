"""The tests' simulated GPU, made quick enough for large graphs."""

import os
import sys
from pathlib import Path

DOUBLES = Path(__file__).resolve().parents[1] / "tests/doubles"


def simulate_h100():
    """Give this process a GPU with CuPy alone, and return that stand-in for CuPy.

    Grids, batches and array calls are an H100's. Kernels run in their host build, to the same
    results.
    """
    sys.path.insert(0, os.fspath(DOUBLES / "gpu"))
    sys.modules.update(dict.fromkeys(["cudf", "pylibcugraph"]))
    import cupy

    from gpucommunity.backend import select_device

    cupy.RawModule.substitute = select_device("cpu")._run
    cupy.cuda.card.total, cupy.cuda.card.multiprocessors = 80 * 10**9, 132
    return cupy
