"""From what the caller has to a `Graph`."""

import logging
from collections.abc import Iterable, Iterator
from io import IOBase
from operator import length_hint
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from ..backend import Device, DeviceName, Series, device_of, public_call, select_device
from ..errors import InputError, UnavailableError
from . import _files, _objects, _tables
from ._build import build_graph
from ._graph import Graph
from ._ids import id_series
from ._report import ReadReport
from ._rows import ColumnName, ReadOptions, Rows, check_size

_log = logging.getLogger(__name__)

_BYTES_A_ROW = 80
_BYTES_A_VERTEX = 40


@public_call
def read_graph(
    data: Any,
    *,
    source: ColumnName = None,
    destination: ColumnName = None,
    weight: ColumnName | Literal[False] = None,
    vertices: Iterable[Any] | None = None,
    directed: bool = False,
    missing: Literal["error", "drop"] = "error",
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int | None = None,
    comment: str | None = None,
    encoding: str = "utf-8",
    like: ReadReport | None = None,
    device: DeviceName = "auto",
) -> Graph:
    """Read a table, file, matrix or graph, and sum its repeated and reversed edges.

    Parameters
    ----------
    data
        A pandas, cuDF, polars or Arrow table; a list of pairs or triples; a SciPy or CuPy sparse
        matrix; a networkx or cuGraph graph; or the path of a text edge list, a Parquet file or
        folder, or a GML, GraphML or Matrix Market file.
    source, destination
        The columns of the two ends. Unnamed, they are the only two columns, or those called
        `source` or `src` and `destination`, `target` or `dst`, in any letter case.
    weight
        The column or edge attribute of the weights. Unnamed, it is `weight` if there is one.
        With False, every row weighs 1.
    vertices
        IDs to include even if no row names them.
    directed
        Also keep the directions of the rows, as `Graph.arcs`.
    missing
        Whether a row that lacks an ID or a weight is an error or is dropped.
    separator, decimal, header, skip_lines, comment
        For a text file: the character between fields (" " for any white space), the decimal
        mark, whether a row names the columns, the number of lines above the table, and what
        starts a comment line. Each is worked out from the file unless given. Without a header,
        the columns are named 1, 2, 3 and so on.
    encoding
        The encoding of a text file.
    like
        An earlier graph's `report`. If the data has the columns that it read, they are the default.
    device
        On a GPU with cuDF, the IDs are numbered and the edges merged there.

    Returns
    -------
    Graph
        With `edges` (`source`, `destination`, `weight`: one row a linked pair) and `report`, a
        count of all that was merged or dropped. Its tables are cuDF for cuDF or cuGraph input.

    Examples
    --------
    >>> graph = read_graph([("ann", "bo", 2), ("bo", "ann", 3), ("bo", "cy", 1)])
    >>> graph.edges
      source destination  weight
    0    ann          bo     5.0
    1     bo          cy     1.0
    >>> graph.report.merged_rows
    1
    """
    if missing not in ("error", "drop"):
        raise InputError(f"missing= (--missing) is {missing!r}; choose 'error' or 'drop'")
    on = _device_for_frames(device)
    listed = None if vertices is None else _listed_vertices(vertices)
    options = ReadOptions(
        source=source,
        destination=destination,
        weight=weight,
        directed=directed,
        separator="\t" if separator == "\\t" else separator,
        decimal=decimal,
        header=header,
        skip_lines=skip_lines,
        comment=comment,
        encoding=encoding,
        like=like,
    )
    rows = _rows_of(data, options)
    n_listed = sum(len(ids) for ids in (rows.vertices, listed) if ids is not None)
    _log.info("Reading %d rows with %s", len(rows.source), on.frames.name)
    try:
        return build_graph(
            rows, listed, on.frames, directed=directed, drop_missing=missing == "drop"
        )
    except MemoryError:
        needed = len(rows.source) * _BYTES_A_ROW + n_listed * _BYTES_A_VERTEX
    # Raised out here, once the failed attempt's arrays have been freed.
    raise on.out_of_memory(needed, "reading the graph", "use a device with more memory")


def as_graph(
    graph: Any, device: DeviceName | Device = "auto", like: ReadReport | None = None
) -> Graph:
    """Return a `Graph` as it is, and read anything else: unaided, or as an earlier input was."""
    if isinstance(graph, Graph):
        return graph
    name: Any = device.name if isinstance(device, Device) else device
    return read_graph(graph, missing=like.missing if like else "error", like=like, device=name)


def _device_for_frames(name: DeviceName) -> Device:
    try:
        return select_device(name)
    except UnavailableError:
        if name == "gpu":
            raise
        # The CPU lacks only its compiled kernels, without which reading is only slower.
        return device_of(np.empty(0))


def _listed_vertices(vertices: Any) -> Series:
    is_flat = len(getattr(vertices, "shape", [0])) == 1
    if isinstance(vertices, str | bytes) or not (is_flat and isinstance(vertices, Iterable)):
        raise InputError(f"vertices is a {type(vertices).__name__}; pass a list or column of IDs")
    check_size(vertices=length_hint(vertices))
    return id_series(vertices)


def _rows_of(data: Any, options: ReadOptions) -> Rows:
    if isinstance(data, Graph):
        raise InputError("data is a Graph already; pass it straight to the call that needs it")
    if isinstance(data, str | PathLike):
        return _files.file_rows(Path(expanduser(data)), options)  # noqa: PTH111 (takes any ~name)
    if _is_a(data, "cugraph", "Graph"):
        return _objects.cugraph_rows(data, options)
    if _is_a(data, "pandas", "DataFrame") or _is_a(data, "cudf", "DataFrame"):
        return _tables.frame_rows(data, options)
    if _is_a(data, "networkx", "Graph"):
        return _objects.networkx_rows(data, options)
    if hasattr(data, "tocoo"):
        return _objects.matrix_rows(data, options)
    if _is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return _tables.arrow_rows(pa.table(data), options)
    if isinstance(data, set | Iterator) and not isinstance(data, IOBase):
        data = list(data)
    if isinstance(data, dict):
        return _tables.mapping_rows(data, options)
    if isinstance(data, list | tuple | np.ndarray):
        return _tables.sequence_rows(data, options)
    raise InputError(
        f"cannot read a graph from a {type(data).__name__}; pass a table, a list of edges, a path, "
        "a sparse matrix, or a networkx or cuGraph graph"
    )


def _is_a(data: Any, library: str, name: str) -> bool:
    """Test for a class of a library without importing it."""
    return any(
        kind.__name__ == name and kind.__module__.partition(".")[0] == library
        for kind in type(data).__mro__
    )
