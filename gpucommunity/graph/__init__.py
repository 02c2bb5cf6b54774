"""From tables, files, matrices and other libraries' graphs to a `Graph`."""

from . import datasets
from ._annotate import annotate
from ._arrays import Adjacency, EdgeList, build_adjacency
from ._build import unite
from ._fields import MISSING_WORDS
from ._fingerprint import fingerprint
from ._graph import Graph
from ._ids import TEXT, frames_of, holds_objects, id_series
from ._log import EdgeLog
from ._read import as_graph, read_graph, read_log, takes_graph
from ._report import ReadReport, input_lines, listing
from ._vertices import VertexIndex
from .readers import read_vertex_table

__all__ = [
    "MISSING_WORDS",
    "TEXT",
    "Adjacency",
    "EdgeList",
    "EdgeLog",
    "Graph",
    "ReadReport",
    "VertexIndex",
    "annotate",
    "as_graph",
    "build_adjacency",
    "datasets",
    "fingerprint",
    "frames_of",
    "holds_objects",
    "id_series",
    "input_lines",
    "listing",
    "read_graph",
    "read_log",
    "read_vertex_table",
    "takes_graph",
    "unite",
]
