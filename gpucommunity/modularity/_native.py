"""Our Louvain: deterministic, and the same code for one large graph or a million small ones.

After Blondel, Guillaume, Lambiotte and Lefebvre, "Fast unfolding of communities in large networks",
and for the refinement Traag, Waltman and van Eck, "From Louvain to Leiden: guaranteeing
well-connected communities".
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from numbers import Real

import numpy as np

from ..backend import Array
from ..graph import Graph
from ._batch import GraphBatch
from ._contraction import connected_groups, contract
from ._levels import KEPT_LEVELS, climb_levels, suits_one_block
from ._moves import Runs, handed_down, move_vertices
from ._score import ModularityTerms, modularity_terms

_REFINED_LEVELS = 16
"""The parts of a dominant clique grow a few vertices a level, so Louvain's steps finish it."""
_NO_LIMIT = 2**31
HASTE = 2**-8
"""The sweeps that this spares would add about 0.0005 to the modularity."""


@dataclass(frozen=True)
class Clustering:
    """Nested partitions of every graph in a batch. Each community at each level is connected."""

    merges: list[Array]
    """For each level, the group that each vertex of the level below joined, numbered through the
    batch. The last merge may stand for several levels."""
    coarsest: GraphBatch
    """The graphs in which each group of the last level is one vertex."""

    @property
    def n_levels(self) -> int:
        return len(self.merges)

    @property
    def n_groups(self) -> int:
        """Of the last level, in all the graphs."""
        return self.coarsest.n_vertices

    @cached_property
    def terms(self) -> ModularityTerms:
        """Of the last level."""
        return modularity_terms(self.coarsest, None)

    def labels(self, level: int = -1) -> Array:
        """Return graphs by vertices, int32, numbered from 0 in order of first vertex."""
        groups = composed(self.merges[: level % self.n_levels + 1])
        groups = groups.reshape(self.coarsest.n_graphs, -1)
        return groups - groups[:, :1]


def composed(merges: list[Array]) -> Array:
    """Return the group that each vertex has joined after these merges."""
    return reduce(lambda groups, merge: groups.take(merge), reversed(merges))


def cluster(
    batch: GraphBatch,
    keys: Array,
    resolution: float | Array = 1.0,
    *,
    start: Array | None = None,
    max_levels: int | None = None,
    haste: float = 0,
    refine: bool = False,
    tick: Callable[[], None] = lambda: None,
) -> Clustering:
    """Run Louvain on graphs of equal size. No graph's answer depends on the others in its batch.

    `keys` (uint64) and `resolution` are by graph. `start` is graphs by vertices, with labels
    below the vertex count. With `haste`, a level ends at a sweep that adds less than that share to
    its gain. With `refine`, this is one iteration of Leiden: a level's groups are parts of its
    communities, and the next level starts from those communities. `tick` follows each long launch.
    """
    device, xp = batch.device, batch.device.xp
    if isinstance(resolution, Real):
        resolution = np.full(batch.n_graphs, resolution, np.float64)
    resolution, n_refined = device.asarray(resolution, xp.float64), refine * _REFINED_LEVELS
    runs = Runs(device.asarray(keys), resolution, haste, n_refined, tick)
    start, finer_start = None if start is None else start.ravel(), None
    levels = range(max_levels or _NO_LIMIT)
    merges: list[Array] = []
    for level in levels:
        if suits_one_block(batch):
            rest, last = climb_levels(batch, start, runs, levels[level:], finer_start)
            merges += rest if last.n_vertices < batch.n_vertices or level == 0 else []
            batch = last
            break
        refine = level < n_refined
        community = move_vertices(batch, runs, level, finer_start, start=start)
        parts = move_vertices(batch, runs, level, finer_start, bounds=community) if refine else None
        groups = connected_groups(batch, community if parts is None else parts)
        merged = groups.count < batch.n_vertices
        if merged or level == 0:
            merges.append(groups.group)
        if not merged:
            break
        start = handed_down(batch, community, groups) if refine else None
        del community, parts
        batch, finer_start = contract(batch, groups), batch.vertex_start
    if len(merges) > KEPT_LEVELS:
        merges[KEPT_LEVELS - 1 :] = [composed(merges[KEPT_LEVELS - 1 :])]
    return Clustering(merges, batch)


def improve(batch: GraphBatch, keys: Array, resolution: float, start: Array) -> Clustering:
    """Run one iteration of Leiden, which frees what merging carried into the wrong community."""
    return cluster(batch, keys, resolution, start=start, haste=HASTE, refine=True)


def finish(batch: GraphBatch, community: Array) -> Clustering:
    """Give another engine's partitions our finish: split what is disconnected."""
    groups = connected_groups(batch, community.ravel())
    return Clustering([groups.group], contract(batch, groups))


def bytes_per_run(graph: Graph) -> int:
    """Return about the most memory that clustering one variant of the graph takes."""
    return 100 * graph.n_vertices + 100 * graph.n_edges + 400
