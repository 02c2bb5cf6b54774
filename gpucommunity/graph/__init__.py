"""From tables, files, matrices and other libraries' graphs to a `Graph`."""

from ..tables import TEXT, frames_of, holds_objects, id_series, read_vertex_table
from . import datasets
from ._annotate import annotate
from ._arrays import Adjacency, EdgeList, build_adjacency
from ._build import unite
from ._fingerprint import fingerprint
from ._graph import Graph
from ._log import EdgeLog
from ._merge import sort_with_order
from ._read import as_graph, read_graph, read_log, takes_graph
from ._report import ReadReport, input_lines, listing
from ._vertices import VertexIndex
from .points import POINT_OPTIONS, read_points
from .records import RECORD_OPTIONS, Holdings, RecordGraph, RecordLog, read_records
from .sharded import ShardedGraph

__all__ = [
    "POINT_OPTIONS",
    "RECORD_OPTIONS",
    "TEXT",
    "Adjacency",
    "EdgeList",
    "EdgeLog",
    "Graph",
    "Holdings",
    "ReadReport",
    "RecordGraph",
    "RecordLog",
    "ShardedGraph",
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
    "read_points",
    "read_records",
    "read_vertex_table",
    "sort_with_order",
    "takes_graph",
    "unite",
]
