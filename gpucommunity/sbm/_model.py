"""The graph as the block model sees it, with the tables that its kernels look up."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..backend import Array, Device, any_true, pair_keys
from ..errors import InputError
from ..graph import Adjacency, EdgeList, Graph

Weights: TypeAlias = Literal["ignore", "counts"]

FIXED_ONE = 2**26  # as in kernels/sbm/model.cuh
_LONGEST_TABLE = 2**20
_MOST_ENDS = 2**31 - 2
_HUB_DEGREE, _HUB_TIMES_THE_MEAN = 16, 3


class Hubs(NamedTuple):
    """The vertices whose rows would keep a GPU's other lanes waiting, if one lane walked them."""

    vertices: Array  # int32
    n_hubs: int
    least_degree: int


def find_hubs(adjacency: Adjacency, device: Device) -> Hubs:
    xp, degree = device.xp, adjacency.offsets[1:] - adjacency.offsets[:-1]
    least = max(_HUB_DEGREE, _HUB_TIMES_THE_MEAN * len(adjacency.neighbours) // len(degree))
    vertices = xp.flatnonzero(degree >= least).astype(xp.int32)
    return Hubs(vertices, len(vertices), least)


class Bundles(NamedTuple):
    """Fixed sets of vertices that a chain may move as one. They overlap, and any sets are valid."""

    offsets: Array  # int64, one more than there are bundles
    members: Array  # int32
    n_bundles: int


_NO_BUNDLES = Bundles(None, None, 0)


@dataclass(frozen=True, eq=False)
class Model:
    """See kernels/sbm/model.cuh."""

    device: Device
    adjacency: Adjacency
    hubs: Hubs
    arc_counts: Array | None  # int32, `ways` for each neighbour
    loops: Array  # int32 by vertex
    log_factorials: Array  # int64, in fixed point
    size_terms: Array  # float32, four for each size of group
    n_vertices: int
    ways: int
    """1 for edges, and 2 for arcs, which either leave a vertex or arrive at it."""
    density: float
    bundles: Bundles = _NO_BUNDLES

    @property
    def n_log_factorials(self) -> int:
        return len(self.log_factorials)

    @property
    def sweep_cost(self) -> int:
        """The vertices and arcs that one sweep passes over."""
        return self.n_vertices + len(self.adjacency.neighbours)

    def for_worker(self, device: Device) -> "Model":
        def moved(array: Array | None) -> Array | None:
            return None if array is None else device.asarray(array)

        offsets, neighbours, _ = self.adjacency
        return replace(
            self,
            device=device,
            adjacency=Adjacency(moved(offsets), moved(neighbours), edges=None),
            hubs=self.hubs._replace(vertices=moved(self.hubs.vertices)),
            arc_counts=moved(self.arc_counts),
            loops=moved(self.loops),
            log_factorials=moved(self.log_factorials),
            size_terms=moved(self.size_terms),
            bundles=self.bundles._replace(
                offsets=moved(self.bundles.offsets), members=moved(self.bundles.members)
            ),
        )


def build_model(graph: Graph, weights: Weights, device: Device) -> Model:
    xp, n = device.xp, graph.n_vertices
    if n < 3:
        raise InputError(f"the block model needs 3 vertices or more, and the graph has {n}")
    links, adjacency, ways = _links(graph, device), graph.adjacency_on(device), 1 + graph.directed
    counted = weights == "counts" and has_weights(graph, device)
    if counted and any_true(links.weight != xp.rint(links.weight)):
        raise InputError("weights='counts' needs whole numbers; round them, or pass 'ignore'")
    n_links = float(links.weight.sum()) if counted else len(links.weight)
    if 2 * n_links + n > _MOST_ENDS:
        raise InputError(
            f"the graph counts {n_links:.3g} edges and the block model takes up to "
            f"{(_MOST_ENDS - n) // 2:,}; scale the weights down, or pass weights='ignore'"
        )
    counts = links.weight.astype(xp.int32) if counted else xp.ones(len(links.weight), xp.int32)
    loops = xp.zeros(n, xp.int32)
    is_loop = xp.flatnonzero(links.source == links.destination)
    loops[links.source[is_loop]] = counts[is_loop]
    if graph.directed:
        arc_counts = _both_ways(graph, links._replace(weight=counts), device)
    else:
        arc_counts = counts[adjacency.edges] if counted else None
    density = 2 * n_links / ways / n**2
    return Model(
        device,
        adjacency,
        find_hubs(adjacency, device),
        arc_counts,
        loops,
        log_factorials=device.asarray(_log_factorial_table(2 * int(n_links) + n + 1)),
        size_terms=device.asarray(_size_terms(n, density * ways)),
        n_vertices=n,
        ways=ways,
        density=density,
    )


def has_weights(graph: Graph, device: Device) -> bool:
    return any_true(_links(graph, device).weight != 1)


def _links(graph: Graph, device: Device) -> EdgeList:
    return graph.arcs_on(device) if graph.directed else graph.edges_on(device)


def _both_ways(graph: Graph, arcs: EdgeList, device: Device) -> Array:
    """Return, for each neighbour in the adjacency, the count of arcs to it and of those from it."""
    xp, edges, adjacency = device.xp, graph.edges_on(device), graph.adjacency_on(device)
    owners = edges.source[adjacency.edges] - adjacency.neighbours
    owners += edges.destination[adjacency.edges]
    entries, counts = pair_keys(owners, adjacency.neighbours), xp.zeros((len(owners), 2), xp.int32)
    no_loop = xp.flatnonzero(arcs.source != arcs.destination)
    source, destination, count = (column[no_loop] for column in arcs)
    counts[xp.searchsorted(entries, pair_keys(source, destination)), 0] = count
    counts[xp.searchsorted(entries, pair_keys(destination, source)), 1] = count
    return counts


def paper_scores(score: np.ndarray, k: np.ndarray, n_vertices: int) -> np.ndarray:
    """Return the log of the paper's Eq. 7, whose prior has n^-k where ours has k! (n-2)^-k."""
    return score - _log_factorials(k.max() + 1)[k] + k * np.log1p(-2 / n_vertices)


def _log_factorials(count: int) -> np.ndarray:
    from scipy.special import gammaln

    return gammaln(np.arange(count) + 1.0)


def _log_factorial_table(needed: int) -> np.ndarray:
    return np.rint(_log_factorials(min(needed, _LONGEST_TABLE)) * FIXED_ONE).astype(np.int64)


def _size_terms(n_vertices: int, density: float) -> np.ndarray:
    """Return, for each size, the logarithms that `Model::joining` needs to add one vertex.

    `density` is the links expected between two vertices, both ways together.
    """
    size = np.arange(n_vertices, dtype=np.float64)
    terms = np.zeros((n_vertices, 4), np.float32)
    terms[1:, 0] = np.log1p(1 / size[1:])
    terms[:, 1] = np.log1p(size)
    terms[:, 2] = np.log1p(density * (size + 0.5) / (1 + density * size**2 / 2))
    terms[:, 3] = np.log1p(density * (size + 1) ** 2 / 2)
    return terms
