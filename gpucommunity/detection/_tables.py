"""The tables and the summary of one level."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..backend import (
    Array,
    Device,
    Frame,
    count_true,
    running_starts,
    split_keys,
    sum_runs,
    unordered_keys,
)
from ..ensemble import confused_with, group_stability
from ..graph import Graph, VertexIndex
from ..lineage import fit_rates, renumbered
from ..modularity import GraphBatch, modularity_terms
from ..partition import main_communities
from ..report import SURE
from ._confidence import memberships, place

OWN_TABLES = ("vertices", "communities", "links", "memberships", "blocks", "cores")
OWN_FACTS = (
    *("verdict", "n_communities", "modularity", "mean_confidence", "share_sure"),
    *("stability", "hidden_links", "resolution", "choice", "model"),
)
"""These two are what differs from level to level."""
_FEW_SAMPLES = 10
_LARGEST_COMMUNITIES, _HEAVIEST_PARTNERS = 100, 5
_COMMUNITY_COLUMNS = ("partition", "runner_up", "confused_with", "source", "destination")


class Groups(NamedTuple):
    """Building blocks or cores, which all levels share."""

    of_vertex: Array
    samples: Array
    count: int  # type: ignore[assignment]
    """The later groups are too small to list."""


def tabulate(
    graph: Graph,
    labels: Array,
    numbers: Array,
    samples: Array,
    groups: dict[str, Groups],
    device: Device,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a level's `OWN_TABLES`, with these community numbers, and what sums them up."""
    xp, index = device.xp, graph.index
    placed, (rate, model) = place(labels, samples, device), fit_rates(graph, labels, device)
    vertices = _numbered(
        numbers, partition=labels, confidence=placed.confidence, runner_up=placed.runner_up
    )
    communities = _numbered(
        numbers,
        **placed.communities,
        confused_with=confused_with(spread_over(samples), labels, device),
        rate=rate,
        **index.sizes_by_side(labels, len(numbers)),
    )
    for name, (of_vertex, _, count) in groups.items():
        vertices[name] = xp.where(of_vertex < count, of_vertex, -1)
    tables = {
        "vertices": index.table(vertices),
        "communities": index.frames.table({"partition": numbers, **communities}),
        "links": partial(links_table, graph, labels, numbers, device),
        "memberships": partial(_memberships, index, labels, numbers, samples, device),
        **{
            f"{name}s": partial(_groups_table, name, own, index, labels, numbers, device)
            for name, own in groups.items()
        },
    }
    return tables, partition_facts(graph, labels, placed.confidence, device) | {"model": model}


def spread_over(samples: Array) -> Array:
    """Return about ten of the samples, for what costs too much on all of them."""
    return samples[:: max(len(samples) // _FEW_SAMPLES, 1)]


def partition_facts(
    graph: Graph, labels: Array, confidence: Array, device: Device
) -> dict[str, Any]:
    return {
        "n_communities": int(labels.max()) + 1,
        "modularity": modularity_of(graph, labels, device),
        "mean_confidence": float(confidence.sum()) / graph.n_vertices,
        "share_sure": count_true(confidence >= SURE) / graph.n_vertices,
    }


def links_table(graph: Graph, labels: Array, numbers: Array, device: Device) -> Frame:
    return graph.index.frames.table(_numbered(numbers, **community_links(graph, labels, device)))


def modularity_of(graph: Graph, labels: Array, device: Device) -> float:
    return float(modularity_terms(GraphBatch.of(graph, device), labels).modularity()[0])


def _memberships(
    index: VertexIndex, labels: Array, numbers: Array, samples: Array, device: Device
) -> Frame:
    members, community, share = memberships(labels, samples, device)
    if index.order is not None:
        rows = device.xp.argsort(index.rows_of(members), kind="stable")
        members, community, share = members[rows], community[rows], share[rows]
    return index.take(members).table(_numbered(numbers, partition=community, probability=share))


def _groups_table(
    name: str, groups: Groups, index: VertexIndex, labels: Array, numbers: Array, device: Device
) -> Frame:
    hosts = _numbered(numbers, partition=main_communities(groups.of_vertex, labels, device))
    columns = hosts | group_stability(groups.samples, groups.of_vertex, device)
    listed = {key: column[: groups.count] for key, column in columns.items()}
    return index.frames.table({name: device.xp.arange(groups.count, dtype=np.int32), **listed})


def _numbered(numbers: Array, /, **columns: Array) -> dict[str, Array]:
    """Return the columns, with labels as community numbers."""
    return {
        name: renumbered(column, numbers) if name in _COMMUNITY_COLUMNS else column
        for name, column in columns.items()
    }


def vertex_degrees(graph: Graph, device: Device) -> dict[str, Array]:
    """Return each vertex's `degree` and `strength`, without its self-loop."""
    adjacency, weight = graph.adjacency_on(device), graph.edges_on(device).weight
    return {
        "degree": device.xp.diff(adjacency.offsets),
        "strength": sum_runs(weight.take(adjacency.edges), adjacency.offsets, device),
    }


def community_links(graph: Graph, labels: Array, device: Device) -> dict[str, Array]:
    """Return the `edges` and `weight` between communities numbered by size, and inside each."""
    xp, edges = device.xp, graph.edges_on(device)
    ends = labels.take(edges.source), labels.take(edges.destination)
    pairs = unordered_keys(*ends)
    order = xp.argsort(pairs)
    pairs, counts = xp.unique(pairs.take(order), return_counts=True)
    starts = running_starts(counts, device)
    weight = sum_runs(edges.weight.take(order), starts, device)
    source, destination = split_keys(pairs)

    end = xp.concatenate([source, destination])
    by_end = xp.lexsort(xp.stack([-xp.tile(weight * (source != destination), 2), end]))
    rank = xp.empty_like(by_end)
    rank[by_end] = xp.arange(len(end)) - xp.searchsorted(end[by_end], end[by_end])
    kept = (rank.reshape(2, len(pairs)) < _HEAVIEST_PARTNERS).any(axis=0)
    kept |= (source == destination) | (destination < _LARGEST_COMMUNITIES)
    columns = {"source": source, "destination": destination, "edges": counts, "weight": weight}
    return {name: column[kept] for name, column in columns.items()}
