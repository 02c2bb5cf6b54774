"""The caller's constraints: a number of communities, or a largest size."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from ..backend import Array, match_pairs, sample_keys, split_keys, sum_by, to_host, unordered_keys
from ..errors import InputError
from ..modularity import GraphBatch, cluster, fixed_weights
from ..partition import community_sizes, main_communities, number_by_size
from ..planted import Fit, Links
from ._finest import level_at
from ._levels import Level, Recipe, distinct, keeps_inside, nested
from ._options import Options
from ._runs import Job

_LOG2_RESOLUTIONS, _BISECTIONS = (-12.0, 24.0), 10
_NEARLY = 1.25
_SPECK = 1 / 20
"""Beside the largest community, one of this share of its size is too small to be what was meant."""
_SEAMLESS = 0.8
"""Two pieces are one if the links between them are this dense, beside those inside either."""
_MATCHING_PASSES = 4


def constrained(
    job: Job, levels: list[Level], chosen: int, options: Options
) -> tuple[list[Level], int]:
    """Return levels that nest and meet the options, and the place of the chosen one."""
    levels, chosen = nested(job, levels, chosen)
    if options.n_communities is not None:
        exact = _level_of(job, levels, options.n_communities)
        finer = [level for level in levels if level.n_communities > _NEARLY * exact.n_communities]
        coarser = [level for level in levels if _NEARLY * level.n_communities < exact.n_communities]
        return nested(job, [*finer, exact, *coarser], len(finer))
    if options.max_size is not None:
        return distinct(_capped(job, levels, options.max_size), chosen)
    return levels, chosen


def meeting(job: Job, recipe: Recipe, labels: Array, run: int = 0) -> Array:
    """Return a partition after the merges and cuts that a recipe asks for. `run` breaks ties."""
    if recipe.n_communities is not None:
        return _merged(job, labels, labels * 0, recipe.resolution, recipe.n_communities, run)
    if recipe.max_size is not None:
        return _divided(job, labels, recipe.resolution, recipe.max_size, run)
    return labels


def warnings_of(job: Job, options: Options) -> list[str]:
    k = options.n_communities
    if k is None or (n_components := int(job.components.max()) + 1) <= k:
        return []
    return [
        f"The graph has {n_components:,} components, so some communities of the {k:,} hold parts "
        "that no link joins."
    ]


def _level_of(job: Job, levels: list[Level], k: int) -> Level:
    """Return a level of exactly k communities, merged from whichever start fits the links best."""
    if k > job.graph.n_vertices:
        raise InputError(
            f"n_communities= (--n-communities) is {k:,}, but the graph has only "
            f"{job.graph.n_vertices:,} vertices; ask for fewer"
        )
    finer = [level for level in levels if level.n_communities >= k][-2:]
    if finer and finer[-1].n_communities == k:
        return replace(finer[-1], recipe=replace(finer[-1].recipe, n_communities=k))
    found = level_at(job, _resolution_for(job, k))
    while found.n_communities < k:
        found = level_at(job, _NEARLY * found.recipe.resolution)

    def merged(level: Level) -> Level:
        recipe = replace(level.recipe, n_communities=k)
        return replace(level, labels=meeting(job, recipe, level.labels), recipe=recipe)

    def nats_saved(level: Level) -> float:
        return Fit.of(Links.of(job.graph, job.device), level.labels).whole.nats_saved[0]

    return max(map(merged, [found, *finer]), key=nats_saved)


def _resolution_for(job: Job, k: int) -> float:
    """Bisect for where Louvain first finds k communities and where k + 1. Return the middle."""
    batch, keys = GraphBatch.of(job.graph, job.device).repeated(2), job.key_for("bisection")
    low, high = (np.full(2, bound) for bound in _LOG2_RESOLUTIONS)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        labels = cluster(batch, sample_keys(keys, range(2)), 2**middle).labels()
        sizes = to_host(community_sizes(labels, job.device))
        is_enough = (sizes >= _SPECK * sizes.max(axis=1)[:, None]).sum(axis=1) >= [k, k + 1]
        low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
        job.tick()
    return float(f"{2 ** high.mean():.3g}")


def _capped(job: Job, levels: list[Level], max_size: int) -> list[Level]:
    """Replace each larger community by those of the level below, or else divide it."""
    device, capped = job.device, list[Level]()
    for level in levels:
        recipe = replace(level.recipe, max_size=max_size)
        if capped:
            is_large = device.bincount(level.labels).take(level.labels) > max_size
            parts = device.xp.where(is_large, capped[-1].labels + len(is_large), level.labels)
            labels = number_by_size(parts, device)
        else:
            labels = meeting(job, recipe, level.labels)
        capped.append(replace(level, labels=labels, recipe=recipe))
    return capped


def _divided(job: Job, whole: Array, resolution: float, max_size: int, run: int) -> Array:
    """Cluster inside each larger community at ever higher resolutions, until none is left.

    A community without parts then falls to bits, so pieces rejoin where no gap lies between them.
    What is then too large has no better cut than a random one.
    """
    graph, device, xp = job.graph, job.device, job.device.xp
    own, labels = GraphBatch.of(graph, device), whole
    for step in count(1):
        is_large = device.bincount(labels).take(labels) > max_size
        if not is_large.any():
            break
        is_cut = keeps_inside(graph, labels, device) & is_large.take(graph.edges_on(device).source)
        batch = GraphBatch.masked(graph, is_cut[None], device)
        batch = replace(batch, strength=own.strength, total=own.total)
        keys = sample_keys(job.key_for(f"division {step}"), range(run, run + 1))
        resolution = (resolution or 1) * math.sqrt(2)
        parts = cluster(batch, keys, resolution).labels()[0]
        labels = number_by_size(xp.where(is_large, parts + len(parts), labels), device)
        job.tick()
    if labels is whole:
        return whole

    def fits(pieces: _Pieces, first: Array, second: Array, weight: Array) -> Array:
        between, inside = pieces.densities(first, second, weight)
        return (between >= xp.minimum(*inside)) & (
            pieces.size[first] + pieces.size[second] <= max_size
        )

    def is_seamless(pieces: _Pieces, first: Array, second: Array, weight: Array) -> Array:
        between, inside = pieces.densities(first, second, weight)
        return between >= _SEAMLESS * xp.maximum(*inside)

    for is_allowed in (fits, is_seamless):
        labels = _merged(job, labels, whole, resolution, 1, run, is_allowed)
    return _dealt(job, to_host(labels), max_size, run)


def _dealt(job: Job, labels: np.ndarray, max_size: int, run: int) -> Array:
    """Deal each community's vertices at random into as few equal parts as fit."""
    order = np.random.default_rng([job.key_for("deal"), run]).permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    n_parts = -(-np.bincount(labels) // max_size)
    turn = np.argsort(order) % n_parts[labels]
    parts = (n_parts.cumsum() - n_parts)[labels] + turn
    return number_by_size(job.device.asarray(parts, np.int32), job.device)


class _Pieces(NamedTuple):
    """By community. Weights are shares of the summed strengths."""

    size: Array
    volume: Array
    inside: Array

    def densities(self, first: Array, second: Array, weight: Array) -> tuple[Array, list[Array]]:
        """Return the weight between pairs and that inside each end, over the volumes' product."""
        volume = self.volume + 1e-30
        inside = [2 * self.inside[end] / volume[end] ** 2 for end in (first, second)]
        return weight / volume[first] / volume[second], inside


def _merged(
    job: Job,
    labels: Array,
    bounds: Array,
    resolution: float,
    k: int,
    run: int,
    is_allowed: Callable[[_Pieces, Array, Array, Array], Array] | None = None,
) -> Array:
    """Merge the pairs that cost least modularity, within the `bounds`, down to k communities."""
    graph, device, xp = job.graph, job.device, job.device.xp
    batch, rng = GraphBatch.of(graph, device), np.random.default_rng([job.key_for("ties"), run])
    source, destination, _ = graph.edges_on(device)
    low, high = labels.take(source), labels.take(destination)
    # A loop would make a lone vertex seem denser than any community that it could join.
    weight = graph.derived(fixed_weights, device) * (source != destination)
    total = max(int(batch.total[0]), 1)
    while (n := int(labels.max()) + 1) > k:
        pairs, pair = xp.unique(unordered_keys(low, high), return_inverse=True)
        (low, high), weight = split_keys(pairs), sum_by(pair, weight, len(pairs), device)
        pieces = _Pieces(
            device.bincount(labels),
            sum_by(labels, batch.strength, n, device) / total,
            sum_by(low, weight * (low == high), n, device) / total,
        )
        # Communities without a link are offered too, each to the next in volume.
        home = main_communities(labels, bounds, device)
        order = xp.lexsort(xp.stack([pieces.size, pieces.volume, home]))
        place = xp.arange(n - 1) - xp.searchsorted(home[order], home[order])[:-1]
        even = xp.flatnonzero(place % 2 == 0)
        first, second = xp.concatenate([low, order[even]]), xp.concatenate([high, order[even + 1]])
        share = xp.concatenate([weight / total, xp.zeros(len(even))])
        is_offered = (first != second) & (home[first] == home[second])
        if is_allowed:
            is_offered &= is_allowed(pieces, first, second, share)
        if len(offers := xp.flatnonzero(is_offered)) == 0:
            break
        offers = offers[device.asarray(rng.permutation(len(offers)))]
        cost = resolution * pieces.volume[first] * pieces.volume[second] - share
        offers = offers[xp.argsort(cost[offers], kind="stable")]
        ends = first[offers], second[offers]
        matched = match_pairs(*ends, -xp.arange(len(offers)), n, device, _MATCHING_PASSES)
        # A merge changes the others' costs, so only the best few are made at once.
        matched = matched[: max((n - k) // 4, 1)]
        names = xp.arange(n)
        names[ends[1][matched]] = ends[0][matched]
        names = xp.unique(names, return_inverse=True)[1].astype(xp.int32)
        labels, low, high = names.take(labels), names.take(low), names.take(high)
    return number_by_size(labels, device)
