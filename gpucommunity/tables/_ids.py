"""From IDs of any type to integers or text, in pandas or cuDF."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import PANDAS, Frame, Frames, Series, cudf_frames, to_host
from ..errors import InputError

# Text is held by Arrow, which pandas does unasked from version 3.
TEXT = "string[pyarrow]" if pd.Series([""]).dtype == object else "str"

_SHOWN_DIGITS = 6  # of a long number in a spreadsheet's cell
_SHOWN_IN_FULL_BELOW = 10**11


def frames_of(data: Frame | Series) -> Frames:
    return PANDAS if isinstance(data, pd.DataFrame | pd.Series) else cudf_frames()


def id_series(ids: Any) -> Series:
    """Return any collection of IDs as a series indexed from 0, without changing a value."""
    if isinstance(ids, range):
        return pd.Series(np.arange(ids.start, ids.stop, ids.step))
    if hasattr(ids, "get_loc"):  # an index of either library
        ids = ids.to_series()
    if hasattr(ids, "iloc"):
        return ids.reset_index(drop=True)
    if isinstance(ids, np.ndarray) or hasattr(ids, "__cuda_array_interface__"):
        return pd.Series(to_host(ids))
    return pd.Series(ids.to_pylist() if hasattr(ids, "to_pylist") else list(ids), dtype=object)


def from_arrow(column: pa.ChunkedArray) -> pd.Series:
    """Convert without copying text, and without turning integers beside a null into floats."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(pa.dictionary(pa.int64(), _plain_type(column.type.value_type)))
        column = column.cast(column.type.value_type)
    if getattr(column.type, "extension_name", None) == "arrow.uuid":
        column = _uuids(column.cast(column.type.storage_type))
    try:
        column = column.cast(_plain_type(column.type))
    except pa.ArrowInvalid:
        column = _uuids(column)
    if column.type == pa.large_string():
        return column.to_pandas(types_mapper=lambda _: pd.api.types.pandas_dtype(TEXT))
    if pa.types.is_integer(column.type) and column.null_count:
        return column.to_pandas(types_mapper=pd.ArrowDtype)
    return column.to_pandas()


