"""Many weighted graphs side by side, so that one launch serves one graph or a million."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..backend import BLOCK_LANES, Array, Device
from ..graph import Adjacency, Graph
from ._weights import fixed_weights


class Crew(NamedTuple):
    """How many blocks share one graph (kernels/modularity/batch.cuh)."""

    size: int


def plan_crews(
    device: Device, n_graphs: int, rows: float, steps: float, stages: int = 1
) -> tuple[int, Crew]:
    """Return a grid size and its crews, for graphs of so many rows and loads each."""
    if n_graphs >= device.concurrent_blocks or rows < 2:
        return device.blocks(n_graphs, lanes=BLOCK_LANES, steps=steps), Crew(1)
    steps_per_row = steps / rows
    lanes = int(min(max(steps_per_row / 4, 4), BLOCK_LANES))
    blocks = device.blocks(int(rows * n_graphs), lanes=lanes, steps=steps_per_row, stages=stages)
    if blocks <= n_graphs:
        return device.blocks(n_graphs, lanes=BLOCK_LANES, steps=steps), Crew(1)
    return blocks // n_graphs * n_graphs, Crew(blocks // n_graphs)


@dataclass(frozen=True)
class GraphBatch:
    """Graphs with their vertices end to end. Weights are positive, in fixed point.

    Neighbours are codes within their own graph. Rows may lie anywhere and in any order, and hold
    no self-loops: a loop only adds twice its weight to its vertex's strength.
    """

    device: Device
    vertex_start: Array  # int64, one more than there are graphs
    total: Array  # int64 by graph: the sum of its strengths
    row_start: Array  # int64 by vertex
    row_length: Array  # int32 by vertex
    strength: Array  # int64 by vertex
    neighbours: Array  # int32 by arc
    weights: Array  # int64 by arc
    n_arcs: int  # of all graphs together; an upper bound will do

    @property
    def n_graphs(self) -> int:
        return len(self.total)

    @property
    def n_vertices(self) -> int:
        return len(self.strength)

    @cached_property
    def sizes(self) -> Array:
        """Each graph's vertex count."""
        return self.vertex_start[1:] - self.vertex_start[:-1]

    @property
    def most_vertices(self) -> int | Array:
        return self.n_vertices if self.n_graphs == 1 else self.sizes.max()

    @staticmethod
    def of(graph: Graph, device: Device) -> "GraphBatch":
        """Return the batch that holds just this graph, with its own weights."""
        return graph._derived(_own_batch, device)

    @staticmethod
    def reweighted(graph: Graph, edge_weights: Array, device: Device) -> "GraphBatch":
        """Return a variant of the graph for each row of fixed-point weights. Zero drops an edge."""
        return _weigh_rows(graph, graph._adjacency(device), edge_weights, device)

    def repeated(self, count: int) -> "GraphBatch":
        """Return a batch of one graph so many times over. The copies share their arcs."""
        xp = self.device.xp
        return replace(
            self,
            vertex_start=xp.arange(count + 1, dtype=xp.int64) * self.n_vertices,
            total=xp.tile(self.total, count),
            row_start=xp.tile(self.row_start, count),
            row_length=xp.tile(self.row_length, count),
            strength=xp.tile(self.strength, count),
            n_arcs=self.n_arcs * count,
        )

    def own_codes(self) -> Array:
        """Return each vertex's code within its graph."""
        xp = self.device.xp
        vertices = xp.arange(self.n_vertices, dtype=xp.int32)
        if self.n_graphs == 1:
            return vertices
        return vertices - self.for_each_vertex(self.vertex_start[:-1].astype(xp.int32))

    def for_each_vertex(self, by_graph: Array) -> Array:
        """Return, for each vertex, the value of its graph."""
        if self.n_graphs == 1:
            return by_graph
        spread = self.device.xp.empty(self.n_vertices, self.device.xp.int32)
        self.launch("spread_over_vertices", by_graph=by_graph, by_vertex=spread)
        return spread

    def crews(self, share: float = 1, stages: int = 1) -> tuple[int, Crew]:
        """Return the grid for a pass over this share of the rows, split into so many stages."""
        share /= self.n_graphs * stages
        rows, arcs = share * self.n_vertices, share * self.n_arcs
        return plan_crews(self.device, self.n_graphs, rows, 4 * rows + arcs, stages)

    def launch(self, kernel: str, /, **arguments: Any) -> None:
        """Run a kernel that passes once over the rows of `batch`."""
        blocks, crew = self.crews()
        self.device.launch(kernel, blocks, batch=self, crew=crew, **arguments)


def _own_batch(graph: Graph, device: Device) -> GraphBatch:
    # Louvain alone never reads the adjacency's edge numbers again, so they need not stay.
    adjacency = graph._adjacency(device, keep=False)
    return _weigh_rows(graph, adjacency, fixed_weights(graph, device)[None], device)


def _weigh_rows(
    graph: Graph, adjacency: Adjacency, edge_weights: Array, device: Device
) -> GraphBatch:
    xp, n_vertices = device.xp, graph.n_vertices
    n_graphs, n_edges = edge_weights.shape
    n_arcs = len(adjacency.neighbours)
    same_rows = n_graphs == 1 and int(xp.count_nonzero(edge_weights)) == n_edges
    copies = xp.arange(n_graphs + 1, dtype=xp.int64)
    batch = GraphBatch(
        device,
        vertex_start=copies * n_vertices,
        total=2 * edge_weights.sum(axis=1),
        row_start=(copies[:-1, None] * n_arcs + adjacency.offsets[:-1]).ravel(),
        row_length=xp.empty(n_graphs * n_vertices, xp.int32),
        strength=xp.empty(n_graphs * n_vertices, xp.int64),
        neighbours=adjacency.neighbours if same_rows else xp.empty(n_graphs * n_arcs, xp.int32),
        weights=xp.empty(n_graphs * n_arcs, xp.int64),
        n_arcs=n_graphs * n_arcs,
    )
    batch.launch(
        "fill_rows",
        adjacency=adjacency,
        edge_weights=edge_weights,
        n_edges=n_edges,
        row_length=batch.row_length,
        strength=batch.strength,
        neighbours=None if same_rows else batch.neighbours,
        weights=batch.weights,
    )
    if n_arcs < 2 * n_edges:
        edges = graph._edge_list(device)
        loops = xp.flatnonzero(edges.source == edges.destination)
        strength = batch.strength.reshape(n_graphs, n_vertices)
        strength[:, edges.source[loops]] += 2 * edge_weights[:, loops]
    return batch
