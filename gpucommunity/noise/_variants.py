"""Drawing variants of a graph (kernels/noise/variants.cu)."""

import math
from dataclasses import dataclass

import numpy as np

from ..backend import BLOCK_LANES, Array, Device, pair_keys, split_keys, to_host, unordered_keys
from ..graph import EdgeList, Graph, ReadReport
from ..modularity import GraphBatch, Groups, contract, plan_grid

_VARIANTS_PER_TASK = 16  # as in kernels/noise/variants.cu
_LEAST_P = 2.0**-30
"""Below this a draw is Poisson to nine digits, and 1 - p would lose them."""


def links_of(graph: Graph, device: Device) -> EdgeList:
    """Return what is drawn, one weight each: a directed graph's arcs, or else the edges."""
    return graph.derived(Graph.arcs_on, device) if graph.directed else graph.edges_on(device)


@dataclass(frozen=True)
class Variants:
    """A batch of variants, as kernels/noise/variants.cuh receives it."""

    graph: Graph
    device: Device
    counts: Array  # float64, variants by links: whole numbers of `unit`, and 0 if dropped
    source: Array  # int32 by link, or variants by links if they moved
    destination: Array
    unit: float
    scale: float

    @staticmethod
    def draw(
        graph: Graph, keys: Array, device: Device, *, p_b: float, unit: float, scale: float
    ) -> "Variants":
        """Draw each link's weight anew and leave its ends where they are."""
        source, destination, weights = links_of(graph, device)
        counts = device.xp.empty((len(keys), len(weights)))
        n_tasks = math.ceil(len(keys) / _VARIANTS_PER_TASK) * len(weights)
        device.launch(
            "draw_bernoulli_counts",
            device.blocks(n_tasks, steps=4 * min(len(keys), _VARIANTS_PER_TASK)),
            keys=keys,
            n_variants=len(keys),
            weights=weights,
            n_links=len(weights),
            unit=unit,
            p=max(p_b, _LEAST_P),
            counts=counts,
        )
        return Variants(graph, device, counts, source, destination, unit, scale)

    @property
    def n_variants(self) -> int:
        return self.counts.shape[0]

    @property
    def n_links(self) -> int:
        return self.counts.shape[1]

    @property
    def moved(self) -> bool:
        return self.source.ndim == 2

    @property
    def ends_stride(self) -> int:
        return self.n_links if self.moved else 0

    def batch(self) -> GraphBatch:
        """Return the variants as undirected graphs, with opposite arcs summed."""
        return self._batch_of_moved() if self.moved else self._batch_in_place()

    def fingerprints(self) -> Array:
        """Return a 64-bit hash of each variant's links and weights."""
        fingerprints = self.device.xp.zeros(self.n_variants, self.device.xp.uint64)
        self._launch_over_links("fingerprint_variants", drawn=self, fingerprints=fingerprints)
        return fingerprints

    def graphs(self) -> list[Graph]:
        """Return each variant on all the original's vertices, in the original's weights."""
        ends = (
            np.broadcast_to(to_host(end), self.counts.shape)
            for end in (self.source, self.destination)
        )
        return [
            self._graph(source[counts > 0], destination[counts > 0], counts[counts > 0] * self.unit)
            for source, destination, counts in zip(*ends, to_host(self.counts), strict=True)
        ]

    def _graph(self, source: Array, destination: Array, weight: Array) -> Graph:
        n_vertices = self.graph.n_vertices
        edges = _summed(unordered_keys(source, destination), weight)
        arcs = _summed(pair_keys(source, destination), weight) if self.graph.directed else None
        report = ReadReport(
            rows=len(source),
            sides=self.graph.report.sides,
            merged_rows=len(source) - len(edges.source),
            self_loops=int(np.count_nonzero(source == destination)),
            isolated_vertices=n_vertices - len(np.union1d(source, destination)),
        )
        return Graph(self.graph.index, edges, report, arcs)

    def _batch_in_place(self) -> GraphBatch:
        graph, device = self.graph, self.device
        weights = device.xp.empty((self.n_variants, graph.n_edges), device.xp.int64)
        self._launch_over_links(
            "sum_links_by_edge",
            drawn=self,
            edge_links=graph.derived(_arcs_by_edge, device) if graph.directed else None,
            n_edges=graph.n_edges,
            edge_weights=weights,
        )
        return GraphBatch.reweighted(graph, weights, device)

    def _batch_of_moved(self) -> GraphBatch:
        device, xp, n_vertices = self.device, self.device.xp, self.graph.n_vertices
        n_rows, n_arcs = self.n_variants * n_vertices, 2 * self.counts.size
        rows = {
            "row_start": xp.empty(n_rows, xp.int64),
            "row_length": xp.zeros(n_rows, xp.int32),
            "strength": xp.zeros(n_rows, xp.int64),
            "neighbours": xp.empty(n_arcs, xp.int32),
            "weights": xp.empty(n_arcs, xp.float32),
        }
        blocks = device.blocks(self.n_variants, lanes=BLOCK_LANES, steps=8 * self.n_links)
        device.launch("fill_rows_from_links", blocks, drawn=self, n_vertices=n_vertices, **rows)
        batch = GraphBatch(
            device,
            vertex_start=xp.arange(self.n_variants + 1, dtype=xp.int64) * n_vertices,
            total=rows["strength"].reshape(-1, n_vertices).sum(axis=1),
            n_arcs=n_arcs,
            **rows,
        )
        if not self.graph.directed:
            return batch
        # Contracting each vertex to itself sums the opposite arcs.
        itself = xp.arange(n_rows, dtype=xp.int32)
        return contract(batch, Groups(itself, batch.vertex_start, batch.row_length))

    def _launch_over_links(self, kernel: str, /, **arguments: object) -> None:
        blocks, graph_blocks = plan_grid(
            self.device, self.n_variants, self.n_links, 4 * self.n_links
        )
        self.device.launch(kernel, blocks, graph_blocks=graph_blocks, **arguments)


def _summed(keys: np.ndarray, weight: np.ndarray) -> EdgeList:
    """Sort links and sum their repeats. No more than two meet, so their order does not matter."""
    distinct, edge = np.unique(keys, return_inverse=True)
    return EdgeList(*split_keys(distinct), np.bincount(edge, weight).astype(np.float64))


def _arcs_by_edge(graph: Graph, device: Device) -> Array:
    """Return, for each edge, its upward and its downward arc, or -1."""
    xp, edges, arcs = device.xp, graph.edges_on(device), links_of(graph, device)
    table = xp.full(2 * graph.n_edges, -1, xp.int32)
    edge = xp.searchsorted(pair_keys(*edges[:2]), unordered_keys(*arcs[:2]))
    table[2 * edge + (arcs.source > arcs.destination)] = xp.arange(len(edge), dtype=xp.int32)
    return table
