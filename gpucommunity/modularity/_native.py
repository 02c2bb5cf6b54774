"""Our Louvain: deterministic, and the same code for one large graph or a million small ones.

After Blondel, Guillaume, Lambiotte and Lefebvre, "Fast unfolding of communities in large networks".
The moves on the way down follow Gilbert and Madduri, "GPU-Accelerated Multilevel Graph Clustering:
A Parallel Perspective on Louvain and Leiden", and the refinement Traag, Waltman and van Eck, "From
Louvain to Leiden: guaranteeing well-connected communities".
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Real
from typing import NamedTuple

import numpy as np

from ..backend import Array, to_host
from ..graph import Graph
from ._batch import GraphBatch, most_work_unshared
from ._contraction import connected_groups, contract
from ._score import ModularityTerms, modularity_terms
from ._workspace import Workspace

ROUNDS = 8  # as in kernels/core/rounds.cuh
REFINED_LEVELS = 16
"""Parts that grow slowly are left to Louvain's steps after so many levels."""
_NO_LIMIT = 2**31
_FIRST_STAGES = 32
"""After these the runs say how many they still need: a look waits, and a spare stage is wasted."""


class Effort(NamedTuple):
    """The most sweeps that a level gets, on the way up and on the way down."""

    sweeps_up: int
    sweeps_down: int
    tolerance: float
    """On the way up, a sweep that adds less than this share of its level's gain is the last."""
    least_gain: float
    """So is any sweep that adds less than this to the modularity."""


USUAL = Effort(sweeps_up=8, sweeps_down=4, tolerance=0.25, least_gain=1e-3)
_LEIDEN = USUAL._replace(sweeps_down=1)
PLAIN = Effort(sweeps_up=32, sweeps_down=0, tolerance=0.0, least_gain=3e-5)
"""Louvain as first published: each level runs until no move pays, and is then left as it is."""


class _Runs(NamedTuple):
    keys: Array
    resolution: Array
    start: Array | None
    strengths_bound_links: bool
    most_levels: int
    refined_levels: int
    arcs_a_graph: int
    most_work_unshared: int
    effort: Effort


class _Outcome(NamedTuple):
    labels: Array
    n_groups: Array
    between: Array
    expected: Array


@dataclass(frozen=True)
class Clustering:
    """A partition of every graph in a batch, into connected communities."""

    batch: GraphBatch
    community: Array
    """Int32 by vertex, numbered from 0 in each graph, in order of first vertex."""
    sizes: Array
    """Each graph's number of communities."""
    sums: tuple[Array, Array] | None = None
    """The weight between communities and that expected within, if the run has them exactly."""

    @cached_property
    def terms(self) -> ModularityTerms:
        if self.sums is None:
            return modularity_terms(self.batch, self.community)
        return ModularityTerms.of(self.batch, *self.sums)

    @cached_property
    def n_groups(self) -> int:
        """In all the graphs."""
        return int(to_host(self.sizes).sum())

    @cached_property
    def coarsest(self) -> GraphBatch:
        """The graphs in which each community is one vertex."""
        return contract(self.batch, connected_groups(self.batch, self.community))

    def labels(self) -> Array:
        """Return `community` as graphs by vertices, for graphs of equal size."""
        return self.community.reshape(self.batch.n_graphs, -1)


def cluster(
    batch: GraphBatch,
    keys: Array,
    resolution: float | Array = 1.0,
    *,
    start: Array | None = None,
    max_levels: int | None = None,
    effort: Effort | None = None,
    refine: bool = False,
    tick: Callable[[], None] = lambda: None,
) -> Clustering:
    """Run Louvain on each graph. No graph's answer depends on the others in its batch.

    `keys` (uint64) and `resolution` are by graph. `start` is by vertex, with labels below the
    graph's vertex count. With `max_levels`, the default effort is `PLAIN`. With `refine`,
    this is one iteration of Leiden: a level's groups are parts of its communities, and the next
    level starts from those communities. `tick` follows each wait for the device.
    """
    device, xp = batch.worker, batch.device.xp
    if isinstance(resolution, Real):
        resolution = np.full(batch.n_graphs, resolution, np.float64)
    runs = _Runs(
        keys=device.asarray(keys),
        resolution=device.asarray(resolution, xp.float64),
        start=None if start is None else start.ravel(),
        strengths_bound_links=batch.strengths_bound_links,
        most_levels=max_levels or _NO_LIMIT,
        refined_levels=refine * REFINED_LEVELS,
        arcs_a_graph=batch.n_arcs // batch.n_graphs,
        most_work_unshared=most_work_unshared(batch.n_graphs),
        effort=effort or (PLAIN if max_levels else _LEIDEN if refine else USUAL),
    )
    outcome = _Outcome(
        xp.empty(batch.n_vertices, xp.int32), *xp.zeros((3, batch.n_graphs), xp.int64)
    )
    blocks, graph_blocks = batch.grid(ROUNDS, "cluster_graphs")
    workspace = Workspace.of(batch, blocks // graph_blocks.size, graph_blocks, refine)
    is_shared = graph_blocks.size > 1
    stages = range(_FIRST_STAGES if is_shared else 1)
    while True:
        device.launch_stages(
            "cluster_graphs",
            blocks,
            stages,
            batch=batch,
            graph_blocks=graph_blocks,
            runs=runs,
            workspace=workspace,
            outcome=outcome,
        )
        n_done, words_wanted, stages_needed = to_host(workspace.status).tolist()
        tick()
        if n_done == blocks // graph_blocks.size:
            break
        if words_wanted:
            workspace.grow(words_wanted, batch)
        stages = range(stages.stop, stages_needed if is_shared else stages.stop + 1)
    sums = None if batch.unrounded.n_edges else (outcome.between, outcome.expected)
    return Clustering(batch, outcome.labels, outcome.n_groups, sums)


def nested_levels(
    batch: GraphBatch, key: Array, resolution: float, effort: Effort = PLAIN
) -> Iterator[Array]:
    """Yield the labels of one graph at each level on Louvain's way up, finest first."""
    one_level = partial(cluster, keys=key, resolution=resolution, max_levels=1, effort=effort)
    found = one_level(batch)
    labels = found.community
    while True:
        yield labels
        found = one_level(found.coarsest)
        if found.n_groups == found.batch.n_vertices:
            return
        labels = found.community[labels]


def finish(batch: GraphBatch, community: Array) -> Clustering:
    """Give another engine's partitions our finish: split what is disconnected."""
    groups = connected_groups(batch, community.ravel())
    pieces = groups.group.reshape(batch.n_graphs, -1)
    pieces = (pieces - pieces[:, :1]).ravel()
    sizes = groups.start[1:] - groups.start[:-1]
    return Clustering(batch, pieces, sizes)


def bytes_per_run(graph: Graph) -> int:
    """Return about the most memory that clustering one variant of the graph takes."""
    return 100 * graph.n_vertices + 100 * graph.n_edges + 400
