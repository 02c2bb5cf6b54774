"""pandas objects behind a wall: they meet host data only where cuDF lets them."""

import inspect
from functools import partial
from types import SimpleNamespace

import cupy
import numpy as np
import pandas as pd
from call_log import record

_NEED_ITERATION = {"tolist", "to_list", "iterrows", "itertuples", "iteritems"}
_MISSING = {"array", "infer_objects", "combine_first", "item"}
_HOST_RESULTS = {"columns", "dtypes", "to_dict"}
_TAKE_PANDAS = {"isin", "__setitem__", "assign", "__getitem__", "map", "drop"}
_ANY_ROW_ORDER = {"merge", "join"}
_UNSUPPORTED = {
    "merge": {"indicator", "validate"},
    "sort_values": {"inplace", "key", "kind"},
}
_WRAPPERS = {}


def shuffled(rows):
    return rows.take(np.random.default_rng().permutation(len(rows)))


def _host_view(array):
    """The emulated card's memory is the host's, so pandas can share it as cuDF would."""
    interface = array.__cuda_array_interface__
    view = SimpleNamespace(__array_interface__=interface | {"version": 3}, owner=array)
    return np.asarray(view) if array.size else array.get()


def wrap(value):
    if isinstance(value, np.ndarray):
        return cupy.asarray(value)
    if type(value) is tuple:
        return tuple(map(wrap, value))
    for kind in type(value).__mro__:
        if wrapper := _WRAPPERS.get(kind.__name__):
            return wrapper._around(value)
    return value


def unwrap(value, *, pandas_allowed=False, shared=False):
    inner = partial(unwrap, pandas_allowed=pandas_allowed, shared=shared)
    if isinstance(value, Wrapped):
        return value._pandas
    if isinstance(value, cupy.ndarray):
        return (_host_view(value) if shared else value.get())[()]
    if type(value) in (tuple, list):
        return type(value)(map(inner, value))
    if type(value) is dict:
        return {key: inner(item) for key, item in value.items()}
    if isinstance(value, pd.Series | pd.DataFrame) and not pandas_allowed:
        raise TypeError(f"cuDF cannot use a pandas {type(value).__name__} here")
    return value


def on_device(path, function):
    """Return a pandas function as one that takes and gives cuDF's objects."""
    name = path.rpartition(".")[2]

    def call(*args, **kwargs):
        record(path, args, kwargs)
        if unsupported := _UNSUPPORTED.get(name, set()).intersection(kwargs):
            raise NotImplementedError(f"{path} does not support {unsupported.pop()}")
        if name == "sort_values":
            kwargs["kind"] = "stable"
        args, kwargs = unwrap((args, kwargs), pandas_allowed=name in _TAKE_PANDAS)
        result = function(*args, **kwargs)
        if name in _ANY_ROW_ORDER and not kwargs.get("sort"):
            result = shuffled(result)
            if name == "merge" and not kwargs.get("left_index"):
                result = result.reset_index(drop=True)
        return result if name in _HOST_RESULTS else wrap(result)

    return call


class Wrapped:
    """Forwards to a pandas object. `_path` names the real cuDF class."""

    __hash__ = None

    def __init_subclass__(cls, wraps=(), path=None):
        cls._path = path
        _WRAPPERS.update(dict.fromkeys(wraps, cls))

    @classmethod
    def _around(cls, pandas):
        wrapper = object.__new__(cls)
        vars(wrapper)["_pandas"] = pandas
        return wrapper

    def __getattr__(self, name):
        if name.startswith("_") or name in _MISSING:
            raise AttributeError(f"{self._path} has no attribute {name!r}")
        if name in _NEED_ITERATION:
            return self.__iter__
        found = getattr(self._pandas, name)
        if inspect.ismethod(found):
            return on_device(f"{self._path}.{name}", found)
        if hasattr(type(self._pandas), name) or name == "dtype":
            record(f"{self._path}.{name}")
        return found if name in _HOST_RESULTS else wrap(found)

    def __setattr__(self, name, value):
        setattr(self._pandas, name, unwrap(value))

    def __iter__(self):
        raise TypeError(f"{self._path} is not iterable. Consider `.to_arrow()` or `.to_pandas()`")

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion to a host NumPy array is not allowed")

    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        return wrap(getattr(ufunc, method)(*unwrap(args), **kwargs))


def _forward(name):
    def apply(self, *args):
        args = unwrap(args, pandas_allowed=name in _TAKE_PANDAS)
        return wrap(getattr(self._pandas, name)(*args))

    return apply


_BINARY = "add sub mul truediv floordiv mod pow and or xor"
_OTHERS = "eq ne lt le gt ge neg abs invert len bool contains getitem setitem delitem repr"
for _name in [side + name for name in _BINARY.split() for side in ("", "r")] + _OTHERS.split():
    setattr(Wrapped, f"__{_name}__", _forward(f"__{_name}__"))
