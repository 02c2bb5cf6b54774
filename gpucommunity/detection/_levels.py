"""A level as plain data, and making levels nest."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from ..backend import Array, Device, pair_keys, sample_keys
from ..backend import distinct as distinct_values
from ..ensemble import edge_shares, favouring
from ..graph import Graph
from ..modularity import cluster
from ..partition import main_communities, number_by_size
from ._runs import Job

Origin: TypeAlias = Literal["model", "spectral", "polished", "consensus", "sbm"]
Reason: TypeAlias = Literal["only scale", "best score", "previous", "given"]


@dataclass(frozen=True)
class Choice:
    """What the summary says of how a level was made, and of why it is the answer."""

    origin: Origin
    resolution: float | None
    reason: Reason


@dataclass(frozen=True)
class Recipe:
    """The steps by which an independent run repeats a level."""

    resolution: float
    spectral: bool = False
    """Start from the eigenvectors, and not from Louvain."""
    moves: bool = False
    merges: bool = False
    """These two are steps of the planted-partition model."""
    n_communities: int | None = None
    max_size: int | None = None


class Evidence(NamedTuple):
    runs: Array
    """The partition that each independent run ends with, numbered by size."""
    samples: Array
    """Plausible partitions: the runs, or draws from a model."""
    statistics: Mapping[str, Array] = {}
    """Of the samples. Those of one `chain` are not independent."""


@dataclass(frozen=True, eq=False)
class Level:
    labels: Array
    """Numbered by size."""
    recipe: Recipe
    origin: Origin
    evidence: Evidence | None = None
    """Any that finding the level gave, before constraints. The check makes it otherwise."""
    uncut: Array | None = None
    """The labels before a constraint cut them."""

    @cached_property
    def n_communities(self) -> int:
        return int(self.labels.max()) + 1

    def choice(self, reason: Reason) -> Choice:
        return Choice(self.origin, None if self.origin == "sbm" else self.recipe.resolution, reason)


def nested(job: Job, levels: list[Level], anchor: int) -> tuple[list[Level], int]:
    """Fit the other levels to the anchor, which stays as it is. Return them and its new place."""
    labels = [level.labels for level in levels]
    for place in reversed(range(anchor)):
        labels[place] = _within(job, labels[place], labels[place + 1])
    for place in range(anchor + 1, len(levels)):
        homes = main_communities(labels[place - 1], labels[place], job.device)
        labels[place] = number_by_size(homes.take(labels[place - 1]), job.device)
    fitted = [replace(level, labels=own) for level, own in zip(levels, labels, strict=True)]
    return distinct(fitted, anchor)


def distinct(levels: list[Level], anchor: int) -> tuple[list[Level], int]:
    """Drop the nested levels that have become equal to another."""
    counts = [level.n_communities for level in levels]
    kept = [
        place
        for place, k in enumerate(counts)
        if place == anchor or (k != counts[anchor] and k not in counts[:place])
    ]
    return [levels[place] for place in kept], kept.index(anchor)


def keeps_inside(graph: Graph, labels: Array, device: Device) -> Array:
    source, destination, _ = graph.edges_on(device)
    return labels.take(source, axis=-1) == labels.take(destination, axis=-1)


def _within(job: Job, fine: Array, coarse: Array) -> Array:
    """Cut the fine communities along the coarse ones, and let the crumbs join their neighbours."""
    graph, device, xp = job.graph, job.device, job.device.xp
    cells = pair_keys(fine, coarse)
    pieces = xp.searchsorted(distinct_values(cells, device), cells).astype(xp.int32)
    shares = edge_shares(graph, pieces[None], device)
    batch = favouring(graph, shares, device, among=keeps_inside(graph, coarse, device))
    keys = sample_keys(job.key_for("nesting"), range(1))
    return number_by_size(cluster(batch, keys, start=pieces, max_levels=1).labels()[0], device)
