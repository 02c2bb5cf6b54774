"""cuDF's decimal columns, held here as pandas holds them: as objects."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Decimal128Dtype:
    scale: int
    name = "decimal128"
    kind = "O"


def decimal_type_of(column):
    if column.dtype == object and pd.api.types.infer_dtype(column) == "decimal":
        return Decimal128Dtype(-min(value.as_tuple().exponent for value in column.dropna()))
    return None


def cast(column, dtype):
    if isinstance(dtype, Decimal128Dtype):
        return column.astype(object).map(Decimal)
    if decimal_type_of(column) and dtype == np.int64:  # which wraps around
        return column.map(lambda value: (int(value) + 2**63) % 2**64 - 2**63).astype(np.int64)
    return column.astype(dtype)
