"""Making levels nest, and dividing communities that are too large."""

import math
from dataclasses import replace
from functools import partial
from itertools import count

from ..backend import Array, Device, pair_keys, sample_keys
from ..ensemble import favouring
from ..graph import Graph
from ..modularity import GraphBatch, bytes_per_run, cluster, fixed_weights
from ..partition import community_sizes, main_communities, number_by_size
from ._finding import Level
from ._runs import Evidence, Job
from ._scales import Choice


def nested(job: Job, levels: list[Level], anchor: int) -> tuple[list[Level], int]:
    """Fit the other levels to the anchor, which stays as it is. Return them and its new place."""
    labels = [level.labels for level in levels]
    for place in reversed(range(anchor)):
        labels[place] = _within(job, labels[place], labels[place + 1])
    for place in range(anchor + 1, len(levels)):
        homes = main_communities(labels[place - 1], labels[place], job.device)
        labels[place] = number_by_size(homes.take(labels[place - 1]), job.device)
    return _distinct(
        [level.with_labels(own) for level, own in zip(levels, labels, strict=True)], anchor
    )


def capped(job: Job, levels: list[Level], anchor: int, max_size: int) -> tuple[list[Level], int]:
    """Replace each larger community by those of the level below, or else by finer Louvain runs."""
    graph, device, xp = job.graph, job.device, job.device.xp
    small: list[Level] = []
    for level in levels:
        is_large = device.bincount(level.labels).take(level.labels) > max_size
        if small:
            parts = xp.where(is_large, small[-1].labels + graph.n_vertices, level.labels)
            labels = number_by_size(parts, device)
        else:
            labels = _divided(job, max_size, level.choice, level.labels[None])[0]
        gather = partial(_divided_evidence, job.later, max_size, level)
        small.append(Level(labels, level.choice, gather))
    return _distinct(small, anchor)


def _distinct(levels: list[Level], anchor: int) -> tuple[list[Level], int]:
    """Drop the nested levels that have become equal to another."""
    counts = [int(level.labels.max()) for level in levels]
    kept = [
        place
        for place, k in enumerate(counts)
        if place == anchor or (k != counts[anchor] and k not in counts[:place])
    ]
    return [levels[place] for place in kept], kept.index(anchor)


def _within(job: Job, fine: Array, coarse: Array) -> Array:
    """Cut the fine communities along the coarse ones, and let the crumbs join their neighbours."""
    graph, device, xp = job.graph, job.device, job.device.xp
    pieces = xp.unique(pair_keys(fine, coarse), return_inverse=True)[1].astype(xp.int32)
    shares = _keeps_inside(graph, pieces, device).astype(xp.float64)
    batch = favouring(graph, shares, device, among=_keeps_inside(graph, coarse, device))
    keys = sample_keys(job.key_for("nesting"), range(1))
    return number_by_size(cluster(batch, keys, start=pieces, max_levels=1).labels()[0], device)


def _keeps_inside(graph: Graph, labels: Array, device: Device) -> Array:
    source, destination, _ = graph._edge_list(device)
    return labels.take(source, axis=-1) == labels.take(destination, axis=-1)


def _divided_evidence(job: Job, max_size: int, level: Level) -> Evidence:
    """Runs that were left whole would vouch for any division."""
    runs, samples, _, statistics = level.evidence
    divide = partial(_divided, job, max_size, level.choice)
    return Evidence.of(job, divide(runs), None if samples is runs else divide(samples), statistics)


def _divided(job: Job, max_size: int, made: Choice, partitions: Array) -> Array:
    """Cluster inside each larger community at ever higher resolutions, until none is left."""
    graph, device, xp = job.graph, job.device, job.device.xp

    def divide(rows: range) -> Array:
        labels = partitions[rows.start : rows.stop]
        whole = GraphBatch.of(graph, device).repeated(len(rows))
        for step in count(1):
            sizes = xp.take_along_axis(community_sizes(labels, device), labels, axis=1)
            if int(sizes.max()) <= max_size:
                break
            is_cut = _keeps_inside(graph, labels, device)
            is_cut &= sizes.take(graph._edge_list(device).source, axis=1) > max_size
            batch = GraphBatch.reweighted(
                graph, graph._derived(fixed_weights, device) * is_cut, device
            )
            batch = replace(batch, strength=whole.strength, total=whole.total)
            keys = sample_keys(job.key_for(f"division {step}"), rows)
            parts = cluster(batch, keys, (made.resolution or 1) * math.sqrt(2) ** step).labels()
            labels = number_by_size(
                xp.where(sizes > max_size, parts + graph.n_vertices, labels), device
            )
            job.tick()
        return labels

    batches = device.in_batches(len(partitions), bytes_per_run(graph), divide, "dividing one run")
    return xp.concatenate([labels for _, labels in batches])
