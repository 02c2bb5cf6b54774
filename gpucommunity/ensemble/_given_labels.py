"""Checking and renumbering partitions that the caller made."""

from typing import Any

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, DeviceName, select_device, to_host
from ..errors import InputError
from ..graph import Graph, VertexIndex
from ..partition import number_by_size


def read_labels(
    given: Any, graph: Graph | None, name: DeviceName | Device
) -> tuple[Array, VertexIndex, Device]:
    """Return samples by vertices in our numbering, those vertices, and the device that suits."""
    labels, ids = given, None
    if hasattr(labels, "columns"):
        labels = _in_vertex_order(PANDAS.adopt(labels), graph)
        ids = pd.Series(labels.columns.to_flat_index())
    try:
        table = to_host(labels)
    except ValueError as error:
        raise InputError("the samples differ in length; label every vertex in each") from error
    if table.ndim != 2 or table.size == 0:
        raise InputError(f"labels has shape {table.shape}; pass samples by vertices")
    n_vertices = table.shape[1]
    if graph is None:
        index = VertexIndex(pd.Series(np.arange(n_vertices)) if ids is None else ids, PANDAS)
    elif n_vertices == graph.n_vertices:
        index = graph.index
    else:
        raise InputError(
            f"labels has {n_vertices:,} columns and the graph {graph.n_vertices:,} vertices; "
            "pass one column a vertex"
        )
    if ids is None:
        table = index.to_codes(table)
    device = select_device(name, data=given, passes=n_vertices)
    return (
        number_by_size(
            device.asarray(np.ascontiguousarray(_small_integers(table)), np.int32), device
        ),
        index,
        device,
    )


def _in_vertex_order(labels: pd.DataFrame, graph: Graph | None) -> pd.DataFrame:
    if not labels.columns.is_unique:
        raise InputError("labels names a vertex twice; pass one column a vertex")
    if graph is None:
        return labels
    codes = to_host(graph.index.codes_of(labels.columns.to_flat_index()))
    if not np.array_equal(np.sort(codes), np.arange(graph.n_vertices)):
        raise InputError("the columns of labels are not the graph's IDs; name one for each vertex")
    return labels.iloc[:, np.argsort(codes)]


def _small_integers(table: np.ndarray) -> np.ndarray:
    if table.dtype.kind in "iu" and table.min() >= 0 and table.max() <= table.shape[1]:
        return table
    codes = np.stack([pd.factorize(sample)[0] for sample in table])
    if missing := np.count_nonzero(codes < 0):
        raise InputError(f"labels has {missing:,} missing values; label every vertex")
    return codes
