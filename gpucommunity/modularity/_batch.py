"""Many weighted graphs side by side, so that one launch serves one graph or a million."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..backend import BLOCK_LANES, Array, Device
from ..graph import Adjacency, EdgeList, Graph
from ._weights import fixed_weights

_MOST_STEPS_FOR_ONE_BLOCK = 2**16
"""One block does this much sooner than several that must wait for each other at every stage."""
_MOST_VERTICES_FOR_A_WARP = 128  # a warp's hash table has room for twice as many


class GraphBlocks(NamedTuple):
    """How many blocks share one graph (kernels/modularity/batch.cuh)."""

    size: int


def most_work_unshared(n_graphs: int) -> int:
    """A stage serves all the graphs of a batch, so with several it pays to share smaller ones."""
    return _MOST_STEPS_FOR_ONE_BLOCK // min(n_graphs, 4)


def plan_grid(
    device: Device, n_graphs: int, rows: float, steps: float, stages: int = 1, kernel: str = ""
) -> tuple[int, GraphBlocks]:
    """Return the blocks in all and for each graph, given its rows and its loads a stage."""
    is_brief = stages > 1 and stages * steps <= most_work_unshared(n_graphs)
    room = device.resident_blocks(kernel) if kernel else device.concurrent_blocks
    if n_graphs < room and rows >= 2 and not is_brief:
        lanes = int(min(max(steps / rows / 2, 4), BLOCK_LANES))
        blocks = device.blocks(int(rows * n_graphs), lanes=lanes, steps=steps / rows, stages=stages)
        if blocks > n_graphs:
            return blocks // n_graphs * n_graphs, GraphBlocks(blocks // n_graphs)
    return device.blocks(n_graphs, lanes=BLOCK_LANES, steps=steps), GraphBlocks(1)


class _Unrounded(NamedTuple):
    """What an exact score is taken from."""

    edges: EdgeList = EdgeList(None, None, None)
    n_edges: int = 0  # or 0, and the arcs serve
    largest: Array = None  # the largest weight, as an array of one
    as_fixed: Array = None  # the same in fixed point


_ARCS = _Unrounded()


class _EdgeWeights(NamedTuple):
    n_edges: int
    weights: Array  # variants by edges, or else by edge for all of them
    is_kept: Array = None  # variants by edges, if the weights are shared


@dataclass(frozen=True)
class GraphBatch:
    """Graphs with their vertices end to end. Weights are positive, in fixed point.

    Neighbours are codes within their own graph. Rows may lie anywhere and in any order, and hold
    no self-loops: a loop only adds twice its weight to its vertex's strength. Arcs keep 24 bits
    of their weights, and strengths all of them.
    """

    device: Device
    vertex_start: Array  # int64, one more than there are graphs
    total: Array  # int64 by graph: the sum of its strengths
    row_start: Array  # int64 by vertex
    row_length: Array  # int32 by vertex
    strength: Array  # int64 by vertex
    neighbours: Array  # int32 by arc
    weights: Array  # float32 by arc, or just one if all are equal
    n_arcs: int  # of all graphs together; an upper bound will do
    largest: int | None = None  # the most vertices in a graph, if the graphs differ
    unrounded: _Unrounded = _ARCS  # if every graph has the same edges, and they differ
    strengths_bound_links: bool = True  # False if they count vertices, and not weight

    @property
    def n_graphs(self) -> int:
        return len(self.total)

    @property
    def n_vertices(self) -> int:
        return len(self.strength)

    @property
    def weight_mask(self) -> int:
        """An arc's weight is `weights[arc & weight_mask]`."""
        return 0 if len(self.weights) == 1 else -1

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
        return graph.derived(_own_batch, device)

    @staticmethod
    def reweighted(graph: Graph, edge_weights: Array, device: Device) -> "GraphBatch":
        """Return a variant of the graph for each row of fixed-point weights. Zero drops an edge."""
        weights = _EdgeWeights(graph.n_edges, edge_weights)
        return _fill_rows(graph, graph.adjacency_on(device), len(edge_weights), weights, device)

    @staticmethod
    def masked(graph: Graph, is_kept: Array, device: Device) -> "GraphBatch":
        """Return a variant of the graph for each row of `is_kept`, which is by edge."""
        own = graph.derived(fixed_weights, device, keep=False)
        weights = _EdgeWeights(graph.n_edges, own, is_kept)
        return _fill_rows(graph, graph.adjacency_on(device), len(is_kept), weights, device)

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

    def within(self, community: Array) -> "GraphBatch":
        """Return the batch without the arcs between communities. Strengths stay as they are."""
        xp = self.device.xp
        rows = replace(
            self,
            row_length=xp.empty_like(self.row_length),
            neighbours=xp.empty_like(self.neighbours),
            weights=xp.empty_like(self.weights) if self.weight_mask else None,
            unrounded=_ARCS,
        )
        self.launch("keep_inside_arcs", community=community, rows=rows)
        return rows if self.weight_mask else replace(rows, weights=self.weights)

    def grid(self, stages: int = 1, kernel: str = "") -> tuple[int, GraphBlocks]:
        """Return the grid for a pass over the rows in so many stages."""
        rows, arcs = (count / self.n_graphs / stages for count in (self.n_vertices, self.n_arcs))
        return plan_grid(self.worker, self.n_graphs, rows, 4 * rows + arcs, stages, kernel)

    def launch(self, kernel: str, /, **arguments: Any) -> None:
        """Run a kernel that passes once over the rows of `batch`."""
        blocks, graph_blocks = self._one_pass
        self.worker.launch(kernel, blocks, batch=self, graph_blocks=graph_blocks, **arguments)

    def launch_stages(self, kernel: str, stages: range, /, **arguments: Any) -> None:
        blocks, graph_blocks = self._one_pass
        self.worker.launch_stages(
            kernel, blocks, stages, batch=self, graph_blocks=graph_blocks, **arguments
        )

    @cached_property
    def _one_pass(self) -> tuple[int, GraphBlocks]:
        return self.grid()


