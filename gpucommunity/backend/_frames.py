"""Data frames in either library. Code that uses them keeps to what pandas and cuDF share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ._arrays import Array, is_on_gpu, to_gpu, to_host
from ._libraries import require

Frame: TypeAlias = Any
"""A pandas or cuDF data frame."""

Series: TypeAlias = Any
"""A pandas or cuDF series."""


@dataclass(frozen=True)
class Frames:
    """A data frame library, with the array library that its columns convert to without a copy."""

    module: ModuleType
    xp: ModuleType

    @property
    def name(self) -> str:
        return "pandas" if self.xp is np else "cudf"

    def table(self, columns: Mapping[str, Array | Series]) -> Frame:
        """Build a frame, by position, from arrays on any device and series of either library."""
        return self.module.DataFrame({name: self._column(c) for name, c in columns.items()})

    def _column(self, data: Array | Series) -> Array | Series:
        # A series is slow to make, and a frame needs none for an array.
        column = data if isinstance(data, self.xp.ndarray) else self.series(data)
        # pandas copies what goes into a frame. cuDF does not, so an edit would reach our arrays.
        return column if self.xp is np else column.copy()

    def series(self, data: Array | Series) -> Series:
        """Return an array or series as this library's series, indexed from 0."""
        if not hasattr(data, "reset_index"):
            return self.module.Series(self.beside(data) if is_on_gpu(data) else data)
        return self.adopt(data).reset_index(drop=True)

    def beside(self, array: Array) -> Array:
        """Return an array of any device where this library's columns are."""
        return to_host(array) if self.xp is np else to_gpu(array)

    def adopt(self, data: Frame | Series) -> Frame | Series:
        """Return a frame or series of either library in this one."""
        if isinstance(data, self.module.DataFrame | self.module.Series):
            return data
        return data.to_pandas() if self.xp is np else self.module.from_pandas(data)

    def array(self, column: Series) -> Array:
        """Return numbers as an array, not to be written to. Only floats may be null, as NaN."""
        if (plain := getattr(column.dtype, "numpy_dtype", None)) is not None:
            column = column.astype(plain)  # CuPy knows neither Int64 nor Arrow's types
        return column.to_numpy() if self.xp is np else column.to_cupy()


PANDAS = Frames(pd, np)


@cache
def cudf_frames() -> Frames:
    """Import cuDF. That switches CuPy's allocator for the whole process, so it waits for a need."""
    return Frames(require("cudf"), require("cupy"))
