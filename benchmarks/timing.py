"""The options, the clock and the memory meter that all benchmarks share."""

import argparse
import gc
import time
import tracemalloc
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow

from gpucommunity.backend import select_device


class Timed(NamedTuple):
    result: Any
    seconds: float
    cpu_seconds: float


def common_options(description):
    """Return a parser of the options that every script takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device", choices=["auto", "gpu", "cpu"], default="auto")
    parser.add_argument("--full", action="store_true", help="add the sizes meant for an H100")
    parser.add_argument("--data", type=Path, help="a folder of public graphs, as NAME.csv")
    return parser


def timed(work, *, repeats=1):
    """Return the fastest of several calls, each timed until the device is idle."""
    runs = []
    for _ in range(repeats):
        select_device().synchronize()
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        select_device().synchronize()
        runs.append(Timed(result, time.perf_counter() - wall, time.process_time() - cpu))
    return min(runs, key=lambda run: run.seconds)


def beside_target(name, figure, target, unit="s"):
    """Print a figure that an H100 should keep below the target."""
    print(f"{name}: {figure:.3g} {unit} (target on an H100: {target:.3g})", flush=True)


def peak_bytes(work, device):
    """Return the most memory that the arrays of a call hold on the device."""
    gc.collect()
    return _gpu_peak(work) if select_device(device).name == "gpu" else _host_peak(work)


def _host_peak(work):
    usual = pyarrow.default_memory_pool()
    pyarrow.set_memory_pool(metered := pyarrow.proxy_memory_pool(usual))
    _ARROW_POOLS.append(metered)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    pyarrow.set_memory_pool(usual)
    return peak + metered.max_memory()


_ARROW_POOLS = []  # a pool must outlive its buffers


def _gpu_peak(work):
    import cupy

    class MeteredPool(cupy.cuda.MemoryPool):
        peak = 0

        def malloc(self, size):
            memory = super().malloc(size)
            self.peak = max(self.peak, self.used_bytes())
            return memory

    usual, metered = cupy.cuda.get_allocator(), MeteredPool()
    cupy.cuda.set_allocator(metered.malloc)
    work()
    cupy.cuda.set_allocator(usual)
    assert metered.peak, "no array came from the metered pool"
    return metered.peak
