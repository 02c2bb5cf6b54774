"""The caller's constraints: a number of communities, or a largest size."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..backend import Array, count_true, sample_keys, sum_by, to_host
from ..errors import InputError
from ..modularity import GraphBatch, cluster
from ..partition import community_sizes, main_communities, number_by_size
from ..planted import Fit, Links
from ._cuts import Cutter
from ._finest import level_at
from ._levels import Evidence, Level, Recipe, distinct, nested
from ._options import Options
from ._previous import Previous
from ._runs import Job, runs_at
from ._stability import Panel
from ._tuning import TUNING

_LOG2_RESOLUTIONS, _BISECTIONS = (-12.0, 24.0), 10


def constrained(
    job: Job, levels: list[Level], chosen: int, options: Options, previous: Previous | None
) -> tuple[list[Level], int]:
    """Return levels that nest and meet the options, and the place of the chosen one."""
    levels, chosen = nested(job, levels, chosen)
    if (limit := options.max_size or options.n_communities) is None:
        return levels, chosen
    old = previous.past.seen_in(job.graph, job.device)[0] if previous else None
    cutter = replace(Cutter.of(job), old=old)
    if options.max_size is not None:
        return distinct(_capped(cutter, levels, limit), chosen)
    exact = _or_components(cutter, _level_of(cutter, levels, limit))
    nearly = math.exp(TUNING.level_gap)
    finer = [level for level in levels if level.n_communities > nearly * limit]
    coarser = [level for level in levels if nearly * level.n_communities < limit]
    return nested(job, [*finer, exact, *coarser], len(finer))


def meeting(job: Job, recipe: Recipe, labels: Array) -> Array:
    """Return a partition with no more communities, and none larger, than a recipe allows."""
    if recipe.n_communities is not None:
        return Cutter.of(job).merged(labels, recipe.n_communities, recipe.resolution)
    if recipe.max_size is not None:
        return _cut_to_fit(Cutter.of(job), labels, recipe.max_size)
    return labels


def held_to(job: Job, level: Level, evidence: Evidence) -> tuple[Evidence, float]:
    """Return the runs under a level's constraints, and the share of vertices that most guess."""
    xp, cutters = job.device.xp, (Cutter.of(job, run) for run in range(len(evidence.runs)))
    pairs, k = zip(cutters, evidence.runs, strict=True), level.recipe.n_communities
    if level.uncut is not None:
        cut = [_cut_alike(cutter, labels, level) for cutter, labels in pairs]
        runs, is_guessed = map(xp.stack, zip(*cut, strict=True))
        return Evidence(runs, runs), count_true(is_guessed.mean(axis=0) > 0.5) / runs.shape[1]
    if k is not None:
        resolution = level.recipe.resolution
        runs = xp.stack([cutter.merged(labels, k, resolution) for cutter, labels in pairs])
        return Evidence(runs, runs), 0.0
    return evidence, 0.0


def at_random(job: Job, level: Level, n_samples: int) -> Array:
    """Return samples that cut the graph at random, into parts as large as the level's."""
    cutter = Cutter.of(job)
    samples = [cutter.shuffled(level.labels, 0 * level.labels) for _ in range(n_samples)]
    return number_by_size(job.device.xp.stack(samples), job.device)


def warnings_of(job: Job, options: Options) -> list[str]:
    k = options.n_communities
    if k is None or (n_components := int(job.components.max()) + 1) <= k:
        return []
    return [
        f"The graph has {n_components:,} components, so some communities of the {k:,} hold parts "
        "that no link joins."
    ]


def _level_of(cutter: Cutter, levels: list[Level], k: int) -> Level:
    """Return a level of exactly k communities."""
    job, finest = cutter.job, levels[0]
    if k > job.graph.n_vertices:
        raise InputError(
            f"n_communities= (--n-communities) is {k:,}, but the graph has only "
            f"{job.graph.n_vertices:,} vertices; ask for fewer"
        )
    if finest.n_communities <= k:
        labels = _cut_into(cutter, finest.labels, k)
        return _changed(finest, labels, n_communities=k)
    # Beyond the finest level's resolution, Louvain cuts large communities to get its number.
    found = level_at(job, min(_resolution_for(job, k), finest.recipe.resolution))
    finer = [level for level in levels if level.n_communities >= k][-2:]
    starts = [level for level in (found, *finer) if level.n_communities >= k]
    merged = [cutter.merged(level.labels, k, level.recipe.resolution) for level in starts]
    links = Links.of(job.graph, job.device)
    nats = np.array([Fit.of(links, labels).whole.nats_saved[0] for labels in merged])
    # The first drew its boundaries at this very scale, so another must be clearly better.
    best = int(np.argmax(nats >= nats.max() - TUNING.clearly_shorter * abs(nats.max())))
    return _changed(starts[best], merged[best], n_communities=k)


