"""The caller's handle on a sharded graph, and the form in which the workers hold it."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from ...backend import PANDAS, Client, Device, public_call, to_host
from ...errors import InputError
from ...tables import type_name
from .._arrays import EdgeList
from .._graph import Graph
from .._log import EdgeLog
from .._report import ReadReport
from .._rows import check_size
from .._vertices import VertexIndex
from ._tasks import Future, Tasks


class Arcs(NamedTuple):
    """The rows of the vertices from `first`, in host memory. Each edge is an arc in two rows."""

    first: int
    row_length: np.ndarray  # int32
    neighbours: np.ndarray  # int32, sorted in each row
    weight: np.ndarray  # exact, and just one if all are equal
    loops: EdgeList

    @staticmethod
    def of(edges: EdgeList, first: int, last: int) -> "Arcs":
        is_loop = edges.source == edges.destination
        source, neighbours, weight = (column[~is_loop] for column in edges)
        if len(weight) and weight.min() == weight.max():
            weight = weight[:1].copy()
        elif weight.max(initial=0) < 2**24 and (weight.astype(np.float32) == weight).all():
            weight = weight.astype(np.float32)
        row_length = np.diff(source.searchsorted(np.arange(first, last + 1, dtype=np.int32)))
        loops = EdgeList(*(column[is_loop] for column in edges))
        return Arcs(first, row_length.astype(np.int32), neighbours, weight, loops)

    def as_list(self) -> EdgeList:
        vertices = np.arange(self.first, self.first + len(self.row_length), dtype=np.int32)
        weight = np.broadcast_to(self.weight, self.neighbours.shape)
        return EdgeList(vertices.repeat(self.row_length), self.neighbours, weight)


class ShardedGraph:
    """A graph whose edges are on a Dask cluster, for `louvain`, `leiden` and `score`.

    Make one with `read_graph(data, shard=True)`. The cluster holds it for as long as it is in use.

    Attributes
    ----------
    n_edges
        The number of linked pairs.
    report
        A count of all that was merged or dropped on the way in.
    """

    def __init__(
        self,
        client: Client,
        shards: list[Future],
        index: VertexIndex,
        n_edges: int,
        weights: tuple[float, float],
        report: ReadReport,
    ) -> None:
        self._client, self._shards, self.index = client, shards, index
        self.n_edges, self.report = n_edges, report
        self._largest_weight, self._total_weight = weights

    @property
    def n_vertices(self) -> int:
        return len(self.index)

    def summary(self) -> dict[str, Any]:
        """Return the graph's size and what reading did, as plain values."""
        size = {"n_vertices": self.n_vertices, "n_edges": self.n_edges}
        return size | {"input": asdict(self.report)}

    @public_call
    def subgraph(self, partition: Any, communities: int | Iterable[int]) -> Graph:
        """Return the members of some communities and the edges among them, as an ordinary graph.

        Parameters
        ----------
        partition
            A result of `louvain` or `leiden`, or a table of `vertex` and `partition`.
        """
        table = getattr(partition, "vertices", partition)
        if not {"vertex", "partition"} <= {*getattr(table, "columns", ())}:
            raise InputError(
                f"partition is a {type_name(partition)}; pass a result of louvain or leiden, or a "
                "table of vertex and partition"
            )
        wanted: list[Any] = [communities]
        if isinstance(communities, Iterable) and not isinstance(communities, str):
            wanted = [*communities]
        table = PANDAS.adopt(table[table["partition"].isin(wanted)])
        if absent := {*wanted} - {*table["partition"].unique()}:
            raise InputError(f"the partition has no community {absent.pop()!r}; choose another")
        members = np.unique(to_host(self.index.codes_in(table)))
        if len(members) == 0 or members[0] < 0:
            raise InputError("the communities are empty, or have vertices that this graph lacks")
        with Tasks.open(self._client, "Subgraph") as tasks:
            parts = tasks.each(_edges_among, self._shards, tasks.send(members), self.n_vertices)
            check_size(rows=sum(tasks.gather(tasks.map(_count, parts))))
            columns = zip(*tasks.gather(parts), strict=True)
            source, destination, weight = map(np.concatenate, columns)
        log = EdgeLog(
            self.index.take(members),
            source,
            destination,
            weight.astype(np.float64),
            repeats=None,
            time=None,
            listed=[],
            directed=False,
            report=ReadReport(0, weighted=self.report.weighted, undirected=True),
        )
        return log.graph()

    def __reduce__(self) -> Any:
        raise InputError("a sharded graph lives on its cluster; pickle a result or a subgraph")

    def __repr__(self) -> str:
        size = f"{self.n_vertices:,} vertices and {self.n_edges:,} edges"
        return f"<ShardedGraph of {size}, in {len(self._shards):,} shards>"


def _edges_among(arcs: Arcs, members: np.ndarray, n_vertices: int, _: Device) -> EdgeList:
    code = np.full(n_vertices, -1, np.int32)
    code[members] = np.arange(len(members))
    source, destination, weight = map(np.concatenate, zip(arcs.as_list(), arcs.loops, strict=True))
    source, destination = code[source], code[destination]
    is_kept = (source >= 0) & (source <= destination)
    return EdgeList(source[is_kept], destination[is_kept], weight[is_kept])


def _count(edges: EdgeList) -> int:
    return len(edges.source)
