"""The order of the steps. The caller only starts tasks, and reads a few numbers between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...backend import (
    Array,
    Device,
    DeviceName,
    running_starts,
    sample_keys,
    stream_key,
    sum_by,
    to_host,
)
from ...graph.sharded import Future, ShardedGraph, Tasks, shard_bounds
from ...partition import number_by_size
from .._batch import GraphBatch
from .._contraction import Forest
from .._native import REFINED_LEVELS, ROUNDS, USUAL, cluster
from .._score import Objective, modularity_terms, potts_terms
from . import _shard
from ._moves import Labels, Round, choose_moves, make_moves
from ._shard import Shard

_MOST_ARCS_ON_ONE_DEVICE = 2**24
"""Or as many as the graph has vertices. The answer depends on it, so the free memory has no say."""


class _Level(NamedTuple):
    shards: list[Future]
    strength: Future
    n_vertices: int
    depth: int = 0


@dataclass(frozen=True)
class ShardedRun:
    """A sharded graph on the workers' devices, for the length of one call."""

    graph: ShardedGraph
    tasks: Tasks
    finest: _Level
    total: int
    resolution: float

    @staticmethod
    @contextmanager
    def open(
        graph: ShardedGraph,
        resolution: float,
        purpose: str,
        device: DeviceName,
        progress: bool | None = None,
    ) -> Iterator["ShardedRun"]:
        with Tasks.open(graph._client, purpose, device, progress) as tasks:
            shards = tasks.each(_shard.shard_of, graph._shards, graph._total_weight)
            strength = tasks.compute(
                _end_to_end, tasks.each(_shard.strengths, graph._shards, graph._total_weight)
            )
            total = tasks.result(tasks.compute(_sum, strength))
            yield ShardedRun(
                graph, tasks, _Level(shards, strength, graph.n_vertices), total, resolution
            )

    def as_modularity(self, objective: Objective) -> "ShardedRun":
        """Return the run whose modularity is the objective's quality."""
        graph = self.graph
        if objective == "modularity" or graph.n_edges == 0:
            return self
        heaviest = graph._largest_weight
        as_fixed = int(_shard.fixed(np.array([heaviest]), graph._total_weight)[0])
        each, resolution = potts_terms(
            self.resolution, graph.n_vertices, self.total, heaviest, as_fixed
        )
        strength = self.tasks.compute(_filled, self.finest.strength, each)
        return replace(self, finest=self.finest._replace(strength=strength), resolution=resolution)

    def cluster(self, keys: np.ndarray, start: Future | None, refine: bool) -> tuple[Future, float]:
        """As `cluster` on one device. Return the communities, and their modularity."""
        community = self._connected(self._cluster(self.finest, keys.item(), start, refine))
        return community, self.modularity(community)

    def modularity(self, community: Future) -> float:
        tasks, graph = self.tasks, self.graph
        cuts = [
            tasks.compute(_shard.cut_weight, *pair, community, graph._total_weight, on=at)
            for at, pair in enumerate(zip(self.finest.shards, graph._shards, strict=True))
        ]
        expected = tasks.compute(_expected, self.finest.strength, self.total, community, on=-1)
        *cuts, expected = tasks.gather([*cuts, expected])
        return (self.total - sum(cuts)) / max(self.total, 1) - self.resolution * expected

    def labels(self, community: Future) -> np.ndarray:
        """Return the communities numbered by falling size."""
        return self.tasks.result(self.tasks.compute(_by_size, community))

    def _cluster(self, level: _Level, key: int, start: Future | None, refine: bool) -> Future:
        tasks, level_key = self.tasks, stream_key(key, level.depth)
        community = self._sweep(level, stream_key(level_key, "up"), start, USUAL.sweeps_up)
        refine = refine and level.depth < REFINED_LEVELS
        group, n_groups = self._numbered(
            self._sweep(level, stream_key(level_key, "parts"), None, 1, bounds=community)
            if refine
            else community
        )
        if refine and n_groups == level.n_vertices:  # no parts formed
            (group, n_groups), refine = self._numbered(community), False
        if n_groups == level.n_vertices:
            return community
        start = tasks.compute(_first_groups, group, community) if refine else None
        coarse = self._contract(level, group, n_groups)
        n_arcs = sum(tasks.gather(tasks.map(_count_arcs, coarse.shards)))
        if n_arcs > max(_MOST_ARCS_ON_ONE_DEVICE, self.graph.n_vertices):
            found = self._cluster(coarse, key, start, refine)
        else:
            problem = coarse.shards, coarse.strength, self.total, self.resolution
            found = tasks.compute(_finish, *problem, level_key, start)
        del coarse
        start = tasks.compute(_project, found, group)
        return self._sweep(level, stream_key(level_key, "down"), start, USUAL.sweeps_down, True)

    def _sweep(
        self,
        level: _Level,
        key: int,
        start: Future | None,
        most_sweeps: int,
        is_descending: bool = False,
        bounds: Future | None = None,
    ) -> Future:
        """Return the communities after some sweeps, which stop as one device's do."""
        tasks, n_copies = self.tasks, min(self.tasks.n_workers, len(level.shards))
        copies = tasks.each(Labels.of, [level.strength] * n_copies, start, bounds)
        penalty, gained = min(self.resolution, 1e20) / max(self.total, 1), 0
        for sweep_key in sample_keys(key, range(most_sweeps)).tolist():
            for number in range(ROUNDS):
                round = Round(sweep_key, number, penalty)
                moves = [
                    tasks.compute(choose_moves, shard, copies[at % n_copies], round, on=at)
                    for at, shard in enumerate(level.shards)
                ]
                copies = tasks.each(make_moves, copies, moves, round)
            gain = tasks.result(tasks.compute(_gain, copies[0])) - gained
            gained += gain
            has_slowed = not is_descending and gain <= USUAL.tolerance * gained
            if has_slowed or 2 * gain <= USUAL.least_gain * self.total:
                break
        return tasks.compute(_community, copies[0])

    def _numbered(self, labels: Future) -> tuple[Future, int]:
        group = self.tasks.compute(_without_gaps, labels)
        return group, self.tasks.result(self.tasks.compute(_count_groups, group))

    def _contract(self, level: _Level, group: Future, n_groups: int) -> _Level:
        tasks = self.tasks
        lengths = tasks.each(_row_lengths, level.shards)
        bounds = tasks.result(tasks.compute(_coarse_bounds, lengths, group, tasks.n_workers))
        splits = tasks.each(_shard.links_by_shard, level.shards, group, bounds)
        by_shard = zip(tasks.shuffle(splits, len(bounds) - 1), pairwise(bounds), strict=True)
        shards = [
            tasks.compute(_shard.coarse_shard, pieces, range(*span), n_groups, on=at)
            for at, (pieces, span) in enumerate(by_shard)
        ]
        strength = tasks.compute(sum_by, group, level.strength, n_groups)
        return _Level(shards, strength, n_groups, level.depth + 1)

    def _connected(self, community: Future) -> Future:
        """Split communities into connected pieces, in one forest that visits each worker once."""
        tasks, shards = self.tasks, self.finest.shards
        forest = tasks.compute(_plant, community)
        for at in sorted(range(len(shards)), key=lambda at: at % tasks.n_workers):
            forest = tasks.compute(_shard.join_trees, shards[at], community, forest, on=at)
        return tasks.compute(_pieces, forest, on=at)


