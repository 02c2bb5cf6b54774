"""The partitions that chains start from. Each chain has its own, drawn apart from all others."""

import math
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ..backend import (
    Advance,
    Array,
    Columns,
    Device,
    Task,
    pair_keys,
    running_starts,
    sample_keys,
    stream_key,
    sum_counts,
)
from ..graph import Graph
from ..modularity import USUAL, WEIGHT_BITS, GraphBatch, bytes_per_run, cluster, nested_levels
from ..partition import community_sizes, number_by_size
from ._counts import Counts, score_of, score_of_one_group, sweep_roughly
from ._model import Bundles, Model
from ._schedule import is_large, most_members
from ._spectral import spectrum_of

_MOST_GROUPS = 2**14
_FEWEST_MEMBERS = 3  # of a community that is not tiny
_LARGEST_BUNDLE = 200
_RANDOM_GROUPS = 25  # as in the paper


class Trials(NamedTuple):
    resolution: float
    """The one that gives the start of highest score."""
    best: Array
    """The start that it gave."""
    bundles: Bundles
    """The small communities of every level of every run."""


def run_trials(model: Model, tick: Callable[[], None]) -> Trials:
    """Run Louvain at resolutions 1, 2, 4 and on, until the block model's score falls.

    The runs have keys of their own, so what the chains share through them follows from the graph.
    """
    device, xp = model.device, model.device.xp
    batch, best_score, bundles = _as_batch(model), -math.inf, []
    for doublings in count():
        key = np.array([stream_key(0, "sbm", "trials", doublings)], np.uint64)
        for level in nested_levels(batch, key, 2.0**doublings, USUAL):
            bundles.append(_small_groups(level, device))
            tick()
        found = _join_tiny_groups(level[None], model)
        labels = sweep_roughly(model, found, stream_key(0, "sbm", "rough sweeps"), 0)[0]
        # Sweeps mend what a high resolution misplaces, but also fray borders that were clean.
        if (score := max(score_of(model, found[0]), score_of(model, labels))) < best_score:
            break
        resolution, best, best_score = 2.0**doublings, labels, score
        if not 0 < int(labels.max()) < _most_groups(model) or 2**doublings > model.sweep_cost:
            break
    sizes, members = (xp.concatenate(parts) for parts in zip(*bundles, strict=True))
    return Trials(resolution, best, Bundles(running_starts(sizes, device), members, len(sizes)))


def _as_batch(model: Model) -> GraphBatch:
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


def _join_tiny_groups(partitions: Array, model: Model) -> Array:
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


def rival_starts(
    graph: Graph, model: Model, trials: Trials, n_chains: int, random_state: int, tick: Advance
) -> list[Array]:
    """Return a row for each chain, of each kind of start that may suit the graph, best first."""
    device = model.device
    run = partial(_from_louvain, trials.resolution, stream_key(random_state, "sbm", "starts"))
    needed = bytes_per_run(graph) + Counts.bytes_each(model, int(trials.best.max()) + 1)
    task = Task(run, needed, "the start of one chain", trials.best.nbytes)
    starts = [task.map(model, range(n_chains), device, tick)["labels"]]
    # Louvain divides any graph, and chains are slow to forget groups that it made up.
    made_up = score_of(model, trials.best) <= score_of_one_group(model)
    if made_up or int(device.bincount(trials.best).max()) > most_members(model):
        spectrum = spectrum_of(graph, device, directed=graph.directed)
        key = stream_key(random_state, "sbm", "spectral starts")
        starts.insert(0 if made_up else 1, spectrum.partitions(key, n_chains, device))
    if not is_large(model):  # or it would still be far behind when the race is over
        starts.append(random_starts(model, n_chains, random_state))
    return starts


def _from_louvain(
    resolution: float, key: int, model: Model, chains: range, device: Device, tick: Advance
) -> Columns:
    batch, keys = _as_batch(model).repeated(len(chains)), ~sample_keys(key, chains)
    found = cluster(batch, keys, resolution, tick=partial(tick, 0)).labels()
    return {"labels": sweep_roughly(model, _join_tiny_groups(found, model), key, chains.start)}


def random_starts(model: Model, n_chains: int, random_state: int) -> Array:
    """Return the paper's start for each chain: one random vertex in each group, the rest in any."""
    n, k = model.n_vertices, min(_RANDOM_GROUPS, model.n_vertices)
    rng = np.random.default_rng(stream_key(random_state, "sbm", "random starts"))
    labels = rng.integers(k, size=(n_chains, n), dtype=np.int32)
    labels[:, :k] = np.arange(k)
    return model.device.asarray(rng.permuted(labels, axis=1, out=labels))
