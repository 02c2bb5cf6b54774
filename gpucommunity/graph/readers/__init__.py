"""From files and other libraries' objects to `Rows`."""

from collections.abc import Iterator
from io import IOBase
from typing import Any

import numpy as np
import pandas as pd

from ...tables import ColumnName, is_a, open_files, open_table, paths_in, type_name
from .._rows import Rows
from . import _dask, _graphs, _matrices, _tables
from ._columns import choose_columns
from ._files import rows_of_files
from ._options import ReadOptions

__all__ = ["ColumnName", "ReadOptions", "choose_columns", "rows_of", "rows_of_files", "type_name"]


def rows_of(data: Any, options: ReadOptions) -> Rows:
    if isinstance(data, set | Iterator) and not isinstance(data, IOBase):
        data = list(data)
    if paths := paths_in(data):
        return rows_of_files(open_files(paths, options), options)
    is_frame = isinstance(data, pd.DataFrame) or is_a(data, "cudf", "DataFrame")
    if is_frame and (rows := _matrices.labelled_matrix_rows(data, options)):
        return rows
    if is_a(data, "dask", "DataFrame") or is_a(data, "dask_expr", "DataFrame"):
        return _dask.dask_rows(data, options)
    if isinstance(data, np.ndarray) or is_a(data, "cupy", "ndarray"):
        return _tables.array_rows(data, options)
    if is_a(data, "cugraph", "Graph"):
        return _graphs.cugraph_rows(data, options)
    if is_a(data, "networkx", "Graph"):
        return _graphs.network_rows(_graphs.networkx_network(data), options)
    if is_a(data, "igraph", "Graph"):
        return _graphs.igraph_rows(data, options)
    if is_a(data, "anndata", "AnnData") or is_a(data, "mudata", "MuData"):
        return _matrices.anndata_rows(data, options)
    if not is_frame and hasattr(data, "tocoo"):
        return _matrices.matrix_rows(data, options)
    return _tables.table_rows(open_table(data, options), options)
