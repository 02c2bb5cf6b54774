"""A NumPy array behind a wall: it meets host arrays only where CuPy lets it."""

import sys
from types import SimpleNamespace

import numpy as np
from call_log import record, recorded

from ._build import CHECK
from .cuda.memory import card

UNSET_BYTE = 0x5A
"""What `empty` fills an array with."""

_MISSING_KEYWORDS = {"initial", "where", "stable", "like", "sorted", "correction"}
_MISSING_ATTRIBUTES = {"ctypes", "getfield", "resize", "setfield", "setflags", "to_device"}
_HOST_RESULTS = {"item", "tolist", "tobytes"}


def wrap(value):
    """Move a NumPy result to the device. Scalars stay there too, as 0-d arrays."""
    if isinstance(value, np.ndarray | np.generic):
        return ndarray(np.asarray(value))
    if type(value) in (tuple, list):
        return type(value)(map(wrap, value))
    return value


def unwrap(value, *, host_allowed=False):
    if isinstance(value, ndarray):
        return value._host
    if type(value) in (tuple, list):
        return type(value)(unwrap(item, host_allowed=host_allowed) for item in value)
    if type(value) is slice:
        parts = value.start, value.stop, value.step
        return slice(*(None if part is None else int(part) for part in parts))
    is_host_array = hasattr(value, "__array__") and not isinstance(value, np.generic | type)
    if is_host_array and not host_allowed:
        raise TypeError(f"Unsupported type {type(value)}")
    return value


def _is_unset(host):
    return (host.flatten()[:, None].view(np.uint8) == UNSET_BYTE).all(axis=1)


def on_device(name, function, result=wrap):
    """Return a NumPy function as one that takes and gives device arrays only."""

    def call(*args, **kwargs):
        if missing := _MISSING_KEYWORDS.intersection(kwargs):
            raise TypeError(f"{name}() got an unexpected keyword argument {missing.pop()!r}")
        record(name, args, kwargs)
        with np.errstate(all="ignore"):
            return result(function(*unwrap(args), **{k: unwrap(v) for k, v in kwargs.items()}))

    return call


def stably(sort):
    def call(a, axis=-1, kind=None):
        if kind not in (None, "stable"):
            raise ValueError("kind can only be None or 'stable'")
        return sort(a, axis=axis, kind="stable")

    return call


class ndarray:
    __module__ = "cupy"
    __slots__ = ("__weakref__", "_host")
    __hash__ = None

    def __init__(self, host):
        if host.dtype.kind not in "biufc":
            raise ValueError(f"Unsupported dtype {host.dtype}")
        card.hold(host)
        self._host = host

    def __getattr__(self, name):
        if name.startswith("_") or name in _MISSING_ATTRIBUTES:
            raise AttributeError(f"'ndarray' object has no attribute {name!r}")
        found = getattr(self._host, name)
        if not callable(found):
            return wrap(found)
        if name in ("sort", "argsort"):
            found = stably(getattr(np.ndarray, name)).__get__(self._host)
        result = (lambda value: value) if name in _HOST_RESULTS else wrap
        return on_device(f"cupy.ndarray.{name}", found, result)

    @recorded
    def get(self, stream=None, order="C"):
        if CHECK == "hazards" and _is_unset(self._host).any():
            raise RuntimeError("read of unset global memory")
        return self._host.copy(order)

    @recorded
    def set(self, arr):
        if (arr.shape, arr.dtype) != (self.shape, self.dtype):
            raise ValueError("the host array differs in shape or type")
        self._host[...] = arr

    @property
    def data(self):
        return SimpleNamespace(ptr=self._host.ctypes.data)

    @property
    def flags(self):
        names = "c_contiguous", "f_contiguous", "owndata"
        return SimpleNamespace(**{name: getattr(self._host.flags, name) for name in names})

    @property
    def __cuda_array_interface__(self):
        return self._host.__array_interface__

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion to a NumPy array is not allowed. Please use `.get()`")

    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        return getattr(getattr(sys.modules["cupy"], ufunc.__name__), method)(*args, **kwargs)

    def __array_function__(self, function, types, args, kwargs):
        ours = getattr(sys.modules["cupy"], function.__name__, None)
        return NotImplemented if ours is None else ours(*args, **kwargs)

    def __getitem__(self, index):
        return wrap(self._host[unwrap(index, host_allowed=True)])

    def __setitem__(self, index, value):
        if isinstance(value, list | tuple):
            raise TypeError(f"Unsupported type {type(value)}")
        index, value = unwrap(index, host_allowed=True), unwrap(value)
        if isinstance(index, np.ndarray) and index.dtype.kind in "iu" and index.ndim == 1:
            # Of repeated indices any may win, where NumPy's last one does.
            order = np.random.default_rng(0).permutation(len(index))
            value = np.broadcast_to(value, index.shape + self.shape[1:])[order]
            index = index[order]
        self._host[index] = value

    def __iter__(self):
        return map(wrap, self._host)

    def __reduce__(self):
        return ndarray, (self.get(),)

    def __format__(self, spec):
        return format(self._host, spec)


def _operator(name):
    def apply(self, *other):
        if other and hasattr(other[0], "_pandas"):
            return NotImplemented
        if other and isinstance(other[0], list | tuple):
            raise TypeError(f"Unsupported type {type(other[0])}")
        with np.errstate(all="ignore"):
            result = getattr(self._host, name)(*unwrap(other))
        return self if result is self._host else wrap(result)

    return apply


def _conversion(convert):
    return lambda self: convert(self._host)


_BINARY = "add sub mul truediv floordiv mod divmod pow matmul lshift rshift and or xor"
_OTHERS = "eq ne lt le gt ge neg pos abs invert"
for _name in [side + name for name in _BINARY.split() for side in ("", "r", "i")] + _OTHERS.split():
    if hasattr(np.ndarray, f"__{_name}__"):
        setattr(ndarray, f"__{_name}__", _operator(f"__{_name}__"))
for _convert in (bool, int, float, len, str, repr):
    setattr(ndarray, f"__{_convert.__name__}__", _conversion(_convert))
