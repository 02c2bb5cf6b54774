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


class CodedGraph(Picklable):
    """What the inner layers use of a `Graph`: its vertices as the codes 0..n-1, and arrays of them.

    `index` has the IDs, `edge_list` and `arc_list` are wherever reading left them, and `sources`
    names the files that were read.
    """

    def __init__(
        self, index: VertexIndex, edges: EdgeList, report: ReadReport, arcs: EdgeList | None = None
    ) -> None:
        self.index = index
        self.report = report
        self.edge_list = edges
        self.arc_list = arcs
        self.sources: list[str] = []
        self._kept: dict[tuple[Callable[..., Any], str], Any] = {}

    @property
    def n_vertices(self) -> int:
        return len(self.index)

    @property
    def n_edges(self) -> int:
        return len(self.edge_list.source)

    def edges_on(self, device: Device) -> EdgeList:
        return self.derived(_edges_on, device)

    def sketch_on(self, device: Device) -> EdgeList:
        """Return the edges or, of a large graph, enough of them for a picture.

        Their ends are the rows of a table of the vertices.
        """
        return self.derived(_sketch_on, device)

    def arcs_on(self, device: Device) -> EdgeList:
        return self._directed_edges().to(device)

    def adjacency_on(self, device: Device, *, keep: bool = True) -> Adjacency:
        return self.derived(_adjacency_on, device, keep=keep)

    def with_weights(self, weights: Array, device: Device) -> "Graph":
        """Return the same edges with other positive weights."""
        graph = Graph(self.index, self.edges_on(device)._replace(weight=weights), self.report)
        graph._kept[_adjacency_on, device.name] = self.adjacency_on(device)
        return graph

    def for_worker(self, device: Device) -> "Graph":
        """Return just the structure, for a worker: no IDs, no report and nothing derived."""
        index: Any = range(self.n_vertices)
        arcs = None if self.arc_list is None else self.arc_list.to(device)
        return Graph(index, self.edge_list.to(device), ReadReport(rows=self.n_edges), arcs)

    def derived(self, build: Callable[[Any, Device], T], device: Device, *, keep: bool = True) -> T:
        """Return `build(self, device)`. Once kept, it is not computed again for that device."""
        key = build, device.name
        built = self._kept[key] if key in self._kept else build(self, device.local)
        if keep:
            self._kept[key] = built
        return built

    def _state(self) -> dict[str, Any]:
        return vars(self) | {"_kept": {}}

    def _directed_edges(self) -> EdgeList:
        if self.arc_list is None:
            raise InputError("this graph has no arcs; read it with directed=True (--directed)")
        return self.arc_list


class Graph(CodedGraph):
    """An undirected weighted graph with its IDs normalised and its repeated edges summed.

    Make one with `read_graph`, and pass it to several calls to read the input only once.

    Attributes
    ----------
    n_vertices, n_edges
        Its size.
    report
        A count of all that was merged or dropped on the way in.
    """

    @property
    def directed(self) -> bool:
        """Whether the graph also keeps its rows' directions, as `arcs`."""
        return self.arc_list is not None

    @property
    @public_call
    def edges(self) -> Frame:
        """One row a linked pair: `source`, `destination` and their summed `weight`.

        With two sides, `source` is of the first and `destination` of the second.
        """
        return self._table(self.edge_list)

    @property
    @public_call
    def arcs(self) -> Frame:
        """As `edges`, with the two directions apart. Needs `directed=True`."""
        return self._table(self._directed_edges())

    def summary(self) -> dict[str, Any]:
        """Return the graph's size and what reading did, as plain values."""
        size = {"n_vertices": self.n_vertices, "n_edges": self.n_edges}
        return size | {"input": asdict(self.report)}

    def __repr__(self) -> str:
        return f"<Graph of {self.n_vertices:,} vertices and {self.n_edges:,} edges>"

    def _table(self, edges: EdgeList) -> Frame:
        return self.index.frames.table(
            {
                "source": self.index.ids_of(edges.source),
                "destination": self.index.ids_of(edges.destination),
                "weight": edges.weight,
            }
        )


def _edges_on(graph: Graph, device: Device) -> EdgeList:
    return graph.edge_list.to(device)


def _sketch_on(graph: Graph, device: Device) -> EdgeList:
    step = graph.n_edges // _SKETCH_EDGES + 1
    *ends, weight = (column[::step].copy() for column in graph.edges_on(device))
    source, destination = map(graph.index.rows_of, ends)
    return EdgeList(source, destination, weight)


def _adjacency_on(graph: Graph, device: Device) -> Adjacency:
    return build_adjacency(graph.edges_on(device), graph.n_vertices, device)
