"""Finding a graph's vertices in a result."""

import numpy as np

from ..backend import Frame, to_host
from ..errors import InputError
from ..graph import Graph, VertexIndex


def rows_in_result(graph: Graph, vertices: Frame) -> np.ndarray:
    """Return each of the graph's vertices' row in `vertices`, or -1."""
    ours, theirs = graph.index, VertexIndex.from_table(vertices)
    is_alike = not (ours.sides or theirs.sides) and ours.frames is theirs.frames
    if is_alike and ours.ids.dtype == theirs.ids.dtype and ours.ids.equals(theirs.ids):
        return np.arange(len(ours))
    if (rows := to_host(theirs.codes_from(ours))).max() < 0:
        raise InputError(
            "the graph and the result share no vertex; pass the graph that it was found in"
        )
    return rows
