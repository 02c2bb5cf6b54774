"""The CPU: the kernels' host build, called through ctypes from a pool of threads."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from threading import Lock
from typing import Any

import numpy as np

from ..errors import UnavailableError
from ._arrays import Array, to_host
from ._device import Device
from ._frames import PANDAS, Frames
from ._host_limits import free_host_bytes, usable_cores
from ._packing import layout_of

# Waking a thread costs about as much as this many loads.
_STEPS_PER_BLOCK = 50_000
_BLOCKS_PER_THREAD = 16
_ALL_BLOCKS = ctypes.c_int64(2**62)
_ONE_BLOCK = ctypes.c_int64(1)
_Grid = ctypes.c_int64 * 4
_NoBytes = ctypes.c_char * 0


@cache
def host_library() -> ctypes.CDLL:
    spec = find_spec("._host_kernels", __package__)
    if spec is None:
        raise UnavailableError(
            "the CPU kernels were not built, because the install found no C++ compiler; "
            "install g++ or clang++, then reinstall gpucommunity with pip's --no-cache-dir"
        )
    return ctypes.CDLL(spec.origin)


@cache
def _helpers(process: int, count: int) -> ThreadPoolExecutor:
    """Return a pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(count, thread_name_prefix="gpucommunity")


class CPU(Device):
    name = "cpu"
    xp = np

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or usable_cores()
        self.best_batch_bytes = self.threads * 32e6

    @property
    def frames(self) -> Frames:
        return PANDAS

    @property
    def concurrent_blocks(self) -> int:
        return self.threads

    def blocks(self, items: int, *, lanes: int = 1, steps: float = 1, stages: int = 1) -> int:
        worthwhile = max(1, int(items * steps * stages / _STEPS_PER_BLOCK))
        worthwhile -= worthwhile % min(worthwhile, self.threads)
        return min(items, worthwhile, self.threads * _BLOCKS_PER_THREAD)

    def asarray(self, array: Array, dtype: Any = None) -> Array:
        return np.ascontiguousarray(to_host(array), dtype)

    def free_bytes(self) -> int:
        return free_host_bytes()

    def describe(self) -> str:
        return f"{self.threads} threads, {self.free_bytes() / 1e9:.1f} GB free"

    def with_threads(self, most: int) -> Device:
        return CPU(min(most, self.threads))

    def synchronize(self) -> None:
        """Host launches return when they are done."""

    def launch_stages(self, kernel: str, blocks: int, stages: range, /, **arguments: Any) -> None:
        """Wake the threads once for all the stages, which can then be far shorter."""
        arguments["first_stage"] = stages.start
        layout = layout_of(kernel)
        words = layout.filled(layout.blank(), arguments, self._checked_address)
        self._run(kernel, blocks, layout.packed(words), len(stages))

    def _address(self, array: Array) -> int:
        # Three times as quick as NumPy's own way, which matters on a small graph.
        if array.flags.writeable:
            return ctypes.addressof(_NoBytes.from_buffer(array))
        return array.ctypes.data

    def _run(self, kernel: str, blocks: int, words: bytes, stages: int = 1) -> None:
        library = host_library()
        function = getattr(library, kernel)
        function.restype = ctypes.c_bool
        grid = _Grid(0, 0, blocks, stages)
        if blocks == stages == 1:
            function(words, grid, _ONE_BLOCK)
            return

        def assist(busy: Lock) -> None:
            with busy:
                function(words, grid, _ALL_BLOCKS)

        # Locks and not futures, since Ctrl-C inside `submit` loses the future of a running helper.
        helpers = [Lock() for _ in range(min(blocks, self.threads) - 1)]
        try:
            for busy in helpers:
                _helpers(os.getpid(), self.threads - 1).submit(assist, busy)
            # This thread returns to Python between blocks, where Ctrl-C can reach it.
            while function(words, grid, _ONE_BLOCK):
                pass
        finally:
            library.cancel_grid(grid)
            for busy in helpers:
                with busy:  # a helper that starts after this finds no block left
                    pass
