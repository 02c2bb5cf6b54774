"""From files and other libraries' objects to `Rows`."""

from collections.abc import Iterator
from io import IOBase
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError
from .._rows import Rows
from . import _dask, _datasets, _files, _graphs, _matrices, _tables
from ._options import ColumnName, ReadOptions
from ._vertex_tables import read_vertex_table

__all__ = ["ColumnName", "ReadOptions", "read_vertex_table", "rows_of", "type_name"]


def rows_of(data: Any, options: ReadOptions) -> Rows:
    if isinstance(data, set | Iterator) and not isinstance(data, IOBase):
        data = list(data)
    if isinstance(data, str | PathLike):
        return _files.file_rows([data], options)
    if isinstance(data, list | tuple):
        are_paths = data and all(isinstance(item, str | PathLike) for item in data)
        return (_files.file_rows if are_paths else _tables.sequence_rows)(data, options)
    if isinstance(data, pd.DataFrame) or _is_a(data, "cudf", "DataFrame"):
        return _tables.frame_rows(data, options)
    if _is_a(data, "dask", "DataFrame") or _is_a(data, "dask_expr", "DataFrame"):
        return _dask.dask_rows(data, options)
    if isinstance(data, np.ndarray) or _is_a(data, "cupy", "ndarray"):
        return _tables.array_rows(data, options)
    if isinstance(data, dict) and not hasattr(data, "tocoo"):
        return _tables.mapping_rows(data, options)
    if _is_a(data, "cugraph", "Graph"):
        return _graphs.cugraph_rows(data, options)
    if _is_a(data, "networkx", "Graph"):
        return _graphs.network_rows(_graphs.networkx_network(data), options)
    if _is_a(data, "igraph", "Graph"):
        return _graphs.igraph_rows(data, options)
    if _is_a(data, "anndata", "AnnData") or _is_a(data, "mudata", "MuData"):
        return _matrices.anndata_rows(data, options)
    if hasattr(data, "tocoo"):
        return _matrices.matrix_rows(data, options)
    if _is_a(data, "pyarrow", "Dataset"):
        with _files.reading("the dataset", options.encoding):
            return _datasets.dataset_rows(data, options)
    if _is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return _tables.arrow_rows(pa.table(data), options)
    raise InputError(
        f"cannot read a graph from a {type_name(data)}; pass a table, a list of edges, a path or "
        "URL, a matrix, an AnnData, or a networkx, igraph or cuGraph graph"
    )


def type_name(value: object) -> str:
    kind = type(value)
    return f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")


def _is_a(data: Any, library: str, name: str) -> bool:
    """Test for a class of a library without importing it."""
    return any(
        kind.__name__ == name and kind.__module__.partition(".")[0] == library
        for kind in type(data).__mro__
    )
