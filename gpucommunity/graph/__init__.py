"""From tables, files, matrices and other libraries' graphs to a `Graph`."""

from . import datasets
from ._arrays import Adjacency, EdgeList
from ._fingerprint import fingerprint
from ._graph import Graph
from ._read import as_graph, read_graph
from ._report import ReadReport
from ._vertices import VertexIndex

__all__ = [
    "Adjacency",
    "EdgeList",
    "Graph",
    "ReadReport",
    "VertexIndex",
    "as_graph",
    "datasets",
    "fingerprint",
    "read_graph",
]
