"""A stand-in for cuDF: pandas, with no promise of row order and no quiet way to the host."""

import inspect
from contextlib import contextmanager
from unittest.mock import patch
from zoneinfo import ZoneInfo

import cupy
import numpy as np
import pandas as pd
import pyarrow as pa
from call_log import record, recorded
from rmm.allocators.cupy import rmm_cupy_allocator

from ._decimals import cast, decimal_type_of
from ._files import read_csv as read_csv
from ._files import read_parquet as read_parquet
from ._wrapped import Wrapped, on_device, shuffled, unwrap, wrap

__version__ = "26.10.0"

_FUNCTIONS = {"concat", "factorize", "merge", "to_numeric"}
_OPTIONS = {"mode.pandas_compatible": False}  # cudf.pandas turns it on
MOST_CHARACTERS = 2**31 - 1  # of `code_points`; a test may lower it

cupy.cuda.set_allocator(rmm_cupy_allocator)


def __getattr__(name):
    if name not in _FUNCTIONS:
        raise AttributeError(f"the stand-in for cuDF has no attribute {name!r}")
    return on_device(f"cudf.{name}", getattr(pd, name))


@recorded
def from_pandas(obj):
    if not isinstance(obj, pd.DataFrame | pd.Series | pd.Index):
        raise TypeError(f"from_pandas unsupported for object of type {type(obj).__name__}")
    return wrap(_storable(obj.copy()))


@contextmanager
def option_context(name, value):
    with patch.dict(_OPTIONS, {name: value}):
        yield


def _storable(data):
    is_table = isinstance(data, pd.DataFrame)
    if is_table and not data.columns.is_unique:
        raise ValueError("Duplicate column names are not allowed")
    for column in [data[name] for name in data] if is_table else [data]:
        if column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
            raise TypeError("Cannot create column with mixed types")
        if (zone := getattr(column.dtype, "tz", None)) and not isinstance(zone, ZoneInfo):
            _check_zone(zone)
    return data


def _check_zone(zone):
    if _OPTIONS["mode.pandas_compatible"]:
        raise NotImplementedError(f"{zone} must be a ZoneInfo object in pandas_compatible mode")
    has_a_name = getattr(zone, "zone", None) or getattr(zone, "_filename", None)
    if not has_a_name and zone.tzname(None) != "UTC":
        raise NotImplementedError(f"cudf does not support {zone}")


class _Data(Wrapped):
    """What frames, series and indexes share."""

    def __init__(self, *args, **kwargs):
        record(self._path, args, kwargs)
        # cuDF wraps the memory of a CuPy array, and of another column, without a copy.
        args, kwargs = unwrap((args, kwargs), pandas_allowed=True, shared=True)
        made = getattr(pd, type(self).__name__)(*args, **{"copy": False} | kwargs)
        vars(self)["_pandas"] = _storable(made)

    def __reduce__(self):
        return from_pandas, (self._pandas,)

    def _record(self, method, **kwargs):
        record(f"{self._path}.{method}", (), kwargs)

    def to_pandas(self):
        self._record("to_pandas")
        return self._pandas.copy()

    def to_numpy(self, *args, **kwargs):
        record(f"{self._path}.to_numpy", args, kwargs)
        return self._pandas.to_numpy(*args, **kwargs).copy()

    def to_cupy(self, *args, **kwargs):
        record(f"{self._path}.to_cupy", args, kwargs)
        if hasattr(dtype := getattr(self._pandas, "dtype", None), "numpy_dtype"):
            raise TypeError(f"Cannot interpret {dtype!r} as a data type")
        host = self._pandas.to_numpy(*args, **kwargs)
        if host.dtype.kind not in "biuf":
            raise TypeError(f"CuPy does not support {host.dtype} values")
        return cupy.asarray(host)

    @property
    def values(self):
        return self.to_cupy()


