"""Drives one level of Louvain's local moves (kernels/modularity/moves.cu)."""

from collections.abc import Callable
from typing import NamedTuple

from ..backend import Array
from ._batch import GraphBatch
from ._score import community_volumes
from ._spill import spill_for

ROUNDS = 8  # as in kernels/core/rounds.cuh
_STEPS_PER_SWEEP = 3 * ROUNDS
_MOST_SWEEPS = 32
_NEGLIGIBLE_GAIN_BITS = 16
"""A sweep that gains under 2**-16 of the total weight is the level's last."""
_MOST_ARCS_UNWATCHED = 1_000_000
"""Graphs up to this size run several sweeps between looks at their gains: all, in one block."""
_SWEEPS_OF_A_SMALL_CREW = 3


class MoveState(NamedTuple):
    community: Array
    volume: Array
    unsettled: Array
    bids: Array
    choosers: Array  # these three are lists for each block, with a place for each of its seats
    moves: Array  # three words a place
    n_moves: Array


def move_vertices(
    batch: GraphBatch,
    start: Array | None,
    *,
    keys: Array,
    level: int,
    resolution: Array,
    running: Array,
    tick: Callable[[], None],
) -> Array:
    """Return each vertex's community once moves stop paying. Only `running` graphs move."""
    device, xp, n_vertices = batch.device, batch.device.xp, batch.n_vertices
    n_seats = n_vertices // ROUNDS + batch.n_graphs
    state = MoveState(
        community=batch.own_codes() if start is None else start.copy(),
        volume=batch.strength.copy() if start is None else community_volumes(batch, start),
        unsettled=xp.ones(n_vertices, bool),
        bids=xp.zeros(2 * n_vertices, xp.uint64),
        choosers=xp.empty(n_seats, xp.int32),
        moves=xp.empty(3 * n_seats, xp.int32),
        n_moves=xp.empty(n_seats, xp.int32),
    )
    gains = xp.zeros((_MOST_SWEEPS + 1, batch.n_graphs), xp.int64)
    gains[0] = batch.total * running
    negligible = batch.total >> _NEGLIGIBLE_GAIN_BITS
    spill = spill_for(batch.row_length, batch.most_vertices, device)

    sweep, unsettled_share = 0, 1.0
    while True:
        blocks, crew = batch.crews(unsettled_share, ROUNDS)
        small = batch.n_arcs <= _MOST_ARCS_UNWATCHED * batch.n_graphs
        n_sweeps = 1 if not small else _MOST_SWEEPS if crew.size == 1 else _SWEEPS_OF_A_SMALL_CREW
        until = min(sweep + n_sweeps, _MOST_SWEEPS)
        steps = range(sweep * _STEPS_PER_SWEEP, until * _STEPS_PER_SWEEP)
        device.launch_stages(
            "move_vertices",
            blocks,
            steps[:1] if crew.size == 1 else steps,
            batch=batch,
            crew=crew,
            state=state,
            spill=spill,
            keys=keys,
            level=level,
            resolution=resolution,
            gains=gains,
            negligible=negligible,
            n_steps=len(steps) if crew.size == 1 else 1,
        )
        tick()
        sweep = until
        if sweep == _MOST_SWEEPS or not (gains[sweep] > negligible).any():
            return state.community
        unsettled_share = max(int(xp.count_nonzero(state.unsettled)) / n_vertices, 0.05)
