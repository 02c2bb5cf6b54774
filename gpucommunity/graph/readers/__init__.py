"""From files and other libraries' objects to `Rows`."""

from collections.abc import Iterator, Sequence
from io import IOBase
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...tables import File, is_a, is_dask, open_files, open_table, paths_in, reading
from .._rows import Rows
from . import _graphs, _matrices, _tables
from ._dask import dask_columns, dask_rows
from ._graph_files import graph_file_rows
from ._options import ReadOptions

__all__ = ["ReadOptions", "as_list_if_stream", "dask_columns", "rows_of", "rows_of_files"]


def as_list_if_stream(data: Any) -> Any:
    """Return a set or an iterator, of edges or of paths, as a list."""
    return [*data] if isinstance(data, set | Iterator) and not isinstance(data, IOBase) else data


def rows_of(data: Any, options: ReadOptions) -> Rows:
    data = as_list_if_stream(data)
    if paths := paths_in(data):
        return rows_of_files(open_files(paths, options), options)
    is_frame = isinstance(data, pd.DataFrame) or is_a(data, "cudf", "DataFrame")
    if is_frame and (rows := _matrices.labelled_matrix_rows(data, options)):
        return rows
    if is_dask(data):
        return dask_rows(data, options)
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


def rows_of_files(files: Sequence[File], options: ReadOptions) -> Rows:
    for file in files:
        with reading(file.place):
            if (rows := graph_file_rows(file, options)) is None:
                continue
            if len(files) > 1:
                raise InputError(f"{str(file.place)!r} holds a graph and no table; read it alone")
            return rows
    return _tables.table_rows(open_table(files, options), options)