def _or_components(cutter: Cutter, level: Level) -> Level:
    """Modularity would join small components in order to cut a large one, even through noise.

    Unless the runs repeat such a cut, keep the components apart and cut only as far as needed.
    """
    job, k, sizes = cutter.job, level.n_communities, np.bincount(cutter.job.components)
    if not 1 < len(sizes) <= k or sizes.min() <= TUNING.tiny_component:
        return level
    components = number_by_size(job.device.asarray(job.components), job.device)
    if int(cutter.divided(level.labels, components).max()) < k:
        return level
    runs, panel = runs_at(job, "check", level.recipe.resolution), Panel.of(job.graph, job.device)
    held, _ = held_to(job, level, Evidence(runs, runs))
    if panel.stability(panel.seen(held.runs)) >= TUNING.clear_stability:
        return level
    apart = Level(components, Recipe(0.0), "consensus")
    return _changed(apart, _cut_into(cutter, components, k), n_communities=k)


def _changed(level: Level, labels: Array, **limit: Any) -> Level:
    uncut = level.labels if int(labels.max()) >= level.n_communities else None
    return replace(level, labels=labels, recipe=replace(level.recipe, **limit), uncut=uncut)


def _resolution_for(job: Job, k: int) -> float:
    """Bisect for where Louvain first finds k communities and where k + 1. Return the middle."""
    batch, keys = GraphBatch.of(job.graph, job.device).repeated(2), job.key_for("bisection")
    low, high = (np.full(2, bound) for bound in _LOG2_RESOLUTIONS)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        labels = cluster(batch, sample_keys(keys, range(2)), 2**middle).labels()
        sizes = to_host(community_sizes(labels, job.device))
        is_enough = (sizes >= TUNING.speck * sizes.max(axis=1)[:, None]).sum(axis=1) >= [k, k + 1]
        low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
        job.tick()
    return float(f"{2 ** high.mean():.3g}")


def _capped(cutter: Cutter, levels: list[Level], max_size: int) -> list[Level]:
    """Bisect each larger community until it fits, keeping those of the level below whole."""
    device, capped = cutter.job.device, list[Level]()
    for level in levels:
        labels = level.labels if capped else _cut_to_fit(cutter, level.labels, max_size)
        while count_true(is_large := device.bincount(labels)[labels] > max_size):
            pieces = cutter.divided(labels, capped[-1].labels * is_large)
            labels = cutter.merged(pieces, 2, 1.0, labels)
        capped.append(_changed(level, labels, max_size=max_size))
    return capped


def _cut_to_fit(cutter: Cutter, labels: Array, max_size: int) -> Array:
    """Bisect the larger communities until all fit."""
    while int((n_parts := -(-cutter.job.device.bincount(labels) // max_size)).max()) > 1:
        labels = cutter.divided(labels, cutter.bisected(labels, n_parts).side)
    return labels


def _cut_into(cutter: Cutter, labels: Array, k: int) -> Array:
    """Bisect until there are k communities: along seams first, and the sparsest cuts first."""
    xp = cutter.job.device.xp
    while (n := int(labels.max()) + 1) < k:
        side, is_seam, density = cutter.bisected(labels, xp.full(n, 2))
        place = xp.argsort(xp.lexsort(xp.stack([density, ~is_seam])))
        is_cut = place < min(k - n, count_true(is_seam) or n // 4 + 1)
        labels = cutter.divided(labels, side & is_cut[labels])
    return labels


def _cut_alike(cutter: Cutter, labels: Array, level: Level) -> tuple[Array, Array]:
    """Make a run divide what the constraint divided. Also return where it had to guess.

    Left whole, it would vouch for any cut, and its best cut of noise would be the level's too. So
    it cuts where it finds a seam of its own, and otherwise at random.
    """
    device, xp = cutter.job.device, cutter.job.device.xp
    is_open = xp.ones(len(labels), bool)
    while True:
        cells = cutter.divided(labels, level.uncut)
        n_parts = device.bincount(main_communities(level.labels, cells, device), len(labels))
        is_whole = n_parts[cells] > 1
        is_wanted = sum_by(labels, is_whole & is_open, int(labels.max()) + 1, device) > 0
        if not count_true(is_wanted):
            break
        side, is_seam, _ = cutter.bisected(labels, 1 + is_wanted)
        is_open = is_seam[labels]
        labels = cutter.divided(labels, side & is_open)
    guesses = cutter.shuffled(level.labels, cells)
    leaves = is_whole & (guesses != main_communities(cells, level.labels, device)[cells])
    return cutter.divided(labels, (guesses + 1) * leaves), is_whole
