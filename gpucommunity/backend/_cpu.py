"""The CPU: the kernels' host build, called through ctypes (kernels/host.cpp)."""

import ctypes
import os
from functools import cache
from importlib.util import find_spec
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
_NoBytes = ctypes.c_char * 0


class _Grid(ctypes.Structure):
    _fields_ = (
        ("kernel", ctypes.c_void_p),
        ("words", ctypes.c_char_p),
        ("n_blocks", ctypes.c_int64),
        ("n_stages", ctypes.c_int64),
        ("n_threads", ctypes.c_int64),
        ("progress", ctypes.c_int64 * 139),
    )


@cache
def host_library() -> ctypes.CDLL:
    spec = find_spec("._host_kernels", __package__)
    if spec is None:
        raise UnavailableError(
            "the CPU kernels were not built, because the install found no C++ compiler; "
            "install g++ or clang++, then reinstall gpucommunity with pip's --no-cache-dir"
        )
    try:
        return ctypes.CDLL(spec.origin)
    except OSError as error:  # such as a wheel that was built for a newer C library
        raise UnavailableError(
            f"the CPU kernels do not load ({error}); install gpucommunity from source here"
        ) from error


class _Runner:
    """A library's kernels, and threads to run them."""

    def __init__(self, library: ctypes.CDLL) -> None:
        library.new_helpers.restype, library.run_grid.restype = ctypes.c_void_p, ctypes.c_bool
        self._library, self._helpers = library, ctypes.c_void_p(library.new_helpers())
        self._address = cache(lambda kernel: ctypes.cast(library[kernel], ctypes.c_void_p))

    def run(self, kernel: str, words: bytes, blocks: int, stages: int, threads: int) -> None:
        grid = ctypes.byref(_Grid(self._address(kernel), words, blocks, stages, threads))
        try:
            while not self._library.run_grid(grid, self._helpers):
                pass
        except BaseException:
            self._library.close_grid(grid, self._helpers)
            raise


@cache
def _runner(process: int, library: ctypes.CDLL) -> _Runner:
    """Return one for each process, since threads do not survive a fork."""
    return _Runner(library)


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
        if blocks > 0:
            runner = _runner(os.getpid(), host_library())
            runner.run(kernel, words, blocks, stages, min(blocks, self.threads))
