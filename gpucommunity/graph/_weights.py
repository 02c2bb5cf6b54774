"""From a column of any type to weights."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ..backend import PANDAS, Array, Series
from ..errors import InputError
from ._fields import is_not_number, parse_numbers
from ._ids import frames_of, is_decimal

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}


def as_numbers(column: Series | Array, decimal: str | None) -> tuple[Array, np.ndarray | None]:
    """Return float64, with NaN for a gap, and where there is text that is no number, if any is."""
    if column.dtype.kind in "mMc":
        raise InputError(
            f"the weights are of type {column.dtype}, not real numbers; convert them, or choose "
            "another weight= (--weight)"
        )
    if not hasattr(column, "iloc"):
        return column.astype(np.float64, copy=False), None
    if column.dtype.kind in "biuf" or is_decimal(column):
        return frames_of(column).array(column.astype(np.float64)), None
    values = PANDAS.adopt(column).astype(object)
    if pd.api.types.infer_dtype(values) in _NUMBERS:
        return values.where(values.notna(), np.nan).to_numpy(np.float64), None
    text = values.map(lambda value: str(value).strip(), na_action="ignore").astype(object)
    parsed = parse_numbers(
        pa.chunked_array([pa.array(text, pa.large_string(), from_pandas=True)]), decimal
    )
    if pa.types.is_floating(parsed.type):
        return parsed.to_numpy(), None
    return np.full(len(parsed), np.nan), is_not_number(parsed).to_numpy()
