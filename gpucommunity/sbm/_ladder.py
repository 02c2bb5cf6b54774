"""Louvain runs at rising resolutions, from which chains take their starts and their bundles."""

import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from ..backend import Array, Device, pair_keys, stream_key
from ..graph import Graph
from ..modularity import GraphBatch, cluster, to_fixed_point
from ..partition import number_by_size
from ._chains import scores_of
from ._model import Bundles, Model

_MOST_GROUPS = 2**14
_FEWEST_MEMBERS = 3
_LARGEST_BUNDLE = 200


class Ladder(NamedTuple):
    rungs: Array
    """One partition a row."""
    scores: np.ndarray
    bundles: Bundles
    """The small communities of every level of every run."""


def climb_ladder(graph: Graph, model: Model, random_state: int, tick: Callable[[], None]) -> Ladder:
    """Run Louvain at resolutions 1, 2, 4 and on, until the block model's score falls."""
    device, xp = model.device, model.device.xp
    counts = graph._edge_list(device).weight
    if model.arc_counts is None:
        counts = xp.ones_like(counts)
    batch = GraphBatch.reweighted(graph, to_fixed_point(counts, device)[None], device)
    # With many more groups than this, the model has far more parameters than there are edges.
    most = min(int(4 * math.sqrt(graph.n_edges)), _MOST_GROUPS)
    rungs, scores, bundles = [], [], []
    for rung in count():
        key = np.array([stream_key(random_state, "sbm", "ladder", rung)], np.uint64)
        run = cluster(batch, key, 2.0**rung, tick=tick)
        bundles += [_small_groups(run.labels(level)[0], device) for level in range(run.n_levels)]
        labels = number_by_size(run.labels(), device)
        # Crumbs, such as vertices without an edge, start out in one group.
        n_kept = int((device.bincount(labels[0]) >= _FEWEST_MEMBERS).sum())
        rungs.append(xp.minimum(labels, min(n_kept, most)))
        scores.append(scores_of(model, rungs[-1])[0])
        if not 0 < n_kept < most or (rung > 0 and scores[-1] < scores[-2]):
            break
    sizes, members = (xp.concatenate(parts) for parts in zip(*bundles, strict=True))
    offsets = xp.concatenate([xp.zeros(1, xp.int64), sizes.cumsum()])
    return Ladder(xp.concatenate(rungs), np.array(scores), Bundles(offsets, members, len(sizes)))


def _small_groups(labels: Array, device: Device) -> tuple[Array, Array]:
    """Return the sizes of the groups that are fit to be bundles, and their members end to end."""
    xp = device.xp
    sizes = device.bincount(labels)
    fit = (sizes > 1) & (sizes <= _LARGEST_BUNDLE)
    members = xp.flatnonzero(fit[labels])
    by_group = xp.sort(pair_keys(labels[members], members))
    return sizes[fit], by_group.astype(xp.int32)
