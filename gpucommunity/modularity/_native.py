"""Our Louvain: deterministic, and the same code for one large graph or a million small ones.

After Blondel, Guillaume, Lambiotte and Lefebvre, "Fast unfolding of communities in large networks".
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, islice
from numbers import Real

import numpy as np

from ..backend import Array
from ..graph import Graph
from ._batch import GraphBatch
from ._contraction import connected_groups, contract
from ._moves import move_vertices
from ._score import ModularityTerms, modularity_terms


@dataclass(frozen=True)
class Clustering:
    """Nested partitions of every graph in a batch. Each community at each level is connected."""

    merges: list[Array]
    """For each level, the group that each vertex of the level below joined."""
    group_starts: list[Array]
    n_groups: int
    """Of the last level, in all the graphs."""
    terms: ModularityTerms
    """Of the last level."""
    coarsest: GraphBatch
    """The graphs in which each group of the last level is one vertex."""

    @property
    def n_levels(self) -> int:
        return len(self.merges)

    def labels(self, level: int = -1) -> Array:
        """Return graphs by vertices, int32, numbered from 0 in order of first vertex."""
        level %= self.n_levels
        groups = self.merges[level]
        for merge in reversed(self.merges[:level]):
            groups = groups.take(merge)
        if len(self.group_starts[level]) == 2:
            return groups[None].copy()
        first_group = self.group_starts[level][:-1, None].astype(groups.dtype)
        return groups.reshape(len(first_group), -1) - first_group


def cluster(
    batch: GraphBatch,
    keys: Array,
    resolution: float | Array = 1.0,
    *,
    start: Array | None = None,
    max_levels: int | None = None,
    tick: Callable[[], None] = lambda: None,
) -> Clustering:
    """Run Louvain on graphs of equal size. No graph's answer depends on the others in its batch.

    `keys` (uint64) and `resolution` are by graph. `start` is graphs by vertices, with labels
    below the vertex count. `tick` is called between launches.
    """
    device, xp = batch.device, batch.device.xp
    keys = device.asarray(keys)
    if isinstance(resolution, Real):
        resolution = np.full(batch.n_graphs, resolution)
    resolution = device.asarray(resolution, xp.float64)
    start, finer_start = None if start is None else start.ravel(), None
    merges: list[Array] = []
    group_starts: list[Array] = []
    for level in islice(count(), max_levels):
        community = move_vertices(
            batch,
            start,
            keys=keys,
            level=level,
            resolution=resolution,
            finer_start=finer_start,
            tick=tick,
        )
        groups = connected_groups(batch, community)
        merged = groups.count < batch.n_vertices
        if merged or level == 0:
            merges.append(groups.group)
            group_starts.append(groups.start)
        if not merged:
            break
        batch, start, finer_start = contract(batch, groups), None, batch.vertex_start
    return Clustering(merges, group_starts, groups.count, modularity_terms(batch, None), batch)


def finish(batch: GraphBatch, community: Array) -> Clustering:
    """Give another engine's partitions our finish: split what is disconnected, and score."""
    groups = connected_groups(batch, community.ravel())
    coarse = contract(batch, groups)
    terms = modularity_terms(coarse, None)
    return Clustering([groups.group], [groups.start], groups.count, terms, coarse)


def bytes_per_run(graph: Graph) -> int:
    """Return about the most memory that clustering one variant of the graph takes."""
    return 100 * graph.n_vertices + 100 * graph.n_edges + 400
