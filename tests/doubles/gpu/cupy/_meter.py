"""Counts what would take time on a card. benchmarks/counts.py says what each count means."""

from collections import Counter

import numpy as np

_NO_WORK = {"empty", "empty_like"}
# CuPy reads a size back from the device in each of these.
_WAIT = {
    *("argwhere", "bincount", "compress", "flatnonzero", "intersect1d", "mask", "nonzero"),
    *("repeat", "setdiff1d", "union1d", "unique"),
}
_BUILT_IN = {"argsort", "copy", "lexsort", "sort", "zeros", "zeros_like"}
_REDUCTIONS = {"all", "any", "argmax", "argmin", "count_nonzero", "max", "mean", "min", "sum"}
_SHORTEST_FOR_CUB = 128


class Meter:
    def __init__(self):
        self.reset()

    def reset(self):
        self.counts, self.launches = Counter(), Counter()
        self.cupy_kernels, self.slow_kernels = set(), set()

    def wait(self, bytes_to_host=0):
        self.counts.update(syncs=1, bytes_to_host=bytes_to_host)

    def array_call(self, name, inputs, result=None):
        """Note work on the device. The inputs and the result are NumPy's."""
        if name in _NO_WORK:
            return
        self.counts["array_calls"] += 1
        if name in _WAIT:
            self.wait(8)
        arrays = [each for each in inputs if isinstance(each, np.ndarray)]
        forms = ((each.dtype.name, each.flags.c_contiguous, each.ndim > 0) for each in arrays)
        kernel = name, str(getattr(result, "dtype", "")), *forms
        if name in _REDUCTIONS:
            if _is_built_in(name, arrays[0], result):
                return
            if arrays[0].size >= _SHORTEST_FOR_CUB * np.size(result):
                self.slow_kernels.add(kernel)
        if name not in _BUILT_IN:
            self.cupy_kernels.add(kernel)


def _is_built_in(reduction, array, result):
    """Whether CuPy comes with this reduction compiled, as in its cuda/cub.pyx."""
    if array.dtype == bool or not array.flags.forc:
        return False
    if reduction in ("sum", "mean"):
        return array.dtype == result.dtype
    return reduction in ("min", "max") or (reduction.startswith("arg") and np.ndim(result) == 0)


meter = Meter()
