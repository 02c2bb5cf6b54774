"""What a worker does with the rows of one shard."""

import math
from typing import NamedTuple

import numpy as np

from ...backend import (
    Array,
    Device,
    run_starts,
    running_starts,
    sum_counts,
    to_host,
)
from ...graph import sort_with_order
from ...graph.sharded import Arcs
from .._batch import plan_grid
from .._contraction import Forest
from .._native import ROUNDS
from .._weights import WEIGHT_BITS

_BITS_BELOW_A_FLOAT32 = 2**29 - 1  # of a float64


class Shard(NamedTuple):
    """Some consecutive rows of a `GraphBatch`, on a worker's device."""

    first: int
    vertices_a_block: int
    longest_row: Array  # by block
    row_start: Array
    row_length: Array
    has_arcs: Array
    neighbours: Array
    weights: Array

    @staticmethod
    def of(
        first: int, row_length: Array, neighbours: Array, fixed: Array, device: Device
    ) -> "Shard":
        xp, n_rows = device.xp, len(row_length)
        rows, steps = n_rows / ROUNDS, (4 * n_rows + len(neighbours)) / ROUNDS
        each = ROUNDS * math.ceil(rows / plan_grid(device, 1, rows, steps)[0])
        padded = xp.concatenate([row_length, xp.zeros(-n_rows % each, xp.int32)])
        return Shard(
            first,
            each,
            padded.reshape(-1, each).max(axis=1),
            running_starts(row_length, device)[:-1],
            row_length,
            row_length > 0,
            neighbours,
            _stored(fixed) if len(fixed) else xp.zeros(1, xp.float32),
        )

    @property
    def last(self) -> int:
        return self.first + len(self.row_length)

    @property
    def n_blocks(self) -> int:
        return len(self.longest_row)

    @property
    def weight_mask(self) -> int:
        return 0 if len(self.weights) == 1 else -1


class Links(NamedTuple):
    """The summed weights between pairs of groups, sorted by their `pair_keys`."""

    keys: Array
    weights: Array


def shard_of(arcs: Arcs, total_weight: float, device: Device) -> Shard:
    row_length, neighbours = map(device.asarray, (arcs.row_length, arcs.neighbours))
    weights = device.asarray(fixed(arcs.weight, total_weight))
    return Shard.of(arcs.first, row_length, neighbours, weights, device)


def strengths(arcs: Arcs, total_weight: float, device: Device) -> Array:
    weights = device.asarray(fixed(arcs.weight, total_weight))
    row_length = device.asarray(arcs.row_length)
    if len(weights) == 1:
        strength = row_length * weights
    else:
        strength = sum_counts(weights, running_starts(row_length, device), device)
    loops = device.asarray(2 * fixed(arcs.loops.weight, total_weight))
    strength[device.asarray(arcs.loops.source) - arcs.first] += loops
    return strength


def fixed(weights: np.ndarray, total_weight: float) -> np.ndarray:
    """Return positive integers in the proportions of the weights."""
    scaled = np.ldexp(weights, WEIGHT_BITS - math.frexp(total_weight)[1], dtype=np.float64)
    return np.maximum(scaled.astype(np.int64), 1)


def cut_weight(shard: Shard, arcs: Arcs, group: Array, total_weight: float, device: Device) -> int:
    """Return the unrounded weight of the arcs between groups."""
    is_cut = to_host(_keys_by_group(shard, group, device) >= 0)
    if len(arcs.weight) == 1:
        return int(fixed(arcs.weight, total_weight)[0]) * int(np.count_nonzero(is_cut))
    return int(fixed(arcs.weight[is_cut], total_weight).sum())


def links_by_shard(shard: Shard, group: Array, bounds: list[int], device: Device) -> list[Links]:
    """Sum the arcs that leave their groups, and divide them among the next level's shards."""
    keys = _keys_by_group(shard, group, device)
    leaving = device.xp.flatnonzero(keys >= 0)
    keys, weights = keys[leaving], shard.weights[leaving] if shard.weight_mask else shard.weights
    del leaving
    links = _summed(keys, weights.astype(np.int64), bounds[-1], device)
    starts = to_host(links.keys.searchsorted(device.asarray(np.array(bounds) << 32))).tolist()
    spans = map(slice, starts, starts[1:])
    return [Links(links.keys[span].copy(), links.weights[span].copy()) for span in spans]


def coarse_shard(pieces: list[Links], span: range, n_groups: int, device: Device) -> Shard:
    xp = device.xp
    keys, weights = map(xp.concatenate, zip(*pieces, strict=True))
    keys, weights = _summed(keys, weights, n_groups, device)
    starts = keys.searchsorted(xp.arange(span.start, span.stop + 1, dtype=xp.int64) << 32)
    return Shard.of(
        span.start, xp.diff(starts).astype(xp.int32), keys.astype(xp.int32), weights, device
    )


def join_trees(shard: Shard, community: Array, forest: Forest, device: Device) -> Forest:
    """Return the forest with this shard's links inside communities added."""
    parent = forest.parent.copy()
    device.launch(
        "join_shard_trees",
        shard.n_blocks,
        shard=shard,
        n_vertices=len(parent),
        community=community,
        forest=forest._replace(parent=parent, is_root=device.xp.empty_like(parent)),
    )
    return forest._replace(parent=parent)


def _keys_by_group(shard: Shard, group: Array, device: Device) -> Array:
    keys = device.xp.empty(len(shard.neighbours), np.int64)
    device.launch("key_arcs_by_group", shard.n_blocks, shard=shard, group=group, keys=keys)
    return keys


def _summed(keys: Array, weights: Array, n_groups: int, device: Device) -> Links:
    """`weights` may be one for all. The keys are overwritten."""
    if len(weights) == 1:
        keys.sort()
        starts = run_starts(keys, device)
        return Links(keys[starts[:-1]], device.xp.diff(starts) * weights)
    bits = n_groups.bit_length()
    narrow, order = sort_with_order(keys >> 32 << bits | keys & 0xFFFFFFFF, 2 * bits)
    starts = run_starts(narrow, device)
    return Links(keys[order[starts[:-1]]], sum_counts(weights[order], starts, device))


def _stored(weights: Array) -> Array:
    """Round down to 32 bits, as `stored` does in kernels/modularity/batch.cuh."""
    bits = weights.astype(np.float64).view(np.int64) & ~_BITS_BELOW_A_FLOAT32
    return bits.view(np.float64).astype(np.float32)
