"""Louvain runs at rising resolutions, which say where chains should start and give their bundles.

The runs have keys of their own, so what the chains share through them follows from the graph alone.
"""

import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from ..backend import Array, Device, pair_keys, running_starts, stream_key, sum_counts
from ..modularity import USUAL, WEIGHT_BITS, GraphBatch, nested_levels
from ..partition import community_sizes, number_by_size
from ._counts import score_of, sweep_roughly
from ._model import Bundles, Model

_MOST_GROUPS = 2**14
_FEWEST_MEMBERS = 3  # of a community that is not tiny
_LARGEST_BUNDLE = 200


class Trials(NamedTuple):
    resolution: float
    """The one that gives the start of highest score."""
    best: Array
    """The start that it gave."""
    bundles: Bundles
    """The small communities of every level of every run."""


def run_trials(model: Model, tick: Callable[[], None]) -> Trials:
    """Run Louvain at resolutions 1, 2, 4 and on, until the block model's score falls."""
    device, xp = model.device, model.device.xp
    batch, best_score, bundles = as_batch(model), -math.inf, []
    for doublings in count():
        key = np.array([stream_key(0, "sbm", "trials", doublings)], np.uint64)
        for level in nested_levels(batch, key, 2.0**doublings, USUAL):
            bundles.append(_small_groups(level, device))
            tick()
        found = join_tiny_groups(level[None], model)
        labels = sweep_roughly(model, found, stream_key(0, "sbm", "rough sweeps"), 0)[0]
        # Sweeps mend what a high resolution misplaces, but also fray borders that were clean.
        if (score := max(score_of(model, found[0]), score_of(model, labels))) < best_score:
            break
        resolution, best, best_score = 2.0**doublings, labels, score
        if not 0 < int(labels.max()) < _most_groups(model) or 2**doublings > model.sweep_cost:
            break
    sizes, members = (xp.concatenate(parts) for parts in zip(*bundles, strict=True))
    return Trials(resolution, best, Bundles(running_starts(sizes, device), members, len(sizes)))


def as_batch(model: Model) -> GraphBatch:
    """Return the graph for Louvain, with its edges counted as the model counts them."""
    device, xp, (offsets, neighbours, _) = model.device, model.device.xp, model.adjacency
    if model.arc_counts is None:
        counts = xp.ones(len(neighbours), xp.int64)
    else:
        counts = sum(way.astype(xp.int64) for way in model.arc_counts.reshape(-1, model.ways).T)
    scale = 2 ** (WEIGHT_BITS - 32)  # as counts sum to less than 2**31
    strength = scale * (sum_counts(counts, offsets, device) + 2 * model.loops)
    return GraphBatch(
        device,
        vertex_start=device.asarray(np.array([0, model.n_vertices], np.int64)),
        total=strength.sum(keepdims=True),
        row_start=offsets[:-1],
        row_length=(offsets[1:] - offsets[:-1]).astype(xp.int32),
        strength=strength,
        neighbours=neighbours,
        weights=(scale * counts).astype(xp.float32),
        n_arcs=len(neighbours),
    )


def join_tiny_groups(partitions: Array, model: Model) -> Array:
    """Return the partitions with their tiny groups, such as vertices without an edge, as one."""
    device, xp = model.device, model.device.xp
    labels = number_by_size(partitions, device)
    n_kept = (community_sizes(labels, device) >= _FEWEST_MEMBERS).astype(xp.int64).sum(axis=1)
    last_group = xp.minimum(n_kept, _most_groups(model)).astype(xp.int32)
    return xp.minimum(labels, last_group[:, None])


def _most_groups(model: Model) -> int:
    """With many more groups than this, the model has far more parameters than there are edges."""
    return min(int(math.sqrt(8 * len(model.adjacency.neighbours))), _MOST_GROUPS)


def _small_groups(labels: Array, device: Device) -> tuple[Array, Array]:
    """Return the sizes of the groups that are fit to be bundles, and their members end to end."""
    xp = device.xp
    sizes = device.bincount(labels)
    fit = (sizes > 1) & (sizes <= _LARGEST_BUNDLE)
    members = xp.flatnonzero(fit[labels])
    by_group = xp.sort(pair_keys(labels[members], members))
    return sizes[fit], by_group.astype(xp.int32)