def _own_batch(graph: Graph, device: Device) -> GraphBatch:
    # Louvain alone never reads the adjacency's edge numbers again, so they need not stay.
    adjacency = graph.adjacency_on(device, keep=False)
    weights = _EdgeWeights(graph.n_edges, fixed_weights(graph, device))
    batch = _fill_rows(graph, adjacency, 1, weights, device)
    if graph.n_edges == 0:
        return batch
    edges, n_edges = graph.edges_on(device), graph.n_edges if len(batch.weights) > 1 else 0
    largest = (own.max(keepdims=True) for own in (edges.weight, weights.weights))
    return replace(batch, unrounded=_Unrounded(edges, n_edges, *largest))


def _fill_rows(
    graph: Graph, adjacency: Adjacency, n_graphs: int, weight_of: _EdgeWeights, device: Device
) -> GraphBatch:
    xp, weights = device.xp, weight_of.weights
    n_rows, n_arcs = n_graphs * graph.n_vertices, n_graphs * len(adjacency.neighbours)
    same_rows = weights.ndim == 1 and weight_of.is_kept is None
    are_equal = weights.ndim == 1 and n_arcs > 0 and graph.derived(_has_equal_weights, device)
    batch = GraphBatch(
        device,
        vertex_start=xp.arange(0, n_rows + 1, graph.n_vertices, dtype=xp.int64),
        total=xp.zeros(n_graphs, xp.int64),
        row_start=xp.empty(n_rows, xp.int64),
        row_length=xp.empty(n_rows, xp.int32),
        strength=xp.empty(n_rows, xp.int64),
        neighbours=adjacency.neighbours if same_rows else xp.empty(n_arcs, xp.int32),
        weights=weights[:1].astype(xp.float32) if are_equal else xp.empty(n_arcs, xp.float32),
        n_arcs=n_arcs,
    )
    rows = replace(batch, neighbours=None) if same_rows else batch
    rows = replace(rows, weights=None) if are_equal else rows
    shared = {"weight_of": weight_of, "rows": rows}
    batch.launch("fill_rows", adjacency=adjacency, **shared)
    if len(adjacency.neighbours) < 2 * graph.n_edges:
        batch.launch("add_loops", edges=graph.edges_on(device), **shared)
    return batch


def _has_equal_weights(graph: Graph, device: Device) -> bool:
    weight = graph.edges_on(device).weight
    return weight.min().item() == weight.max().item()
