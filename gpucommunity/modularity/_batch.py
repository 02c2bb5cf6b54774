"""Many weighted graphs side by side, so that one launch serves one graph or a million."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..backend import BLOCK_LANES, Array, Device
from ..graph import Adjacency, Graph
from ._weights import fixed_weights

_MOST_STEPS_FOR_ONE_BLOCK = 2**16
"""One block does this much sooner than several that must wait for each other at every stage."""
_MOST_VERTICES_FOR_A_WARP = 128  # a warp's tally has room for twice as many


class Crew(NamedTuple):
    """How many blocks share one graph (kernels/modularity/batch.cuh)."""

    size: int


def plan_crews(
    device: Device, n_graphs: int, rows: float, steps: float, stages: int = 1, share: float = 1
) -> tuple[int, Crew]:
    """Return a grid size and its crews, for graphs of so many rows and loads each a stage.

    `share` is the part of those loads that is expected to be made.
    """
    is_brief = stages > 1 and stages * steps * share <= _MOST_STEPS_FOR_ONE_BLOCK
    if n_graphs < device.concurrent_blocks and rows >= 2 and not is_brief:
        lanes = int(min(max(steps / rows / 2, 4), BLOCK_LANES))
        blocks = device.blocks(
            int(rows * n_graphs), lanes=lanes, steps=share * steps / rows, stages=stages
        )
        if blocks > n_graphs:
            return blocks // n_graphs * n_graphs, Crew(blocks // n_graphs)
    return device.blocks(n_graphs, lanes=BLOCK_LANES, steps=share * steps), Crew(1)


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
    largest: int | None = None  # the most vertices in a graph, if the graphs differ

    @property
    def n_graphs(self) -> int:
        return len(self.total)

    @property
    def n_vertices(self) -> int:
        return len(self.strength)

    @property
    def most_vertices(self) -> int:
        return self.largest or self.n_vertices // self.n_graphs

    @cached_property
    def worker(self) -> Device:
        """The device as it runs these graphs: with a warp for each, if they are many and tiny."""
        are_many = self.n_graphs >= self.device.concurrent_blocks
        are_tiny = self.most_vertices <= _MOST_VERTICES_FOR_A_WARP
        return self.device.narrow if are_many and are_tiny else self.device

    @staticmethod
    def of(graph: Graph, device: Device) -> "GraphBatch":
        """Return the batch that holds just this graph, with its own weights."""
        return graph._derived(_own_batch, device)

    @staticmethod
    def reweighted(graph: Graph, edge_weights: Array, device: Device) -> "GraphBatch":
        """Return a variant of the graph for each row of fixed-point weights. Zero drops an edge."""
        keeps_all = len(edge_weights) == 1 and edge_weights.size > 0 and bool(edge_weights.min())
        return _weigh_rows(graph, graph._adjacency(device), edge_weights, keeps_all, device)

    def repeated(self, count: int) -> "GraphBatch":
        """Return a batch of one graph so many times over. The copies share their arcs."""
        xp = self.device.xp
        return replace(
            self,
            vertex_start=xp.arange(0, count * self.n_vertices + 1, self.n_vertices, dtype=xp.int64),
            total=xp.tile(self.total, count),
            row_start=xp.tile(self.row_start, count),
            row_length=xp.tile(self.row_length, count),
            strength=xp.tile(self.strength, count),
            n_arcs=self.n_arcs * count,
        )

    def crews(
        self, stages: int = 1, share: float = 1, n_graphs: int | None = None
    ) -> tuple[int, Crew]:
        """Return the grid for a pass in so many stages, over a share of some graphs' rows."""
        rows, arcs = (count / self.n_graphs / stages for count in (self.n_vertices, self.n_arcs))
        steps = 4 * rows + arcs
        share += rows / 8 / steps  # finding the rows that take part
        return plan_crews(self.worker, n_graphs or self.n_graphs, rows, steps, stages, share)

    def crews_of_one(self, passes: float) -> int:
        """Return the grid in which no graph is shared, for so many passes over the rows."""
        steps = passes * (4 * self.n_vertices + self.n_arcs) / self.n_graphs
        return self.worker.blocks(self.n_graphs, lanes=BLOCK_LANES, steps=steps)

    def launch(self, kernel: str, /, **arguments: Any) -> None:
        """Run a kernel that passes once over the rows of `batch`."""
        blocks, crew = self._one_pass
        self.worker.launch(kernel, blocks, batch=self, crew=crew, **arguments)

    def launch_stages(self, kernel: str, stages: range, /, **arguments: Any) -> None:
        blocks, crew = self._one_pass
        self.worker.launch_stages(kernel, blocks, stages, batch=self, crew=crew, **arguments)

    @cached_property
    def _one_pass(self) -> tuple[int, Crew]:
        return self.crews()


def _own_batch(graph: Graph, device: Device) -> GraphBatch:
    # Louvain alone never reads the adjacency's edge numbers again, so they need not stay.
    adjacency = graph._adjacency(device, keep=False)
    return _weigh_rows(graph, adjacency, fixed_weights(graph, device)[None], True, device)


def _weigh_rows(
    graph: Graph, adjacency: Adjacency, edge_weights: Array, same_rows: bool, device: Device
) -> GraphBatch:
    xp, (n_graphs, n_edges) = device.xp, edge_weights.shape
    n_rows, n_arcs = n_graphs * graph.n_vertices, n_graphs * len(adjacency.neighbours)
    batch = GraphBatch(
        device,
        vertex_start=xp.arange(0, n_rows + 1, graph.n_vertices, dtype=xp.int64),
        total=xp.zeros(n_graphs, xp.int64),
        row_start=xp.empty(n_rows, xp.int64),
        row_length=xp.empty(n_rows, xp.int32),
        strength=xp.empty(n_rows, xp.int64),
        neighbours=adjacency.neighbours if same_rows else xp.empty(n_arcs, xp.int32),
        weights=xp.empty(n_arcs, xp.int64),
        n_arcs=n_arcs,
    )
    rows = replace(batch, neighbours=None) if same_rows else batch
    shared = {"edge_weights": edge_weights, "n_edges": n_edges, "rows": rows}
    batch.launch("fill_rows", adjacency=adjacency, **shared)
    if len(adjacency.neighbours) < 2 * n_edges:
        batch.launch("add_loops", edges=graph._edge_list(device), **shared)
    return batch
