"""Local moves. Each worker keeps its own copy of the labels, so only the moves travel."""

from typing import NamedTuple

import numpy as np

from ...backend import Array, Device, sum_by
from .._native import ROUNDS
from .._workspace import spill_for
from ._shard import Shard

_WORDS_A_MOVE = 3
_OWN_INFLOWS = 448  # see `Inflow` in kernels/modularity/moves.cuh


class Labels(NamedTuple):
    strength: Array
    community: Array
    volume: Array
    bounds: Array | None
    gain: Array
    """Of all the moves so far."""

    @staticmethod
    def of(strength: Array, start: Array | None, bounds: Array | None, device: Device) -> "Labels":
        xp = device.xp
        if start is None:
            start, volume = xp.arange(len(strength), dtype=xp.int32), strength
        else:
            volume = sum_by(start, strength, int(start.max()) + 1, device)
        return Labels(strength, start, volume, bounds, xp.zeros(1, xp.int64))

    @property
    def n_vertices(self) -> int:
        return len(self.strength)

    @property
    def n_labels(self) -> int:
        return len(self.volume)


class Round(NamedTuple):
    key: int
    number: int
    penalty: float


class _Conflicts(NamedTuple):
    no_rows: Array
    inflows: Array
    counts: Array
    contested: Array
    contested_target: Array
    is_active: Array


def choose_moves(shard: Shard, labels: Labels, round: Round, device: Device) -> Array:
    xp, n_slots = device.xp, -(-len(shard.row_length) // ROUNDS)
    chosen, n_chosen = xp.empty((n_slots, _WORDS_A_MOVE), xp.int32), xp.zeros(1, xp.int64)
    device.launch(
        "choose_shard_moves",
        shard.n_blocks,
        shard=shard,
        labels=labels,
        round=round,
        spill=spill_for(shard.longest_row, labels.n_labels, device),
        lists=xp.empty((1 + _WORDS_A_MOVE) * n_slots, xp.int32),
        chosen=chosen,
        n_chosen=n_chosen,
    )
    return chosen[: n_chosen.item()].copy()


def make_moves(labels: Labels, by_shard: list[Array], round: Round, device: Device) -> Labels:
    xp, n = device.xp, labels.n_vertices
    if len(chosen := xp.concatenate(by_shard)) == 0:
        return labels
    after = labels._replace(
        community=labels.community.copy(), volume=labels.volume.copy(), gain=labels.gain.copy()
    )
    blocks = device.blocks(len(chosen), steps=8, stages=2)
    conflicts = _Conflicts(
        no_rows=xp.zeros(n, xp.int64),
        inflows=xp.zeros(4 * (_OWN_INFLOWS + labels.n_labels // ROUNDS + 1), np.uint64),
        counts=xp.empty(3 * blocks, xp.int32),
        contested=xp.empty(len(chosen), xp.int32),
        contested_target=xp.empty(n, xp.int32),
        is_active=xp.empty(n, bool),
    )
    device.launch_stages(
        "make_shard_moves",
        blocks,
        range(2),
        labels=after,
        round=round,
        chosen=chosen,
        n_chosen=len(chosen),
        conflicts=conflicts,
        gain=after.gain,
    )
    return after
