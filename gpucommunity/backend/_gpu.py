"""An NVIDIA GPU: the kernels compiled by CuPy on first use. Importing this imports CuPy."""

import math
import sys
from functools import cache
from importlib.util import find_spec
from typing import Any

import cupy
import numpy as np

from ._arrays import Array
from ._device import BLOCK_LANES, Device
from ._frames import PANDAS, Frames, cudf_frames
from ._sources import NVRTC_OPTIONS, signature, translation_unit

_BLOCKS_PER_MULTIPROCESSOR = 8
_MOST_WAVES = 16
# CuPy's bincount runs CUB's histogram, in which each of hundreds of blocks has a copy of the bins.
_MOST_BINS_FOR_CUB = 2**12


@cache
def _module(file: str) -> cupy.RawModule:
    return cupy.RawModule(code=translation_unit(file), options=NVRTC_OPTIONS)


@cache
def _function(kernel: str) -> cupy.RawKernel:
    return _module(signature(kernel).file).get_function(kernel)


def _pooled_by_rmm() -> int:
    """Return all that RMM's pool holds, as it does not tell how much of that is free."""
    rmm = sys.modules.get("rmm")
    resource = rmm and rmm.mr.get_current_device_resource()
    while resource is not None and not hasattr(resource, "pool_size"):
        resource = getattr(resource, "upstream_mr", None)
    return 0 if resource is None else resource.pool_size()


class GPU(Device):
    """Whichever GPU is CuPy's current one."""

    name = "gpu"
    xp = cupy
    best_batch_bytes = 8e9
    tally_slots_on_chip = 8 * BLOCK_LANES

    def __init__(self) -> None:
        self._multiprocessors = cupy.cuda.Device().attributes["MultiProcessorCount"]

    @property
    def frames(self) -> Frames:
        return cudf_frames() if find_spec("cudf") else PANDAS

    @property
    def concurrent_blocks(self) -> int:
        return self._multiprocessors * _BLOCKS_PER_MULTIPROCESSOR

    def blocks(self, items: int, *, lanes: int = 1, steps: float = 1, stages: int = 1) -> int:
        return min(math.ceil(items * lanes / BLOCK_LANES), self.concurrent_blocks * _MOST_WAVES)

    def asarray(self, array: Array, dtype: Any = None) -> Array:
        return cupy.ascontiguousarray(cupy.asarray(array, dtype))

    def bincount(self, values: Array, minlength: int = 0) -> Array:
        n_bins = max(int(values.max()) + 1 if values.size else 0, minlength)
        if values.size and n_bins <= _MOST_BINS_FOR_CUB:
            return super().bincount(values, minlength)
        counts = cupy.zeros(n_bins, np.int64)
        cupy.add.at(counts, values, 1)
        return counts

    def most_for_one_warp(self, n_items: int) -> int:
        return max(1024, n_items // 16)

    def free_bytes(self) -> int:
        free = cupy.cuda.runtime.memGetInfo()[0]
        # The allocator is a method of CuPy's pool, until importing cuDF puts RMM in its place.
        pool = getattr(cupy.cuda.get_allocator(), "__self__", None)
        if not isinstance(pool, cupy.cuda.MemoryPool):
            return free + _pooled_by_rmm()
        # The driver counts what a pool has cached for reuse as taken.
        free += pool.free_bytes()
        return min(free, limit - pool.used_bytes()) if (limit := pool.get_limit()) else free

    def describe(self) -> str:
        model = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
        return f"{model}, {self.free_bytes() / 1e9:.1f} GB free"

    def synchronize(self) -> None:
        cupy.cuda.get_current_stream().synchronize()

    def _address(self, array: Array) -> int:
        return array.data.ptr

    def _argument(self, words: bytes) -> np.ndarray:
        # CuPy passes a one-element NumPy array by value, whatever its type.
        return np.frombuffer(words, f"V{len(words)}")

    def _run(self, kernel: str, blocks: int, arguments: list[Any]) -> None:
        _function(kernel)((blocks,), (BLOCK_LANES,), tuple(arguments))
