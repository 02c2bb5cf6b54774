"""Raw kernels: the source's CUDA branch, compiled by g++ and run on simulated lanes."""

import ctypes
import re

import numpy as np
from call_log import recorded

from ._array import ndarray
from ._build import Library

_KERNEL = re.compile(r"^KERNEL\((\w+),[^)]*\)", re.MULTILINE)


def _bytes(argument):
    if isinstance(argument, ndarray):
        argument = np.uint64(argument.data.ptr)
    if np.size(argument) != 1:
        raise TypeError("a NumPy array is passed by value, and only if it has one element")
    return np.asarray(argument).tobytes()


class RawModule:
    @recorded
    def __init__(self, *, code, options=()):
        self._library = Library(_KERNEL.sub(r"\g<0>; LAUNCHER(\1) \g<0>", code))

    @recorded
    def get_function(self, name):
        return RawKernel(name, self._library)


class RawKernel:
    def __init__(self, name, library):
        self.name = name
        self._library = library
        self._launch = getattr(library.functions, f"launch_{name}")
        self._launch.restype = ctypes.c_char_p

    @recorded
    def __call__(self, grid, block, args):
        (blocks,), (lanes,) = grid, block
        if not 0 < blocks < 2**31:
            raise RuntimeError(f"CUDA_ERROR_INVALID_VALUE: a grid of {blocks} blocks")
        words = [_bytes(argument) for argument in args]
        sizes = (ctypes.c_int * len(words))(*map(len, words))
        if fault := self._launch(blocks, lanes, b"".join(words), sizes, len(words)):
            raise RuntimeError(f"{self.name}: {fault.decode()}{self._library.lines_at_fault()}")