class _Column(_Data):
    @classmethod
    def from_arrow(cls, array):
        record(f"{cls._path}.from_arrow", [array])
        return cls(array.to_pandas())

    def to_arrow(self):
        self._record("to_arrow")
        return pa.array(self._pandas)

    @property
    def __cuda_array_interface__(self):
        if self._pandas.dtype.kind not in "biuf":
            raise AttributeError("only number columns have __cuda_array_interface__")
        vars(self)["_exported"] = self.to_cupy()  # which must outlive this call
        return self._exported.__cuda_array_interface__


class _Groupable(_Data):
    def groupby(self, *args, **kwargs):
        record(f"{self._path}.groupby", args, kwargs)
        args, kwargs = unwrap((args, {"sort": False} | kwargs))
        return wrap(self._pandas.groupby(*args, **kwargs))

    def value_counts(self, **kwargs):
        self._record("value_counts", **kwargs)
        counts = shuffled(self._pandas.value_counts(**kwargs))
        by_count = counts.sort_values(ascending=kwargs.get("ascending", False), kind="stable")
        return wrap(by_count if kwargs.get("sort", True) else counts)


class DataFrame(_Groupable, wraps=["DataFrame"], path="cudf.DataFrame"):
    @classmethod
    def from_arrow(cls, table):
        record("cudf.DataFrame.from_arrow", [table])
        return cls(table.to_pandas())

    def to_arrow(self, preserve_index=None):
        self._record("to_arrow", preserve_index=preserve_index)
        return pa.Table.from_pandas(self._pandas, preserve_index=preserve_index)

    def __iter__(self):
        return iter(self._pandas)

    def items(self):
        return ((name, self[name]) for name in self)


class Series(_Column, _Groupable, wraps=["Series"], path="cudf.Series"):
    @property
    def dtype(self):
        record("cudf.Series.dtype")
        return decimal_type_of(self._pandas) or self._pandas.dtype

    def astype(self, dtype):
        record("cudf.Series.astype", [dtype])
        return wrap(cast(self._pandas, dtype))

    def unique(self):
        self._record("unique")
        return Series(self._pandas.unique(), name=self.name)

    def items(self):
        return iter(self)


class Index(_Column, wraps=["Index"], path="cudf.Index"):
    pass


class _GroupBy(Wrapped):
    _KEEP_ROWS = frozenset({"cumcount", "cumsum", "cummax", "cummin", "transform", "rank", "shift"})

    def __getattr__(self, name):
        found = getattr(self._pandas, name)
        if not inspect.ismethod(found) or self._pandas.sort or name in self._KEEP_ROWS:
            return super().__getattr__(name)

        def in_any_order(*args, **kwargs):
            result = found(*args, **kwargs)
            if name == "ngroup":
                return result.map(np.random.default_rng().permutation(self._pandas.ngroups).item)
            result = shuffled(result)
            return result if self._pandas.as_index else result.reset_index(drop=True)

        return on_device(f"{self._path}.{name}", in_any_order)


class _FrameGroups(
    _GroupBy, wraps=["DataFrameGroupBy"], path="cudf.core.groupby.groupby.DataFrameGroupBy"
):
    pass


class _SeriesGroups(
    _GroupBy, wraps=["SeriesGroupBy"], path="cudf.core.groupby.groupby.SeriesGroupBy"
):
    pass


class _Strings(Wrapped, wraps=["StringMethods"], path="cudf.core.accessors.string.StringMethods"):
    def byte_count(self):
        record(f"{self._path}.byte_count", ())
        return Series([len(text.encode()) for text in self._pandas._data], dtype="int32")

    def code_points(self):
        """Not Unicode's numbers: each character's UTF-8 bytes, as one number."""
        record(f"{self._path}.code_points", ())
        points = [int.from_bytes(char.encode()) for text in self._pandas._data for char in text]
        if len(points) > MOST_CHARACTERS:
            raise SystemExit("cuDF sums the lengths in int32, and would write out of bounds")
        return Series(np.array(points, np.uint32).view(np.int32))


class _Categories(
    Wrapped,
    wraps=["CategoricalAccessor"],
    path="cudf.core.accessors.categorical.CategoricalAccessor",
):
    pass


class _Indexer(Wrapped, wraps=["_LocationIndexer", "_ScalarAccessIndexer"]):
    pass
