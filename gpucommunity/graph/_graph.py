"""The graph that every method works on."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from ..backend import Array, Device, Frame, Picklable, public_call
from ..errors import InputError
from ._arrays import Adjacency, EdgeList, build_adjacency
from ._report import ReadReport
from ._vertices import VertexIndex

T = TypeVar("T")

_SKETCH_EDGES = 2**20


class Graph(Picklable):
    """An undirected weighted graph with its IDs normalised and its repeated edges summed.

    Make one with `read_graph`, and pass it to several calls to read the input only once.

    Attributes
    ----------
    report
        A count of all that was merged or dropped on the way in.
    """

    def __init__(
        self, index: VertexIndex, edges: EdgeList, report: ReadReport, arcs: EdgeList | None = None
    ) -> None:
        self._index = index
        self.report = report
        self._edges = edges
        self._arcs = arcs
        self._sources: list[str] = []
        self._kept: dict[tuple[Callable[..., Any], str], Any] = {}

    @property
    def n_vertices(self) -> int:
        return len(self._index)

    @property
    def n_edges(self) -> int:
        return len(self._edges.source)

    @property
    def directed(self) -> bool:
        """Whether the graph also keeps its rows' directions, as `arcs`."""
        return self._arcs is not None

    @property
    @public_call
    def edges(self) -> Frame:
        """One row a linked pair: `source`, `destination` and their summed `weight`.

        With two sides, `source` is of the first and `destination` of the second.
        """
        return self._table(self._edges)

    @property
    @public_call
    def arcs(self) -> Frame:
        """As `edges`, with the two directions apart. Needs `directed=True`."""
        return self._table(self._directed_edges())

    def _edge_list(self, device: Device) -> EdgeList:
        return self._derived(_edges_on, device)

    def _sketch(self, device: Device) -> EdgeList:
        """Return the edges or, of a large graph, enough of them for a picture.

        Their ends are the rows of a table of the vertices.
        """
        return self._derived(_sketch_on, device)

    def _arc_list(self, device: Device) -> EdgeList:
        return self._directed_edges().to(device)

    def _adjacency(self, device: Device, *, keep: bool = True) -> Adjacency:
        return self._derived(_adjacency_on, device, keep=keep)

    def _with_weights(self, weights: Array, device: Device) -> "Graph":
        """Return the same edges with other positive weights."""
        graph = Graph(self._index, self._edge_list(device)._replace(weight=weights), self.report)
        graph._kept[_adjacency_on, device.name] = self._adjacency(device)
        return graph

    def _to(self, device: Device) -> "Graph":
        """Return just the structure, for a worker: no IDs, no report and nothing derived."""
        index: Any = range(self.n_vertices)
        arcs = None if self._arcs is None else self._arcs.to(device)
        return Graph(index, self._edges.to(device), ReadReport(rows=self.n_edges), arcs)

    def summary(self) -> dict[str, Any]:
        """Return the graph's size and what reading did, as plain values."""
        size = {"n_vertices": self.n_vertices, "n_edges": self.n_edges}
        return size | {"input": asdict(self.report)}

    def _derived(
        self, build: Callable[["Graph", Device], T], device: Device, *, keep: bool = True
    ) -> T:
        """Return `build(self, device)`. Once kept, it is not computed again for that device."""
        key = build, device.name
        built = self._kept[key] if key in self._kept else build(self, device.local)
        if keep:
            self._kept[key] = built
        return built

    def _state(self) -> dict[str, Any]:
        return vars(self) | {"_kept": {}}

    def __repr__(self) -> str:
        return f"<Graph of {self.n_vertices:,} vertices and {self.n_edges:,} edges>"

    def _directed_edges(self) -> EdgeList:
        if self._arcs is None:
            raise InputError("this graph has no arcs; read it with directed=True (--directed)")
        return self._arcs

    def _table(self, edges: EdgeList) -> Frame:
        return self._index.frames.table(
            {
                "source": self._index.ids_of(edges.source),
                "destination": self._index.ids_of(edges.destination),
                "weight": edges.weight,
            }
        )


def _edges_on(graph: Graph, device: Device) -> EdgeList:
    return graph._edges.to(device)


def _sketch_on(graph: Graph, device: Device) -> EdgeList:
    step = graph.n_edges // _SKETCH_EDGES + 1
    *ends, weight = (column[::step].copy() for column in graph._edge_list(device))
    source, destination = map(graph._index.rows_of, ends)
    return EdgeList(source, destination, weight)


def _adjacency_on(graph: Graph, device: Device) -> Adjacency:
    return build_adjacency(graph._edge_list(device), graph.n_vertices, device)