def to_arrow(column: Series | pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a series or index of either library on the host; a mixture of types as text."""
    if not isinstance(column, pa.ChunkedArray | pd.Series | pd.Index):
        column = column.to_arrow()
    elif not isinstance(column, pa.ChunkedArray):
        try:
            column = pa.array(column)
        except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
            column = pa.array(column.map(str, na_action="ignore"))
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])


def _uuids(column: pa.ChunkedArray) -> pa.ChunkedArray:
    distinct = column.drop_null().unique()
    try:
        spelt = [str(UUID(bytes=value)) for value in distinct.to_pylist()]
    except ValueError:
        raise InputError("a column holds bytes that are not text; use integers or text") from None
    return pa.chunked_array([spelt], pa.large_string()).take(pc.index_in(column, distinct))


def _plain_type(given: pa.DataType) -> pa.DataType:
    # Some Parquet writers store text as bare bytes.
    is_text = given in (pa.string(), pa.string_view(), pa.binary(), pa.large_binary())
    return pa.large_string() if is_text or given == pa.binary(16) else given


def is_blank(column: Series) -> Series:
    """Return where an ID is null or empty text."""
    if column.dtype.name == "category":
        if not is_blank(id_series(column.dtype.categories)).any():
            return column.isna()
        column = _decoded(column)
    if column.dtype == TEXT:
        return column.fillna("") == ""
    if _is_arrow_backed(column):
        return is_blank(from_arrow(to_arrow(column)).set_axis(column.index))
    blank = column.isna()
    return (
        blank | column.isin([""]) if column.dtype.kind in "OU" and not is_decimal(column) else blank
    )


def _is_arrow_backed(column: Series) -> bool:
    """Whether pandas leaves to Arrow a type other than numbers, such as decimals or bytes."""
    is_arrows = isinstance(column, pd.Series) and isinstance(column.dtype, pd.ArrowDtype)
    return is_arrows and column.dtype.kind not in "iuf"


def packed_if_text(column: Series) -> Series:
    """Return Python strings as one block of text, on which all later steps are quicker."""
    is_text = holds_objects(column) and pd.api.types.infer_dtype(column) == "string"
    return column.astype(TEXT) if is_text else column


def is_integer(column: Series) -> bool:
    return column.dtype.kind in "iu"


def is_decimal(column: Series) -> bool:
    return column.dtype.name.startswith("decimal")


def holds_objects(column: Series) -> bool:
    return isinstance(column, pd.Series) and column.dtype == object


def one_type(columns: Sequence[Series], frames: Frames) -> tuple[list[Series], bool]:
    """Return ID columns without blanks in `frames`, as one type of integer or else as text.

    Also return whether any ID that was not text became text.
    """
    plain = [_plain(column) for column in columns]
    dtype = _common_type([column for column in plain if len(column)])
    mixed = dtype is TEXT and any(is_integer(c) or holds_objects(c) for c in plain if len(c))
    return [frames.series(_cast(column, dtype)) for column in plain], mixed


def _decoded(column: Series) -> Series:
    return column.astype(column.dtype.categories.dtype)


def _plain(column: Series) -> Series:
    """Return IDs as integers, as text or, where they are a mixture, as objects."""
    if column.dtype.name == "category":
        column = _decoded(column)
    if len(column) == 0 or column.dtype == TEXT:
        return column
    if _is_arrow_backed(column):
        return _plain(from_arrow(to_arrow(column)))
    if is_decimal(column):
        column = _from_decimals(column)
    if column.dtype.kind == "f":
        return _whole_numbers(column)
    if is_integer(column):
        return _cast(column, _numpy_type(column))
    if column.dtype.kind not in "OU":
        raise InputError(
            f"the IDs are of type {column.dtype}; use integers or text, or choose other columns "
            "with source= (--source) and destination= (--destination)"
        )
    held = pd.api.types.infer_dtype(column) if isinstance(column, pd.Series) else "string"
    if held == "string":
        return column.astype(TEXT)
    if held == "bytes":
        return from_arrow(pa.chunked_array([column], pa.large_binary()))
    return _from_objects(column.astype(object))


def _from_decimals(column: Series) -> Series:
    """Spark and Oracle write integer keys as decimals. Those that int64 holds stay on the GPU."""
    if not isinstance(column, pd.Series) and column.dtype.scale == 0:
        integers = column.astype(np.int64)
        if (integers.astype(column.dtype) == column).all():
            return integers
    return PANDAS.adopt(column).astype(object)


def _from_objects(column: pd.Series) -> pd.Series:
    if pd.api.types.infer_dtype(column) != "integer":
        column = pd.Series([_whole_if_number(value) for value in column], dtype=object)
    inferred = column.infer_objects()
    return inferred if is_integer(inferred) else column


def plain_id(value: Any) -> Any:
    """Return the equal Python value, so that equal IDs have the same text."""
    if type(value) is tuple:
        return tuple(map(plain_id, value))
    if isinstance(value, np.generic):
        value = value.item()
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value


def _whole_if_number(value: Any) -> Any:
    if isinstance(value, dict | list | np.ndarray):
        kind = "mapping" if isinstance(value, dict) else "list"
        raise InputError(f"an ID is a {kind}, not a single value; use integers or text")
    if isinstance(value, float | np.floating):
        if not (float(value).is_integer() and abs(float(value)) < _exact_below(type(value))):
            raise _inexact_id(value)
        return int(value)
    return int(value) if isinstance(value, Decimal) and value == int(value) else plain_id(value)


def _whole_numbers(column: Series) -> Series:
    """Undo what pandas does to integers beside a null, unless that has lost digits."""
    column = column.astype(_numpy_type(column))
    exact = (column.round() == column) & (column.abs() < _exact_below(column.dtype))
    if not exact.all():
        raise _inexact_id(column[~exact].iloc[0])
    column = column.astype(np.int64)
    if column.max() >= _SHOWN_IN_FULL_BELOW:
        refuse_lost_digits(set(PANDAS.adopt(column.iloc[:1000]).tolist()), _SHOWN_DIGITS)
    return column


def refuse_lost_digits(ids: Collection[int], kept: int) -> None:
    """Refuse long IDs that use all the digits a spreadsheet keeps, and have only zeros after."""
    long = [str(id_) for id_ in ids if id_ >= 10**kept]
    used = max((len(digits.rstrip("0")) for digits in long), default=0)
    n_zeros = sum(len(digits) - kept for digits in long)
    if kept - 1 <= used <= kept and n_zeros >= 6:  # which chance gives once in a million times
        raise rounded_id(max(long))


def rounded_id(spelling: str) -> InputError:
    return InputError(
        f"the ID {spelling!r} has lost digits, as a long number does in a spreadsheet, so several "
        "vertices may have become one; export the IDs again in full, as text"
    )


def _exact_below(float_type: Any) -> int:
    return 2 ** (np.finfo(float_type).nmant + 1)


def _inexact_id(value: Any) -> InputError:
    return InputError(
        f"the ID {value} is a float with a fraction or with digits lost; load the IDs as integers "
        "or text, or choose other columns with source= (--source) and destination= (--destination)"
    )


def _numpy_type(column: Series) -> np.dtype:
    return np.dtype(getattr(column.dtype, "numpy_dtype", getattr(column.dtype, "type", None)))


def _common_type(columns: Sequence[Series]) -> Any:
    if not all(map(is_integer, columns)):
        return TEXT
    dtype = np.result_type(*[column.dtype for column in columns] or [np.int64])
    if dtype.kind != "f":
        return dtype
    # NumPy would join signed integers and uint64 as floats, which merges IDs from 2^53 up.
    if all(int(column.min()) >= 0 for column in columns):
        return np.dtype(np.uint64)
    return np.dtype(np.int64) if all(int(column.max()) < 2**63 for column in columns) else TEXT


def _cast(column: Series, dtype: Any) -> Series:
    if column.dtype == dtype:
        return column
    return (column.map(str) if holds_objects(column) else column).astype(dtype)
