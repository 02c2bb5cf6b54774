"""A NumPy array behind a wall: it meets host arrays only where CuPy lets it."""

import sys
from types import SimpleNamespace

import numpy as np
from call_log import record, recorded

from ._build import CHECK
from ._meter import meter
from .cuda.memory import hold

UNSET_BYTE = 0x5A
"""What `empty` fills an array with."""

_MISSING_KEYWORDS = {"initial", "where", "stable", "like", "sorted", "correction"}
_MISSING_ATTRIBUTES = {"ctypes", "getfield", "resize", "setfield", "setflags", "to_device"}
_HOST_RESULTS = {"item", "tolist", "tobytes"}
_MAY_GIVE_VIEWS = {
    *("ascontiguousarray", "astype", "atleast_1d", "broadcast_to", "expand_dims", "flip"),
    *("ravel", "reshape", "squeeze", "swapaxes", "transpose", "view"),
}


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


def _count(name, inputs, found):
    """Note a call as work, unless it only gave a view."""
    is_array = isinstance(found, np.ndarray)
    arrays = (each for each in inputs if isinstance(each, np.ndarray))
    if name not in _MAY_GIVE_VIEWS or not any(is_array and _same(found, a) for a in arrays):
        meter.array_call(name, inputs, found)


def _same(view, array):
    return view is array or (view.base is not None and view.base is _owner_of(array))


def _owner_of(array):
    return array if array.base is None else array.base


def _kind_of(index):
    """Return how CuPy works with an index: by a mask, by other arrays, or as a view (None)."""
    parts = index if type(index) is tuple else [index]
    kinds = {np.asarray(part).dtype.kind for part in parts if isinstance(part, np.ndarray | list)}
    return "mask" if "b" in kinds else "take" if kinds else None


def on_device(name, function, result=wrap, owner=None):
    """Return a NumPy function as one that takes and gives device arrays only."""

    def call(*args, **kwargs):
        if missing := _MISSING_KEYWORDS.intersection(kwargs):
            raise TypeError(f"{name}() got an unexpected keyword argument {missing.pop()!r}")
        record(name, args, kwargs)
        args, kwargs = unwrap(args), {key: unwrap(value) for key, value in kwargs.items()}
        with np.errstate(all="ignore"):
            found = function(*args, **kwargs)
        if result is wrap:
            _count(name.removeprefix("cupy.").removeprefix("ndarray."), [owner, *args], found)
        elif owner is not None:
            meter.wait(owner.nbytes)
        return result(found)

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
        hold(host)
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
        return on_device(f"cupy.ndarray.{name}", found, result, self._host)

    @recorded
    def get(self, stream=None, order="C"):
        if CHECK == "hazards" and _is_unset(self._host).any():
            raise RuntimeError("read of unset global memory")
        meter.wait(self._host.nbytes)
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
        index = unwrap(index, host_allowed=True)
        found = self._host[index]
        if kind := _kind_of(index):
            meter.array_call(kind, [self._host, index], found)
        elif isinstance(found, np.generic):  # CuPy gives a view of one element too
            found = self._host[(*index, ...) if type(index) is tuple else (index, ...)]
        return wrap(found)

    def __setitem__(self, index, value):
        if isinstance(value, list | tuple):
            raise TypeError(f"Unsupported type {type(value)}")
        index, value = unwrap(index, host_allowed=True), unwrap(value)
        waits = _kind_of(index) == "mask" and np.ndim(value) > 0
        meter.array_call("mask" if waits else "put", [self._host, index, value])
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
        operation = name.strip("_")
        if operation[0] in "ir" and operation[1:] in _BINARY.split():
            operation = operation[1:]
        meter.array_call(operation, [self._host, *unwrap(other)], result)
        return self if result is self._host else wrap(result)

    return apply


def _conversion(convert):
    def call(self):
        if convert is not len:
            meter.wait(self._host.nbytes)
        return convert(self._host)

    return call


_BINARY = "add sub mul truediv floordiv mod divmod pow matmul lshift rshift and or xor"
_OTHERS = "eq ne lt le gt ge neg pos abs invert"
for _name in [side + name for name in _BINARY.split() for side in ("", "r", "i")] + _OTHERS.split():
    if hasattr(np.ndarray, f"__{_name}__"):
        setattr(ndarray, f"__{_name}__", _operator(f"__{_name}__"))
for _convert in (bool, int, float, len, str, repr):
    setattr(ndarray, f"__{_convert.__name__}__", _conversion(_convert))
