"""The planted-partition model that `detect` fits (kernels/planted/model.cuh).

Links fall at a Poisson rate times the product of the ends' degrees: one rate between communities
and one inside each, as in Zhang and Peixoto, "Statistical inference of assortative community
structures". A link's weight is a mark, with one distribution inside and another between.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..backend import BLOCK_LANES, Array, Device, to_host
from ..graph import Adjacency, EdgeList, Graph
from ..modularity import plan_grid
from ..partition import number_by_size

STRONG_EVIDENCE = 3.0
"""In nats: odds of 20 to 1."""
EVIDENCE_UNIT, _MOST_BINS = 1 / 256, 12  # as in kernels/planted/model.cuh
_NO_FOLD = 14


@dataclass(frozen=True, eq=False)
class Links:
    """A graph's edges, with their weights in bins of about equal counts. Loops play no part."""

    device: Device
    edges: EdgeList
    adjacency: Adjacency
    bounds: Array
    """The heaviest weight of each bin but the last."""
    edge_marks: Array
    """uint8: an edge's bin, plus 16 times the fold that hides it."""

    @staticmethod
    def of(graph: Graph, device: Device) -> "Links":
        return graph.derived(_binned, device)

    def hiding(self, folds: Array) -> "Links":
        return replace(self, edge_marks=self.edge_marks | folds << 4)

    @cached_property
    def marks(self) -> Array:
        return self.edge_marks.take(self.adjacency.edges)

    @property
    def n_vertices(self) -> int:
        return len(self.adjacency.offsets) - 1

    @property
    def n_bins(self) -> int:
        return len(self.bounds) + 1


def _binned(graph: Graph, device: Device) -> Links:
    xp, edges = device.xp, graph.edges_on(device)
    ordered = xp.sort(edges.weight.take(xp.flatnonzero(edges.source != edges.destination)))
    n_bins = min(max(int(len(ordered) ** (1 / 3) / 2), 2), _MOST_BINS) if len(ordered) else 0
    places = np.arange(1, n_bins + 1) * (len(ordered) - 1) // max(n_bins, 1)
    bounds = device.asarray(np.unique(to_host(ordered.take(device.asarray(places))))[:-1])
    bins = xp.searchsorted(bounds, edges.weight).astype(xp.uint8)
    return Links(device, edges, graph.adjacency_on(device), bounds, bins)


class Totals(NamedTuple):
    """Host arrays by run. The first three leave out the vertices that have no link."""

    n_links: Array
    n_vertices: Array
    n_communities: Array
    n_labels: Array
    rate_between: Array
    nats_saved: Array
    """How much shorter the graph's description is with these communities than with none."""


class Fit:
    """The model, fitted to each row of labels below `width`. Rates are multiples of chance.

    Row i does not see the links of fold `first_fold + i`.
    """

    def __init__(self, links: Links, labels: Array, width: int, first_fold: int = _NO_FOLD) -> None:
        device, xp = links.device, links.device.xp
        self.links, self.labels, self.width, self.first_fold = links, labels, width, first_fold
        self.n_runs = len(labels)
        self.degree = xp.empty(labels.shape, xp.int32)
        self.size, self.volume, self.inside = xp.zeros((3, self.n_runs, width), xp.int64)
        self.by_bin = xp.zeros((self.n_runs, 2 * _MOST_BINS), xp.int64)
        self.affinity = xp.empty((self.n_runs, width), xp.float32)
        """By community, the log odds of belonging to it that one link to it brings."""
        self.crowding = xp.empty((self.n_runs, width), xp.float32)
        """By community, the extra links that a member expects, per degree and unit of volume."""
        self.bin_evidence = xp.zeros((self.n_runs, _MOST_BINS), xp.int64)
        """By weight bin, the log odds that a link's weight adds to its being inside."""
        self.totals = xp.empty((self.n_runs, len(Totals._fields)), xp.float64)
        self.launch("measure_communities")
        blocks = device.blocks(self.n_runs, lanes=BLOCK_LANES, steps=100 * width)
        device.launch("fit_rates", blocks, links=links, fits=self)

    @staticmethod
    def of(links: Links, labels: Array) -> "Fit":
        """Fit one partition, numbered from 0, to all the links."""
        return Fit(links, labels[None].copy(), int(labels.max()) + 1)

    @cached_property
    def whole(self) -> Totals:
        return Totals(*to_host(self.totals).T)

    def refitted(self, labels: Array) -> "Fit":
        """Fit labels that use none but this fit's communities, after closing their gaps."""
        labels = number_by_size(labels, self.links.device, self.width)
        return Fit(self.links, labels, int(self.whole.n_labels.max()), self.first_fold)

    def grid(self, stages: int = 1) -> tuple[int, Any]:
        """Return the grid for a pass over every run's rows, in so many stages."""
        rows, arcs = self.links.n_vertices / stages, len(self.links.marks) / stages
        return plan_grid(self.links.device, self.n_runs, rows, 8 * rows + arcs, stages)

    def launch(self, kernel: str, /, **arguments: Any) -> None:
        blocks, graph_blocks = self.grid()
        self.links.device.launch(
            kernel, blocks, links=self.links, fits=self, graph_blocks=graph_blocks, **arguments
        )
