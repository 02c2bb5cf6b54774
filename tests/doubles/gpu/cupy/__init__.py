"""A stand-in for CuPy: NumPy's functions on walled-in arrays, but for the differences below."""

import numpy as _np
from call_log import recorded as _recorded

from . import cuda
from ._array import UNSET_BYTE as _UNSET_BYTE
from ._array import ndarray
from ._array import on_device as _on_device
from ._array import stably as _stably
from ._array import unwrap as _unwrap
from ._meter import meter as _meter
from ._raw import RawKernel, RawModule
from .cuda.memory import card as _card

__all__ = ["RawKernel", "RawModule", "cuda", "ndarray"]
__version__ = "14.0.1"

_MISSING = {
    *("block", "errstate", "geomspace", "histogram_bin_edges", "insert", "nanpercentile"),
    *("nanquantile", "object_", "seterr", "spacing", "str_", "unstack", "vecdot", "random"),
}
_TAKE_NO_ARRAY = {"arange", "linspace", "eye", "identity", "tri", "triu_indices", "tril_indices"}
_TAKE_SEQUENCES = {"concatenate", "stack", "hstack", "vstack", "column_stack", "ravel_multi_index"}
_HOST_RESULTS = {"result_type", "can_cast", "shape", "ndim", "size", "isscalar", "issubdtype"}
_UFUNC_METHODS = {
    "at": {"add", "maximum", "minimum", "bitwise_and", "bitwise_or", "bitwise_xor"},
    "reduce": {"add", "multiply", "maximum", "minimum"},
    "accumulate": {"add", "multiply"},
}


def __getattr__(name):
    if name.startswith("_") or name in _MISSING or not hasattr(_np, name):
        raise AttributeError(f"module 'cupy' has no attribute {name!r}")
    found = _DIFFERENT.get(name, getattr(_np, name))
    if isinstance(found, _np.ufunc):
        found = _Ufunc(found)
    elif name in _HOST_RESULTS:
        found = _on_device(f"cupy.{name}", found, lambda value: value)
    elif callable(found) and not isinstance(found, type):
        found = _function(name, found)
    globals()[name] = found
    return found


def _function(name, function):
    call = _on_device(f"cupy.{name}", function)

    def checked(*args, **kwargs):
        first = args[0] if args else None
        if name in ("empty", "zeros", "ones", "full"):
            # A 0-d device array is no size, since it has no __index__.
            shape = first if isinstance(first, tuple | list) else [kwargs.get("shape", first)]
            if _np.prod([size.__index__() for size in shape], dtype=float) > _card.total:
                raise cuda.memory.OutOfMemoryError(f"Out of memory allocating {shape}")
        elif name not in _TAKE_NO_ARRAY | _TAKE_SEQUENCES and isinstance(first, list | tuple):
            raise TypeError(f"cupy.{name} needs an array, not {type(first)}")
        return call(*args, **kwargs)

    return checked


class _Ufunc:
    def __init__(self, ufunc):
        self._ufunc = ufunc
        self._call = _function(ufunc.__name__, ufunc)

    def __call__(self, *args, **kwargs):
        return self._call(*args, **kwargs)

    def __getattr__(self, method):
        name, found = self._ufunc.__name__, getattr(self._ufunc, method)
        if method != "outer" and name not in _UFUNC_METHODS.get(method, ()):
            raise NotImplementedError(f"`cupy_{name}.{method}` is not supported yet")
        return _on_device(f"cupy.{name}.{method}", _atomic(found) if method == "at" else found)


def _atomic(at):
    def call(a, indices, b):
        if a.itemsize < 4 or a.dtype == _np.int64:  # the latter until CuPy 14.1
            raise TypeError(f"ufunc.at does not support {a.dtype}")
        at(a, indices, b)

    return call


def _poisoned(make):
    def call(*args, **kwargs):
        array = make(*args, **kwargs)
        array.ravel("K").view(_np.uint8).fill(_UNSET_BYTE)
        return array

    return call


def _bincount(x, weights=None, minlength=0):
    if x.size == 0:
        raise ValueError("zero-size array to reduction operation CUPY_MAX which has no identity")
    if weights is None and (n_bins := max(x.max() + 1, minlength)) > 2**16:
        raise RuntimeError(f"CUB's histogram would keep hundreds of copies of {n_bins:,} bins")
    # Weights are added by atomics, in any order.
    order = _np.random.default_rng().permutation(len(x))
    return _np.bincount(x[order], None if weights is None else weights[order], minlength)


def _searchsorted(a, v, side="left", sorter=None):
    if not isinstance(v, _np.ndarray | int | float):
        raise NotImplementedError("Only python scalars or ndarrays are supported for v")
    return _np.searchsorted(a, v, side, sorter)


_DIFFERENT = {
    "argsort": _stably(_np.argsort),
    "bincount": _bincount,
    "count_nonzero": lambda a, axis=None: _np.asarray(_np.count_nonzero(a, axis)),
    "empty": _poisoned(_np.empty),
    "empty_like": _poisoned(_np.empty_like),
    "searchsorted": _searchsorted,
    "sort": _stably(_np.sort),
}


@_recorded
def asarray(a, dtype=None, order=None):
    if hasattr(a, "to_cupy") and hasattr(a, "__cuda_array_interface__"):
        a = a.to_cupy()
    if isinstance(a, ndarray):
        host = _np.asarray(a._host, dtype, order)
        if host is a._host:
            return a
        _meter.array_call("astype", [a._host], host)
        return ndarray(host)
    return ndarray(_np.array(_unwrap(a, host_allowed=True), dtype, order=order or "K"))


@_recorded
def array(obj, dtype=None):
    return asarray(obj, dtype).copy()


@_recorded
def asnumpy(a):
    return a.get() if isinstance(a, ndarray) else _np.asarray(a)


@_recorded
def get_default_memory_pool():
    return cuda.memory.default_pool