def _batch_of(shards: list[Shard], strength: Array, total: int, device: Device) -> GraphBatch:
    """Join the shards into one graph. With none, it has no arcs."""
    xp = device.xp
    row_length = xp.zeros(len(strength), xp.int32)
    neighbours, weights = [xp.empty(0, xp.int32)], [xp.empty(0, xp.float32)]
    for shard in shards:
        row_length[shard.first : shard.last] = shard.row_length
        neighbours.append(shard.neighbours)
        weights.append(xp.broadcast_to(shard.weights, shard.neighbours.shape))
    return GraphBatch(
        device,
        vertex_start=device.asarray(np.array([0, len(strength)])),
        total=xp.full(1, total, xp.int64),
        row_start=running_starts(row_length, device)[:-1],
        row_length=row_length,
        strength=strength,
        neighbours=xp.concatenate(neighbours),
        weights=xp.concatenate(weights),
        n_arcs=sum(map(len, neighbours)),
    )


def _finish(
    shards: list[Shard],
    strength: Array,
    total: int,
    resolution: float,
    key: int,
    start: Array | None,
    device: Device,
) -> Array:
    batch, keys = _batch_of(shards, strength, total, device), sample_keys(key, range(1))
    return cluster(batch, keys, resolution, start=start, refine=start is not None).community


def _expected(strength: Array, total: int, community: Array, device: Device) -> float:
    volume = sum_by(community, strength, _count_groups(community, device), device)
    return float(modularity_terms(_batch_of([], volume, total, device), None).expected[0])


def _coarse_bounds(lengths: list[Array], group: Array, n_workers: int, device: Device) -> list[int]:
    n_groups = _count_groups(group, device)
    most_arcs = sum_by(group, device.xp.concatenate(lengths), n_groups, device)
    return shard_bounds(np.minimum(to_host(most_arcs), n_groups), n_workers)


def _without_gaps(labels: Array, device: Device) -> Array:
    is_used = device.xp.zeros(len(labels), bool)
    is_used[labels] = True
    return (is_used.cumsum(dtype=np.int32) - 1)[labels]


def _first_members(labels: Array, members: Array, device: Device) -> Array:
    first = device.xp.full(len(labels), len(labels), np.int32)
    device.xp.minimum.at(first, labels, members)
    return first


def _first_groups(group: Array, community: Array, device: Device) -> Array:
    """Leiden starts each group in the community that it came from, under its first's number."""
    start = device.xp.empty(_count_groups(group, device), np.int32)
    start[group] = _first_members(community, group, device)[community]
    return start


def _plant(community: Array, device: Device) -> Forest:
    vertices = device.xp.arange(len(community), dtype=np.int32)
    return Forest(vertices, None, _first_members(community, vertices, device))


def _pieces(forest: Forest, device: Device) -> Array:
    root = forest.parent
    while (root != (above := root[root])).any():
        root = above
    return _without_gaps(root, device)


def _by_size(community: Array, device: Device) -> np.ndarray:
    return to_host(number_by_size(community, device))


def _end_to_end(arrays: list[Array], device: Device) -> Array:
    return device.xp.concatenate(arrays)


def _filled(like: Array, value: int, device: Device) -> Array:
    return device.xp.full_like(like, value)


def _project(coarse: Array, group: Array, _: Device) -> Array:
    return coarse[group]


def _sum(values: Array, _: Device) -> int:
    return int(values.sum())


def _community(labels: Labels, _: Device) -> Array:
    return labels.community


def _row_lengths(shard: Shard, _: Device) -> Array:
    return shard.row_length


def _gain(labels: Labels, _: Device) -> int:
    return labels.gain.item()


def _count_groups(group: Array, _: Device) -> int:
    return int(group.max()) + 1


def _count_arcs(shard: Shard) -> int:
    return len(shard.neighbours)
