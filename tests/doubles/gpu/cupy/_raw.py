"""Raw kernels: the source's CUDA branch, compiled by g++ and run on simulated lanes."""

import ctypes
import re
from functools import cached_property

import numpy as np
from call_log import recorded

from ._array import ndarray
from ._build import Library
from ._meter import meter

_KERNEL = re.compile(r"^KERNEL\((\w+),.*?^}", re.MULTILINE | re.DOTALL)


def _bytes(argument):
    if isinstance(argument, ndarray):
        argument = np.uint64(argument.data.ptr)
    if np.size(argument) != 1:
        raise TypeError("a NumPy array is passed by value, and only if it has one element")
    return np.asarray(argument).tobytes()


class RawModule:
    substitute = None
    """If set, runs every launch in place of the lanes: a function of name, blocks and bytes."""

    @recorded
    def __init__(self, *, code, options=()):
        self._code = code

    @cached_property
    def _library(self):
        return Library(_KERNEL.sub(r"\g<0> LAUNCHER(\1)", self._code))

    @recorded
    def compile(self):
        if RawModule.substitute is None:
            _ = self._library

    @recorded
    def get_function(self, name):
        return RawKernel(name, self)


class RawKernel:
    def __init__(self, name, module):
        self.name, self._module = name, module

    @recorded
    def __call__(self, grid, block, args):
        (blocks,), (lanes,) = grid, block
        if not 0 < blocks < 2**31:
            raise RuntimeError(f"CUDA_ERROR_INVALID_VALUE: a grid of {blocks} blocks")
        meter.launches[self.name, blocks, lanes] += 1
        words = [_bytes(argument) for argument in args]
        if RawModule.substitute is not None:
            RawModule.substitute(self.name, blocks, b"".join(words))
            return
        library = self._module._library
        launch = getattr(library.functions, f"launch_{self.name}")
        launch.restype = ctypes.c_char_p
        sizes = (ctypes.c_int * len(words))(*map(len, words))
        if fault := launch(blocks, lanes, b"".join(words), sizes, len(words)):
            raise RuntimeError(f"{self.name}: {fault.decode()}{library.lines_at_fault()}")
