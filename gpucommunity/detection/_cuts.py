"""Merging and bisecting communities, all of them at once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..backend import Array, match_pairs, pair_keys, sample_keys, split_keys, sum_by, unordered_keys
from ..modularity import WEIGHT_BITS, GraphBatch, cluster, fixed_weights
from ..partition import main_communities, number_by_size
from ._hidden import FOLDS
from ._runs import Job
from ._tuning import TUNING

_MATCHING_PASSES = 4
_TINY = 1e-300


class Bisection(NamedTuple):
    side: Array
    """By vertex. The rest is by community."""
    is_seam: Array
    density: Array
    """The weight that crosses, over the product of the sides' volumes."""


@dataclass(frozen=True)
class Cutter:
    """Works on the links that one run sees. Labels are numbered from 0 without gaps."""

    job: Job
    weight: Array
    """By edge, in fixed point. It is 0 for loops and for hidden links."""
    rng: np.random.Generator
    old: Array | None = None
    """Earlier communities, or -1. Where any cut would do, theirs stays."""

    @staticmethod
    def of(job: Job, run: int | None = None) -> "Cutter":
        """Without a `run`, it sees all the links."""
        graph, device = job.graph, job.device
        source, destination, _ = graph.edges_on(device)
        weight = graph.derived(fixed_weights, device) * (source != destination)
        if run is not None:
            weight *= job.folds.of(graph, device)[run // FOLDS] != run % FOLDS
        return Cutter(job, weight, np.random.default_rng(job.key_for(f"cuts {run}")))

    def merged(self, labels: Array, k: int, resolution: float, homes: Array = 0) -> Array:
        """Merge the pairs that cost least modularity, down to k communities in each home."""
        device, xp = self.job.device, self.job.device.xp
        (low, high), weight, size = self._ends(labels), self.weight, device.bincount(labels)
        home, merged = xp.zeros(len(size), xp.int32), xp.arange(len(size))
        home[labels] = homes
        volume = sum_by(labels, self._batch.strength, len(size), device)
        scale = resolution / (sum_by(home, volume, len(size), device) + 1.0)
        while int((surplus := device.bincount(home) - k).max()) > 0:
            is_open = (low != high) & (home[low] == home[high])
            pairs, pair = xp.unique(unordered_keys(low, high)[is_open], return_inverse=True)
            low, high = split_keys(pairs)
            weight = sum_by(pair, weight[is_open], len(pairs), device)
            # Communities without a link are offered too, each to the next in volume.
            order = xp.lexsort(xp.stack([size, volume, home]))
            odd = xp.flatnonzero(_ranks(home[order], xp) % 2)
            first = xp.concatenate([low, order[odd - 1]])
            second = xp.concatenate([high, order[odd]])
            cost = scale[home[first]] * volume[first] * volume[second]
            cost[: len(weight)] -= weight
            offers = self._ordered(cost)
            ends, n = (first[offers], second[offers]), len(home)
            best = offers[match_pairs(*ends, -xp.arange(len(offers)), n, device, _MATCHING_PASSES)]
            # A merge changes the others' costs, so only the best few of a home are made at once.
            allowed = xp.minimum(surplus, xp.maximum(surplus // 4, 1))
            best = best[_ranks(home[first[best]], xp) < allowed[home[first[best]]]]
            names = xp.arange(n)
            names[second[best]] = first[best]
            kept, names = xp.unique(names, return_inverse=True)
            volume, size = (sum_by(names, own, len(kept), device) for own in (volume, size))
            home, merged, low, high = home[kept], names[merged], names[low], names[high]
        return number_by_size(merged.astype(xp.int32).take(labels), device)

    def bisected(self, labels: Array, n_parts: Array) -> Bisection:
        """Cut in two each community that is to end as several parts.

        The sides are Louvain's pieces of it, merged down to two. Unless a seam lies between them,
        they are then sized so that the parts can be equal.
        """
        device, xp = self.job.device, self.job.device.xp
        (low, high), is_wanted, size = self._ends(labels), n_parts > 1, device.bincount(labels)
        inner = replace(self, weight=self.weight * ((low == high) & is_wanted[low]))
        side = inner._sides(labels, inner._louvain_within(labels) * is_wanted[labels])
        is_seam, depth = inner._is_seam(labels, side), inner._depth(side)
        if self.old is not None:
            depth += 4 * inner._sides(labels, (self.old + 1) * is_wanted[labels])
        order, n_first = self._ordered(depth), size - size * (n_parts // 2) // n_parts
        even = _ranks(labels[order], xp)[xp.argsort(order)] >= n_first[labels]
        side = xp.where(is_seam[labels], side, even)
        density = inner._crossing(labels, side) / self._volume(labels, side)
        density = xp.where(size > 1, density / self._volume(labels, ~side), xp.inf)
        self.job.tick()
        return Bisection(side, is_seam, density)

    def shuffled(self, labels: Array, cells: Array) -> Array:
        """Return the labels in a random order within each cell.

        Those of lone vertices become one, or every order would leave the same vertices alone.
        """
        device, shuffled = self.job.device, labels.copy()
        labels = device.xp.where(device.bincount(labels)[labels] > 1, labels, labels.max())
        shuffled[self._ordered(cells)] = labels[self._ordered(cells)]
        return shuffled

    def divided(self, labels: Array, parts: Array) -> Array:
        """Return the communities, cut wherever the parts differ."""
        device, xp = self.job.device, self.job.device.xp
        cells = xp.unique(pair_keys(labels, parts.astype(xp.int32)), return_inverse=True)[1]
        return number_by_size(cells.astype(xp.int32), device)

    def _louvain_within(self, labels: Array) -> Array:
        """Scale the strengths so that one resolution treats each community as a whole graph."""
        xp, batch, volume = self.job.device.xp, self._batch, self._volume(labels)
        least = float(xp.where(volume > 1, volume, volume.max()).min())
        strength = (batch.strength * xp.sqrt(least / volume)[labels]).astype(xp.int64)
        batch = replace(batch, strength=strength, strengths_bound_links=False)
        keys = sample_keys(int(self.rng.integers(2**63)), range(1))
        return cluster(batch, keys, float(batch.total[0]) / least).labels()[0]

    def _sides(self, labels: Array, pieces: Array) -> Array:
        """Merge each community's pieces down to two. Return who is in the smaller."""
        halves = self.merged(self.divided(labels, pieces), 2, 1.0, labels)
        return halves != main_communities(labels, halves, self.job.device)[labels]

    def _is_seam(self, labels: Array, side: Array) -> Array:
        """Return whether the sides shorten each community's description.

        Even the best cut of mere noise saves less on the links than it costs to name each vertex's
        side. A cut that hardly any link crosses, as in a tree, counts all the same.
        """
        device, xp = self.job.device, self.job.device.xp
        size, volume = device.bincount(labels), self._volume(labels)
        share = self._volume(labels, side) / volume
        found, by_chance = 2 * self._crossing(labels, side) / volume, 2 * share * (1 - share)
        # The variance of a pair's weight, over its mean. Dense graphs have little.
        squares = (self.weight * 2.0**-WEIGHT_BITS * self.weight).astype(xp.int64)
        squares = sum_by(self._ends(labels)[0], squares, len(size), device) * 2.0**WEIGHT_BITS
        dispersion = 2 * squares / volume - volume / xp.maximum(size * (size - 1.0), 1)
        saved = volume / 2 / xp.maximum(dispersion, 1) * _divergence(found, by_chance, xp)
        share = sum_by(labels, side, len(size), device) / size
        cost = size * (np.log(2) - _divergence(share, 0.5, xp))
        is_sparse = found < xp.where(saved > cost, 1, TUNING.bottleneck) * by_chance
        return is_sparse & (share > 0)

    def _depth(self, side: Array) -> Array:
        """Return from -2 for a vertex deep in the first side, to 2 for one deep in the second."""
        device, xp = self.job.device, self.job.device.xp
        (low, high, _), sign = self.job.graph.edges_on(device), 2 * side.astype(xp.int64) - 1
        pull = sum_by(low, self.weight * sign[high], len(side), device)
        pull += sum_by(high, self.weight * sign[low], len(side), device)
        return sign + pull / (self._batch.strength + 1.0)

    def _crossing(self, labels: Array, side: Array) -> Array:
        (home, _), (low, high) = self._ends(labels), self._ends(side)
        return sum_by(home, self.weight * (low != high), int(labels.max()) + 1, self.job.device)

    def _volume(self, labels: Array, among: Array = True) -> Array:
        """By community, as a float that is never 0."""
        strength = self._batch.strength * among
        return sum_by(labels, strength, int(labels.max()) + 1, self.job.device) + 1.0

    def _ordered(self, values: Array) -> Array:
        """Return the places of the values from the least, with ties in a random order."""
        order = self.job.device.asarray(self.rng.permutation(len(values)))
        return order[self.job.device.xp.argsort(values[order], kind="stable")]

    def _ends(self, labels: Array) -> list[Array]:
        return [labels.take(end) for end in self.job.graph.edges_on(self.job.device)[:2]]

    @cached_property
    def _batch(self) -> GraphBatch:
        return GraphBatch.reweighted(self.job.graph, self.weight[None], self.job.device)


def _ranks(groups: Array, xp: Any) -> Array:
    """Return how many of the same group come before each item."""
    order = xp.argsort(groups, kind="stable")
    ranks = xp.empty_like(order)
    ranks[order] = xp.arange(len(order)) - xp.searchsorted(groups[order], groups[order])
    return ranks


def _divergence(p: Array, q: Array, xp: Any) -> Array:
    """Kullback and Leibler's, between two coins."""
    return sum(a * xp.log((a + _TINY) / (b + _TINY)) for a, b in ((p, q), (1 - p, 1 - q)))
