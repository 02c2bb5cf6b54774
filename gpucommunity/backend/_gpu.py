"""An NVIDIA GPU: the kernels compiled by CuPy on first use. Importing this imports CuPy."""

import math
from copy import copy
from functools import cache
from typing import Any

import cupy
import numpy as np

from ._allocation import free_gpu_bytes, release_idle_memory
from ._arrays import Array, to_gpu
from ._compiling import compiled_kernel, start_compiling
from ._device import Device
from ._frames import PANDAS, Frames, cudf_frames
from ._libraries import why_not
from ._sources import BLOCK_LANES, WARP_LANES
from ._sums import sum_by

_BLOCKS_PER_MULTIPROCESSOR = 8
_MOST_WAVES = 16


@cache
def _struct_of(size: int) -> np.dtype:
    return np.dtype(f"V{size}")


class GPU(Device):
    """Whichever GPU is CuPy's current one."""

    name = "gpu"
    xp = cupy
    best_batch_bytes = 8e9
    table_slots_on_chip = 8 * BLOCK_LANES
    fewest_to_share_out = 2**14
    _lanes = BLOCK_LANES

    def __init__(self) -> None:
        self._multiprocessors = cupy.cuda.Device().attributes["MultiProcessorCount"]

    @property
    def frames(self) -> Frames:
        if why_not("cudf"):
            return PANDAS
        release_idle_memory()
        return cudf_frames()

    @property
    def concurrent_blocks(self) -> int:
        return self._multiprocessors * _BLOCKS_PER_MULTIPROCESSOR

    def resident_blocks(self, kernel: str) -> int:
        function = compiled_kernel(kernel, self._lanes).kernel.ptr
        each = cupy.cuda.driver.occupancyMaxActiveBlocksPerMultiprocessor(function, self._lanes, 0)
        return self._multiprocessors * each

    @property
    def narrow(self) -> Device:
        device = copy(self)
        device._lanes = WARP_LANES
        return device

    def blocks(self, items: int, *, lanes: int = 1, steps: float = 1, stages: int = 1) -> int:
        most = self.concurrent_blocks * _MOST_WAVES * BLOCK_LANES // self._lanes
        return min(math.ceil(items * min(lanes, self._lanes) / self._lanes), most)

    def asarray(self, array: Array, dtype: Any = None) -> Array:
        return cupy.ascontiguousarray(to_gpu(array, dtype))

    def bincount(self, values: Array, minlength: int = 0) -> Array:
        # CuPy's own takes seconds to compile, and keeps hundreds of copies of the bins.
        return sum_by(values, 1, max(int(values.max()) + 1 if values.size else 0, minlength), self)

    def most_for_one_warp(self, n_items: int) -> int:
        return max(WARP_LANES, n_items // self.concurrent_blocks)

    def most_for_one_block(self, n_items: int) -> int:
        return max(self.fewest_to_share_out, n_items // self.concurrent_blocks)

    def free_bytes(self) -> int:
        return free_gpu_bytes()

    def describe(self) -> str:
        model = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
        return f"{model}, {self.free_bytes() / 1e9:.1f} GB free"

    def synchronize(self) -> None:
        cupy.cuda.get_current_stream().synchronize()

    def compile_ahead(self, *names: str) -> None:
        start_compiling(names, self._lanes)

    def why_no_cugraph(self) -> str | None:
        return why_not("pylibcugraph")

    def _address(self, array: Array) -> int:
        return array.data.ptr

    def _run(self, kernel: str, blocks: int, words: bytes) -> None:
        # CuPy passes a one-element NumPy array by value, whatever its type.
        arguments = np.frombuffer(words, _struct_of(len(words)))
        compiled_kernel(kernel, self._lanes)((blocks,), (self._lanes,), (arguments,))
